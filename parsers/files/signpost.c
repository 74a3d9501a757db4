/* Benchmark signposts: one JSON object, an array of them, or one a line. */
#include "base/data/json_scan.h"
#include "base/data/json_tree.h"
#include "parsers/files/format.h"
#include "parsers/log/benchmark_totals.h"
#include "parsers/log/header.h"

bool recognize_signposts(struct parser *parser, struct str head)
{
    static const char keys[] =
        "(?:agg_|detailed_)compilation_metrics\\\\?\"|total_wall_time\\\\?\"\\s*:";
    struct header header;
    return parser_find(parser, keys, head, NULL) &&
           parser_find(parser, "(?m)^\\s*[[{]", head, NULL) &&
           !header_find(parser, head, &header) && !str_contains(head, "\"string_table\"");
}

/* Exports from databases and spreadsheets quote their numbers. */
static micros seconds_of(const cJSON *value)
{
    double seconds = cJSON_GetNumberValue(value);
    if (cJSON_IsString(value))
        str_to_double(str_of(value->valuestring), &seconds);
    return from_seconds(seconds);
}

static void read_timers(struct parser *parser, struct process *process, const cJSON *signpost)
{
    const cJSON *sums = json_get(signpost, "agg_compilation_metrics");
    const cJSON *calls = json_get(signpost, "detailed_compilation_metrics");
    const cJSON *listed = cJSON_IsObject(calls) && calls->child ? calls : sums;
    if (!cJSON_IsObject(listed))
        return;
    JSON_EACH (entry, listed) {
        struct timer timer = {pool_text(parser->pool, str_of(entry->string)), seconds_of(entry),
                              UNKNOWN};
        JSON_EACH (call, entry) {
            timer.total = add_known(timer.total, seconds_of(call));
            timer.count = add_known(timer.count, 1);
        }
        VEC_PUSH(process->timers, timer);
        if (str_starts(str_of(timer.name), "_compile.") &&
            str_ends(str_of(timer.name), "compile_inner"))
            process->reported_compiles = timer.count;
    }
}

static void add_to_table(struct parser *parser, const struct process *process)
{
    struct pool *pool = parser->pool;
    text_vec cells = {0};
    if (!parser->run->tables.count) {
        static const char *const columns[] = {"name", "total_wall_time", "error"};
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            VEC_PUSH(cells, pool_text(pool, str_of(columns[i])));
        struct table *table = VEC_ADD(parser->run->tables);
        table->name = pool_text(pool, str_of("signposts"));
        table->columns = pool_texts(pool, &cells);
    }
    micros total = process->outside_compiles.time;
    VEC_PUSH(cells, process->benchmark);
    VEC_PUSH(cells, total == UNKNOWN ? pool_text(pool, str_of(""))
                                     : pool_format(pool, "%.3f", to_seconds(total)));
    VEC_PUSH(cells, pool_text(pool, str_of(process->benchmark_error)));
    VEC_ADD(parser->run->tables.items[0].rows)->cells = pool_texts(pool, &cells);
}

static void add_signpost(struct parser *parser, const cJSON *signpost)
{
    const cJSON *phases = json_get(signpost, "compilation_metrics");
    struct process *process = run_add_process(parser->run, SOURCE_SIGNPOST);
    process->benchmark =
        pool_text(parser->pool, str_of(text_or(json_get_text(signpost, "name"), "unnamed")));
    process->benchmark_error =
        pool_optional(parser->pool, str_of(json_get_text(signpost, "error")));
    process->knows = KNOWS_FAILURES;
    read_timers(parser, process, signpost);
    struct benchmark_totals times = {seconds_of(json_get(phases, "total_wall_time")),
                                     seconds_of(json_get(phases, "entire_frame_compile")),
                                     seconds_of(json_get(phases, "backend_compile")),
                                     seconds_of(json_get(phases, "inductor_compile"))};
    if (times.total > 0)
        benchmark_totals_set(process, parser->pool, times);
    else
        benchmark_totals_from_timers(process, parser->pool);
    add_to_table(parser, process);
}

/* Other programs save PyTorch's phases too, so those alone count only in a file that was named. */
static bool is_signpost(const struct parser *parser, const cJSON *value)
{
    return json_get(value, "agg_compilation_metrics") ||
           (json_get(value, "compilation_metrics") && (parser->named || json_get(value, "name")));
}

/* A signpost may stand alone, in an array, or under "parameters", as an object or as a string. */
static void read_value(struct parser *parser, const cJSON *value, bool is_wrapped)
{
    const cJSON *inner = json_get(value, "parameters");
    if (cJSON_IsArray(value)) {
        JSON_EACH (item, value)
            read_value(parser, item, is_wrapped);
    } else if (cJSON_IsString(inner) && !is_wrapped) {
        cJSON *parsed = json_parse(str_of(inner->valuestring));
        read_value(parser, parsed, true);
        cJSON_Delete(parsed);
    } else if (cJSON_IsObject(inner)) {
        read_value(parser, inner, is_wrapped);
    } else if (is_signpost(parser, value)) {
        add_signpost(parser, value);
    } else if (!value) {
        parser_damage(parser, DAMAGE_BAD_JSON);
    }
}

void parse_signposts(struct parser *parser, struct stream *stream)
{
    CLEANUP(buf_free) struct buf text = {0};
    struct str rest = parser_read_all(parser, stream, &text);
    bool in_damage = false;
    for (parser->line = 1; rest.len;) {
        struct str from = rest, line, value;
        str_next_line(&rest, &line);
        /* Other lines are notes, or the inside of a value that did not parse. */
        bool starts_value = str_starts(line, "{") || str_starts(line, "[") ||
                            (!in_damage && parser_find(parser, "^\\s+[[{]", line, NULL));
        struct str after = from;
        if (starts_value && json_take_value(&after, &value)) {
            cJSON *parsed = json_parse(value);
            read_value(parser, parsed, false);
            cJSON_Delete(parsed);
            rest = after;
        } else if (starts_value &&
                   parser_find(parser, "^\\s*(?:\\{|\\[\\s*(?:\\{|$))", line, NULL)) {
            parser_damage(parser, DAMAGE_BAD_JSON);
            in_damage = true;
        }
        for (struct str used = str_head(from, from.len - rest.len);
             str_cut(used, "\n", NULL, &used);)
            parser->line++;
    }
}
