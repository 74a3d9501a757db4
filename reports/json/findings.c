#include "reports/json/findings.h"

void compile_refs_write_json(struct json *json, const struct compile_ref *refs, size_t count)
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

void fix_write_json(struct json *json, const char *python)
{
    if (!python)
        return;
    json_open(json, "fix", '{');
    json_put_text(json, "python", python);
    json_close(json, '}');
}

void finding_write_json(struct json *json, const struct finding *finding)
{
    json_open(json, NULL, '{');
    schema_write(json, &FINDING_SCHEMA, finding);
    fix_write_json(json, finding->fix);
    if (finding->guard)
        json_put_object(json, "guard", &GUARD_SCHEMA, finding->guard);
    compile_refs_write_json(json, finding->compiles.items, finding->compiles.count);
    json_close(json, '}');
}

void findings_write_json(struct json *json, const finding_vec *findings)
{
    json_open(json, "findings", '[');
    VEC_EACH (finding, *findings)
        finding_write_json(json, finding);
    json_close(json, ']');
}
