/* TORCH_COMPILE_DEBUG directories, where only its path tells which process and graph a file is of;
 * and generated code on its own. */
#include "input/lines.h"
#include "parsers/console/console.h"
#include "parsers/files/format.h"
#include "parsers/trace/records.h"

#include <inttypes.h>

#define SEPARATOR "[/\\\\]"

static const char GRAPH_FILE[] =
    "(?:^|" SEPARATOR ")(\\w*?_(\\d+)_(?:forward|backward|inference)_\\d+)\\.\\d+" SEPARATOR
    "([^/\\\\]+?)(?:\\.gz)?$|torchinductor" SEPARATOR "(aot_\\w+_debug\\.log)(?:\\.gz)?$";

/* Takes the folder "run_TIME-pid_N" from the file's path. */
static void set_run_folder(struct parser *parser, struct process *process)
{
    struct match match;
    if (parser_find(parser, ".*(run_[\\d_]+-pid_(\\d+))", str_of(parser->file), &match)) {
        process->debug_folder = pool_text(parser->pool, match.group[1]);
        process->pid = number_or(match.group[2], UNKNOWN);
    }
}

/* From 2.1 its lines may have headers, and then it is a console log like any other. */
bool recognize_debug_log(struct parser *parser, struct str head)
{
    struct header header;
    return parser_find(parser, "torchdynamo" SEPARATOR "debug\\.log(?:\\.gz)?$",
                       str_of(parser->file), NULL) &&
           !header_find(parser, head, &header);
}

void parse_debug_log(struct parser *parser, struct stream *stream)
{
    struct console *console = console_create(parser, SOURCE_DEBUG_LOG);
    CLEANUP(lines_free) struct lines lines = {.stream = stream};
    for (struct header header = {.id = NO_COMPILE_ID}; lines_next(&lines, &header.text);) {
        parser->line = lines.number;
        if (lines.too_long)
            parser_damage(parser, DAMAGE_LINE_TOO_LONG);
        console_line(console, &header, (struct line_origin){UNKNOWN, UNKNOWN, 0});
    }
    console_finish(console);
    VEC_EACH (process, parser->run->processes)
        set_run_folder(parser, process);
}

bool recognize_graph_file(struct parser *parser, struct str head)
{
    return !memchr(head.ptr, 0, head.len) &&
           parser_find(parser, GRAPH_FILE, str_of(parser->file), NULL);
}

/* AOTAutograd's log has a number of its own in its name, and the graph's only inside. */
static int64_t graph_of_aot_log(struct parser *parser, struct stream *stream)
{
    struct match match;
    struct str head = stream_peek(stream, FORMAT_HEAD_SIZE);
    return parser_find(parser, "= (?:Joint|Forward) graph (\\d+) =", head, &match)
               ? number_or(match.group[1], UNKNOWN)
               : UNKNOWN;
}

/* Reads a file as the payload of a record, for the graph with AOTAutograd's `number`. */
static void read_as_record(struct parser *parser, struct stream *stream, int64_t number,
                           struct str name, struct str folder_name)
{
    struct process *process = run_add_process(parser->run, SOURCE_DEBUG_GRAPH);
    set_run_folder(parser, process);
    struct record_context context = {.parser = parser,
                                     .pool = parser->pool,
                                     .process = process,
                                     .compile = &process->outside_compiles};
    if (number != UNKNOWN) {
        context.compile = process_add_compile(process);
        compile_set_id(context.compile, parser->pool, (struct compile_id){UNKNOWN, number, 0, 0});
        context.compile->synthetic = true;
        compile_link_graph(context.compile, number);
    }
    struct record record = {.kind = str_of(DEBUG_FILE_KIND),
                            .name = name,
                            .graph = folder_name,
                            .pid = process->pid,
                            .rank = UNKNOWN,
                            .id = NO_COMPILE_ID};
    CLEANUP(buf_free) struct buf contents = {0};
    struct record_rules rules = records_match(&record);
    if (records_want_payload(&context, &record, &rules) &&
        !stream_read_all(stream, &contents, (size_t)MAX_PAYLOAD_MIB << 20)) {
        parser_damage(parser, DAMAGE_TOO_LARGE);
        contents.len = 0;
    }
    record.payload = buf_view(&contents);
    if (!records_parse(&context, &record, &rules))
        parser_damage(parser, DAMAGE_BAD_PAYLOAD);
}

void parse_graph_file(struct parser *parser, struct stream *stream)
{
    struct match match;
    parser_find(parser, GRAPH_FILE, str_of(parser->file), &match);
    bool is_aot_log = match.group[4].len > 0;
    int64_t number =
        is_aot_log ? graph_of_aot_log(parser, stream) : number_or(match.group[2], UNKNOWN);
    read_as_record(parser, stream, number, match.group[is_aot_log ? 4 : 3], match.group[1]);
}

bool recognize_code_file(struct parser *parser, struct str head)
{
    static const char code[] = "(?m)^async_compile = AsyncCompile\\(\\)|^(?: {4})?def call\\("
                               "(?:self, )?args\\):\\r?\\n.*\\n +args\\.clear\\(\\)";
    struct header header;
    return !header_find(parser, head, &header) && parser_find(parser, code, head, NULL);
}

/* Inductor's cache holds the code of earlier runs too, so beside logs only named files count. */
void parse_code_file(struct parser *parser, struct stream *stream)
{
    parser->wants_last_resort = !parser->named && !parser->is_last_resort;
    if (parser->wants_last_resort)
        return;
    CLEANUP(buf_free) struct buf contents = {0};
    struct str text = parser_read_all(parser, stream, &contents);
    /* Named for its contents, so that copies count once. */
    const char *folder = pool_format(parser->pool, "code_%016" PRIx64, str_hash(text));
    struct stream *again = stream_from_memory(text, SIZE_MAX);
    read_as_record(parser, again, code_graph_number(text), str_of("output_code.py"),
                   str_of(folder));
    stream_close(again);
}
