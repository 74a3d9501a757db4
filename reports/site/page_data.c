#include "reports/site/page.h"

#include "analysis/findings/advice.h"
#include "base/data/json_writer.h"
#include "reports/render/html.h"
#include "reports/site/chunks.h"
#include "reports/site/stored.h"
#include "reports/views/views.h"

enum {
    COMPILES_PER_SCRIPT = 64
};

/* For each folder, the processes that have artifacts in it. */
static void put_logs(struct json *json, const struct page *page)
{
    CLEANUP(set_free) struct set seen = {0};
    json_open(json, "logs", '[');
    VEC_EACH (where, page->compiles) {
        VEC_EACH (artifact, where->compile->artifacts) {
            if (!set_add(&seen, MAP_KEYS(where->process, artifact->log)) ||
                str_starts(str_of(artifact->chunk), "debug/"))
                continue;
            json_open(json, NULL, '{');
            json_put_text(json, "folder", site_folder_of(page->site, artifact));
            json_put_count(json, "process", where->process - page->analysis->run->processes.items);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}

static void put_export_advice(struct json *json)
{
    json_open(json, "export_advice", '{');
    for (enum export_issue_kind kind = 0; kind < EXPORT_KIND_COUNT; kind++) {
        const struct advice *advice =
            advice_row(advice_for_cause(ADVICE_EXPORT_DATA_DEPENDENT, kind));
        json_put_texts(json, EXPORT_ISSUE_KEYS[kind],
                       (const char *[]){advice->title, advice->explanation, advice->remedy}, 3);
    }
    json_close(json, '}');
}

void page_write_index(struct buf *out, const struct page *page)
{
    const struct run *run = page->analysis->run;
    struct json json = {.out = out, .audience = TO_PAGE};
    json_open(&json, NULL, '{');
    json_put_text(&json, "title", page->site->options.title);
    json_put_flag(&json, "single_file", page->site->options.single_file);
    json_put_count(&json, "compiles_per_script", COMPILES_PER_SCRIPT);
    put_export_advice(&json);
    put_logs(&json, page);
    JSON_OBJECTS_EACH (&json, "processes", process, run->processes) {
        schema_write(&json, &PROCESS_SCHEMA, process);
        json_put_text(&json, "name", process_name(run, process));
    }
    JSON_OBJECTS_EACH (&json, "compiles", where, page->compiles) {
        const struct compile *compile = where->compile;
        json_put_count(&json, "process", where->process - run->processes.items);
        json_put_text(&json, "id", compile->id);
        if (!compile->id || compile->epoch > 0)
            json_put_text(&json, "name", compile_title(run->pool, compile));
        json_put_text(&json, "outcome", compile_outcome(*where).text);
        if (compile->breaks.count || compile->status != COMPILE_OK)
            json_put_flag(&json, "broke", true);
    }
    json_close(&json, '}');
}

size_t page_script_count(const struct page *page)
{
    return 1 + (page->compiles.count + COMPILES_PER_SCRIPT - 1) / COMPILES_PER_SCRIPT;
}

const char *page_script_name(const struct page *page, size_t index)
{
    return index ? pool_format(page->site->pool, "data/compiles-%zu.js", index - 1)
                 : "data/stacks.js";
}

/* Lists each of PyTorch's own frames once, however many stacks have it. */
static void put_stacks(struct json *json, const struct page *page)
{
    CLEANUP(set_free) struct set seen = {0};
    json_open(json, "torch_frames", '[');
    VEC_EACH (where, page->compiles) {
        const struct texts *stack = where->compile->stack;
        struct stack frames = where->compile->frames;
        for (size_t i = 0; i < texts_count(stack); i++)
            if (frames.items[i].owner == FRAME_TORCH && set_add(&seen, MAP_KEY(stack->items[i])))
                json_put_text(json, NULL, stack->items[i]);
    }
    json_close(json, ']');
    JSON_OBJECTS_EACH (json, "compiles", where, page->compiles)
        schema_write(json, &COMPILE_SCHEMA, where->compile);
    json_put_shared(json);
}

static void put_artifact(struct json *json, const struct site *site,
                         const struct artifact *artifact)
{
    json_open(json, NULL, '{');
    schema_write(json, &ARTIFACT_SCHEMA, artifact);
    json_put_text(json, "log", site_folder_of(site, artifact));
    json_close(json, '}');
}

static void put_artifacts(struct json *json, struct store_reader *reader,
                          const struct compile *compile)
{
    json_open(json, "artifacts", '[');
    VEC_EACH (entry, compile->artifacts) {
        if (entry->role != ARTIFACT_STORED) {
            put_artifact(json, reader->site, entry);
            continue;
        }
        for (struct str rest = store_read(reader, entry->path, entry->item, entry->size);
             rest.len;) {
            struct artifact stored = stored_artifact_take(&rest);
            put_artifact(json, reader->site, &stored);
        }
    }
    json_close(json, ']');
}

/* Ends the document, writes it as a string, and empties its buffer for the next. */
static void put_html(struct json *json, const char *key, struct doc *doc)
{
    html_end(doc);
    json_put_text(json, key, buf_text(doc->out));
    doc->out->len = 0;
}

static void put_compiles(struct json *json, const struct page *page, size_t first)
{
    CLEANUP(buf_free) struct buf html = {0};
    struct doc doc = html_begin(&html, &page->compiles.index);
    struct pool *scratch = pool_create();
    struct store_reader reader = {.site = page->site};
    CLEANUP(keyed_free) KEYED_VEC(const struct texts *) configs = {0};
    VEC(struct compile_ref)
    compiles = {.items = page->compiles.items + first,
                .count = MIN(page->compiles.count - first, COMPILES_PER_SCRIPT)};
    JSON_OBJECTS_EACH (json, "compiles", where, compiles) {
        const struct texts *config = where->process->config,
                           **known = KEYED_ENTRY(configs, MAP_KEY(config), config);
        compile_page_print(&doc, scratch, page->analysis, *where);
        put_html(json, "html", &doc);
        json_put_count(json, "config", known - configs.items);
        put_artifacts(json, &reader, where->compile);
    }
    json_open(json, "configs", '[');
    VEC_EACH (config, configs) {
        config_print(&doc, page->analysis->run, *config);
        put_html(json, NULL, &doc);
    }
    json_close(json, ']');
    keep_first_problem(&json->out->error, store_reader_close(&reader));
    pool_destroy(scratch);
}

void page_write_script(struct buf *out, const struct page *page, size_t index)
{
    /* Only inside the page does "<" need escaping. */
    bool is_in_page = page->site->options.single_file;
    struct json json = {.out = out, .audience = TO_PAGE, .for_people = !is_in_page};
    buf_puts(out, is_in_page ? "" : SCRIPT_START);
    json_open(&json, NULL, '{');
    if (index)
        put_compiles(&json, page, (index - 1) * COMPILES_PER_SCRIPT);
    else
        put_stacks(&json, page);
    json_close(&json, '}');
    buf_puts(out, is_in_page ? "" : SCRIPT_END);
}
