#include "tests/fuzz/fuzz.h"

#include "parsers/load.h"
#include "reports/json/json.h"
#include "reports/render/html.h"
#include "reports/render/text.h"
#include "reports/views/views.h"

#include <stdio.h>

static bool load(struct run *run, const char *name, struct str bytes, struct error *error)
{
    struct stream *stream = stream_from_memory(bytes, SIZE_MAX);
    bool loaded = load_stream(run, name, stream,
                              &(struct load_options){.needs = NEED_ALL, .threads = 1}, error);
    stream_close(stream);
    return loaded;
}

static void render(const struct analysis *analysis, struct buf *out)
{
    struct doc terminal = {.render = render_text, .out = out, .width = 40, .unicode = true},
               markdown = {.render = render_text, .out = out, .markdown = true};
    summary_print(&terminal, analysis, 5);
    summary_print(&markdown, analysis, 5);
    timeline_print(&terminal, analysis->run, NULL, 0.01);
    struct doc page = html_begin(out, &(struct map){0});
    overview_print(&page, analysis);
    VEC_EACH (where, analysis->slowest)
        compile_page_print(&page, analysis->run->pool, analysis, *where);
    html_end(&page);
    perfetto_write(out, analysis->run, NULL);
    signpost_write(out, analysis->run);
    summary_write_json(out, analysis, true);
    if (memchr(out->data, '\033', out->len))
        abort();
}

void fuzz_file(const char *name, struct str bytes)
{
    struct pool *pool = pool_create();
    struct run run = {.pool = pool}, again = {.pool = pool};
    struct error error = {0};
    if (load(&run, name, bytes, &error)) {
        struct analysis analysis =
            analysis_create(&run, &(struct analysis_options){.baseline = &run});
        struct buf out = {0};
        render(&analysis, &out);
        out.len = 0;
        summary_write_json(&out, &analysis, false);
        if (!load(&again, "summary.json", buf_view(&out), &error)) {
            fprintf(stderr, "%s\n", error.message);
            abort();
        }
        buf_free(&out);
        analysis_free(&analysis);
    }
    run_free(&run);
    run_free(&again);
    pool_destroy(pool);
}
