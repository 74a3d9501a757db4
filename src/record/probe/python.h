/*
 * The little that the probe's library uses of CPython's interface. It has not changed since 3.5, so
 * one build serves every version. Every function of the library runs with the GIL held.
 */
#ifndef PT2SCOPE_RECORD_PROBE_PYTHON_H
#define PT2SCOPE_RECORD_PROBE_PYTHON_H

#include <stddef.h>

typedef struct python_object PyObject;

typedef struct {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
} PyMemAllocatorEx;

typedef struct {
    const char *name;
    union {
        PyObject *(*with_keywords)(PyObject *self, PyObject *args, PyObject *keywords);
        PyObject *(*without_args)(PyObject *self, PyObject *unused);
    };
    int flags;
    const char *doc;
} PyMethodDef;

enum {
    PYMEM_DOMAIN_MEM = 1,
    PYMEM_DOMAIN_OBJ = 2,
    METH_VARARGS = 1,
    METH_KEYWORDS = 2,
    METH_NOARGS = 4,
};

void PyMem_GetAllocator(int domain, PyMemAllocatorEx *allocator);
void PyMem_SetAllocator(int domain, PyMemAllocatorEx *allocator);
void *PyObject_Malloc(size_t size);
void PyObject_Free(void *block);
PyObject *PyObject_Call(PyObject *callable, PyObject *args, PyObject *keywords);
PyObject *PyObject_CallObject(PyObject *callable, PyObject *args);
PyObject *PyObject_CallFunction(PyObject *callable, const char *format, ...);
int PyObject_IsTrue(PyObject *object);
PyObject *PyCFunction_NewEx(PyMethodDef *method, PyObject *self, PyObject *module);
PyObject *Py_BuildValue(const char *format, ...);
long PyLong_AsLong(PyObject *number);
unsigned long PyThread_get_thread_ident(void);
void Py_IncRef(PyObject *object);
void Py_DecRef(PyObject *object);

#endif
