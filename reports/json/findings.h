/* Findings as JSON. */
#ifndef PT2SCOPE_REPORTS_JSON_FINDINGS_H
#define PT2SCOPE_REPORTS_JSON_FINDINGS_H

#include "base/data/json_writer.h"
#include "model/finding.h"

/* Into an open array. */
void finding_write_json(struct json *json, const struct finding *finding);

/* As "findings", into an open object. */
void findings_write_json(struct json *json, const finding_vec *findings);

/* The first hundred, as "compiles". */
void compile_refs_write_json(struct json *json, const struct compile_ref *refs, size_t count);

/* Writes "fix", unless `python` is NULL. */
void fix_write_json(struct json *json, const char *python);

#endif
