/*
 * Masks text that may have come from the command line or the environment. A log does not say where
 * a string came from, so every string that the program held as a value is masked. Names stay.
 */
#ifndef PT2SCOPE_PARSERS_TEXT_SECRETS_H
#define PT2SCOPE_PARSERS_TEXT_SECRETS_H

#include "model/run.h"
#include "parsers/text/context.h"

/* Rewrites the run's text in place, except for its settings. Masking it again changes nothing. */
void secrets_mask(struct text_context context, struct run *run);

/* The same for one setting. A cache key's component keeps its hash, so a change still shows. */
const char *secrets_mask_setting(struct text_context context, const char *setting);

/* The same for one guard, or for any other message, that an older release saved unmasked. */
const char *secrets_mask_guard(struct text_context context, const char *guard);
const char *secrets_mask_message(struct text_context context, const char *message);

/* The same for what a program printed or raised. `command` ran it, and may be NULL. */
const char *secrets_mask_output(struct pool *pool, const struct texts *command, const char *text);

#endif
