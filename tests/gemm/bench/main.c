/* Benchmarks the GEMM against other libraries. Exits 1 if it misses a target, 2 on an error. */
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/gemm/bench/timing.h"

enum {
    EXIT_MISSED = 1,
    EXIT_ERROR = 2,

    MAX_SHAPES = 2000,
    MAX_ROUNDS = 1000,
};

/* Of our speed to that of the fastest peer for each shape. */
static const double target_mean_ratio = 1.1, target_worst_ratio = 0.9;

static const char usage[] =
    "usage: gemm_bench [OPTION]... [[BATCHx]MxNxK[:NN|NT|TN|TT]]...\n"
    "  --random N      add N random shapes (default: the standard shapes, if none is named)\n"
    "  --seed N        for the random shapes (default: 1)\n"
    "  --threads N     for every library (default: one for each CPU)\n"
    "  --rounds N      turns that each library gets on each shape (default: 5)\n"
    "  --best          compare the best rounds, not the medians\n"
    "  --untuned       run the planner's first choice, without gemm_tune\n"
    "  --peers LIST    some of OpenBLAS,BLIS,MKL,oneDNN, or none (default: all)\n"
    "  --dtype NAME    such as bfloat16; oneDNN alone runs that and int8\n"
    "  --kernel NAME   a kernel family other than the fastest\n";

struct options {
    struct setup setup;
    size_t threads, random_count, seed;
    const char *kernel, *peers;
    struct shape shapes[MAX_SHAPES];
    size_t shape_count;
};

static bool parse_count(const char *text, size_t most, size_t *count)
{
    char *rest;
    *count = strtoul(text, &rest, 10);
    return *rest == '\0' && *count >= 1 && *count <= most;
}

static bool parse_option(int option, const char *value, struct options *options)
{
    switch (option) {
    case 'n':
        return parse_count(value, MAX_SHAPES, &options->random_count);
    case 's':
        return parse_count(value, SIZE_MAX, &options->seed);
    case 't':
        return parse_count(value, GEMM_MAX_THREADS, &options->threads);
    case 'r':
        return parse_count(value, MAX_ROUNDS, &options->setup.rounds);
    case 'b':
        options->setup.keeps_best = true;
        return true;
    case 'u':
        options->setup.tuning_seconds = 0;
        return true;
    case 'p':
        options->peers = value;
        return true;
    case 'd':
        return gemm_dtype_from_name(value, &options->setup.dtype) &&
               options->setup.dtype != GEMM_I32;
    case 'k':
        options->kernel = value;
        return true;
    default:
        return false;
    }
}

static bool parse_arguments(int argc, char **argv, struct options *options)
{
    static const struct option table[] = {
        {.name = "random", .has_arg = required_argument, .val = 'n'},
        {.name = "seed", .has_arg = required_argument, .val = 's'},
        {.name = "threads", .has_arg = required_argument, .val = 't'},
        {.name = "rounds", .has_arg = required_argument, .val = 'r'},
        {.name = "best", .has_arg = no_argument, .val = 'b'},
        {.name = "untuned", .has_arg = no_argument, .val = 'u'},
        {.name = "peers", .has_arg = required_argument, .val = 'p'},
        {.name = "dtype", .has_arg = required_argument, .val = 'd'},
        {.name = "kernel", .has_arg = required_argument, .val = 'k'},
        {.name = NULL},
    };
    for (int option; (option = getopt_long(argc, argv, "", table, NULL)) != -1;) {
        if (!parse_option(option, optarg, options))
            return false;
    }
    bool is_standard = optind == argc && options->random_count == 0;
    for (const char *const *text = is_standard ? standard_shapes : (const char **)argv + optind;
         *text; text++) {
        if (options->shape_count + options->random_count == MAX_SHAPES ||
            !shape_parse(*text, &options->shapes[options->shape_count++]))
            return false;
    }
    uint64_t state = options->seed;
    for (size_t i = 0; i < options->random_count; i++)
        options->shapes[options->shape_count++] = shape_draw(&state);
    return true;
}

/* Of our speeds to those of something else. */
struct ratios {
    double log_sum, worst;
    size_t count, slow;
};

/* A speed of 0 means that nothing ran. */
static void print_ratio(struct ratios *ratios, double ours, double other)
{
    if (other == 0) {
        printf(" %7s", "-");
        return;
    }
    double ratio = ours / other;
    printf(" %7.2f", ratio);
    ratios->worst = ratios->count++ ? fmin(ratios->worst, ratio) : ratio;
    ratios->log_sum += log(ratio);
    ratios->slow += ratio < target_worst_ratio;
}

/* Returns whether the ratios meet the targets. */
static bool print_totals(const struct ratios *ratios, const char *other)
{
    if (ratios->count == 0)
        return true;
    double mean = exp(ratios->log_sum / (double)ratios->count);
    printf("against %s: geometric mean %.3f, worst %.3f, %zu of %zu under %.1f\n", other, mean,
           ratios->worst, ratios->slow, ratios->count, target_worst_ratio);
    return mean >= target_mean_ratio && ratios->slow == 0;
}

static void print_row(struct shape shape, const struct speeds *speeds, double peak,
                      struct ratios *to_peers, struct ratios *to_float32)
{
    char name[64];
    shape_format(shape, name, sizeof(name));
    printf("%-24s %-7s %7u %8.2f %6.0f%%", name, speeds->choice.path, speeds->choice.threads,
           speeds->ours, 100 * speeds->ours / peak);
    double fastest = 0;
    for (enum peer_id id = 0; id < PEER_COUNT; id++) {
        fastest = fmax(fastest, speeds->peers[id]);
        if (speeds->peers[id] > 0)
            printf(" %8.2f", speeds->peers[id]);
        else
            printf(" %8s", "-");
    }
    print_ratio(to_peers, speeds->ours, fastest);
    print_ratio(to_float32, speeds->ours, speeds->float32);
    printf(" %16" PRIx64 "\n", speeds->tuning);
}

static int print_table(const struct options *options, const struct speeds *speeds, double peak)
{
    printf("\n%s on %s, threads: %u, peak: %.1f; in 10^9 operations per second\n",
           gemm_dtype_name(options->setup.dtype), speeds[0].choice.kernel,
           gemm_threads(options->setup.context), peak);
    printf("%-24s %-7s %7s %8s %7s", "shape", "path", "threads", "ours", "of peak");
    for (enum peer_id id = 0; id < PEER_COUNT; id++)
        printf(" %8s", peer_name(id));
    puts(" to best  to f32           tuning");

    struct ratios to_peers = {0}, to_float32 = {0};
    for (size_t i = 0; i < options->shape_count; i++)
        print_row(options->shapes[i], &speeds[i], peak, &to_peers, &to_float32);
    bool beats_peers = print_totals(&to_peers, "the fastest peer");
    bool beats_float32 = print_totals(&to_float32, "our float32");
    return beats_peers && beats_float32 ? EXIT_SUCCESS : EXIT_MISSED;
}

static bool open_peers(struct options *options)
{
    peers_configure(options->kernel ? options->kernel : gemm_usable_kernel(0));
    for (enum peer_id id = 0; id < PEER_COUNT; id++) {
        if (options->peers && !strcasestr(options->peers, peer_name(id)))
            continue;
        struct peer *peer = options->setup.peers[id] = peer_open(id);
        if (!peer)
            return false;
        peer_set_threads(peer, gemm_threads(options->setup.context));
    }
    return true;
}

int main(int argc, char **argv)
{
    static struct options options = {
        .setup = {.dtype = GEMM_F32, .rounds = 5, .tuning_seconds = 0.25}, .seed = 1};
    static struct speeds speeds[MAX_SHAPES];
    if (!parse_arguments(argc, argv, &options)) {
        fputs(usage, stderr);
        return EXIT_ERROR;
    }
    enum gemm_status status =
        gemm_create((unsigned)options.threads, options.kernel, &options.setup.context);
    if (status != GEMM_OK) {
        fprintf(stderr, "%s\n", gemm_status_message(status));
        return EXIT_ERROR;
    }
    double peak;
    bool is_timed = open_peers(&options) &&
                    time_shapes(&options.setup, options.shapes, options.shape_count, speeds, &peak);
    int result = is_timed ? print_table(&options, speeds, peak) : EXIT_ERROR;
    gemm_destroy(options.setup.context);
    return result;
}
