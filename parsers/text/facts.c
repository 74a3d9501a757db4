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
    KEYED_VEC(struct stack) stacks; /* by their lines, which many compiles share */
};

static struct stack parse_stack(struct fact_parser *parser, const struct texts *lines)
{
    if (!texts_count(lines))
        return (struct stack){0};
    struct stack *known = KEYED_ENTRY(parser->stacks, MAP_KEY(lines), {0});
    if (!known->count) {
        struct frame *frames = pool_alloc(parser->context.pool, lines->count * sizeof *frames);
        for (size_t i = 0; i < lines->count; i++)
            frames[i] = frame_parse(parser->context, lines->items[i]);
        *known = (struct stack){frames, lines->count};
    }
    return *known;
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

static bool is_under_transformers(struct stack frames, const char *function)
{
    return VEC_ANY(frame, frames,
                   text_equal(frame->function, function) &&
                       str_contains(str_of(frame->file), "transformers"));
}

static bool may_use_threads(const struct process *process)
{
    return !process_has_source(process, SOURCE_TRACE) ||
           VEC_ANY(compile, process->compiles,
                   compile->frames.count &&
                       str_ends(str_of(compile->frames.items[0].file), "threading.py"));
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
    VEC_EACH (lookup, compile->lookups)
        if (lookup->result == CACHE_BYPASS && lookup->reason)
            bypass_classify(parser->context, lookup);
}

void facts_parse(struct run *run)
{
    CLEANUP(regexes_free) struct regexes regexes = {0};
    struct fact_parser parser = {.context = {run->pool, &regexes}};
    secrets_mask(parser.context, run);
    settings_parse(parser.context, run);
    VEC_EACH (process, run->processes) {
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
    KEYED_FREE(parser.stacks);
}
