/* tritonparse's logs: one JSON event on each line, of which those of compilations have times. */
#include "base/data/json_scan.h"
#include "input/lines.h"
#include "parsers/files/format.h"

bool recognize_tritonparse(struct parser *parser, struct str head)
{
    return parser_find(parser,
                       "^\\s*\\{\\s*\"event_type\":\\s*\"(?:compilation|launch\\w*|autotune\\w*)\"",
                       head, NULL);
}

struct stage_sums {
    struct parser *parser;
    struct map numbers; /* of the run's entries, by kernel and stage */
};

static void add_stage(struct stage_sums *sums, const char *kernel, const char *stage,
                      struct str time)
{
    triton_stage_vec *stages = &sums->parser->run->triton_stages;
    micros duration = from_seconds(json_number(time) / MICROS_PER_SECOND);
    if (!stage || duration == UNKNOWN)
        return;
    struct triton_stage *sum = VEC_ENTRY(*stages, &sums->numbers, MAP_KEYS(kernel, stage),
                                         (struct triton_stage){kernel, stage, 0, 0});
    sum->time = add_known(sum->time, duration);
    sum->count++;
}

/* Times are in microseconds. A hit in Triton's cache has only the first, for the lookup. */
static void read_compilation(struct stage_sums *sums, struct str payload)
{
    struct pool *pool = sums->parser->pool;
    struct str name, times, hit, start, lowering, store;
    JSON_FIELDS(json_member(payload, "metadata"), {"name", &name}, {"times", &times},
                {"cache_hit", &hit});
    JSON_FIELDS(times, {"ir_initialization", &start}, {"lowering_stages", &lowering},
                {"store_results", &store});
    const char *kernel = text_or(json_text(pool, name), pool_text(pool, str_of("unnamed")));
    bool is_hit = str_is(hit, "true");
    add_stage(sums, kernel, pool_text(pool, str_of(is_hit ? "cache_hit" : "ir_initialization")),
              start);
    if (is_hit)
        return;
    for (struct str pair, stage, time; json_take_item(&lowering, &pair);)
        if (json_take_item(&pair, &stage) && json_take_item(&pair, &time))
            add_stage(sums, kernel, json_text(pool, stage), time);
    add_stage(sums, kernel, pool_text(pool, str_of("store_results")), store);
}

void parse_tritonparse(struct parser *parser, struct stream *stream)
{
    struct stage_sums sums = {.parser = parser};
    CLEANUP(lines_free) struct lines lines = {.stream = stream};
    for (struct str line, type, payload; lines_next(&lines, &line);) {
        parser->line = lines.number;
        if (lines.too_long)
            parser_damage(parser, DAMAGE_TOO_LARGE);
        else if (!str_trim(line).len)
            continue;
        else if (!JSON_FIELDS(line, {"event_type", &type}, {"payload", &payload}))
            parser_damage(parser, DAMAGE_BAD_JSON);
        else if (str_is(type, "\"compilation\""))
            read_compilation(&sums, payload);
    }
    map_free(&sums.numbers);
}
