#include "cli/commands/check.h"
#include "reports/check/verdict.h"

#include <unistd.h>

static bool split_save(const char *value, struct str *format, struct str *path)
{
    str_cut(str_of(value), "=", format, path);
    return is_one_of(*format, CHECK_FORMATS) && path->len;
}

bool check_saves_are_valid(struct cli *cli, const struct settings *settings)
{
    struct str format, path;
    VEC_EACH (save, settings->saves)
        if (!split_save(*save, &format, &path))
            cli_misuse(cli, "--save takes FORMAT=FILE with one of %s, not '%s'", CHECK_FORMATS,
                       *save);
    return !error_is_set(&cli->error);
}

/* To standard output if `path` is NULL. */
static void deliver(struct cli *cli, const char *path, struct str format,
                    const struct verdict *verdict, const struct compared_runs *runs)
{
    struct doc doc = cli_output_begin(cli, path, format);
    CLEANUP(pointer_free) char *here = getcwd(NULL, 0);
    if (str_is(format, "json"))
        verdict_write_json(doc.out, verdict);
    else if (str_is(format, "junit"))
        verdict_write_junit(doc.out, verdict);
    else if (str_is(format, "github"))
        verdict_write_github(doc.out, verdict, text_or(getenv("GITHUB_WORKSPACE"), here));
    else
        verdict_print(&doc, verdict, runs);
    cli_output_end(cli, path, &doc);
}

enum outcome check_deliver(struct cli *cli, const struct settings *settings,
                           const struct verdict *verdict, const struct compared_runs *runs)
{
    deliver(cli, cli->output, str_of(cli->format), verdict, runs);
    struct str format, path;
    VEC_EACH (value, settings->saves)
        if (split_save(*value, &format, &path))
            deliver(cli, path.ptr, format, verdict, runs);
    if (error_is_set(&cli->error))
        return EXIT_TROUBLE;
    return verdict->regressions.count ? EXIT_CHECK_FAILED : EXIT_DONE;
}
