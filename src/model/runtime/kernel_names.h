/* What the name of a device's kernel, or of an operator, says about its work. */
#ifndef PT2SCOPE_MODEL_RUNTIME_KERNEL_NAMES_H
#define PT2SCOPE_MODEL_RUNTIME_KERNEL_NAMES_H

#include "base/str.h"

enum family {
    FAMILY_NONE,
    FAMILY_MATMUL,
    FAMILY_ATTENTION,
    FAMILY_CONVOLUTION,
    FAMILY_COLLECTIVE,
    FAMILY_SPLIT_SUM, /* adds up the parts of the matmul that ran before it */
};

extern const char *const FAMILY_KEYS[];

enum family family_of_kernel(struct str name);

/* Knows a profile's names, such as "aten::mm". */
enum family family_of_operator(struct str name);

/* Whether Inductor's estimate for such work comes from its FLOPs. */
static inline bool family_has_flops(enum family family)
{
    return family >= FAMILY_MATMUL && family <= FAMILY_CONVOLUTION;
}

/* Whether the kernel is PyTorch's own, or that of a maker's library. */
bool is_library_kernel(struct str name);

/* "triton_poi_fused_add" from "triton_poi_fused_add_12". Each graph numbers its own kernels. */
struct str without_kernel_number(struct str name);

#endif
