#include "analysis/findings/places.h"

#include "analysis/findings/advice.h"
#include "base/data/wording.h"

#include <inttypes.h>

struct frame compile_place(const struct compile *compile)
{
    return (struct frame){.file = compile->file,
                          .line = compile->line,
                          .function = text_or(compile->resumed_from, compile->function),
                          .owner = frame_owner(str_of(compile->file))};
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

const struct frame *innermost_user_frame(const struct frames *frames)
{
    for (size_t i = frames ? frames->count : 0; i--;)
        if (frames->items[i].owner == FRAME_USER && !frames->items[i].is_wrapper)
            return &frames->items[i];
    return NULL;
}

void finding_place(struct finding *finding, struct pool *pool, const struct frame *own,
                   const struct frame *origin)
{
    finding->function = own->function;
    finding->file = own->file;
    finding->line = own->line;
    finding->code = own->code;
    if (!origin->file || (origin->file == own->file && origin->line == own->line))
        return;
    finding_format_detail(finding, pool, "It arises in %s at %s:%" PRId64 "%s%s",
                          text_or(origin->function, "the code"), origin->file, origin->line,
                          origin->code ? ": " : "", text_or(origin->code, ""));
}

void finding_place_at_compile(struct finding *finding, const struct compile *compile)
{
    finding->function = compile->function;
    finding->file = compile->file;
    finding->line = compile->line;
}
