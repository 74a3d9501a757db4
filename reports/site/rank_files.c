#include "reports/site/rank_files.h"

#include "reports/site/stored.h"

#include <inttypes.h>
#include <math.h>

/* A log may give its rank only after its first records, so parts hold this in its place. */
#define RANK REFORMAT_PLACEHOLDER

enum rank_file {
    EVENTS,
    ESTIMATES,
    SCHEDULES,
    RUNTIME_TRACE,
    FILE_COUNT,
};

static const char *const FILE_NAMES[] = {"chromium_events.json", "runtime_estimations.json",
                                         "collective_schedules.json",
                                         "chromium_trace_with_runtime.json"};

/* Longer names come before those that they contain. */
static const char *const COLLECTIVES[] = {"all_reduce", "reduce_scatter", "all_gather",
                                          "broadcast",  "all_to_all",     "reduce"};

/* One compile id. Only its first artifact of each kind counts. */
struct compile_parts {
    struct compile_id id;
    bool has_estimates, has_schedule, has_code;
    int64_t balance[COUNT_OF(COLLECTIVES)]; /* in the schedule, less in the code */
    int64_t unwaited;
};

struct rank_parts {
    struct log_folder *folder;
    const struct site_log *log;
    const char *paths[FILE_COUNT];
    struct buf held[FILE_COUNT]; /* array elements, each after a comma */
    KEYED_VEC(struct compile_parts) graphs;
    int64_t tracks;
};

static const char *part_path(const struct site *site, const struct site_log *log,
                             enum rank_file file)
{
    return pool_format(site->pool, "part-%zu-%s", log->serial, FILE_NAMES[file]);
}

struct rank_parts *rank_parts_create(struct log_folder *folder, const struct site_log *log)
{
    struct rank_parts parts = {.folder = folder, .log = log};
    for (enum rank_file file = 0; file < FILE_COUNT; file++)
        parts.paths[file] = part_path(folder->site, log, file);
    return MEM_COPY(parts);
}

static struct buf *next_element(struct rank_parts *parts, enum rank_file file)
{
    file_writer_drain(parts->folder->file_writer, parts->paths[file], &parts->held[file]);
    buf_puts(&parts->held[file], ",\n  ");
    return &parts->held[file];
}

/* The payload with its NaNs and damaged strings replaced, or nothing if it is not JSON. */
static struct str valid_json(struct rank_parts *parts, struct str payload, int depth,
                             const char *extras)
{
    struct buf *valid = log_folder_scratch(parts->folder);
    reformat_json(&parts->folder->reformatter, valid, payload, depth, extras);
    return buf_view(valid);
}

/* Starts the graph's element at its first op. `out` is what the last call returned, or NULL. */
static struct buf *next_op(struct rank_parts *parts, enum rank_file file,
                           const struct compile_parts *graph, struct buf *out)
{
    if (out)
        buf_putc(out, ',');
    else
        buf_printf(next_element(parts, file),
                   "{\n    \"rank\": " RANK ",\n    \"graph\": \"%s\",\n    \"ops\": [",
                   id_folder(graph->id).text);
    return &parts->held[file];
}

static bool count_collective(struct compile_parts *graph, struct str op, int step)
{
    for (size_t i = 0; i < COUNT_OF(COLLECTIVES); i++) {
        if (str_contains(op, COLLECTIVES[i])) {
            graph->balance[i] += step;
            return true;
        }
    }
    return false;
}

static void add_schedule(struct rank_parts *parts, struct compile_parts *graph, struct str payload)
{
    struct buf *out = NULL;
    struct json_cursor cursor = json_enter(valid_json(parts, payload, REFORMAT_COMPACT, NULL));
    for (struct str op; json_next_item(&cursor, &op); count_collective(graph, op, 1)) {
        out = next_op(parts, SCHEDULES, graph, out);
        buf_printf(out, "\n      %.*s", STR_ARG(op));
    }
    if (out)
        buf_puts(out, "\n    ]\n  }");
    graph->has_schedule = true;
}

/* The code's collectives are in the compile's latest schedule. */
static void add_code(struct compile_parts *graph, const struct compile *compile)
{
    const struct texts *called =
        compile->schedules.count ? VEC_LAST(compile->schedules)->called : NULL;
    TEXTS_EACH (op, called)
        graph->unwaited +=
            text_equal(*op, "wait_tensor") ? -1 : count_collective(graph, str_of(*op), -1);
    graph->has_code = true;
}

/* Names and orders a process or a thread of the runtime trace. `ids` are the JSON members. */
static void add_name(struct rank_parts *parts, const char *owner, const char *ids, const char *name,
                     int64_t position)
{
    buf_printf(next_element(parts, RUNTIME_TRACE),
               "{\"args\": {\"name\": \"%s\"}, \"name\": \"%s_name\", \"ph\": \"M\", %s}", name,
               owner, ids);
    buf_printf(next_element(parts, RUNTIME_TRACE),
               "{\"args\": {\"sort_index\": %" PRId64
               "}, \"name\": \"%s_sort_index\", \"ph\": \"M\", %s}",
               position, owner, ids);
}

static void add_estimates(struct rank_parts *parts, struct compile_parts *graph, struct str payload)
{
    struct pool *pool = parts->folder->site->pool;
    struct id_text folder = id_folder(graph->id);
    const char *ids = pool_format(pool, "\"pid\": " RANK ", \"tid\": %" PRId64, parts->tracks + 1);
    struct buf *out = NULL;
    double start = 0;
    struct json_cursor cursor =
        json_enter(json_member(valid_json(parts, payload, REFORMAT_COMPACT, NULL), "ops"));
    for (struct str op, name, estimate; json_next_item(&cursor, &op);) {
        JSON_FIELDS(op, {"name", &name}, {"estimated_runtime_ns", &estimate});
        double nanos = json_number(estimate), duration = fmax(ceil(nanos / 1000), 1);
        if (!json_is_string(name) || isnan(nanos))
            continue;
        out = next_op(parts, ESTIMATES, graph, out);
        buf_printf(out,
                   "\n      {\n        \"name\": %.*s,\n"
                   "        \"estimated_runtime_ns\": %.*s\n      }",
                   STR_ARG(name), STR_ARG(estimate));
        buf_printf(next_element(parts, RUNTIME_TRACE),
                   "{\"args\": {\"graph\": \"%s\", \"rank\": " RANK ", \"runtime_ns\": %.0f}, "
                   "\"cat\": \"runtime\", \"dur\": %.0f, \"name\": %.*s, \"ph\": \"X\", %s, "
                   "\"ts\": %.0f}",
                   folder.text, floor(nanos), duration, STR_ARG(name), ids, start);
        start += duration;
    }
    graph->has_estimates = true;
    if (!out)
        return;
    buf_puts(out, "\n    ]\n  }");
    add_name(parts, "thread", ids, pool_format(pool, "graph %s", folder.text), parts->tracks++);
}

void rank_parts_add(struct rank_parts *parts, const struct record *record,
                    const struct catalog_entry *entry, const struct compile *compile)
{
    if (str_is(record->kind, "chromium_event") &&
        str_starts(valid_json(parts, record->payload, 1, "\"pid\": " RANK), "{"))
        buf_add(next_element(parts, EVENTS), buf_view(&parts->folder->scratch));
    if (entry->number == UNKNOWN || entry->keeping == KEEP_LINK)
        return;
    struct compile_parts *graph =
        KEYED_ENTRY(parts->graphs, MAP_KEY(record->id), (struct compile_parts){.id = record->id});
    const char *name = entry->artifact.name;
    if (!graph->has_estimates && text_equal(name, "inductor_runtime_and_tensor_meta"))
        add_estimates(parts, graph, record->payload);
    else if (!graph->has_schedule && text_equal(name, "inductor_collective_schedule"))
        add_schedule(parts, graph, record->payload);
    else if (!graph->has_code && text_equal(name, "inductor_output_code"))
        add_code(graph, compile);
}

static void write_parity(const struct rank_parts *parts)
{
    CLEANUP(buf_free) struct buf out = {0};
    size_t count = 0;
    buf_puts(&out, "{\n  \"description\": \"Graphs whose schedule and generated code disagree on "
                   "collectives, or whose code does not wait for them\",\n  \"graphs\": [");
    VEC_EACH (graph, parts->graphs) {
        int64_t offset = 0;
        for (size_t i = 0; i < COUNT_OF(COLLECTIVES); i++)
            offset += llabs(graph->balance[i]);
        if (graph->has_schedule && graph->has_code && (offset || graph->unwaited > 0))
            buf_printf(&out,
                       "%s\n    {\n      \"graph\": \"%s\",\n      \"compile_id\": \"%s\",\n"
                       "      \"offset\": %" PRId64 ",\n      \"missing_waits\": %" PRId64
                       "\n    }",
                       count++ ? "," : "", id_folder(graph->id).text, id_label(graph->id).text,
                       offset, MAX(graph->unwaited, 0));
    }
    buf_puts(&out, count ? "\n  ]\n}" : "]\n}");
    log_folder_write(parts->folder, "collectives_parity.json", buf_view(&out));
}

void rank_parts_finish(struct rank_parts *parts)
{
    if (parts->log->rank != UNKNOWN)
        write_parity(parts);
    if (parts->tracks)
        add_name(parts, "process", "\"pid\": " RANK, "Rank " RANK, parts->log->rank);
    for (enum rank_file file = 0; file < FILE_COUNT; file++) {
        file_writer_append(parts->folder->file_writer, parts->paths[file],
                           buf_view(&parts->held[file]));
        buf_free(&parts->held[file]);
    }
    KEYED_FREE(parts->graphs);
    free(parts);
}

/* The file is made only if some part has an element. Returns 0 or an errno. */
static int join_parts(const struct site *site, enum rank_file file)
{
    struct buf out = {0};
    struct store_reader reader = {.site = site};
    VEC_EACH (log, site->logs) {
        if (!*log->folder || log->rank == UNKNOWN)
            continue;
        const char *rank = pool_format(site->pool, "%" PRId64, log->rank);
        struct str piece;
        for (int64_t at = 0; store_take(&reader, part_path(site, log, file), &at, &piece);) {
            if (!out.streams) {
                out = site_open(site, FILE_NAMES[file]);
                buf_putc(&out, '[');
                str_eat(&piece, ",");
            }
            buf_add_replacing(&out, piece, RANK, rank);
        }
    }
    buf_puts(&out, "\n]");
    keep_first_problem(&out.error, store_reader_close(&reader));
    return site_close_staged_file(&out);
}

bool rank_files_write(const struct site *site, struct error *error)
{
    for (enum rank_file file = 0; file < FILE_COUNT; file++) {
        int problem = join_parts(site, file);
        if (problem)
            return site_write_failed(site, FILE_NAMES[file], problem, error);
    }
    return true;
}
