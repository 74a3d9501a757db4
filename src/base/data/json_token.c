#include "base/data/json_token.h"

#include "base/data/json_scan.h"

bool json_next_token(struct str *rest, struct json_token *token)
{
    for (; rest->len; *rest = str_skip(*rest, 1)) {
        *token = (struct json_token){TOKEN_DIGITS, str_head(*rest, 1), 0};
        if (str_starts(*rest, "\"")) {
            bool is_whole = json_take_value(rest, &token->text);
            token->kind = str_starts(str_trim(*rest), ":") ? TOKEN_KEY : TOKEN_STRING;
            return is_whole;
        }
        if (str_eat(rest, "[") || str_eat(rest, "]") || str_eat(rest, "{") || str_eat(rest, "}")) {
            token->kind = TOKEN_BRACKET;
            return true;
        }
        if (str_eat_digits(rest, &token->number))
            return true;
    }
    return false;
}
