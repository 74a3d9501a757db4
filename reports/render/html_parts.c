#include "reports/render/html_parts.h"

#include <math.h>

const char *const STYLE_CLASSES[] = {NULL,   "strong", "faint",  "good",
                                     "warn", "bad",    "accent", "remedy"};

void html_attribute(struct buf *out, const char *name, const char *value)
{
    if (!value)
        return;
    buf_putc(out, ' ');
    buf_puts(out, name);
    buf_puts(out, "='");
    markup_escape(out, str_of(value));
    buf_putc(out, '\'');
}

int64_t html_compile_number(const struct doc *doc, const struct compile *compile)
{
    return compile && doc->compile_numbers ? map_get(doc->compile_numbers, MAP_KEY(compile))
                                           : UNKNOWN;
}

/* An address may come from a log, so no other scheme becomes a link. */
static bool open_link(struct doc *doc, const struct phrase *phrase)
{
    if (!phrase->compile && !phrase->link)
        return false;
    int64_t number = html_compile_number(doc, phrase->compile);
    struct str link = str_of(phrase->link);
    bool is_web = str_starts(link, "https://") || str_starts(link, "http://");
    if (number == UNKNOWN && !is_web && !str_starts(link, "#"))
        return false;
    buf_puts(doc->out, is_web ? "<a rel='noopener noreferrer' href='" : "<a href='");
    if (number != UNKNOWN) {
        buf_puts(doc->out, "#compile=");
        buf_put_number(doc->out, (uint64_t)number, 1);
        buf_puts(doc->out, link.len ? "&amp;" : "");
    }
    markup_escape(doc->out, link);
    buf_puts(doc->out, "'>");
    return true;
}

static void put_classes(struct buf *out, const char *const *names, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (!names[i])
            continue;
        if (any)
            buf_putc(out, ' ');
        else
            buf_puts(out, " class='");
        buf_puts(out, names[i]);
        any = true;
    }
    if (any)
        buf_putc(out, '\'');
}

/* Whole numbers are by far the most common, and much faster to write. */
static void put_value(struct buf *out, double value)
{
    if (value == 0 || !isfinite(value))
        return;
    buf_puts(out, " data-value='");
    if (value > 0 && value < 0x1p63 && value == floor(value))
        buf_put_number(out, (uint64_t)value, 1);
    else
        buf_printf(out, "%.6g", value);
    buf_putc(out, '\'');
}

/* A bar, or else a small square of the phrase's colour. */
static void put_shape(struct buf *out, const struct phrase *phrase)
{
    buf_puts(out, phrase->is_bar ? "<span><i style='width:" : "<i class='swatch' style='");
    if (phrase->is_bar) {
        buf_put_number(out, (uint64_t)lround(100 * fabs(phrase->value)), 1);
        buf_puts(out, "%;");
    }
    if (phrase->colour && *phrase->colour) {
        buf_puts(out, "background:var(--");
        buf_puts(out, phrase->colour);
        buf_putc(out, ')');
    }
    buf_puts(out, phrase->is_bar ? "'></i></span>" : "'></i>");
}

void html_element(struct doc *doc, const char *tag, const char *class_name,
                  const struct phrase *phrase)
{
    struct buf *out = doc->out;
    const char *classes[] = {phrase->is_bar ? "bar" : class_name, STYLE_CLASSES[phrase->style],
                             phrase->is_code ? "mono" : NULL};
    struct str name = str_of(tag);
    buf_putc(out, '<');
    buf_add(out, name);
    put_classes(out, classes, COUNT_OF(classes));
    html_attribute(out, "title", phrase->tooltip);
    put_value(out, phrase->is_bar ? 0 : phrase->value);
    buf_putc(out, '>');
    if (phrase->is_bar || phrase->colour)
        put_shape(out, phrase);
    bool is_link = open_link(doc, phrase);
    markup_escape(out, str_of(phrase->text));
    if (is_link)
        buf_puts(out, "</a>");
    if (str_is(name, "td"))
        return; /* the next cell ends it, and most of a large page is cells */
    buf_puts(out, "</");
    buf_add(out, name);
    buf_putc(out, '>');
}
