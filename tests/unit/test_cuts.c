/* A real log, cut at every record and at random bytes, keeps the compiles that came before. */
#include "tests/unit/logs.h"

#include "reports/json/json.h"
#include "reports/views/views.h"

struct whole {
    struct pool *pool;
    struct buf text;
    struct run run;
    VEC(size_t) compile_ends; /* offsets after each compile's last record */
};

static char *describe(const struct compile *compile)
{
    struct buf text = {0};
    struct json json = {.out = &text};
    json_open(&json, NULL, '{');
    put_compile(&json, "compile", compile);
    json_put_shared(&json);
    json_close(&json, '}');
    return buf_detach(&text);
}

static size_t next_record(struct str text, size_t from)
{
    struct str before;
    return str_cut(str_skip(text, from), "\nV", &before, NULL) ? from + before.len + 1 : text.len;
}

static int read_whole(void **state)
{
    struct whole *whole = *state = mem_zeroed(1, sizeof *whole);
    whole->pool = pool_create();
    whole->text = read_sample("errors/trace/*", true);
    struct str text = buf_view(&whole->text);
    assert_true(load_bytes(&whole->run, whole->pool, text, SIZE_MAX));
    for (size_t at = 0, end; at < text.len; at = end) {
        end = next_record(text, at);
        struct str record = str_skip(str_head(text, end), at);
        if (str_contains(record, "\"name\": \"dynamo\"") && str_contains(record, "\"ph\": \"E\""))
            VEC_PUSH(whole->compile_ends, end);
    }
    assert_int_equal(whole->compile_ends.count, 6);
    return 0;
}

static int free_whole(void **state)
{
    struct whole *whole = *state;
    run_free(&whole->run);
    pool_destroy(whole->pool);
    buf_free(&whole->text);
    VEC_FREE(whole->compile_ends);
    free(whole);
    return 0;
}

/* `bytes` hold the first `readable` of the log. Returns whether damage was reported. */
static bool check_cut(const struct whole *whole, struct str bytes, size_t readable)
{
    struct run run;
    bool loaded = load_bytes(&run, whole->pool, bytes, SIZE_MAX);
    for (size_t i = 0; i < whole->compile_ends.count && whole->compile_ends.items[i] <= readable;
         i++) {
        assert_true(loaded && run.processes.items[0].compiles.count > i);
        char *actual = describe(&run.processes.items[0].compiles.items[i]);
        char *expected = describe(&whole->run.processes.items[0].compiles.items[i]);
        assert_string_equal(actual, expected);
        free(actual);
        free(expected);
    }
    bool reported = !loaded || run.damage.count;
    run_free(&run);
    return reported;
}

/* That is what a killed process leaves, so it shows as an unfinished compile, not as damage. */
static void cut_at_every_record(void **state)
{
    const struct whole *whole = *state;
    struct str text = buf_view(&whole->text);
    for (size_t at = next_record(text, 0); at < text.len; at = next_record(text, at))
        assert_false(check_cut(whole, str_head(text, at), at));
}

static void cut_inside_records(void **state)
{
    const struct whole *whole = *state;
    struct str text = buf_view(&whole->text);
    uint64_t seed = 2;
    size_t record = 0;
    for (int round = 0; round < 400; round++) {
        /* Headers are a small part of a log, so every other cut is aimed at one. */
        size_t at =
            round % 2 ? record + 1 + random_below(&seed, 110) : random_below(&seed, text.len);
        record = next_record(text, at) % text.len;
        bool loses_nothing = at && next_record(text, at - 1) <= at + 1;
        if (!check_cut(whole, str_head(text, at), at) && !loses_nothing)
            fail_msg("a cut at byte %zu went unreported", at);
    }
}

static void cut_gzip(void **state)
{
    const struct whole *whole = *state;
    struct buf packed = read_sample("errors/trace/*", false);
    uint64_t seed = 3;
    for (size_t round = 1; round <= 100; round++) {
        size_t kept = round < 10 ? packed.len - round : random_below(&seed, packed.len);
        struct str cut = str_head(buf_view(&packed), kept);
        struct stream *bytes = stream_from_memory(cut, SIZE_MAX), *plain = stream_gunzip(bytes);
        struct buf readable = {0};
        stream_read_all(plain, &readable, SIZE_MAX);
        /* A gzip file ends with eight bytes that hold no data. */
        assert_true(round > 8 || readable.len == whole->text.len);
        assert_true(check_cut(whole, cut, readable.len));
        buf_free(&readable);
        stream_close(plain);
        stream_close(bytes);
    }
    buf_free(&packed);
}

/* Members with a name and padding between them, read in pieces that split headers and trailers. */
static void gzip_in_pieces(void **state)
{
    (void)state;
    static const char named[] = "\x1f\x8b\x08\x08\0\0\0\0\0\3"
                                "a.log\0\x4b\x04\0\x43\xbe\xb7\xe8\1\0\0\0\0\0";
    struct buf packed = {0};
    for (int copy = 0; copy < 2; copy++)
        buf_add(&packed, (struct str){named, sizeof named});
    for (size_t piece = 1; piece < sizeof named; piece++) {
        struct stream *bytes = stream_from_memory(buf_view(&packed), piece),
                      *plain = stream_gunzip(bytes);
        struct buf text = {0};
        stream_read_all(plain, &text, SIZE_MAX);
        assert_int_equal(plain->fault, STREAM_FINE);
        assert_string_equal(buf_text(&text), "aa");
        buf_free(&text);
        stream_close(plain);
        stream_close(bytes);
    }
    buf_free(&packed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_at_every_record), cmocka_unit_test(cut_inside_records),
        cmocka_unit_test(cut_gzip), cmocka_unit_test(gzip_in_pieces)};
    return cmocka_run_group_tests(tests, read_whole, free_whole);
}
