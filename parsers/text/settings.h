#ifndef PT2SCOPE_PARSERS_TEXT_SETTINGS_H
#define PT2SCOPE_PARSERS_TEXT_SETTINGS_H

#include "model/run.h"
#include "parsers/text/context.h"

/* Masks the run's configs and cache keys, and parses each distinct item for run_setting(). An item
 * is "[hash] name: value" or "name=value". */
void settings_parse(struct text_context context, struct run *run);

#endif
