/* Frames from text: from the tracebacks of Python, IPython and pytest, from PyTorch's stacks in
 * Python's form, and from a saved summary. */
#ifndef PT2SCOPE_PARSERS_TEXT_TRACEBACK_H
#define PT2SCOPE_PARSERS_TEXT_TRACEBACK_H

#include "model/facts/frame.h"
#include "parsers/text/context.h"

struct frame frame_make(struct pool *pool, struct str file, int64_t line, struct str function,
                        struct str code);

/* A frame as a summary saves it: "file:line in function", then any code on a second line. */
const char *frame_text(struct pool *pool, const struct frame *frame);
struct frame frame_parse(struct text_context context, const char *text);

/* The frame_text() of each frame, or NULL if there is none. */
const struct texts *traceback_stack(struct text_context context, struct str text);

/* Takes the next frame, and all that comes before it, off `rest`. False when none is left. */
bool traceback_next_frame(struct text_context context, struct str *rest, struct frame *frame);

/* The innermost frame that is the user's; failing that a library's, and then PyTorch's. Without
 * any, `file` is NULL. */
struct frame traceback_user_frame(struct text_context context, struct str text);

/* The last "Type: message" line. */
bool traceback_exception(struct text_context context, struct str text, struct str *type,
                         struct str *message);

#endif
