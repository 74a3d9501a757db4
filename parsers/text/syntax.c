#include "parsers/text/syntax.h"

#include "base/bytes.h"

#include <ctype.h>

static int nesting(char c)
{
    return (c == '(' || c == '[') - (c == ')' || c == ']');
}

/* The index of the first comma outside brackets. With `ends_at_bracket`, that of the bracket which
 * closes the first. The text's length if there is none. */
static inline size_t find_end(struct str text, bool ends_at_bracket)
{
    int64_t depth = 0;
    for (size_t start = 0; start < text.len; start += BYTE_QUARTER) {
        const char *at = text.ptr + start;
        size_t left = text.len - start;
        uint64_t marks = left < BYTE_QUARTER ? (UINT64_C(1) << left) - 1
                                             : quarter_matches_any(at, "()[]") |
                                                   (ends_at_bracket ? 0 : quarter_matches(at, ','));
        for (; marks; marks &= marks - 1) {
            size_t offset = (size_t)__builtin_ctzll(marks);
            depth += nesting(at[offset]);
            if (ends_at_bracket ? depth == 0 : depth <= 0 && at[offset] == ',')
                return start + offset;
        }
    }
    return text.len;
}

bool list_next(struct str *rest, struct str *item)
{
    size_t end = find_end(*rest, false);
    struct str first = str_trim(str_head(*rest, end));
    if (!first.len && end == rest->len)
        return false;
    *item = first;
    *rest = str_skip(*rest, end + 1);
    return true;
}

struct str list_item(struct str list, size_t index)
{
    for (struct str item; list_next(&list, &item);)
        if (!index--)
            return item;
    return str_of("");
}

bool take_bracketed(struct str *rest, struct str *inside)
{
    size_t end = rest->len && nesting(rest->ptr[0]) > 0 ? find_end(*rest, true) : rest->len;
    if (end == rest->len)
        return false;
    *inside = str_skip(str_head(*rest, end), 1);
    *rest = str_skip(*rest, end + 1);
    return true;
}

struct str unbracketed(struct str text)
{
    struct str inside;
    return take_bracketed(&text, &inside) ? inside : str_of("");
}

struct str leading_name(struct str text)
{
    size_t end = 0;
    for (; end + BYTE_QUARTER <= text.len; end += BYTE_QUARTER) {
        const char *at = text.ptr + end;
        uint64_t in_name = quarter_within(at, 'a', 'z') | quarter_within(at, 'A', 'Z') |
                           quarter_within(at, '0', '9') | quarter_matches_any(at, "_.");
        size_t length = (size_t)__builtin_ctzll(~in_name);
        if (length < BYTE_QUARTER)
            return str_head(text, end + length);
    }
    while (end < text.len &&
           (isalnum((unsigned char)text.ptr[end]) || text.ptr[end] == '_' || text.ptr[end] == '.'))
        end++;
    return str_head(text, end);
}

struct str last_part(struct str text, const char *separator)
{
    while (str_contains(text, separator))
        text = str_after(text, separator);
    return text;
}
