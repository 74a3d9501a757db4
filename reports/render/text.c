#include "reports/render/text.h"

#include "base/utf8.h"
#include "reports/document/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum {
    INDENT = 2,
    DETAIL_INDENT = 6,
    GAP = 2,
    BAR_CELLS = 16,
    NARROWEST = 12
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
        size_t plain = 0;
        while (plain < text.len && text.ptr[plain] >= ' ' && text.ptr[plain] < 0x7f &&
               text.ptr[plain] != '#')
            plain++;
        buf_add(out, str_head(text, plain));
        text = str_skip(text, plain);
        if (!text.len)
            break;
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
    static const char *const codes[] = {"", "1", "2", "32", "33", "31", "36", "2"};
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
    bool fits = head_of_width(text, width).len == text.len;
    struct str shown = fits ? text : head_of_width(text, width - 1);
    put_styled(doc, style, shown);
    buf_puts(doc->out, fits ? "" : mark);
    return utf8_width(shown) + !fits;
}

static void put_wrapped(struct doc *doc, enum doc_style style, const char *raw, size_t column,
                        size_t indent, size_t max_lines)
{
    CLEANUP(buf_free) struct buf escaped = {0};
    terminal_escape(&escaped, str_of(raw));
    struct str rest = buf_view(&escaped);
    for (size_t line = 1; doc->width && !doc->markdown; line++, column = indent) {
        size_t room = MAX(doc->width, column + NARROWEST) - column;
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
    if (!doc->width || doc->markdown)
        put_styled(doc, style, rest);
    buf_putc(doc->out, '\n');
}

static void start_block(struct doc *doc, bool is_item, bool spaced)
{
    if (doc->started && (spaced || (doc->markdown && !(is_item && doc->in_item))))
        buf_putc(doc->out, '\n');
    doc->started = true;
    doc->in_item = is_item;
}

/* A terminal wraps a sentence as a whole, so it has one style. */
static void put_sentence(struct doc *doc, const struct block *block, enum doc_style style,
                         size_t column)
{
    CLEANUP(buf_free) struct buf text = {0};
    for (size_t i = 0; i < block->count; i++)
        buf_puts(&text, block->phrases[i].text);
    put_wrapped(doc, style, buf_text(&text), column, MAX(column, INDENT), block->max_lines);
}

static void put_item(struct doc *doc, const struct block *block)
{
    CLEANUP(buf_free) struct buf label = {0};
    terminal_escape(&label, str_of(block->phrases[ITEM_LABEL].text));
    for (size_t i = ITEM_FIGURES; i < block->count; i++) {
        const char *figure = block->phrases[i].text;
        buf_puts(&label, !figure ? "" : *figure == 'x' ? " " : ", "); /* "recompile x2, 40 ms" */
        terminal_escape(&label, str_of(figure));
    }
    buf_puts(doc->out, doc->markdown ? "- " : "  ");
    put_styled(doc, doc->markdown ? STYLE_STRONG : block->phrases[ITEM_LABEL].style,
               buf_view(&label));
    size_t gap = !label.len ? 0 : doc->markdown ? 1 : GAP;
    buf_repeat(doc->out, " ", gap);
    put_wrapped(doc, STYLE_PLAIN, block->phrases[ITEM_TEXT].text,
                INDENT + utf8_width(buf_view(&label)) + gap, DETAIL_INDENT, block->max_lines);
}

static void put_python(struct doc *doc, const char *code)
{
    buf_puts(doc->out, doc->markdown ? "```python\n" : "");
    for (struct str rest = str_of(code), line; str_next_line(&rest, &line);) {
        terminal_escape(doc->out, line);
        buf_putc(doc->out, '\n');
    }
    buf_puts(doc->out, doc->markdown ? "```\n" : "");
}

static void put_figures(struct doc *doc, const struct block *block)
{
    CLEANUP(buf_free) struct buf line = {0};
    for (const struct phrase *pair = block->phrases; pair < block->phrases + block->count;
         pair += 2)
        buf_printf(&line, "%s%s %s", line.len ? ", " : "", text_or(pair[0].text, pair[1].text),
                   pair[0].text ? pair[1].text : "unknown");
    put_wrapped(doc, STYLE_PLAIN, buf_text(&line), 0, INDENT, 0);
}

/* What a cell shows, escaped. It is valid until the next call. */
static struct str cell_text(const struct doc *doc, const struct phrase *cell, struct buf *text)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t filled = cell->is_bar ? (size_t)(fabs(cell->value) * BAR_CELLS * 8 + 0.5) : 0;
    text->len = 0;
    terminal_escape(text, str_of(cell->text));
    if (cell->value > 0 && doc_has_unicode(doc)) {
        buf_repeat(text, "█", filled / 8);
        buf_puts(text, eighths[filled % 8]);
    } else {
        buf_repeat(text,
                   cell->value > 0        ? "#"
                   : doc_has_unicode(doc) ? "░"
                                          : "-",
                   (filled + 4) / 8);
    }
    return buf_view(text);
}

/* Widths are 0 for columns that are left out. */
static size_t *measure(const struct doc *doc, const struct doc_table *table, struct buf *text)
{
    size_t count = table->column_count, total = INDENT;
    size_t *widths = mem_zeroed(count, sizeof *widths);
    for (size_t i = 0; i < count; i++) {
        if (!table->is_shown[i])
            continue;
        widths[i] = utf8_width(str_of(table->columns[i].title));
        for (size_t at = i; at < table->cells.count; at += count) {
            size_t width = utf8_width(cell_text(doc, &table->cells.items[at], text));
            widths[i] = MAX(widths[i], width);
        }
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
                    const struct phrase *cells, struct buf *scratch)
{
    size_t spaces = INDENT;
    for (size_t i = 0; i < table->column_count; i++) {
        struct str text = cell_text(doc, &cells[i], scratch);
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

static void put_table(struct doc *doc, const struct doc_table *table)
{
    CLEANUP(buf_free) struct buf scratch = {0};
    size_t count = table->column_count, *widths = measure(doc, table, &scratch);
    CLEANUP(pointer_free) struct phrase *titles = mem_zeroed(count, sizeof *titles);
    bool has_titles = doc->markdown;
    for (size_t i = 0; i < count; i++) {
        titles[i] = (struct phrase){.text = table->columns[i].title, .style = STYLE_FAINT};
        has_titles |= widths[i] && titles[i].text;
    }
    if (has_titles)
        put_row(doc, table, widths, titles, &scratch);
    for (size_t i = 0; i < count && doc->markdown; i++)
        buf_puts(doc->out, !widths[i] ? "" : table->columns[i].numeric ? "|--:" : "|---");
    buf_puts(doc->out, doc->markdown ? "|\n" : "");
    for (size_t at = 0; at + count <= table->cells.count; at += count)
        put_row(doc, table, widths, &table->cells.items[at], &scratch);
    free(widths);
}

void render_text(struct doc *doc, const struct block *block)
{
    enum block_kind kind = block->kind;
    if (kind == BLOCK_FOLD || kind == BLOCK_FOLD_END)
        doc->in_fold = kind == BLOCK_FOLD;
    if (doc->in_fold || kind > BLOCK_TABLE)
        return;
    if (kind != BLOCK_DETAIL && kind != BLOCK_PYTHON)
        start_block(doc, kind == BLOCK_ITEM, kind <= BLOCK_SUBHEADING);
    enum doc_style style = block->count ? block->phrases[0].style : STYLE_PLAIN;
    switch (kind) {
    case BLOCK_LINE:
        put_sentence(doc, block, style, 0);
        break;
    case BLOCK_ITEM:
        put_item(doc, block);
        break;
    case BLOCK_DETAIL:
        buf_puts(doc->out, doc->markdown ? "  - " : "      ");
        put_sentence(doc, block, style, DETAIL_INDENT);
        break;
    case BLOCK_PYTHON:
        put_python(doc, block->phrases[0].text);
        break;
    case BLOCK_FIGURES:
        put_figures(doc, block);
        break;
    case BLOCK_TABLE:
        put_table(doc, block->table);
        break;
    default:
        buf_puts(doc->out, doc->markdown ? "### " : "");
        put_sentence(doc, block, doc->markdown ? STYLE_PLAIN : style ? style : STYLE_STRONG, 0);
    }
}
