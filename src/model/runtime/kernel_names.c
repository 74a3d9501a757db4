#include "model/runtime/kernel_names.h"

#include "model/matmul/matmul_op.h"

const char *const FAMILY_KEYS[] = {"",           "matmul",    "attention", "convolution",
                                   "collective", "split-sum", NULL};

/* The order matters: cuDNN's attention says fprop, and its convolutions say gemm. */
enum family family_of_kernel(struct str name)
{
    /* A generated kernel is named after all the ops around it, not only those that it computes. */
    if (str_starts(name, "triton_"))
        return FAMILY_NONE;
    if (STR_ANY(name, str_contains, "nccl", "rccl", "msccl", "cross_device_reduce", "all_reduce",
                "allreduce", "all_gather", "reduce_scatter", "all_to_all"))
        return FAMILY_COLLECTIVE;
    if (STR_ANY(name, str_contains, "splitKreduce", "splitkreduce", "_PostGSU",
                "reduce_1Block_kernel"))
        return FAMILY_SPLIT_SUM;
    if (STR_ANY(name, str_contains, "sdpa", "flash", "fmha", "attn", "attention",
                "compute_dot_do_o", "convert_dq"))
        return FAMILY_ATTENTION;
    if (STR_ANY(name, str_contains, "fprop", "dgrad", "wgrad", "conv2d", "conv_", "convolve",
                "onvolution", "implicit_gemm", "igemm_", "winograd", "nchwToNhwc", "nhwcToNchw",
                "nhwcAddPadding"))
        return FAMILY_CONVOLUTION;
    if (STR_ANY(name, str_contains, "nvjet", "gemm", "Gemm", "gemv", "Cijk_", "matmul",
                "dot_kernel"))
        return FAMILY_MATMUL;
    return FAMILY_NONE;
}

enum family family_of_operator(struct str name)
{
    if (matmul_op_find(name))
        return FAMILY_MATMUL;
    if (STR_ANY(name, str_contains, "c10d", "symm_mem::", "gloo:"))
        return FAMILY_COLLECTIVE;
    if (STR_ANY(name, str_contains, "attention", "attn"))
        return FAMILY_ATTENTION;
    return str_contains(name, "convolution") ? FAMILY_CONVOLUTION : FAMILY_NONE;
}

bool is_library_kernel(struct str name)
{
    return family_of_kernel(name) != FAMILY_NONE ||
           STR_ANY(name, str_contains, "at::native", "at_cuda_detail", "cutlass", "cudnn", "cublas",
                   "cub::", "rocprim", "ck_tile");
}

struct str without_kernel_number(struct str name)
{
    size_t end = str_without_number(name).len;
    return end > 1 && end < name.len && name.ptr[end - 1] == '_' ? str_head(name, end - 1) : name;
}
