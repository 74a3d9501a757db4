/* Each command's JSON. docs/json.md and the commands' own pages describe the documents. */
#ifndef PT2SCOPE_REPORTS_JSON_JSON_H
#define PT2SCOPE_REPORTS_JSON_JSON_H

#include "analysis/analysis.h"
#include "analysis/diff/trend.h"
#include "analysis/runtime/change.h"
#include "base/data/json_writer.h"

struct experiment;

void summary_write_json(struct buf *out, const struct analysis *analysis, bool compact);
void kernels_write_json(struct buf *out, const struct analysis *analysis);
void matmuls_write_json(struct buf *out, const struct analysis *analysis);
void trend_write_json(struct buf *out, const struct trend *trend);
void experiment_write_json(struct buf *out, const struct experiment *experiment);

/* The totals and the first `top` findings, for scripts and coding agents. */
void brief_write_json(struct buf *out, const struct analysis *analysis, size_t top);

/* Either may be NULL. Without compile times, "total" and "changes" are those of run time. */
void difference_write_json(struct buf *out, const struct difference *difference,
                           const struct runtime_change *run_time);

/* With an `id`, only the compiles that have it are written. Perfetto reads Chrome's trace event
 * format, here with a track for each process. */
void timeline_write_json(struct buf *out, const struct run *run, const char *id);
void perfetto_write(struct buf *out, const struct run *run, const char *id);

/* One benchmark signpost a line, for each process. */
void signpost_write(struct buf *out, const struct run *run);

/* Parts that several documents have. Each goes into an open object. */
void put_findings(struct json *json, const char *key, const finding_vec *findings);
void put_compile(struct json *json, const char *key, const struct compile *compile);
void put_fix(struct json *json, const char *python); /* nothing for NULL */
void put_compile_refs(struct json *json, const struct compile_ref *refs, size_t count);
void put_stages(struct json *json, const char *key, const micros *stages);
void put_matmuls(struct json *json, const struct matmul_report *report);
void put_run_time(struct json *json, const struct runtime_report *report); /* without kernels */
void put_run_time_change(struct json *json, const struct runtime_change *change);

#endif
