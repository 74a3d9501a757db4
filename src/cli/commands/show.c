#include "base/data/json_writer.h"
#include "cli/analyzed_run.h"
#include "reports/document/table.h"
#include "reports/render/text.h"
#include "reports/tlparse/catalog.h"

#include <inttypes.h>
#include <unistd.h>

static const struct option OPTIONS[] = {
    {"id", 0, "ID", "the compile, such as 0/1; without it, what belongs to no compile",
     SETS_SHARED(id)},
    {0},
};

struct request {
    struct pool *pool;
    struct str id;    /* empty for what belongs to no compile */
    const char *name; /* NULL to list */
};

struct show_state {
    const struct request *request;
    struct catalog catalog;
};

struct found {
    const struct process *process;
    const struct artifact *artifact;
};

typedef VEC(struct found) found_vec;

/* The name that it has in a report, which is unique in its log. */
static struct str file_name(const struct artifact *artifact)
{
    return artifact->role == ARTIFACT_LINK ? str_of(artifact->name)
                                           : str_basename(str_of(artifact->path));
}

static const char *shown_name(struct pool *pool, const struct artifact *artifact)
{
    if (str_starts(str_of(artifact->path), "debug/") && artifact->group)
        return pool_format(pool, "%s/%s", artifact->group, artifact->name);
    return pool_text(pool, file_name(artifact));
}

static bool is_named(const struct request *request, const struct artifact *artifact)
{
    return text_equal(artifact->name, request->name) ||
           text_equal(shown_name(request->pool, artifact), request->name);
}

static void *open_log(void *context, const char *file, size_t order, struct workers *workers)
{
    (void)order, (void)workers;
    const struct request *request = context;
    struct catalog catalog = {
        .pool = request->pool, .path_pool = request->pool, .log = file, .plain_text = true};
    return MEM_COPY((struct show_state){request, catalog});
}

/* Records without an id may yet be given to a compile, so only other ids rule one out. */
static bool wants_payload(void *state, const struct record *record)
{
    const struct show_state *show = state;
    return record->id.frame == UNKNOWN || catalog_reads_payload(record) ||
           export_may_log(record->kind) ||
           str_is(show->request->id, id_of_compile(record->id).text);
}

static void take(void *state, const struct record *record, struct process *process,
                 struct compile *compile)
{
    (void)process;
    struct show_state *show = state;
    struct pool *pool = show->request->pool;
    struct catalog_entry entry = catalog_next(&show->catalog, record, compile);
    struct artifact *artifact = &entry.artifact;
    if (entry.keeping == KEEP_NOTHING || entry.keeping == KEEP_FACT ||
        !wants_payload(state, record))
        return;
    struct str contents = entry.keeping == KEEP_LINK                      ? str_of(artifact->path)
                          : record->checksum.len || !record->envelope.len ? record->payload
                                                                          : record->body;
    if (entry.page)
        artifact->path = entry.page;
    else if (entry.keeping == KEEP_PAYLOAD)
        artifact->path = pool_format(pool, "%s_line_%" PRId64, artifact->name, record->line);
    artifact->text = is_named(show->request, artifact) ? pool_text(pool, contents) : NULL;
    VEC_PUSH(compile->artifacts, *artifact);
}

static bool close_log(void *state, bool used, struct error *error)
{
    (void)used, (void)error;
    free(state);
    return true;
}

static found_vec find(const struct run *run, const char *id, const struct request *request)
{
    found_vec found = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        if (text_equal(where.compile->id, id))
            VEC_EACH (artifact, where.compile->artifacts)
                if (!request->name || is_named(request, artifact))
                    VEC_PUSH(found, (struct found){where.process, artifact});
    return found;
}

static void write_json(struct cli *cli, const found_vec *found)
{
    struct json json = {.out = &cli->out, .lines_to_depth = 2};
    json_open(&json, NULL, '{');
    JSON_OBJECTS_EACH (&json, "artifacts", each, *found) {
        json_put_count(&json, "rank", each->process->rank);
        json_put_text(&json, "name", each->artifact->name);
        json_put_text(&json, "file", shown_name(cli->pool, each->artifact));
        json_put_text(&json, "group", each->artifact->group);
        json_put_count(&json, "bytes", each->artifact->size);
        if (each->artifact->text)
            json_put_text(&json, "text", each->artifact->text);
    }
    json_close(&json, '}');
}

static void print_list(struct cli *cli, const found_vec *found)
{
    struct doc_table table = {&cli->doc, COLUMNS(NUMBER_COLUMN("Rank"), TEXT_COLUMN("Artifact"),
                                                 NUMBER_COLUMN("Bytes"), CUT_COLUMN("Group"))};
    VEC_EACH (each, *found) {
        doc_cell_known(&table, each->process->rank);
        doc_cell_text(&table, shown_name(cli->pool, each->artifact));
        doc_cell_count(&table, each->artifact->size);
        doc_cell_text(&table, each->artifact->group);
    }
    doc_print_table(&table);
}

/* Control characters are made visible on a terminal. A file or a pipe gets them as they are. */
static void print_text(struct buf *out, struct str text)
{
    if (!isatty(STDOUT_FILENO)) {
        buf_add(out, text);
        return;
    }
    for (struct str line, cell; str_next_line(&text, &line); buf_putc(out, '\n')) {
        while (str_cut(line, "\t", &cell, &line)) {
            terminal_escape(out, cell);
            buf_putc(out, '\t');
        }
        terminal_escape(out, cell);
    }
}

static void print_one(struct cli *cli, const char *name, const found_vec *found)
{
    enum {
        NAMES_SUGGESTED = 6
    };
    const struct found *first = found->items;
    CLEANUP(buf_free) struct buf names = {0};
    bool all_same = true, one_process = true;
    VEC_EACH (each, *found) {
        all_same &= each->artifact->text == first->artifact->text;
        one_process &= each->process == first->process;
        if (each - first < NAMES_SUGGESTED)
            buf_printf(&names, " %s", shown_name(cli->pool, each->artifact));
    }
    if (all_same)
        print_text(&cli->out, str_of(first->artifact->text));
    else if (one_process)
        error_set(&cli->error, "%zu artifacts are named '%s'; pick one of%s", found->count, name,
                  buf_text(&names));
    else
        error_set(&cli->error, "'%s' differs between processes; add --rank N, or give one log",
                  name);
}

static void answer(struct cli *cli, const struct run *run, const struct request *request)
{
    const char *id = cli->id;
    CLEANUP(vec_free) found_vec found = find(run, id, request);
    const char *owner = id ? pool_format(cli->pool, "for compile %s", id) : "outside compiles";
    if (!found.count && request->name)
        error_set(&cli->error, "%s has no artifact '%s' %s; leave out the name to list them",
                  cli->paths.items[0], request->name, owner);
    else if (!found.count)
        error_set(&cli->error, "%s has no artifacts %s; %s", cli->paths.items[0], owner,
                  id ? "they are in TORCH_TRACE logs and debug directories only"
                     : "name a compile with --id, such as --id 0/0");
    else if (cli_format_is(cli, "json"))
        write_json(cli, &found);
    else if (request->name)
        print_one(cli, request->name, &found);
    else
        print_list(cli, &found);
}

static enum outcome run_show(struct cli *cli)
{
    if (cli->paths.count > 2) {
        cli_misuse(cli, "show takes one PATH and at most one NAME");
        return EXIT_TROUBLE;
    }
    struct request request = {.pool = cli->pool,
                              .id = compile_id_as_typed(cli->id),
                              .name = cli->paths.count == 2 ? cli->paths.items[--cli->paths.count]
                                                            : NULL};
    struct sink sink = {.open = open_log,
                        .wants_payload = wants_payload,
                        .take = take,
                        .close = close_log,
                        .context = &request};
    struct analyzed_run analyzed;
    /* Schedules bring the number that links a debug folder to its compile. */
    if (analyzed_run_open(&analyzed, cli, NEED_SCHEDULES, &sink) && cli_find_id(cli, &analyzed.run))
        answer(cli, &analyzed.run, &request);
    return analyzed_run_close(&analyzed, cli);
}

const struct command SHOW_COMMAND = {
    .name = "show",
    .summary = "list a compile's artifacts, or print one",
    .usage = "[OPTIONS] PATH --id ID [NAME]",
    .description =
        "Lists the graphs, code and other artifacts of one compile. With NAME, which is\n"
        "a name from that list or the same without its number, prints that artifact.",
    .examples = "pt2scope show logs --id 0/1\n"
                "pt2scope show logs --id 0/1 recompile_reasons\n"
                "pt2scope show logs --id 0/0 --rank 2 dynamo_output_graph | less",
    .formats = "text|json|markdown",
    .options = OPTION_TABLES(OPTIONS),
    .run = run_show,
};
