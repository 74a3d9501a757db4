/* What runs matmuls for a replay. A new back end is one file, and its name in replay.c. */
#ifndef PT2SCOPE_REPLAY_BACKEND_H
#define PT2SCOPE_REPLAY_BACKEND_H

#include "analysis/matmul/matmuls.h"
#include "base/error.h"

struct replay_options {
    const char *backend; /* a name that replay_backend() knows */
    double budget_s;
    size_t max_memory, threads;
    const char *kernel;                /* from gemm_usable_kernel(), or NULL for the fastest */
    const char *python, *torch_device; /* NULL for the defaults */
    bool show_progress;
};

struct replay_session {
    const struct replay_options *options;
    struct pool *pool;
    struct replay_machine *machine; /* open() describes it */
    size_t memory;   /* for one shape; open() takes the back end's own needs off it */
    double deadline; /* on clock_seconds(); open() adds any time that loading takes */
    void *state;     /* the back end's */
};

/* How fast a back end is with one dtype. It decides which shapes are too slow to time whole. */
struct speed {
    double peak_flops_per_s, usual_flops_per_s;
    double setup_s_per_byte; /* to fill the operands and verify the result */
};

struct samples {
    VEC(double) seconds; /* of one call, in each sample */
    bool verified;
    const char *kernel;
    int64_t threads;
};

/* prepare() and time() return NULL, or why the matmul is skipped. */
struct backend {
    const char *name;
    bool (*open)(struct replay_session *session, struct error *error);
    /* Changes the matmul's dtypes to those that it will run in. */
    const char *(*prepare)(struct replay_session *session, struct matmul *matmul,
                           struct speed *speed);
    /* Warms up, takes samples until it has enough or `seconds` are spent, and verifies. */
    const char *(*time)(struct replay_session *session, const struct matmul *matmul, double seconds,
                        struct samples *samples);
    void (*close)(struct replay_session *session); /* also after a failed open() */
};

extern const struct backend GEMM_BACKEND, TORCH_BACKEND;

#endif
