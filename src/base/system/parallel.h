/* A set of threads that all tasks share, so that no more run than the user allows. */
#ifndef PT2SCOPE_BASE_SYSTEM_PARALLEL_H
#define PT2SCOPE_BASE_SYSTEM_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

struct workers;

/* Set `run` and `context`, and zero the rest. A task that is started several times runs that many
 * times, one after another. */
struct task {
    void (*run)(void *context);
    void *context;
    bool is_long;   /* a thread that waits for another task does not take this one meanwhile */
    size_t pending; /* runs that have not ended */
};

/* The cores that this process may run on. */
size_t parallel_cores(void);

/* `threads` counts the caller's. The others start when there is a task for them, and one that
 * cannot start leaves its share to the rest. Every task must be waited for before
 * workers_destroy(). */
struct workers *workers_create(size_t threads);
void workers_destroy(struct workers *workers);

/* With one thread, or with NULL for `workers`, the task runs at once. */
void task_start(struct workers *workers, struct task *task);

/* Waits until at most `pending` runs of the task are left. Meanwhile the caller runs the task
 * itself if no thread has taken it, or else other tasks. */
void task_wait(struct workers *workers, struct task *task, size_t pending);

/* Calls body(context, i) once for each i below `count`, on the caller's thread and the workers. */
void workers_for(struct workers *workers, size_t count, void (*body)(void *context, size_t index),
                 void *context);

/* The same, with workers of its own. */
void parallel_for(size_t count, size_t threads, void (*body)(void *context, size_t index),
                  void *context);

#endif
