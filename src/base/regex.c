#include "base/regex.h"

#include <assert.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Most files match a pattern on a few short texts only, which would not repay the JIT compiler.
 * Work is counted in bytes of text. */
enum {
    WORK_PER_USE = 128,
    WORK_BEFORE_JIT = 48 * WORK_PER_USE,
};

struct compiled_regex {
    const char *pattern;
    pcre2_code *code;
    pcre2_match_data *found;
    size_t work;
    bool has_jit;
};

static pcre2_code *compile(const char *pattern, struct error *error)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &problem, &offset, NULL);
    if (!code) {
        if (problem == PCRE2_ERROR_HEAP_FAILED)
            mem_exhausted();
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(problem, reason, sizeof reason);
        error_set(error, "'%s' is not a valid PCRE2 pattern: %s at offset %zu", pattern,
                  (const char *)reason, (size_t)offset);
    }
    return code;
}

bool regex_is_valid(const char *pattern, struct error *error)
{
    pcre2_code *code = compile(pattern, error);
    bool valid = code != NULL;
    pcre2_code_free(code);
    return valid;
}

/* Callers try tables of patterns in order, so the search starts at the one that was used last. */
static struct compiled_regex *lookup(struct regexes *regexes, const char *pattern)
{
    for (size_t left = regexes->compiled.count, at = regexes->latest; left--;) {
        if (regexes->compiled.items[at].pattern == pattern)
            return &regexes->compiled.items[regexes->latest = at];
        at = at + 1 < regexes->compiled.count ? at + 1 : 0;
    }
    struct error error = {0};
    struct compiled_regex *regex = VEC_ADD(regexes->compiled);
    regex->pattern = pattern;
    regex->code = compile(pattern, &error);
    assert(regex->code);
    regex->found = pcre2_match_data_create(REGEX_GROUPS, NULL);
    if (!regex->found)
        mem_exhausted();
    return regex;
}

bool regex_find(struct regexes *regexes, const char *pattern, struct str subject,
                struct match *match)
{
    struct compiled_regex *regex = lookup(regexes, pattern);
    if (regex->work < WORK_BEFORE_JIT) {
        regex->work += WORK_PER_USE + subject.len;
        regex->has_jit = regex->work >= WORK_BEFORE_JIT &&
                         pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    }
    PCRE2_SPTR bytes = (PCRE2_SPTR)(subject.ptr ? subject.ptr : "");
    int groups = (regex->has_jit ? pcre2_jit_match : pcre2_match)(regex->code, bytes, subject.len,
                                                                  0, 0, regex->found, NULL);
    if (groups == PCRE2_ERROR_JIT_STACKLIMIT)
        groups = pcre2_match(regex->code, bytes, subject.len, 0, PCRE2_NO_JIT, regex->found, NULL);
    if (groups == PCRE2_ERROR_NOMEMORY)
        mem_exhausted();
    if (groups < 0 || !match)
        return groups >= 0;

    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(regex->found);
    size_t filled = groups ? (size_t)groups : REGEX_GROUPS;
    for (size_t i = 0; i < REGEX_GROUPS; i++) {
        bool took_part = i < filled && bounds[2 * i] != PCRE2_UNSET;
        match->group[i] =
            took_part ? str_skip(str_head(subject, bounds[2 * i + 1]), bounds[2 * i]) : str_of("");
    }
    match->before = str_head(subject, bounds[0]);
    match->after = str_skip(subject, bounds[1]);
    return true;
}

bool regex_next(struct regexes *regexes, const char *pattern, struct str *rest, struct match *match)
{
    if (!regex_find(regexes, pattern, *rest, match))
        return false;
    *rest = match->after;
    return true;
}

int regex_classify(struct regexes *regexes, const struct regex_kind *rows, struct str subject)
{
    while (rows->pattern && !regex_find(regexes, rows->pattern, subject, NULL))
        rows++;
    return rows->kind;
}

void regexes_free(struct regexes *regexes)
{
    VEC_EACH (regex, regexes->compiled) {
        pcre2_match_data_free(regex->found);
        pcre2_code_free(regex->code);
    }
    VEC_FREE(regexes->compiled);
    regexes->latest = 0;
}
