#include "model/facts/start/printed_time.h"

const char *const SERVER_KEYS[] = {"", "vllm", "sglang", NULL};

static const char *const STEP_KEYS[] = {"autotuning", "connecting",    "weights", "model",
                                        "profiling",  "warm_up",       "capture", "engine",
                                        "launch",     "first_request", NULL};

static const struct field PRINTED_TIME_FIELDS[] = {
    {FIELD(struct printed_time, step, "step", FIELD_CHOICE), .choices = STEP_KEYS},
    {FIELD(struct printed_time, worker, "worker", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct printed_time, time, "time_s", FIELD_SECONDS), .flags = FIELD_REQUIRED},
};
const struct schema PRINTED_TIME_SCHEMA = SCHEMA(struct printed_time, PRINTED_TIME_FIELDS);
