/* Tables of where the time of a run, or of one compile, went. */
#include "reports/views/views.h"

static void print_stage_table(struct doc *doc, const char *title, const micros *stages,
                              micros total)
{
    static const struct doc_column columns[] = {
        {.title = "Stage"}, NUMBER_COLUMN("Time"), SHARE_COLUMNS()};
    if (total <= 0)
        return;
    struct doc_table table = DOC_TABLE(columns, .page_rows = STAGE_COUNT);
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++) {
        if (!stages[stage])
            continue;
        doc_cell_text(&table, stage_label(stage))->colour = STAGE_KEYS[stage];
        doc_cell_time(&table, stages[stage]);
        doc_cells_share(&table, (double)stages[stage], (double)total)->colour = STAGE_KEYS[stage];
    }
    doc_section(doc, "stages", "%s", title);
    doc_print_table(doc, &table);
}

void stages_print(struct doc *doc, const micros *stages, micros total)
{
    print_stage_table(doc, "Time by stage", stages, total);
}

static void print_server_start(struct doc *doc, const struct server_start *start)
{
    static const struct doc_column columns[] = {
        {.title = "Phase"}, NUMBER_COLUMN("Time"), SHARE_COLUMNS()};
    struct doc_table table = DOC_TABLE(columns, .page_rows = START_PHASE_COUNT);
    for (enum start_phase phase = 0; phase < START_PHASE_COUNT; phase++) {
        if (start->phases[phase] == UNKNOWN)
            continue;
        doc_cell_text(&table, start_phase_label(phase));
        doc_cell_time(&table, start->phases[phase]);
        doc_cells_share(&table, (double)start->phases[phase], (double)start->total);
    }
    doc_section(doc, "server-start", "%s's start: %s, by the slowest worker in each phase",
                server_name(start->server), time_text(start->total).text);
    doc_print_table(doc, &table);
}

void wait_print(struct doc *doc, const struct analysis *analysis)
{
    const struct totals *totals = &analysis->totals;
    if (analysis->server_start.server)
        print_server_start(doc, &analysis->server_start);
    print_stage_table(
        doc, totals->other_time > 0 ? "Time by stage, in and outside compiles" : "Time by stage",
        totals->wait_stages, totals->wait);
}

void phases_print(struct doc *doc, const phase_vec *phases, micros total, size_t top)
{
    static const struct doc_column columns[] = {CODE_COLUMN("Phase"), NUMBER_COLUMN("Calls"),
                                                NUMBER_COLUMN("Self"), SHARE_COLUMNS()};
    struct doc_table table = DOC_TABLE(columns, .page_rows = 8);
    for (size_t i = 0; i < MIN(phases->count, top); i++) {
        const struct phase *phase = &phases->items[i];
        doc_cell_text(&table, phase->name);
        doc_cell_count(&table, phase->count);
        doc_cell_time(&table, phase->self);
        doc_cells_share(&table, (double)phase->self, (double)total)->colour =
            STAGE_KEYS[phase->stage];
    }
    if (phases->count)
        doc_section(doc, "phases", "Heaviest phases, by self time");
    doc_print_table(doc, &table);
}

void kernel_times_print(struct doc *doc, const struct kernel_time *kernels, size_t count)
{
    static const struct doc_column columns[] = {
        CODE_COLUMN("Kernel"), {.title = "Action"}, NUMBER_COLUMN("Time")};
    struct doc_table table = DOC_TABLE(columns, .page_rows = 8);
    for (size_t i = 0; i < count; i++) {
        doc_cell_text(&table, kernels[i].name);
        doc_cell_text(&table, kernels[i].activity == KERNEL_COMPILE ? "compile" : "autotune");
        doc_cell_time(&table, kernels[i].time);
    }
    if (count)
        doc_section(doc, "kernel-times", "Slowest kernels");
    doc_print_table(doc, &table);
}

void triton_stages_print(struct doc *doc, const triton_stage_vec *stages)
{
    static const struct doc_column columns[] = {CODE_COLUMN("Stage"), NUMBER_COLUMN("Compiles"),
                                                NUMBER_COLUMN("Time"), SHARE_COLUMNS()};
    micros sum = 0;
    VEC_EACH (stage, *stages)
        sum = add_known(sum, stage->time);
    struct doc_table table = DOC_TABLE(columns);
    VEC_EACH (stage, *stages) {
        doc_cell_text(&table, stage->stage);
        doc_cell_count(&table, stage->count);
        doc_cell_time(&table, stage->time);
        doc_cells_share(&table, (double)stage->time, (double)sum);
    }
    if (stages->count)
        doc_section(doc, "triton", "Triton's stages, over all workers");
    doc_print_table(doc, &table);
}
