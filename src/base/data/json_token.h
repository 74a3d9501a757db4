/* Reads JSON token by token, so that it may come in pieces, and be cut off or damaged. */
#ifndef PT2SCOPE_BASE_DATA_JSON_TOKEN_H
#define PT2SCOPE_BASE_DATA_JSON_TOKEN_H

#include "base/str.h"

struct json_token {
    enum {
        TOKEN_BRACKET,
        TOKEN_KEY,
        TOKEN_STRING,
        TOKEN_DIGITS,
    } kind;
    struct str text; /* of a bracket, or of a key or a string with its quotes */
    int64_t number;  /* that the digits give */
};

/* Takes the next token off `rest`, and skips anything else before it. False at the end, and at a
 * string that does not end in `rest`. */
bool json_next_token(struct str *rest, struct json_token *token);

#endif
