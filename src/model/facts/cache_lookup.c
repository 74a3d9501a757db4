#include "model/facts/cache_lookup.h"

static const char *const CACHE_KIND_KEYS[] = {"fx_graph", "aot_autograd", NULL};
static const char *const WRITER_KEYS[] = {"", "this_run", "earlier_run", NULL};
const char *const CACHE_RESULT_KEYS[] = {"miss", "hit", "bypass", NULL};
const char *const CACHE_OUTCOME_KEYS[] = {"", "miss", "hit", "partial", "bypass", NULL};

static const struct field CACHE_LOOKUP_FIELDS[] = {
    {FIELD(struct cache_lookup, cache, "cache", FIELD_CHOICE), .choices = CACHE_KIND_KEYS},
    {FIELD(struct cache_lookup, result, "result", FIELD_CHOICE), .choices = CACHE_RESULT_KEYS},
    {FIELD(struct cache_lookup, written_by, "written_by", FIELD_CHOICE), .choices = WRITER_KEYS,
     .flags = FIELD_OPTIONAL},
    {FIELD(struct cache_lookup, key, "key", FIELD_TEXT), .flags = FIELD_DETAIL},
    {FIELD(struct cache_lookup, reason, "reason", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct cache_lookup, saved, "saved_s", FIELD_SECONDS),
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {FIELD(struct cache_lookup, not_saved, "not_saved", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct cache_lookup, components, "components", FIELD_SHARED),
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
};
const struct schema CACHE_LOOKUP_SCHEMA = SCHEMA(struct cache_lookup, CACHE_LOOKUP_FIELDS);
