#include "reports/json/timeline.h"

#include "reports/json/summary.h"

void timeline_write_json(struct buf *out, const struct run *run, const char *id)
{
    struct json json = {.out = out, .lines_to_depth = 4};
    json_open_document(&json, "pt2scope-timeline", SUMMARY_VERSION);
    json_open(&json, "processes", '[');
    VEC_EACH (process, run->processes) {
        json_open(&json, NULL, '{');
        schema_write(&json, &PROCESS_SCHEMA, process);
        json_open(&json, "compiles", '[');
        VEC_EACH (compile, process->compiles) {
            if (!compile_matches_id(compile, id))
                continue;
            json_open(&json, NULL, '{');
            compile_write_json(&json, compile);
            json_close(&json, '}');
        }
        json_close(&json, ']');
        if (!id) {
            json_open(&json, "outside_compiles", '{');
            compile_write_json(&json, &process->outside_compiles);
            json_close(&json, '}');
        }
        json_close(&json, '}');
    }
    json_close(&json, ']');
    schema_write(&json, &RUN_SCHEMA, run);
    json_put_shared(&json);
    json_close(&json, '}');
}
