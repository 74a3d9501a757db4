#include "base/data/json_writer.h"
#include "reports/render/html_parts.h"

static void put_legend(struct doc *doc, const struct chart *chart)
{
    if (!chart->legend.count)
        return;
    buf_puts(doc->out, "<p class='tools legend'>");
    VEC_EACH (entry, chart->legend)
        html_element(doc, "span", NULL, entry);
    buf_puts(doc->out, "</p>");
}

/* A timeline may have 100,000 bars, so each is a short array: see Timeline in page.d.ts. */
static void put_bar_data(struct json *json, const struct doc *doc, const struct bar *bar,
                         int64_t unit)
{
    json_open(json, NULL, '[');
    json_put_count(json, NULL, bar->start / unit);
    json_put_count(json, NULL, bar->length / unit);
    json_put_count(json, NULL, bar->row);
    json_put_text(json, NULL, bar->colour);
    json_put_count(json, NULL, html_compile_number(doc, bar->compile));
    if (bar->label || bar->note) {
        json_put_text(json, NULL, bar->label);
        json_put_count(json, NULL, bar->self / unit);
        json_put_text(json, NULL, bar->note);
    }
    json_close(json, ']');
}

static void put_timeline_data(struct doc *doc, const struct chart *chart)
{
    struct json json = {.out = doc->out};
    bool has_nanoseconds = VEC_ANY(
        track, chart->tracks,
        VEC_ANY(bar, track->bars, bar->start % NANOS_PER_MICRO || bar->length % NANOS_PER_MICRO));
    int64_t unit = has_nanoseconds ? 1 : NANOS_PER_MICRO;
    buf_puts(doc->out, "<script type='application/json' class='timeline'>");
    json_open(&json, NULL, '{');
    json_put_count(&json, "unit", unit);
    json_open(&json, "legend", '{');
    VEC_EACH (entry, chart->legend)
        json_put_text(&json, entry->colour, entry->text);
    json_close(&json, '}');
    JSON_OBJECTS_EACH (&json, "tracks", track, chart->tracks) {
        json_put_text(&json, "name", track->name);
        json_put_count(&json, "origin", track->origin);
        json_open(&json, "bars", '[');
        VEC_EACH (bar, track->bars)
            put_bar_data(&json, doc, bar, unit);
        json_close(&json, ']');
    }
    json_close(&json, '}');
    buf_puts(doc->out, "</script>");
}

/* Finishes a box whose style attribute is open. */
static void end_box(struct buf *out, const struct bar *bar, const char *amount, const char *text)
{
    buf_printf(out, "background:var(--%s,var(--other))' class='%s' title='",
               *bar->colour ? bar->colour : "other", bar->is_marked ? "marked" : "");
    markup_escape(out, str_of(bar->label));
    buf_printf(out, ": %s'>", amount);
    markup_escape(out, str_of(text));
    buf_puts(out, "</i>");
}

static void put_timeline_boxes(struct doc *doc, const struct chart *chart)
{
    const double narrowest_percent = 0.25;
    int64_t end = 1;
    VEC_EACH (track, chart->tracks)
        VEC_EACH (bar, track->bars)
            end = MAX(end, bar->start + bar->length);
    VEC_EACH (track, chart->tracks) {
        html_element(doc, "p", "faint", &(struct phrase){.text = track->name});
        buf_puts(doc->out, "<div class='track'>");
        int rows = 1;
        VEC_EACH (bar, track->bars) {
            double width = 100 * (double)bar->length / (double)end;
            if (width < narrowest_percent)
                continue;
            rows = MAX(rows, bar->row + 1);
            buf_printf(doc->out, "<i style='left:%.2f%%;width:%.2f%%;--row:%d;",
                       100 * (double)bar->start / (double)end, width, bar->row);
            end_box(doc->out, bar, time_text(bar->length / NANOS_PER_MICRO).text, bar->label);
        }
        buf_printf(doc->out, "<div style='--row:%d'></div></div>\n", rows);
    }
}

void html_timeline(struct doc *doc, const struct chart *chart)
{
    if (doc->compile_numbers)
        put_timeline_data(doc, chart);
    else
        put_timeline_boxes(doc, chart);
    put_legend(doc, chart);
}

void html_columns(struct doc *doc, const struct chart *chart)
{
    double top = VEC_LAST(chart->scale)->value;
    put_legend(doc, chart);
    buf_puts(doc->out, "<div class='column-chart'>\n");
    VEC_EACH (line, chart->scale) {
        buf_printf(doc->out, "<p style='bottom:%.2f%%'>", 100 * line->value / top);
        html_element(doc, "span", NULL, line);
        buf_puts(doc->out, "</p>\n");
    }
    VEC_EACH (column, chart->tracks) {
        buf_puts(doc->out, column->mark.text ? "<div class='marked'>" : "<div>");
        VEC_EACH (bar, column->bars) {
            buf_printf(doc->out, "<i style='height:%.2f%%;", 100 * (double)bar->length / top);
            end_box(doc->out, bar, bar->note, NULL);
        }
        html_element(doc, "b", NULL, &column->mark);
        html_element(doc, "small", NULL, &(struct phrase){.text = column->name});
        buf_puts(doc->out, "</div>\n");
    }
    buf_puts(doc->out, "</div>\n");
}

void html_scatter(struct doc *doc, const char *id, const struct scatter *scatter)
{
    struct json json = {.out = doc->out};
    buf_puts(doc->out, "<figure");
    html_attribute(doc->out, "id", id);
    buf_putc(doc->out, '>');
    html_element(doc, "h3", NULL, &(struct phrase){.text = scatter->title});
    buf_puts(doc->out, "<script type='application/json' class='scatter'>");
    json_open(&json, NULL, '{');
    json_put_text(&json, "x_title", scatter->x_title);
    json_put_text(&json, "y_title", scatter->y_title);
    json_put_flag(&json, "in_nanoseconds", scatter->in_nanoseconds);
    JSON_OBJECTS_EACH (&json, "points", point, scatter->points) {
        json_put_number(&json, "x", point->x);
        json_put_number(&json, "y", point->y);
        json_put_text(&json, "name", point->name);
        json_put_text(&json, "tooltip", point->tooltip);
        json_put_flag(&json, "stands_out", point->stands_out);
    }
    JSON_OBJECTS_EACH (&json, "guides", guide, scatter->guides) {
        json_put_text(&json, "label", guide->label);
        json_put_number(&json, "slope", guide->slope);
        json_put_number(&json, "ceiling", guide->ceiling);
    }
    json_close(&json, '}');
    buf_puts(doc->out, "</script>");
    html_element(doc, "figcaption", "faint", &(struct phrase){.text = scatter->caption});
    buf_puts(doc->out, "</figure>");
}
