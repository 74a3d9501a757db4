/* The file in which `pt2scope record` says what it ran, and how that ended. */
#include "base/data/json_scan.h"
#include "parsers/files/format.h"
#include "parsers/files/saved.h"

static const struct document_kind RECORDING = {"a recording's description", RECORDING_VERSION,
                                               "correct it, or record the program again",
                                               " format version "};

/* One that is empty or cut has lost its "format", so its name must tell. */
static bool recognize_broken(struct parser *parser, struct str head)
{
    struct str rest = str_trim(head), value;
    return recording_is_path(parser->file) && head.len < FORMAT_HEAD_SIZE &&
           !json_take_value(&rest, &value);
}

static void parse_recording(struct parser *parser, struct stream *stream)
{
    struct saved_file saved = saved_open(parser, stream, &RECORDING);
    struct recording *recording = SCHEMA_ADD(parser->run->recordings, RECORDING_SCHEMA);
    cJSON *json = json_parse(saved.document);
    if (!json)
        parser_damage(parser, DAMAGE_BAD_JSON); /* how the program ended stays unknown */
    else if (schema_read_header(&saved.reader, json))
        schema_read(&saved.reader, &RECORDING_SCHEMA, recording, json);
    cJSON_Delete(json);
    saved_close(&saved);
}

const struct format RECORDING_FILE = {recognize_broken, parse_recording};
