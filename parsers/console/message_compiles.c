/* Which compile a console message belongs to, in logs with ids and without. */
#include "parsers/console/messages.h"

struct step_state *message_state(struct message *message, const struct compile *compile)
{
    if (compile == &message->process->outside_compiles)
        return NULL;
    return &message->console_state->states.items[compile - message->process->compiles.items];
}

static struct compile *make_current(struct message *message, int64_t index)
{
    struct console_state *console_state = message->console_state;
    /* A compile can start inside another's backend, which then goes on. */
    if (console_state->current != UNKNOWN && console_state->current != index) {
        struct step_state *left = &console_state->states.items[console_state->current];
        left->forward_ended |= left->backend_done;
    }
    console_state->current = index;
    struct compile *compile = &message->process->compiles.items[index];
    compile->attempts = MAX(compile->attempts, add_known(message->id.attempt, 1));
    return compile;
}

static struct compile_id next_synthetic_id(struct message *message, const struct compile *compile,
                                           int64_t least)
{
    struct console_state *console_state = message->console_state;
    int64_t *latest = VEC_ENTRY(console_state->latest_of_frame, &console_state->by_place,
                                MAP_KEYS(compile->function, compile->file, compile->line), UNKNOWN);
    *latest = MAX(*latest + 1, least);
    return (struct compile_id){UNKNOWN, latest - console_state->latest_of_frame.items, *latest, 0};
}

static void set_place(struct message *message, struct compile *compile, const struct str *place)
{
    if (!place || !place[0].len)
        return;
    compile->function = pool_text(message->pool, place[0]);
    compile->file = pool_optional(message->pool, place[1]);
    compile->line = number_or(place[2], 0);
}

/* Before 2.5 the recompile message comes before its compile has an id. */
static int64_t take_announced(struct message *message, struct str function)
{
    int64_t announced = message->console_state->announced;
    message->console_state->announced = UNKNOWN;
    if (announced == UNKNOWN || message->id.frame_compile == 0)
        return UNKNOWN;
    const char *expected = message->process->compiles.items[announced].function;
    return !function.len || str_is(function, expected) ? announced : UNKNOWN;
}

struct compile *message_begin(struct message *message, const struct str *place, int64_t least)
{
    struct console_state *console_state = message->console_state;
    int64_t index = least ? UNKNOWN : take_announced(message, place ? place[0] : str_of(""));
    if (index == UNKNOWN) {
        index = (int64_t)console_state->states.count;
        process_add_compile(message->process)->start =
            console_state->has_clock ? console_state->now : UNKNOWN;
        VEC_PUSH(console_state->states, (struct step_state){NO_OPEN_SPANS});
    }
    struct compile *compile = make_current(message, index);
    set_place(message, compile, place);
    compile->synthetic = message->id.frame == UNKNOWN;
    if (!compile->synthetic) {
        compile_set_id(compile, message->pool, message->id);
        *map_slot(&console_state->by_id, COMPILE_KEY(message->id)) = index;
    } else if (!compile->id) {
        compile_set_id(compile, message->pool, next_synthetic_id(message, compile, least));
    }
    return compile;
}

struct compile *message_compile(struct message *message)
{
    struct console_state *console_state = message->console_state;
    if (message->id.frame != UNKNOWN) {
        int64_t index = map_get(&console_state->by_id, COMPILE_KEY(message->id));
        return index < 0 ? message_begin(message, NULL, 0) : make_current(message, index);
    }
    if (console_state->current != UNKNOWN && message->id.autograd == UNKNOWN)
        return &message->process->compiles.items[console_state->current];
    return &message->process->outside_compiles;
}

struct compile *message_compile_for_fact(struct message *message)
{
    message->console_state->has_facts = true;
    return message_compile(message);
}

struct compile *message_compile_of(struct message *message, const struct str *place)
{
    struct compile *compile = message_compile(message);
    bool is_other = compile == &message->process->outside_compiles ||
                    (compile->function && !str_is(place[0], compile->function));
    if (is_other && message->id.frame == UNKNOWN)
        return message_begin(message, place, 0);
    if (!compile->function)
        set_place(message, compile, place);
    return compile;
}

void on_reset(struct message *message)
{
    struct console_state *console_state = message->console_state;
    map_free(&console_state->by_id);
    map_free(&console_state->by_place);
    VEC_FREE(console_state->latest_of_frame);
    console_state->announced = UNKNOWN;
}

void on_debug_trace(struct message *message)
{
    struct compile *compile = message_compile(message);
    if (message->group[2].len && compile != &message->process->outside_compiles)
        compile_link_graph(compile, number_or(message->group[1], 0));
    if (message->process->pid == UNKNOWN)
        message->process->pid = number_or(message->group[3], UNKNOWN);
}
