/* The steps that commands share: read the PATHs, analyze them, and apply --strict and --fail-on. */
#ifndef PT2SCOPE_CLI_ANALYZED_RUN_H
#define PT2SCOPE_CLI_ANALYZED_RUN_H

#include "analysis/analysis.h"
#include "cli/cli.h"
#include "parsers/load.h"

/* Options of the analysis, for any command to list. All but the first are in matmul_options.c. */
extern const struct option CACHE_BASELINE_OPTIONS[], KEY_OPTIONS[], BIND_OPTIONS[],
    DEVICE_OPTIONS[], REPLAY_OPTIONS[];

/* These check those options before logs are read, and complete `cli->matmuls` and `cli->replay`. */
bool cli_read_matmul_options(struct cli *cli);
bool cli_read_replay_options(struct cli *cli);

struct analyzed_run {
    struct run run, baseline;
    struct analysis analysis;
};

/* Reads one run, heeding LOG_OPTIONS, and prints its warnings. The caller frees `run`, even after
 * a failure. */
bool cli_load(struct cli *cli, struct run *run, const char *const *paths, size_t count,
              unsigned needs, const struct sink *sink);

/* Reads the command's PATHs as one run, analyzes it, and replays its matmuls if that was asked for.
 * Close it even after a failure. */
bool analyzed_run_open(struct analyzed_run *analyzed, struct cli *cli, unsigned needs,
                       const struct sink *sink);

/* Frees the run. The outcome is trouble if the error is set, and else that of cli_judge(). */
enum outcome analyzed_run_close(struct analyzed_run *analyzed, struct cli *cli);

/* "0/1" from an id as consoles and tlparse show it, such as "[0/1_2]". */
struct str compile_id_as_typed(const char *given);

/* Replaces the value of --id with the id as compiles have it. Fails if none has it. */
bool cli_find_id(struct cli *cli, const struct run *run);

/* Fails, with a line on stderr for each cause, on damage under --strict and on --fail-on. */
enum outcome cli_judge(const struct cli *cli, const struct run *run, const finding_vec *findings);

#endif
