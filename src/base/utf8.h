/* Decoding that never fails: each byte that is not part of valid UTF-8 reads as U+FFFD. */
#ifndef PT2SCOPE_BASE_UTF8_H
#define PT2SCOPE_BASE_UTF8_H

#include "base/buf.h"

enum {
    UTF8_REPLACEMENT = 0xfffd
};

/* Takes one code point off a view that is not empty. */
uint32_t utf8_next(struct str *rest);

/* Surrogates and NUL are written as U+FFFD, so the result is always a valid C string. */
void utf8_put(struct buf *out, uint32_t code);

/* Whether the bytes are valid UTF-8 with no NUL. */
bool utf8_is_clean(struct str bytes);

/* Terminal columns. */
size_t utf8_code_width(uint32_t code);
size_t utf8_width(struct str text);

#endif
