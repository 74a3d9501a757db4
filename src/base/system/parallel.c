#include "base/system/parallel.h"

#include "base/vec.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t queued, finished;
    VEC(struct task *) queue;
    VEC(pthread_t) threads;
    size_t max_threads, idle;
    bool closing;
};

size_t parallel_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
    return (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

struct workers *workers_create(size_t threads)
{
    if (threads < 2)
        return NULL;
    struct workers *workers = mem_alloc(sizeof *workers);
    *workers = (struct workers){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                PTHREAD_COND_INITIALIZER, .max_threads = threads - 1};
    return workers;
}

void workers_destroy(struct workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->queued);
    pthread_mutex_unlock(&workers->lock);
    VEC_EACH (thread, workers->threads)
        pthread_join(*thread, NULL);
    VEC_FREE(workers->threads);
    VEC_FREE(workers->queue);
    free(workers);
}

static void *serve(void *argument);

/* The caller holds the lock. */
static void enqueue(struct workers *workers, struct task *task)
{
    pthread_t thread;
    VEC_PUSH(workers->queue, task);
    if (workers->queue.count > workers->idle && workers->threads.count < workers->max_threads &&
        pthread_create(&thread, NULL, serve, workers) == 0)
        VEC_PUSH(workers->threads, thread);
    pthread_cond_signal(&workers->queued);
}

/* The caller holds the lock, which is released while the task runs. */
static void run_queued(struct workers *workers, size_t index)
{
    struct task *task = workers->queue.items[index];
    VEC_REMOVE(workers->queue, index);
    pthread_mutex_unlock(&workers->lock);
    task->run(task->context);
    pthread_mutex_lock(&workers->lock);
    if (--task->pending)
        enqueue(workers, task);
    pthread_cond_broadcast(&workers->finished);
}

static void *serve(void *argument)
{
    struct workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->closing) {
        if (workers->queue.count) {
            run_queued(workers, 0);
        } else {
            workers->idle++;
            pthread_cond_wait(&workers->queued, &workers->lock);
            workers->idle--;
        }
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

void task_start(struct workers *workers, struct task *task)
{
    if (!workers) {
        task->run(task->context);
        return;
    }
    pthread_mutex_lock(&workers->lock);
    if (!task->pending++)
        enqueue(workers, task);
    pthread_mutex_unlock(&workers->lock);
}

void task_wait(struct workers *workers, struct task *task, size_t pending)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    while (task->pending > pending) {
        struct task **next = NULL;
        VEC_EACH (queued, workers->queue)
            if (*queued == task || (!next && !(*queued)->is_long))
                next = queued;
        if (next)
            run_queued(workers, (size_t)(next - workers->queue.items));
        else
            pthread_cond_wait(&workers->finished, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
}

struct loop {
    atomic_size_t next;
    size_t count;
    void (*body)(void *context, size_t index);
    void *context;
};

static void take_turns(void *context)
{
    struct loop *loop = context;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->body(loop->context, index);
}

void workers_for(struct workers *workers, size_t count, void (*body)(void *context, size_t index),
                 void *context)
{
    struct loop loop = {.count = count, .body = body, .context = context};
    size_t others = workers && count ? MIN(count - 1, workers->max_threads) : 0;
    struct task *tasks = mem_zeroed(others, sizeof *tasks);
    for (size_t i = 0; i < others; i++) {
        tasks[i] = (struct task){take_turns, &loop, .is_long = true};
        task_start(workers, &tasks[i]);
    }
    take_turns(&loop);
    for (size_t i = 0; i < others; i++)
        task_wait(workers, &tasks[i], 0);
    free(tasks);
}

void parallel_for(size_t count, size_t threads, void (*body)(void *context, size_t index),
                  void *context)
{
    struct workers *workers = workers_create(threads);
    workers_for(workers, count, body, context);
    workers_destroy(workers);
}
