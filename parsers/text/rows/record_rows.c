#include "parsers/text/rows/record_rows.h"

#include "base/data/json_scan.h"
#include "parsers/text/code/code.h"
#include "parsers/text/fx_graph.h"
#include "parsers/text/outline/outline.h"
#include "parsers/text/rows/labelled_rows.h"

#include <inttypes.h>

static void add_string(struct buf *out, struct str json)
{
    json_unescape(out, json);
    buf_puts(out, END_OF_ROW);
}

/* Before the tree, PyTorch logged a list of guards, of which many have no code. */
static void add_listed_guards(struct buf *out, struct str list)
{
    for (struct str guard; json_take_item(&list, &guard);) {
        struct str code = json_member(guard, "code");
        if (json_is_string(code))
            add_string(out, code);
        for (struct str line; json_take_item(&code, &line);)
            add_string(out, line);
    }
}

static void add_guard_tree(struct buf *out, struct str tree)
{
    for (struct str line; str_next_line(&tree, &line);) {
        struct str guard = str_after(line, "+- ");
        if (!guard.len || str_ends(str_before(guard, ":"), "Manager"))
            continue;
        buf_add(out, guard);
        buf_puts(out, END_OF_ROW);
    }
}

struct call_rows {
    struct buf *out;
    struct str rest; /* from the start of `line` on */
    int64_t line;
};

/* Calls must be added in the order of the text, which `at` points into. */
static void add_call(struct call_rows *rows, struct str name, int64_t handle, const char *at)
{
    for (const char *end; (end = memchr(rows->rest.ptr, '\n', (size_t)(at - rows->rest.ptr)));
         rows->line++)
        rows->rest = str_skip(rows->rest, (size_t)(end + 1 - rows->rest.ptr));
    buf_printf(rows->out, "%.*s" NEXT_CELL "%" PRId64 NEXT_CELL "%" PRId64 END_OF_ROW,
               STR_ARG(name), handle, rows->line);
}

/* code_read() does not read AOTInductor's C++, where any function called may be a kernel. */
static void add_cpp_calls(struct call_rows *rows, struct str body)
{
    struct str announced = {0}, handle = {0};
    for (struct str line; str_next_line(&body, &line);) {
        line = str_trim(line);
        if (str_eat(&line, "// [Provenance debug handles] "))
            str_cut(line, ":", &announced, &handle);
        str_eat(&line, "AOTI_TORCH_ERROR_CODE_CHECK(");
        str_eat(&line, "call_");
        struct str name = leading_name(line);
        if (name.len && str_starts(str_skip(line, name.len), "("))
            add_call(rows, name, str_equal(name, announced) ? number_or(handle, UNKNOWN) : UNKNOWN,
                     name.ptr);
    }
}

static void add_calls(struct buf *out, const struct record *record)
{
    struct call_rows rows = {out, record->payload, 1};
    CLEANUP(code_free) struct code code = code_read(record->payload);
    if (!code.is_python)
        add_cpp_calls(&rows, str_after(record->payload, "::run_impl("));
    VEC_EACH (statement, code.statements)
        if (code.is_python && statement->kernel != UNKNOWN)
            add_call(&rows, code.kernels.items[statement->kernel].name, statement->handle,
                     statement->value.ptr);
}

static void add_nodes(struct buf *out, struct str graph)
{
    uint64_t number = 1;
    for (struct str line; str_next_line(&graph, &line); number++) {
        struct str name = fx_node_name(str_trim(line));
        if (!name.len)
            continue;
        buf_add(out, name);
        buf_puts(out, NEXT_CELL);
        buf_put_number(out, number, 1);
        buf_puts(out, END_OF_ROW);
    }
}

/* Each group's settings are JSON inside a JSON string, under a key such as "dynamo_config". */
static const char CONFIG[] = "_config";

static uint64_t add_metrics(struct buf *out, struct str metrics)
{
    enum {
        LONGEST_METRIC = 32000 /* inductor_provenance holds the stacks of every kernel */
    };
    uint64_t config = 0;
    struct json_cursor cursor = json_enter(metrics);
    for (struct str key, value; json_next_member(&cursor, &key, &value);) {
        if (str_ends(key, CONFIG)) {
            config = json_is_string(value) ? hash_combine(config, str_hash(value)) : config;
        } else if (!str_is(value, "null")) {
            buf_add(out, key);
            if (value.len <= LONGEST_METRIC)
                row_add_cell(out, value);
            else
                buf_printf(out, NEXT_CELL "%zu kB: open this record under Artifacts",
                           value.len / 1000);
            buf_puts(out, END_OF_ROW);
        }
    }
    return config;
}

static struct row_notes record_rows(struct buf *out, const struct record *record,
                                    enum artifact_role role)
{
    struct str name = record->name.len ? record->name : record->kind;
    if (role == ARTIFACT_METRICS)
        return (struct row_notes){.config = add_metrics(out, record->body)};
    if (role == ARTIFACT_FACTS || role == ARTIFACT_EXPORT_ISSUE)
        fact_rows(out, record);
    else if (str_is(name, "dynamo_guards"))
        add_listed_guards(out, record->payload);
    else if (str_is(name, "dynamo_cpp_guards_str"))
        add_guard_tree(out, record->payload);
    else if (str_is(name, "inductor_output_code") || str_is(name, "inductor_aot_wrapper_code"))
        add_calls(out, record);
    else if (str_is(name, "before_pre_grad_graph") || str_is(name, "inductor_pre_grad_graph") ||
             str_is(name, "after_post_grad_graph") || str_is(name, "inductor_post_grad_graph"))
        add_nodes(out, record->payload);
    else
        provenance_rows(out, record);
    /* The stacks of kernels are large, and the page shows only their rows. */
    return (struct row_notes){.replace_payload =
                                  out->len && str_ends(record->name, KERNEL_STACKS_ENDING)};
}

static void config_rows(struct buf *out, const struct record *record)
{
    CLEANUP(buf_free) struct buf config = {0};
    struct json_cursor metrics = json_enter(record->body);
    for (struct str key, quoted; json_next_member(&metrics, &key, &quoted); config.len = 0) {
        if (!str_ends(key, CONFIG))
            continue;
        struct str group = str_before(key, CONFIG);
        json_unescape(&config, quoted);
        struct json_cursor settings = json_enter(buf_view(&config));
        for (struct str name, value; json_next_member(&settings, &name, &value);) {
            const struct str row[] = {group, str_of("."),       name, str_of(NEXT_CELL),
                                      value, str_of(END_OF_ROW)};
            for (size_t i = 0; i < COUNT_OF(row) && !str_is(value, "null"); i++)
                buf_add(out, row[i]);
        }
    }
}

const struct row_reader record_row_reader = {record_rows, config_rows};
