#include "reports/site/redirect_page.h"

#include "reports/render/markup.h"
#include "reports/tlparse/catalog.h"

void redirect_page_write(struct buf *out, const char *path, const char *route)
{
    buf_puts(out, "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
                  "<title>pt2scope</title>\n<a href=\"");
    buf_puts(out, strchr(path, '/') ? "../index.html#" : "index.html#");
    markup_escape(out, str_of(route));
    buf_puts(out, "\">Open in the report</a>\n<script>"
                  "location.replace(document.links[0].href + location.hash.replace('#', '&'))"
                  "</script></html>\n");
}

void redirect_page_add(struct log_folder *folder, const char *path, const char *view,
                       struct compile_id id)
{
    CLEANUP(pointer_free) char *route = text_format("view=%s&id=%s", view, id_of_compile(id).text);
    redirect_page_write(log_folder_scratch(folder), path, route);
    log_folder_write(folder, path, buf_view(&folder->scratch));
}
