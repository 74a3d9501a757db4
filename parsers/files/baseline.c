/* A baseline file: a saved digest, with a line for each unit and for each of its sites. */
#include "parsers/files/format.h"
#include "parsers/files/saved.h"
#include "parsers/text/secrets.h"

static const struct document_kind BASELINE = {
    "a baseline", BASELINE_VERSION,
    "correct it, or delete the file and write it again with --update", NULL};

struct baseline_reader {
    struct parser *parser;
    struct schema_reader *json;
    struct digest *digest;
    bool is_version_1;
    struct map units; /* indexes: of each unit, and of the first of each function on each rank */
    KEYED_VEC(int64_t) ranks;
};

/* A phase is `"name": [seconds, work]`, or without the work clock `"name": [seconds]`. */
static void read_phase(struct baseline_reader *reader, struct unit *unit, const cJSON *json,
                       enum stage stage)
{
    struct phase phase = {.name = pool_text(reader->parser->pool, str_of(json->string)),
                          .stage = stage,
                          .self = from_seconds(cJSON_GetNumberValue(cJSON_GetArrayItem(json, 0))),
                          .self_work = json_to_count(cJSON_GetArrayItem(json, 1))};
    if (phase.self == UNKNOWN)
        schema_reject(reader->json, phase.name, "a list of seconds and work");
    VEC_PUSH(unit->phases, phase);
}

/* Phases stand under their stages, except in version 1. */
static void read_line(struct baseline_reader *reader, struct unit *unit, const cJSON *json)
{
    schema_read(reader->json, &UNIT_SCHEMA, unit, json);
    JSON_EACH (member, json_get(json, "phases")) {
        const char *key = text_or(member->string, "");
        if (reader->is_version_1) {
            enum stage stage = stage_of_phase(key);
            read_phase(reader, unit, member, stage ? stage : STAGE_OTHER);
            continue;
        }
        int stage = text_equal(key, OUTSIDE_STAGE_KEY)
                        ? STAGE_NONE
                        : schema_read_choice(reader->json, "stage", STAGE_KEYS, key);
        JSON_EACH (phase, member)
            read_phase(reader, unit, phase, stage == UNKNOWN ? STAGE_OTHER : (enum stage)stage);
    }
    unit->shard = MAX(unit->shard, 0);
}

/* With a `shard` of UNKNOWN, the slot is that of the first unit that is otherwise alike. */
static int64_t *unit_slot(struct baseline_reader *reader, const struct unit *unit, const char *test,
                          int64_t shard)
{
    intptr_t key[] = {(intptr_t)unit->file, (intptr_t)unit->function, unit->line, unit->rank,
                      (intptr_t)test,       unit->outside_compiles,   shard};
    return map_slot(&reader->units, MAP_KEY(key));
}

static void read_unit(struct baseline_reader *reader, const cJSON *json)
{
    struct unit *unit = SCHEMA_ADD(reader->digest->units, UNIT_SCHEMA);
    read_line(reader, unit, json);
    /* The file leaves out the usual counts. */
    if (!reader->is_version_1) {
        unit->compiles = unit->compiles == UNKNOWN ? 1 : unit->compiles;
        unit->resumes = MAX(unit->resumes, 0);
        unit->backwards = MAX(unit->backwards, 0);
        unit->breaks = MAX(unit->breaks, 0);
    }
    int64_t index = unit - reader->digest->units.items;
    if (*unit_slot(reader, unit, unit->test, unit->shard) >= 0)
        error_set(reader->parser->error,
                  "%s is a baseline with a second line for %s in %s, as a merge can leave; keep "
                  "one, or delete the file and write it again with --update",
                  reader->parser->file, text_or(unit->function, "a function"), reader->json->place);
    *unit_slot(reader, unit, unit->test, unit->shard) = index;
    const char *tests[] = {unit->test, NULL};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        int64_t *first = unit_slot(reader, unit, tests[i], UNKNOWN);
        *first = *first < 0 ? index : *first;
    }
    KEYED_ENTRY(reader->ranks, MAP_KEY(unit->rank), unit->rank);
}

/* In version 1, a site's line could hold what the site had added to its function. */
static void add_site_cost(struct unit *unit, const struct unit *line)
{
    unit->time = add_known(unit->time, line->time);
    unit->work = add_known(unit->work, line->work);
    for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
        unit->sizes[kind] = MAX(unit->sizes[kind], line->sizes[kind]);
    VEC_APPEND(unit->phases, line->phases);
}

/* A line without a rank stands for every rank. One whose function has no line is left out. */
static void read_site(struct baseline_reader *reader, enum site_kind kind, const cJSON *json)
{
    struct unit line;
    struct compile_site site;
    read_line(reader, schema_init(&UNIT_SCHEMA, &line), json);
    schema_read(reader->json, &SITE_SCHEMA, schema_init(&SITE_SCHEMA, &site), json);
    if (site.cause && reader->is_version_1)
        site.cause = (kind == SITE_RECOMPILE ? secrets_mask_guard : secrets_mask_message)(
            parser_text(reader->parser), site.cause);
    site.kind = kind;
    site.count = MAX(site.count, 1);
    site.reason = site.cause;
    site.name = text_or(site.inner_function, line.function);
    site.file = text_or(site.inner_file, line.file);
    int64_t only_rank = line.rank;
    VEC_EACH (rank, reader->ranks) {
        line.rank = *rank;
        int64_t index = *unit_slot(reader, &line, line.test, UNKNOWN);
        if (index < 0 || (only_rank != UNKNOWN && only_rank != *rank))
            continue;
        VEC_PUSH(reader->digest->units.items[index].sites, site);
        add_site_cost(&reader->digest->units.items[index], &line);
    }
    schema_free(&UNIT_SCHEMA, &line);
}

static void read_lines(struct baseline_reader *reader, const cJSON *lines, bool wants_units)
{
    size_t number = 0;
    JSON_EACH (line, lines) {
        reader->json->place = pool_format(reader->parser->pool, "entry %zu", ++number);
        const char *name = json_get_text(line, "kind");
        int kind = str_index(str_of(name), str_is, SITE_KEYS);
        if (kind < 0 && !text_equal(name, "function"))
            schema_reject(reader->json, "kind", "function, graph-break, recompile or failure");
        else if (kind < 0 && wants_units)
            read_unit(reader, line);
        else if (kind >= 0 && !wants_units)
            read_site(reader, (enum site_kind)kind, line);
    }
    reader->json->place = NULL;
}

/* A setting whose value differs between checkouts is null. */
static void read_config(struct baseline_reader *reader, const cJSON *config)
{
    struct pool *pool = reader->parser->pool;
    JSON_EACH (entry, config) {
        struct str name = str_of(entry->string);
        VEC_PUSH(
            reader->digest->config,
            (struct setting){.name = pool_text(pool, name),
                             .value = pool_text(pool, str_of(text_or(entry->valuestring, "set"))),
                             .group = pool_text(pool, str_before(name, ".")),
                             .is_incidental = !entry->valuestring});
    }
}

/* Adds a phase for the part of the unit's cost that is in no other phase. */
static void add_rest(struct unit *unit, const char *name)
{
    struct phase rest = {name, STAGE_OTHER, MAX(unit->time, 0), .self_work = unit->work};
    VEC_EACH (phase, unit->phases) {
        rest.self -= MIN(phase->self, rest.self);
        rest.self_work -= MIN(MAX(phase->self_work, 0), MAX(rest.self_work, 0));
    }
    if (rest.self > 0 || rest.self_work > 0)
        VEC_PUSH(unit->phases, rest);
}

/* Derives the counts that a unit's phases and sites prove. The others stay unknown. */
static void migrate_unit(struct unit *unit, bool is_suite)
{
    unit->backwards = VEC_ANY(phase, unit->phases, span_has(phase->name, SPAN_BACKWARD));
    if (!is_suite && !VEC_ANY(site, unit->sites, site->kind == SITE_BREAK))
        unit->compiles = add_known(
            1, VEC_SUM_KNOWN(site, unit->sites, site->kind == SITE_RECOMPILE ? site->count : 0));
    /* Recompiles were left out of the sizes. */
    unit->follows_other_test = unit->test && unit->sizes[SIZE_GUARDS] == UNKNOWN &&
                               unit->sizes[SIZE_OPS] == UNKNOWN && !unit->sets_up;
}

static void finish_digest(struct baseline_reader *reader)
{
    struct digest *digest = reader->digest;
    const char *rest = pool_text(
        reader->parser->pool, str_of(reader->is_version_1 ? UNLISTED_PHASE : UNATTRIBUTED_PHASE));
    VEC_SORT_BY(digest->units, shard, ASCENDING);
    VEC_SORT_BY(digest->units, rank, ASCENDING);
    digest_add_up(digest);
    bool has_sizes = VEC_ANY(unit, digest->units, unit->sizes[SIZE_OPS] != UNKNOWN);
    digest->lacks_files = !VEC_ANY(unit, digest->units, unit->file);
    VEC_EACH (unit, digest->units) {
        add_rest(unit, rest);
        unit_fold_phases(unit);
        if (reader->is_version_1)
            migrate_unit(unit, digest->is_suite);
        unit->follows_other_test &= has_sizes || !reader->is_version_1;
    }
    digest->is_unordered = reader->is_version_1;
    if (reader->is_version_1 && digest->cache.hits == UNKNOWN)
        digest->cache = (struct cache_use){0, 0}; /* it left out a cold cache's counts */
}

static void read_baseline(struct parser *parser, struct stream *stream)
{
    CLEANUP(saved_close) struct saved_file saved = saved_open(parser, stream, &BASELINE, NULL);
    const cJSON *json = saved.json;
    if (!json)
        error_set(parser->error,
                  "%s is a baseline that %s, or delete it and write it again with --update",
                  parser->file,
                  str_contains(buf_view(&saved.text), "\n<<<<<<<")
                      ? "has an unresolved merge conflict; resolve it"
                      : "is cut off or not valid JSON; check the commas at the ends of lines");
    if (!schema_read_header(&saved.reader, json))
        return;
    struct baseline_reader reader = {parser, &saved.reader,
                                     SCHEMA_ADD(parser->run->baseline, DIGEST_SCHEMA),
                                     .is_version_1 = json_to_count(json_get(json, "version")) == 1};
    schema_read(reader.json, &DIGEST_SCHEMA, reader.digest, json);
    read_config(&reader, json_get(json, "config"));
    read_lines(&reader, json_get(json, "lines"), true);
    read_lines(&reader, json_get(json, "lines"), false);
    if (!reader.digest->units.count)
        schema_reject(reader.json, "lines", "a list with a line for some function");
    finish_digest(&reader);
    map_free(&reader.units);
    KEYED_FREE(reader.ranks);
}

void parse_baseline(struct parser *parser, struct stream *stream)
{
    /* One that lies in a folder of logs is no part of their run. */
    if (parser->named && parser->options->needs & NEED_BASELINE)
        read_baseline(parser, stream);
    else if (parser->named)
        error_set(parser->error,
                  "%s is a baseline, which only `check --baseline` and `diff` read; pass the logs "
                  "of a run",
                  parser->file);
}
