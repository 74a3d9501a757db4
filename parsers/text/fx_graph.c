#include "parsers/text/fx_graph.h"

enum {
    MAX_PART_SIZE = 4096 /* of an annotation or a comment, which many nodes may refer to */
};

struct operand fx_tensor(struct str annotation)
{
    struct operand operand = {0};
    struct str text = str_head(annotation, MAX_PART_SIZE);
    str_eat(&text, "\"");
    struct str dtype = leading_name(text);
    text = str_skip(text, dtype.len);
    if (!str_starts(text, "[") || !take_bracketed(&text, &operand.sizes))
        return operand;
    operand.dtype = dtype;
    take_bracketed(&text, &operand.strides);
    operand.device = leading_name(text);
    return operand;
}

/* The search is from the end, because a Windows path has a colon of its own. */
struct fx_place fx_place(struct str comment)
{
    struct str place, code;
    str_cut(str_head(comment, MAX_PART_SIZE), ", code: ", &place, &code);
    for (size_t colon = place.len; colon--;) {
        struct str rest = str_skip(place, colon + 1);
        int64_t line;
        if (place.ptr[colon] == ':' && str_eat_digits(&rest, &line) &&
            (!rest.len || str_eat(&rest, " in ")))
            return (struct fx_place){str_head(place, colon), rest, code, line};
    }
    return (struct fx_place){0};
}

/* An exported graph declares its inputs on lines of their own, without a value. */
struct str fx_node_name(struct str line)
{
    struct str name = leading_name(line), rest = str_skip(line, name.len);
    return str_starts(rest, ": ") || str_starts(rest, " = ") ? name : str_of("");
}

void fx_visit(struct str graph, void (*visit)(void *context, const struct fx_node *node),
              void *context)
{
    struct fx_node node = {0};
    for (struct str line; str_next_line(&graph, &line);) {
        line = str_trim(line);
        if (str_eat(&line, "# File: ")) {
            node.comment = line;
        } else if (str_starts(line, "# No stacktrace")) {
            node.comment = str_of("");
        } else if (str_starts(line, "def ")) {
            struct str inputs = unbracketed(str_skip(line, str_before(line, "(").len)), text;
            for (struct fx_node input = {0}; list_next(&inputs, &text); visit(context, &input))
                str_cut(text, ": ", &input.name, &input.annotation);
        } else if ((node.name = fx_node_name(line)).len) {
            str_cut(str_skip(line, node.name.len), " = ", &node.annotation, &node.value);
            str_eat(&node.annotation, ": ");
            visit(context, &node);
        }
    }
}
