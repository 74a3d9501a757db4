#include "cli/compared_runs.h"

#include <glob.h>
#include <unistd.h>

static bool load_one(struct cli *cli, run_vec *runs, enum side side, const char *path,
                     unsigned needs)
{
    VEC_PUSH(*runs, (struct compared_run){pool_text(cli->pool, str_of(path)), .side = side});
    return cli_load(cli, &VEC_LAST(*runs)->run, &path, 1, needs, NULL);
}

bool cli_load_runs(struct cli *cli, run_vec *runs, enum side side, text_vec paths, unsigned needs)
{
    bool loaded = true;
    for (size_t i = 0; loaded && i < paths.count; i++) {
        glob_t matches = {0};
        if (access(paths.items[i], F_OK) == 0 || glob(paths.items[i], 0, NULL, &matches) != 0)
            loaded = load_one(cli, runs, side, paths.items[i], needs);
        for (size_t match = 0; loaded && match < matches.gl_pathc; match++)
            loaded = load_one(cli, runs, side, matches.gl_pathv[match], needs);
        globfree(&matches);
    }
    return loaded;
}

enum outcome cli_judge_run(const struct cli *cli, const struct compared_run *run)
{
    CLEANUP(analysis_free) struct analysis analysis = {0};
    struct analysis_options options = {.matmuls.expects_estimates =
                                           cli->fail_on_kinds >> FINDING_ESTIMATE_MISSING & 1};
    if (run->side == AFTER && cli->fail_on_kinds)
        analysis = analysis_create(&run->run, &options);
    return cli_judge(cli, &run->run, &analysis.findings);
}
