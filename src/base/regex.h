/*
 * PCRE2 matching on bytes. A `struct regexes` compiles each pattern on first use and belongs to
 * one thread. A zeroed one is ready.
 */
#ifndef PT2SCOPE_BASE_REGEX_H
#define PT2SCOPE_BASE_REGEX_H

#include "base/error.h"
#include "base/vec.h"

enum {
    REGEX_GROUPS = 12
};

/* Group 0 is the whole match. A group that took no part is empty. */
struct match {
    struct str group[REGEX_GROUPS];
    struct str before, after; /* the rest of the subject */
};

struct regexes {
    VEC(struct compiled_regex) compiled;
    size_t latest;
};

/* Patterns are told apart by address, so `pattern` must outlive `regexes`. It must be valid.
 * `match` may be NULL. */
bool regex_find(struct regexes *regexes, const char *pattern, struct str subject,
                struct match *match);

/* Takes the next match, and all before it, off `rest`. The pattern must not match empty text. */
bool regex_next(struct regexes *regexes, const char *pattern, struct str *rest,
                struct match *match);

/* A row of a table that tells kinds of text apart. The table ends with a zeroed row. */
struct regex_kind {
    const char *pattern;
    int kind;
};

/* The kind of the first row that matches, else 0. */
int regex_classify(struct regexes *regexes, const struct regex_kind *rows, struct str subject);

/* For a pattern that a user gave. */
bool regex_is_valid(const char *pattern, struct error *error);

void regexes_free(struct regexes *regexes);

#endif
