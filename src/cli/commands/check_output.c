#include "cli/commands/check.h"
#include "reports/check/verdict.h"
#include "reports/render/html.h"

#include <unistd.h>

static bool split_save(const char *value, struct str *format, struct str *path)
{
    str_cut(str_of(value), "=", format, path);
    return is_one_of(*format, CHECK_FORMATS) && path->len;
}

bool check_saves_are_valid(struct cli *cli, const struct check_output *output)
{
    struct str format, path;
    VEC_EACH (save, output->saves)
        if (!split_save(*save, &format, &path))
            cli_misuse(cli, "--save takes FORMAT=FILE with one of %s, not '%s'", CHECK_FORMATS,
                       *save);
    return !error_is_set(&cli->error);
}

static void render(struct doc doc, struct str format, const struct verdict *verdict,
                   const struct compared_runs *runs)
{
    if (str_is(format, "json")) {
        verdict_write_json(doc.out, verdict);
    } else if (str_is(format, "junit")) {
        verdict_write_junit(doc.out, verdict);
    } else if (str_is(format, "html")) {
        doc = html_begin_page(doc.out, "check");
        verdict_print(&doc, verdict, runs);
        html_end(&doc);
    } else if (str_is(format, "github")) {
        CLEANUP(pointer_free) char *here = getcwd(NULL, 0);
        verdict_write_github(doc.out, verdict, text_or(getenv("GITHUB_WORKSPACE"), here));
    } else {
        doc.markdown = str_is(format, "markdown");
        verdict_print(&doc, verdict, runs);
    }
}

/* To standard output if `path` is NULL. */
static void deliver(struct cli *cli, const char *path, struct str format,
                    const struct verdict *verdict, const struct compared_runs *runs)
{
    struct buf contents = {0};
    render(cli_output_begin(cli, path, &contents), format, verdict, runs);
    cli_output_end(cli, path, &contents);
}

enum outcome check_deliver(struct cli *cli, const struct check_output *output,
                           const struct verdict *verdict, const struct compared_runs *runs)
{
    deliver(cli, output->path, str_of(cli->format), verdict, runs);
    struct str format, path;
    VEC_EACH (value, output->saves)
        if (split_save(*value, &format, &path))
            deliver(cli, path.ptr, format, verdict, runs);
    if (error_is_set(&cli->error))
        return EXIT_TROUBLE;
    return verdict->regressions.count ? EXIT_CHECK_FAILED : EXIT_DONE;
}
