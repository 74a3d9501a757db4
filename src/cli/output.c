/* Where a command's results and complaints go, and how they look there. */
#include "cli/destination.h"
#include "reports/render/html.h"
#include "reports/render/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
    return *text_or(getenv(variable), "") != '\0';
}

static bool locale_is_utf8(void)
{
    const char *locale = is_set("LC_ALL")     ? getenv("LC_ALL")
                         : is_set("LC_CTYPE") ? getenv("LC_CTYPE")
                                              : getenv("LANG");
    return locale && (strcasestr(locale, "utf-8") || strcasestr(locale, "utf8"));
}

struct doc cli_doc(const struct cli *cli, struct buf *out)
{
    struct winsize window = {0};
    bool on_terminal = isatty(out->fd);
    if (on_terminal && ioctl(out->fd, TIOCGWINSZ, &window) != 0)
        window.ws_col = 0;
    bool suits_colour = on_terminal && !is_set("NO_COLOR") && !text_equal(getenv("TERM"), "dumb");
    return (struct doc){
        .render = render_text,
        .out = out,
        .markdown = cli_format_is(cli, "markdown"),
        .colour =
            text_equal(cli->colour, "always") || (text_equal(cli->colour, "auto") && suits_colour),
        .unicode = locale_is_utf8(),
        .width = window.ws_col,
    };
}

struct doc cli_output_begin(struct cli *cli, const char *path, struct str format)
{
    struct doc doc =
        path ? (struct doc){.render = render_text, .out = &cli->held, .unicode = true} : cli->doc;
    doc.markdown = str_is(format, "markdown");
    return str_is(format, "html") ? html_begin_page(doc.out, cli->command->name) : doc;
}

void cli_output_end(struct cli *cli, const char *path, struct doc *doc)
{
    if (doc->is_page)
        html_end(doc);
    if (path)
        cli_save(cli, path, buf_view(&cli->held), AS_OUTPUT);
    buf_free(&cli->held);
}

void cli_complain(const char *format, ...)
{
    CLEANUP(buf_free) struct buf raw = {0}, line = buf_to_fd(STDERR_FILENO);
    va_list args;
    va_start(args, format);
    buf_vprintf(&raw, format, args);
    va_end(args);
    buf_puts(&line, "pt2scope: ");
    terminal_escape(&line, buf_view(&raw));
    buf_putc(&line, '\n');
    buf_flush(&line);
}
