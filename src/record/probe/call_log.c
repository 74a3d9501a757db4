/*
 * Logs each outermost call of a compiled function. It runs in the user's Python on every call, so
 * it does the least that it can, and calls pt2scope_probe/calls.py only when that has asked for it.
 */
#include "record/probe/python.h"

#include <stdbool.h>
#include <time.h>

enum {
    CAPACITY = 1 << 15,
    MOST_FUNCTIONS = 1 << 14,
};

/* pt2scope_probe/call_log.py has the same layout, and describes the fields. */
struct {
    size_t count, marked_calls, save_at_count;
    double save_at_time, excluded;
    bool announces_all, is_announced[MOST_FUNCTIONS];
    wchar_t symbols[CAPACITY];
    double times[CAPACITY];
    unsigned long threads[CAPACITY];
} call_log;

static PyObject *announce, *is_grad_enabled, *is_profiling, *uses_device, *leave;
static _Thread_local size_t depth;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Below 0 if it raised an exception, such as KeyboardInterrupt. */
static int ask(PyObject *question)
{
    PyObject *answer = PyObject_CallObject(question, NULL);
    int is_true = answer ? PyObject_IsTrue(answer) : -1;
    Py_DecRef(answer);
    return is_true;
}

static int should_announce(size_t function, size_t index, double time)
{
    if (call_log.announces_all || call_log.is_announced[function] || index + 1 == CAPACITY ||
        (index >= call_log.save_at_count && time >= call_log.save_at_time))
        return true;
    int answer = ask(is_profiling);
    return answer || index >= call_log.marked_calls ? answer : ask(uses_device);
}

static bool log_call(size_t function)
{
    int has_grad = ask(is_grad_enabled);
    if (has_grad < 0)
        return false;
    double time = now();
    /* If the log is full, another thread is about to empty it. */
    size_t index = call_log.count < CAPACITY ? call_log.count++ : CAPACITY - 1;
    call_log.symbols[index] = (wchar_t)(2 * function + (size_t)has_grad);
    call_log.times[index] = time - call_log.excluded;
    call_log.threads[index] = PyThread_get_thread_ident();
    int wanted = should_announce(function, index, time);
    if (wanted <= 0)
        return !wanted;
    PyObject *result = PyObject_CallFunction(announce, "k", (unsigned long)index);
    Py_DecRef(result);
    call_log.excluded += now() - time;
    return result != NULL;
}

static PyObject *on_enter(PyObject *number, PyObject *unused)
{
    (void)unused;
    if (!depth && !log_call((size_t)PyLong_AsLong(number) % MOST_FUNCTIONS))
        return NULL;
    depth++;
    Py_IncRef(leave);
    return leave;
}

static PyObject *on_leave(PyObject *self, PyObject *unused)
{
    (void)self, (void)unused;
    depth -= depth > 0;
    return Py_BuildValue("");
}

/* The caller keeps the functions alive. `announcer` takes a call's index; the rest take nothing. */
void call_log_start(PyObject *announcer, PyObject *grad, PyObject *profiling, PyObject *device)
{
    static PyMethodDef method = {"leave", {.without_args = on_leave}, METH_NOARGS, NULL};
    announce = announcer;
    is_grad_enabled = grad;
    is_profiling = profiling;
    uses_device = device;
    leave = PyCFunction_NewEx(&method, NULL, NULL);
}

/* Returns what to call before the function with this number, which returns what to call after. */
PyObject *call_log_hook(PyObject *number)
{
    static PyMethodDef method = {"enter", {.without_args = on_enter}, METH_NOARGS, NULL};
    return PyCFunction_NewEx(&method, number, NULL);
}

/* How many compiled functions this thread is in. */
size_t call_log_depth(void)
{
    return depth;
}
