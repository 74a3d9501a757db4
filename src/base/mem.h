/*
 * Allocation that never returns NULL. Running out of memory ends the process with exit code 2
 * and a message, so callers carry no failure path. Output is staged and renamed into place
 * (base/system/files.h, cli/report/staging.h), so that exit leaves earlier output whole.
 */
#ifndef PT2SCOPE_BASE_MEM_H
#define PT2SCOPE_BASE_MEM_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Starts the declaration of a local that is freed when it goes out of scope, and so must have an
 * initializer: `CLEANUP(map_free) struct map seen = {0};`. The function gets its address. */
#define CLEANUP(function) __attribute__((cleanup(function), unused))

/* For CLEANUP, on a pointer from malloc(). */
static inline void pointer_free(void *address)
{
    void *block;
    memcpy(&block, address, sizeof block);
    free(block);
}

_Noreturn void mem_exhausted(void);

__attribute__((returns_nonnull)) void *mem_alloc(size_t size);
__attribute__((returns_nonnull)) void *mem_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *mem_resize(void *block, size_t count, size_t size);

/* A copy of a struct, for free(). */
#define MEM_COPY(...) memcpy(mem_alloc(sizeof(__VA_ARGS__)), &(__VA_ARGS__), sizeof(__VA_ARGS__))

#endif
