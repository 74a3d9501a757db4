/* Matmul shapes as JSON. */
#ifndef PT2SCOPE_REPORTS_JSON_MATMULS_H
#define PT2SCOPE_REPORTS_JSON_MATMULS_H

#include "analysis/analysis.h"
#include "base/data/json_writer.h"

/* The document of docs/matmuls.md. */
void matmuls_write_json(struct buf *out, const struct analysis *analysis);

/* Its members that a summary has too, into an open object. */
void matmuls_put_json(struct json *json, const struct matmul_report *report);

#endif
