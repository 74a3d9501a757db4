/* What the three forms of `check` share. */
#ifndef PT2SCOPE_CLI_COMMANDS_CHECK_H
#define PT2SCOPE_CLI_COMMANDS_CHECK_H

#include "analysis/gate/expected_counts.h"
#include "analysis/gate/gate.h"
#include "cli/compared_runs.h"

#define CHECK_FORMATS "text|json|markdown|junit|github|html"

enum {
    CHECK_NEEDS = NEED_CAUSES | NEED_SCHEDULES /* the latter for the number of kernels */
};

struct settings {
    struct gate_options gate;
    struct expected_options expected; /* its `update` is also the baseline's */
    text_vec saves;                   /* FORMAT=FILE */
};

/* Whether each --save is well formed, to be asked before any work is done. */
bool check_saves_are_valid(struct cli *cli, const struct settings *settings);

/* Writes the verdict everywhere that it was asked for. `runs` may be NULL. */
enum outcome check_deliver(struct cli *cli, const struct settings *settings,
                           const struct verdict *verdict, const struct compared_runs *runs);

enum outcome check_expected(struct cli *cli, const struct settings *settings);
enum outcome check_update(struct cli *cli, const struct settings *settings);

#endif
