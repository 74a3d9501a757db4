#include "parsers/text/rows/labelled_rows.h"

#include "base/data/json_scan.h"
#include "base/map.h"

typedef void row_writer(struct buf *out, const char *label, struct str value);

struct member {
    const char *key, *label;
    row_writer *write;
};

void row_add_cell(struct buf *out, struct str value)
{
    buf_puts(out, NEXT_CELL);
    if (json_is_string(value))
        json_unescape(out, value);
    else
        buf_add(out, value);
}

/* An array gets a cell for each element. */
static void end_with_cells(struct buf *out, struct str value)
{
    if (!str_starts(value, "["))
        row_add_cell(out, value);
    for (struct str item; json_take_item(&value, &item);)
        row_add_cell(out, item);
    buf_puts(out, END_OF_ROW);
}

static void add_value(struct buf *out, const char *label, struct str value)
{
    buf_puts(out, label);
    end_with_cells(out, value);
}

/* A row for each member, with its key as the second cell. */
static void add_entries(struct buf *out, const char *label, struct str object)
{
    struct json_cursor cursor = json_enter(object);
    for (struct str key, value; json_next_member(&cursor, &key, &value);) {
        if (str_is(value, "null"))
            continue;
        buf_puts(out, label);
        row_add_cell(out, (struct str){key.ptr - 1, key.len + 2});
        end_with_cells(out, value);
    }
}

static void add_frames(struct buf *out, const char *label, struct str stack)
{
    for (struct str frame, cells[4]; json_take_item(&stack, &frame);) {
        if (!JSON_FIELDS(frame, {"filename", &cells[0]}, {"line", &cells[1]}, {"name", &cells[2]},
                         {"loc", &cells[3]}))
            continue;
        buf_puts(out, label);
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            row_add_cell(out, cells[i]);
        buf_puts(out, END_OF_ROW);
    }
}

/* `members` ends with a zeroed one. */
static void add_members(struct buf *out, const struct member *members, struct str object)
{
    struct json_cursor cursor = json_enter(object);
    for (struct str key, value; json_next_member(&cursor, &key, &value);) {
        const struct member *member = members;
        while (member->key && !str_is(key, member->key))
            member++;
        if (member->key && !str_is(value, "null"))
            member->write(out, member->label, value);
    }
}

static void add_locals(struct buf *out, const char *label, struct str frame)
{
    add_entries(out, label, json_member(frame, "locals"));
    add_entries(out, "symbol", json_member(frame, "symbols"));
}

/* A label with a capital is also the heading of a column. */
static const struct member FACT_MEMBERS[] = {
    {"stack", "frame", add_frames},
    {"user_stack", "user frame", add_frames},
    {"expr", "Expression", add_value},
    {"symbol", "Symbol", add_value},
    {"value", "Value", add_value},
    {"sources", "Sources", add_value},
    {"reason", "Reason", add_value},
    {"val", "Example", add_value},
    {"vr", "Range", add_value},
    {"source", "Source", add_value},
    {"result", "result", add_value},
    {"result_id", "id", add_value},
    {"node_id", "id", add_value},
    {"method", "method", add_value},
    {"arguments", "arguments", add_value},
    {"argument_ids", "argument ids", add_value},
    {"expr_node_id", "expression id", add_value},
    {"frame_locals", "local", add_locals},
    {"symbol_to_sources", "symbol", add_entries},
    {0},
};

/* The table that shows each kind of fact: its place on the page, its title and its columns. */
static const struct {
    const char *kind, *cells[6];
} TABLES[] = {
    {"symbolic_shape_specialization",
     {"1", "Specializations", "Symbol", "Value", "Sources", "Reason"}},
    {"create_symbol", {"2", "Symbols", "Symbol", "Example", "Range", "Source"}},
    {"create_unbacked_symbol", {"2", "Symbols", "Symbol", "Example", "Range", "Source"}},
    {"guard_added_fast", {"3", "Guards on shapes", "Expression"}},
    {"guard_added", {"3", "Guards on shapes", "Expression"}},
    {"", {"4", "Stacks logged alone"}},
};

void fact_rows(struct buf *out, const struct record *record)
{
    for (size_t row = 0; row < COUNT_OF(TABLES); row++) {
        if (!str_is(record->kind, TABLES[row].kind))
            continue;
        buf_puts(out, "table");
        for (size_t i = 0; i < COUNT_OF(TABLES[row].cells) && TABLES[row].cells[i]; i++)
            row_add_cell(out, str_of(TABLES[row].cells[i]));
        buf_puts(out, END_OF_ROW);
    }
    if (record->kind.len)
        add_members(out, FACT_MEMBERS, record->body);
    else
        add_frames(out, "frame", record->stack);
}

/* Kernels share most of their stacks, so each has one row, and a kernel's row has their numbers. */
static void add_kernel_stacks(struct buf *out, struct str object)
{
    CLEANUP(map_free) struct map known = {0};
    CLEANUP(buf_free) struct buf kernels = {0};
    struct json_cursor cursor = json_enter(object);
    for (struct str name, stacks; json_next_member(&cursor, &name, &stacks);) {
        buf_puts(&kernels, "kernel");
        row_add_cell(&kernels, (struct str){name.ptr - 1, name.len + 2});
        for (struct str stack; json_take_item(&stacks, &stack);) {
            size_t count = known.count, number = map_index(&known, stack);
            if (number == count)
                add_value(out, "stack", stack);
            buf_printf(&kernels, NEXT_CELL "%zu", number);
        }
        buf_puts(&kernels, END_OF_ROW);
    }
    buf_add(out, buf_view(&kernels));
}

void provenance_rows(struct buf *out, const struct record *record)
{
    static const struct member mappings[] = {{"preToPost", "pre to post", add_entries},
                                             {"postToPre", "post to pre", add_entries},
                                             {"postToCppCode", "post to code", add_entries},
                                             {"cppCodeToPost", "code to post", add_entries},
                                             {0}};
    if (str_is(record->name, "inductor_provenance_tracking_node_mappings"))
        add_members(out, mappings, record->payload);
    else if (str_ends(record->name, KERNEL_STACKS_ENDING))
        add_kernel_stacks(out, record->payload);
}
