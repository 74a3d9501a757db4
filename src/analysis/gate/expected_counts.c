#include "analysis/gate/expected_counts.h"

#include "base/map.h"

#include <math.h>

static struct map index_rows(const benchmark_count_vec *rows)
{
    struct map index = {0};
    VEC_EACH (row, *rows)
        map_index(&index, MAP_KEYS(row->name, row->metric));
    return index;
}

static struct benchmark_count *find_row(const benchmark_count_vec *rows, const struct map *index,
                                        const struct benchmark_count *like)
{
    int64_t found = map_get(index, MAP_KEYS(like->name, like->metric));
    return found < 0 ? NULL : &rows->items[found];
}

static void judge_row(struct verdict *verdict, const struct benchmark_count *row,
                      const struct benchmark_count *result, const struct expected_options *options)
{
    struct pool *pool = verdict->pool;
    const char *label = pool_format(pool, "%s %s", row->name, row->metric);
    /* The bounds pass, even where the product rounds to just under a whole number. */
    double slack = floor(row->value * row->margin * (1 + 1e-14));
    double current = result ? result->value : NAN;
    struct change change = {.scope = OF_BENCHMARK,
                            .function = row->name,
                            .file = options->path,
                            .line = row->line,
                            .baseline = row->value,
                            .current = current};
    verdict_measure(verdict, row->metric, label, row->value, current, row->value + slack);
    if (!result) {
        change.reason = "missing";
        change.message = pool_format(pool, "%s has no result; run it, or remove its row", label);
        verdict_regress(verdict, change);
        return;
    }
    if (fabs(current - row->value) <= slack)
        return;
    bool is_win = current < row->value;
    change.reason = is_win ? "below-margin" : "above-margin";
    change.message = pool_format(pool, "%s went from %s to %s (%s), %s its margin of %g%%%s", label,
                                 count_text(pool, row->value), count_text(pool, current),
                                 text_or(percent_change(pool, row->value, current), "new"),
                                 is_win ? "below" : "above", row->margin * 100,
                                 is_win ? "; record the win with --update" : "");
    VEC_LAST(verdict->measures)->result = options->update ? CHECK_UPDATED : CHECK_BETTER;
    if (options->update)
        return;
    if (is_win && options->allow_wins)
        verdict_improve(verdict, change);
    else
        verdict_regress(verdict, change);
}

void expected_judge(struct verdict *verdict, const benchmark_count_vec *expected,
                    const benchmark_count_vec *results, const struct expected_options *options)
{
    CLEANUP(map_free) struct map rows = index_rows(expected), found = index_rows(results);
    VEC_EACH (row, *expected)
        judge_row(verdict, row, find_row(results, &found, row), options);
    VEC_EACH (result, *results)
        if (!find_row(expected, &rows, result))
            verdict_warn(verdict, "%s %s had no expected value%s.", result->name, result->metric,
                         options->update ? ", and has one now" : "; --update adds one");
}

void expected_update(benchmark_count_vec *expected, const benchmark_count_vec *results,
                     double margin)
{
    CLEANUP(map_free) struct map rows = index_rows(expected);
    VEC_EACH (result, *results) {
        struct benchmark_count *row = find_row(expected, &rows, result);
        if (row)
            row->value = result->value;
        else
            VEC_PUSH(*expected, (struct benchmark_count){result->name, result->metric,
                                                         result->value, margin, 0, NULL});
    }
}
