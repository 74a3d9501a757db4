#include "trial/results/results.h"

#include "base/system/files.h"
#include "record/folder.h"
#include "trial/results/compare.h"
#include "trial/results/printed.h"

#include <fcntl.h>
#include <math.h>

static const struct {
    const char *file, *name;
} STREAMS[] = {{STDOUT_FILE_NAME, "standard output"}, {CONSOLE_FILE_NAME, "standard error"}};

struct results {
    const struct texts *command;
    struct samples samples;
    struct printed streams[COUNT_OF(STREAMS)];
};

static struct str read_file(const char *folder, const char *name, struct buf *text)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", folder, name);
    text->len = 0;
    file_read_and_close(open(path, O_RDONLY | O_CLOEXEC), text);
    return buf_view(text);
}

struct results *results_read(struct pool *pool, const char *folder, const struct texts *command)
{
    struct results *results = mem_zeroed(1, sizeof *results);
    results->command = command;
    CLEANUP(buf_free) struct buf text = {0};
    CLEANUP(file_list_free) struct file_list entries = file_list(AT_FDCWD, folder);
    for (int i = 0; i < entries.count; i++)
        if (str_starts(str_of(entries.items[i]->d_name), PROBE_LOG_PREFIX))
            samples_add_log(&results->samples, pool,
                            read_file(folder, entries.items[i]->d_name, &text));
    samples_index(&results->samples, pool);
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++)
        printed_read(&results->streams[i], pool, read_file(folder, STREAMS[i].file, &text));
    return results;
}

void results_free(struct results *results)
{
    samples_free(&results->samples);
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++)
        KEYED_FREE(results->streams[i].lines);
    free(results);
}

static struct results_verdict with_lost_lines(struct pool *pool, struct results_verdict verdict,
                                              const struct results *first,
                                              const struct results *repeat,
                                              const struct results *changed)
{
    for (size_t i = 0; i < COUNT_OF(STREAMS) && verdict.outcome != RESULTS_DIFFER; i++) {
        const char *loss = printed_loss(pool, first->command, &first->streams[i],
                                        repeat ? &repeat->streams[i] : NULL, &changed->streams[i]);
        if (loss)
            verdict = (struct results_verdict){
                RESULTS_DIFFER, pool_format(pool, "%s lost %s", STREAMS[i].name, loss), NAN, NAN};
    }
    return verdict;
}

struct results_verdict results_judge(struct pool *pool, const struct results *first,
                                     const struct results *repeat, const struct results *changed)
{
    struct compared_samples runs = {.expected = &first->samples,
                                    .actual = &changed->samples,
                                    .repeats = {&first->samples, repeat ? &repeat->samples : NULL}};
    return with_lost_lines(pool, samples_compare(pool, &runs), first, repeat, changed);
}

struct results_verdict results_repeat(struct pool *pool, const struct results *first,
                                      const struct results *repeat)
{
    struct compared_samples runs = {
        .expected = &first->samples, .actual = &repeat->samples, .purpose = SAMPLES_OF_REPEAT};
    return samples_compare(pool, &runs);
}

struct results_verdict results_against_eager(struct pool *pool, const struct results *first,
                                             const struct results *repeat,
                                             const struct results *eager)
{
    struct compared_samples runs = {.expected = &eager->samples,
                                    .actual = &first->samples,
                                    .repeats = {&first->samples, repeat ? &repeat->samples : NULL},
                                    .purpose = SAMPLES_OF_EAGER};
    struct results_verdict verdict = samples_compare(pool, &runs);
    /* There is one eager run, so only the compiled ones can show which lines vary by themselves. */
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++)
        if (repeat &&
            printed_loss(pool, first->command, &first->streams[i], NULL, &repeat->streams[i]))
            return verdict;
    return with_lost_lines(pool, verdict, eager, NULL, first);
}
