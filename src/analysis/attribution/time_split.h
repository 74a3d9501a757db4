/* Divides a compile's time by what it grows with. The parts add up to the compile's time. */
#ifndef PT2SCOPE_ANALYSIS_ATTRIBUTION_TIME_SPLIT_H
#define PT2SCOPE_ANALYSIS_ATTRIBUTION_TIME_SPLIT_H

#include "model/compile.h"

struct time_split {
    micros nodes;    /* tracing, graph passes, lowering and code generation */
    micros guards;   /* building them */
    micros kernels;  /* compiling them, or loading them from the cache */
    micros autotune; /* with the building of the candidates */
    micros cache;    /* keys, lookups and waits for other ranks, which no line of a model causes */
    /* Setup of the C++ compiler, which is the same for any model. */
    micros cpu_probes;                  /* test programs that find the CPU's vector instructions */
    micros header;                      /* precompiling the header that every kernel includes */
    VEC(struct kernel_time) cpp_builds; /* of kernels, in order; named where that is certain */
};

/* All is 0 for a compile whose time is unknown. Free it with time_split_free(). */
struct time_split time_split_of(const struct compile *compile);
void time_split_free(struct time_split *split);

#endif
