#include "base/utf8.h"

#include "base/bytes.h"
#include "base/mem.h"

static bool is_surrogate(uint32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

uint32_t utf8_next(struct str *rest)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)rest->ptr;
    size_t available = rest->len;
    *rest = str_skip(*rest, 1);
    if (bytes[0] < 0x80)
        return bytes[0];

    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > available)
        return UTF8_REPLACEMENT;
    uint32_t code = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < smallest[length] || code > 0x10ffff || is_surrogate(code))
        return UTF8_REPLACEMENT;
    *rest = str_skip(*rest, length - 1);
    return code;
}

void utf8_put(struct buf *out, uint32_t code)
{
    if (code == 0 || is_surrogate(code))
        code = UTF8_REPLACEMENT;
    if (code < 0x80) {
        buf_putc(out, (char)code);
        return;
    }
    int tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    buf_putc(out, (char)(0xff80u >> tail | code >> 6 * tail));
    while (tail--)
        buf_putc(out, (char)(0x80 | (code >> 6 * tail & 0x3f)));
}

bool utf8_is_clean(struct str bytes)
{
    while (bytes.len) {
        if ((signed char)bytes.ptr[0] > 0) {
            bool is_plain = bytes.len >= BYTE_QUARTER && !quarter_unprintable(bytes.ptr);
            bytes = str_skip(bytes, is_plain ? BYTE_QUARTER : 1);
            continue;
        }
        size_t before = bytes.len;
        uint32_t code = utf8_next(&bytes);
        if (code == 0 || (code == UTF8_REPLACEMENT && before - bytes.len == 1))
            return false;
    }
    return true;
}

/* wcwidth() would depend on the locale, and so would the alignment of piped output. */
size_t utf8_code_width(uint32_t code)
{
    static const struct {
        uint32_t first, last;
        size_t width;
    } ranges[] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},   {0xff00, 0xff60, 2},
        {0xffe0, 0xffe6, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

size_t utf8_width(struct str text)
{
    size_t width = 0;
    while (text.len)
        width += utf8_code_width(utf8_next(&text));
    return width;
}
