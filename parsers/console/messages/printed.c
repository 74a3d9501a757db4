/* What PyTorch prints without TORCH_LOGS: warnings, explain(), compile_times() and benchmarks. */
#include "parsers/console/messages.h"
#include "parsers/text/break_message.h"
#include "parsers/text/syntax.h"
#include "parsers/text/traceback.h"

void on_timer_table(struct message *message)
{
    struct process *process = message->process;
    process->timers.count = 0;
    /* Old versions pad with spaces, and list each call's time. */
    static const char row[] = "(?m)^([^\\s,]+)[, ] *(\\d[\\d.e, -]*)$";
    struct str rest = str_after(message->text, "\n");
    for (struct match match; regex_next(message->parser->regexes, row, &rest, &match);) {
        struct timer timer = {pool_text(message->pool, match.group[1]), 0, UNKNOWN};
        for (struct str times = match.group[2], time; list_next(&times, &time);)
            timer.total = add_known(timer.total, printed_seconds(time));
        VEC_PUSH(process->timers, timer);
    }
    message->console_state->exited |= message->has_header; /* it is logged at exit */
    message->console_state->has_facts |= process->timers.count > 0;
}

static struct graph_break *add_break(struct message *message, struct str reason)
{
    message->console_state->has_facts = true;
    struct graph_break *found =
        SCHEMA_ADD(message->console_state->printed.breaks, GRAPH_BREAK_SCHEMA);
    graph_break_set_reason(parser_text(message->parser), found, reason);
    return found;
}

void on_break_warning(struct message *message)
{
    if (!message->console_state->printed.has_all_breaks)
        add_break(message, str_before(message->group[1], " This function is"));
}

/* Adds breaks without a reason, until there are `count` from `first` on. */
static void complete_breaks(struct message *message, size_t first, struct str count)
{
    enum {
        MAX_BREAKS = 100000
    };
    struct printed_facts *printed = &message->console_state->printed;
    int64_t wanted = number_or(count, 0);
    if (wanted > MAX_BREAKS - (int64_t)first) {
        parser_damage(message->parser, DAMAGE_TOO_LARGE);
        return;
    }
    while ((int64_t)(printed->breaks.count - first) < wanted)
        SCHEMA_ADD(printed->breaks, GRAPH_BREAK_SCHEMA);
    printed->has_all_breaks = message->console_state->has_facts = true;
}

static void add_explained_break(struct message *message, struct str block)
{
    static const char frame[] = "<FrameSummary file (.*), line (\\d+) in (.*)>";
    struct pool *pool = message->pool;
    struct str reason, stack;
    str_cut(str_after(block, "Reason: "), "User Stack:", &reason, &stack);
    frame_vec frames = {0};
    for (struct match match; regex_next(message->parser->regexes, frame, &stack, &match);)
        VEC_PUSH(frames, frame_make(pool, match.group[1], number_or(match.group[2], 0),
                                    match.group[3], str_of("")));
    graph_break_set_stack(pool, add_break(message, reason), &frames);
}

void on_explanation(struct message *message)
{
    static const char separator[] = " Break Reason ";
    struct printed_facts *printed = &message->console_state->printed;
    if (!printed->has_all_breaks)
        printed->breaks.count = 0; /* warnings of the same breaks */
    size_t first = printed->breaks.count;
    for (struct str rest = str_after(message->text, separator), block; rest.len;) {
        str_cut(rest, separator, &block, &rest);
        add_explained_break(message, block);
    }
    complete_breaks(message, first, message->group[1]);
}

void on_benchmark_breaks(struct message *message)
{
    const struct printed_facts *printed = &message->console_state->printed;
    size_t first = printed->has_all_breaks ? printed->breaks.count : 0;
    complete_breaks(message, first, message->group[1]);
}

static micros benchmark_time(const struct message *message, const char *name)
{
    return printed_seconds(str_before(str_after(message->text, name), " "));
}

void on_benchmark_times(struct message *message)
{
    struct printed_facts *printed = &message->console_state->printed;
    struct benchmark_totals *sum = &printed->totals;
    if (!printed->benchmarks++)
        *sum = (struct benchmark_totals){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    micros forward = benchmark_time(message, " entire_frame_compile:");
    sum->total = add_known(sum->total, MAX(benchmark_time(message, " total_wall_time:"), forward));
    sum->forward = add_known(sum->forward, forward);
    sum->backend = add_known(sum->backend, benchmark_time(message, " backend_compile:"));
    sum->inductor = add_known(sum->inductor, benchmark_time(message, " inductor_compile:"));
    message->console_state->has_facts = true;
}

static void add_printed_breaks(struct process *process, const struct printed_facts *printed)
{
    if (printed->has_all_breaks) {
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            compile->breaks.count = 0; /* logged as warnings, and listed again */
        process->knows |= KNOWS_BREAKS;
    }
    VEC_APPEND(process->outside_compiles.breaks, printed->breaks);
}

void printed_finish(struct message *end, bool has_times)
{
    struct printed_facts *printed = &end->console_state->printed;
    if (!(end->process->knows & KNOWS_BREAKS))
        add_printed_breaks(end->process, printed);
    VEC_FREE(printed->breaks);
    if (!has_times && printed->benchmarks)
        benchmark_totals_set(end->process, end->pool, printed->totals);
    else if (!has_times)
        benchmark_totals_from_timers(end->process, end->pool);
}
