/*
 * Each view of one run, built once for the terminal, Markdown and the page. `top` is the most rows
 * in a list. A page gets all rows, and shows the first few. A section with nothing to say adds
 * nothing.
 */
#ifndef PT2SCOPE_REPORTS_VIEWS_VIEWS_H
#define PT2SCOPE_REPORTS_VIEWS_VIEWS_H

#include "analysis/analysis.h"
#include "analysis/runtime/change.h"
#include "base/data/wording.h"
#include "reports/document/chart.h"
#include "reports/document/table.h"

struct experiment;

/* Whole views. The brief summary fits one screen, and the overview is the report's first page. */
void summary_print(struct doc *doc, const struct analysis *analysis, size_t top);
void summary_print_brief(struct doc *doc, const struct analysis *analysis);
void overview_print(struct doc *doc, const struct analysis *analysis);
void compile_page_print(struct doc *doc, struct pool *pool, const struct analysis *analysis,
                        struct compile_ref where);
void matmuls_print(struct doc *doc, const struct analysis *analysis, size_t top);
void kernels_print(struct doc *doc, const struct analysis *analysis, size_t top);
void runtime_change_print(struct doc *doc, struct pool *pool, const struct runtime_change *change,
                          size_t top);
void experiment_print(struct doc *doc, struct pool *pool, const struct experiment *experiment);
void costs_print(struct doc *doc, struct pool *pool, const struct attribution *costs, size_t top);

/* Of all compiles, or only those with this `id`. Phases below `min_share` are folded together. */
void timeline_print(struct doc *doc, const struct run *run, const char *id, double min_share);

enum {
    DETAILS_SHOWN = 3 /* of a finding, on a terminal */
};

/* findings.c. On a terminal the lists leave out the main problem, which the headline has. */
void headline_print(struct doc *doc, const struct analysis *analysis, size_t details);
void finding_print(struct doc *doc, struct pool *pool, const struct finding *finding);
void findings_print(struct doc *doc, const struct analysis *analysis, size_t top);
void findings_print_briefly(struct doc *doc, const struct analysis *analysis, size_t top);
void damage_print(struct doc *doc, const struct run *run);

/* times.c */
void stages_print(struct doc *doc, const char *title, const micros *stages, micros total);
void wait_print(struct doc *doc, const struct analysis *analysis); /* by stage, and a server's */
void phases_print(struct doc *doc, const phase_vec *phases, micros total, size_t top);
void kernel_times_print(struct doc *doc, const struct kernel_time *kernels, size_t count);
void triton_stages_print(struct doc *doc, const triton_stage_vec *stages);

/* compiles.c */
void compiles_print(struct doc *doc, const struct analysis *analysis, size_t top);
void run_timeline_print(struct doc *doc, const struct analysis *analysis);
const char *process_name(const struct run *run, const struct process *process); /* "rank 3" */
const char *compile_title(struct pool *pool, const struct compile *compile);    /* "0/1" */
struct phrase compile_outcome(struct compile_ref where); /* its text is NULL if it is unknown */

/* steps.c */
void steps_print_briefly(struct doc *doc, const struct analysis *analysis);
void calls_print(struct doc *doc, const struct analysis *analysis, size_t top);
void stalls_print(struct doc *doc, const struct analysis *analysis, size_t top);

/* Other sections. */
void ranks_print(struct doc *doc, struct pool *pool, const struct rank_report *report, size_t top);
void config_print(struct doc *doc, const struct run *run, const struct texts *config);
void executors_print(struct doc *doc, const struct run *run, size_t top);
void executor_print(struct doc *doc, const struct executor *executor);
void export_print(struct doc *doc, const struct run *run);
void vllm_pieces_print(struct doc *doc, const struct run *run);
void runtime_sections_print(struct doc *doc, const struct analysis *analysis, size_t top);
void matmul_sections_print(struct doc *doc, const struct analysis *analysis, size_t top);

#endif
