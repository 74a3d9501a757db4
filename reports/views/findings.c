/* The main problem, the findings, and damage in the logs. */
#include "reports/views/views.h"

#include <inttypes.h>

enum {
    MESSAGE_LINES = 3,
    DETAIL_LINES = 2,
    DETAILS_SHOWN = 3
};

static const enum doc_style STYLES[] = {[SEVERITY_INFO] = STYLE_FAINT,
                                        [SEVERITY_WARNING] = STYLE_WARNING,
                                        [SEVERITY_ERROR] = STYLE_BAD};

static void print_place(struct doc *doc, struct pool *pool, const struct finding *finding)
{
    const char *place = place_and_code(pool, finding->file, finding->line, finding->code);
    if (place)
        doc_detail(doc, STYLE_ACCENT, place, DETAIL_LINES);
}

/* A terminal leaves a main problem's place and remedy to the list of findings. */
void headline_print(struct doc *doc, const struct analysis *analysis)
{
    const struct headline *headline = &analysis->headline;
    const struct finding *finding =
        headline->finding == UNKNOWN ? NULL : &analysis->findings.items[headline->finding];
    enum doc_style style = doc->is_page ? STYLES[headline->severity] : STYLE_PLAIN;
    DOC_ADD(doc, BLOCK_SECTION, .id = "headline", PHRASES({headline->label, .style = style}));
    DOC_ADD(doc, BLOCK_LINE, PHRASES({headline->title, .tooltip = headline->title}));
    if (finding && doc->is_page)
        print_place(doc, analysis->run->pool, finding);
    if (headline->detail && doc->is_page)
        doc_line(doc, STYLE_PLAIN, "%s", headline->detail);
    if (headline->remedy && (!finding || doc->is_page))
        DOC_ADD(doc, BLOCK_LINE, PHRASES({headline->remedy, .style = STYLE_REMEDY}));
    if (finding && finding->fix && doc->is_page)
        doc_python(doc, finding->fix);
}

/* "x3, 92 ms", or as much of it as there is to say, or NULL. */
static const char *count_and_cost(struct pool *pool, const struct finding *finding)
{
    const char *count = finding->count > 1 ? pool_format(pool, "x%" PRId64, finding->count) : NULL;
    return finding->cost == UNKNOWN ? count
                                    : pool_format(pool, "%s%s%s", text_or(count, ""),
                                                  count ? ", " : "", time_text(finding->cost).text);
}

static void print_finding_item(struct doc *doc, struct pool *pool, const struct finding *finding)
{
    const char *saving = NULL, *course = NULL;
    if (finding->saving > 0 && finding->saving != finding->cost)
        saving = pool_format(pool, "saves %s%s", time_text(finding->saving).text,
                             finding->cost != UNKNOWN && finding->saving > finding->cost ? " in all"
                                                                                         : "");
    if (finding->course != COURSE_UNKNOWN && finding->kind == FINDING_RECOMPILE)
        course = finding->course == COURSE_GROWS ? "grows" : "settles";
    const char *place = short_place(pool, finding->file, finding->line);
    bool repeats_place = place && str_contains(str_of(finding->message), place);
    DOC_ADD(doc, BLOCK_ITEM, .max_lines = MESSAGE_LINES, .compiles = finding->compiles.items,
            .compile_count = finding->compiles.count,
            PHRASES({FINDING_KEYS[finding->kind], .style = STYLES[finding->severity]},
                    {.text = finding->message},
                    {repeats_place ? NULL : place, .style = STYLE_FAINT, .is_code = true},
                    {.text = count_and_cost(pool, finding)}, {.text = saving}, {.text = course}));
}

void finding_print(struct doc *doc, struct pool *pool, const struct finding *finding)
{
    print_finding_item(doc, pool, finding);
    print_place(doc, pool, finding);
    /* A graph break has many hints, which are mostly general. */
    bool is_known_break = finding->graph_break && finding->graph_break->kind != BREAK_OTHER;
    size_t count = texts_count(finding->details);
    if (!doc->is_page)
        count = MIN(count - (is_known_break ? finding->hint_count : 0), DETAILS_SHOWN);
    for (size_t i = 0; i < count; i++)
        doc_detail(doc, STYLE_PLAIN, finding->details->items[i], DETAIL_LINES);
    if (finding->remedy)
        doc_detail(doc, STYLE_REMEDY, finding->remedy, 0);
    if (finding->url && doc->is_page)
        DOC_ADD(doc, BLOCK_DETAIL, PHRASES({"PyTorch's page about it", .link = finding->url}));
    if (finding->fix && doc->is_page)
        doc_python(doc, finding->fix);
}

/* A finding that only follows from another gets one line under it. Returns how many did. */
static size_t print_effects(struct doc *doc, struct pool *pool, const finding_vec *findings,
                            const struct finding *cause)
{
    size_t count = 0;
    VEC_EACH (finding, *findings) {
        if (finding->cause != (int64_t)cause->index)
            continue;
        struct buf text = {0};
        const char *figures = count_and_cost(pool, finding);
        buf_printf(&text, "Leads to %s%s%s: %s.", FINDING_KEYS[finding->kind],
                   !figures             ? ""
                   : finding->count > 1 ? " "
                                        : ", ",
                   text_or(figures, ""), finding->message);
        if (finding->kind == FINDING_RECOMPILE_LIMIT)
            buf_printf(&text, " %s", finding->details->items[0]);
        doc_detail(doc, STYLES[finding->severity], buf_text(&text), MESSAGE_LINES);
        buf_free(&text);
        count++;
    }
    return count;
}

static void print_causes(struct doc *doc, struct pool *pool, const finding_vec *findings,
                         size_t top)
{
    bool *is_printed = mem_zeroed(findings->count, sizeof *is_printed);
    size_t causes = 0, effects = 0, serious_extras = 0;
    VEC_EACH (finding, *findings) {
        const struct finding *cause =
            finding->cause == UNKNOWN ? finding : &findings->items[finding->cause];
        if (is_printed[cause->index])
            continue;
        if (causes < top || (finding->severity == SEVERITY_ERROR && serious_extras++ < top)) {
            is_printed[cause->index] = true;
            finding_print(doc, pool, cause);
            effects += print_effects(doc, pool, findings, cause);
            causes++;
        }
    }
    free(is_printed);
    if (causes + effects < findings->count)
        doc_line(doc, STYLE_FAINT, "%zu more; `pt2scope summary --top %zu` lists them all.",
                 findings->count - causes - effects, findings->count);
}

/* A page lists effects by themselves, so that it can filter by kind, and has errors first. */
void findings_print(struct doc *doc, struct pool *pool, const finding_vec *findings, size_t top)
{
    if (findings->count)
        doc_section(doc, "findings", "Findings, by the compile time that fixing them would save");
    if (!doc->is_page)
        print_causes(doc, pool, findings, top);
    for (int is_error = 1; is_error >= 0 && doc->is_page; is_error--)
        VEC_EACH (finding, *findings)
            if ((finding->severity == SEVERITY_ERROR) == is_error)
                finding_print(doc, pool, finding);
}

void damage_print(struct doc *doc, const struct run *run)
{
    if (run->damage.count)
        doc_section(doc, "damage", "Damage in the logs");
    VEC_EACH (damage, run->damage)
        doc_item(
            doc, STYLE_BAD,
            pool_format(run->pool, "%s x%" PRId64, DAMAGE_KEYS[damage->kind], damage->count),
            pool_format(run->pool, "%s. First in %s", damage_meaning(damage->kind),
                        text_or(long_place(run->pool, damage->file, damage->line), "the logs")),
            0);
}
