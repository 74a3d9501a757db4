/* Decides where a command's output may go. Every file that the user names is written from here. */
#ifndef PT2SCOPE_CLI_DESTINATION_H
#define PT2SCOPE_CLI_DESTINATION_H

#include "cli/cli.h"

/* Replaces the file whole, or else sets the error and leaves it alone. Only an empty file or the
 * output of an earlier command is replaced, and never an input or a file of a recording, under any
 * name. A stream, such as /dev/stdout or a FIFO, is appended to. */
bool cli_save(struct cli *cli, const char *path, struct str contents);

/* The same for the file of --update, which is read first and may be the user's own. It may not be
 * one of the PATHs. */
bool cli_update(struct cli *cli, const char *path, struct str contents);

/* Fails if `path` is an input, or a directory that holds one. */
bool cli_spares_inputs(struct cli *cli, const char *path);

#endif
