/* What the probe saw of a program's calls of torch.compile, and of the modules compiled there. */
#ifndef PT2SCOPE_TRIAL_SURVEY_H
#define PT2SCOPE_TRIAL_SURVEY_H

#include "model/run.h"

/* One module, or several alike. Paths are Python that follows the name of the site's module. */
struct part {
    const char *name;     /* unique within the site */
    const char *path;     /* ".backbone", if it is one module */
    const char *list;     /* ".layers", if it is all the items of that */
    const char *classes;  /* "A and B" */
    const char *test;     /* what follows a class's name to test for those: == "A" */
    int64_t count, kinds; /* modules of one kind have parameters of the same sizes */
    double weight;        /* its share of the layers */
    bool is_built_in;     /* its forward is PyTorch's own */
    /* Of the compiles that began inside it. A single module without parameters, such as one that
     * resizes the input, also has its share of the graphs that it was traced into. */
    micros time;
};

struct argument {
    const char *name, *source;
};

enum site_form {
    SITE_CALL,            /* torch.compile(target) */
    SITE_METHOD,          /* target.compile() */
    SITE_DECORATOR,       /* the outermost one */
    SITE_INNER_DECORATOR, /* no statement can go before it */
    SITE_INDIRECT,        /* the user's line leads to the call, as through a library */
};

/* The user's statement. A call stands between `before` and `after`. */
struct statement {
    enum site_form form;
    const char *header; /* of a compound statement on the same line, or NULL */
    const char *before, *target, *after;
    const char *module; /* the name of the site's module there, or NULL */
    const struct argument *arguments;
    size_t argument_count;
    bool lacks_torch; /* that name is not imported there */
};

/* A line that calls torch.compile. It lives as long as the pool. */
struct site {
    const char *key; /* how the probe knows it */
    const char *file, *library;
    int64_t line, end_line, calls;
    struct statement statement;
    const char *dynamic, *mode, *backend; /* as Python, or NULL if they were not given */
    bool has_options;
    bool is_module, is_owner; /* the target is its module; or is that or a method of that */
    bool was_edited;
    struct part *parts, *blocks;
    size_t part_count;
    const struct texts *rest; /* the paths of the modules beside the blocks */

    /* Of its compiles. */
    micros time, longest, size_recompile_time;
    bool has_breaks, is_under_generate;
};

struct survey {
    VEC(const struct site *) sites; /* of the process that compiled longest */
    micros time;                    /* of all that process's compiles */
    int64_t operators;              /* that ran in compiled graphs, or UNKNOWN */
    bool uses_gpu, may_wait_for_launches;
    micros setup;             /* in torch.compile() itself, and in loading artifacts */
    const char *lost_setting; /* a fix's setting that did not hold in any compile, or NULL */
};

/* Reads the probe's logs in the folder that the run was loaded from. The caller frees `sites`. */
struct survey survey_read(const struct run *run, const char *folder);

#endif
