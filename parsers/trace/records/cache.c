/* Lookups in the FX graph cache and the AOTAutograd cache. */
#include "base/data/json_scan.h"
#include "parsers/trace/records.h"

static bool result_named(struct str word, enum cache_result *result)
{
    for (*result = CACHE_MISS; *result <= CACHE_BYPASS; ++*result)
        if (str_is(word, CACHE_RESULT_KEYS[*result]))
            return true;
    return false;
}

static struct cache_lookup *add_lookup(struct record_context *context, const struct record *record,
                                       struct str result_word)
{
    enum cache_result result;
    if (!result_named(result_word, &result))
        return NULL;
    struct cache_lookup *lookup = SCHEMA_ADD(context->compile->lookups, CACHE_LOOKUP_SCHEMA);
    lookup->cache = str_starts(record->name, "fx_") ? CACHE_FX_GRAPH : CACHE_AOT_AUTOGRAD;
    lookup->result = result;
    return lookup;
}

static bool read_details(struct record_context *context, struct cache_lookup *lookup,
                         struct str payload)
{
    struct str key, components, bypass_reason, status, saved_ns, saved_ms;
    const struct json_field fields[] = {{"key", &key},
                                        {"components", &components},
                                        {"time_saved_ns", &saved_ns},
                                        {"time_saved_ms", &saved_ms},
                                        {"cache_bypass_reason", &bypass_reason},
                                        {"cache_status_detailed", &status}};
    if (!json_fields(payload, fields, COUNT_OF(fields)))
        return false;
    struct pool *pool = context->parser->pool;
    lookup->key = json_text(pool, key);
    lookup->reason = json_text(pool, str_is(status, "\"guard_miss\"") ? status : bypass_reason);
    lookup->saved =
        from_seconds(saved_ns.len ? json_number(saved_ns) / 1e9 : json_number(saved_ms) / 1e3);
    if (!str_is(components, "[]"))
        lookup->components = json_texts_after(
            pool, components, &context->trace_state->last_key[lookup->cache == CACHE_FX_GRAPH]);
    return true;
}

/* From 2.6 the artifact's name gives the result, with no need for its payload. */
bool parse_cache_result(struct record_context *context, const struct record *record)
{
    add_lookup(context, record, str_after(record->name, "_cache_"));
    return true;
}

bool parse_cache_details(struct record_context *context, const struct record *record)
{
    enum cache_result result;
    return !result_named(str_after(record->name, "_cache_"), &result) ||
           read_details(context, VEC_LAST(context->compile->lookups), record->payload);
}

bool parse_cache_key(struct record_context *context, const struct record *record)
{
    struct str state;
    if (!json_fields(record->payload, &(struct json_field){"cache_state", &state}, 1))
        return false;
    struct cache_lookup *lookup = add_lookup(context, record, json_raw_string(state));
    return !lookup || read_details(context, lookup, record->payload);
}

bool parse_cache_unsaved(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->parser->pool;
    const char *error = json_text(pool, json_member(record->payload, "error"));
    VEC_EACH (lookup, context->compile->lookups)
        if (lookup->cache == CACHE_AOT_AUTOGRAD && lookup->result == CACHE_MISS)
            lookup->not_saved = pool_optional(pool, str_before(str_of(error), "\n"));
    return error != NULL;
}

bool parse_precompile_bypass(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->parser->pool;
    const char *reason = json_text(pool, json_member(record->payload, "_reason"));
    context->compile->precompile_bypass = pool_optional(pool, str_before(str_of(reason), "\n"));
    return reason != NULL;
}
