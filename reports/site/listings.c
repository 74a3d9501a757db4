#include "reports/site/listings.h"

#include "base/data/json_writer.h"
#include "reports/site/redirect_page.h"

#include <inttypes.h>

/* Rows of one compile id that follow each other in the store. */
struct listing_run {
    struct compile_id id;
    const char *label; /* the id as text, which rows are sorted by */
    int64_t offset, size;
    bool has_provenance;
};

static const char *cache_mark(struct str url)
{
    return str_contains(url, "cache_miss")     ? "\u274c"
           : str_contains(url, "cache_hit")    ? "\u2705"
           : str_contains(url, "cache_bypass") ? "\u2753"
                                               : "";
}

static void put_row(struct buf *out, const struct catalog_entry *entry, struct str url)
{
    bool is_link = entry->keeping == KEEP_LINK;
    buf_puts(out, ",\n      {\n        \"name\": ");
    json_quote(out, str_basename(is_link ? str_of(entry->artifact.name) : url));
    buf_printf(out,
               ",\n        \"number\": %" PRId64 ",\n        \"readable_url\": ", entry->number);
    if (entry->readable)
        json_quote(out, str_of(entry->readable));
    else
        buf_puts(out, "null");
    buf_printf(out,
               ",\n        \"suffix\": \"%s\",\n        \"url\": ", is_link ? "" : cache_mark(url));
    json_quote(out, url);
    buf_puts(out, "\n      }");
}

void listings_add(struct listings *listings, const struct site *site, const struct record *record,
                  const struct catalog_entry *entry)
{
    bool is_new =
        !str_is(record->kind, "str") && set_add(&listings->known_ids, MAP_KEY(record->id));
    const char *url = entry->number == UNKNOWN ? NULL : text_or(entry->page, entry->artifact.path);
    if (!is_new && !url)
        return;
    if (!listings->runs.count ||
        !str_equal(MAP_KEY(VEC_LAST(listings->runs)->id), MAP_KEY(record->id)))
        VEC_PUSH(
            listings->runs,
            (struct listing_run){.id = record->id,
                                 .label = pool_text(site->pool, str_of(id_label(record->id).text)),
                                 .offset = listings->store.size});
    if (!url)
        return;
    listings->row.len = 0;
    put_row(&listings->row, entry, str_of(url));
    store_add(&listings->store, site, buf_view(&listings->row));
    struct listing_run *run = VEC_LAST(listings->runs);
    run->size = listings->store.size - run->offset;
    run->has_provenance |=
        text_equal(entry->artifact.name, "inductor_provenance_tracking_node_mappings");
}

static void write_provenance_redirects(const struct site *site, const struct listings *listings,
                                       struct file_writer *file_writer, const char *folder)
{
    CLEANUP(set_free) struct set written = {0};
    VEC_EACH (run, listings->runs) {
        struct compile_id id = run->id;
        bool wanted = site->options.all_provenance || run->has_provenance;
        if (id.frame != UNKNOWN)
            id.attempt = MAX(id.attempt, 0);
        if (wanted && set_add(&written, MAP_KEY(id)))
            redirect_page_add(
                file_writer, folder,
                pool_format(site->pool, "provenance_tracking_%s.html", id_folder(id).text),
                "provenance", id);
    }
}

int listings_write(struct listings *listings, const struct site *site,
                   struct file_writer *file_writer, const char *folder)
{
    int problem = store_close(&listings->store);
    VEC_SORT_BY(listings->runs, label, ASCENDING);
    const char *path = pool_format(site->pool, "%scompile_directory.json", folder);
    struct buf out = {0}, *rows = &listings->row;
    size_t count = listings->runs.count;
    bool has_rows = false;
    struct store_reader reader = {.site = site};
    buf_putc(&out, '{');
    for (size_t i = 0; i < count; i++) {
        const struct listing_run *run = &listings->runs.items[i];
        if (!i || run[-1].label != run->label) {
            buf_printf(&out, "%s\n  \"%s\": {\n    \"artifacts\": [", i ? "," : "", run->label);
            has_rows = false;
        }
        rows->len = 0;
        if (run->size && !problem)
            problem =
                store_read(&reader, listings->store.path, run->offset, (size_t)run->size, rows);
        buf_add(&out, str_skip(buf_view(rows), !has_rows)); /* every row starts with a comma */
        has_rows |= rows->len > 0;
        if (i + 1 == count || run[1].label != run->label)
            buf_puts(&out, has_rows ? "\n    ]\n  }" : "]\n  }");
        file_writer_drain(file_writer, path, &out);
    }
    store_reader_close(&reader);
    buf_puts(&out, count ? "\n}" : "}");
    file_writer_append(file_writer, path, buf_view(&out));
    buf_free(&out);

    redirect_page_add(file_writer, folder, "failures_and_restarts.html", "failures", NO_COMPILE_ID);
    write_provenance_redirects(site, listings, file_writer, folder);
    VEC_FREE(listings->runs);
    set_free(&listings->known_ids);
    buf_free(rows);
    return problem;
}
