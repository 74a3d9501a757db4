/* The options about matmul shapes and their replay, for any command to list. */
#ifndef PT2SCOPE_CLI_MATMUL_OPTIONS_H
#define PT2SCOPE_CLI_MATMUL_OPTIONS_H

#include "cli/cli.h"
#include "replay/replay.h"

struct matmul_settings {
    struct matmul_options options;
    text_vec bindings;
};

/* Both set a struct matmul_settings. */
extern const struct option KEY_OPTIONS[], BIND_OPTIONS[], DEVICE_OPTIONS[];

/* Checks the settings, before logs are read. The caller frees `options->bindings`, even after a
 * failure. */
bool cli_matmul_options(struct cli *cli, const struct matmul_settings *settings,
                        struct matmul_options *options);

struct replay_settings {
    const char *budget, *max_memory, *kernel, *backend, *python, *torch_device;
};

extern const struct option REPLAY_OPTIONS[];

bool cli_replay_options(struct cli *cli, const struct replay_settings *settings,
                        struct replay_options *options);

#endif
