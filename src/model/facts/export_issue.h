/* What torch.export could not prove or trace. */
#ifndef PT2SCOPE_MODEL_FACTS_EXPORT_ISSUE_H
#define PT2SCOPE_MODEL_FACTS_EXPORT_ISSUE_H

#include "base/data/schema.h"
#include "model/facts/frame.h"

enum export_issue_kind {
    EXPORT_DATA_DEPENDENT,
    EXPORT_GUARD,
    EXPORT_MISSING_KERNEL,
    EXPORT_WRONG_KERNEL,
    EXPORT_KIND_COUNT,
};

struct export_issue {
    enum export_issue_kind kind;
    const char *subject; /* an expression or an operator */
    const char *reason;
    struct frame where; /* the user's innermost frame */
};

extern const struct schema EXPORT_ISSUE_SCHEMA;
extern const char *const EXPORT_ISSUE_KEYS[]; /* the kinds of record that log them */

/* The issue that a record of this kind and JSON body logs, or EXPORT_KIND_COUNT. Under
 * TORCH_DTRACE, Dynamo logs the ordinary guards of a function in the same way. */
enum export_issue_kind export_issue_of(struct str kind, struct str body, bool in_function);

/* Whether torch.export logs this kind of record when it traces without Dynamo. */
bool export_may_log(struct str kind);

#endif
