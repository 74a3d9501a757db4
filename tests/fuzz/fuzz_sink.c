/* A trace through the artifact sink and into a whole report, which must stay inside its folder. */
#include "parsers/load.h"
#include "parsers/text/rows/record_rows.h"
#include "reports/site/site.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void write_report(int work, struct str bytes)
{
    struct pool *pool = pool_create();
    struct run run = {.pool = pool};
    struct error error = {0};
    struct site site;
    /* The length picks the options, so that the fuzzer reaches all of them. */
    site_init(&site,
              &(struct site_options){.destination = "report",
                                     .title = "fuzz",
                                     .rank = UNKNOWN,
                                     .threads = 1,
                                     .all_ranks = true,
                                     .plain_text = bytes.len & 1,
                                     .export_only = bytes.len & 2,
                                     .all_provenance = bytes.len & 4},
              pool, work);
    struct sink sink = site_sink(&site, &record_row_reader);
    struct stream *stream = stream_from_memory(bytes, SIZE_MAX);
    if (load_stream(&run, "rank_1.log", stream,
                    &(struct load_options){
                        .needs = NEED_ALL | NEED_GUARD_TREES, .threads = 1, .sink = &sink},
                    &error)) {
        struct analysis analysis = analysis_create(&run, &(struct analysis_options){0});
        if (!site_assemble(&site, &analysis, &error)) {
            fprintf(stderr, "%s\n", error.message);
            abort();
        }
        analysis_free(&analysis);
    }
    stream_close(stream);
    site_free(&site);
    run_free(&run);
    pool_destroy(pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *outer = text_format("%s/fuzz-sink-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    char *inner = text_format("%s/work", text_or(mkdtemp(outer), "/nonexistent"));
    int work = mkdir(inner, 0700) == 0 ? open(inner, O_RDONLY | O_DIRECTORY) : -1;
    if (work < 0)
        abort();
    write_report(work, (struct str){(const char *)data, size});
    close(work);
    /* A file that escaped the work directory would keep the outer one from being removed. */
    if (nftw(inner, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 || rmdir(outer) != 0)
        abort();
    free(inner);
    free(outer);
    return 0;
}
