/* The formats that CI services read: JUnit XML and GitHub's workflow commands. */
#include "reports/check/verdict.h"
#include "reports/render/markup.h"
#include "reports/render/text.h"

#include <inttypes.h>

static void put_xml_line(struct buf *out, const char *text)
{
    markup_escape(out, str_of(text));
    buf_putc(out, '\n');
}

static void put_failure(struct buf *out, const struct verdict *verdict, size_t measure)
{
    bool is_open = false;
    VEC_EACH (change, verdict->regressions) {
        if (change->measure != measure)
            continue;
        if (!is_open) {
            buf_puts(out, "<failure type=\"regression\" message=\"");
            markup_escape(out, str_of(change->message));
            buf_puts(out, "\">");
        }
        is_open = true;
        put_xml_line(out, change->message);
        if (change->remedy)
            put_xml_line(out, change->remedy);
        for (struct str rest = str_of(change->fix), line; str_next_line(&rest, &line);)
            put_xml_line(out, pool_text(verdict->pool, line));
        VEC_EACH (effect, change->effects)
            put_xml_line(out, effect->message);
    }
    buf_puts(out, is_open ? "</failure>" : "");
}

/* A check that failed only as an effect of another's regression counts as skipped. */
static enum check_result junit_result(const struct verdict *verdict, const struct measure *measure)
{
    if (VEC_ANY(change, verdict->regressions, &verdict->measures.items[change->measure] == measure))
        return CHECK_FAILED;
    return measure->result == CHECK_FAILED ? CHECK_SKIPPED : measure->result;
}

void verdict_write_junit(struct buf *out, const struct verdict *verdict)
{
    size_t failed = 0, skipped = 0;
    VEC_EACH (measure, verdict->measures) {
        failed += junit_result(verdict, measure) == CHECK_FAILED;
        skipped += junit_result(verdict, measure) == CHECK_SKIPPED;
    }
    buf_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
               "<testsuite name=\"pt2scope check\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
               "skipped=\"%zu\">\n",
               verdict->measures.count, failed, skipped);
    VEC_EACH (measure, verdict->measures) {
        buf_puts(out, "<testcase classname=\"pt2scope.check\" name=\"");
        markup_escape(out, str_of(measure->label));
        buf_puts(out, junit_result(verdict, measure) == CHECK_SKIPPED ? "\"><skipped/>" : "\">");
        put_failure(out, verdict, (size_t)(measure - verdict->measures.items));
        buf_puts(out, "</testcase>\n");
    }
    buf_puts(out, "<system-out>");
    if (verdict_coverage(verdict))
        put_xml_line(out, verdict_coverage(verdict));
    const change_vec *lists[] = {&verdict->improvements, &verdict->warnings, &verdict->notes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (change, *lists[i])
            put_xml_line(out, change->message);
    buf_puts(out, "</system-out>\n</testsuite>\n</testsuites>\n");
}

/* Line ends become spaces first, so no text can start a command of its own. */
static void put_command_text(struct buf *out, struct str text, const char *reserved)
{
    CLEANUP(buf_free) struct buf visible = {0};
    terminal_escape(&visible, text);
    for (const char *c = buf_text(&visible); *c; c++) {
        if (strchr(reserved, *c))
            buf_printf(out, "%%%02X", (unsigned)*c);
        else
            buf_putc(out, *c);
    }
}

static void put_command(struct buf *out, struct pool *pool, const char *level,
                        const struct change *change, const char *root)
{
    struct str file = str_of(change->file), inside = file;
    if (root && *root && str_eat(&inside, root) &&
        (str_ends(str_of(root), "/") || str_eat(&inside, "/")))
        file = inside;
    buf_printf(out, "::%s ", level);
    if (file.len) {
        buf_puts(out, "file=");
        put_command_text(out, file, "%:,");
        buf_putc(out, ',');
    }
    if (file.len && change->line)
        buf_printf(out, "line=%" PRId64 ",", change->line);
    buf_puts(out, "title=pt2scope check::");
    put_command_text(out, str_of(change->message), "%");
    buf_puts(out, change->remedy ? "%0A" : "");
    put_command_text(out, str_of(change->remedy), "%");
    for (struct str rest = str_of(change->fix), line; str_next_line(&rest, &line);) {
        buf_puts(out, "%0A");
        put_command_text(out, line, "%");
    }
    CLEANUP(vec_free) text_vec effects = effect_lines(pool, change, EFFECTS_SHOWN);
    VEC_EACH (effect, effects) {
        buf_puts(out, "%0A  ");
        put_command_text(out, str_of(*effect), "%");
    }
    buf_putc(out, '\n');
}

void verdict_write_github(struct buf *out, const struct verdict *verdict, const char *root)
{
    VEC_EACH (change, verdict->regressions)
        put_command(out, verdict->pool, "error", change, root);
    VEC_EACH (warning, verdict->warnings)
        put_command(out, verdict->pool, "warning", warning, root);
    VEC_EACH (change, verdict->improvements)
        put_command(out, verdict->pool, "notice", change, root);
    VEC_EACH (note, verdict->notes)
        put_command(out, verdict->pool, "notice", note, root);
    if (verdict_coverage(verdict))
        buf_printf(out, "%s\n", verdict_coverage(verdict));
    terminal_escape(out, str_of(verdict_headline(verdict)));
    buf_putc(out, '\n');
}
