/* A digest as a baseline file: a line for each site, sorted, and then one for each unit, in the
 * order of their compiles. */
#include "base/data/json_writer.h"
#include "reports/check/verdict.h"

/* The occurrences of one site in one function, over all its tests. */
struct site_line {
    struct unit place;
    struct compile_site site;
};

static int in_file_order(const void *a, const void *b)
{
    const struct site_line *left = a, *right = b;
    const int orders[] = {text_compare(SITE_KEYS[left->site.kind], SITE_KEYS[right->site.kind]),
                          text_compare(left->place.file, right->place.file),
                          text_compare(left->place.function, right->place.function),
                          COMPARE(left->place.line, right->place.line),
                          text_compare(left->site.inner_function, right->site.inner_function),
                          COMPARE(left->site.offset, right->site.offset),
                          text_compare(left->site.code, right->site.code),
                          text_compare(left->site.cause, right->site.cause),
                          COMPARE(left->site.count, right->site.count)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static void put_sites(struct json *json, const struct digest *digest)
{
    CLEANUP(keyed_free) KEYED_VEC(struct site_line) lines = {0};
    VEC_EACH (unit, digest->units) {
        VEC_EACH (site, unit->sites) {
            intptr_t key[] = {site->kind,   (intptr_t)unit->file, (intptr_t)unit->function,
                              unit->line,   unit->rank,           (intptr_t)site->inner_function,
                              site->offset, (intptr_t)site->code, (intptr_t)site->cause};
            size_t count = lines.count;
            struct site_line *line =
                KEYED_ENTRY(lines, MAP_KEY(key), (struct site_line){*unit, *site});
            line->site.count += lines.count == count ? site->count : 0;
        }
    }
    VEC_SORT(lines, in_file_order);
    for (size_t i = 0; i < lines.count; i++) {
        struct site_line line = lines.items[i];
        /* A site that every rank has alike gets one line. */
        size_t last = i + digest->ranks - 1;
        if (last < lines.count && !in_file_order(&line, &lines.items[last])) {
            line.place.rank = UNKNOWN;
            i = last;
        }
        line.site.count = line.site.count > 1 ? line.site.count : UNKNOWN;
        json_open(json, NULL, '{');
        json_put_text(json, "kind", SITE_KEYS[line.site.kind]);
        schema_write(json, &UNIT_PLACE_SCHEMA, &line.place);
        schema_write(json, &SITE_SCHEMA, &line.site);
        json_close(json, '}');
    }
}

static void put_stage(struct json *json, const struct unit *unit, enum stage stage)
{
    if (!VEC_ANY(phase, unit->phases, phase->stage == stage))
        return;
    json_open(json, stage ? STAGE_KEYS[stage] : OUTSIDE_STAGE_KEY, '{');
    VEC_EACH (phase, unit->phases) {
        if (phase->stage != stage)
            continue;
        json_open(json, phase->name, '[');
        json_put_seconds(json, NULL, phase->self);
        if (phase->self_work != UNKNOWN)
            json_put_count(json, NULL, phase->self_work);
        json_close(json, ']');
    }
    json_close(json, '}');
}

/* The usual counts are left out. */
static void put_unit(struct json *json, struct unit unit)
{
    int64_t *usually_none[] = {&unit.shard, &unit.resumes, &unit.backwards, &unit.breaks};
    for (size_t i = 0; i < COUNT_OF(usually_none); i++)
        *usually_none[i] = *usually_none[i] ? *usually_none[i] : UNKNOWN;
    unit.compiles = unit.compiles == 1 ? UNKNOWN : unit.compiles;
    json_open(json, NULL, '{');
    json_put_text(json, "kind", "function");
    schema_write(json, &UNIT_SCHEMA, &unit);
    json_open(json, "phases", '{');
    for (enum stage stage = STAGE_NONE; stage < STAGE_COUNT; stage++)
        put_stage(json, &unit, stage);
    json_close(json, '}');
    json_close(json, '}');
}

void baseline_write(struct buf *out, const struct digest *digest)
{
    struct json json = {.out = out, .lines_to_depth = 2, .for_people = true};
    json_open_document(&json, BASELINE_FORMAT, BASELINE_VERSION);
    schema_write(&json, &DIGEST_SCHEMA, digest);
    json_open(&json, "lines", '[');
    put_sites(&json, digest);
    VEC_EACH (unit, digest->units)
        put_unit(&json, *unit);
    json_close(&json, ']');
    json.lines_to_depth = 1;
    json_open(&json, "config", '{');
    VEC_EACH (setting, digest->config)
        json_put_text(&json, setting->name, setting->is_incidental ? NULL : setting->value);
    json_close(&json, '}');
    json_close(&json, '}');
}
