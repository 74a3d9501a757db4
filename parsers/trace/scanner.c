#include "parsers/trace/scanner.h"

#include "base/bytes.h"
#include "base/data/json_scan.h"
#include "base/md5/md5.h"
#include "input/lines.h"

enum {
    BLOCK_SIZE = 256 << 10,
    BLOCKS = 8,

    /* A block has too few longer payloads to fill the lanes of md5_many(). */
    LONGEST_VERIFIED = 2048,
};

struct block {
    struct buf text;
    VEC(struct scanned_line) lines;
    VEC(struct scanned_record) records;
};

/* The task fills the blocks in turn, all but the one that is being used. */
struct scanner {
    struct workers *workers;
    struct block blocks[BLOCKS];
    size_t block_count;
    size_t used, position; /* the block being used, and its next line */

    /* While the task runs, only it may touch these. */
    struct task task;
    struct lines lines;
    size_t filled;
    VEC(struct md5_job) jobs;
};

bool record_from_header(const struct header *header, struct record *record)
{
    *record = (struct record){.stamp = header->stamp,
                              .pid = header->pid,
                              .origin = header->origin,
                              .rank = UNKNOWN,
                              .id = NO_COMPILE_ID};
    struct str text = header->text;
    struct json_cursor cursor = json_enter(text);
    for (struct str key, value; json_next_member(&cursor, &key, &value);) {
        if (str_is(key, "rank"))
            record->rank = json_count(value);
        else if (str_is(key, "frame_id"))
            record->id.frame = json_count(value);
        else if (str_is(key, "frame_compile_id"))
            record->id.frame_compile = json_count(value);
        else if (str_is(key, "attempt"))
            record->id.attempt = json_count(value);
        else if (str_is(key, "compiled_autograd_id"))
            record->id.autograd = json_count(value);
        else if (str_is(key, "has_payload"))
            record->checksum = json_raw_string(value);
        else if (str_is(key, "stack"))
            record->stack = value;
        else if (str_is(key, "subgraph_name"))
            record->subgraph = value;
        else if (!record->kind.len)
            record->kind = key, record->body = value;
    }
    if (!cursor.done)
        return false;
    record->envelope = str_head(text, (size_t)(cursor.at - text.ptr));
    if (str_is(record->kind, "artifact") || str_is(record->kind, "graph_dump"))
        record->name = json_raw_string(json_member(record->body, "name"));
    return true;
}

/* Most payload lines are so short that calling memchr() would take longer than searching. */
static const char *find_line_end(struct str text)
{
    if (text.len < BYTE_BLOCK)
        return memchr(text.ptr, '\n', text.len);
    uint64_t ends = block_matches(text.ptr, '\n');
    return ends ? text.ptr + __builtin_ctzll(ends)
                : memchr(text.ptr + BYTE_BLOCK, '\n', text.len - BYTE_BLOCK);
}

/* Takes the payload lines off `rest`, and joins them where they are. */
static void join_payload(struct scanned_line *line, struct str *rest)
{
    char *start = (char *)rest->ptr + 1, *to = start;
    for (const char *end; str_starts(*rest, "\t") && (end = find_line_end(*rest));) {
        struct str text = {rest->ptr + 1, (size_t)(end - rest->ptr)};
        /* A writer that was cut off leaves the next record in the middle of a line. */
        if (text.len > strlen("] {\"") && (end[-1] == '}' || end[-1] == ' ' || end[-1] == '\r') &&
            str_contains(text, "] {\""))
            break;
        memmove(to, text.ptr, text.len);
        to += text.len;
        *rest = str_skip(*rest, text.len + 1);
        line->payload_lines++;
    }
    if (line->payload_lines)
        line->payload = (struct str){start, (size_t)(to - start) - 1};
}

/* Adds the line's record to the block, if the line is one. */
static bool scan_record(struct block *block, struct str line)
{
    if (!str_ends(line, "}"))
        return false;
    struct scanned_record *scanned = VEC_ADD(block->records);
    struct header *header = &scanned->header;
    bool is_record = header_parse_glog(line, header) && str_starts(header->text, "{\"") &&
                     record_from_header(header, &scanned->record) &&
                     scanned->record.envelope.len == header->text.len &&
                     !memchr(line.ptr, '\033', line.len);
    block->records.count -= !is_record;
    return is_record;
}

static bool has_short_payload(const struct scanned_line *line)
{
    return line->record && line->record->record.checksum.len == MD5_HEX_DIGITS &&
           line->payload.len && line->payload.len <= LONGEST_VERIFIED;
}

/* Here the payloads are still in this core's cache, and need no copying. */
static void verify_short_payloads(struct scanner *scanner, struct block *block)
{
    scanner->jobs.count = 0;
    VEC_EACH (line, block->lines)
        if (has_short_payload(line))
            VEC_PUSH(scanner->jobs, (struct md5_job){.text = line->payload});
    md5_many(scanner->jobs.items, scanner->jobs.count);
    const struct md5_job *job = scanner->jobs.items;
    VEC_EACH (line, block->lines)
        line->is_verified =
            has_short_payload(line) &&
            memcmp(job++->hex, line->record->record.checksum.ptr, MD5_HEX_DIGITS) == 0;
}

static void scan_block(void *context)
{
    struct scanner *scanner = context;
    struct block *block = &scanner->blocks[scanner->filled++ % scanner->block_count];
    block->lines.count = block->records.count = 0;
    if (block->text.capacity > (size_t)4 * BLOCK_SIZE)
        buf_free(&block->text);
    struct str rest;
    if (!lines_next_block(&scanner->lines, BLOCK_SIZE, &block->text, &rest))
        return;
    if (scanner->lines.too_long)
        VEC_PUSH(block->lines, (struct scanned_line){.text = str_of(""), .too_long = true});
    while (rest.len) {
        struct scanned_line *line = VEC_ADD(block->lines);
        const char *end = memchr(rest.ptr, '\n', rest.len);
        line->text = str_head(rest, end ? (size_t)(end - rest.ptr) : rest.len);
        rest = str_skip(rest, line->text.len + 1);
        if (scan_record(block, line->text))
            line->record = block->records.items; /* only a mark, until the vector stops moving */
        if (line->record || str_starts(line->text, "\t"))
            join_payload(line, &rest);
    }
    const struct scanned_record *record = block->records.items;
    VEC_EACH (line, block->lines)
        line->record = line->record ? record++ : NULL;
    verify_short_payloads(scanner, block);
    if (block->lines.count)
        VEC_LAST(block->lines)->ends_block = true;
}

struct scanner *scanner_create(struct stream *stream, struct workers *workers)
{
    struct scanner *scanner = mem_alloc(sizeof *scanner);
    *scanner = (struct scanner){.block_count = 1,
                                .task = {.run = scan_block, .context = scanner},
                                .lines = {.stream = stream}};
    scan_block(scanner);
    /* A small file starts no thread. */
    if (workers && !stream->ended) {
        scanner->workers = workers;
        scanner->block_count = BLOCKS;
        for (size_t i = 1; i < BLOCKS; i++)
            task_start(workers, &scanner->task);
    }
    return scanner;
}

const struct scanned_line *scanner_next(struct scanner *scanner)
{
    const struct block *block = &scanner->blocks[scanner->used];
    if (scanner->position == block->lines.count) {
        task_start(scanner->workers, &scanner->task);
        task_wait(scanner->workers, &scanner->task, scanner->block_count - 1);
        scanner->used = (scanner->used + 1) % scanner->block_count;
        scanner->position = 0;
        block = &scanner->blocks[scanner->used];
    }
    return block->lines.count ? &block->lines.items[scanner->position++] : NULL;
}

void scanner_destroy(struct scanner *scanner)
{
    task_wait(scanner->workers, &scanner->task, 0);
    for (size_t i = 0; i < COUNT_OF(scanner->blocks); i++) {
        buf_free(&scanner->blocks[i].text);
        VEC_FREE(scanner->blocks[i].lines);
        VEC_FREE(scanner->blocks[i].records);
    }
    VEC_FREE(scanner->jobs);
    lines_free(&scanner->lines);
    free(scanner);
}
