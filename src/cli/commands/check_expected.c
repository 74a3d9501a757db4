#include "analysis/gate/expected_counts.h"
#include "cli/commands/check.h"
#include "cli/destination.h"
#include "parsers/files/benchmark_counts.h"
#include "reports/check/verdict.h"

static bool update_file(struct cli *cli, struct verdict *verdict,
                        struct benchmark_count_file *expected, const benchmark_count_vec *results,
                        double margin)
{
    CLEANUP(buf_free) struct buf contents = {0};
    expected_update(&expected->rows, results, margin);
    benchmark_counts_write(&contents, &expected->rows);
    buf_puts(&contents, expected->last_comments);
    verdict_note(verdict, "Wrote the results to %s.", expected->name);
    return cli_save(cli, expected->name, buf_view(&contents), AS_UPDATE);
}

enum outcome check_expected(struct cli *cli, const struct settings *settings)
{
    const struct expected_options *options = &settings->expected;
    if (cli->paths.count != 1)
        cli_misuse(cli, "--expected takes one results CSV, and got %zu", cli->paths.count);
    if (options->update && text_equal(options->path, "-"))
        cli_misuse(cli, "--update needs a file for --expected, not standard input");
    if (error_is_set(&cli->error))
        return EXIT_TROUBLE;
    struct benchmark_count_file expected = {
        .name = options->path, .is_expected = true, .pool = cli->pool};
    struct benchmark_count_file results = {.name = cli->paths.items[0], .pool = cli->pool};
    VEC_PUSH(cli->inputs, expected.name);
    CLEANUP(verdict_free) struct verdict verdict = verdict_create(cli->pool, "expected");
    enum outcome outcome = EXIT_TROUBLE;
    if (benchmark_counts_load(&expected, &cli->error) &&
        benchmark_counts_load(&results, &cli->error)) {
        expected_judge(&verdict, &expected.rows, &results.rows, options);
        if (!options->update ||
            update_file(cli, &verdict, &expected, &results.rows, options->margin))
            outcome = check_deliver(cli, settings, &verdict, NULL);
    }
    VEC_FREE(expected.rows);
    VEC_FREE(results.rows);
    return outcome;
}
