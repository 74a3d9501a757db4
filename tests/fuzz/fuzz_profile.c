/* A profiler trace. A log to join it to may come first, before a form feed. */
#include "tests/fuzz/fuzz.h"

#include "parsers/load.h"
#include "reports/json/json.h"
#include "reports/render/text.h"
#include "reports/views/views.h"

static bool load(struct run *run, struct str text)
{
    struct stream *stream = stream_from_memory(text, SIZE_MAX);
    const struct load_options options = {.needs = NEED_ALL | NEED_KERNELS, .threads = 1};
    bool loaded = load_stream(run, "file", stream, &options, &(struct error){0});
    stream_close(stream);
    return loaded;
}

static void render(const struct run *run)
{
    struct analysis analysis = analysis_create(run, &(struct analysis_options){0});
    struct runtime_change change = runtime_compare((const struct run *[]){run, run});
    struct buf out = {0};
    struct doc terminal = {.render = render_text, .out = &out, .width = 40};
    kernels_write_json(&out, &analysis);
    kernels_print(&terminal, &analysis, 5);
    runtime_change_print(&terminal, run->pool, &change, 5);
    VEC_EACH (each, change.changes)
        if (each->size_ns > 0)
            abort();
    if (memchr(out.data, '\033', out.len))
        abort();
    buf_free(&out);
    VEC_FREE(change.changes);
    analysis_free(&analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str log, profile = {(const char *)data, size};
    struct run run = {.pool = pool_create()};
    if (str_contains(profile, "\f") && str_cut(profile, "\f", &log, &profile))
        load(&run, log);
    if (load(&run, profile) && run.profiles.count)
        render(&run);
    run_free(&run);
    pool_destroy(run.pool);
    fuzz_file("profile.json", profile);
    return 0;
}
