#include "reports/views/trials.h"

#include "base/data/wording.h"

#include <inttypes.h>

static const char *change_text(struct pool *pool, const struct totals *before,
                               const struct totals *after)
{
    const char *work = after->work == UNKNOWN
                           ? NULL
                           : percent_change(pool, (double)before->work, (double)after->work);
    return pool_format(pool,
                       "Compiles %" PRId64 " -> %" PRId64 ", graph breaks %" PRId64 " -> %" PRId64
                       ", work %s, compile time %s -> %s",
                       before->compiles, after->compiles, before->graph_breaks, after->graph_breaks,
                       text_or(work, "unknown"), time_text(before->time).text,
                       time_text(after->time).text);
}

static void print_statements(struct doc *doc, struct pool *pool, const char *python)
{
    for (struct str rest = str_of(python), line; str_next_line(&rest, &line);)
        if (line.len && !str_starts(line, "import ") && !str_starts(line, "from "))
            doc_detail(doc, STYLE_ACCENT, pool_text(pool, line), 0);
}

static void print_trial(struct doc *doc, struct pool *pool, const struct trial *trial)
{
    bool kept = trial->result == TRIAL_KEPT;
    doc_item(doc, kept ? STYLE_GOOD : STYLE_WARNING, kept ? "kept" : "dropped", trial->reason, 0);
    doc_detail(doc, STYLE_FAINT, trial->finding, 2);
    print_statements(doc, pool, trial->python);
    if (trial->after.compiles != UNKNOWN)
        doc_detail(doc, STYLE_PLAIN, change_text(pool, &trial->before, &trial->after), 0);
    if (kept && trial->output_changed)
        doc_detail(doc, STYLE_WARNING,
                   "The program's output differs. Unless it differs in every run, check that the "
                   "fix did not change a result or drop a message.",
                   0);
}

void trials_print(struct doc *doc, struct pool *pool, const struct trials *trials)
{
    if (!trials->list.count && !trials->untried.count) {
        doc_heading(doc, "Nothing to try");
        doc_line(doc, STYLE_PLAIN,
                 "No finding has a fix that a setting can make. `pt2scope record` shows any that "
                 "need a change to the code.");
        return;
    }
    doc_heading(doc, "Fixes");
    VEC_EACH (trial, trials->list)
        print_trial(doc, pool, trial);
    VEC_EACH (fix, trials->untried) {
        doc_item(doc, STYLE_FAINT, "untried", "no runs were left; see --max-runs", 0);
        doc_detail(doc, STYLE_FAINT, fix->finding, 2);
        print_statements(doc, pool, fix->python);
    }
    doc_line(doc, STYLE_FAINT, "Fixes are judged by the counts and the work, since times vary.");
    if (!trials->block) {
        doc_heading(doc, "No fix that was tried is worth keeping");
        return;
    }
    doc_heading(doc, "Worth keeping: paste this before the first compile");
    doc_line(doc, STYLE_PLAIN, "%s", change_text(pool, &trials->before, &trials->after));
    doc_python(doc, trials->block);
}
