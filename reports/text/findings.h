#ifndef PT2SCOPE_REPORTS_TEXT_FINDINGS_H
#define PT2SCOPE_REPORTS_TEXT_FINDINGS_H

#include "model/finding.h"
#include "model/run.h"
#include "reports/format/doc.h"

void finding_print(struct doc *doc, const struct finding *finding);

/* The first `top` causes, and those of up to `top` further errors, each with what it leads to. */
void findings_print(struct doc *doc, const finding_vec *findings, size_t top);

void damage_print(struct doc *doc, const struct run *run);

#endif
