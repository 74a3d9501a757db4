#include "parsers/text/causes/record_rows.h"

#include "base/data/json_scan.h"
#include "parsers/text/outline/outline.h"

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
        for (struct str name, value; json_next_member(&settings, &name, &value);)
            if (!str_is(value, "null"))
                buf_printf(out, "%.*s.%.*s\t%.*s\n", STR_ARG(group), STR_ARG(name), STR_ARG(value));
    }
    buf_free(&config);
}
