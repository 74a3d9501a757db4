#include "parsers/trace/checksum.h"

#include "base/md5/md5.h"

enum {
    BATCHES = 2,
    LARGEST_BATCHED = 2 << 20,

    /* A batch takes at least as long as its longest payload, so it waits for others to match. */
    MIN_BATCH_SIZE = 1 << 20,
    MAX_BATCH_SIZE = 4 << 20,
    PAYLOADS_AT_ONCE = 32,
};

struct item {
    size_t size;
    int64_t line;
    char expected[MD5_HEX_DIGITS];
};

struct batch {
    struct task task;
    VEC(struct item) items;
    struct buf payloads; /* of the items, one after another */
    size_t longest;
    int64_t mismatches, first_line;
};

struct checksums {
    struct parser *parser;
    struct batch batches[BATCHES];
    size_t filling;
};

static void verify(struct batch *batch, const struct item *items, size_t count, struct str payloads)
{
    struct md5_job *jobs = mem_zeroed(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++) {
        jobs[i].text = str_head(payloads, items[i].size);
        payloads = str_skip(payloads, items[i].size);
    }
    md5_many(jobs, count);
    for (size_t i = 0; i < count; i++)
        if (memcmp(jobs[i].hex, items[i].expected, MD5_HEX_DIGITS) != 0)
            batch->first_line =
                batch->mismatches++ ? MIN(batch->first_line, items[i].line) : items[i].line;
    free(jobs);
}

static void verify_batch(void *context)
{
    struct batch *batch = context;
    verify(batch, batch->items.items, batch->items.count, buf_view(&batch->payloads));
    batch->items.count = batch->payloads.len = batch->longest = 0;
}

struct checksums *checksums_create(struct parser *parser)
{
    struct checksums *checksums = mem_zeroed(1, sizeof *checksums);
    checksums->parser = parser;
    return checksums;
}

void checksums_add(struct checksums *checksums, struct str payload, struct str expected_hex,
                   int64_t line)
{
    struct batch *batch = &checksums->batches[checksums->filling];
    struct item item = {.size = payload.len, .line = line};
    if (expected_hex.len == MD5_HEX_DIGITS)
        memcpy(item.expected, expected_hex.ptr, MD5_HEX_DIGITS);
    if (payload.len > LARGEST_BATCHED) {
        verify(batch, &item, 1, payload);
        return;
    }
    VEC_PUSH(batch->items, item);
    buf_add(&batch->payloads, payload);
    batch->longest = MAX(batch->longest, payload.len);
    size_t size = batch->payloads.len + batch->items.count * sizeof item;
    if (size < MIN_BATCH_SIZE || size < MIN(PAYLOADS_AT_ONCE * batch->longest, MAX_BATCH_SIZE))
        return;
    struct workers *workers = checksums->parser->workers;
    batch->task = (struct task){.run = verify_batch, .context = batch};
    task_start(workers, &batch->task);
    checksums->filling = workers ? (checksums->filling + 1) % BATCHES : 0;
    task_wait(workers, &checksums->batches[checksums->filling].task, 0);
}

void checksums_finish(struct checksums *checksums)
{
    struct parser *parser = checksums->parser;
    for (struct batch *batch = checksums->batches; batch < checksums->batches + BATCHES; batch++) {
        task_wait(parser->workers, &batch->task, 0);
        verify_batch(batch);
        VEC_FREE(batch->items);
        buf_free(&batch->payloads);
        if (batch->mismatches)
            run_add_damage(parser->run, (struct damage){DAMAGE_BAD_CHECKSUM, batch->mismatches,
                                                        parser->file, batch->first_line});
    }
    free(checksums);
}
