#ifndef PT2SCOPE_PARSERS_FILES_REPLAY_RESULTS_H
#define PT2SCOPE_PARSERS_FILES_REPLAY_RESULTS_H

#include "parsers/files/saved.h"

/* Adds the machine and the times of a document that has "machine": the output of `replay`, or the
 * summary of `report --replay`. */
void replay_results_read(struct saved_file *saved, const cJSON *json);

#endif
