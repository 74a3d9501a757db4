/* What the probe of `pt2scope record` says of one process. */
#include "parsers/files/format.h"
#include "parsers/files/saved.h"

static const struct document_kind PROBE_LOG = {"a log of the probe", PROBE_LOG_VERSION,
                                               "remove it, or record the program again", NULL};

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
    cJSON_Delete(json);
    saved_close(&saved);
}

const struct format PROBE_LOG_FILE = {NULL, parse_probe_log};
