/* A command-line option: one row gives its name, its help, its default and the member it sets. */
#ifndef PT2SCOPE_CLI_OPTION_H
#define PT2SCOPE_CLI_OPTION_H

#include "base/error.h"
#include "base/pool.h"

/* The type of the member. Without a default, a count starts as UNKNOWN and a number as NaN. */
enum option_type {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char *: the last value given */
    OPTION_TEXTS,  /* text_vec: every value given */
    OPTION_COUNT,  /* int64_t */
    OPTION_NUMBER, /* double */
};

/* The members are in the order of a line of help, in which rows give them. */
struct option {        /* NOLINT(clang-analyzer-optin.performance.Padding) */
    const char *name;  /* without dashes */
    char letter;       /* or 0 */
    const char *value; /* its name in help, or NULL for a flag */
    const char *help;
    size_t offset;
    bool is_shared; /* the member is in struct cli, and not in the command's settings */
    enum option_type type;
    const void *preset; /* points to the default, of the member's type; or NULL */
    double least, most; /* of a count or a number, as typed; `most` of 0 means INT32_MAX */
    bool is_percent;    /* typed as a percentage, and stored as a fraction */
};

/* Follows the help in a row: {"warm", 0, NULL, "measure a second start", SETS(warm)}. The member is
 * of the command's `struct settings`, of struct cli, or of any struct that serves as settings. */
#define SETS(member) SETS_IN(struct settings, member)
#define SETS_SHARED(member) .is_shared = true, SETS_IN(struct cli, member)
/* clang-format off */
#define SETS_IN(owner, member)                                                                     \
    .offset = offsetof(owner, member),                                                             \
    .type = _Generic(((owner *)0)->member, bool: OPTION_FLAG, const char *: OPTION_TEXT,           \
                     text_vec: OPTION_TEXTS, int64_t: OPTION_COUNT, double: OPTION_NUMBER)
/* clang-format on */

/* A table of options ends with a zeroed row, and a list of tables with NULL. */
#define OPTION_TABLES(...) ((const struct option *const[]){__VA_ARGS__, NULL})

void option_reset(const struct option *option, void *member);

/* False, with the error set, if the text is no value for this option. */
bool option_set(const struct option *option, void *member, const char *text, struct error *error);

/* Appends " (default: 5)" if the option has a default. */
void option_print_default(struct buf *out, const struct option *option);

#endif
