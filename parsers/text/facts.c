#include "parsers/text/facts.h"

#include "parsers/text/break_message.h"
#include "parsers/text/causes/names.h"
#include "parsers/text/causes/recompiles.h"
#include "parsers/text/causes/refusals.h"
#include "parsers/text/secrets.h"
#include "parsers/text/settings.h"
#include "parsers/text/syntax.h"
#include "parsers/text/traceback.h"

struct fact_parser {
    struct text_context context;
    struct run *run;
    struct map stacks;
    const struct texts *previous_key[CACHE_AOT_AUTOGRAD + 1];
};

/* The fact that an interned text or list was parsed into. If there is none, makes a zeroed one. */
static void *fact_of(struct fact_parser *parser, struct map *known, const void *logged, size_t size,
                     bool *is_new)
{
    int64_t *slot = map_slot(known, MAP_KEY(logged));
    *is_new = *slot == UNKNOWN;
    if (*is_new)
        *slot = (intptr_t)pool_alloc(parser->context.pool, size);
    return (void *)(intptr_t)*slot; /* NOLINT(performance-no-int-to-ptr) */
}

static const struct frames *parse_stack(struct fact_parser *parser, const struct texts *lines)
{
    if (!lines)
        return NULL;
    bool is_new;
    struct frames *frames = fact_of(parser, &parser->stacks, lines,
                                    sizeof *frames + lines->count * sizeof *frames->items, &is_new);
    for (; is_new && frames->count < lines->count; frames->count++)
        frames->items[frames->count] = frame_parse(parser->context, lines->items[frames->count]);
    return frames;
}

/* A key ends with the config, which is mostly that of the key before it and needs no lookup. */
static void parse_settings(struct fact_parser *parser, const struct texts *lines,
                           const struct texts *previous)
{
    for (size_t i = 0; i < texts_count(lines); i++) {
        size_t from_end = lines->count - i;
        if (from_end <= texts_count(previous) &&
            previous->items[previous->count - from_end] == lines->items[i])
            continue;
        bool is_new;
        struct setting *setting =
            fact_of(parser, &parser->run->settings, lines->items[i], sizeof *setting, &is_new);
        if (is_new)
            *setting = setting_parse(parser->context.pool, str_of(lines->items[i]));
    }
}

static const char *resumed_function(struct text_context context, const char *name)
{
    static const char pattern[] = "^(?|(?:torch_dynamo_)?resume_in_(.+?)(?:_at_\\d+)?"
                                  "|<(?:resume|graph break) in (.+)>)$";
    struct match match;
    return regex_find(context.regexes, pattern, str_of(name), &match)
               ? pool_text(context.pool, match.group[1])
               : NULL;
}

static void parse_failure(struct pool *pool, struct compile_failure *failure)
{
    struct str reason = str_trim(str_of(failure->reason)), first, rest;
    str_cut(reason, "\n", &first, &rest);
    struct str cause = str_ends(first, "raised:") ? str_before(rest, "\n") : str_of("");
    /* Old versions log the class itself: <class 'torch._dynamo.exc.Unsupported'>. */
    struct str type = str_before(str_of(failure->type), "'>");
    if (str_starts(type, "<class"))
        type = last_part(type, ".");
    failure->headline = type.len || first.len
                            ? pool_format(pool, "%.*s%s%.*s%s%.*s", STR_ARG(type),
                                          type.len && first.len ? ": " : "", STR_ARG(first),
                                          cause.len ? " " : "", STR_ARG(cause))
                            : "reason not logged";
    failure->hint = pool_optional(pool, str_before(str_after(reason, "Hint: "), "\n"));
    failure->is_at_limit =
        str_ends(type, "FailOnRecompileLimitHit") || str_ends(type, "FailOnCacheLimitHit");
    failure->in_compiler = STR_ANY(reason, str_contains, "CalledProcessError", "CppCompileError",
                                   "InvalidCxxCompiler");
}

static bool is_under_transformers(const struct frames *frames, const char *function)
{
    for (size_t i = 0; frames && i < frames->count; i++)
        if (text_equal(frames->items[i].function, function) &&
            str_contains(str_of(frames->items[i].file), "transformers"))
            return true;
    return false;
}

static bool may_use_threads(const struct process *process)
{
    return !process_has_source(process, SOURCE_TRACE) ||
           VEC_ANY(compile, process->compiles,
                   compile->frames &&
                       str_ends(str_of(compile->frames->items[0].file), "threading.py"));
}

/* A console does not log the version, but links in graph breaks and hints in guards came in 2.8 or
 * later. */
static int64_t lowest_version(const struct process *process)
{
    enum {
        WITH_LINKS = 208
    };
    int64_t logged = process_torch_version(process);
    if (logged != UNKNOWN)
        return logged;
    VEC_EACH (compile, process->compiles)
        if ((compile->breaks.count && compile->breaks.items->url) || compile->input_stack ||
            (compile->guard && compile->guard->hint &&
             compile->guard->kind != GUARD_PARAMETER_SIZE))
            return WITH_LINKS;
    return 0;
}

static void parse_compile(struct fact_parser *parser, struct compile *compile)
{
    compile->frames = parse_stack(parser, compile->stack);
    compile->input_frames = parse_stack(parser, compile->input_stack);
    compile->caller = frame_parse(parser->context, compile->call);
    compile->resizer = frame_parse(parser->context, compile->resize_call);
    struct match callee;
    if (regex_find(parser->context.regexes, "^(?:[^(]*= |return )?self\\.(\\w+)\\(",
                   str_of(compile->resizer.code), &callee))
        compile->resizer_attribute = pool_text(parser->context.pool, callee.group[1]);
    compile->is_under_generate = is_under_transformers(compile->frames, "generate");
    compile->is_beam_search = is_under_transformers(compile->frames, "_beam_search");
    compile->resumed_from = resumed_function(parser->context, compile->function);
    parse_failure(parser->context.pool, &compile->failure);
    if (compile->failure.reason)
        compile->failure.break_kind =
            break_kind_of(parser->context, str_of(compile->failure.reason));
    if (compile->failure.is_at_limit && !compile->limit)
        compile->limit = pool_text(parser->context.pool, str_of("recompile_limit"));
    VEC_EACH (source, compile->dynamic_sources) {
        source->frames = parse_stack(parser, source->stack);
        source->is_temporary = str_contains(str_of(source->path), "___stack") ||
                               str_contains(str_of(source->path), SECRET_MASK);
    }
    VEC_EACH (found, compile->breaks) {
        found->frames = parse_stack(parser, found->stack);
        graph_break_classify(parser->context, found);
    }
    VEC_EACH (skip, compile->cudagraph_skips)
        cudagraph_warning_classify(parser->context, skip);
    parse_settings(parser, compile->vllm_factors, NULL);
    VEC_EACH (lookup, compile->lookups) {
        if (lookup->result == CACHE_BYPASS && lookup->reason)
            bypass_classify(parser->context, lookup);
        parse_settings(parser, lookup->components, parser->previous_key[lookup->cache]);
        if (lookup->components)
            parser->previous_key[lookup->cache] = lookup->components;
    }
}

void facts_parse(struct run *run)
{
    CLEANUP(regexes_free) struct regexes regexes = {0};
    struct fact_parser parser = {.context = {run->pool, &regexes}, .run = run};
    secrets_mask(parser.context, run);
    VEC_EACH (process, run->processes) {
        parse_settings(&parser, process->config, NULL);
        VEC_EACH (warning, process->cudagraph_warnings)
            cudagraph_warning_classify(parser.context, warning);
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            parse_compile(&parser, compile);
    }
    recompiles_explain(parser.context, run);
    VEC_EACH (process, run->processes) {
        names_assign(run->pool, process);
        process->may_use_threads = may_use_threads(process);
        process->torch_at_least = lowest_version(process);
    }
    map_free(&parser.stacks);
}
