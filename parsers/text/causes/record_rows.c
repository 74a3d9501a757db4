#include "parsers/text/causes/record_rows.h"

#include "base/data/json_scan.h"
#include "parsers/text/code/code.h"
#include "parsers/text/operands.h"
#include "parsers/text/outline/outline.h"

#include <inttypes.h>

/* Before the tree, PyTorch logged a list of guards, of which many have no code. */
static void add_listed_guards(struct buf *out, struct str list)
{
    struct json_cursor guards = json_enter(list);
    for (struct str guard, code; json_next_item(&guards, &guard);) {
        struct json_cursor lines = json_enter(code = json_member(guard, "code"));
        if (json_is_string(code)) {
            json_unescape(out, code);
            buf_putc(out, '\n');
        }
        while (json_next_item(&lines, &code)) {
            json_unescape(out, code);
            buf_putc(out, '\n');
        }
    }
}

void record_guard_rows(struct buf *out, const struct record *record)
{
    if (str_is(record->kind, "dynamo_guards"))
        add_listed_guards(out, record->payload);
    if (!str_is(record->kind, "dynamo_cpp_guards_str"))
        return;
    for (struct str tree = record->payload, line; str_next_line(&tree, &line);) {
        struct str guard = str_after(line, "+- ");
        if (!guard.len || str_ends(str_before(guard, ":"), "Manager"))
            continue;
        buf_add(out, guard);
        buf_putc(out, '\n');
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
    buf_printf(rows->out, "%.*s\t%" PRId64 "\t%" PRId64 "\n", STR_ARG(name), handle, rows->line);
}

/* code_read() does not read AOTInductor's C++. There, any function that is called may be a kernel.
 */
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

void record_call_rows(struct buf *out, const struct record *record)
{
    if (!str_is(record->kind, "inductor_output_code") &&
        !str_is(record->name, "inductor_aot_wrapper_code"))
        return;
    struct call_rows rows = {out, record->payload, 1};
    struct code code = code_read(record->payload);
    if (!code.is_python)
        add_cpp_calls(&rows, str_after(record->payload, "::run_impl("));
    VEC_EACH (statement, code.statements)
        if (code.is_python && statement->kernel != UNKNOWN)
            add_call(&rows, code.kernels.items[statement->kernel].name, statement->handle,
                     statement->value.ptr);
    code_free(&code);
}

/* Each group's settings are JSON inside a JSON string, under a key such as "dynamo_config". */
static bool next_config(struct json_cursor *metrics, struct str *group, struct str *quoted)
{
    for (struct str key; json_next_member(metrics, &key, quoted);)
        if (json_is_string(*quoted) && str_cut(key, "_config", group, &key) && !key.len)
            return true;
    return false;
}

uint64_t record_config_hash(const struct record *record)
{
    uint64_t hash = 0;
    struct json_cursor metrics = json_enter(record->body);
    for (struct str group, quoted;
         str_contains(record->kind, "_metrics") && next_config(&metrics, &group, &quoted);)
        hash = hash_combine(hash, str_hash(quoted));
    return hash;
}

void record_config_rows(struct buf *out, const struct record *record)
{
    struct buf config = {0};
    struct json_cursor metrics = json_enter(record->body);
    for (struct str group, quoted; next_config(&metrics, &group, &quoted); config.len = 0) {
        json_unescape(&config, quoted);
        struct json_cursor settings = json_enter(buf_view(&config));
        for (struct str name, value; json_next_member(&settings, &name, &value);) {
            const struct str row[] = {group, str_of("."), name, str_of("\t"), value, str_of("\n")};
            for (size_t i = 0; i < COUNT_OF(row) && !str_is(value, "null"); i++)
                buf_add(out, row[i]);
        }
    }
    buf_free(&config);
}
