/* Tells the files of a report from those that the user has put in its folder. */
#ifndef PT2SCOPE_CLI_REPORT_CONTENTS_H
#define PT2SCOPE_CLI_REPORT_CONTENTS_H

#include "base/error.h"
#include "base/map.h"

/* Adds a list of its files to a finished report. Returns 0 or an errno. */
int report_contents_save(const char *folder, size_t threads);

/* Adds the names of the entries in `folder` that belong to the report. Fails if one of those holds
 * a file of the user's. */
bool report_contents_find(const char *folder, struct set *names, struct error *error);

#endif
