/* The work clock. It runs in the user's Python, where it counts each thread's allocations. */
#include "record/probe/python.h"

#include <stdbool.h>

/* An allocator is given no state of ours, so these are global. */
static PyMemAllocatorEx memory, objects;
static _Thread_local struct {
    unsigned long long counts[2]; /* since the last reading: outside imports, and inside */
    bool importing, is_paused;
} thread;

static void count_one(void)
{
    thread.counts[thread.importing] += !thread.is_paused;
}

static void *count_memory_malloc(void *context, size_t size)
{
    count_one();
    return memory.malloc(context, size);
}

static void *count_memory_calloc(void *context, size_t count, size_t size)
{
    count_one();
    return memory.calloc(context, count, size);
}

static void *count_object_malloc(void *context, size_t size)
{
    count_one();
    return objects.malloc(context, size);
}

static void *count_object_calloc(void *context, size_t count, size_t size)
{
    count_one();
    return objects.calloc(context, count, size);
}

/* The context stays, so a thread that sees half of the change still calls a matching pair. */
static void wrap(int domain, PyMemAllocatorEx *original, PyMemAllocatorEx counting)
{
    PyMem_GetAllocator(domain, original);
    counting.context = original->context;
    counting.realloc = original->realloc;
    counting.free = original->free;
    PyMem_SetAllocator(domain, &counting);
}

static PyObject *call_with(bool *flag, PyObject *function, PyObject *args, PyObject *keywords)
{
    bool was_set = *flag;
    *flag = true;
    PyObject *result = PyObject_Call(function, args, keywords);
    *flag = was_set;
    return result;
}

static PyObject *call_as_import(PyObject *function, PyObject *args, PyObject *keywords)
{
    return call_with(&thread.importing, function, args, keywords);
}

static PyObject *call_paused(PyObject *function, PyObject *args, PyObject *keywords)
{
    return call_with(&thread.is_paused, function, args, keywords);
}

/* Returns a wrapper for `function` whose allocations are not counted. */
PyObject *clock_uncounted(PyObject *function)
{
    static PyMethodDef method = {"uncounted", {call_paused}, METH_VARARGS | METH_KEYWORDS, NULL};
    return PyCFunction_NewEx(&method, function, NULL);
}

/* Starts the clock. Returns a wrapper for Python's `find_and_load` that counts its work as imports.
 * One written in Python would show in tracebacks and shift the `stacklevel` of warnings. */
PyObject *clock_start(PyObject *find_and_load)
{
    static PyMethodDef method = {
        "_find_and_load", {call_as_import}, METH_VARARGS | METH_KEYWORDS, NULL};
    if (!objects.malloc) {
        wrap(PYMEM_DOMAIN_MEM, &memory,
             (PyMemAllocatorEx){.malloc = count_memory_malloc, .calloc = count_memory_calloc});
        wrap(PYMEM_DOMAIN_OBJ, &objects,
             (PyMemAllocatorEx){.malloc = count_object_malloc, .calloc = count_object_calloc});
    }
    return PyCFunction_NewEx(&method, find_and_load, NULL);
}

/* Returns this thread's (work, import work) since its last call, or None if something else has
 * since replaced the allocator, as tracemalloc.stop() can. */
PyObject *clock_read(void)
{
    unsigned long long work = thread.counts[0], import_work = thread.counts[1];
    bool was_paused = thread.is_paused;
    /* A module that compiles while it is being imported is working, not importing. */
    thread.importing = thread.is_paused = false;
    PyObject_Free(PyObject_Malloc(1));
    bool is_counting = thread.counts[0] > work;
    thread.is_paused = was_paused;
    thread.counts[0] = thread.counts[1] = 0;
    return is_counting ? Py_BuildValue("KK", work, import_work) : Py_BuildValue("");
}
