#include "parsers/text/guards.h"

#include "parsers/text/causes/source_code.h"
#include "parsers/text/traceback.h"

/* PyTorch pads a guard to line up the comment after it. */
static const char *without_padding(struct pool *pool, struct str line)
{
    struct str guard, comment;
    if (!str_cut(line, "  # ", &guard, &comment))
        return pool_text(pool, str_trim(line));
    return pool_format(pool, "%.*s  # %.*s", STR_ARG(str_trim(guard)), STR_ARG(str_trim(comment)));
}

/* From 2.5 each guard starts with its compile's id, and other lines only add to it. */
static const char WITH_ID[] = "(?m)^!?\\d+(?:/\\d+)+:";

void failed_guards_read(struct text_context context, struct compile *compile, struct str reasons)
{
    bool has_ids = regex_find(context.regexes, WITH_ID, reasons, NULL);
    text_vec guards = {0};
    for (struct str rest = reasons, line; str_next_line(&rest, &line);)
        if (!has_ids || regex_find(context.regexes, WITH_ID, line, NULL))
            VEC_PUSH(guards, without_padding(context.pool, line));
    compile->failed_guards = pool_texts(context.pool, &guards);
    struct match next = {.before = str_after(reasons, "\n")};
    regex_find(context.regexes, WITH_ID, next.before, &next);
    if (!compile->input_stack)
        compile->input_stack = traceback_stack(context, next.before);
}

#define TENSOR "^tensor '(.+)' "
#define VALUES "(?:\\. expected (.+?)(?:, actual (.+?))?(?:\\. .*)?)?$"
#define SIZE "([^ ()]+)\\.size\\(\\)\\[(\\d+)\\]"
#define SOURCE "([^=<> ]+)"

/* The first form that fits is taken. `groups` says what each of the pattern's groups holds: the
 * source, the dimension, the expected or the actual value. */
static const struct form {
    enum guard_kind kind;
    const char *groups, *pattern;
} FORMS[] = {
    {GUARD_PARAMETER_SIZE, "sdea",
     TENSOR "size mismatch at index (\\d+)(?=.*failed on a parameter)" VALUES},
    {GUARD_SIZE, "sdea", TENSOR "size mismatch at index (\\d+)" VALUES},
    {GUARD_STRIDE, "sdea", TENSOR "strides? mismatch at index (\\d+)" VALUES},
    {GUARD_RANK, "sea", TENSOR "rank mismatch" VALUES},
    {GUARD_DTYPE, "sea", TENSOR "dtype mismatch" VALUES},
    {GUARD_REQUIRES_GRAD, "se", TENSOR "requires_grad mismatch" VALUES},
    {GUARD_DISPATCH_KEYS, "sea", TENSOR "dispatch key set mismatch" VALUES},
    {GUARD_DEVICE, "sea",
     "^(?:tensor '(.+)' )?Tensor device index mismatch\\D*?(-?\\d+)\\D*?(-?\\d+)?$"},
    {GUARD_NONE, "s", "^expected type of '(.+?)' to be .*found <class 'NoneType'>"},
    {GUARD_TYPE, "sea", "^expected type of '(.+?)' to be (.+?), (?:' )?but found (.+)"},
    {GUARD_DYNAMIC_MARK, "s",
     "(?:hasattr\\(([^,]+), ')?(?:_has_dynamo_dim_marking|_dynamo_\\w+_indices)"},
    {GUARD_ALIASING, "", "^Duplicate tensors? found"},
    {GUARD_OVERLAP, "", "check_overlapping\\("},
    {GUARD_METADATA, "", "^(?:___check_metadata_|__dtensor_spec_)"},

    {GUARD_GRAD_MODE, "s", "^GLOBAL_STATE changed: ((?:(?:grad_mode|autocast\\S*) ?)+)$"},
    {GUARD_GLOBAL_STATE, "s", "^(?:GLOBAL_STATE(?: changed: (.*))?|___check_global_state)"},
    {GUARD_GRAD_MODE, "", "^(?:not )?___is_grad_enabled"},
    {GUARD_CONTEXT, "s",
     "(torch_function_mode_stack|CURRENT_DEVICE|saved_tensors_hooks|functorch_state"
     "|forward_ad(?=\\._current_level)|current_annotation)"},
    {GUARD_STREAM, "s", "^(.+) [=!]= ___get_current_stream\\("},
    {GUARD_BACKEND, "", "^BACKEND_MATCH|___check_current_backend"},
    {GUARD_UNEXPLAINED, "", "^Unexpected recompilation"},
    {GUARD_DEALLOCATED, "s", "^Cache line invalidated because (.+) got deallocated"},

    {GUARD_FUNCTION, "s", "^___check_obj_id\\((.+)\\.__code__, \\d+\\)"},
    {GUARD_OBJECT_ID, "se", "^___check_obj_id\\((.+), \\d+\\)(?:, type=(.+))?"},
    {GUARD_TYPE, "se", "^___check_(?:type_id|fake_script_type)\\((.+), \\d+\\)(?:, type=(.+))?"},
    {GUARD_TYPE, "s", "^TYPE_MISMATCH\\((.+)\\)"},
    {GUARD_DICT_VERSION, "s", "^___dict_version\\((.+)\\) == "},
    {GUARD_ITERATOR, "se", "^___(?:\\w+iterator_len|normalize_\\w+_iter)\\((.+)\\) == (.+)"},
    {GUARD_MISSING, "s", "^(?:KeyError on|IndexError on|getattr failed on source) (.+)"},
    {GUARD_ATTRIBUTE, "se", "^(?:not )?hasattr\\((.+), ('\\w+')\\)$"},
    {GUARD_ATTRIBUTE, "es", "^(?:not )?___dict_contains\\(('\\w+'), (.+)\\.__dict__\\)$"},
    {GUARD_KEYS, "es", "^(?:not )?___dict_contains\\((.+), (.+)\\)$"},
    {GUARD_KEYS, "se", "^(?:not )?set\\.__contains__\\((.+?), (.+)\\)$"},
    {GUARD_KEYS, "se",
     "^(?|list\\(dict\\.keys\\((.+?)\\)\\)(?:\\[\\d+\\])?|list\\((.+?)\\.keys\\(\\)\\)(?:\\[\\d+\\]"
     ")?"
     "|___ordered_dict_order\\((.+?)\\)) == (.+)"},
    {GUARD_LENGTH, "se", "^(?:len|\\w+\\.__len__)\\((.+)\\) [=!]= (\\d+)$"},
    {GUARD_LENGTH, "s", "^not ([^ (]+)$"},

    {GUARD_SIZE_VALUE, "sde", "^" SIZE " == (\\d+)$"},
    {GUARD_SIZES_EQUAL, "sde", "^" SIZE " == ([^ ()]+\\.size\\(\\)\\[\\d+\\])$"},
    {GUARD_SIZE_MULTIPLE, "sde", "^\\(?" SIZE " % (\\d+)\\)? [=!]= \\d+$"},
    {GUARD_SIZE_RANGE, "sd", "^(?=.*[<>])(?:\\d+ <=? )?" SIZE "(?: [<>]=? \\d+| and .*)?$"},
    {GUARD_SIZE_CONDITION, "sd", "([A-Za-z_][^ ()*]*)\\.(?:size|stride)\\(\\)\\[(\\d+)\\]"},

    {GUARD_NONE, "s", "^" SOURCE " (?:is (?:not )?|== )None$"},
    {GUARD_ALIASING, "se", "^" SOURCE " is " SOURCE "$"},
    {GUARD_FLOAT, "s", "^\\(type\\((.+)\\) is float and __math_isnan"},
    {GUARD_INT, "se", "^" SOURCE " == (-?(?:\\d+|\\*{3}))$"},
    {GUARD_FLOAT, "se",
     "^(?|___as_tensor\\((.+)\\)\\.item\\(\\)|" SOURCE ") == (-?(?:\\d[\\d.e+-]*|inf))$"},
    {GUARD_BOOL, "se", "^" SOURCE " == (True|False)$"},
    {GUARD_CONSTANT, "se", "^([^=]+) == (?!L\\[|G\\[)((?:b?['\"]|[(\\[{<]|torch\\.|\\w+\\().*)$"},
    {GUARD_SIZE_CONDITION, "s", "^(?=.* (?:[<>]=?|[!=]=) )[-\\d(<= ]*([A-Za-z_][^ ()*]*) "},
};

static void read_test(struct text_context context, struct guard *guard, struct str test)
{
    struct match match;
    const struct form *form = FORMS;
    while (!regex_find(context.regexes, form->pattern, test, &match))
        if (++form == FORMS + COUNT_OF(FORMS))
            return;
    guard->kind = form->kind;
    for (size_t i = 0; form->groups[i]; i++) {
        struct str group = match.group[i + 1];
        if (form->groups[i] == 'd')
            guard->dimension = number_or(group, UNKNOWN);
        else if (form->groups[i] == 's')
            guard->source = pool_optional(context.pool, group);
        else if (form->groups[i] == 'e')
            guard->expected = pool_optional(context.pool, group);
        else
            guard->actual = pool_optional(context.pool, group);
    }
}

/* "code  # file:line in function (remark)", of which any part may be missing. A range has two,
 * joined by "and", and the last is for its upper bound. Only dynamic values have a remark. */
static void read_comment(struct text_context context, struct guard *guard, struct str comment)
{
    static const char pattern[] = "^(?:.*mark_unbacked\\(tensor, dim\\)\\) and )?"
                                  "(?:(.*?)  # (?:.*  # )?)?([^#(][^#]*?):(\\d+) in (\\S+)( \\()?";
    struct match match;
    guard->is_specialized = str_starts(comment, "(");
    if (guard->is_specialized && !str_contains(comment, "  # "))
        return;
    if (!regex_find(context.regexes, pattern, comment, &match))
        return;
    guard->is_specialized = match.group[5].len > 0;
    guard->where = frame_make(context.pool, match.group[2], number_or(match.group[3], 0),
                              match.group[4], match.group[1]);
}

struct str guard_compile_id(const char *text)
{
    size_t length = strspn(text, "!0123456789/");
    return (struct str){text, text[length] == ':' ? length : 0};
}

struct guard guard_parse(struct text_context context, const char *text)
{
    struct str id = guard_compile_id(text), hint, test, comment;
    struct str line = str_skip(str_of(text), id.len + (id.len > 0));
    struct guard guard = {.compile_id = pool_optional(context.pool, id), .dimension = UNKNOWN};
    if (str_cut(line, " (HINT: ", &line, &hint))
        guard.hint = pool_optional(context.pool, str_head(hint, hint.len - str_ends(hint, ")")));
    str_cut(line, "  # ", &test, &comment);
    guard.test = pool_optional(context.pool, str_trim(test));
    guard.kind = guard.test ? GUARD_OTHER : GUARD_UNEXPLAINED;
    read_test(context, &guard, str_head(str_trim(test), MAX_MATCHED));
    read_comment(context, &guard, str_head(comment, MAX_MATCHED));
    if (guard.kind == GUARD_PARAMETER_SIZE)
        guard.hint = pool_optional(context.pool, str_after(test, "on a parameter, "));
    guard.is_masked =
        str_contains(str_of(guard.expected), SECRET_MASK) || text_equal(guard.expected, "''");
    guard.is_duck_sized = str_starts(comment, "duck sizing");
    guard.excludes_only_one = guard.kind == GUARD_SIZE_RANGE &&
                              str_starts(str_trim(test), "2 <= ") && str_ends(str_trim(test), "]");
    if (guard.source && !guard_is_of_process(&guard))
        guard_read_source(context, &guard);
    if (str_contains(str_of(guard.path), SECRET_MASK))
        guard.path = NULL; /* a setting with this name would have no effect */
    return guard;
}

/* Sizes 0 and 1 are special to Dynamo, so those numbers stay. */
void guard_add_form(struct buf *form, const char *text)
{
    struct str rest = str_skip(str_of(text), guard_compile_id(text).len);
    while (rest.len) {
        size_t words = strcspn(rest.ptr, "0123456789");
        struct str before = str_head(rest, words);
        struct str number = {rest.ptr + words, strspn(rest.ptr + words, "0123456789")};
        bool is_value = str_ends(before, " expected ") || str_ends(before, " actual ") ||
                        str_ends(before, " == ");
        buf_add(form, before);
        buf_add(form, is_value && number_or(number, 0) > 1 ? str_of("2") : number);
        rest = str_skip(rest, before.len + number.len);
    }
}
