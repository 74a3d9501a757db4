#include "reports/json/json.h"

void put_compile_refs(struct json *json, const struct compile_ref *refs, size_t count)
{
    enum {
        COMPILES_LISTED = 100
    };
    json_open(json, "compiles", '[');
    for (size_t i = 0; i < MIN(count, COMPILES_LISTED); i++) {
        json_open(json, NULL, '{');
        json_put_count(json, "rank", refs[i].process->rank);
        json_put_text(json, "id", refs[i].compile->id);
        json_put_count(json, "epoch", refs[i].compile->epoch);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void put_fix(struct json *json, const char *python)
{
    if (!python)
        return;
    json_open(json, "fix", '{');
    json_put_text(json, "python", python);
    json_close(json, '}');
}

void put_findings(struct json *json, const char *key, const finding_vec *findings)
{
    JSON_OBJECTS_EACH (json, key, finding, *findings) {
        schema_write(json, &FINDING_SCHEMA, finding);
        put_fix(json, finding->fix);
        if (finding->guard)
            json_put_object(json, "guard", &GUARD_SCHEMA, finding->guard);
        put_compile_refs(json, finding->compiles.items, finding->compiles.count);
    }
}
