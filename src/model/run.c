#include "model/run.h"

#include "model/runtime/events.h"

#include <time.h>

static const struct field ROW_FIELDS[] = {
    {FIELD(struct table_row, cells, "cells", FIELD_TEXTS), .flags = FIELD_REQUIRED},
};
static const struct schema ROW_SCHEMA = SCHEMA(struct table_row, ROW_FIELDS);

static const struct field TABLE_FIELDS[] = {
    {FIELD(struct table, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct table, columns, "columns", FIELD_TEXTS), .flags = FIELD_REQUIRED},
    {FIELD(struct table, rows, "rows", FIELD_LIST), .items = &ROW_SCHEMA},
};
static const struct schema TABLE_SCHEMA = SCHEMA(struct table, TABLE_FIELDS);

static const struct field UNKNOWN_KIND_FIELDS[] = {
    {FIELD(struct unknown_kind, kind, "kind", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct unknown_kind, count, "count", FIELD_COUNT), .flags = FIELD_REQUIRED},
};
static const struct schema UNKNOWN_KIND_SCHEMA = SCHEMA(struct unknown_kind, UNKNOWN_KIND_FIELDS);

static const struct field WARNING_FIELDS[] = {
    {FIELD(struct warning, message, "message", FIELD_TEXT), .flags = FIELD_REQUIRED},
};
static const struct schema WARNING_SCHEMA = SCHEMA(struct warning, WARNING_FIELDS);

static const struct field RUN_FIELDS[] = {
    {FIELD(struct run, recorded_at, "recorded_at", FIELD_TEXT)},
    {FIELD(struct run, label, "label", FIELD_TEXT)},
    {FIELD(struct run, recordings, "recordings", FIELD_LIST), .items = &RECORDING_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_ADDS},
    {FIELD(struct run, baseline, NULL, FIELD_LIST), .items = &DIGEST_SCHEMA},
    {FIELD(struct run, files_read, NULL, FIELD_LIST), .items = &LOG_LENGTH_SCHEMA,
     .flags = FIELD_ADDS},
    {FIELD(struct run, has_summary, NULL, FIELD_FLAG)},
    {FIELD(struct run, probe_logs, NULL, FIELD_LIST), .items = &PROBE_LOG_SCHEMA,
     .flags = FIELD_ADDS},
    {FIELD(struct run, damage, "damage", FIELD_LIST), .items = &DAMAGE_SCHEMA},
    {FIELD(struct run, warnings, "warnings", FIELD_LIST), .items = &WARNING_SCHEMA},
    {FIELD(struct run, unknown_kinds, "unknown_record_kinds", FIELD_LIST),
     .items = &UNKNOWN_KIND_SCHEMA},
    {FIELD(struct run, tables, "tables", FIELD_LIST), .items = &TABLE_SCHEMA,
     .flags = FIELD_DETAIL | FIELD_ADDS},
    {FIELD(struct run, machines, "replay_machines", FIELD_LIST), .items = &MACHINE_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL | FIELD_ADDS},
    {FIELD(struct run, measurements, "measurements", FIELD_LIST), .items = &MEASUREMENT_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL | FIELD_ADDS},
    {FIELD(struct run, profiles, "profiles", FIELD_LIST), .items = &PROFILE_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_ADDS},
    {FIELD(struct run, triton_stages, "triton_stages", FIELD_LIST), .items = &TRITON_STAGE_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL | FIELD_ADDS},
};
const struct schema RUN_SCHEMA = SCHEMA(struct run, RUN_FIELDS);

struct process *run_add_process(struct run *run, enum source source)
{
    struct process *process = SCHEMA_ADD(run->processes, PROCESS_SCHEMA);
    schema_init(&COMPILE_SCHEMA, &process->outside_compiles);
    process->sources = 1u << source;
    return process;
}

void run_add_damage(struct run *run, struct damage damage)
{
    struct damage *known = VEC_FIND(each, run->damage, each->kind == damage.kind);
    if (!known) {
        VEC_PUSH(run->damage, damage);
        return;
    }
    known->count = add_known(known->count, damage.count);
    if (known->file == damage.file)
        known->line = MIN(known->line, damage.line);
}

void run_count_unknown_kind(struct run *run, const char *kind, int64_t count)
{
    enum {
        MAX_NAMED_KINDS = 200
    };
    struct unknown_kind *known = VEC_FIND(each, run->unknown_kinds, each->kind == kind);
    if (!known && run->unknown_kinds.count >= MAX_NAMED_KINDS) {
        kind = pool_text(run->pool, str_of("(others)"));
        known = VEC_FIND(each, run->unknown_kinds, each->kind == kind);
    }
    if (known)
        known->count = add_known(known->count, count);
    else
        VEC_PUSH(run->unknown_kinds, (struct unknown_kind){kind, count});
}

void run_note_time(struct run *run, micros since_1970)
{
    time_t seconds = since_1970 / MICROS_PER_SECOND;
    struct tm date;
    char text[32];
    /* An earlier date comes from a clock that counts from boot. */
    if (!gmtime_r(&seconds, &date) || date.tm_year < 100 || date.tm_year > 1000)
        return;
    strftime(text, sizeof text, "%FT%T", &date);
    const char *time =
        pool_format(run->pool, "%s.%06dZ", text, (int)(since_1970 % MICROS_PER_SECOND));
    if (text_compare(time, run->recorded_at) < 0)
        run->recorded_at = time;
}

void run_warn(struct run *run, const char *message)
{
    if (!VEC_ANY(warning, run->warnings, warning->message == message))
        VEC_ADD(run->warnings)->message = message;
}

bool run_next_compile(const struct run *run, struct compile_ref *where, bool with_outside)
{
    do {
        where->compile =
            where->process ? process_compile_after(where->process, where->compile) : NULL;
        if (!where->compile) {
            size_t next = where->process ? (size_t)(where->process - run->processes.items) + 1 : 0;
            if (next == run->processes.count)
                return false;
            where->process = &run->processes.items[next];
            where->compile = process_compile_after(where->process, NULL);
        }
    } while (!with_outside && where->compile == &where->process->outside_compiles);
    return true;
}

bool run_is_empty(const struct run *run)
{
    return !run->processes.count && !run->tables.count && !run->measurements.count &&
           !run->triton_stages.count && !run->profiles.count && !run->profile_events.count &&
           !run->has_summary && !run->baseline.count;
}

bool run_is_eager(const struct run *run)
{
    return run->recordings.count && !VEC_ANY(recording, run->recordings, !recording->eager);
}

bool run_was_warm_under_cold(const struct run *run)
{
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        if (VEC_ANY(lookup, where.compile->lookups, lookup->written_by == WRITER_EARLIER_RUN))
            return true;
    return false;
}

bool run_keep_rank(struct run *run, int64_t rank)
{
    if (run->baseline.count)
        return digest_keep_rank(run->baseline.items, rank);
    if (!VEC_ANY(process, run->processes, process->rank == rank) &&
        !VEC_ANY(profile, run->profiles, profile->rank == rank))
        return false;
    if (VEC_ANY(process, run->processes, process->rank != rank) ||
        VEC_ANY(profile, run->profiles, profile->rank != rank && profile->rank != UNKNOWN))
        saved_findings_free(&run->saved_findings);
    VEC_EACH (process, run->processes)
        if (process->rank != rank)
            process_free(process);
    VEC_KEEP(process, run->processes, process->rank == rank);
    VEC_KEEP(each, run->measurements, each->rank == rank || each->rank == UNKNOWN);
    VEC_EACH (profile, run->profiles)
        if (profile->rank != rank && profile->rank != UNKNOWN)
            schema_free(&PROFILE_SCHEMA, profile);
    VEC_KEEP(profile, run->profiles, profile->rank == rank || profile->rank == UNKNOWN);
    return true;
}

const struct setting *run_setting(const struct run *run, const char *item)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (const struct setting *)(intptr_t)map_get(&run->settings, MAP_KEY(item));
}

void run_free(struct run *run)
{
    map_free(&run->settings);
    saved_findings_free(&run->saved_findings);
    VEC_EACH (process, run->processes)
        process_free(process);
    VEC_FREE(run->processes);
    VEC_EACH (events, run->profile_events)
        events_free(events);
    VEC_FREE(run->profile_events);
    schema_free(&RUN_SCHEMA, run);
}

micros clock_distance(const struct process *from, const struct process *to)
{
    if (from->clock == UNKNOWN || to->clock == UNKNOWN)
        return 0;
    /* Clocks count from 1 January, so one that starts after New Year seems a year early. */
    const micros year = (micros)365 * 86400 * MICROS_PER_SECOND;
    micros distance = to->clock - from->clock;
    return distance < -year / 2  ? distance + year
           : distance > year / 2 ? distance - year
                                 : distance;
}

const struct process *run_earliest(const struct run *run)
{
    const struct process *earliest = NULL;
    VEC_EACH (process, run->processes)
        if (!earliest || earliest->clock == UNKNOWN || clock_distance(earliest, process) < 0)
            earliest = process;
    return earliest;
}
