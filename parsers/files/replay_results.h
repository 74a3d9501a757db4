#ifndef PT2SCOPE_PARSERS_FILES_REPLAY_RESULTS_H
#define PT2SCOPE_PARSERS_FILES_REPLAY_RESULTS_H

#include "parsers/files/saved.h"

/* The kinds of finding that only the compiles behind the shapes can give. */
enum {
    FINDINGS_OF_COMPILES = 1 << FINDING_ESTIMATE_MISSING | 1 << FINDING_ESTIMATE_UNIT
};

/* Adds the shapes of a document, with their times and its machine if it has those. */
void replay_results_read(struct saved_file *saved, const cJSON *json);

#endif
