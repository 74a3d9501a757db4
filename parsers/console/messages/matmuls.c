/* What a console says of matmuls: lowerings, the overview, graphs, code, hints and estimates. */
#include "parsers/console/messages.h"
#include "parsers/text/code/graph_rows.h"
#include "parsers/text/graph_matmuls.h"
#include "parsers/text/matmul/autotune.h"
#include "parsers/text/matmul/output_code.h"
#include "parsers/text/operands.h"

#include <math.h>

/* Layers repeat their shapes, so looking back a little keeps the list short until it is folded. */
static void add_matmul(struct message *message, const struct matmul *matmul)
{
    enum {
        LOOK_BACK = 32
    };
    matmul_vec *matmuls = &message_compile_for_fact(message)->matmuls;
    for (size_t back = 1; back <= MIN(matmuls->count, LOOK_BACK); back++) {
        struct matmul *known = &matmuls->items[matmuls->count - back];
        if (known->key == matmul->key && known->dtype == matmul->dtype &&
            known->source == matmul->source) {
            known->count = add_known(known->count, matmul->count);
            return;
        }
    }
    VEC_PUSH(*matmuls, *matmul);
}

/* The value of `name`, which ends in "=", in a list of arguments. */
static struct str named(struct str arguments, const char *name)
{
    for (struct str argument; list_next(&arguments, &argument);)
        if (str_eat(&argument, name))
            return argument;
    return str_of("");
}

/* "FixedLayout('cpu', torch.float32, size=[8, 4], stride=[4, 1])" */
static struct operand parse_layout(struct str text)
{
    struct str arguments = unbracketed(str_skip(text, leading_name(text).len));
    return (struct operand){.sizes = unbracketed(named(arguments, "size=")),
                            .dtype = list_item(arguments, 1),
                            .device = leading_name(str_skip(list_item(arguments, 0), 1))};
}

void on_tuned(struct message *message)
{
    struct pool *pool = message->pool;
    struct str name = message->group[1], arguments = message->group[2];
    struct operands operands = {.out = parse_layout(named(arguments, "output_layout="))};
    operands.in[0] = (struct operand){.sizes = unbracketed(named(arguments, "mat1_shape=")),
                                      .dtype = named(arguments, "mat1_dtype=")};
    operands.in[1] = (struct operand){.sizes = unbracketed(named(arguments, "mat2_shape=")),
                                      .dtype = named(arguments, "mat2_dtype=")};
    const struct matmul_op *op = matmul_op_find(name);
    if (op && op->form == OP_GROUPED && operands.in[0].sizes.len) {
        operands_add_matmuls(&message_compile_for_fact(message)->matmuls, pool, op, &operands,
                             MATMUL_FROM_TUNED);
        return;
    }
    struct op_key key = {.name = str_before(name, ".default"),
                         .batch = named(arguments, "batch="),
                         .m = named(arguments, "m="),
                         .n = named(arguments, "n="),
                         .k = named(arguments, "k=")};
    if (!key.batch.len)
        key.batch = named(arguments, "batch_size=");
    if (!key.batch.len && op_is_batched(key.name))
        list_next(&operands.out.sizes, &key.batch);
    struct matmul matmul = matmul_of_tensors(pool, &key, operands.in[0], operands.in[1],
                                             operands.out, MATMUL_FROM_TUNED);
    add_matmul(message, &matmul);
}

/* The overview counts from the start of the process, so a graph has what is new in it. */
static void add_overview_entry(struct message *message, struct str text, struct str digits)
{
    int64_t total = number_or(digits, UNKNOWN);
    if (!text.len || total < 0) {
        parser_damage(message->parser, DAMAGE_BAD_ROW);
        return;
    }
    struct map *totals = &message->console_state->overview_totals;
    if (total < map_get(totals, text))
        map_free(totals); /* the program has cleared PyTorch's counters */
    int64_t *known = map_slot(totals, text), added = total - MAX(*known, 0);
    *known = total;
    if (!added)
        return;
    struct op_key key = op_key_decode(text);
    struct matmul matmul = matmul_from_key(message->pool, &key, MATMUL_FROM_OVERVIEW);
    matmul.count = added;
    add_matmul(message, &matmul);
}

void on_overview(struct message *message)
{
    message->console_state->has_overview = true;
    struct str entries = message->group[1];
    for (struct str entry, key, digits; list_next(&entries, &entry);) {
        str_cut(unbracketed(entry), ": ", &key, &digits);
        add_overview_entry(message, key, digits);
    }
}

/* PyTorch made the cells by splitting a key at underscores, rightly or not. */
void on_overview_row(struct message *message)
{
    struct str cells = message->group[1], cell;
    if (!message->console_state->has_overview && !str_contains(cells, "aten."))
        return;
    CLEANUP(buf_free) struct buf key = {0};
    while (cells.len) {
        str_cut(cells, "|", &cell, &cells);
        cell = str_trim(cell);
        if (cell.len && !str_is(cell, "-") && !str_is(cell, "?"))
            buf_printf(&key, "%s%.*s", key.len ? "_" : "", STR_ARG(cell));
    }
    add_overview_entry(message, buf_view(&key), message->group[2]);
}

void on_traced_graph(struct message *message)
{
    enum {
        CAPTION_WITHIN = 80
    };
    if (str_contains(str_head(message->text, CAPTION_WITHIN), "AFTER POST GRAD"))
        graph_text_read(message_compile_for_fact(message), message->pool, message->text,
                        MATMUL_FROM_GRAPH);
}

void on_output_code(struct message *message)
{
    struct compile *compile = message_compile(message);
    CLEANUP(code_free) struct code code = code_read(message->text);
    output_code_read(compile, message->pool, &code, MATMUL_FROM_CODE, NULL);
    if (message->parser->options->needs & NEED_KERNELS && code.is_python)
        VEC_PUSH(compile->graphs, graph_from_code(message->pool, &code, NULL));
    message->console_state->has_facts |=
        compile->graphs.count || compile->matmuls.count || compile->other_ops.count;
}

void on_symbol(struct message *message)
{
    struct symbol symbol = {pool_text(message->pool, message->group[1]),
                            number_or(message->group[2], UNKNOWN)};
    if (symbol.value != UNKNOWN)
        VEC_PUSH(message_compile(message)->symbols, symbol);
}

/* Takes "(SchedulerNode(name='op1'), 0.5)" off a list. */
static bool next_node(struct str *list, struct str *node, double *value)
{
    struct str pair;
    if (!list_next(list, &pair))
        return false;
    pair = unbracketed(pair);
    *node = str_of("");
    if (!list_next(&pair, node) || !str_to_double(str_trim(pair), value) || *value < 0)
        *value = 0;
    return true;
}

void on_graph_metrics(struct message *message)
{
    struct str sizes = unbracketed(str_after(message->text, "'nodes_num_elem': ")), runtimes;
    struct str rest = str_after(message->text, "'node_runtimes': ");
    if (!take_bracketed(&rest, &runtimes)) {
        parser_damage(message->parser, DAMAGE_BAD_PAYLOAD);
        return;
    }
    struct compile *compile = message_compile_for_fact(message);
    struct graph_estimate graph = {.from_console = true};
    CLEANUP(vec_free) tally_vec rates = {0};
    struct str node, sized_node;
    for (double estimate, fours; next_node(&runtimes, &node, &estimate);) {
        /* Whatever the dtype, "num_elem" is bytes over four. */
        bool sized = next_node(&sizes, &sized_node, &fours) && str_equal(node, sized_node) &&
                     fours > 0 && fours < 1e18;
        graph.total += estimate;
        if (sized && str_starts(node, "ExternKernel"))
            VEC_PUSH(compile->node_estimates,
                     (struct node_estimate){(int64_t)(4 * fours), estimate});
        else if (sized && isfinite(4 * fours / estimate))
            tallies_add(&rates, 4 * fours / estimate, 1);
    }
    graph.bytes_per_unit = tallies_median(&rates);
    VEC_PUSH(compile->graph_estimates, graph);
}

void on_autotune(struct message *message)
{
    struct tuning tuning = {.op = message->group[1], .shapes = message->group[2], .best_ms = NAN};
    struct str rest = str_after(message->text, "\n");
    struct match choice;
    /* Choices come fastest first. */
    for (struct str line; !tuning.best_kernel.len && str_next_line(&rest, &line);) {
        if (str_eat(&line, "strides: "))
            tuning.strides = line;
        else if (str_eat(&line, "dtypes: "))
            tuning.dtypes = line;
        else if (str_contains(line, "AUTOTUNE"))
            break;
        /* PyTorch 2.0 prints milliseconds too, but calls them "s". */
        else if (parser_find(message->parser, "^\\s*(\\S+) (\\d+\\.\\d+) ?m?s ", line, &choice) &&
                 str_to_double(choice.group[2], &tuning.best_ms))
            tuning.best_kernel = choice.group[1];
    }
    tuning_add(&message->parser->run->measurements, message->pool, message->process->rank, tuning);
}

/* PyTorch warns once in a process, if a graph has a float32 matmul on a GPU with TF32. */
void on_tf32_warning(struct message *message)
{
    message->console_state->has_facts = true;
    message->process->outside_compiles.tf32 = TF32_OFF;
}
