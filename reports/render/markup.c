#include "reports/render/markup.h"

#include "base/utf8.h"

static bool is_plain(char c)
{
    return (c >= ' ' && c < 0x7f && c != '&' && c != '<' && c != '>' && c != '"' && c != '\'') ||
           c == '\n' || c == '\t' || c == '\r';
}

void markup_escape(struct buf *out, struct str text)
{
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain(text.ptr[plain]))
            plain++;
        buf_add(out, str_head(text, plain));
        text = str_skip(text, plain);
        if (!text.len)
            break;
        uint32_t code = utf8_next(&text);
        const char *entity = code == '&'    ? "&amp;"
                             : code == '<'  ? "&lt;"
                             : code == '>'  ? "&gt;"
                             : code == '"'  ? "&quot;"
                             : code == '\'' ? "&#39;"
                                            : NULL;
        if (entity)
            buf_puts(out, entity);
        else
            utf8_put(out,
                     code < 0xa0 || code == 0xfffe || code == 0xffff ? UTF8_REPLACEMENT : code);
    }
}
