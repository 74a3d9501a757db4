#include "cli/cli.h"

extern const struct command REPORT_COMMAND, SUMMARY_COMMAND, TIMELINE_COMMAND, COSTS_COMMAND,
    KERNELS_COMMAND, SHOW_COMMAND, MATMULS_COMMAND, REPLAY_COMMAND, CHECK_COMMAND, DIFF_COMMAND,
    TREND_COMMAND, RECORD_COMMAND, TRY_COMMAND;

const struct command *const COMMANDS[] = {
    &REPORT_COMMAND,   &RECORD_COMMAND,
    &TRY_COMMAND,      &SUMMARY_COMMAND,
    &TIMELINE_COMMAND, &COSTS_COMMAND,
    &SHOW_COMMAND,     &KERNELS_COMMAND,
    &MATMULS_COMMAND,  &REPLAY_COMMAND,
    &CHECK_COMMAND,    &DIFF_COMMAND,
    &TREND_COMMAND,    NULL,
};

const struct option LOG_OPTIONS[] = {
    {"rank", 0, "N", "use only this rank", SETS_SHARED(rank)},
    {"strict", 0, NULL, "checksum every payload, and exit 1 if the logs are damaged",
     SETS_SHARED(strict)},
    {"fail-on", 0, "KIND", "exit 1 on a finding of this kind, or key; may be repeated",
     SETS_SHARED(fail_on)},
    {"prefix", 0, "PATTERN", "also strip this PCRE2 pattern from the start of lines",
     SETS_SHARED(prefixes)},
    {0},
};

const struct option COMMON_OPTIONS[] = {
    {"format", 0, "FORMAT", "output format", SETS_SHARED(format)},
    {"threads", 0, "N", "use at most N threads (default: one for each core)", SETS_SHARED(threads),
     .least = 1, .most = 1024},
    {"color", 0, "WHEN", "auto, always or never", SETS_SHARED(colour),
     .preset = &(const char *){"auto"}},
    {"quiet", 'q', NULL, "print no progress and no warnings", SETS_SHARED(quiet)},
    {"help", 'h', NULL, "print help", SETS_SHARED(help)},
    {"version", 'V', NULL, "print the version", SETS_SHARED(version)},
    {0},
};
