#include "reports/format/doc.h"

#include "base/utf8.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    INDENT = 2,
    DETAIL_INDENT = 6,
    GAP = 2,
    BAR_CELLS = 16,
    NARROWEST = 12
};

struct doc_cell {
    char *text;
    enum doc_style style;
};

/* Bidirectional overrides can make a line read as something that it is not. */
static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void terminal_escape(struct buf *out, struct str text)
{
    while (text.len) {
        uint32_t code = utf8_next(&text);
        /* CI services obey ##[command] and ##vso[command] anywhere in a line of a job's log. */
        bool starts_command = code == '#' && (str_starts(text, "#[") || str_starts(text, "#vso["));
        if (code == '\n' || code == '\t')
            buf_putc(out, ' ');
        else if (is_control(code) || starts_command)
            buf_printf(out, code < 0x80 ? "\\x%02" PRIx32 : "\\u%04" PRIx32, code);
        else
            utf8_put(out, code);
    }
}

/* Whether the character would start a list, underline a heading or make a bare address a link. */
static bool is_markdown_here(struct str text, size_t at)
{
    struct str before = str_trim(str_head(text, at)), rest = str_skip(text, at);
    bool ends_word = rest.len == 1 || rest.ptr[1] == ' ';
    int64_t number;
    if (!before.len && strchr("+-=", *rest.ptr))
        return ends_word || rest.ptr[1] == *rest.ptr;
    if (strchr(".)", *rest.ptr))
        return str_ends(before, "www") || (ends_word && str_to_int(before, &number));
    return str_starts(rest, "://");
}

/* An underscore between letters or digits cannot start emphasis, and names are full of them. */
static void put_markdown(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        bool inside_word = i && i + 1 < text.len && isalnum((unsigned char)text.ptr[i - 1]) &&
                           isalnum((unsigned char)text.ptr[i + 1]);
        if (c == '<' || c == '>' || c == '&') {
            buf_puts(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*[]|~#$@", c) || (c == '_' && !inside_word) || is_markdown_here(text, i))
            buf_putc(out, '\\');
        buf_putc(out, c);
    }
}

/* `text` has been through terminal_escape(). */
static void put_styled(struct doc *doc, enum doc_style style, struct str text)
{
    static const char *const codes[] = {"", "1", "2", "32", "33", "31", "36"};
    if (doc->markdown)
        text = str_trim(text); /* an indent would start a block of code */
    bool bold = doc->markdown && (style == STYLE_STRONG || style == STYLE_BAD) && text.len;
    bool coloured = !doc->markdown && doc->colour && style != STYLE_PLAIN && text.len;
    if (coloured)
        buf_printf(doc->out, "\033[%sm", codes[style]);
    buf_puts(doc->out, bold ? "**" : "");
    /* GitHub obeys a line of a job's log that starts with two colons, even an indented one. */
    if (str_starts(str_trim(text), "::")) {
        buf_puts(doc->out, doc->markdown ? "&#58;" : "\\x3a");
        text = str_after(text, ":");
    }
    if (doc->markdown)
        put_markdown(doc->out, text);
    else
        buf_add(doc->out, text);
    buf_puts(doc->out, bold ? "**" : coloured ? "\033[0m" : "");
}

static struct str head_of_width(struct str text, size_t width)
{
    struct str rest = text;
    for (size_t used = 0; rest.len;) {
        struct str next = rest;
        used += utf8_code_width(utf8_next(&next));
        if (used > width)
            break;
        rest = next;
    }
    return str_head(text, text.len - rest.len);
}

/* Returns the columns used. */
static size_t put_cut(struct doc *doc, enum doc_style style, struct str text, size_t width)
{
    const char *mark = doc->unicode ? "…" : "~";
    bool fits = utf8_width(text) <= width;
    struct str shown = fits ? text : head_of_width(text, width - 1);
    put_styled(doc, style, shown);
    buf_puts(doc->out, fits ? "" : mark);
    return utf8_width(shown) + !fits;
}

static void put_wrapped(struct doc *doc, enum doc_style style, const char *raw, size_t column,
                        size_t indent, size_t max_lines)
{
    struct buf escaped = {0};
    terminal_escape(&escaped, str_of(raw));
    struct str rest = buf_view(&escaped);
    bool wraps = doc->width && !doc->markdown;
    for (size_t line = 1;; line++, column = indent) {
        size_t room = wraps ? MAX(doc->width, column + NARROWEST) - column : SIZE_MAX;
        struct str piece = head_of_width(rest, room);
        if (piece.len == rest.len || line == max_lines) {
            put_cut(doc, style, rest, room);
            break;
        }
        const char *space = memrchr(rest.ptr, ' ', piece.len + 1);
        if (space && (size_t)(space - rest.ptr) > piece.len / 2)
            piece.len = (size_t)(space - rest.ptr);
        put_styled(doc, style, piece);
        buf_putc(doc->out, '\n');
        buf_repeat(doc->out, " ", indent);
        rest = str_trim(str_skip(rest, piece.len));
    }
    buf_putc(doc->out, '\n');
    buf_free(&escaped);
}

static void start_block(struct doc *doc, bool is_list, bool spaced)
{
    if (doc->started && (spaced || (doc->markdown && !(is_list && doc->in_list))))
        buf_putc(doc->out, '\n');
    doc->started = true;
    doc->in_list = is_list;
}

static void put_formatted(struct doc *doc, enum doc_style style, const char *format, va_list args)
{
    struct buf text = {0};
    buf_vprintf(&text, format, args);
    put_wrapped(doc, style, buf_text(&text), 0, INDENT, 0);
    buf_free(&text);
}

void doc_heading(struct doc *doc, const char *format, ...)
{
    start_block(doc, false, true);
    buf_puts(doc->out, doc->markdown ? "### " : "");
    va_list args;
    va_start(args, format);
    put_formatted(doc, doc->markdown ? STYLE_PLAIN : STYLE_STRONG, format, args);
    va_end(args);
}

void doc_line(struct doc *doc, enum doc_style style, const char *format, ...)
{
    start_block(doc, false, false);
    va_list args;
    va_start(args, format);
    put_formatted(doc, style, format, args);
    va_end(args);
}

void doc_item(struct doc *doc, enum doc_style label_style, const char *label, const char *text,
              size_t max_lines)
{
    start_block(doc, true, false);
    struct buf escaped = {0};
    terminal_escape(&escaped, str_of(label));
    buf_puts(doc->out, doc->markdown ? "- " : "  ");
    put_styled(doc, doc->markdown ? STYLE_STRONG : label_style, buf_view(&escaped));
    size_t gap = !escaped.len ? 0 : doc->markdown ? 1 : GAP;
    buf_repeat(doc->out, " ", gap);
    put_wrapped(doc, STYLE_PLAIN, text, INDENT + utf8_width(buf_view(&escaped)) + gap,
                DETAIL_INDENT, max_lines);
    buf_free(&escaped);
}

void doc_detail(struct doc *doc, enum doc_style style, const char *text, size_t max_lines)
{
    if (doc->markdown)
        buf_puts(doc->out, "  - ");
    else
        buf_repeat(doc->out, " ", DETAIL_INDENT);
    put_wrapped(doc, style, text, DETAIL_INDENT, DETAIL_INDENT, max_lines);
}

void doc_python(struct doc *doc, const char *code)
{
    buf_puts(doc->out, doc->markdown ? "```python\n" : "");
    for (struct str rest = str_of(code), line; str_next_line(&rest, &line);) {
        terminal_escape(doc->out, line);
        buf_putc(doc->out, '\n');
    }
    buf_puts(doc->out, doc->markdown ? "```\n" : "");
}

void doc_cell(struct doc_table *table, enum doc_style style, const char *format, ...)
{
    struct buf raw = {0}, escaped = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&raw, format, args);
    va_end(args);
    terminal_escape(&escaped, buf_view(&raw));
    buf_free(&raw);
    VEC_PUSH(table->cells, (struct doc_cell){buf_detach(&escaped), style});
}

void doc_cell_text(struct doc_table *table, const char *text)
{
    doc_cell(table, STYLE_PLAIN, "%s", text_or(text, ""));
}

void doc_cell_count(struct doc_table *table, int64_t count)
{
    if (count < 0)
        doc_cell_text(table, "?");
    else
        doc_cell(table, STYLE_PLAIN, "%" PRId64, count);
}

void doc_cell_time(struct doc_table *table, micros time)
{
    doc_cell_text(table, time_text(time).text);
}

void doc_cells_share(struct doc_table *table, const struct doc *doc, double part, double whole)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (!(part >= 0 && whole > 0)) {
        doc_cell_text(table, NULL);
        doc_cell_text(table, NULL);
        return;
    }
    double share = MIN(part / whole, 1.0);
    size_t filled = (size_t)(share * BAR_CELLS * 8 + 0.5);
    struct buf bar = {0};
    bool blocks = doc_has_unicode(doc);
    buf_repeat(&bar, blocks ? "█" : "#", blocks ? filled / 8 : (filled + 4) / 8);
    buf_puts(&bar, blocks ? eighths[filled % 8] : "");
    doc_cell(table, STYLE_PLAIN, "%.1f%%", share * 100);
    doc_cell(table, STYLE_ACCENT, "%s", buf_text(&bar));
    buf_free(&bar);
}

/* Widths are 0 for columns that are left out. */
static size_t *measure(const struct doc *doc, const struct doc_table *table)
{
    size_t count = table->column_count, total = INDENT;
    size_t *widths = mem_zeroed(count, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % count] = MAX(widths[i % count], utf8_width(str_of(table->cells.items[i].text)));
    for (size_t i = 0; i < count; i++) {
        if (widths[i])
            widths[i] = MAX(widths[i], utf8_width(str_of(table->columns[i].title)));
        total += widths[i] ? widths[i] + GAP : 0;
    }
    for (; doc->width && !doc->markdown && total > doc->width + GAP; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < count; i++)
            if (table->columns[i].shrinks && widths[i] > (widest ? *widest : NARROWEST))
                widest = &widths[i];
        if (!widest)
            break;
        --*widest;
    }
    return widths;
}

static void put_row(struct doc *doc, const struct doc_table *table, const size_t *widths,
                    const struct doc_cell *cells)
{
    size_t spaces = INDENT;
    for (size_t i = 0; i < table->column_count; i++) {
        struct str text = str_of(cells[i].text);
        if (widths[i] && doc->markdown) {
            buf_puts(doc->out, "| ");
            put_styled(doc, cells[i].style, text);
            buf_putc(doc->out, ' ');
        } else if (widths[i] && !text.len) {
            spaces += widths[i] + GAP;
        } else if (widths[i]) {
            size_t slack = widths[i] - MIN(utf8_width(text), widths[i]);
            size_t before = table->columns[i].numeric ? slack : 0;
            buf_repeat(doc->out, " ", spaces + before);
            spaces = widths[i] - before - put_cut(doc, cells[i].style, text, widths[i]) + GAP;
        }
    }
    buf_puts(doc->out, doc->markdown ? "|\n" : "\n");
}

static void put_titles(struct doc *doc, const struct doc_table *table, const size_t *widths)
{
    struct doc_table titles = {0};
    bool any = doc->markdown;
    for (size_t i = 0; i < table->column_count; i++) {
        doc_cell(&titles, STYLE_FAINT, "%s", text_or(table->columns[i].title, ""));
        any |= widths[i] && table->columns[i].title;
    }
    if (any)
        put_row(doc, table, widths, titles.cells.items);
    for (size_t i = 0; i < table->column_count && doc->markdown; i++)
        buf_puts(doc->out, !widths[i] ? "" : table->columns[i].numeric ? "|--:" : "|---");
    buf_puts(doc->out, doc->markdown ? "|\n" : "");
    VEC_EACH (cell, titles.cells)
        free(cell->text);
    VEC_FREE(titles.cells);
}

void doc_print_table(struct doc *doc, struct doc_table *table)
{
    if (table->cells.count) {
        start_block(doc, false, false);
        size_t *widths = measure(doc, table);
        put_titles(doc, table, widths);
        for (size_t at = 0; at + table->column_count <= table->cells.count;
             at += table->column_count)
            put_row(doc, table, widths, &table->cells.items[at]);
        free(widths);
    }
    VEC_EACH (cell, table->cells)
        free(cell->text);
    VEC_FREE(table->cells);
}
