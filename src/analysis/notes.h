/* Sentences that say how to read the totals: what the logs leave out, and what is not counted. */
#ifndef PT2SCOPE_ANALYSIS_NOTES_H
#define PT2SCOPE_ANALYSIS_NOTES_H

#include "model/run.h"

/* The caller frees the vector. */
text_vec run_notes(const struct run *run, const struct totals *totals);

#endif
