/* What `pt2scope record` writes beside a trace: what it ran and how that ended, and what its probe
 * says of each process. */
#include "base/data/json_scan.h"
#include "parsers/files/format.h"
#include "parsers/files/saved.h"

static const struct document_kind RECORDING = {"a recording's description", RECORDING_VERSION,
                                               "correct it, or record the program again",
                                               " format version "};
static const struct document_kind PROBE_LOG = {"a log of the probe", PROBE_LOG_VERSION,
                                               "remove it, or record the program again", NULL};

/* If the file is not valid JSON, the object's fields stay unknown. */
static void read_object(struct parser *parser, struct stream *stream,
                        const struct document_kind *kind, const struct schema *schema, void *object)
{
    CLEANUP(saved_close) struct saved_file saved = saved_open(parser, stream, kind, NULL);
    if (!saved.json)
        parser_damage(parser, DAMAGE_BAD_JSON);
    else if (schema_read_header(&saved.reader, saved.json))
        schema_read(&saved.reader, schema, object, saved.json);
}

/* One that is empty or cut has lost its "format", so its name must tell. */
bool recognize_broken_recording(struct parser *parser, struct str head)
{
    struct str rest = str_trim(head), value;
    return recording_is_path(parser->file) && head.len < FORMAT_HEAD_SIZE &&
           !json_take_value(&rest, &value);
}

void parse_recording(struct parser *parser, struct stream *stream)
{
    read_object(parser, stream, &RECORDING, &RECORDING_SCHEMA,
                SCHEMA_ADD(parser->run->recordings, RECORDING_SCHEMA));
}

void parse_probe_log(struct parser *parser, struct stream *stream)
{
    struct probe_log *log = SCHEMA_ADD(parser->run->probe_logs, PROBE_LOG_SCHEMA);
    read_object(parser, stream, &PROBE_LOG, &PROBE_LOG_SCHEMA, log);
    TEXTS_EACH (problem, log->problems)
        run_warn(parser->run, *problem);
    if (!log->eager)
        return;
    struct process *process = run_add_process(parser->run, SOURCE_PROBE);
    process->pid = log->pid;
    process->rank = log->rank;
    process->knows = KNOWS_COMPILES | KNOWS_RECOMPILES | KNOWS_BREAKS | KNOWS_FAILURES;
}
