#include "model/matmul/matmul_op.h"

#include "base/mem.h"

#define FP8 "float8_e4m3fn"

enum {
    NO_OPERAND = 11 /* a position after the last argument */
};

static const struct matmul_op OPS[] = {
    {"aten.mm", {"mm", "mm_dtype"}, .b = 1},
    {"aten.addmm", {"addmm", "bias_addmm", "addmm_dtype"}, .a = 1, .b = 2, .has_bias = true},
    {"aten.bmm", {"bmm", "bmm_dtype"}, .b = 1, .form = OP_BATCHED},
    {"aten.baddbmm", {"baddbmm"}, .a = 1, .b = 2, .form = OP_BATCHED, .has_bias = true},
    {"aten._addmm_activation", {"_addmm_activation"}, .a = 1, .b = 2, .has_bias = true},
    {"aten._int_mm", {"_int_mm", "int_mm"}, .b = 1, .usual_dtype = "int8", .out_dtype = "int32"},
    {"aten._scaled_mm", {"_scaled_mm", "scaled_mm"}, .b = 1, .is_scaled = true, .usual_dtype = FP8},
    {"aten._scaled_mm_v2", {"_scaled_mm_v2"}, .b = 1, .is_scaled = true, .usual_dtype = FP8},
    {"aten._grouped_mm", {"_grouped_mm", "grouped_mm"}, .b = 1, .form = OP_GROUPED},
    {"aten._scaled_grouped_mm",
     {"_scaled_grouped_mm", "scaled_grouped_mm"},
     .b = 1,
     .form = OP_GROUPED,
     .is_scaled = true,
     .usual_dtype = FP8},
    {"aten._scaled_grouped_mm_v2",
     {"_scaled_grouped_mm_v2"},
     .b = 1,
     .form = OP_GROUPED,
     .is_scaled = true,
     .usual_dtype = FP8},
    /* The weight is packed, but its scales are groups by N by 2. */
    {"aten._weight_int4pack_mm",
     {"_weight_int4pack_mm", "_weight_int4pack_mm_for_cpu"},
     .b = 3,
     .form = OP_LINEAR,
     .packed_dtype = "int4"},
    /* No argument of these has the weight's sizes, so only a graph's result tells N. */
    {"aten._weight_int4pack_mm_with_scales_and_zeros",
     {"_weight_int4pack_mm_with_scales_and_zeros"},
     .b = NO_OPERAND,
     .form = OP_LINEAR,
     .packed_dtype = "int4"},
    {"aten._dyn_quant_matmul_4bit",
     {"_dyn_quant_matmul_4bit"},
     .b = NO_OPERAND,
     .form = OP_LINEAR,
     .packed_dtype = "int4"},
    {"quantized.int4mm_packed_weight_cpu",
     {"int4mm_packed_weight_cpu"},
     .b = 3,
     .form = OP_LINEAR,
     .packed_dtype = "int4"},
    {"aten._weight_int8pack_mm", {"_weight_int8pack_mm"}, .b = 1, .form = OP_LINEAR},
    {"aten.mm", {"mm_plus_mm", "_mm_plus_mm"}, .b = 1, .is_sum_of_two = true},
    {"mkl._mkl_linear", {"_mkl_linear", "packed_linear"}, .b = 2, .form = OP_LINEAR},
    {"mkldnn._linear_pointwise",
     {"_linear_pointwise.binary", "linear_binary"},
     .b = 2,
     .form = OP_LINEAR},
    {"mkldnn._linear_pointwise", {"_linear_pointwise", "linear_unary"}, .b = 1, .form = OP_LINEAR},
    {"onednn.qlinear_pointwise", {"qlinear_pointwise"}, .b = 3, .usual_dtype = "int8"},
};

const struct matmul_op *matmul_op_find(struct str name)
{
    static const char *const namespaces[] = {"aten.",    "aten::",     "extern_kernels.", "mkl.",
                                             "mkl::",    "mkldnn.",    "mkldnn::",        "onednn.",
                                             "onednn::", "quantized.", "quantized::"};
    if (!STR_ANY(name, str_contains, "mm", "linear", "matmul"))
        return NULL;
    /* A graph names this fusion by the Python path of its lowering. */
    if (str_ends(name, "_mm_plus_mm"))
        name = str_of("mm_plus_mm");
    str_eat(&name, "torch.ops.");
    for (size_t i = 0; i < COUNT_OF(namespaces) && !str_eat(&name, namespaces[i]); i++)
        continue;
    struct str without_overload = str_before(name, ".");
    for (const struct matmul_op *op = OPS; op < OPS + COUNT_OF(OPS); op++)
        for (size_t i = 0; i < COUNT_OF(op->spellings) && op->spellings[i]; i++)
            if (str_is(name, op->spellings[i]) || str_is(without_overload, op->spellings[i]))
                return op;
    return NULL;
}
