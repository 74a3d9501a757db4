#include "reports/render/html.h"

#include "base/data/embedded.h"
#include "reports/render/html_parts.h"

/* Blocks of these kinds that follow each other form a list, whose start the report shows first. */
static const char *const LISTS[BLOCK_FOLD_END + 1] = {[BLOCK_LINE] = "sentences",
                                                      [BLOCK_ITEM] = "items",
                                                      [BLOCK_SCATTER] = "plots",
                                                      [BLOCK_FOLD] = "folds"};

static void set_list(struct doc *doc, const char *list)
{
    if (doc->in_item)
        buf_puts(doc->out, "</div></details>");
    doc->in_item = false;
    if (doc->out == &doc->items.row) {
        doc->out = doc->page;
        html_pack_row(doc->out, &doc->items);
    }
    if (doc->in_fold || doc->list == list)
        return;
    const char *packed = doc->compile_numbers ? LISTS[BLOCK_ITEM] : NULL;
    if (doc->list == packed)
        html_end_rows(&doc->items);
    if (doc->list)
        buf_puts(doc->out, doc->list == packed ? "</script></div>" : "</div>");
    if (list) {
        buf_puts(doc->out, "<div class='");
        buf_puts(doc->out, list);
        buf_puts(doc->out, list == packed ? "'><script type='text/html'>" : "'>");
    }
    doc->list = list;
}

static void end_section(struct doc *doc)
{
    buf_puts(doc->out, doc->in_section ? "</section>" : "");
    doc->in_section = false;
}

static void put_sentence(struct doc *doc, const char *tag, const struct block *block)
{
    if (block->count == 1) {
        html_element(doc, tag, NULL, block->phrases);
        return;
    }
    buf_putc(doc->out, '<');
    buf_puts(doc->out, tag);
    buf_putc(doc->out, '>');
    for (size_t i = 0; i < block->count; i++)
        if (block->phrases[i].text)
            html_element(doc, "span", NULL, &block->phrases[i]);
    buf_puts(doc->out, "</");
    buf_puts(doc->out, tag);
    buf_putc(doc->out, '>');
}

static void put_section(struct doc *doc, const struct block *block)
{
    end_section(doc);
    buf_puts(doc->out, "<section");
    html_attribute(doc->out, "id", block->id);
    html_attribute(doc->out, "data-tone", STYLE_CLASSES[block->phrases[0].style]);
    buf_putc(doc->out, '>');
    put_sentence(doc, "h2", block);
    doc->in_section = true;
}

/* In the report an item hides its details at first. */
static void put_item(struct doc *doc, const struct block *block)
{
    if (doc->compile_numbers && !doc->in_fold) {
        doc->page = doc->out;
        doc->out = &doc->items.row;
    }
    struct buf *out = doc->out;
    const struct phrase *parts = block->phrases;
    buf_puts(out, doc->compile_numbers ? "<details" : "<details open");
    buf_puts(out, " class='item' data-compiles='");
    for (size_t i = 0; i < block->compile_count && doc->compile_numbers; i++) {
        buf_puts(out, i ? " " : "");
        buf_put_number(out, (uint64_t)html_compile_number(doc, block->compiles[i].compile), 1);
    }
    buf_puts(out, "'><summary>");
    html_element(doc, "span", "badge", &parts[ITEM_LABEL]);
    buf_puts(out, "<span class='clamped'>");
    markup_escape(out, str_of(parts[ITEM_TEXT].text));
    if (block->count > ITEM_PLACE && parts[ITEM_PLACE].text) {
        buf_putc(out, ' ');
        html_element(doc, "span", NULL, &parts[ITEM_PLACE]);
    }
    buf_puts(out, "</span><span class='cost'>");
    for (size_t i = ITEM_FIGURES; i < block->count; i++)
        if (parts[i].text)
            html_element(doc, "span", NULL, &parts[i]);
    buf_puts(out, "</span></summary>\n<div>");
    doc->in_item = true;
}

static void put_figures(struct doc *doc, const struct block *block)
{
    end_section(doc);
    buf_puts(doc->out, "<div class='tiles'>");
    for (size_t i = 0; i + 1 < block->count; i += 2) {
        struct phrase number = block->phrases[i];
        number.text = text_or(number.text, "unknown");
        buf_puts(doc->out, "<div class='tile'>");
        html_element(doc, "b", NULL, &number);
        html_element(doc, "span", NULL, &block->phrases[i + 1]);
        buf_puts(doc->out, "</div>");
    }
    buf_puts(doc->out, "</div>");
}

static void put_squares(struct doc *doc, const struct block *block)
{
    buf_puts(doc->out, "<div class='squares'>");
    for (const struct phrase *square = block->phrases; square < block->phrases + block->count;
         square++) {
        buf_printf(doc->out, "<a style='--shade:%.2f'", square->value);
        html_attribute(doc->out, "class", STYLE_CLASSES[square->style]);
        html_attribute(doc->out, "href", square->link);
        html_attribute(doc->out, "title", square->tooltip);
        html_attribute(doc->out, "tabindex", square->text ? NULL : "-1");
        buf_putc(doc->out, '>');
        markup_escape(doc->out, str_of(square->text));
        buf_puts(doc->out, "</a>");
    }
    buf_puts(doc->out, "</div>");
}

static void render_html(struct doc *doc, const struct block *block)
{
    enum block_kind kind = block->kind;
    if (kind == BLOCK_SECTION && doc->in_fold)
        kind = BLOCK_SUBHEADING;
    if (kind != BLOCK_DETAIL && !(kind == BLOCK_PYTHON && doc->in_item))
        set_list(doc, LISTS[kind]);
    switch (kind) {
    case BLOCK_TITLE:
        end_section(doc);
        put_sentence(doc, "h1", block);
        break;
    case BLOCK_SECTION:
        put_section(doc, block);
        break;
    case BLOCK_SUBHEADING:
        put_sentence(doc, "h3", block);
        break;
    case BLOCK_LINE:
    case BLOCK_DETAIL:
        put_sentence(doc, "p", block);
        break;
    case BLOCK_ITEM:
        put_item(doc, block);
        break;
    case BLOCK_PYTHON:
    case BLOCK_LISTING:
        html_element(doc, "pre", kind == BLOCK_PYTHON ? "python" : NULL, block->phrases);
        break;
    case BLOCK_FIGURES:
        put_figures(doc, block);
        break;
    case BLOCK_TABLE:
        html_table(doc, block->table);
        break;
    case BLOCK_SQUARES:
        put_squares(doc, block);
        break;
    case BLOCK_TIMELINE:
        html_timeline(doc, block->chart);
        break;
    case BLOCK_COLUMNS:
        html_columns(doc, block->chart);
        break;
    case BLOCK_SCATTER:
        html_scatter(doc, block->id, block->scatter);
        break;
    case BLOCK_FOLD:
        buf_puts(doc->out, "<details>");
        put_sentence(doc, "summary", block);
        doc->in_fold = true;
        break;
    case BLOCK_FOLD_END:
        buf_puts(doc->out, "</details>");
        doc->in_fold = false;
        break;
    }
}

void html_put_style(struct buf *out)
{
    buf_add(out, embedded_file("reports/assets/palette.css"));
    buf_add(out, embedded_file("reports/assets/page.css"));
}

struct doc html_begin(struct buf *out, const struct map *compile_numbers)
{
    return (struct doc){.render = render_html,
                        .take_rows = compile_numbers ? html_take_rows : NULL,
                        .out = out,
                        .is_page = true,
                        .compile_numbers = compile_numbers};
}

struct doc html_begin_page(struct buf *out, const char *command)
{
    buf_add(out, embedded_file("reports/assets/static.html"));
    buf_printf(out, "<title>pt2scope %s</title>\n<style>\n", command);
    html_put_style(out);
    buf_puts(out, "</style>\n<main class='static'>");
    return html_begin(out, NULL);
}

void html_end(struct doc *doc)
{
    set_list(doc, NULL);
    end_section(doc);
    buf_puts(doc->out, doc->compile_numbers ? "" : "</main>\n");
}
