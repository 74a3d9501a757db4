/* Decides whether a report may be written where the user asked, and puts it there. */
#ifndef PT2SCOPE_CLI_REPORT_FOLDER_H
#define PT2SCOPE_CLI_REPORT_FOLDER_H

#include "cli/cli.h"
#include "cli/report/staging.h"

struct report_destination {
    const char *path;
    bool is_page; /* the report is one file */
    bool overwrite;
    struct staging staging;
};

/* Nothing may be there but an empty directory or, with `overwrite`, a report of ours or tlparse's.
 * After a success, the caller ends the staging. */
bool report_destination_begin(struct cli *cli, struct report_destination *destination);

/* Checks again, and then replaces the earlier report. The user's own files in its folder stay. */
bool report_destination_commit(struct cli *cli, struct report_destination *destination);

#endif
