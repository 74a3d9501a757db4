/*
 * Tells which units of different runs are of the same function. Frame ids, line numbers and
 * checkout paths all shift, so it goes by the name, the end of the path, the size of the graph and
 * the order in the file. A function without a match counts as renamed or moved, if one in the same
 * place has gone. A zeroed set is empty.
 */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_FUNCTIONS_H
#define PT2SCOPE_ANALYSIS_COMPARE_FUNCTIONS_H

#include "base/map.h"
#include "model/digest/digest.h"

/* Named as in the latest run that has it. What is outside compiles counts as a function too,
 * which has its benchmark's name or none. */
struct function {
    const char *name, *file;
    int64_t line;
    bool is_outside_compiles;
    size_t first_run, runs;       /* that have it, numbered as they were added */
    const char *base;             /* the name, or that of the function that it resumes */
    const char *former_label;     /* what it was called before it was renamed, or NULL */
    const struct unit *unit;      /* its first, for its test and its size */
    const struct function *match; /* only while a run is being added */
};

typedef VEC(struct function) function_vec;

struct functions {
    bool ignore_files; /* set it before adding runs, if any run lacks files */
    function_vec list;
    size_t runs;
    struct map by_unit, renamed;
};

void functions_add_run(struct functions *functions, struct pool *pool, const struct digest *digest);

/* The function of any unit of a run that was added. Valid until the next run is. */
const struct function *function_of(const struct functions *functions, const struct unit *unit);

/* What a function of this name is called in the latest run. */
const char *functions_latest_name(const struct functions *functions, const char *name);

/* pytest's id without its file, which may be renamed or moved. */
static inline struct str test_name(const char *test)
{
    struct str name = str_of(test);
    return str_contains(name, "::") ? str_after(name, "::") : name;
}

/* "forward (model.py:30)", or as much of it as is known. A NULL function is the whole run. */
const char *function_label(struct pool *pool, const struct function *function);

void functions_free(struct functions *functions);

#endif
