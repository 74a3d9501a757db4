/* Durations in a program's ordinary output: of autotuning, and of the steps of a server's start. */
#include "parsers/console/messages.h"

enum {
    SECONDS_PER_DAY = 86400
};

static void add_time(struct message *message, struct printed_time printed)
{
    if (printed.time == UNKNOWN)
        return;
    VEC_PUSH(message->process->printed_times, printed);
    message->console_state->has_facts = true;
}

void on_autotune_seconds(struct message *message)
{
    micros sum = UNKNOWN;
    struct str rest = message->group[1];
    for (struct match match;
         regex_next(message->parser->regexes, "([\\d.]+) seconds", &rest, &match);)
        sum = add_known(sum, printed_seconds(match.group[1]));
    add_time(message, (struct printed_time){PRINTED_AUTOTUNING, .time = sum});
}

void on_vllm_step(struct message *message)
{
    vllm_identify(message);
    add_time(message, (struct printed_time){message->rule->step,
                                            .time = printed_seconds(message->group[2])});
}

/* What SGLang's logger puts first, as in "[2026-03-02 10:00:10 DP0 TP1]". */
struct sglang_header {
    const char *worker;
    int64_t second; /* of the day, or UNKNOWN */
};

static struct sglang_header sglang_header(struct message *message)
{
    static const char pattern[] =
        "\\[[\\d-]{10} (\\d\\d):(\\d\\d):(\\d\\d)(?:[.,]\\d+)?(?: ([A-Z][\\w ]*))?\\]";
    struct match match;
    if (!parser_find(message->parser, pattern, message->text, &match) &&
        !parser_find(message->parser, pattern, message->prefix, &match))
        return (struct sglang_header){.second = UNKNOWN};
    int64_t minute = number_or(match.group[1], 0) * 60 + number_or(match.group[2], 0);
    return (struct sglang_header){pool_optional(message->pool, match.group[4]),
                                  minute * 60 + number_or(match.group[3], 0)};
}

static int64_t *beginning(struct message *message, const char *worker)
{
    return map_slot(&message->console_state->printed.sglang_beginnings,
                    MAP_KEYS(message->rule->step, worker));
}

void on_sglang_begin(struct message *message)
{
    struct sglang_header header = sglang_header(message);
    *beginning(message, header.worker) = header.second;
}

/* Group 1 has the duration. Older versions print none, which leaves the headers' whole seconds. */
void on_sglang_end(struct message *message)
{
    struct sglang_header header = sglang_header(message);
    int64_t *began = beginning(message, header.worker);
    micros time = printed_seconds(message->group[1]);
    if (time == UNKNOWN && *began != UNKNOWN && header.second != UNKNOWN)
        time = (header.second - *began + SECONDS_PER_DAY) % SECONDS_PER_DAY * MICROS_PER_SECOND;
    *began = UNKNOWN;
    message->process->server = SERVER_SGLANG;
    add_time(message, (struct printed_time){message->rule->step, header.worker, time});
}
