/* A baseline file, read as a run that has a compile for each of its lines. */
#include "base/data/json_tree.h"
#include "parsers/files/format.h"

/* Of sites and cache lookups, each of which becomes an object. */
enum {
    MAX_OCCURRENCES = 500000
};

static int64_t whole_number(const cJSON *json)
{
    double number = cJSON_GetNumberValue(json);
    return number >= 0 && number < 0x1p53 && number == (double)(int64_t)number ? (int64_t)number
                                                                               : UNKNOWN;
}

/* Returns the key of the first bad value, or NULL. Keys that the schema lacks are passed over. */
static const char *read_fields(struct pool *pool, const struct schema *schema, void *object,
                               const cJSON *json)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        const cJSON *member = field->key ? json_get(json, field->key) : NULL;
        if (!field->key || (field->type != FIELD_CHOICE && (!member || cJSON_IsNull(member))))
            continue;
        const char *text = cJSON_GetStringValue(member);
        union field_value value = {.integer = whole_number(member)};
        if (field->type == FIELD_TEXT)
            value.text = text ? pool_text(pool, str_of(text)) : NULL;
        else if (field->type == FIELD_SECONDS)
            value.integer = from_seconds(cJSON_GetNumberValue(member));
        else if (field->type == FIELD_FLAG)
            value.flag = cJSON_IsTrue(member);
        else if (field->type == FIELD_CHOICE)
            for (value.choice = 0; !text_equal(field->choices[value.choice], text_or(text, ""));)
                if (!field->choices[++value.choice])
                    return field->key;
        field_set(field, object, value);
        if (field->type == FIELD_FLAG
                ? !cJSON_IsBool(member)
                : field->type != FIELD_CHOICE && !field_is_known(field, object))
            return field->key;
    }
    return NULL;
}

/* Each phase is `"name": [seconds, work]`, or without the work clock `"name": [seconds]`. */
static const char *read_line(struct pool *pool, struct baseline_line *line, const cJSON *json)
{
    JSON_EACH (phase, json_get(json, "phases")) {
        const char *name = pool_text(pool, str_of(phase->string));
        enum stage stage = stage_of_phase(name);
        VEC_PUSH(
            line->phases,
            (struct phase){.name = name,
                           .stage = stage == STAGE_NONE ? STAGE_OTHER : stage,
                           .self = from_seconds(cJSON_GetNumberValue(cJSON_GetArrayItem(phase, 0))),
                           .self_work = whole_number(cJSON_GetArrayItem(phase, 1))});
        if (VEC_LAST(line->phases)->self == UNKNOWN)
            return "phases";
    }
    return read_fields(pool, &BASELINE_LINE_SCHEMA, line, json);
}

struct builder {
    struct run *run;
    const struct baseline *baseline;
    struct map processes; /* by rank and shard */
    struct map homes;     /* by function, test and rank: the index of its first line */
    VEC(int64_t) ranks;
    int64_t occurrences;
};

static struct process *process_of(struct builder *builder, int64_t rank, int64_t shard)
{
    int64_t key[] = {rank, MAX(shard, 0)};
    size_t index = map_index(&builder->processes, MAP_KEY(key));
    if (index < builder->run->processes.count)
        return &builder->run->processes.items[index];
    struct process *process = run_add_process(builder->run, SOURCE_TRACE);
    process->rank = rank;
    process->pid = (int64_t)index; /* so that no two are merged */
    process->torch = builder->baseline->torch;
    process->python = builder->baseline->python;
    process->knows =
        KNOWS_COMPILES | KNOWS_RECOMPILES | KNOWS_BREAKS | KNOWS_FAILURES | KNOWS_CACHE;
    if (shard <= 0)
        VEC_PUSH(builder->ranks, rank);
    return process;
}

static int64_t *home_slot(struct builder *builder, const struct baseline_line *line,
                          const char *test, int64_t rank)
{
    intptr_t key[] = {(intptr_t)line->file, (intptr_t)line->function, line->line, (intptr_t)test,
                      rank};
    return map_slot(&builder->homes, MAP_KEY(key));
}

/* The compile has the line's place, and with `has_cost` its cost too. */
static struct compile *add_compile(struct builder *builder, const struct baseline_line *line,
                                   const struct baseline_line *home, int64_t rank, bool has_cost)
{
    struct process *process = process_of(builder, rank, home->shard);
    struct compile *compile =
        line->outside_compiles ? &process->outside_compiles : process_add_compile(process);
    compile->id = pool_format(builder->run->pool, "%zu/0", process->compiles.count);
    compile->frame = line->is_first ? 0 : UNKNOWN;
    compile->function = line->function;
    compile->file = line->file;
    compile->line = line->line;
    compile->test = home->test;
    compile->timing = builder->baseline->timing;
    if (!has_cost)
        return compile;
    compile->time = add_known(compile->time, line->time);
    compile->work = add_known(compile->work, line->work);
    if (line->is_cached) /* The header counts the FX graph cache, so this is of the other. */
        VEC_PUSH(compile->lookups,
                 (struct cache_lookup){.cache = CACHE_AOT_AUTOGRAD, .result = CACHE_HIT});
    compile->size.ops = line->ops;
    compile->size.guards = line->guards;
    compile->size.kernels = line->kernels;
    VEC_EACH (phase, line->phases)
        VEC_PUSH(compile->phases, *phase);
    return compile;
}

static void add_site(struct builder *builder, const struct baseline_line *line, int64_t rank)
{
    int64_t home_index = *home_slot(builder, line, line->test, rank);
    const struct baseline_line *home =
        home_index < 0 ? line : &builder->baseline->lines.items[home_index];
    struct compile *compile = NULL;
    for (int64_t i = 0; i < MAX(line->count, 1) && builder->occurrences++ < MAX_OCCURRENCES; i++) {
        if (!compile || line->kind != BASELINE_BREAK)
            compile = add_compile(builder, line, home, rank, !compile);
        if (line->kind == BASELINE_BREAK) {
            struct graph_break *added = SCHEMA_ADD(compile->breaks, GRAPH_BREAK_SCHEMA);
            added->file = line->inner_file;
            added->function = line->inner_function;
            added->code = line->code;
            added->reason = line->reason;
        } else if (line->kind == BASELINE_FAILURE) {
            compile->status = COMPILE_FAILED;
            compile->failure.reason = line->reason;
        } else {
            text_vec guards = {0};
            VEC_PUSH(guards, pool_text(builder->run->pool, str_of(line->reason)));
            compile->failed_guards = pool_texts(builder->run->pool, &guards);
            compile->frame_compile = 1;
        }
    }
}

static void add_lookups(struct builder *builder, enum cache_result result, int64_t count)
{
    struct compile *outside = &builder->run->processes.items[0].outside_compiles;
    for (; count > 0 && builder->occurrences++ < MAX_OCCURRENCES; count--)
        SCHEMA_ADD(outside->lookups, CACHE_LOOKUP_SCHEMA)->result = result;
}

static void build_run(struct parser *parser, const struct baseline *baseline)
{
    struct builder builder = {.run = parser->run, .baseline = baseline};
    VEC_EACH (line, baseline->lines) {
        if (line->kind != BASELINE_FUNCTION)
            continue;
        add_compile(&builder, line, line, line->rank, true);
        *home_slot(&builder, line, line->test, line->rank) = line - baseline->lines.items;
        int64_t *any_test = home_slot(&builder, line, NULL, line->rank);
        *any_test = *any_test < 0 ? line - baseline->lines.items : *any_test;
    }
    size_t ranks = builder.ranks.count;
    VEC_EACH (line, baseline->lines)
        for (size_t i = 0; line->kind != BASELINE_FUNCTION && i < ranks; i++)
            if (line->rank == UNKNOWN || line->rank == builder.ranks.items[i])
                add_site(&builder, line, builder.ranks.items[i]);
    if (ranks) {
        add_lookups(&builder, CACHE_HIT, baseline->cache_hits);
        add_lookups(&builder, CACHE_MISS, baseline->cache_misses);
    }
    if (!ranks || builder.occurrences > MAX_OCCURRENCES)
        error_set(parser->error, "%s is a baseline %s; delete it, and write it again with --update",
                  parser->file,
                  ranks
                      ? pool_format(parser->pool, "whose counts add up to over %d", MAX_OCCURRENCES)
                      : "without a line for any function");
    map_free(&builder.processes);
    map_free(&builder.homes);
    VEC_FREE(builder.ranks);
}

static bool read_baseline(struct parser *parser, struct str text, const cJSON *json,
                          struct baseline *baseline)
{
    if (!json)
        return FAIL(parser->error,
                    "%s is a baseline that %s, or delete it and write it again with --update",
                    parser->file,
                    str_contains(text, "\n<<<<<<<")
                        ? "has an unresolved merge conflict; resolve it"
                        : "is cut off or not valid JSON; check the commas at the ends of lines");
    if (whole_number(json_get(json, "version")) > BASELINE_VERSION)
        return FAIL(parser->error,
                    "%s is a baseline in a format version above %d; upgrade pt2scope", parser->file,
                    BASELINE_VERSION);
    const char *bad_key = read_fields(parser->pool, &BASELINE_SCHEMA, baseline, json);
    JSON_EACH (line, json_get(json, "lines"))
        if (!bad_key)
            bad_key =
                read_line(parser->pool, SCHEMA_ADD(baseline->lines, BASELINE_LINE_SCHEMA), line);
    return !bad_key ||
           FAIL(
               parser->error,
               "%s is a baseline with a bad value for \"%s\" in %s; correct it, or delete the file "
               "and write it again with --update",
               parser->file, bad_key,
               baseline->lines.count ? pool_format(parser->pool, "entry %zu", baseline->lines.count)
                                     : "its header");
}

static void parse_baseline(struct parser *parser, struct stream *stream)
{
    /* One that lies in a folder of logs is no part of their run. */
    if (!parser->named)
        return;
    if (!(parser->options->needs & NEED_BASELINE)) {
        error_set(parser->error,
                  "%s is a baseline, which only `check --baseline` and `diff` read; pass the logs "
                  "of a run",
                  parser->file);
        return;
    }
    struct buf text = {0};
    struct baseline *baseline = SCHEMA_ADD(parser->run->baseline, BASELINE_SCHEMA);
    if (parser_read_all(parser, stream, &text)) {
        cJSON *json = json_parse(buf_view(&text));
        if (read_baseline(parser, buf_view(&text), json, baseline))
            build_run(parser, baseline);
        cJSON_Delete(json);
    }
    buf_free(&text);
}

static bool recognize_baseline(struct parser *parser, struct str head)
{
    return str_starts(str_trim(head), "{") &&
           parser_find(parser, "\"format\"\\s*:\\s*\"" BASELINE_FORMAT "\"", head, NULL);
}

const struct format BASELINE_FILE = {recognize_baseline, parse_baseline};
