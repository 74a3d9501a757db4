#include "analysis/findings/stable_key.h"

#include "base/data/wording.h"
#include "base/md5/md5.h"

/* An edit that leaves the problem in place must leave the key too. So the source line is no part of
 * it, and neither is advice that changes when it is half followed. */
static const char *cause_of(struct pool *pool, const struct finding *finding)
{
    if (finding->graph_break)
        return fold_variable_parts(pool, str_of(finding->graph_break->reason));
    if (finding->kind == FINDING_RECOMPILE && finding->guard && finding->guard->path)
        return finding->guard->path;
    if (finding->kind == FINDING_RECOMPILE_LIMIT || finding->kind == FINDING_NEAR_LIMIT ||
        finding->kind == FINDING_REPEATED_BLOCK)
        return "";
    return text_or(finding->key, text_or(finding->advice, ""));
}

const char *finding_stable_key(struct pool *pool, const struct finding *finding)
{
    struct md5_job job = {.text = str_of(pool_format(
                              pool, "%.*s\n%s\n%s", STR_ARG(str_basename(str_of(finding->file))),
                              text_or(finding->function, ""), cause_of(pool, finding)))};
    md5_many(&job, 1);
    return pool_format(pool, "%s:%.*s", FINDING_KEYS[finding->kind], STABLE_KEY_DIGITS, job.hex);
}
