/* Lookups in the FX graph cache and the AOTAutograd cache. */
#include "parsers/trace/records.h"

/* NULL if the word names no result. */
static struct cache_lookup *add_lookup(struct record_context *context, const struct record *record,
                                       struct str result_word)
{
    int result = str_index(result_word, str_is, CACHE_RESULT_KEYS);
    if (result < 0)
        return NULL;
    struct cache_lookup *lookup = SCHEMA_ADD(context->compile->lookups, CACHE_LOOKUP_SCHEMA);
    lookup->cache = str_starts(record->name, "fx_") ? CACHE_FX_GRAPH : CACHE_AOT_AUTOGRAD;
    lookup->result = (enum cache_result)result;
    return lookup;
}

static void read_details(struct record_context *context, struct cache_lookup *lookup,
                         struct str payload)
{
    struct str key, components, bypass_reason, status, saved_ns, saved_ms;
    if (!check_payload(context,
                       JSON_FIELDS(payload, {"key", &key}, {"components", &components},
                                   {"time_saved_ns", &saved_ns}, {"time_saved_ms", &saved_ms},
                                   {"cache_bypass_reason", &bypass_reason},
                                   {"cache_status_detailed", &status})))
        return;
    struct pool *pool = context->pool;
    lookup->key = json_text(pool, key);
    lookup->reason = json_text(pool, str_is(status, "\"guard_miss\"") ? status : bypass_reason);
    lookup->saved =
        from_seconds(saved_ns.len ? json_number(saved_ns) / 1e9 : json_number(saved_ms) / 1e3);
    if (!str_is(components, "[]"))
        lookup->components = json_texts_after(
            pool, components, &context->trace_state->last_key[lookup->cache == CACHE_FX_GRAPH]);
}

/* From 2.6 the artifact's name gives the result, with no need for its payload. */
void parse_cache_result(struct record_context *context, const struct record *record)
{
    add_lookup(context, record, str_after(record->name, "_cache_"));
}

void parse_cache_details(struct record_context *context, const struct record *record)
{
    if (str_index(str_after(record->name, "_cache_"), str_is, CACHE_RESULT_KEYS) >= 0)
        read_details(context, VEC_LAST(context->compile->lookups), record->payload);
}

void parse_cache_key(struct record_context *context, const struct record *record)
{
    struct str state;
    if (!check_payload(context, JSON_FIELDS(record->payload, {"cache_state", &state})))
        return;
    struct cache_lookup *lookup = add_lookup(context, record, json_raw_string(state));
    if (lookup)
        read_details(context, lookup, record->payload);
}

void parse_cache_unsaved(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->pool;
    const char *error = json_text(pool, json_member(record->payload, "error"));
    VEC_EACH (lookup, context->compile->lookups)
        if (lookup->cache == CACHE_AOT_AUTOGRAD && lookup->result == CACHE_MISS)
            lookup->not_saved = pool_optional(pool, str_before(str_of(error), "\n"));
    check_payload(context, error != NULL);
}

void parse_precompile_bypass(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->pool;
    const char *reason = json_text(pool, json_member(record->payload, "_reason"));
    context->compile->precompile_bypass = pool_optional(pool, str_before(str_of(reason), "\n"));
    check_payload(context, reason != NULL);
}
