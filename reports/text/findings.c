#include "reports/text/findings.h"

#include <inttypes.h>

enum {
    MESSAGE_LINES = 3,
    DETAIL_LINES = 2,
    DETAILS_SHOWN = 3
};

static const enum doc_style STYLES[] = {[SEVERITY_INFO] = STYLE_FAINT,
                                        [SEVERITY_WARNING] = STYLE_WARNING,
                                        [SEVERITY_ERROR] = STYLE_BAD};

static void add_label(struct buf *text, const struct finding *finding)
{
    buf_puts(text, FINDING_KEYS[finding->kind]);
    if (finding->count > 1)
        buf_printf(text, " x%" PRId64, finding->count);
    if (finding->cost != UNKNOWN)
        buf_printf(text, ", %s", time_text(finding->cost).text);
}

void finding_print(struct doc *doc, const struct finding *finding)
{
    struct buf text = {0};
    add_label(&text, finding);
    if (finding->saving > 0 && finding->saving != finding->cost)
        buf_printf(&text, ", saves %s%s", time_text(finding->saving).text,
                   finding->cost != UNKNOWN && finding->saving > finding->cost ? " in all" : "");
    if (finding->course != COURSE_UNKNOWN && finding->kind == FINDING_RECOMPILE)
        buf_puts(&text, finding->course == COURSE_GROWS ? ", grows" : ", settles");
    doc_item(doc, STYLES[finding->severity], buf_text(&text), finding->message, MESSAGE_LINES);
    text.len = 0;
    buf_puts(&text, finding->file);
    if (finding->file && finding->line)
        buf_printf(&text, ":%" PRId64, finding->line);
    if (finding->code)
        buf_printf(&text, "%s%s", text.len ? ": " : "", finding->code);
    if (text.len)
        doc_detail(doc, STYLE_ACCENT, buf_text(&text), DETAIL_LINES);
    /* A graph break has many hints, which are mostly general. */
    size_t shown =
        texts_count(finding->details) -
        (finding->graph_break && finding->graph_break->kind != BREAK_OTHER ? finding->hint_count
                                                                           : 0);
    for (size_t i = 0; i < MIN(shown, DETAILS_SHOWN); i++)
        doc_detail(doc, STYLE_PLAIN, finding->details->items[i], DETAIL_LINES);
    if (finding->remedy)
        doc_detail(doc, STYLE_FAINT, finding->remedy, 0);
    buf_free(&text);
}

/* A finding that only follows from another gets one line under it. Returns how many did. */
static size_t print_effects(struct doc *doc, const finding_vec *findings,
                            const struct finding *cause)
{
    size_t count = 0;
    VEC_EACH (finding, *findings) {
        if (finding->cause != (int64_t)cause->index)
            continue;
        struct buf text = {0};
        buf_puts(&text, "Leads to ");
        add_label(&text, finding);
        buf_printf(&text, ": %s.", finding->message);
        if (finding->kind == FINDING_RECOMPILE_LIMIT)
            buf_printf(&text, " %s", finding->details->items[0]);
        doc_detail(doc, STYLES[finding->severity], buf_text(&text), MESSAGE_LINES);
        buf_free(&text);
        count++;
    }
    return count;
}

void findings_print(struct doc *doc, const finding_vec *findings, size_t top)
{
    if (!findings->count)
        return;
    doc_heading(doc, "Findings, by the compile time that fixing them would save");
    bool *is_printed = mem_zeroed(findings->count, sizeof *is_printed);
    size_t causes = 0, effects = 0, serious_extras = 0;
    VEC_EACH (finding, *findings) {
        const struct finding *cause =
            finding->cause == UNKNOWN ? finding : &findings->items[finding->cause];
        if (is_printed[cause->index])
            continue;
        if (causes < top || (finding->severity == SEVERITY_ERROR && serious_extras++ < top)) {
            is_printed[cause->index] = true;
            finding_print(doc, cause);
            effects += print_effects(doc, findings, cause);
            causes++;
        }
    }
    free(is_printed);
    if (causes + effects < findings->count)
        doc_line(doc, STYLE_FAINT, "%zu more; `pt2scope summary --top %zu` lists them all.",
                 findings->count - causes - effects, findings->count);
}

void damage_print(struct doc *doc, const struct run *run)
{
    if (run->damage.count)
        doc_heading(doc, "Damage in the logs");
    VEC_EACH (damage, run->damage) {
        struct buf label = {0}, text = {0};
        buf_printf(&label, "%s x%" PRId64, DAMAGE_KEYS[damage->kind], damage->count);
        buf_printf(&text, "%s. First in %s", damage_meaning(damage->kind), damage->file);
        if (damage->line)
            buf_printf(&text, ":%" PRId64, damage->line);
        doc_item(doc, STYLE_BAD, buf_text(&label), buf_text(&text), 0);
        buf_free(&label);
        buf_free(&text);
    }
}
