#include "analysis/slow_compile/server_start.h"

#include "analysis/slow_compile/causes.h"
#include "base/data/quantity.h"

#define OF(member, key, type) FIELD(struct server_start, member, key, type)

static const struct field SERVER_START_FIELDS[] = {
    {OF(server, "server", FIELD_CHOICE), .choices = SERVER_KEYS},
    {OF(total, "total_s", FIELD_SECONDS)},
    {OF(phases[START_CONNECTING], "connecting_s", FIELD_SECONDS)},
    {OF(phases[START_WEIGHTS], "weights_s", FIELD_SECONDS)},
    {OF(phases[START_COMPILING], "compile_s", FIELD_SECONDS)},
    {OF(phases[START_WARM_UP], "warm_up_s", FIELD_SECONDS)},
    {OF(phases[START_CAPTURE], "graph_capture_s", FIELD_SECONDS)},
    {OF(phases[START_OTHER], "other_s", FIELD_SECONDS)},
};
const struct schema SERVER_START_SCHEMA = SCHEMA(struct server_start, SERVER_START_FIELDS);

const char *start_phase_label(enum start_phase phase)
{
    static const char *const labels[] = {
        [START_CONNECTING] = "Connecting the ranks", [START_WEIGHTS] = "Loading the model",
        [START_COMPILING] = "torch.compile",         [START_WARM_UP] = "Profiling and warm-up",
        [START_CAPTURE] = "CUDA graph capture",      [START_OTHER] = "Other work",
    };
    return labels[phase];
}

/* Raises each step of `longest` to the most that one of the process's workers spent on it. */
static void add_workers(micros *longest, const struct process *process)
{
    CLEANUP(map_free) struct map sums = {0};
    VEC_EACH (printed, process->printed_times) {
        int64_t *sum = map_slot(&sums, MAP_KEYS(printed->step, printed->worker));
        *sum = add_known(*sum, printed->time);
        longest[printed->step] = MAX(longest[printed->step], *sum);
    }
}

/* What is left of a time that holds others, or UNKNOWN. */
static micros rest_of(micros whole, micros parts)
{
    return whole > MAX(parts, 0) ? whole - MAX(parts, 0) : UNKNOWN;
}

struct server_start server_start_of(const struct run *run)
{
    struct server_start start;
    schema_init(&SERVER_START_SCHEMA, &start);
    micros steps[PRINTED_STEP_COUNT], *phases = start.phases, compiling = UNKNOWN;
    for (size_t step = 0; step < PRINTED_STEP_COUNT; step++)
        steps[step] = UNKNOWN;
    enum server server = SERVER_NONE;
    VEC_EACH (process, run->processes) {
        server = MAX(server, process->server);
        add_workers(steps, process);
    }
    /* SGLang compiles while it captures. */
    if (server == SERVER_VLLM)
        VEC_EACH (process, run->processes)
            compiling = MAX(compiling, process_totals(process).time);
    phases[START_CONNECTING] = steps[PRINTED_CONNECTING];
    phases[START_WEIGHTS] = MAX(steps[PRINTED_MODEL], steps[PRINTED_WEIGHTS]);
    phases[START_WARM_UP] =
        MAX(steps[PRINTED_WARM_UP], rest_of(steps[PRINTED_PROFILING], compiling));
    phases[START_CAPTURE] = steps[PRINTED_CAPTURE];
    micros loading = add_known(phases[START_CONNECTING], phases[START_WEIGHTS]);
    micros engine = add_known(add_known(compiling, phases[START_WARM_UP]), phases[START_CAPTURE]);
    phases[START_OTHER] = MAX(rest_of(steps[PRINTED_ENGINE], engine),
                              rest_of(steps[PRINTED_LAUNCH], add_known(loading, engine)));
    phases[START_WARM_UP] = add_known(phases[START_WARM_UP], steps[PRINTED_FIRST_REQUEST]);
    for (enum start_phase phase = 0; phase < START_PHASE_COUNT; phase++)
        start.total = add_known(start.total, phases[phase]);
    if (start.total <= 0)
        return start;
    start.server = server;
    phases[START_COMPILING] = compiling;
    start.total = add_known(start.total, compiling);
    return start;
}

static enum advice_id advice_for(enum server server, enum start_phase phase)
{
    bool is_vllm = server == SERVER_VLLM;
    switch (phase) {
    case START_WEIGHTS:
        return ADVICE_SERVER_WEIGHTS;
    case START_COMPILING:
        return ADVICE_STAGE_VLLM;
    case START_WARM_UP:
        return is_vllm ? ADVICE_VLLM_WARM_UP : ADVICE_SGLANG_WARM_UP;
    default:
        return is_vllm ? ADVICE_VLLM_CAPTURE : ADVICE_SGLANG_CAPTURE;
    }
}

/* Whether keeping the cache is the advice: it missed, and no finding says why. */
static bool needs_cache(const struct run *run, const finding_vec *findings)
{
    VEC_EACH (finding, *findings)
        if ((finding->kind == FINDING_CACHE_MISS || finding->kind == FINDING_CACHE_BYPASS) &&
            finding->severity != SEVERITY_INFO)
            return false;
    RUN_EACH_COMPILE (where, run)
        if (where.compile->vllm_cache == OUTCOME_MISS ||
            where.compile->vllm_cache == OUTCOME_PARTIAL)
            return true;
    return false;
}

void find_slow_server_start(const struct run *run, const struct server_start *start,
                            finding_vec *findings)
{
    if (!start->server)
        return;
    for (enum start_phase phase = START_WEIGHTS; phase <= START_CAPTURE; phase++) {
        if (!slow_stage_is_large(start->phases[phase], start->total) ||
            (phase == START_COMPILING && !needs_cache(run, findings)))
            continue;
        struct finding *finding = finding_add(findings, FINDING_SLOW_STAGE);
        finding_count(finding, (struct compile_ref){0}, start->phases[phase]);
        finding->message = pool_format(run->pool, "%s takes %s of %s's start of %s",
                                       start_phase_label(phase), time_text(finding->cost).text,
                                       server_name(start->server), time_text(start->total).text);
        finding_advise(finding, run->pool, advice_for(start->server, phase), NULL);
    }
}
