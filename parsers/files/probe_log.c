/* What the probe of `pt2scope record` says of one process. */
#include "parsers/files/format.h"
#include "parsers/files/saved.h"

static const struct document_kind PROBE_LOG = {"a log of the probe", PROBE_LOG_VERSION,
                                               "remove it, or record the program again", NULL};

static void add_eager_process(struct run *run, const struct probe_log *log)
{
    struct process *process = run_add_process(run, SOURCE_PROBE);
    process->pid = log->pid;
    process->rank = log->rank;
    process->knows = KNOWS_COMPILES | KNOWS_RECOMPILES | KNOWS_BREAKS | KNOWS_FAILURES;
}

static void parse_probe_log(struct parser *parser, struct stream *stream)
{
    struct saved_file saved = saved_open(parser, stream, &PROBE_LOG);
    struct probe_log *log = SCHEMA_ADD(parser->run->probe_logs, PROBE_LOG_SCHEMA);
    cJSON *json = json_parse(saved.document);
    if (!json)
        parser_damage(parser, DAMAGE_BAD_JSON);
    else if (schema_read_header(&saved.reader, json))
        schema_read(&saved.reader, &PROBE_LOG_SCHEMA, log, json);
    for (size_t i = 0; log->problems && i < log->problems->count; i++)
        run_warn(parser->run, log->problems->items[i]);
    if (log->eager)
        add_eager_process(parser->run, log);
    cJSON_Delete(json);
    saved_close(&saved);
}

const struct format PROBE_LOG_FILE = {NULL, parse_probe_log};
