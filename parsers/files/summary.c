/* A saved JSON summary, which stands in for the logs that it was made from. */
#include "base/data/json_scan.h"
#include "base/data/json_tree.h"
#include "model/finding.h"
#include "model/totals.h"
#include "parsers/files/format.h"
#include "parsers/log/header.h"

#include <inttypes.h>

/* Keys that no schema has: they are read by name below, or are worked out again from the rest. */
static const char OTHER_KEYS[] =
    " format version compact totals stages notes headline fix other_ops findings phases kernels"
    " module_costs ranks lists strings"
    " matmuls matmul_notes device machine measured_agreement replay_agreement"
    " processes sources compiles outside_compiles cache spans children work partial_graph_breaks ";

enum {
    MAX_WARNINGS = 20
};

struct summary {
    struct parser *parser;
    VEC(const struct texts *) lists;
    const char *bad_key; /* the first field that does not hold what it should */
};

static void reject(struct summary *summary, const char *key)
{
    summary->bad_key = text_or(summary->bad_key, key);
}

static void warn_unknown(struct parser *parser, const char *what, const char *name)
{
    if (parser->run->warnings.count < MAX_WARNINGS)
        run_warn(parser->run, pool_format(parser->pool,
                                          "%s has the %s \"%.60s\", which this pt2scope does not "
                                          "know; upgrade pt2scope to read all of the summary",
                                          parser->file, what, name));
}

static bool is_other_key(const char *key)
{
    for (const char *at = OTHER_KEYS; *key && (at = strstr(at + 1, key));)
        if (at[-1] == ' ' && at[strlen(key)] == ' ')
            return true;
    return false;
}

/* The index of `name` in `names`, which ends with NULL. Warns of a name that is not there. */
static int find_name(struct summary *summary, const char *what, const char *const *names,
                     const char *name)
{
    for (int i = 0; names[i]; i++)
        if (text_equal(name, names[i]))
            return i;
    if (name)
        warn_unknown(summary->parser, what, name);
    else
        reject(summary, what);
    return UNKNOWN;
}

static int64_t count_of(const cJSON *json)
{
    double number = cJSON_GetNumberValue(json);
    int64_t whole = number >= 0x1p63 ? INT64_MAX : number >= 0 ? (int64_t)number : UNKNOWN;
    return (double)whole == number ? whole : UNKNOWN;
}

static const struct texts *texts_of(struct pool *pool, const cJSON *json)
{
    text_vec items = {0};
    JSON_EACH (item, json)
        VEC_PUSH(items, pool_text(pool, str_of(item->valuestring)));
    const struct texts *texts = pool_texts(pool, &items);
    return cJSON_IsArray(json) ? texts : NULL;
}

static bool read_object(struct summary *summary, const struct schema *schema, void *object,
                        const cJSON *json);

static void read_list(struct summary *summary, const struct field *field, void *object,
                      const cJSON *json)
{
    JSON_EACH (item, json) {
        void *added = field_append(field, object);
        if (read_object(summary, field->items, added, item))
            continue;
        schema_free(field->items, added);
        union field_value value = field_get(field, object);
        value.list.count--;
        field_set(field, object, value);
    }
}

/* False if the value is a name that is not known, and nothing can stand for it. */
static bool read_field(struct summary *summary, const struct field *field, void *object,
                       const cJSON *json)
{
    struct pool *pool = summary->parser->pool;
    union field_value value = {.number = cJSON_GetNumberValue(json)};
    int64_t index = count_of(json);
    switch (field->type) {
    case FIELD_TEXT:
        value.text = cJSON_IsString(json) ? pool_text(pool, str_of(json->valuestring)) : NULL;
        break;
    case FIELD_COUNT:
    case FIELD_LINE:
        value.integer = index;
        break;
    case FIELD_SECONDS:
        value.integer =
            value.number > to_seconds(MAX_DURATION) ? MAX_DURATION : from_seconds(value.number);
        break;
    case FIELD_NUMBER:
        break;
    case FIELD_FLAG:
        value.flag = cJSON_IsTrue(json);
        break;
    case FIELD_CHOICE:
        index = find_name(summary, field->key, field->choices, json->valuestring);
        value.choice = index == UNKNOWN ? field->fallback_choice : (int)index;
        field_set(field, object, value);
        return index != UNKNOWN || value.choice || !*field->choices[0];
    case FIELD_TEXTS:
        value.texts = texts_of(pool, json);
        break;
    case FIELD_SHARED:
        value.texts = (size_t)index < summary->lists.count ? summary->lists.items[index] : NULL;
        break;
    case FIELD_LIST:
        read_list(summary, field, object, json);
        if (!cJSON_IsArray(json))
            reject(summary, field->key);
        return true;
    }
    field_set(field, object, value);
    if (field->type == FIELD_FLAG ? !cJSON_IsBool(json) : !field_is_known(field, object))
        reject(summary, field->key);
    return true;
}

/* False if the object is of a kind that only a later release knows. */
static bool read_object(struct summary *summary, const struct schema *schema, void *object,
                        const cJSON *json)
{
    const struct field *end = schema->fields + schema->count, *field;
    bool is_known = true;
    if (!cJSON_IsObject(json)) {
        reject(summary, "a list item");
        return false;
    }
    JSON_EACH (member, json) {
        for (field = schema->fields; field < end; field++)
            if (field->key && strcmp(field->key, member->string) == 0)
                break;
        if (field == end && !is_other_key(member->string))
            warn_unknown(summary->parser, "field", member->string);
        else if (field != end && !cJSON_IsNull(member))
            is_known &= read_field(summary, field, object, member);
    }
    for (field = schema->fields; field < end && is_known; field++)
        if (field->flags & FIELD_REQUIRED && !field_is_known(field, object))
            reject(summary, field->key);
    return is_known;
}

static void read_spans(struct summary *summary, struct compile *compile, const cJSON *json,
                       int depth)
{
    JSON_EACH (item, json) {
        struct span *span = SCHEMA_ADD(compile->spans, SPAN_SCHEMA);
        read_object(summary, &SPAN_SCHEMA, span, item);
        span->depth = (uint16_t)depth;
        if (depth > MAX_SPAN_DEPTH)
            reject(summary, "children");
        else
            read_spans(summary, compile, json_get(item, "children"), depth + 1);
    }
}

static void read_compile(struct summary *summary, struct compile *compile, const cJSON *json)
{
    read_object(summary, &COMPILE_SCHEMA, compile, json);
    read_spans(summary, compile, json_get(json, "spans"), 0);
    JSON_EACH (time, json_get(json, "stages")) {
        int stage = find_name(summary, "stage", STAGE_KEYS, time->string);
        if (stage > STAGE_NONE)
            compile->stages[stage] = MAX(from_seconds(cJSON_GetNumberValue(time)), 0);
    }
}

/* Parses an object but for its array `key`, which `items` then walks. A tree takes ten times the
 * memory of its text, so processes and compiles are parsed one at a time. */
static cJSON *parse_around(struct summary *summary, struct str object, const char *key,
                           struct json_cursor *items)
{
    struct str array = json_member(object, key);
    size_t start = array.len ? (size_t)(array.ptr - object.ptr) : object.len;
    struct buf rest = {0};
    buf_add(&rest, str_head(object, start));
    buf_puts(&rest, array.len ? "null" : "");
    buf_add(&rest, str_skip(object, start + array.len));
    cJSON *json = json_parse(buf_view(&rest));
    buf_free(&rest);
    *items = json_enter(array);
    if (items->closer != ']')
        reject(summary, key);
    return json;
}

static void read_process(struct summary *summary, struct str text)
{
    struct json_cursor compiles;
    cJSON *json = parse_around(summary, text, "compiles", &compiles);
    struct process *process = run_add_process(summary->parser->run, SOURCE_TRACE);
    read_object(summary, &PROCESS_SCHEMA, process, json);
    unsigned found = 0;
    JSON_EACH (name, json_get(json, "sources")) {
        int source = find_name(summary, "source", SOURCE_KEYS, name->valuestring);
        found |= source == UNKNOWN ? 0 : 1u << source;
    }
    process->sources = found ? found : process->sources;
    struct totals totals;
    schema_init(&TOTALS_SCHEMA, &totals);
    read_object(summary, &TOTALS_SCHEMA, &totals, json_get(json, "totals"));
    process->knows = totals_knowledge(&totals);
    if (cJSON_IsTrue(json_get(json, "partial_graph_breaks")))
        process->knows &= ~(unsigned)KNOWS_BREAKS;
    const cJSON *outside_compiles = json_get(json, "outside_compiles");
    if (cJSON_IsObject(outside_compiles))
        read_compile(summary, &process->outside_compiles, outside_compiles);
    cJSON_Delete(json);
    for (struct str item; json_next_item(&compiles, &item); cJSON_Delete(json)) {
        struct compile *compile = process_add_compile(process);
        read_compile(summary, compile, json = json_parse(item));
        if (!compile->id)
            reject(summary, "id");
    }
}

static void read_lists(struct summary *summary, const cJSON *json)
{
    struct pool *pool = summary->parser->pool;
    const struct texts *strings = texts_of(pool, json_get(json, "strings"));
    JSON_EACH (list, json_get(json, "lists")) {
        text_vec items = {0};
        JSON_EACH (number, list) {
            if ((size_t)count_of(number) < texts_count(strings))
                VEC_PUSH(items, strings->items[count_of(number)]);
            else
                reject(summary, "lists");
        }
        VEC_PUSH(summary->lists, pool_texts(pool, &items));
    }
}

/* A compact summary of a profile has no process and no times, but still lists the shapes. */
static void read_shapes(struct summary *summary, const cJSON *json)
{
    JSON_EACH (shape, json_get(json, "matmuls"))
        read_object(summary, &MEASUREMENT_SCHEMA,
                    SCHEMA_ADD(summary->parser->run->measurements, MEASUREMENT_SCHEMA), shape);
}

static bool read_summary(struct summary *summary, const cJSON *json, struct json_cursor processes)
{
    struct parser *parser = summary->parser;
    int64_t version = count_of(json_get(json, "version"));
    if (!json)
        return FAIL(parser->error,
                    "%s is a summary that is cut off or not valid JSON; save it again",
                    parser->file);
    if (version > SUMMARY_VERSION)
        return FAIL(parser->error,
                    "%s is a summary in format version %" PRId64 ", and this pt2scope reads up to "
                    "version %d; upgrade pt2scope",
                    parser->file, version, SUMMARY_VERSION);
    if (version < 1)
        reject(summary, "version");
    read_lists(summary, json);
    read_object(summary, &RUN_SCHEMA, parser->run, json);
    JSON_EACH (finding, json_get(json, "findings"))
        find_name(summary, "finding", FINDING_KEYS, json_get_text(finding, "kind"));
    for (struct str item; json_next_item(&processes, &item);)
        read_process(summary, item);
    if (run_is_empty(parser->run))
        read_shapes(summary, json);
    return !summary->bad_key ||
           FAIL(parser->error,
                "%s is a summary with a bad value for \"%s\"; save it again from the logs",
                parser->file, summary->bad_key);
}

/* A few lines may stand around a summary: a code fence, or the warnings that `2>&1` adds. */
static struct str skip_notes(struct parser *parser, struct str text)
{
    struct match match;
    return parser_find(parser, "^(?:(?!\\s*\\{).*\\n){0,30}\\s*(?=\\{)",
                       str_head(text, FORMAT_HEAD_SIZE), &match)
               ? str_skip(text, match.group[0].len)
               : str_of("");
}

static void parse_summary(struct parser *parser, struct stream *stream)
{
    struct buf text = {0};
    struct summary summary = {.parser = parser};
    if (parser_read_all(parser, stream, &text)) {
        struct json_cursor processes;
        struct str rest = skip_notes(parser, buf_view(&text)), document = str_of("");
        json_take_value(&rest, &document);
        cJSON *json = parse_around(&summary, document, "processes", &processes);
        read_summary(&summary, json, processes);
        cJSON_Delete(json);
    }
    VEC_FREE(summary.lists);
    buf_free(&text);
}

static bool recognize_summary(struct parser *parser, struct str head)
{
    /* With sorted keys, long findings can push the format out of the head. */
    static const char mark[] = "\"format\"\\s*:\\s*\"" SUMMARY_FORMAT "\""
                               "|^\\s*\\{\\s*\"compact\"\\s*:\\s*\\w+,\\s*\"damage\"";
    return parser_find(parser, mark, skip_notes(parser, head), NULL) &&
           !header_find(parser, str_before(head, "{"), &(struct header){0});
}

const struct format SUMMARY_FILE = {recognize_summary, parse_summary};
