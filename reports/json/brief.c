#include "reports/json/json.h"

#include "analysis/findings/stable_key.h"

#include <inttypes.h>

enum {
    BRIEF_VERSION = 1,
    DETAILS_LISTED = 6
};

static void put_shell_word(struct buf *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (*word && !word[strspn(word, plain)]) {
        buf_puts(out, word);
        return;
    }
    buf_putc(out, '\'');
    buf_add_replacing(out, str_of(word), "'", "'\\''");
    buf_putc(out, '\'');
}

/* Where the remedy is a change to the program, a hit in the cache would hide that it failed. */
static bool needs_cold_run(const struct finding *finding)
{
    return finding->kind == FINDING_REPEATED_BLOCK || finding->kind == FINDING_CUDAGRAPH_SKIP ||
           finding->kind == FINDING_CUDAGRAPH_OVERHEAD ||
           (finding->kind == FINDING_SLOW_STAGE && finding->saving > 0);
}

/* A command that exits 0 once the finding is gone. Capitals stand for what the logs do not tell. */
static const char *verify_command(const struct run *run, const struct finding *finding)
{
    const char *key = finding_stable_key(run->pool, finding);
    if (finding->kind == FINDING_CACHE_MISS)
        return pool_format(run->pool,
                           "pt2scope summary NEW_LOGS --baseline THESE_LOGS --brief --fail-on %s",
                           FINDING_KEYS[finding->kind]);
    if (VEC_ANY(process, run->processes, process->server != SERVER_NONE))
        return pool_format(run->pool, "pt2scope summary NEW_LOGS --brief --fail-on %s", key);
    struct buf line = {0};
    buf_printf(&line, "pt2scope record%s --fail-on %s --", needs_cold_run(finding) ? " --cold" : "",
               key);
    const struct texts *command = run->recordings.count ? run->recordings.items[0].command : NULL;
    size_t masked = 0;
    TEXTS_EACH (word, command) {
        struct str name;
        bool is_masked = str_cut(str_of(*word), SECRET_MASK, &name, NULL);
        buf_putc(&line, ' ');
        if (name.len || !is_masked)
            put_shell_word(&line, pool_text(run->pool, name));
        /* The shell refuses to run it until the user has set the variable. */
        if (is_masked)
            buf_printf(&line, "\"${VALUE_%zu:?}\"", ++masked);
    }
    buf_puts(&line, texts_count(command) ? "" : " COMMAND");
    return pool_take(run->pool, &line);
}

static void put_place(struct json *json, const struct finding *finding)
{
    if (!finding->file && !finding->function) {
        json_put_text(json, "place", NULL);
        return;
    }
    json_open(json, "place", '{');
    json_put_text(json, "file", finding->file);
    json_put_line(json, "line", finding->line);
    json_put_text(json, "function", finding->function);
    json_put_text(json, "code", finding->code);
    json_close(json, '}');
}

static void put_evidence(struct json *json, const finding_vec *findings,
                         const struct finding *finding)
{
    json_open(json, "evidence", '[');
    json_put_text(json, NULL, finding->message);
    size_t details = texts_count(finding->details) - finding->hint_count;
    for (size_t i = 0; i < MIN(details, DETAILS_LISTED); i++)
        json_put_text(json, NULL, finding->details->items[i]);
    size_t effects = 0;
    VEC_EACH (effect, *findings)
        if (effect->cause == (int64_t)finding->index && effects++ < DETAILS_LISTED)
            json_put_text(json, NULL, effect->message);
    json_close(json, ']');
}

static void put_finding(struct json *json, const struct analysis *analysis,
                        const struct finding *finding, const char *key)
{
    json_put_text(json, "key", key);
    json_put_text(json, "kind", FINDING_KEYS[finding->kind]);
    json_put_text(json, "severity", SEVERITY_KEYS[finding->severity]);
    json_put_text(json, "message", finding->message);
    json_put_count(json, "count", finding->count);
    json_put_seconds(json, "cost_s", finding->cost);
    json_put_seconds(json, "saving_s", finding->saving);
    put_place(json, finding);
    put_evidence(json, &analysis->findings, finding);
    json_open(json, "fix", '{');
    json_put_text(json, "remedy", finding->remedy);
    json_put_text(json, "python", finding->fix);
    json_put_text(json, "example", finding->example);
    json_close(json, '}');
    json_put_text(json, "verify",
                  finding->severity == SEVERITY_INFO ? NULL
                                                     : verify_command(analysis->run, finding));
}

/* Findings that share a key are numbered in the order of their lines, which times do not change. */
static const char *unique_key(struct pool *pool, const finding_refs *all,
                              const struct finding *finding)
{
    const char *key = finding_stable_key(pool, finding);
    int64_t number = 1;
    VEC_EACH (each, *all) {
        const struct finding *other = *each;
        bool is_earlier = other->line != finding->line ? other->line < finding->line
                                                       : other->index < finding->index;
        number += is_earlier && other->kind == finding->kind &&
                  other->function == finding->function &&
                  text_equal(finding_stable_key(pool, other), key);
    }
    return number > 1 ? pool_format(pool, "%s.%" PRId64, key, number) : key;
}

void brief_write_json(struct buf *out, const struct analysis *analysis, size_t top)
{
    struct json json = {.out = out, .lines_to_depth = 3};
    CLEANUP(vec_free)
    finding_refs all = findings_by_importance(&analysis->findings, &analysis->headline);
    finding_refs listed = {.items = all.items, .count = MIN(all.count, top)};
    json_open_document(&json, "pt2scope-brief", BRIEF_VERSION);
    json_put_text(&json, "headline", analysis->headline.title);
    json_put_object_line(&json, "totals", &TOTALS_SCHEMA, &analysis->totals);
    if (analysis->server_start.server)
        json_put_object_line(&json, "server_start", &SERVER_START_SCHEMA, &analysis->server_start);
    json_put_texts(&json, "notes", analysis->notes.items, analysis->notes.count);
    JSON_OBJECTS_EACH (&json, "findings", finding, listed)
        put_finding(&json, analysis, *finding, unique_key(analysis->run->pool, &all, *finding));
    json_put_count(&json, "findings_left_out", (int64_t)(all.count - listed.count));
    int64_t damage = VEC_SUM_KNOWN(each, analysis->run->damage, each->count);
    json_put_count(&json, "damage_count", MAX(damage, 0));
    json_close(&json, '}');
}
