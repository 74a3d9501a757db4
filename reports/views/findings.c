/* The main problem, the findings, and damage in the logs. */
#include "reports/views/views.h"

#include <inttypes.h>

enum {
    MESSAGE_LINES = 3,
    DETAIL_LINES = 2
};

static const enum doc_style STYLES[] = {[SEVERITY_INFO] = STYLE_FAINT,
                                        [SEVERITY_WARNING] = STYLE_WARNING,
                                        [SEVERITY_ERROR] = STYLE_BAD};

static void print_place(struct doc *doc, struct pool *pool, const struct finding *finding)
{
    doc_detail(doc, STYLE_ACCENT, place_and_code(pool, finding->file, finding->line, finding->code),
               DETAIL_LINES);
}

/* "x3, 92 ms", or as much of it as there is to say, or NULL. */
static const char *count_and_cost(struct pool *pool, const struct finding *finding)
{
    const char *count = finding->count > 1 ? pool_format(pool, "x%" PRId64, finding->count) : NULL;
    return finding->cost == UNKNOWN ? count
                                    : pool_format(pool, "%s%s%s", text_or(count, ""),
                                                  count ? ", " : "", time_text(finding->cost).text);
}

/* "saves 40 ms", or NULL if that is unknown or just the cost. */
static const char *saving_text(struct pool *pool, const struct finding *finding)
{
    if (finding->saving <= 0 || finding->saving == finding->cost)
        return NULL;
    return pool_format(pool, "saves %s", time_text(finding->saving).text);
}

static const char *course_text(const struct finding *finding)
{
    if (finding->course == COURSE_UNKNOWN || finding->kind != FINDING_RECOMPILE)
        return NULL;
    return finding->course == COURSE_GROWS ? "grows" : "settles";
}

static void print_finding_item(struct doc *doc, struct pool *pool, const struct finding *finding,
                               size_t max_lines)
{
    const char *saving = saving_text(pool, finding), *course = course_text(finding);
    const char *place = short_place(pool, finding->file, finding->line);
    bool repeats_place = place && str_contains(str_of(finding->message), place);
    DOC_ADD(doc, BLOCK_ITEM, .max_lines = max_lines, .compiles = finding->compiles.items,
            .compile_count = finding->compiles.count,
            PHRASES({FINDING_KEYS[finding->kind], .style = STYLES[finding->severity]},
                    {.text = finding->message},
                    {repeats_place ? NULL : place, .style = STYLE_FAINT, .is_code = true},
                    {.text = count_and_cost(pool, finding)}, {.text = saving}, {.text = course}));
}

static void print_fix(struct doc *doc, const char *fix)
{
    doc_detail(doc, STYLE_FAINT, "The fix, to run once before the first compile:", 0);
    doc_python(doc, fix);
}

static void print_advice(struct doc *doc, struct pool *pool, const struct finding *finding,
                         size_t details)
{
    print_place(doc, pool, finding);
    /* A graph break has many hints, which are mostly general. */
    bool is_known_break = finding->graph_break && finding->graph_break->kind != BREAK_OTHER;
    size_t count = texts_count(finding->details);
    if (!doc->is_page)
        count = MIN(count - (is_known_break ? finding->hint_count : 0), details);
    for (size_t i = 0; i < count; i++)
        doc_detail(doc, STYLE_PLAIN, finding->details->items[i], DETAIL_LINES);
    doc_detail(doc, STYLE_REMEDY, finding->remedy, 0);
    doc_python(doc, finding->example);
    if (finding->url && doc->is_page)
        DOC_ADD(doc, BLOCK_DETAIL, PHRASES({"PyTorch's page about it", .link = finding->url}));
    if (finding->fix && doc->is_page)
        print_fix(doc, finding->fix);
}

void finding_print(struct doc *doc, struct pool *pool, const struct finding *finding)
{
    print_finding_item(doc, pool, finding, MESSAGE_LINES);
    print_advice(doc, pool, finding, DETAILS_SHOWN);
}

/* A finding that only follows from another gets one line under it. */
static void print_effects(struct doc *doc, const struct analysis *analysis,
                          const struct finding *cause)
{
    struct pool *pool = analysis->run->pool;
    VEC_EACH (finding, analysis->findings) {
        if (finding->cause != (int64_t)cause->index ||
            (int64_t)finding->index == analysis->headline.finding)
            continue;
        CLEANUP(buf_free) struct buf text = {0};
        const char *figures = count_and_cost(pool, finding);
        buf_printf(&text, "Leads to %s%s%s: %s.", FINDING_KEYS[finding->kind],
                   !figures             ? ""
                   : finding->count > 1 ? " "
                                        : ", ",
                   text_or(figures, ""), finding->message);
        if (finding->kind == FINDING_RECOMPILE_LIMIT || finding->kind == FINDING_NEAR_LIMIT)
            buf_printf(&text, " %s", finding->details->items[0]);
        doc_detail(doc, STYLES[finding->severity], buf_text(&text), MESSAGE_LINES);
    }
}

/* A limit takes the remedy of its recompiles, which then need no entry of their own. */
static const struct finding *cause_in_headline(const struct analysis *analysis)
{
    if (analysis->headline.finding == UNKNOWN)
        return NULL;
    const struct finding *problem = &analysis->findings.items[analysis->headline.finding];
    const struct finding *cause =
        problem->cause == UNKNOWN ? NULL : &analysis->findings.items[problem->cause];
    return cause && str_contains(str_of(problem->remedy), text_or(cause->remedy, "")) ? cause
                                                                                      : NULL;
}

static void print_page_headline(struct doc *doc, const struct analysis *analysis,
                                const struct finding *finding)
{
    const struct headline *headline = &analysis->headline;
    DOC_ADD(doc, BLOCK_LINE, PHRASES({headline->title, .tooltip = headline->title}));
    if (finding)
        print_place(doc, analysis->run->pool, finding);
    doc_text(doc, STYLE_PLAIN, headline->detail);
    doc_text(doc, STYLE_REMEDY, headline->remedy);
    if (finding)
        doc_python(doc, finding->example);
    if (finding && finding->fix)
        print_fix(doc, finding->fix);
}

void headline_print(struct doc *doc, const struct analysis *analysis, size_t details)
{
    const struct headline *headline = &analysis->headline;
    struct pool *pool = analysis->run->pool;
    const struct finding *finding =
        headline->finding == UNKNOWN ? NULL : &analysis->findings.items[headline->finding];
    enum doc_style style = doc->is_page ? STYLES[headline->severity] : STYLE_PLAIN;
    const char *label = headline->label;
    if (finding && !doc->is_page) {
        const char *parts[] = {label, saving_text(pool, finding), course_text(finding)};
        label = joined_text(pool, parts, COUNT_OF(parts), " · ");
    }
    DOC_ADD(doc, BLOCK_SECTION, .id = "headline", PHRASES({label, .style = style}));
    if (doc->is_page) {
        print_page_headline(doc, analysis, finding);
    } else if (finding) {
        doc_item(doc, STYLE_PLAIN, "", finding->message, MESSAGE_LINES);
        print_advice(doc, pool, finding, details);
        const struct finding *cause = cause_in_headline(analysis);
        if (cause) {
            const char *place = short_place(pool, cause->file, cause->line);
            doc_detail(doc, STYLE_PLAIN,
                       pool_format(pool, "Follows from %s%s%s: %s.", FINDING_KEYS[cause->kind],
                                   place ? " at " : "", text_or(place, ""), cause->message),
                       DETAIL_LINES);
        }
        if (details > 1)
            print_effects(doc, analysis, cause ? cause : finding);
    } else {
        doc_text(doc, STYLE_PLAIN, headline->title);
        doc_text(doc, STYLE_REMEDY, headline->remedy);
    }
}

static const char *list_title(const struct analysis *analysis)
{
    return analysis->headline.finding == UNKNOWN ? "Findings" : "Other findings";
}

/* Without the main problem, and without errors that are printed under their cause. */
static finding_refs other_causes(const struct analysis *analysis)
{
    finding_refs causes = findings_by_importance(&analysis->findings, &analysis->headline);
    VEC_KEEP(finding, causes,
             (int64_t)(*finding)->index != analysis->headline.finding &&
                 (*finding)->cause == UNKNOWN && *finding != cause_in_headline(analysis));
    return causes;
}

/* A page lists effects by themselves, so that it can filter by kind, and has errors first. */
static void print_page_list(struct doc *doc, const struct analysis *analysis)
{
    size_t listed = 0;
    for (int is_error = 1; is_error >= 0; is_error--) {
        VEC_EACH (finding, analysis->findings) {
            if ((finding->severity == SEVERITY_ERROR) != is_error || finding->is_routine)
                continue;
            if (!listed++)
                doc_section(doc, "findings", "Findings, by the time that fixing them would save");
            finding_print(doc, analysis->run->pool, finding);
        }
    }
}

void findings_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    if (doc->is_page) {
        print_page_list(doc, analysis);
        return;
    }
    CLEANUP(vec_free) finding_refs causes = other_causes(analysis);
    if (causes.count)
        doc_section(doc, "findings", "%s", list_title(analysis));
    VEC_EACH_FIRST (cause, causes, top) {
        finding_print(doc, analysis->run->pool, *cause);
        print_effects(doc, analysis, *cause);
    }
    if (causes.count > top)
        doc_line(doc, STYLE_FAINT, "%zu more; `pt2scope summary --top %zu` lists them all.",
                 causes.count - top, causes.count);
}

void findings_print_briefly(struct doc *doc, const struct analysis *analysis, size_t top)
{
    CLEANUP(vec_free) finding_refs causes = other_causes(analysis);
    if (causes.count)
        doc_section(
            doc, "findings", "%s (%s`pt2scope summary` has the remedies)", list_title(analysis),
            causes.count > top ? pool_format(analysis->run->pool, "%zu of %zu; ", top, causes.count)
                               : "");
    VEC_EACH_FIRST (cause, causes, top)
        print_finding_item(doc, analysis->run->pool, *cause, 1);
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
