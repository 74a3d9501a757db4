#include "base/data/json_tree.h"

#include "base/buf.h"
#include "base/mem.h"

#include <pthread.h>
#include <strings.h>

void json_tree_setup(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = mem_alloc, .free_fn = free});
}

/* Whether `text` starts with the escape of a UTF-16 surrogate whose second digit is in `digits`. */
static bool is_surrogate(struct str text, const char *digits)
{
    return text.len >= 6 && strncasecmp(text.ptr, "\\ud", 3) == 0 && strchr(digits, text.ptr[3]);
}

/* Copies `text`, and replaces what Python writes but cJSON refuses or would cut a string at. */
static void add_standard_json(struct buf *out, struct str text)
{
    size_t copied = 0;
    bool quoted = false;
    for (size_t at = 0; at < text.len; at++) {
        struct str rest = str_skip(text, at);
        const char *replacement = NULL;
        if (*rest.ptr == '"') {
            quoted = !quoted;
        } else if (*rest.ptr != '\\') {
            if (!quoted && (str_eat(&rest, "NaN") || str_eat(&rest, "Infinity") ||
                            str_eat(&rest, "-Infinity")))
                replacement = "null";
        } else if (is_surrogate(rest, "89abAB") && is_surrogate(str_skip(rest, 6), "cdefCDEF")) {
            at += 11;
        } else if (is_surrogate(rest, "89abcdefABCDEF") || str_starts(rest, "\\u0000")) {
            rest = str_skip(rest, 6);
            replacement = "\\ufffd";
        } else {
            at++;
        }
        if (replacement) {
            buf_add(out, str_skip(str_head(text, at), copied));
            buf_puts(out, replacement);
            copied = text.len - rest.len;
            at = copied - 1;
        }
    }
    buf_add(out, str_skip(text, copied));
}

cJSON *json_parse(struct str text)
{
    /* cJSON records the position of an error in a global. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    CLEANUP(buf_free) struct buf standard = {0};
    add_standard_json(&standard, text);
    const char *terminated = buf_text(&standard);
    pthread_mutex_lock(&lock);
    cJSON *tree = cJSON_ParseWithLengthOpts(terminated, standard.len + 1, NULL, true);
    pthread_mutex_unlock(&lock);
    return tree;
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_get_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

int64_t json_to_count(const cJSON *json)
{
    double number = cJSON_GetNumberValue(json);
    int64_t whole = number >= 0x1p63 ? INT64_MAX : number >= 0 ? (int64_t)number : -1;
    return (double)whole == number ? whole : -1;
}
