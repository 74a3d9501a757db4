#include "parsers/console/torchscript.h"

static const char LINE[] = "\\[(?:DUMP|UPDATE|DEBUG) (\\w+\\.(?:cpp|h)):\\d+\\] ?(.*)";

/* Calls nest with no marker for their return: a call ends with the graph that it chooses to run. */
struct call {
    const char *address;
    int64_t executor; /* UNKNOWN until its first graph shows whether the address is reused */
};

struct graph_dump {
    const char *caption;
    uint64_t hash;
    int64_t nodes, profile_nodes;
    const char *file;
    int64_t line;
    bool has_text, returned;
};

struct writer {
    VEC(struct call) calls;
    struct graph_dump graph;
    VEC(struct graph_dump) last; /* by executor */
    struct map by_address;
};

struct torchscript {
    struct parser *parser;
    struct process_table table;
    VEC(struct writer) writers; /* by slot */
};

bool torchscript_recognize(struct parser *parser, struct str text)
{
    return parser_find(parser, LINE, text, NULL);
}

struct torchscript *torchscript_create(struct parser *parser)
{
    return MEM_COPY(
        (struct torchscript){.parser = parser, .table = {parser, .source = SOURCE_TORCHSCRIPT}});
}

/* Logs without the DEBUG level name no executor, so an optimized graph is known by its source. */
static int64_t find_profiled(const struct process *process, const struct graph_dump *graph)
{
    for (size_t i = process->executors.count; i--;) {
        const struct executor *executor = &process->executors.items[i];
        if (executor->profiled && !executor->optimized && executor->file == graph->file)
            return (int64_t)i;
    }
    return UNKNOWN;
}

static int64_t find_executor(struct writer *writer, struct process *process, const char *address)
{
    const char *caption = writer->graph.caption;
    bool is_first_run = strstr(caption, "runNooptPassPipeline") ||
                        strstr(caption, "runProfilingInsensitive") || !strstr(caption, "ptimiz");
    int64_t index = is_first_run ? UNKNOWN
                    : address    ? map_get(&writer->by_address, str_of(address))
                                 : find_profiled(process, &writer->graph);
    if (index == UNKNOWN) {
        index = (int64_t)process->executors.count;
        SCHEMA_ADD(process->executors, EXECUTOR_SCHEMA)->address = address;
        VEC_ADD(writer->last)->nodes = UNKNOWN;
    }
    if (address) {
        *map_slot(&writer->by_address, str_of(address)) = index;
        process->executors.items[index].calls = add_known(process->executors.items[index].calls, 1);
    }
    return index;
}

static void finish_graph(struct parser *parser, struct writer *writer, struct process *process)
{
    struct graph_dump graph = writer->graph;
    if (!graph.caption || !graph.has_text)
        return;
    if (!writer->calls.count)
        VEC_PUSH(writer->calls, (struct call){.executor = UNKNOWN});
    struct call *call = VEC_LAST(writer->calls);
    if (call->executor == UNKNOWN)
        call->executor = find_executor(writer, process, call->address);
    struct executor *executor = &process->executors.items[call->executor];
    struct graph_dump *last = &writer->last.items[call->executor];
    if (!executor->file) {
        executor->file = graph.file;
        executor->line = graph.line;
    }

    /* A caption that starts "After run" closes a pipeline, whose passes were logged one by one. */
    struct match match;
    if (parser_find(parser, "^After (?!run)([^,(:]*\\w)", str_of(graph.caption), &match))
        VEC_PUSH(executor->passes,
                 (struct executor_pass){pool_text(parser->pool, match.group[1]), last->nodes,
                                        graph.nodes, last->nodes >= 0 && last->hash != graph.hash});
    *last = graph;

    struct str caption = str_of(graph.caption);
    bool *outcome = str_starts(caption, "NoOpt Graph")       ? &executor->no_opt
                    : str_starts(caption, "Profiled Graph")  ? &executor->profiled
                    : str_starts(caption, "Optimized Graph") ? &executor->optimized
                                                             : NULL;
    if (outcome == &executor->profiled)
        executor->profile_nodes = graph.profile_nodes;
    if (outcome) {
        *outcome = true;
        writer->calls.count--;
    }
    writer->graph = (struct graph_dump){0};
}

static void add_graph_line(struct parser *parser, struct graph_dump *graph, struct str text)
{
    graph->has_text = true;
    graph->hash = graph->hash * 31 + str_hash(text);
    /* What follows the return are the bodies of fused nodes, which count as one node each. */
    graph->returned |= str_starts(text, "  return (");
    struct match match;
    if (graph->returned || !parser_find(parser, "^ +(?:%.*? )?= (\\w+::\\w+)", text, &match))
        return;
    graph->nodes++;
    graph->profile_nodes += str_starts(match.group[1], "prim::profile");
    if (!graph->file && parser_find(parser, " # (.+):(\\d+):\\d+$", text, &match)) {
        graph->file = pool_text(parser->pool, match.group[1]);
        graph->line = number_or(match.group[2], 0);
    }
}

/* A call that runs a plan it already has logs nothing more. */
static void drop_silent_call(struct writer *writer, struct process *process)
{
    if (!writer->calls.count || VEC_LAST(writer->calls)->executor != UNKNOWN)
        return;
    const char *address = writer->calls.items[--writer->calls.count].address;
    int64_t index = map_get(&writer->by_address, str_of(address));
    if (index != UNKNOWN)
        process->executors.items[index].calls++;
}

bool torchscript_line(struct torchscript *log, struct str line, struct line_origin origin)
{
    struct parser *parser = log->parser;
    struct match match;
    if (!parser_find(parser, LINE, line, &match))
        return false;
    if (!str_contains(match.group[1], "graph_executor"))
        return true;
    size_t slot = process_table_find(&log->table, origin);
    if (slot == log->writers.count)
        (void)VEC_ADD(log->writers);
    struct writer *writer = &log->writers.items[slot];
    struct process *process = process_table_process(&log->table, slot);

    struct str text = match.group[2], caption = str_before(text, "graph("), address;
    if (caption.len && text.ptr[0] != ' ' && !str_starts(text, "with ")) {
        finish_graph(parser, writer, process);
        writer->graph = (struct graph_dump){.caption = pool_text(parser->pool, str_trim(caption))};
        text = str_skip(text, caption.len);
    }
    if (str_cut(caption, "Running ProfilingGraphExecutorImpl ", NULL, &address)) {
        drop_silent_call(writer, process);
        VEC_PUSH(writer->calls, (struct call){pool_text(parser->pool, str_trim(address)), UNKNOWN});
    } else if (str_trim(text).len) {
        add_graph_line(parser, &writer->graph, text);
    }
    return true;
}

void torchscript_finish(struct torchscript *log)
{
    VEC_EACH (writer, log->writers) {
        struct process *process =
            process_table_process(&log->table, (size_t)(writer - log->writers.items));
        finish_graph(log->parser, writer, process);
        drop_silent_call(writer, process);
        VEC_FREE(writer->calls);
        VEC_FREE(writer->last);
        map_free(&writer->by_address);
    }
    VEC_FREE(log->writers);
    process_table_finish(&log->table);
    free(log);
}
