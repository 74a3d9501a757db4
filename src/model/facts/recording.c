#include "model/facts/recording.h"

#include <inttypes.h>
#include <signal.h>

static const struct field LOG_LENGTH_FIELDS[] = {
    {FIELD(struct log_length, file, "file", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct log_length, lines, "lines", FIELD_COUNT), .flags = FIELD_REQUIRED},
};
const struct schema LOG_LENGTH_SCHEMA = SCHEMA(struct log_length, LOG_LENGTH_FIELDS);

static const struct field RECORDING_FIELDS[] = {
    {FIELD(struct recording, command, "command", FIELD_TEXTS)},
    {FIELD(struct recording, directory, "directory", FIELD_TEXT)},
    {FIELD(struct recording, commit, "commit", FIELD_TEXT)},
    {FIELD(struct recording, cold, "cold", FIELD_FLAG)},
    {FIELD(struct recording, eager, "eager", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {FIELD(struct recording, exit_status, "exit_status", FIELD_COUNT)},
    {FIELD(struct recording, signal, "signal", FIELD_COUNT)},
    {FIELD(struct recording, interruption, "interrupted_by", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {FIELD(struct recording, left_running, "left_running", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {FIELD(struct recording, traces, "traces", FIELD_LIST), .items = &LOG_LENGTH_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {FIELD(struct recording, has_whole_traces, "whole_traces", FIELD_FLAG),
     .flags = FIELD_OPTIONAL},
};
const struct schema RECORDING_SCHEMA = SCHEMA(struct recording, RECORDING_FIELDS);

static const struct field PROBE_LOG_FIELDS[] = {
    {FIELD(struct probe_log, pid, "pid", FIELD_COUNT)},
    {FIELD(struct probe_log, rank, "rank", FIELD_COUNT)},
    {FIELD(struct probe_log, problems, "problems", FIELD_TEXTS)},
    {FIELD(struct probe_log, steps.median, "step_s", FIELD_SECONDS)},
    {FIELD(struct probe_log, steps.low, "step_low_s", FIELD_SECONDS)},
    {FIELD(struct probe_log, steps.high, "step_high_s", FIELD_SECONDS)},
    {FIELD(struct probe_log, steps.count, "steps", FIELD_COUNT)},
    {FIELD(struct probe_log, calls, "calls", FIELD_LIST), .items = &FUNCTION_CALLS_SCHEMA},
    {FIELD(struct probe_log, stalls, "stalls", FIELD_LIST), .items = &STALL_SCHEMA},
    {FIELD(struct probe_log, eager, "eager", FIELD_FLAG)},
};
const struct schema PROBE_LOG_SCHEMA = SCHEMA(struct probe_log, PROBE_LOG_FIELDS);

const char *recording_ending(struct pool *pool, const struct recording *recording)
{
    if (recording->exit_status == UNKNOWN)
        return pool_format(pool, "had not ended when the recording stopped");
    if (recording->signal > 0 && recording->signal < NSIG)
        return pool_format(pool, "was ended by signal %" PRId64 " (%s)", recording->signal,
                           strsignal((int)recording->signal));
    if (recording->interruption > 0 && recording->interruption < NSIG)
        return pool_format(pool, "was interrupted by signal %" PRId64 " (%s)",
                           recording->interruption, strsignal((int)recording->interruption));
    if (!recording->exit_status && recording->left_running)
        return pool_format(pool, "left processes running, whose end was not recorded");
    return pool_format(pool, "exited with status %" PRId64, recording->exit_status);
}
