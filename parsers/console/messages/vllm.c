/* The compile times that vLLM prints at start-up. Group 1 of each pattern is the model's part. */
#include "parsers/console/messages.h"

/* vLLM rounds each time to 10 ms, so a total may differ from the sum of its parts by this much. */
enum {
    ROUNDING = 50000
};

void vllm_identify(struct message *message)
{
    struct process *process = message->process;
    struct match match;
    process->server = SERVER_VLLM;
    if (process->pid == UNKNOWN &&
        parser_find(message->parser, ".*\\bpid=(\\d+)", message->prefix, &match))
        process->pid = number_or(match.group[1], UNKNOWN);
    if (process->rank == UNKNOWN &&
        parser_find(message->parser, "\\(VllmWorker rank=(\\d+) ", message->prefix, &match))
        process->rank = number_or(match.group[1], UNKNOWN);
}

/* The compile that is under way, or a new one. */
static struct vllm_compile *current(struct message *message)
{
    struct printed_facts *printed = &message->console_state->printed;
    vllm_identify(message);
    if (!printed->vllm.count || VEC_LAST(printed->vllm)->total != UNKNOWN)
        VEC_PUSH(printed->vllm, (struct vllm_compile){NULL, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
                                                      .printed_total = UNKNOWN});
    struct vllm_compile *compile = VEC_LAST(printed->vllm);
    if (message->group[1].len)
        compile->name = pool_text(message->pool, message->group[1]);
    return compile;
}

static micros sum_of_parts(const struct vllm_compile *compile)
{
    return add_known(add_known(compile->dynamo, compile->backend), compile->loading);
}

/* The compile for Dynamo's line or an earlier one. Some versions print one total for several
 * compiles, so a compile that already has Dynamo's time is over. */
static struct vllm_compile *current_before_dynamo(struct message *message)
{
    struct vllm_compile *compile = current(message);
    if (compile->dynamo != UNKNOWN) {
        compile->total = sum_of_parts(compile);
        message->console_state->printed.vllm_total += compile->total;
    }
    return current(message);
}

void on_vllm_start(struct message *message)
{
    current_before_dynamo(message);
}

void on_vllm_cache_folder(struct message *message)
{
    /* The second number is the data-parallel rank, and ranks repeat for each of those. */
    static const char pattern[] = "/rank_(\\d+)(?:_(\\d+))?(?:/(\\w+))?$";
    struct vllm_compile *compile = current_before_dynamo(message);
    struct match match;
    compile->cache_disabled |= !message->group[2].len;
    compile->folder = text_or(pool_optional(message->pool, message->group[2]), compile->folder);
    if (!parser_find(message->parser, pattern, message->group[2], &match))
        return;
    struct printed_facts *printed = &message->console_state->printed;
    const char *rank =
        pool_format(message->pool, "%.*s_%.*s", STR_ARG(match.group[1]), STR_ARG(match.group[2]));
    printed->mixes_workers |= printed->vllm_rank && !text_equal(printed->vllm_rank, rank);
    printed->vllm_rank = rank;
    compile->name = text_or(compile->name, pool_optional(message->pool, match.group[3]));
    if (message->process->rank == UNKNOWN && number_or(match.group[2], 0) == 0 &&
        str_contains(message->prefix, "Worker"))
        message->process->rank = number_or(match.group[1], UNKNOWN);
}

/* Adds each NAME and VALUE that `pattern` finds in `text` to the factors of the cache key. */
static void add_factors(struct message *message, const char *pattern, struct str text)
{
    struct pool *pool = message->pool;
    struct vllm_compile *compile = current_before_dynamo(message);
    text_vec factors = texts_to_vec(compile->factors);
    for (struct match match; regex_next(message->parser->regexes, pattern, &text, &match);) {
        /* Strings get the double quotes that they have in PyTorch's configs. */
        const char *quote = match.group[2].len ? "\"" : "";
        VEC_PUSH(factors, pool_format(pool, "vllm.%.*s=%s%.*s%s", STR_ARG(match.group[1]), quote,
                                      STR_ARG(match.group[3]), quote));
    }
    compile->factors = pool_texts(pool, &factors);
}

void on_vllm_hashes(struct message *message)
{
    add_factors(message, "(\\w+)=()(\\w+)", message->group[2]);
}

void on_vllm_environment(struct message *message)
{
    add_factors(message, "(?m)[{ ]'(\\w+)': (?|(')(.*)'|()(.*))[,}]$", message->text);
}

void on_vllm_load_error(struct message *message)
{
    current_before_dynamo(message)->load_error = pool_optional(message->pool, message->group[2]);
}

void on_vllm_dynamo(struct message *message)
{
    current_before_dynamo(message)->dynamo = printed_seconds(message->group[2]);
}

/* A size that is compiled after the total was printed belongs to the same compile. */
static struct vllm_compile *current_or_latest(struct message *message)
{
    struct printed_facts *printed = &message->console_state->printed;
    return printed->vllm.count ? VEC_LAST(printed->vllm) : current(message);
}

void on_vllm_backend(struct message *message)
{
    struct vllm_compile *compile = current_or_latest(message);
    compile->backend = add_known(compile->backend, printed_seconds(message->group[2]));
    compile->missed = true;
}

void on_vllm_load(struct message *message)
{
    struct vllm_compile *compile = current(message);
    compile->loading = add_known(compile->loading, printed_seconds(message->group[2]));
    compile->hit = true;
}

void on_vllm_total(struct message *message)
{
    struct printed_facts *printed = &message->console_state->printed;
    struct vllm_compile *compile = current(message);
    micros total = printed_seconds(message->group[2]),
           own = add_known(compile->dynamo, compile->backend);
    /* The versions that say "takes" print a running total for the process. */
    bool is_running = str_contains(message->text, " takes ") &&
                      total + ROUNDING >= printed->vllm_total + MAX(own, 0);
    compile->total = MAX(is_running ? total - printed->vllm_total : total, 0);
    printed->vllm_total = compile->printed_total = total;
    if (str_contains(message->text, "x across cluster]"))
        parser_warn(message->parser,
                    "Ray left some workers' lines out of %s, so totals are lower bounds; "
                    "run with RAY_DEDUP_LOGS=0",
                    message->parser->file);
}

static enum cache_outcome cache_result(const struct vllm_compile *compile)
{
    if (compile->hit)
        return compile->missed ? OUTCOME_PARTIAL : OUTCOME_HIT;
    if (compile->cache_disabled)
        return OUTCOME_BYPASS;
    return compile->missed ? OUTCOME_MISS : OUTCOME_UNKNOWN;
}

static void describe(struct compile *compile, const struct vllm_compile *reported,
                     struct pool *pool)
{
    compile->function = text_or(compile->function, reported->name);
    compile->vllm_cache = cache_result(reported);
    compile->vllm_folder = reported->folder;
    compile->vllm_factors = reported->factors;
    compile->vllm_load_error = reported->load_error;
    if (reported->total == UNKNOWN && !reported->hit && !reported->missed &&
        compile->status == COMPILE_OK) {
        compile->status = COMPILE_UNFINISHED;
        compile->died_in = pool_text(
            pool, str_of(reported->dynamo == UNKNOWN ? "bytecode_tracing" : "backend_compile"));
    }
    /* Some versions leave the time of loading out of their total. */
    micros parts = sum_of_parts(reported);
    micros left =
        reported->total == UNKNOWN || parts > reported->total + ROUNDING ? parts : reported->total;
    if (left == UNKNOWN)
        return;
    compile->timing = TIMING_REPORTED;
    compile->time = left;
    bool only_loads = compile->vllm_cache == OUTCOME_HIT && reported->dynamo == UNKNOWN;
    reported_phase_add(compile, pool, "bytecode_tracing", STAGE_DYNAMO, reported->dynamo, &left);
    reported_phase_add(compile, pool, "backend_compile", STAGE_UNSPLIT, reported->backend, &left);
    reported_phase_add(compile, pool, "vllm_cache_load", STAGE_CACHE,
                       only_loads ? left : reported->loading, &left);
    reported_phase_add(compile, pool, "total_wall_time", STAGE_OTHER, left, &left);
}

/* Where workers' lines are mixed, nothing says which parts belong to which total. */
static void keep_only_totals(struct parser *parser, struct printed_facts *printed)
{
    size_t kept = 0;
    VEC_EACH (compile, printed->vllm)
        if (compile->printed_total != UNKNOWN)
            printed->vllm.items[kept++] = (struct vllm_compile){NULL, UNKNOWN, UNKNOWN, UNKNOWN,
                                                                .total = compile->printed_total};
    printed->vllm.count = kept ? kept : printed->vllm.count;
    parser_warn(parser,
                "%s mixes the lines of several vLLM workers, so only their totals are "
                "read; keep each worker's prefix, or pass --prefix",
                parser->file);
}

bool vllm_finish(struct message *end)
{
    struct printed_facts *printed = &end->console_state->printed;
    struct process *process = end->process;
    if (printed->mixes_workers) {
        keep_only_totals(end->parser, printed);
        process->printed_times.count = 0;
    }
    if (printed->vllm.count && !process->config)
        process->config = printed->vllm.items[0].factors;
    for (size_t i = 0; i < printed->vllm.count; i++) {
        /* PyTorch's own warnings and exceptions may have named the compile already. */
        if (i == process->compiles.count) {
            struct compile *added = process_add_compile(process);
            compile_set_id(added, end->pool, (struct compile_id){UNKNOWN, (int64_t)i, 0, 0});
            added->synthetic = true;
        }
        describe(&process->compiles.items[i], &printed->vllm.items[i], end->pool);
        process->knows |= KNOWS_COMPILES | KNOWS_FAILURES;
    }
    return printed->vllm.count > 0;
}
