/* The options about matmul shapes and their replay. */
#include "cli/analyzed_run.h"

#include "gemm/gemm.h"
#include "model/matmul/dtype.h"

#include <ctype.h>
#include <math.h>

enum {
    MAX_BUDGET_S = 86400,
    MIB = 1 << 20,
};

const struct option KEY_OPTIONS[] = {
    {"key", 0, "KEY", "add a shape, such as aten.mm_64_32_16; repeatable",
     SETS_SHARED(matmuls.keys)},
    {"dtype", 0, "TYPE", "the dtype of the --key shapes, such as bfloat16",
     SETS_SHARED(matmuls.key_dtype)},
    {0},
};

const struct option BIND_OPTIONS[] = {
    {"bind", 0, "SYMBOL=N", "give a symbolic size a value; repeatable", SETS_SHARED(bindings)},
    {0},
};

const struct option DEVICE_OPTIONS[] = {
    {"device", 0, "NAME", "judge against this GPU's peaks, such as H100",
     SETS_SHARED(matmuls.device)},
    {"peak-tflops", 0, "X", "the device's peak, for every dtype", SETS_SHARED(matmuls.peak_tflops),
     .least = 1e-6, .most = 1e9},
    {"bandwidth-gbs", 0, "X", "the device's memory bandwidth", SETS_SHARED(matmuls.bandwidth_gbs),
     .least = 1e-6, .most = 1e9},
    {0},
};

const struct option REPLAY_OPTIONS[] = {
    {"backend", 0, "NAME", "gemm, or torch for your own PyTorch", SETS_SHARED(replay.backend),
     .preset = &(const char *){"gemm"}},
    {"python", 0, "PATH", "the Python that has it (default: python3)", SETS_SHARED(replay.python)},
    {"torch-device", 0, "NAME", "such as cuda:0 or cpu (default: a GPU, if any)",
     SETS_SHARED(replay.torch_device)},
    {"budget", 0, "SECONDS", "time for the whole replay", SETS_SHARED(budget),
     .preset = &(const char *){"10"}},
    {"max-memory", 0, "SIZE", "memory for a shape, such as 256M", SETS_SHARED(max_memory),
     .preset = &(const char *){"1G"}},
    {"kernel", 0, "NAME", "avx512, avx2, neon or portable (default: fastest)",
     SETS_SHARED(replay.kernel)},
    {0},
};

static bool read_bindings(struct cli *cli)
{
    VEC_EACH (value, cli->bindings) {
        struct str rest = str_of(*value), binding, name, digits;
        for (bool more = true; more;) {
            more = str_cut(rest, ",", &binding, &rest);
            str_cut(binding, "=", &name, &digits);
            int64_t size;
            if (!name.len || size_evaluate(name, NULL).unbound.len != name.len ||
                !str_to_int(digits, &size) || size < 0)
                return cli_misuse(
                    cli, "--bind takes a symbol and a size, such as s97=512, not '%s'", *value);
            VEC_PUSH(cli->matmuls.bindings, (struct symbol){pool_text(cli->pool, name), size});
        }
    }
    return true;
}

static bool check_device(struct cli *cli, const char *name)
{
    if (device_is_partial(name))
        return FAIL(
            &cli->error,
            "--device '%s' is a MIG slice or a laptop's GPU, which is slower than the whole "
            "card; give its --peak-tflops and --bandwidth-gbs",
            name);
    if (!name || device_by_name(name, NAN))
        return true;
    CLEANUP(buf_free) struct buf known = {0};
    for (const struct device *device = DEVICES; device->family; device++)
        if (device == DEVICES || !text_equal(device->family, device[-1].family))
            buf_printf(&known, "%s, ", device->family);
    return FAIL(&cli->error,
                "--device does not know '%s'; use one of %sor --peak-tflops and --bandwidth-gbs",
                name, buf_text(&known));
}

static bool read_keys(struct cli *cli, struct matmul_options *options)
{
    VEC_EACH (key, options->keys)
        if (!**key)
            return cli_misuse(cli, "--key is empty; give one such as aten.mm_256_1024_512");
    const char *dtype = options->key_dtype;
    options->key_dtype = dtype_name(cli->pool, str_of(dtype));
    if (dtype && !options->keys.count)
        return cli_misuse(cli, "--dtype is for shapes given with --key");
    return !dtype || !isnan(dtype_size(str_of(options->key_dtype))) ||
           cli_misuse(cli, "--dtype takes one of PyTorch's names, such as bfloat16, not '%s'",
                      dtype);
}

/* "1.5G" gives 1.5 and "G". NaN if there is no number. */
static double split_unit(const char *text, struct str *unit)
{
    struct str number = str_of(text);
    while (number.len && isalpha((unsigned char)number.ptr[number.len - 1]))
        number.len--;
    *unit = str_skip(str_of(text), number.len);
    double value;
    return str_to_double(number, &value) ? value : NAN;
}

static bool read_budget(struct cli *cli, const char *text, double *seconds)
{
    struct str unit;
    *seconds = split_unit(text, &unit);
    *seconds *= str_is(unit, "ms") ? 1e-3 : !unit.len || str_is(unit, "s") ? 1 : NAN;
    return (*seconds > 0 && *seconds <= MAX_BUDGET_S) ||
           cli_misuse(cli, "--budget takes seconds, above 0 and up to %d, not '%s'", MAX_BUDGET_S,
                      text);
}

static bool read_memory(struct cli *cli, const char *text, size_t *bytes)
{
    static const char prefixes[] = "KMGT";
    struct str unit;
    double size = split_unit(text, &unit);
    const char *prefix = unit.len ? strchr(prefixes, toupper((unsigned char)unit.ptr[0])) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
        unit = str_skip(unit, 1);
        str_eat(&unit, "i");
    } else if (!unit.len && size < MIB) {
        size *= MIB; /* too few to be bytes */
    }
    if (!(size >= MIB) || (unit.len && !str_is(unit, "B") && !str_is(unit, "b")))
        return cli_misuse(cli, "--max-memory takes a size from 1M up, such as 256M, not '%s'",
                          text);
    *bytes = (size_t)fmin(size, (double)(SIZE_MAX >> 8));
    return true;
}

static bool check_kernel(struct cli *cli, const char *name)
{
    CLEANUP(buf_free) struct buf usable = {0};
    bool valid = !name;
    for (size_t i = 0; gemm_usable_kernel(i); i++) {
        valid |= text_equal(name, gemm_usable_kernel(i));
        buf_printf(&usable, "%s%s", i ? ", " : "", gemm_usable_kernel(i));
    }
    return valid || FAIL(&cli->error, "this CPU runs no kernel named '%s'; give --kernel one of %s",
                         name, buf_text(&usable));
}

static bool check_backend(struct cli *cli, const struct replay_options *options)
{
    if (!replay_backend(options->backend))
        return cli_misuse(cli, "--backend takes gemm or torch, not '%s'", options->backend);
    if (text_equal(options->backend, "torch"))
        return !options->kernel || cli_misuse(cli, "--kernel is for --backend gemm");
    if (options->python || options->torch_device)
        return cli_misuse(cli, "--%s needs --backend torch",
                          options->python ? "python" : "torch-device");
    return check_kernel(cli, options->kernel);
}

bool cli_read_replay_options(struct cli *cli)
{
    cli->replay.threads = (size_t)cli->threads;
    cli->replay.show_progress = !cli->quiet;
    return read_budget(cli, cli->budget, &cli->replay.budget_s) &&
           read_memory(cli, cli->max_memory, &cli->replay.max_memory) &&
           check_backend(cli, &cli->replay);
}

bool cli_read_matmul_options(struct cli *cli)
{
    return read_keys(cli, &cli->matmuls) && read_bindings(cli) &&
           check_device(cli, cli->matmuls.device);
}
