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

void listings_add(struct listings *listings, const struct record *record,
                  const struct catalog_entry *entry)
{
    const struct site *site = listings->folder->site;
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
    put_row(log_folder_scratch(listings->folder), entry, str_of(url));
    store_add(&listings->store, site, buf_view(&listings->folder->scratch));
    struct listing_run *run = VEC_LAST(listings->runs);
    run->size = listings->store.size - run->offset;
    run->has_provenance |=
        text_equal(entry->artifact.name, "inductor_provenance_tracking_node_mappings");
}

static void write_provenance_redirects(const struct listings *listings)
{
    const struct site *site = listings->folder->site;
    CLEANUP(set_free) struct set written = {0};
    VEC_EACH (run, listings->runs) {
        struct compile_id id = run->id;
        bool wanted = site->options.all_provenance || run->has_provenance;
        if (id.frame != UNKNOWN)
            id.attempt = MAX(id.attempt, 0);
        if (wanted && set_add(&written, MAP_KEY(id)))
            redirect_page_add(
                listings->folder,
                pool_format(site->pool, "provenance_tracking_%s.html", id_folder(id).text),
                "provenance", id);
    }
}

int listings_write(struct listings *listings)
{
    struct log_folder *folder = listings->folder;
    struct store_reader reader = {folder->site, .problem = store_close(&listings->store)};
    VEC_SORT_BY(listings->runs, label, ASCENDING);
    const char *path = pool_format(folder->site->pool, "%scompile_directory.json", folder->path);
    CLEANUP(buf_free) struct buf out = {0};
    bool has_rows = false;
    buf_putc(&out, '{');
    VEC_EACH (run, listings->runs) {
        bool is_first = run == listings->runs.items;
        if (is_first || run[-1].label != run->label) {
            buf_printf(&out, "%s\n  \"%s\": {\n    \"artifacts\": [", is_first ? "" : ",",
                       run->label);
            has_rows = false;
        }
        struct str rows = store_read(&reader, listings->store.path, run->offset, run->size);
        buf_add(&out, str_skip(rows, !has_rows)); /* every row starts with a comma */
        has_rows |= rows.len > 0;
        if (run == VEC_LAST(listings->runs) || run[1].label != run->label)
            buf_puts(&out, has_rows ? "\n    ]\n  }" : "]\n  }");
        file_writer_drain(folder->file_writer, path, &out);
    }
    buf_puts(&out, listings->runs.count ? "\n}" : "}");
    file_writer_append(folder->file_writer, path, buf_view(&out));

    redirect_page_add(folder, "failures_and_restarts.html", "failures", NO_COMPILE_ID);
    write_provenance_redirects(listings);
    VEC_FREE(listings->runs);
    set_free(&listings->known_ids);
    return store_reader_close(&reader);
}
