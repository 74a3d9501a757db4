#include "trial/results/printed.h"

#include "base/regex.h"
#include "parsers/text/secrets.h"

#include <inttypes.h>

enum {
    LONGEST_LINE = 4096, /* that is compared */
    LONGEST_WARNING = 40 /* in lines */
};

#define RANK "^(?:\\[\\w+\\]: ?)?"
#define TIME_UNIT                                                                                  \
    "(?:[mnu]|\xc2\xb5|\xce\xbc)?s|secs?|(?:milli|micro)?seconds?|m|mins?|minutes?|h|hours?"

static const char COLOR[] = "\\x1b\\[[0-9;?]*[A-Za-z]";
static const char PROGRESS_BAR[] =
    "\\d%\\||\\d ?(?:it/s|s/it)\\b|\\[[=#>. -]{10,}\\]|(?:\xe2\x94\x81|\xe2\x96\x88){3}";
/* A fix is meant to make these go away. */
static const char PYTORCH_LOG[] = RANK
    "(?:[VDIWEC]\\d{4} [\\d:.]+ +\\d+ \\S*torch/|\\[[IWE]\\d{3,4} [\\d:.]+ \\w+\\.\\w+:\\d+\\]|"
    "(?:SingleProcess |SubProcess )?AUTOTUNE |Autotune Choices|\\{\"num_choices\"|"
    "(?:strides|dtypes): |  \\S+ [\\d.]+ ms [\\d.]+%|skipping cudagraphs)";
/* Lightning words its advice so, and gives some of it only to a module that is compiled whole. */
static const char LIBRARY_ADVICE[] =
    RANK "\\S*/(?:site|dist)-packages/\\S+:\\d+: (?!\\w*Warning: )";
static const char WARNING[] = RANK "(\\S+):\\d+: (\\w*Warning: .*)";
static const char SOURCE_LINE[] = RANK "  \\S";
/* A warning that names its caller can be put down to one of PyTorch's wrappers. */
static const char PYTORCH_FILE[] =
    "/torch/(?!_dynamo/(?:eval_frame|external_utils)|nn/modules/module)";
static const char DURATION[] = "\\d ?(?:" TIME_UNIT ")\\b(?![/=:])";
/* The rows that a tensor is printed in depend on the width of its numbers. */
static const char TENSOR_ROW[] =
    "^\\s+(?:[-+\\d\\s.,e\\[\\]]*[,\\])]|(?:grad_fn|device|dtype)=.*)[\\s)]*$";
/* Paths, temporary names, and every word with a digit in it, with its unit. */
static const char VARIABLE_PART[] =
    ",?\\s*grad_fn=<[^>]*>\\)?|_orig_mod\\.|[^\\s/'\"=(]*+/[^\\s'\",)]*|\\btmp\\w{6,}|"
    "[-+]?\\b[^\\W\\d]*+\\d[\\w.:+-]*(?: ?(?:" TIME_UNIT "|[kKMGT]i?B)\\b)?";

/* Appends the text without the pattern's matches. */
static void add_without(struct buf *out, struct regexes *regexes, const char *pattern,
                        struct str text)
{
    for (struct match match; regex_next(regexes, pattern, &text, &match);)
        buf_add(out, match.before);
    buf_add(out, text);
}

/* Only letters are left, since padding and punctuation go with the numbers. */
static const char *key_of(struct pool *pool, struct regexes *regexes, struct str line)
{
    CLEANUP(buf_free) struct buf words = {0}, key = {0};
    add_without(&words, regexes, VARIABLE_PART, line);
    add_without(&key, regexes, "[[:space:][:punct:]]+", buf_view(&words));
    return pool_text(pool, buf_view(&key));
}

/* Takes the rest of a warning off the text: further lines of its message, and its source line. */
static void skip_warning(struct regexes *regexes, struct str *text)
{
    struct str rest = *text, line;
    for (int i = 0; i < LONGEST_WARNING && str_next_line(&rest, &line); i++) {
        if (regex_find(regexes, WARNING, line, NULL))
            return;
        if (regex_find(regexes, SOURCE_LINE, line, NULL)) {
            *text = rest;
            return;
        }
    }
}

static void add_line(struct printed *printed, struct pool *pool, struct regexes *regexes,
                     struct str line, struct str *rest)
{
    struct match warning;
    bool is_warning = regex_find(regexes, WARNING, line, &warning);
    const char *key = key_of(pool, regexes, is_warning ? warning.group[2] : line);
    struct printed_line *entry = KEYED_ENTRY(printed->lines, str_of(key), {.key = key});
    entry->count++;
    if (is_warning)
        skip_warning(regexes, rest);
    if (is_warning && regex_find(regexes, PYTORCH_FILE, warning.group[1], NULL))
        return;
    if (!entry->example)
        entry->example = pool_text(pool, str_trim(is_warning ? warning.group[2] : line));
    /* Each compile makes Python forget the warnings that it has shown, and the number of lines that
     * give a time can depend on the time. */
    entry->owed = is_warning || regex_find(regexes, DURATION, line, NULL) ? MAX(entry->owed, 1)
                                                                          : entry->owed + 1;
}

void printed_read(struct printed *printed, struct pool *pool, struct str text)
{
    CLEANUP(regexes_free) struct regexes regexes = {0};
    CLEANUP(buf_free) struct buf plain = {0};
    for (struct str raw; str_next_line(&text, &raw); plain.len = 0) {
        /* What follows a bar that was wiped is a line of its own. */
        const char *restart = raw.len ? memrchr(raw.ptr, '\r', raw.len) : NULL;
        raw = restart ? str_skip(raw, (size_t)(restart + 1 - raw.ptr)) : raw;
        add_without(&plain, &regexes, COLOR, str_head(raw, LONGEST_LINE));
        struct str line = buf_view(&plain);
        if (str_trim(line).len && !regex_find(&regexes, PROGRESS_BAR, line, NULL) &&
            !regex_find(&regexes, PYTORCH_LOG, line, NULL) &&
            !regex_find(&regexes, LIBRARY_ADVICE, line, NULL) &&
            !regex_find(&regexes, TENSOR_ROW, line, NULL))
            add_line(printed, pool, &regexes, line, &text);
    }
}

static struct printed_line find(const struct printed *printed, const char *key)
{
    const struct printed_line *line = KEYED_FIND(printed->lines, str_of(key));
    return line ? *line : (struct printed_line){0};
}

const char *printed_loss(struct pool *pool, const struct texts *command,
                         const struct printed *first, const struct printed *repeat,
                         const struct printed *changed)
{
    VEC_EACH (line, first->lines) {
        int64_t again = repeat ? find(repeat, line->key).owed : line->owed;
        /* If the program varies the number by itself, it only has to print one. */
        int64_t owed = again == line->owed ? again : MIN(MIN(again, line->owed), 1);
        int64_t count = find(changed, line->key).count;
        if (count >= owed)
            continue;
        const char *shown = secrets_mask_output(pool, command, line->example);
        if (line->count == 1)
            return pool_format(pool, "the line \"%.200s\"", shown);
        return pool_format(pool, "%" PRId64 " of %" PRId64 " lines like \"%.200s\"",
                           line->count - count, line->count, shown);
    }
    return NULL;
}
