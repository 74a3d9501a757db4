#include "cli/cli.h"

static void print_indented(struct buf *out, const char *lead, const char *lines)
{
    for (struct str rest = str_of(lines), line; str_next_line(&rest, &line);)
        buf_printf(out, "  %s%.*s\n", lead, STR_ARG(line));
}

static void print_options(struct buf *out, const struct option *table,
                          const struct command *command)
{
    enum {
        HELP_COLUMN = 27
    };
    for (const struct option *option = table; option->name; option++) {
        CLEANUP(pointer_free)
        char *names =
            text_format("%c%c%c --%s%s%s", option->letter ? '-' : ' ',
                        option->letter ? option->letter : ' ', option->letter ? ',' : ' ',
                        option->name, option->value ? " " : "", text_or(option->value, ""));
        bool lists_formats = command && text_equal(option->name, "format");
        buf_printf(out, "  %-*s %s%s%s", HELP_COLUMN, names, option->help,
                   lists_formats ? ": " : "", lists_formats ? command->formats : "");
        option_print_default(out, option);
        buf_putc(out, '\n');
    }
}

static void print_overview(struct buf *out)
{
    const struct command *usual = COMMANDS[0];
    buf_puts(out,
             "pt2scope says why a program under torch.compile is slow to start or slow in each\n"
             "step. It tries the fixes, and it fails CI when compiling gets worse.\n"
             "\nStart here:\n"
             "  pt2scope record -o logs --cold -- python train.py  # run it, keep its logs\n"
             "  pt2scope summary logs                              # why is it slow to start?\n"
             "  pt2scope logs                                      # the same, as a report\n"
             "  pt2scope record -o profiled --profile -- python train.py\n"
             "  pt2scope kernels profiled                          # why is a step slow?\n"
             "  pt2scope try -- python train.py                    # which changes help?\n"
             "  pt2scope check --baseline baseline.json --update logs  # save a baseline\n"
             "  pt2scope check --baseline baseline.json logs       # in CI: exit 1 if worse\n"
             "\nUsage:\n  pt2scope [COMMAND] [OPTIONS] PATH...\n"
             "\nPATH is a log, a directory, an archive, a saved summary, or - for standard input.\n"
             "\nCommands:\n");
    buf_printf(out, "  %-9s %s (default)\n", usual->name, usual->summary);
    for (size_t i = 1; COMMANDS[i]; i++)
        buf_printf(out, "  %-9s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    buf_printf(out, "\nMain options of %s:\n", usual->name);
    print_options(out, usual->options[0], NULL);
    buf_puts(out, "\nOptions of every command (`try` has none of the first four):\n");
    print_options(out, LOG_OPTIONS, NULL);
    print_options(out, COMMON_OPTIONS, NULL);
    buf_puts(out, "\nExit codes: 0 done, 1 a check failed, 2 the job could not be done.\n"
                  "`pt2scope COMMAND --help` has all of a command's options, with examples.\n");
}

void help_print(struct buf *out, const struct command *command)
{
    if (!command) {
        print_overview(out);
        return;
    }
    CLEANUP(pointer_free) char *lead = text_format("pt2scope %s ", command->name);
    buf_printf(out, "%s\n\nUsage:\n", command->description);
    print_indented(out, lead, command->usage);
    buf_puts(out, "\nOptions:\n");
    for (size_t i = 0; command->options[i]; i++)
        print_options(out, command->options[i], command);
    if (!command->refuses_log_options)
        print_options(out, LOG_OPTIONS, command);
    print_options(out, COMMON_OPTIONS, command);
    buf_puts(out, "\nExamples:\n");
    print_indented(out, "", command->examples);
}
