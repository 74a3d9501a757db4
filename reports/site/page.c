#include "reports/site/page.h"

#include "base/data/embedded.h"
#include "reports/render/html.h"
#include "reports/render/markup.h"
#include "reports/views/views.h"

static void add_data(struct buf *out, const struct page *page)
{
    struct doc doc = html_begin(out, &page->compiles.index);
    buf_puts(out, "<template id=\"overview\">");
    overview_print(&doc, page->analysis);
    html_end(&doc);
    buf_puts(out, "</template>\n<script type=\"application/json\" id=\"index\">");
    page_write_index(out, page);
    buf_puts(out, "</script>\n");
    for (size_t i = 0; page->site->options.single_file && i < page_script_count(page); i++) {
        buf_printf(out, "<script type=\"application/json\" id=\"%s\">", page_script_name(page, i));
        page_write_script(out, page, i);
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
            html_put_style(out);
        else if (str_is(slot, "header"))
            buf_puts(out, options->header_html);
        else if (str_is(slot, "data"))
            add_data(out, page);
        else if (str_is(slot, "scripts"))
            add_scripts(out);
    }
}
