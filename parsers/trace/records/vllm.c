/* vLLM splits a model into pieces, and compiles each piece once for each range of sizes. */
#include "parsers/trace/records.h"

void parse_piece_start(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->pool;
    struct str name, index, start, end;
    JSON_FIELDS(record->payload, {"submod_name", &name}, {"piecewise_index", &index},
                {"compile_range_start", &start}, {"compile_range_end", &end});
    struct vllm_piece *piece = &context->trace_state->piece;
    *piece = (struct vllm_piece){.frame = record->id.frame, .first_line = record->line};
    piece->name = json_raw_string(name).len ? json_text(pool, name)
                                            : pool_format(pool, "piece %.*s", STR_ARG(index));
    piece->range = !start.len || !end.len ? pool_text(pool, str_of("unknown range"))
                   : str_equal(start, end)
                       ? pool_format(pool, "size %.*s", STR_ARG(start))
                       : pool_format(pool, "range %.*s to %.*s", STR_ARG(start), STR_ARG(end));
}

/* No record marks the end of a piece. It ends when Dynamo starts or finishes a function. */
void parse_piece_end(struct record_context *context, const struct record *record)
{
    if (record->id.frame != UNKNOWN || !str_ends(record->kind, "_metrics"))
        context->trace_state->piece = (struct vllm_piece){0};
}
