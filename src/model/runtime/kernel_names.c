#include "model/runtime/kernel_names.h"

#include "base/mem.h"
#include "model/matmul/matmul_op.h"

const char *const FAMILY_KEYS[] = {"",           "matmul",    "attention", "convolution",
                                   "collective", "split-sum", NULL};

struct family_words {
    enum family family;
    const char *words; /* with a space between them */
};

static bool has_any(struct str name, const char *words)
{
    for (struct str rest = str_of(words), word; rest.len;) {
        char text[32] = {0};
        str_cut(rest, " ", &word, &rest);
        memcpy(text, word.ptr, MIN(word.len, sizeof text - 1));
        if (str_contains(name, text))
            return true;
    }
    return false;
}

static enum family first_family(struct str name, const struct family_words *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_any(name, rows[i].words))
            return rows[i].family;
    return FAMILY_NONE;
}

enum family family_of_kernel(struct str name)
{
    /* The first row that matches counts: cuDNN's attention says fprop, and its convolutions gemm.
     */
    static const struct family_words rows[] = {
        {FAMILY_COLLECTIVE, "nccl rccl msccl cross_device_reduce all_reduce allreduce all_gather "
                            "reduce_scatter all_to_all"},
        {FAMILY_SPLIT_SUM, "splitKreduce splitkreduce _PostGSU reduce_1Block_kernel"},
        {FAMILY_ATTENTION, "sdpa flash fmha attn attention compute_dot_do_o convert_dq"},
        {FAMILY_CONVOLUTION, "fprop dgrad wgrad conv2d conv_ convolve onvolution implicit_gemm "
                             "igemm_ winograd nchwToNhwc nhwcToNchw nhwcAddPadding"},
        {FAMILY_MATMUL, "nvjet gemm Gemm gemv Cijk_ matmul dot_kernel"},
    };
    /* A generated kernel is named after all the ops around it, not only those that it computes. */
    return str_starts(name, "triton_") ? FAMILY_NONE : first_family(name, rows, COUNT_OF(rows));
}

enum family family_of_operator(struct str name)
{
    static const struct family_words rows[] = {
        {FAMILY_COLLECTIVE, "c10d symm_mem:: gloo:"},
        {FAMILY_ATTENTION, "attention attn"},
        {FAMILY_CONVOLUTION, "convolution"},
    };
    return matmul_op_find(name) ? FAMILY_MATMUL : first_family(name, rows, COUNT_OF(rows));
}

bool is_library_kernel(struct str name)
{
    return family_of_kernel(name) != FAMILY_NONE ||
           has_any(name, "at::native at_cuda_detail cutlass cudnn cublas cub:: rocprim ck_tile");
}

struct str without_kernel_number(struct str name)
{
    size_t end = name.len;
    while (end && is_digit(name.ptr[end - 1]))
        end--;
    return end > 1 && end < name.len && name.ptr[end - 1] == '_' ? str_head(name, end - 1) : name;
}
