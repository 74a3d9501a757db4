#include "reports/site/chunks.h"

#include "base/bytes.h"

#include <inttypes.h>

enum {
    CHUNK_SIZE = 1 << 20,
    PIECE_SIZE = 64 << 10,
};

/* These end a template literal, start an escape or a substitution in it, or are changed by it. */
static uint64_t special_bytes(const char *at)
{
    return block_matches_any(at, "`\\$\r");
}

/* Escapes the first `count` bytes of a block. Reads and writes up to a block beyond them. */
static inline char *escape_block(char *to, const char *at, size_t count)
{
    size_t done = 0;
    memcpy(to, at, BYTE_BLOCK);
    for (uint64_t special = special_bytes(at); special; special &= special - 1) {
        size_t next = (size_t)__builtin_ctzll(special);
        to += next - done;
        done = next;
        *to++ = '\\';
        memcpy(to, at + next, BYTE_BLOCK);
        *to = (char)(at[next] == '\r' ? 'r' : at[next]);
    }
    return to + count - done;
}

static void escape(struct buf *out, struct str text)
{
    char *start = buf_room(out, 2 * (text.len + BYTE_BLOCK)), *to = start;
    for (; text.len >= 2 * (size_t)BYTE_BLOCK; text = str_skip(text, BYTE_BLOCK))
        to = escape_block(to, text.ptr, BYTE_BLOCK);
    char padded[3 * BYTE_BLOCK] = {0};
    memcpy(padded, text.ptr, text.len);
    for (size_t done = 0; done < text.len; done += BYTE_BLOCK)
        to = escape_block(to, padded + done, MIN(text.len - done, BYTE_BLOCK));
    out->len += (size_t)(to - start);
}

static void add_literal(struct chunks *chunks, struct str text)
{
    buf_puts(&chunks->held, ",`");
    for (; text.len; text = str_skip(text, PIECE_SIZE)) {
        escape(&chunks->held, str_head(text, PIECE_SIZE));
        file_writer_drain(chunks->folder->file_writer, chunks->current_path, &chunks->held);
    }
    buf_putc(&chunks->held, '`');
}

static void end_chunk(struct chunks *chunks)
{
    if (!chunks->current)
        return;
    buf_puts(&chunks->held, "]" SCRIPT_END);
    file_writer_append(chunks->folder->file_writer, chunks->current_path, buf_view(&chunks->held));
    chunks->current = NULL;
    chunks->current_size = chunks->held.len = 0;
}

const char *chunks_reserve(struct chunks *chunks, const struct record *record)
{
    size_t size = record->envelope.len + record->payload.len;
    if (chunks->current_size + size > CHUNK_SIZE)
        end_chunk(chunks);
    if (!chunks->current) {
        struct pool *pool = chunks->folder->site->pool;
        chunks->current = pool_format(pool, "%s%" PRId64 ".js", chunks->prefix, chunks->count++);
        chunks->current_path = pool_format(pool, "%s%s", chunks->folder->path, chunks->current);
        chunks->first_item = chunks->next_item;
        chunks->last_config = 0;
        buf_puts(&chunks->held, SCRIPT_START "[\n");
    }
    chunks->current_size += size;
    return chunks->current;
}

/* The config is large and rarely changes, so a repeat only names the earlier item that has it. */
static void add_config(struct chunks *chunks, const struct record *record, uint64_t hash)
{
    if (hash == chunks->last_config) {
        buf_printf(&chunks->held, ",%" PRId64, chunks->last_config_item - chunks->first_item);
        return;
    }
    chunks->last_config = hash;
    chunks->last_config_item = chunks->next_item;
    struct buf *rows = log_folder_scratch(chunks->folder);
    chunks->folder->site->row_reader->config_rows(rows, record);
    add_literal(chunks, buf_view(rows));
}

void chunks_add(struct chunks *chunks, const struct record *record, enum artifact_role role,
                int64_t owner)
{
    buf_printf(&chunks->held, "[%" PRId64, owner);
    add_literal(chunks, record->kind);
    add_literal(chunks, role == ARTIFACT_FACTS ? str_of("") : record->body);
    struct buf *rows = log_folder_scratch(chunks->folder);
    struct row_notes notes = chunks->folder->site->row_reader->rows(rows, record, role);
    add_literal(chunks, notes.replace_payload ? str_of("") : record->payload);
    add_literal(chunks, buf_view(rows));
    if (notes.config)
        add_config(chunks, record, notes.config);
    buf_puts(&chunks->held, "],\n");
    chunks->next_item++;
}

void chunks_finish(struct chunks *chunks)
{
    end_chunk(chunks);
    buf_free(&chunks->held);
}
