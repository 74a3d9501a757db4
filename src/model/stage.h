/* What a span's name says: which of a few stages it belongs to, and what role it has. */
#ifndef PT2SCOPE_MODEL_STAGE_H
#define PT2SCOPE_MODEL_STAGE_H

#include <stdbool.h>

enum stage {
    STAGE_NONE, /* outside compile time, or not yet decided */
    STAGE_DYNAMO,
    STAGE_AOT_AUTOGRAD,
    STAGE_INDUCTOR,
    STAGE_CODEGEN,
    STAGE_KERNEL_COMPILE,
    STAGE_AUTOTUNE,
    STAGE_CACHE,
    STAGE_GUARDS,
    STAGE_UNSPLIT,    /* all of Inductor, where the log does not break it down */
    STAGE_BACKEND,    /* in the backend, but in no phase that it names */
    STAGE_WAITING,    /* for other ranks, in a collective between compilers */
    STAGE_CUDAGRAPHS, /* recording them, which is never part of compile time */
    STAGE_OTHER,
    STAGE_COUNT,
};

/* JSON names, indexed by stage, then NULL. */
extern const char *const STAGE_KEYS[];

const char *stage_label(enum stage stage);

enum span_trait {
    SPAN_FORWARD = 1 << 0,
    SPAN_BACKWARD = 1 << 1,
    SPAN_CAPTURE = 1 << 2, /* the root of aot_compile(), which has no id although its children do */
    /* The roots of compile time. PyTorch's total_wall_time adds up the first two. */
    SPAN_TOTAL = SPAN_FORWARD | SPAN_BACKWARD | SPAN_CAPTURE,

    SPAN_WRAPPER = 1 << 3,       /* lies around those, and is neither compile time nor other time */
    SPAN_DYNAMO_ENTRY = 1 << 4,  /* can be the first span of a compile */
    SPAN_BACKEND_ENTRY = 1 << 5, /* the same without Dynamo: AOTInductor, vLLM, a direct call */
    SPAN_OUTSIDE = 1 << 6,       /* is known to run outside compiles too */
    SPAN_ATTEMPT = 1 << 7,

    /* These have a known cause and remedy when they are slow. */
    SPAN_CPP_BUILD = 1 << 8,       /* one run of the C++ compiler */
    SPAN_TEMPLATE_TUNING = 1 << 9, /* builds or times candidates for a matmul or convolution */
    SPAN_GRAPH_PASS = 1 << 10,
    SPAN_CUSTOM = 1 << 11, /* with SPAN_GRAPH_PASS: the user installed it */

    SPAN_PADDING = 1 << 12,         /* times a matmul with and without padding */
    SPAN_PADDING_PASS = 1 << 13,    /* the graph pass that does so, where that has no span */
    SPAN_DESCENT = 1 << 14,         /* coordinate descent on a Triton kernel's block sizes */
    SPAN_KERNEL_TUNING = 1 << 15,   /* times the configurations that a Triton kernel starts with */
    SPAN_CUDAGRAPH = 1 << 16,       /* any work on CUDA graphs */
    SPAN_CUDAGRAPH_SETUP = 1 << 17, /* once for each graph and set of sizes */
    SPAN_CUDAGRAPH_RECORDING = 1 << 18,
    SPAN_PRECOMPILE_LOAD = 1 << 19, /* loads Dynamo's own result, in place of tracing */
};

/* Whether it has any of these enum span_trait bits. */
bool span_has(const char *name, unsigned traits);

/* STAGE_NONE for a phase that belongs to whatever stage it runs in. */
enum stage stage_of_phase(const char *name);

/* The stage of a phase that ran outside any compile, as at a kernel's first launch. */
enum stage stage_outside_compile(const char *name);

#endif
