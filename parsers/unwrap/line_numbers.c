/* Lines that `cat -n`, `grep -n`, a pager or a web page has numbered. */
#include "parsers/unwrap/filter.h"

struct line_numbers {
    struct filter filter;
    char separator[16];
};

/* Takes a number and the separator off `line`. An empty line may have lost its separator. */
static bool eat_number(struct str *line, const char *separator, int64_t *number)
{
    struct str rest = *line;
    while (str_eat(&rest, " "))
        continue;
    if (!str_eat_digits(&rest, number))
        return false;
    if (!str_eat(&rest, separator)) {
        if (!str_equal(str_trim(rest), str_trim(str_of(separator))))
            return false;
        rest.len = 0;
    }
    *line = rest;
    return true;
}

static void take_line(struct filter *filter, struct str line)
{
    eat_number(&line, ((struct line_numbers *)filter)->separator, &(int64_t){0});
    filter_pass(filter, line);
}

struct filter *line_numbers_open(const struct sample *sample)
{
    static const char pattern[] = "^ *\\d{1,9}(\\t| {0,3}(?:[:|.]|\u2502|\u2192) ?| {1,4})";
    struct match match;
    if (!parser_find(sample->parser, pattern, sample->line, &match))
        return NULL;
    struct line_numbers numbers = {.filter = {.take = take_line}};
    memcpy(numbers.separator, match.group[1].ptr, match.group[1].len);
    /* srun's labels are numbers too, but they repeat. */
    size_t numbered = 0, others = 0;
    int64_t previous = UNKNOWN, number;
    for (struct str rest = sample->text, line; str_next_line(&rest, &line);) {
        if (!eat_number(&line, numbers.separator, &number)) {
            others += str_trim(line).len > 0;
            continue;
        }
        if (number <= previous)
            return NULL;
        previous = number;
        numbered++;
    }
    /* Ranks that each print one line have rising labels, from 0. */
    if (numbered <= 4 * others || previous < (int64_t)numbered)
        return NULL;
    return MEM_COPY(numbers);
}
