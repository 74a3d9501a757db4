/* Decides where a command's output may go. Every file that the user names is written from here. */
#ifndef PT2SCOPE_CLI_DESTINATION_H
#define PT2SCOPE_CLI_DESTINATION_H

#include "cli/cli.h"

enum saving {
    AS_OUTPUT, /* replaces only an empty file or earlier output, and never an input */
    AS_UPDATE, /* of a file that was read and may be the user's own, but is none of the PATHs */
};

/* Replaces the file whole, or else sets the error and leaves it alone. A log or a file of a
 * recording is never replaced, under any name. A stream, such as /dev/stdout or a FIFO, is appended
 * to. */
bool cli_save(struct cli *cli, const char *path, struct str contents, enum saving saving);

/* Fails if `path` is an input, or a directory that holds one. */
bool cli_spares_inputs(struct cli *cli, const char *path);

#endif
