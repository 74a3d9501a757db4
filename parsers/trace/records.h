/* The record kinds that are parsed. A new one is a function and a row in records.c. */
#ifndef PT2SCOPE_PARSERS_TRACE_RECORDS_H
#define PT2SCOPE_PARSERS_TRACE_RECORDS_H

#include "parsers/trace/trace_state.h"

typedef void record_parser(struct record_context *context, const struct record *record);

/* Counts the payload as damage unless it `is_usable`, and returns that. */
static inline bool check_payload(struct record_context *context, bool is_usable)
{
    context->has_bad_payload |= !is_usable;
    return is_usable;
}

enum {
    MAX_RECORD_RULES = 62
};

/* The rows of the table in records.c that fit a record's kind and name. */
struct record_rules {
    bool is_known; /* a kind that has no rows may still be one that reports use */
    uint8_t count, rows[MAX_RECORD_RULES];
};

struct record_rules records_match(const struct record *record);

/* A trace has few kinds and names, so their matches are kept. Starts zeroed. */
struct rule_cache {
    KEYED_VEC(struct record_rules) matches;
    struct buf key;
};

/* The result is valid until the next call. */
const struct record_rules *rule_cache_match(struct rule_cache *cache, const struct record *record);
void rule_cache_free(struct rule_cache *cache);

/* Whether a parser, the sink or --strict has a use for the record's payload. */
bool records_want_payload(const struct record_context *context, const struct record *record,
                          const struct record_rules *rules);

/* Runs every parser for the record's kind, then the sink. False if the payload is bad. */
bool records_parse(struct record_context *context, const struct record *record,
                   const struct record_rules *rules);

record_parser parse_event;
record_parser parse_metrics, parse_backward_metrics, parse_runtime_metrics;
record_parser parse_version, parse_version_comment;
record_parser parse_outline_graph, parse_outline_guards;
bool wants_guard_tree(const struct record_context *context);
record_parser parse_triton_kernels, parse_worker_status, parse_worker_death;
record_parser parse_piece_start, parse_piece_end;
record_parser parse_file_name, parse_start;
record_parser parse_traced_graph, parse_backward_graph, parse_inductor_start, parse_inductor_end,
    parse_guards_built;
record_parser parse_break_artifact, parse_recompile_reasons, parse_export_issue;
record_parser parse_dynamic_event, parse_specialization, parse_symbol_stack,
    parse_graph_after_break;
record_parser parse_graph_inputs, parse_input_name, parse_size_guard;
record_parser parse_names, parse_module_source;
bool wants_names(const struct record_context *context);
record_parser parse_cache_result, parse_cache_key, parse_cache_details, parse_cache_unsaved,
    parse_precompile_bypass;
record_parser parse_collective_schedule, parse_execution_order;
record_parser parse_generated_code, parse_graph_nodes, parse_split, parse_graph_part,
    parse_kernel_stacks, parse_graph_key;
record_parser parse_post_grad_graph, parse_graph_end, parse_symbol, parse_device_name,
    parse_tf32_setting, parse_op_list, parse_autotune_span;

/* The graph that Dynamo traced for the record's compile, if that is the latest. Else NULL. */
const struct traced_graph *traced_graph_of(const struct record_context *context);

/* The graph whose code has been logged, until its cache result is. Else NULL. */
struct graph *open_graph(const struct record_context *context);

/* The schedule to set a field of. A graph logs each once, so a known one begins the next graph. */
struct schedule *schedule_lacking(struct record_context *context, const char *key);

/* Steps of parse_generated_code(). */
void schedule_add_code(struct record_context *context, const struct code *code);
void matmuls_add_code(struct record_context *context, const struct record *record,
                      struct code *code);

/* Steps of parse_event(). The first comes before the event's span is opened or closed. */
void work_read_event(struct record_context *context, const struct record *record);
void work_open_span(struct record_context *context, const struct record *record,
                    const struct open_span *span);
void work_close_span(struct trace_state *trace_state, const struct open_span *span);

/* At the end of a trace: closes what is open, finalizes the process, and frees its state. */
void trace_finish_process(struct record_context *context);

/* A step of that, for a compile without spans: gives it an outcome and a coarse timeline. */
void inferred_spans_add(struct record_context *context);

/* Reads one element of a stack in `record`. */
struct frame stack_frame_read(const struct record_context *context, const struct record *record,
                              struct str text);

/* The frame_text() of each element, or NULL if there is none. */
const struct texts *stack_read(const struct record_context *context, const struct record *record,
                               struct str stack);

#endif
