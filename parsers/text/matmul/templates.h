/* Matmuls that Inductor generated as Triton templates, such as triton_tem_fused_mm_relu_0. */
#ifndef PT2SCOPE_PARSERS_TEXT_MATMUL_TEMPLATES_H
#define PT2SCOPE_PARSERS_TEXT_MATMUL_TEMPLATES_H

#include "parsers/text/operands.h"

/* The matmul among the ops that a kernel's name lists. NULL if it is no such template. */
const struct matmul_op *template_op(struct str kernel);

/* A GPU kernel's name as generated code has it: older Triton appends "_0d1d2d". */
struct str template_name(struct str kernel);

/* The matmul of a profiled launch with these arguments. It has no key unless their sizes tell it.
 */
struct matmul template_matmul(struct pool *pool, const struct matmul_op *op,
                              const struct operands *arguments);

#endif
