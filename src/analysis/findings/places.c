#include "analysis/findings/places.h"

#include "analysis/findings/advice.h"
#include "base/data/wording.h"

#include <inttypes.h>

struct frame compile_frame(const struct compile *compile)
{
    return (struct frame){compile->file, compile->function, .line = compile->line};
}

struct frame compile_place(const struct compile *compile)
{
    return (struct frame){compile->file, text_or(compile->resumed_from, compile->function),
                          .line = compile->line, .owner = frame_owner(str_of(compile->file))};
}

const char *compile_phrase(struct pool *pool, const struct compile *compile)
{
    bool is_wrapper =
        (compile->guard && compile->guard->is_forwarded) ||
        (text_equal(compile->function, "inner") && compile_place(compile).owner == FRAME_TORCH);
    if (!compile->name && is_wrapper && compile->caller.file)
        return pool_format(
            pool, "the call at %s",
            text_or(short_place(pool, compile->caller.file, compile->caller.line), "?"));
    return compile->function ? compile_own_name(compile)
                             : pool_format(pool, "frame %" PRId64, compile->frame);
}

const struct frame *innermost_user_frame(struct stack frames)
{
    for (size_t i = frames.count; i--;)
        if (frames.items[i].owner == FRAME_USER && !frames.items[i].is_wrapper)
            return &frames.items[i];
    return NULL;
}

void finding_place_at(struct finding *finding, struct frame place)
{
    finding->function = place.function;
    finding->file = place.file;
    finding->line = place.line;
    finding->code = place.code;
}

void finding_place(struct finding *finding, struct pool *pool, const struct frame *own,
                   const struct frame *origin)
{
    finding_place_at(finding, *own);
    if (!origin->file || (origin->file == own->file && origin->line == own->line))
        return;
    finding_format_detail(finding, pool, "It arises in %s at %s:%" PRId64 "%s%s",
                          text_or(origin->function, "the code"), origin->file, origin->line,
                          origin->code ? ": " : "", text_or(origin->code, ""));
}
