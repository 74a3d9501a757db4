/* The artifact inductor_runtime_and_tensor_meta: each op's estimate and outputs, but no inputs. */
#include "model/matmul/dtype.h"
#include "parsers/text/code/graph_rows.h"
#include "parsers/text/operands.h"
#include "parsers/trace/records.h"

#include <math.h>

/* The latest graph's matmuls, and ways to find one. Maps give indexes into `matmuls`. */
struct joiner {
    struct matmul *matmuls;
    VEC(int64_t) library_calls;
    size_t next_call;
    struct map by_output, by_template_output;
};

/* Appends "NAME: float16[8, 4]" to `description`, with a tensor for each output. */
static struct scheduled_node read_op(struct str json, struct buf *description)
{
    struct str name, type, estimate, outputs;
    JSON_FIELDS(json, {"name", &name}, {"type", &type}, {"estimated_runtime_ns", &estimate},
                {"outputs", &outputs});
    struct scheduled_node op = {.name = json_raw_string(name),
                                .is_collective = str_is(type, "\"collective\""),
                                .estimate = json_number(estimate),
                                .elements = NAN,
                                .columns = NAN};
    json_unescape(description, name);
    buf_putc(description, ':');
    for (struct str output, shape, dtype, size; json_take_item(&outputs, &output);) {
        JSON_FIELDS(output, {"shape", &shape}, {"dtype", &dtype});
        size_t start = description->len;
        buf_putc(description, ' ');
        buf_add(description, json_raw_string(dtype));
        buf_putc(description, '[');
        double elements = 1, last = NAN;
        for (const char *separator = ""; json_take_item(&shape, &size); separator = ", ") {
            buf_puts(description, separator);
            buf_add(description, json_unquoted(size));
            int64_t count = json_count(size);
            last = count == UNKNOWN ? NAN : (double)count;
            elements *= last;
        }
        buf_putc(description, ']');
        description->len = dtype.len ? description->len : start;
        op.bytes += elements * dtype_size(json_raw_string(dtype));
        if (isnan(op.columns)) {
            op.elements = elements;
            op.columns = last;
        }
    }
    return op;
}

static double output_elements(const struct matmul *matmul)
{
    return matmul_is_sized(matmul) ? (double)matmul->batch * (double)matmul->m * (double)matmul->n
                                   : NAN;
}

#define OUTPUT_KEY(op, elements, columns)                                                          \
    MAP_KEYS(str_hash(str_of(op)), str_hash(MAP_KEY(elements)), str_hash(MAP_KEY(columns)))

static struct joiner joiner_create(struct record_context *context)
{
    const struct graph_matmuls *graph = &context->trace_state->graph;
    struct compile *compile = context->compile;
    struct joiner joiner = {.matmuls = compile->matmuls.items};
    if (graph->compile != context->trace_state->current)
        return joiner;
    CLEANUP(symbol_index_free) struct symbol_index symbols = {.symbols = &compile->symbols};
    CLEANUP(map_free) struct map by_key = {0};
    for (size_t i = graph->first_matmul; i < compile->matmuls.count; i++) {
        struct matmul *matmul = &compile->matmuls.items[i];
        matmul_evaluate(matmul, &symbols);
        *map_slot(&by_key, MAP_KEYS(matmul->key, NULL)) = (int64_t)i;
        *map_slot(&by_key, MAP_KEYS(matmul->key, matmul->layout)) = (int64_t)i;
        double elements = output_elements(matmul), columns = (double)matmul->n;
        map_set_unique(&joiner.by_output, OUTPUT_KEY(matmul->op, elements, columns), (int64_t)i);
    }
    VEC_EACH (call, graph->calls) {
        int64_t index = map_get(&by_key, MAP_KEYS(call->key, call->layout));
        index = index < 0 ? map_get(&by_key, MAP_KEYS(call->key, NULL)) : index;
        if (call->template_output == UNKNOWN)
            VEC_PUSH(joiner.library_calls, index);
        else
            *map_slot(&joiner.by_template_output, MAP_KEY(call->template_output)) = index;
    }
    return joiner;
}

/* The nth library op is the nth library call in the code. If there is no code, or the sizes
 * disagree, the op goes to the only matmul with a result of its size. */
static int64_t join_library_op(struct joiner *joiner, const struct scheduled_node *op,
                               const char *name)
{
    size_t call = joiner->next_call++;
    int64_t index =
        call < joiner->library_calls.count ? joiner->library_calls.items[call] : UNKNOWN;
    if (index >= 0 && text_equal(joiner->matmuls[index].op, name) &&
        !islessgreater(output_elements(&joiner->matmuls[index]), op->elements))
        return index;
    return map_get(&joiner->by_output, OUTPUT_KEY(name, op->elements, op->columns));
}

/* A template is "op7", or "op7_op8" with an epilogue, and writes the last one's buffer. */
static int64_t join_template(struct joiner *joiner, const struct scheduled_node *op)
{
    struct str last = last_part(op->name, "_");
    int64_t number;
    if (!str_eat(&last, "op") || !str_to_int(last, &number))
        return UNKNOWN;
    int64_t index = map_get(&joiner->by_template_output, MAP_KEY(number));
    return index >= 0 && output_elements(&joiner->matmuls[index]) == op->elements ? index : UNKNOWN;
}

static void add_matmul_estimates(struct record_context *context, const scheduled_vec *ops)
{
    struct joiner joiner = joiner_create(context);
    struct graph_estimate graph = {.bytes_per_unit = NAN};
    CLEANUP(vec_free) VEC(double) rates = {0};
    VEC_EACH (op, *ops) {
        double estimate = fmax(op->estimate, 0);
        const struct matmul_op *kind = matmul_op_find(op->name);
        int64_t index = kind && !kind->is_sum_of_two ? join_library_op(&joiner, op, kind->name)
                                                     : join_template(&joiner, op);
        /* A generated kernel is taken to read as much as it writes. */
        double rate = 2 * op->bytes / estimate;
        bool is_generated = !op->is_collective && !str_contains(op->name, ".");
        if (index >= 0)
            tallies_add(&joiner.matmuls[index].estimates, estimate, 1);
        else if (is_generated && isfinite(rate) && rate > 0)
            VEC_PUSH(rates, rate);
        graph.total += estimate;
    }
    /* Most kernels read more than they write, so this rate is usually too low. Take the upper
     * quartile. */
    VEC_SORT(rates, compare_doubles);
    if (rates.count)
        graph.bytes_per_unit = rates.items[rates.count - 1 - rates.count / 4];
    VEC_PUSH(context->compile->graph_estimates, graph);
    VEC_FREE(joiner.library_calls);
    map_free(&joiner.by_output);
    map_free(&joiner.by_template_output);
}

void parse_op_list(struct record_context *context, const struct record *record)
{
    struct str list;
    if (!check_payload(context, JSON_FIELDS(record->payload, {"ops", &list})))
        return;
    unsigned needs = context->parser->options->needs;
    CLEANUP(buf_free) struct buf description = {0};
    CLEANUP(vec_free) text_vec tensors = {0};
    CLEANUP(vec_free) scheduled_vec ops = {0};
    for (struct str json; json_take_item(&list, &json); description.len = 0) {
        VEC_PUSH(ops, read_op(json, &description));
        if (needs & NEED_SCHEDULES)
            VEC_PUSH(tensors, pool_text(context->pool, buf_view(&description)));
    }
    if (open_graph(context))
        graph_add_estimates(open_graph(context), context->pool, &ops);
    if (needs & NEED_SCHEDULES)
        schedule_lacking(context, "tensors")->tensors = pool_texts(context->pool, &tensors);
    if (needs & NEED_MATMULS)
        add_matmul_estimates(context, &ops);
}
