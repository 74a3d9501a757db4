/* The stack at which a compile starts, and the numbered file names that stacks use. */
#include "parsers/text/traceback.h"
#include "parsers/trace/records.h"

/* A forked process goes on using its parent's numbers, so each is also kept under no pid. */
void parse_file_name(struct record_context *context, const struct record *record)
{
    struct str pair = record->body, name, number;
    if (!json_take_item(&pair, &name) || !json_take_item(&pair, &number))
        return;
    intptr_t file = (intptr_t)json_text(context->pool, name);
    *map_slot(context->file_names, MAP_KEYS(record->pid, json_count(number))) = file;
    *map_slot(context->file_names, MAP_KEYS(UNKNOWN, json_count(number))) = file;
}

/* The file that a stack frame's "filename" number stands for, or NULL. */
static const char *numbered_file_name(const struct record_context *context, int64_t pid,
                                      int64_t number)
{
    int64_t file = map_get(context->file_names, MAP_KEYS(pid, number));
    if (file == -1)
        return pid == UNKNOWN ? NULL : numbered_file_name(context, UNKNOWN, number);
    return (const char *)(intptr_t)file; /* NOLINT(performance-no-int-to-ptr) */
}

struct frame stack_frame_read(const struct record_context *context, const struct record *record,
                              struct str text)
{
    struct pool *pool = context->pool;
    struct str line, name, file, code;
    JSON_FIELDS(text, {"line", &line}, {"name", &name}, {"filename", &file}, {"loc", &code});
    const char *path = json_is_string(file)
                           ? json_text(pool, file)
                           : numbered_file_name(context, record->pid, json_count(file));
    context->parser->extent.lacks_start |= !path && file.len;
    return frame_make(pool, str_of(path), MAX(json_count(line), 0), str_of(json_text(pool, name)),
                      str_of(json_text(pool, code)));
}

const struct texts *stack_read(const struct record_context *context, const struct record *record,
                               struct str stack)
{
    text_vec lines = {0};
    for (struct str text; json_take_item(&stack, &text);) {
        struct frame frame = stack_frame_read(context, record, text);
        VEC_PUSH(lines, frame_text(context->pool, &frame));
    }
    return pool_texts_optional(context->pool, &lines);
}

void parse_start(struct record_context *context, const struct record *record)
{
    struct compile_state *state = current_compile_state(context);
    if (record->id.frame == UNKNOWN || !state)
        return;
    state->finished |= state->started && record->id.attempt <= 0;
    trace_state_begin(context, record);
    context->trace_state->states.items[context->trace_state->current].started = true;

    struct pool *pool = context->pool;
    struct compile *compile = context->compile;
    text_vec frames = {0};
    /* All but the stack come from the probe. */
    struct str stack, owner, wrapped, arguments;
    JSON_FIELDS(record->body, {"stack", &stack}, {"class", &owner}, {"wrapped", &wrapped},
                {"arguments", &arguments});
    compile->merge.owner = json_text(pool, owner);
    compile->merge.wrapped = json_text(pool, wrapped);
    compile->arguments = json_texts(pool, arguments);
    struct frame frame = {0}, caller = {0};
    for (struct str text; json_take_item(&stack, &text);) {
        if (frame.file && frame.owner == FRAME_USER && !frame.is_wrapper)
            caller = frame;
        frame = stack_frame_read(context, record, text);
        compile->function = frame.function;
        compile->file = frame.file;
        compile->line = frame.line;
        VEC_PUSH(frames, frame_text(pool, &(struct frame){.file = frame.file,
                                                          .function = frame.function,
                                                          .line = frame.line}));
    }
    if (caller.file)
        compile->call = frame_text(pool, &caller);
    if (frames.count)
        compile->stack = pool_texts(pool, &frames);
}
