/* Runs matmuls through the user's PyTorch, in a child process that runs torch_worker.py. */
#include "base/data/embedded.h"
#include "base/data/json_scan.h"
#include "base/system/progress.h"
#include "model/matmul/matmul_op.h"
#include "replay/backend.h"
#include "replay/conversation.h"

#include <inttypes.h>
#include <math.h>

/* Beyond what a request should take. Importing PyTorch from a network drive can take minutes. */
static const double EXTRA_WAIT_S = 300;

static const char REPLY_MARK[] = "pt2scope-reply ";

/* With -c, Python imports from the current directory, where a folder may be called torch. */
static const char RUN_ARGUMENT[] =
    "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv.pop(1))";

enum {
    MAX_STARTS = 4 /* each takes seconds, which the budget does not limit */
};

struct worker {
    struct conversation conversation;
    int starts;
};

/* The function of `torch` that runs a matmul, or NULL. */
static const char *function_of(const struct matmul *matmul)
{
    const struct matmul_op *op = matmul_op_find(str_of(matmul->op));
    struct str dtype = str_of(matmul->dtype), name = str_of(matmul->op);
    bool is_plain = !op || op->form == OP_LINEAR;
    if (op &&
        (op->form == OP_GROUPED || str_contains(name, "int8pack") || str_contains(name, "qlinear")))
        return NULL;
    if (matmul->batch != 1 && is_plain)
        return "bmm";
    if (is_plain || text_equal(op->name, "aten.mm"))
        return str_starts(dtype, "float8") ? "_scaled_mm"
               : str_is(dtype, "int8")     ? "_int_mm"
                                           : "mm";
    return op->is_scaled ? "_scaled_mm" : op->name + strlen("aten.");
}

/* Starts the worker, and returns its description of the device. Empty after a failure. */
static struct str start_worker(struct replay_session *session, struct error *error)
{
    const struct replay_options *options = session->options;
    const char *argv[] = {text_or(options->python, "python3"),
                          "-c",
                          RUN_ARGUMENT,
                          embedded_file("src/replay/torch_worker.py").ptr,
                          text_or(options->torch_device, ""),
                          pool_format(session->pool, "%zu", options->threads),
                          pool_format(session->pool, "%zu", options->max_memory),
                          NULL};
    struct worker *worker = session->state;
    worker->starts++;
    struct error cause = {0};
    struct str reply = {0};
    if (conversation_start(&worker->conversation, argv, &cause))
        reply = conversation_read(&worker->conversation, REPLY_MARK, EXTRA_WAIT_S, &cause);
    const char *reason = json_text(session->pool, json_member(reply, "error"));
    if (reply.len && !reason)
        return reply;
    if (str_is(json_member(reply, "missing"), "\"device\""))
        error_set(error,
                  "the PyTorch of %s cannot use the device '%s' (%s); name another with "
                  "--torch-device, such as cpu",
                  argv[0], text_or(options->torch_device, "that it chose"), reason);
    else
        error_set(error,
                  "cannot load PyTorch with %s (%s); name a Python that has it with --python",
                  argv[0], text_or(reason, cause.message));
    conversation_end(&worker->conversation);
    return str_of("");
}

/* Returns NULL, or why there is no reply. A worker that a shape has killed is started again. */
static const char *ask(struct replay_session *session, const char *job, const struct matmul *matmul,
                       double seconds, struct str *reply)
{
    struct worker *worker = session->state;
    struct error error = {0};
    if (!worker->conversation.pid && worker->starts >= MAX_STARTS)
        return "PyTorch has failed too often";
    if (!worker->conversation.pid && !start_worker(session, &error).len)
        return pool_text(session->pool, str_of(error.message));
    const char *bias = matmul_bias_elements(matmul) == 0 ? "none"
                       : matmul->full_bias               ? "full"
                                                         : "row";
    char *request = text_format(
        "{\"do\": \"%s\", \"seconds\": %.6f, \"matmul\": {\"op\": \"%s\", \"batch\": %" PRId64
        ", \"m\": %" PRId64 ", \"n\": %" PRId64 ", \"k\": %" PRId64
        ", \"dtypes\": [\"%s\", \"%s\", \"%s\"], \"layout\": \"%c%c\", \"bias\": \"%s\", "
        "\"padded_strides\": %s, \"tf32\": %s}}\n",
        job, seconds, function_of(matmul), matmul->batch, matmul->m, matmul->n, matmul->k,
        matmul->dtype, matmul->b_dtype, matmul->out_dtype,
        str_starts(str_of(matmul->layout), "T") ? 'T' : 'N',
        str_ends(str_of(matmul->layout), "T") ? 'T' : 'N', bias,
        matmul->has_padded_strides ? "true" : "false", matmul->tf32 == TF32_ON ? "true" : "false");
    conversation_write(&worker->conversation, request);
    free(request);
    *reply = conversation_read(&worker->conversation, REPLY_MARK, seconds + EXTRA_WAIT_S, &error);
    if (!reply->len)
        return pool_format(session->pool, "PyTorch failed on it (%s)", error.message);
    const char *reason = json_text(session->pool, json_member(*reply, "error"));
    return reason ? pool_format(session->pool, "PyTorch cannot run it here (%s)", reason) : NULL;
}

static const char *time_matmul(struct replay_session *session, const struct matmul *matmul,
                               double seconds, struct samples *samples)
{
    struct str reply = {0};
    const char *skipped = ask(session, "time", matmul, seconds, &reply);
    if (skipped)
        return skipped;
    for (struct str list = json_member(reply, "seconds"), item; json_take_item(&list, &item);)
        if (json_number(item) > 0)
            VEC_PUSH(samples->seconds, json_number(item));
    bool uses_tf32 = session->machine->on_gpu && matmul->tf32 == TF32_ON;
    samples->kernel =
        pool_format(session->pool, "torch.%s%s", function_of(matmul), uses_tf32 ? " (TF32)" : "");
    samples->verified = str_is(json_member(reply, "verified"), "true");
    samples->threads = session->machine->threads;
    return samples->seconds.count ? NULL : "it is too short for the device's clock";
}

static const char *prepare_matmul(struct replay_session *session, struct matmul *matmul,
                                  struct speed *speed)
{
    const char *function = function_of(matmul);
    if (!function)
        return "it takes offsets or packed weights, which the logs do not give";
    bool is_scaled = text_equal(function, "_scaled_mm"), is_int = text_equal(function, "_int_mm");
    const char *usual_result = is_scaled ? "bfloat16" : is_int ? "int32" : matmul->dtype;
    matmul->b_dtype = text_or(matmul->b_dtype, matmul->dtype);
    matmul->out_dtype = text_or(matmul->out_dtype, usual_result);
    /* GPUs run these two only with the second operand transposed. */
    matmul->layout = text_or(matmul->layout, is_scaled || is_int ? "NT" : "NN");
    /* Other integer products overflow, so they could not be verified. */
    if (isnan(matmul_bytes(matmul)) || !(is_int || str_contains(str_of(matmul->dtype), "float")))
        return pool_format(session->pool, "the torch back end does not run it in %s",
                           matmul->dtype);
    struct str reply = {0};
    const char *skipped =
        ask(session, "speed", matmul, fmin(session->options->budget_s / 20, 0.5), &reply);
    if (skipped)
        return skipped;
    double peak = json_number(json_member(reply, "peak_flops_per_s"));
    double usual = fmin(peak / 2, json_number(json_member(reply, "usual_flops_per_s")));
    *speed = (struct speed){peak, usual, json_number(json_member(reply, "setup_s_per_byte"))};
    return NULL;
}

static bool open_torch(struct replay_session *session, struct error *error)
{
    double start = clock_seconds();
    session->state = mem_zeroed(1, sizeof(struct worker));
    struct str reply = start_worker(session, error);
    if (!reply.len)
        return false;
    session->deadline += clock_seconds() - start;
    struct replay_machine *machine = session->machine;
    machine->kernel = "torch";
    machine->torch = json_text(session->pool, json_member(reply, "torch"));
    machine->torch_device = json_text(session->pool, json_member(reply, "torch_device"));
    machine->device = json_text(session->pool, json_member(reply, "device"));
    machine->on_gpu = str_is(json_member(reply, "on_gpu"), "true");
    machine->threads = machine->on_gpu ? UNKNOWN : json_count(json_member(reply, "threads"));
    machine->bandwidth_gbs = json_number(json_member(reply, "bandwidth_gbs"));
    machine->bandwidth_bytes = json_count(json_member(reply, "buffer_bytes"));
    struct matmul float32 = {.op = "aten.mm", .sizes = {1, 1, 1, 1}, .dtype = "float32"};
    struct speed speed = {.peak_flops_per_s = NAN};
    prepare_matmul(session, &float32, &speed);
    machine->peak_gflops = speed.peak_flops_per_s / 1e9;
    return true;
}

static void close_torch(struct replay_session *session)
{
    conversation_end(&((struct worker *)session->state)->conversation);
    free(session->state);
}

const struct backend TORCH_BACKEND = {"torch", open_torch, prepare_matmul, time_matmul,
                                      close_torch};
