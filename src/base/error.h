/* Why a job could not be done: one line that names the file, the cause and the remedy. */
#ifndef PT2SCOPE_BASE_ERROR_H
#define PT2SCOPE_BASE_ERROR_H

#include "base/buf.h"

struct error {
    char message[2048]; /* empty while nothing has failed */
};

/* Keeps the first message only: later failures follow from it. */
void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(error, ...)` in a function that returns whether it succeeded. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

static inline bool error_is_set(const struct error *error)
{
    return error->message[0] != '\0';
}

/* For steps that each give 0 or an errno, and must all run. */
static inline void keep_first_problem(int *first, int problem)
{
    *first = *first ? *first : problem;
}

#endif
