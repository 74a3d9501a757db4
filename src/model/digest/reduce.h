/* Reduces a run's logs to a digest. */
#ifndef PT2SCOPE_MODEL_DIGEST_REDUCE_H
#define PT2SCOPE_MODEL_DIGEST_REDUCE_H

#include "model/run.h"

/* With `fold_resumes`, the parts of a function after its graph breaks are in its unit, as they are
 * in a baseline file. The run outlives the result, which the caller frees with schema_free(). */
struct digest digest_of_run(const struct run *run, bool fold_resumes);

#endif
