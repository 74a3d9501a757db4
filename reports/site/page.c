#include "reports/site/page.h"

#include "base/data/embedded.h"
#include "reports/format/markup.h"
#include "reports/json/summary.h"
#include "reports/site/stored.h"

struct page page_create(const struct site *site, const struct analysis *analysis)
{
    struct page page = {.site = site, .analysis = analysis};
    VEC_EACH (process, analysis->run->processes) {
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            map_index(&page.index_of_compile, MAP_KEY(compile));
            VEC_PUSH(page.compiles, (struct compile_ref){process, compile});
        }
    }
    return page;
}

void page_free(struct page *page)
{
    VEC_FREE(page->compiles);
    map_free(&page->index_of_compile);
}

/* Script 0 has every compile's stack, and each of the others a run of compiles. */
size_t page_script_count(const struct page *page)
{
    return 1 + (page->compiles.count + COMPILES_PER_SCRIPT - 1) / COMPILES_PER_SCRIPT;
}

const char *page_script_name(const struct page *page, size_t index)
{
    return index ? pool_format(page->site->pool, "data/compiles-%zu.js", index - 1)
                 : "data/stacks.js";
}

void page_put_artifact(struct json *json, const struct page *page, const struct artifact *artifact)
{
    schema_write(json, &ARTIFACT_SCHEMA, artifact);
    json_put_text(json, "log", site_folder_of(page->site, artifact));
}

struct artifact_list {
    struct json *json;
    const struct page *page;
};

static void put_artifact(void *context, const struct artifact *artifact)
{
    const struct artifact_list *list = context;
    json_open(list->json, NULL, '{');
    page_put_artifact(list->json, list->page, artifact);
    json_close(list->json, '}');
}

static void put_details(struct json *json, const struct page *page, struct compile_ref where)
{
    static const struct field fields[] = {{FIELD(struct process, config, "config", FIELD_SHARED)}};
    static const struct schema config = SCHEMA(struct process, fields);
    json_open(json, NULL, '{');
    compile_write_json(json, where.compile);
    schema_write(json, &config, where.process);
    phase_vec phases = compile_phases(where.compile);
    JSON_PUT_OBJECTS(json, "all_phases", &PHASE_SCHEMA, phases);
    VEC_FREE(phases);
    json_open(json, "artifacts", '[');
    int problem = artifacts_visit(page->site, where.compile, put_artifact,
                                  &(struct artifact_list){json, page});
    json->out->error = problem ? problem : json->out->error;
    json_close(json, ']');
    json_close(json, '}');
}

/* Lists each frame once, however many stacks have it. */
static void put_torch_frames(struct json *json, const struct compile_ref *compiles, size_t count)
{
    struct map seen = {0};
    json_open(json, "torch_frames", '[');
    for (const struct compile_ref *where = compiles; where < compiles + count; where++) {
        const struct texts *stack = where->compile->stack;
        const struct frames *frames = where->compile->frames;
        for (size_t i = 0; frames && i < MIN(frames->count, texts_count(stack)); i++)
            if (frames->items[i].owner == FRAME_TORCH &&
                !++*map_slot(&seen, MAP_KEY(stack->items[i])))
                json_put_text(json, NULL, stack->items[i]);
    }
    json_close(json, ']');
    map_free(&seen);
}

void page_write_script_value(struct buf *out, const struct page *page, size_t index)
{
    static const struct field fields[] = {{FIELD(struct compile, stack, "stack", FIELD_SHARED)}};
    static const struct schema stack = SCHEMA(struct compile, fields);
    size_t first = index ? (index - 1) * COMPILES_PER_SCRIPT : 0;
    size_t end = MIN(index ? first + COMPILES_PER_SCRIPT : SIZE_MAX, page->compiles.count);
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_open(&json, "compiles", '[');
    for (size_t i = first; i < end; i++) {
        if (index)
            put_details(&json, page, page->compiles.items[i]);
        else
            json_put_object(&json, NULL, &stack, page->compiles.items[i].compile);
    }
    json_close(&json, ']');
    if (end)
        put_torch_frames(&json, page->compiles.items + first, end - first);
    json_put_shared(&json);
    json_close(&json, '}');
}

static void add_data(struct buf *out, const struct page *page)
{
    buf_puts(out, "<script type=\"application/json\" id=\"overview\">");
    page_write_overview(out, page);
    buf_puts(out, "</script>\n");
    for (size_t i = 0; page->site->options.single_file && i < page_script_count(page); i++) {
        buf_printf(out, "<script type=\"application/json\" id=\"%s\">", page_script_name(page, i));
        page_write_script_value(out, page, i);
        buf_puts(out, "</script>\n");
    }
}

/* The scripts only declare things until the page has loaded, so their order does not matter. */
static void add_scripts(struct buf *out)
{
    for (const struct embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (str_starts(str_of(file->path), "reports/assets/scripts/"))
            buf_add(out, file->contents);
}

void page_write(struct buf *out, const struct page *page)
{
    const struct site_options *options = &page->site->options;
    for (struct str rest = embedded_file("reports/assets/report.html"), text, slot; rest.len;) {
        str_cut(rest, "{{", &text, &rest);
        str_cut(rest, "}}", &slot, &rest);
        buf_add(out, text);
        if (str_is(slot, "mark"))
            buf_puts(out, PAGE_MARK);
        else if (str_is(slot, "title"))
            markup_escape(out, str_of(options->title));
        else if (str_is(slot, "style"))
            buf_add(out, embedded_file("reports/assets/report.css"));
        else if (str_is(slot, "header"))
            buf_puts(out, options->header_html);
        else if (str_is(slot, "data"))
            add_data(out, page);
        else if (str_is(slot, "scripts"))
            add_scripts(out);
    }
}
