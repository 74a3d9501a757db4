#ifndef PT2SCOPE_PARSERS_TEXT_SETTINGS_H
#define PT2SCOPE_PARSERS_TEXT_SETTINGS_H

#include "base/pool.h"
#include "model/facts/setting.h"

/* Reads "[hash] name: value" in a cache key, or "group.name=value" in a config. */
struct setting setting_parse(struct pool *pool, struct str text);

#endif
