/* The console messages that are parsed. A new one is a function and a row in messages.c. */
#ifndef PT2SCOPE_PARSERS_CONSOLE_MESSAGES_H
#define PT2SCOPE_PARSERS_CONSOLE_MESSAGES_H

#include "parsers/log/benchmark_totals.h"
#include "parsers/log/header.h"

/* What is known of a compile while its console is being read. Spans are indexes, or UNKNOWN. */
struct step_state {
    int64_t root, tracing, backend, inductor, backward;
    micros last;        /* the latest line of its forward */
    bool has_shape_env; /* its creation was logged, which comes before any tracing */
    bool backend_done, restarting;
    bool forward_ended; /* so later lines do not extend it */
    int64_t breaks_implied;
    bool raised;          /* a traceback ended with its exception */
    bool warned_of_break; /* its last break came from a warning */
};

/* Starts the initializer of a step_state. */
#define NO_OPEN_SPANS UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, .backward = UNKNOWN

/* One compile as vLLM reports it. Each time may be UNKNOWN. */
struct vllm_compile {
    const char *name; /* of the part of the model, such as "backbone" */
    micros dynamo, backend, loading, total;
    micros printed_total; /* which may be a running total */
    bool hit, missed, cache_disabled;
    const char *folder, *load_error;
    const struct texts *factors; /* of the cache key */
};

/* What a program printed, rather than logged. It stands in only where no log says the same. */
struct printed_facts {
    VEC(struct graph_break) breaks;
    bool has_all_breaks; /* they come from torch._dynamo.explain or from a benchmark */
    size_t benchmarks;
    struct benchmark_totals totals; /* added up over those */
    VEC(struct vllm_compile) vllm;
    micros vllm_total;     /* as last printed */
    const char *vllm_rank; /* as the last cache folder names it */
    bool mixes_workers;    /* several ranks wrote these lines, with no prefix to tell them apart */
    struct map sglang_beginnings; /* of the steps that are under way, by step and worker */
};

/* What the latest traceback showed, for the exception below it. */
struct traceback_state {
    struct frame caller; /* the user's frame */
    bool is_in_cudagraph, is_under_generate;
};

/* One process of a console log. Compiles are indexes, or UNKNOWN. */
struct console_state {
    VEC(struct step_state) states;
    struct map by_id, by_graph, by_place;
    VEC(int64_t) latest_of_frame; /* by synthetic frame id, which `by_place` gives */
    int64_t current;              /* gets the lines that carry no id */
    int64_t announced;            /* by a recompile message without an id, and not yet started */
    micros now;
    bool has_steps, has_clock, exited, has_facts;
    bool has_exported; /* torch.export has logged a line */
    bool logs_steps;   /* Dynamo logs at the level of its Step lines, even if it has logged none */
    struct printed_facts printed;
    struct traceback_state traceback;
    bool exception_goes_on; /* the latest exception led to another, of the same failure */
    bool has_overview;
    struct map overview_totals; /* by key, as last printed */
};

struct message {
    struct parser *parser;
    struct pool *pool;
    struct process *process;
    struct console_state *console_state;

    enum header_style style; /* of the process's log */
    bool has_header;
    bool is_graph_break_log;
    struct compile_id id;
    struct str prefix; /* that a launcher put before it; only for a ONE_LINE message */
    struct str text;   /* with its further lines, for a rule that takes them */
    const struct message_rule *rule;
    const struct str *group; /* of the rule's pattern, on the first line */
};

typedef void message_parser(struct message *message);

enum message_form {
    ONE_LINE,
    WITH_FURTHER_LINES, /* those of the same logging call */
};

/* Bits that say which lines a message is looked for in. */
enum message_source {
    LOGGED = 1 << 0,  /* those with a header, and any line of a log that has no headers */
    PRINTED = 1 << 1, /* those without a header */
};

struct message_rule {
    const char *start; /* literal text that the first line holds: cheaper than the pattern */
    const char *pattern;
    enum message_form form;
    unsigned sources; /* 0 means LOGGED */
    /* The line may be a further line of another message, and starts one only if none is open. */
    bool may_be_inner;
    /* Only its prefix says which process wrote it: without one, it is the main process's. */
    bool goes_by_prefix;
    unsigned needs;               /* as for records */
    const char *last_line;        /* starts the last line of a printed message, of any length */
    enum printed_step step;       /* that the line gives a time for */
    enum cudagraph_effect effect; /* that the line warns of */
    message_parser *parse;
};

/* The first rule that fits a line, or NULL. `sources` has a bit for each that the line may be. */
const struct message_rule *messages_find(struct parser *parser, struct str line, unsigned sources);

/* Whether a line that fits `rule` is only a further line of an open message. */
bool message_includes(const struct message_rule *open, bool open_has_header,
                      const struct message_rule *rule);

/* The compile that a message belongs to: by its id, else the current one, else outside_compiles. */
__attribute__((returns_nonnull)) struct compile *message_compile(struct message *message);

/* The same, but a message without an id starts a compile if it is about another function than the
 * current one. `place` is a function, a file and a line number, as three groups of a pattern. */
__attribute__((returns_nonnull)) struct compile *message_compile_of(struct message *message,
                                                                    const struct str *place);

/* Starts a compile. Without an id it is the next of its frame, and at least the `least`th. `place`
 * may be NULL. */
__attribute__((returns_nonnull)) struct compile *
message_begin(struct message *message, const struct str *place, int64_t least);

/* As message_compile(), and keeps the process even if it logs no compile. */
__attribute__((returns_nonnull)) struct compile *message_compile_for_fact(struct message *message);

/* NULL for outside_compiles. */
struct step_state *message_state(struct message *message, const struct compile *compile);

/* "12.5" as a time, or UNKNOWN. */
static inline micros printed_seconds(struct str text)
{
    double seconds;
    return str_to_double(text, &seconds) ? from_seconds(seconds) : UNKNOWN;
}

/* In messages/steps.c. */
void steps_note_line(struct message *message);
void steps_finish(struct message *end);

/* In messages/printed.c and messages/vllm.c: add what no log has said, and free the rest. */
void printed_finish(struct message *end, bool has_times);
bool vllm_finish(struct message *end); /* whether it gave the compiles times */

/* Takes the process's pid and rank from the prefix that vLLM gave a line. */
void vllm_identify(struct message *message);

message_parser on_tracing_start, on_tracing_done, on_restart, on_backend_start, on_backend_done,
    on_inductor_step, on_compile_end, on_reset, on_process_start, on_debug_trace, on_shape_env,
    on_traced_frames;
message_parser on_graph_break, on_compile_reason, on_recompile, on_recompile_limit,
    on_precompile_bypass, on_cache_lookup, on_cache_bypass, on_failed_guards;
message_parser on_no_bfloat16, on_unfused_flex;
message_parser on_wont_convert, on_traceback, on_exception, on_recompile_error;
message_parser on_timer_table, on_break_warning, on_explanation, on_benchmark_times,
    on_benchmark_breaks;
message_parser on_vllm_start, on_vllm_cache_folder, on_vllm_dynamo, on_vllm_backend, on_vllm_load,
    on_vllm_total, on_vllm_hashes, on_vllm_environment, on_vllm_load_error;
message_parser on_cudagraph_skip, on_cudagraph_warning, on_crash;
message_parser on_autotune_seconds, on_vllm_step, on_sglang_begin, on_sglang_end;
message_parser on_tuned, on_overview, on_overview_row, on_traced_graph, on_output_code, on_symbol,
    on_graph_metrics, on_autotune, on_tf32_warning;

#endif
