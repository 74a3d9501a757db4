/* Tables of where the time of a run, or of one compile, went. */
#include "reports/views/views.h"

/* A time and its SHARE_COLUMNS. Returns the bar. */
static struct phrase *add_time(struct doc_table *table, micros time, micros total)
{
    doc_cell_time(table, time);
    return doc_cells_share(table, (double)time, (double)total);
}

void stages_print(struct doc *doc, const char *title, const micros *stages, micros total)
{
    struct doc_table table = {
        doc, .page_rows = STAGE_COUNT,
        COLUMNS(TEXT_COLUMN("Stage"), NUMBER_COLUMN("Time"), SHARE_COLUMNS())};
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT && total > 0; stage++) {
        if (!stages[stage])
            continue;
        doc_cell_text(&table, stage_label(stage))->colour = STAGE_KEYS[stage];
        add_time(&table, stages[stage], total)->colour = STAGE_KEYS[stage];
    }
    doc_table_section(&table, "stages", "%s", title);
}

static void print_server_start(struct doc *doc, const struct server_start *start)
{
    struct doc_table table = {
        doc, .page_rows = START_PHASE_COUNT,
        COLUMNS(TEXT_COLUMN("Phase"), NUMBER_COLUMN("Time"), SHARE_COLUMNS())};
    for (enum start_phase phase = 0; phase < START_PHASE_COUNT; phase++) {
        if (start->phases[phase] == UNKNOWN)
            continue;
        doc_cell_text(&table, start_phase_label(phase));
        add_time(&table, start->phases[phase], start->total);
    }
    doc_table_section(&table, "server-start", "%s's start: %s, by the slowest worker in each phase",
                      server_name(start->server), time_text(start->total).text);
}

void wait_print(struct doc *doc, const struct analysis *analysis)
{
    const struct totals *totals = &analysis->totals;
    if (analysis->server_start.server)
        print_server_start(doc, &analysis->server_start);
    stages_print(
        doc, totals->other_time > 0 ? "Time by stage, in and outside compiles" : "Time by stage",
        totals->wait_stages, totals->wait);
}

void phases_print(struct doc *doc, const phase_vec *phases, micros total, size_t top)
{
    struct doc_table table = {doc, .page_rows = 8,
                              COLUMNS(CODE_COLUMN("Phase"), NUMBER_COLUMN("Calls"),
                                      NUMBER_COLUMN("Self"), SHARE_COLUMNS())};
    VEC_EACH_FIRST (phase, *phases, top) {
        doc_cell_text(&table, phase->name);
        doc_cell_count(&table, phase->count);
        add_time(&table, phase->self, total)->colour = STAGE_KEYS[phase->stage];
    }
    doc_table_section(&table, "phases", "Heaviest phases, by self time");
}

void kernel_times_print(struct doc *doc, const struct kernel_time *kernels, size_t count)
{
    struct doc_table table = {
        doc, .page_rows = 8,
        COLUMNS(CODE_COLUMN("Kernel"), TEXT_COLUMN("Action"), NUMBER_COLUMN("Time"))};
    for (size_t i = 0; i < count; i++) {
        doc_cell_text(&table, kernels[i].name);
        doc_cell_text(&table, kernels[i].activity == KERNEL_COMPILE ? "compile" : "autotune");
        doc_cell_time(&table, kernels[i].time);
    }
    doc_table_section(&table, "kernel-times", "Slowest kernels");
}

void triton_stages_print(struct doc *doc, const triton_stage_vec *stages)
{
    micros sum = VEC_SUM_KNOWN(stage, *stages, stage->time);
    struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Stage"), NUMBER_COLUMN("Compiles"),
                                           NUMBER_COLUMN("Time"), SHARE_COLUMNS())};
    VEC_EACH (stage, *stages) {
        doc_cell_text(&table, stage->stage);
        doc_cell_count(&table, stage->count);
        add_time(&table, stage->time, sum);
    }
    doc_table_section(&table, "triton", "Triton's stages, over all workers");
}
