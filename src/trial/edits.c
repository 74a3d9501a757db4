#include "trial/edits.h"

#include <ctype.h>

/* generate() reads the signature of forward, so the wrapper must keep it. */
static const char COMPILE_DECODING[] =
    "def compile_decoding(forward, **options):\n"
    "    import functools\n"
    "    compiled = torch.compile(forward, **options)\n"
    "    @functools.wraps(forward)\n"
    "    def choose(*args, **kwargs):\n"
    "        cache = kwargs.get(\"past_key_values\")\n"
    "        decodes = cache is not None and cache.get_seq_length() > 0\n"
    "        return (compiled if decodes else forward)(*args, **kwargs)\n"
    "    return choose\n";

/* The changes to one site, by what they affect. */
struct choices {
    const struct site *site;
    candidate_vec marks; /* parts that are left out, or made regions */
    const struct candidate *moved;
    const char *dynamic;
    bool cuda_graphs, autotunes, decoding;
};

/* The user's version and the probe's differ only in the names. */
struct writer {
    struct pool *pool;
    const struct choices *choices;
    struct statement statement;
    const char *arguments; /* with a comma before each */
    struct buf out;
};

static bool changes_mode(const struct choices *choices)
{
    return choices->cuda_graphs || choices->autotunes;
}

static bool changes_call(const struct choices *choices)
{
    return changes_mode(choices) || choices->dynamic || choices->moved;
}

/* torch.compile takes `mode` or `options`, but not both. */
static void put_mode(struct buf *out, const struct choices *choices, const char *options)
{
    const char *given = text_or(choices->site->mode, "");
    bool graphs = choices->cuda_graphs || text_equal(given, "'reduce-overhead'");
    bool tunes = choices->autotunes || strstr(given, "max-autotune");
    if (options)
        buf_printf(out, ", options={**%s%s%s}", options,
                   graphs ? ", \"triton.cudagraphs\": True" : "",
                   tunes ? ", \"max_autotune\": True" : "");
    else
        buf_printf(out, ", mode=\"%s\"",
                   !tunes   ? "reduce-overhead"
                   : graphs ? "max-autotune"
                            : "max-autotune-no-cudagraphs");
}

static const char *arguments_of(const struct writer *writer)
{
    const struct choices *choices = writer->choices;
    struct buf out = {0};
    const char *options = NULL;
    for (size_t i = 0; i < writer->statement.argument_count; i++) {
        const struct argument *argument = &writer->statement.arguments[i];
        if (changes_mode(choices) && text_equal(argument->name, "options"))
            options = choices->site->has_options ? argument->source : NULL;
        else if (!(changes_mode(choices) && text_equal(argument->name, "mode")) &&
                 !(choices->dynamic && text_equal(argument->name, "dynamic")))
            buf_printf(&out, ", %s=%s", argument->name, argument->source);
    }
    if (choices->dynamic)
        buf_printf(&out, ", dynamic=%s", choices->dynamic);
    if (changes_mode(choices))
        put_mode(&out, choices, options);
    return pool_take(writer->pool, &out);
}

static const char *only_arguments(const struct writer *writer)
{
    return *writer->arguments ? writer->arguments + strlen(", ") : "";
}

/* Starts a statement that is run for each module of the part, and returns that module's name. */
static const char *put_each(struct writer *writer, const struct part *part)
{
    const char *module = writer->statement.module;
    if (part->path)
        return pool_format(writer->pool, "%s%s", module, part->path);
    if (part->list)
        buf_printf(&writer->out, "for submodule in %s%s:\n    ", module, part->list);
    else
        buf_printf(&writer->out,
                   "for submodule in %s.modules():\n    if type(submodule).__name__ %s:\n        ",
                   module, part->test);
    return "submodule";
}

/* Up to 2.13, Module.compile() compiles nothing of a class of torch.nn. */
static void put_compile(struct writer *writer, const char *name, bool may_be_built_in)
{
    if (may_be_built_in)
        buf_printf(&writer->out, "%s.forward = torch.compile(%s.forward%s)\n", name, name,
                   writer->arguments);
    else
        buf_printf(&writer->out, "%s.compile(%s)\n", name, only_arguments(writer));
}

static void put_mark(struct writer *writer, const struct candidate *mark)
{
    if (mark->kind == CHANGE_LEAVE_OUT) {
        const char *name = put_each(writer, mark->part);
        buf_printf(&writer->out, "%s.forward = torch.compiler.disable(%s.forward)\n", name, name);
        return;
    }
    const char *module = writer->statement.module;
    if (mark->part->list)
        buf_printf(&writer->out, "for kind in set(map(type, %s%s)):\n    ", module,
                   mark->part->list);
    else
        buf_printf(&writer->out,
                   "for kind in set(map(type, %s.modules())):\n    if kind.__name__ %s:\n        ",
                   module, mark->part->test);
    buf_puts(&writer->out, "kind.forward = torch.compiler.nested_compile_region(kind.forward)\n");
}

static void put_moved(struct writer *writer, const struct candidate *moved)
{
    const struct statement *statement = &writer->statement;
    put_compile(writer, put_each(writer, moved->part), moved->part->is_built_in);
    const struct texts *rest = moved->kind == CHANGE_BLOCKS_AND_REST ? moved->site->rest : NULL;
    if (rest) {
        buf_puts(&writer->out, "for submodule in [");
        for (size_t i = 0; i < rest->count; i++)
            buf_printf(&writer->out, "%s%s%s", i ? ", " : "", statement->module, rest->items[i]);
        buf_puts(&writer->out, "]:\n    ");
        put_compile(writer, "submodule", true);
    }
    /* What remains of `model = torch.compile(model)` does nothing. */
    bool is_empty = str_equal(str_trim(str_before(str_of(statement->before), "=")),
                              str_of(statement->target)) &&
                    !*statement->after;
    if (statement->form == SITE_CALL && !is_empty)
        buf_printf(&writer->out, "%s%s%s\n", statement->before, statement->target,
                   statement->after);
}

static void put_call(struct writer *writer)
{
    const struct statement *statement = &writer->statement;
    const struct choices *choices = writer->choices;
    if (choices->decoding && choices->cuda_graphs)
        buf_printf(&writer->out,
                   "%s.generation_config.cache_implementation = \"static\"\n"
                   "%s.generation_config.disable_compile = True  # it is compiled here\n",
                   statement->module, statement->module);
    if (choices->decoding)
        buf_puts(&writer->out, COMPILE_DECODING);
    if (statement->form == SITE_CALL)
        buf_printf(&writer->out, "%s%s(%s%s)%s\n", statement->before,
                   choices->decoding ? "compile_decoding" : "torch.compile", statement->target,
                   writer->arguments, statement->after);
    else if (statement->form == SITE_METHOD)
        buf_printf(&writer->out, "%s%s.compile(%s)%s\n", statement->before, statement->target,
                   only_arguments(writer), statement->after);
    else if (statement->form != SITE_INDIRECT)
        buf_printf(&writer->out, "@torch.compile(%s)\n", only_arguments(writer));
    else if (changes_call(choices))
        buf_printf(&writer->out, "%s.compile(%s)\n", statement->module, only_arguments(writer));
}

/* Adds what the user's place needs around the statements. */
static const char *placed(struct pool *pool, const struct statement *statement, struct buf *body)
{
    struct buf out = {0};
    if (statement->lacks_torch && str_contains(buf_view(body), "torch."))
        buf_puts(&out, "import torch\n");
    if (statement->header)
        buf_printf(&out, "%s\n", statement->header);
    for (struct str rest = buf_view(body), line; str_next_line(&rest, &line);)
        buf_printf(&out, "%s%.*s\n", statement->header ? "    " : "", STR_ARG(line));
    buf_free(body);
    return pool_take(pool, &out);
}

static const char *write_python(struct pool *pool, const struct choices *choices,
                                struct statement statement)
{
    struct writer writer = {.pool = pool, .choices = choices, .statement = statement};
    writer.arguments = arguments_of(&writer);
    if (!statement.module && (choices->moved || choices->marks.count)) {
        writer.statement.module = writer.statement.target = "uncompiled";
        buf_printf(&writer.out, "uncompiled = %s\n", statement.target);
    }
    VEC_EACH (mark, choices->marks)
        put_mark(&writer, mark);
    if (choices->moved)
        put_moved(&writer, choices->moved);
    else
        put_call(&writer);
    return placed(pool, &statement, &writer.out);
}

/* The probe goes on with `compiled` if that is set, and otherwise with `target`. */
static struct statement probe_statement(struct pool *pool, const struct choices *choices)
{
    const struct statement *user = &choices->site->statement;
    struct argument *arguments = pool_alloc(pool, (user->argument_count + 1) * sizeof *arguments);
    for (size_t i = 0; i < user->argument_count; i++)
        arguments[i] = (struct argument){
            user->arguments[i].name, pool_format(pool, "given[\"%s\"]", user->arguments[i].name)};
    bool is_replaced = user->form == SITE_INDIRECT && changes_call(choices);
    return (struct statement){.form = is_replaced ? SITE_INDIRECT : SITE_CALL,
                              .before =
                                  choices->moved || choices->decoding ? "target = " : "compiled = ",
                              .target = "target",
                              .after = "",
                              .module = "module",
                              .arguments = arguments,
                              .argument_count = user->argument_count};
}

static void choose(struct choices *choices, const struct candidate *change)
{
    if (change->kind == CHANGE_LEAVE_OUT || change->kind == CHANGE_REGION)
        VEC_PUSH(choices->marks, *change);
    else if (change->kind == CHANGE_DYNAMIC || change->kind == CHANGE_STATIC)
        choices->dynamic = change->kind == CHANGE_DYNAMIC ? "True" : "False";
    else if (candidate_moves_compile(change))
        choices->moved = change;
    choices->autotunes |= change->kind == CHANGE_AUTOTUNE;
    choices->cuda_graphs |= change->kind == CHANGE_CUDA_GRAPHS;
    choices->decoding |= change->kind == CHANGE_DECODING ||
                         (change->kind == CHANGE_CUDA_GRAPHS && change->site->is_under_generate);
}

struct site_edit edit_of(struct pool *pool, const candidate_vec *changes, const struct site *site)
{
    struct choices choices = {.site = site};
    struct buf description = {0};
    VEC_EACH (change, *changes) {
        if (!change->site || change->site->key != site->key)
            continue;
        choose(&choices, change);
        const char *text = change->description;
        if (description.len)
            buf_printf(&description, "; %c", tolower((unsigned char)*text++));
        buf_puts(&description, text);
    }
    bool is_indirect = site->statement.form == SITE_INDIRECT;
    struct site_edit edit = {site,
                             pool_take(pool, &description),
                             write_python(pool, &choices, site->statement),
                             write_python(pool, &choices, probe_statement(pool, &choices)),
                             .is_insertion = is_indirect,
                             .ends_indirect_call = is_indirect && changes_call(&choices)};
    VEC_FREE(choices.marks);
    return edit;
}

edit_vec edits_of(struct pool *pool, const candidate_vec *changes)
{
    edit_vec edits = {0};
    VEC_EACH (change, *changes)
        if (change->site && !VEC_ANY(edit, edits, edit->site->key == change->site->key))
            VEC_PUSH(edits, edit_of(pool, changes, change->site));
    return edits;
}
