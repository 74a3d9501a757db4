#include "reports/render/markup.h"

#include "base/utf8.h"

/* Bit c is set if the character c, which is below 64, is plain. */
#define BIT(c) (UINT64_C(1) << (c))
static const uint64_t PLAIN_BELOW_64 = (~(BIT(' ') - 1) | BIT('\n') | BIT('\t') | BIT('\r')) &
                                       ~(BIT('&') | BIT('<') | BIT('>') | BIT('"') | BIT('\''));

static bool is_plain(char c)
{
    unsigned char byte = (unsigned char)c;
    return byte < 64 ? PLAIN_BELOW_64 >> byte & 1 : byte < 0x7f;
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
