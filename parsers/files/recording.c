/* The file in which `pt2scope record` says what it ran, and how that ended. */
#include "base/data/json_scan.h"
#include "parsers/files/format.h"

static bool recognize_recording(struct parser *parser, struct str head)
{
    return parser_find(parser, "^\\s*\\{\\s*\"format\"\\s*:\\s*\"" RECORDING_FORMAT "\"", head,
                       NULL);
}

static void parse_recording(struct parser *parser, struct stream *stream)
{
    struct pool *pool = parser->pool;
    struct buf text = {0};
    struct str command, directory, commit, cold, exit_status, signal, interruption, left_running;
    const struct json_field fields[] = {{"command", &command},
                                        {"directory", &directory},
                                        {"commit", &commit},
                                        {"cold", &cold},
                                        {"exit_status", &exit_status},
                                        {"signal", &signal},
                                        {"interrupted_by", &interruption},
                                        {"left_running", &left_running}};
    parser_read_all(parser, stream, &text);
    if (!json_fields(str_trim(buf_view(&text)), fields, COUNT_OF(fields)))
        parser_damage(parser, DAMAGE_BAD_JSON);
    VEC_PUSH(parser->run->recordings,
             (struct recording){.command = json_texts(pool, command),
                                .directory = json_text(pool, directory),
                                .commit = json_text(pool, commit),
                                .cold = str_is(cold, "true"),
                                .exit_status = json_count(exit_status),
                                .signal = json_count(signal),
                                .interruption = json_count(interruption),
                                .left_running = str_is(left_running, "true")});
    buf_free(&text);
}

const struct format RECORDING_FILE = {recognize_recording, parse_recording};
