/* Phrases that messages share, as strings of a pool. */
#ifndef PT2SCOPE_BASE_DATA_WORDING_H
#define PT2SCOPE_BASE_DATA_WORDING_H

#include "base/pool.h"

/* "+8.1%", or NULL if there is nothing to take a percentage of. */
const char *percent_change(struct pool *pool, double before, double after);

/* "4,320,000,000". */
const char *count_text(struct pool *pool, double count);

/* The items with `separator` between them. Those that are NULL are left out. */
const char *joined_text(struct pool *pool, const char *const *items, size_t count,
                        const char *separator);

/* "a, b, c, d, e and 2 more". */
const char *list_text(struct pool *pool, const text_vec *items);

/* "model.py:32", or as much of it as is known, or NULL. */
const char *short_place(struct pool *pool, const char *file, int64_t line);

/* The same with the whole path; and then with ": code". */
const char *long_place(struct pool *pool, const char *file, int64_t line);
const char *place_and_code(struct pool *pool, const char *file, int64_t line, const char *code);

/* The text with numbers, addresses and temporary names blanked out, as a key. */
const char *fold_variable_parts(struct pool *pool, struct str text);

#endif
