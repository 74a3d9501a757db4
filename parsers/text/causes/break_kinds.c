/* Tells the common graph breaks apart, in the words of every PyTorch version. */
#include "parsers/text/break_message.h"
#include "parsers/text/causes/source_code.h"

#define LEVELS "(debug|info|warning|error|critical)"

/* Patterns are matched against a break's description, and the first that fits is taken. */
static const struct regex_kind KINDS[] = {
    {"(?m)^context: module: torch\\.optim\\b|^why: .*\\bzero_grad\\b"
     "|(?s)graph_break\\(\\).*^file: [^\\n]*torch.optim.optimizer\\.py$",
     BREAK_OPTIMIZER},
    {"(?m)^why: .*(?:graph_break\\(\\)|function graph_break )", BREAK_REQUESTED},
    {"(?m)^why: .*(?:compiler|_dynamo)\\.disable\\(\\)", BREAK_DISABLED},
    {"(?m)^file: .*torch.distributions.distribution\\.py$", BREAK_VALIDATION},
    {"(?m)^why: .*(?:operator `print`|builtin: print |BuiltinVariable\\(print\\))", BREAK_PRINT},
    {"(?m)^why: .*(?:`_?warnings\\.warn|builtin _warnings\\.warn\\.)", BREAK_WARNING},
    {"(?m)^why: .*Logger (?:method )?not supported|^file: .*logging.__init__\\.py$", BREAK_LOGGER},
    {"(?m)^why: .*tolist\\(\\) with non-integer", BREAK_FLOAT_LIST},
    {"(?m)^why: .*(?:Tensor\\.item|_local_scalar_dense)", BREAK_SCALAR},
    {"(?m)^why: (?i)data dependent operator.*aten\\.(?:equal|allclose)", BREAK_COMPARISON},
    {"(?m)^why: (?i)dynamic shape operator(?! \\(no meta)(?!.*meta kernel)", BREAK_DATA_SHAPE},
    {"(?m)^why: (?:Data-dependent (?:branching|jump)|generic_jump).*\\ncode: while\\b", BREAK_LOOP},
    {"(?m)^why: (?:Data-dependent (?:branching|jump)|generic_jump|Dynamic control flow)",
     BREAK_BRANCH},
    {"(?m)^why: .*Could not (?:guard on data-dependent|extract specialized integer)",
     BREAK_UNDECIDED},
    {"(?m)^why: .*Tensor\\.backward", BREAK_BACKWARD},
    {"(?m)^why: .*RNN, GRU, (?:or )?LSTM", BREAK_RNN},
    {"(?m)^why: Attempted to use `torch\\.nn\\.Parameter\\(\\)` constructor with Dynamo",
     BREAK_PARAMETER},
    {"(?m)^why: .*(?:numpy function|ndarray)", BREAK_NUMPY},
    {"(?m)^why: .*(?:Call to a time function|`time\\.\\w+)", BREAK_CLOCK},
    {"(?m)^why: .*(?:marked as skipped|skip function|builtin operator `open`)", BREAK_UNTRACEABLE},
    {0},
};

/* Its words, its code and the file of its innermost frame, each on a line with a label. */
static void describe(struct buf *text, const struct graph_break *found)
{
    const char *file = found->frames.count ? VEC_LAST(found->frames)->file : found->file;
    const char *parts[][2] = {{"why: ", found->reason},
                              {" ", found->explanation},
                              {"\ncode: ", found->code},
                              {"\ncontext: ", found->context},
                              {"\nfile: ", file}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buf_puts(text, parts[i][0]);
        buf_add(text, str_head(str_of(parts[i][1]), MAX_MATCHED));
    }
}

/* A reordered call loses its keywords and takes no containers. It also sees later in-place changes
 * to a tensor. So only constants and results of expressions are safe. */
static void read_logging(struct text_context context, struct graph_break *found, struct str text)
{
    static const char simple_print[] = "types \\[(?:'(?:str|int|float|bool|Size|Tensor|<unknown "
                                       "type>)'(?:, )?)*\\] \\(has_kwargs False";
    static const char bare_tensor[] = "(?s)^(?=.*(?:'Tensor'|StringFormat)).*\\ncode: [^\\n]*[(,{] "
                                      "?[A-Za-z_][\\w.]*(?<!shape)[,)}:\\[]";
    static const char one_string[] = "\\ncode: [\\w.]+\\((?:\"[^\"]*\"|'[^']*')\\)(?:  #.*)?\\n";
    static const char logger[] =
        "\\ncontext: method: <\\w+ .* \\((\\w+)\\)>\\." LEVELS ", args: "
        "(\\[(?:(?!Tensor|List|Tuple|Dict|UserDefined).)*\\], kwargs: \\{\\})?";
    struct match match;
    if (found->kind == BREAK_PRINT) {
        found->is_reorderable = regex_find(context.regexes, simple_print, text, NULL) &&
                                !regex_find(context.regexes, bare_tensor, text, NULL);
    } else if (found->kind == BREAK_WARNING) {
        found->is_reorderable = regex_find(context.regexes, one_string, text, NULL);
    } else if (found->kind == BREAK_LOGGER && regex_find(context.regexes, logger, text, &match)) {
        found->log_method = pool_text(context.pool, match.group[2]);
        bool is_debug = str_is(match.group[2], "debug");
        struct str level = match.group[1];
        found->is_low_level = is_debug || str_is(match.group[2], "info");
        found->is_below_level = found->is_low_level && !str_is(level, "DEBUG") &&
                                !str_is(level, "NOTSET") && (is_debug || !str_is(level, "INFO"));
        found->is_reorderable = match.group[3].len > 0;
    }
}

void graph_break_classify(struct text_context context, struct graph_break *found)
{
    CLEANUP(buf_free) struct buf text = {0};
    describe(&text, found);
    found->kind = regex_classify(context.regexes, KINDS, buf_view(&text));
    read_logging(context, found, buf_view(&text));
    static const char callee[] =
        "(?m)^context: (?|module: _?([\\w.]+), qualname: ([\\w.]+)|builtin ()(\\w+) )";
    struct match match;
    if (regex_find(context.regexes, callee, buf_view(&text), &match))
        found->callee = pool_format(context.pool, "%.*s%s%.*s", STR_ARG(match.group[1]),
                                    match.group[1].len ? "." : "", STR_ARG(match.group[2]));
    found->is_disabled_module = str_contains(str_of(found->explanation),
                                             "Module` is wrapped with `torch.compiler.disable`");
    static const char empty_test[] =
        "^if (?:not )?(?:len\\(.*\\)|.*\\.(?:numel\\(\\)|size\\(0\\)|shape\\[0\\]))(?: "
        "?(?:[=!]=|>) ?0)?:";
    found->tests_for_empty =
        (found->kind == BREAK_BRANCH || found->kind == BREAK_UNDECIDED) &&
        regex_find(context.regexes, empty_test, str_head(str_of(found->code), MAX_MATCHED), NULL);
    if (found->kind != BREAK_SCALAR)
        return;
    /* A number that is read only to be shown goes away with the call that shows it. */
    struct str code = str_of(found->code);
    if (str_starts(code, "print("))
        found->kind = BREAK_PRINT;
    else if (regex_find(context.regexes, "^[\\w.]*log\\w*\\." LEVELS "\\(", code, NULL))
        found->kind = BREAK_LOGGER;
    else
        found->use = code_use(context, code, str_of(""));
}
