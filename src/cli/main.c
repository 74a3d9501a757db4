#include "base/data/json_tree.h"
#include "base/system/files.h"
#include "cli/cli.h"
#include "input/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

static enum outcome dispatch(struct cli *cli, char **arguments)
{
    if (!cli_parse(cli, arguments))
        return EXIT_TROUBLE;
    if (cli->help)
        help_print(&cli->out, cli->command_named ? cli->command : NULL);
    else if (cli->version)
        buf_printf(&cli->out, "pt2scope " PT2SCOPE_VERSION "%s\n",
                   archive_is_supported() ? "" : " (without libarchive)");
    else
        return cli->command->run(cli);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    /* A closed stream must fail to write, rather than lead into the next file that is opened. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    /* Both then show as a failed write, which is handled below. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* libarchive gives the names of members in the encoding of the locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    json_tree_setup();

    CLEANUP(cli_free) struct cli cli = {.pool = pool_create(), .out = buf_to_fd(STDOUT_FILENO)};
    enum outcome outcome = dispatch(&cli, argv + (argc > 0));
    int write_error = buf_flush(&cli.out);
    if (write_error && write_error != EPIPE) {
        file_write_failed(&cli.error, "standard output", write_error);
        outcome = EXIT_TROUBLE;
    }
    if (error_is_set(&cli.error))
        cli_complain("%s", cli.error.message);

    return (int)outcome;
}
