#include "parsers/text/secrets.h"

#include "parsers/text/break_message.h"
#include "parsers/text/causes/refusals.h"
#include "parsers/text/guards.h"

#include <ctype.h>
#include <unistd.h>

/* In each pattern below, group 1 is what gets masked. (*SKIP)(*F) passes over what is to stay. */
#define KEEP "(*SKIP)(*F)|"
/* A Python string. A log may have cut off its end. */
#define STRING                                                                                     \
    "(?<!\\w)b?(?|'((?:[^'\\\\\\n]|\\\\.)*+)(?:'|$)|\"((?:[^\"\\\\\\n]|\\\\.)*+)(?:\"|$))"
/* A string that reads as a name: short, or in lower case without a long number. */
#define NAME "b?'(?:\\w{0,4}|(?![^']*\\d{4})[a-z_][a-z\\d_.\\x80-\\xff]{0,39})'"
#define NOT_VALUES                                                                                 \
    "<(?:class|enum|module|method|attribute|slot wrapper) '[^']*'(?: \\w+ "                        \
    "'[^']*')?|\\b(?:type|device|compiler|member|(?:local|global)_name)='[\\w:]+'|, file "         \
    "\"[^\"]*\""
#define CREDENTIALS "key|token|secret|pass(?:w(?:or)?d)?|pin|auth|credentials?"
#define SECRET_WORDS "(?:" CREDENTIALS "|tag|job_id|url)"

static const char GUARD_STRINGS[] =
    NOT_VALUES "|^[^ ]* ?(?:tensor|expected type of) '.*|hasattr\\(.*|Duplicate tensor.*"
               "|'\\w+'(?=, [^ ]*__dict__\\))"
               "|(?:\\b[LG]|\\._(?:modules|parameters|buffers|data)|__dict__)\\[b?'[^']*'\\]"
               "|(?<=[\\w\\])]\\[|_contains\\()" NAME KEEP STRING;
static const char CONTEXT_STRINGS[] = NOT_VALUES "|'\\w+': " KEEP STRING;
static const char GRAPH_STRINGS[] =
    NAME "|'\\w+':|\"[^\"\\n]*\"|#.*" KEEP "'((?:[^'\\\\\\n]|\\\\.)*+)'";
static const char MESSAGE_VALUES[] =
    "(?m)(?|(?:\\((?:str|bytes): |\\] == |raised exception \\w+\\(\\[?)" STRING
    "|(?:User-inserted graph break\\. Message: |Skip frame due to .*Message: )(?!None$)(.+))";
static const char URL_PASSWORDS[] =
    "(?|://([^/\\s'\"]+)@|[?&][\\w-]*(?i:key|token|secret|password|sig\\w*)=([^&\\s'\"]+))";
/* Free text has no quotes to go by. These words have the form of an access token, or are a key with
 * capitals and digits. A part of a path or of a dotted name stays. */
static const char TOKENS[] =
    "(?:\\b[LG]|\\._(?:modules|parameters|buffers|data))\\[b?'[^']*'\\]" KEEP
    "(?<![\\w/.\\\\-])(?|((?:sk|hf|gh[opsu]|glpat|xox[abp])[-_](?=[a-z_-]*+[A-Z\\d])[\\w-]{8,}+)"
    "|([\\da-f]{32,}+)"
    "|((?=[a-z\\d_-]*+[A-Z])(?=(?:[A-Za-z_-]*+\\d){3})[A-Za-z][\\w-]{9,}+)"
    "|(?<=\\[')((?=[a-z\\d_-]*+[A-Z])(?=[A-Za-z_-]*+\\d)[\\w-]{8,}+))(?![\\w/\\\\(]|\\.\\w)";
static const char SETTING_VALUE[] =
    "(?s)^(?|[\\w.]*[._](?i:" SECRET_WORDS ")=\"(.+)\"|\\[\\w+\\] [\\w.\\[]*(?<![a-z])" SECRET_WORDS
    "\\]?: (?!None$|True$|False$)(.+))$";

enum {
    MAX_PLAIN_LENGTH = 5,  /* a string no longer than this may be part of any word */
    IDENTIFIER_DIGITS = 9, /* a number this long is no size or count */
};

/* A kind of text in which the program's values are looked for. */
struct form {
    const char *own;                                       /* group 1 is the program's own text */
    int (*kind_of)(struct text_context, const char *text); /* what analyses make of it, or NULL */
};

static int guard_kind(struct text_context context, const char *text)
{
    return (int)guard_parse(context, text).kind;
}

static int break_kind(struct text_context context, const char *text)
{
    struct graph_break found = {.reason = text, .context = text};
    graph_break_classify(context, &found);
    return (int)found.kind;
}

static int bypass_kind(struct text_context context, const char *text)
{
    struct cache_lookup lookup = {.reason = text};
    bypass_classify(context, &lookup);
    return (int)lookup.cause;
}

static int skip_kind(struct text_context context, const char *text)
{
    struct cudagraph_warning warning = {.reason = text};
    cudagraph_warning_classify(context, &warning);
    return (int)warning.cause;
}

static int failure_kind(struct text_context context, const char *text)
{
    return (int)break_kind_of(context, str_of(text));
}

static const char INTEGER[] = "^(?:[!\\d/]+: )?[^ ()]+ == -?(\\d{4,})(?:$| )";
static const char EXCEPTION[] =
    "(?s)(?:Error|Exception)(?:: |\\()(.*?)(?:Hint: |from user code:|$)";

static const struct form GUARD = {INTEGER, guard_kind}, BREAK = {EXCEPTION, break_kind},
                         BYPASS = {EXCEPTION, bypass_kind}, SKIP = {EXCEPTION, skip_kind},
                         FAILURE = {EXCEPTION, failure_kind}, MESSAGE = {EXCEPTION, NULL},
                         OWN_TEXT = {"(?s)(.+)", NULL};

struct masker {
    struct text_context context;
    text_vec arguments; /* values on the command line that are unlikely to be ordinary words */
    /* Other values on the command line, and credentials in the environment. These may be PyTorch's
     * words or a tensor's sizes too, so they are masked only where the program has put them. */
    text_vec words;
    struct set harmless; /* messages that were found to need no mask */
};

static bool matches(const struct masker *masker, const char *pattern, struct str text,
                    struct match *match)
{
    return regex_find(masker->context.regexes, pattern, text, match);
}

/* Returns `text` itself if nothing is masked. */
static struct str mask_matches(const struct masker *masker, const char *pattern, struct str text)
{
    CLEANUP(buf_free) struct buf out = {0};
    struct str rest = text;
    for (struct match match; regex_next(masker->context.regexes, pattern, &rest, &match);) {
        struct str secret = match.group[1].len ? match.group[1] : str_head(rest, 0);
        buf_add(&out, (struct str){match.before.ptr, (size_t)(secret.ptr - match.before.ptr)});
        buf_puts(&out, secret.len ? SECRET_MASK : "");
        buf_add(&out,
                str_skip((struct str){secret.ptr, (size_t)(rest.ptr - secret.ptr)}, secret.len));
    }
    if (out.len) {
        buf_add(&out, rest);
        text = str_of(pool_text(masker->context.pool, buf_view(&out)));
    }
    return text;
}

static struct str mask_urls(const struct masker *masker, struct str text)
{
    return str_contains(text, "://") ? mask_matches(masker, URL_PASSWORDS, text) : text;
}

static struct str mask_value(const struct masker *masker, struct str text, const char *value)
{
    if (!str_contains(text, value))
        return text;
    struct buf out = {0};
    buf_add_replacing(&out, text, value, SECRET_MASK);
    return str_of(pool_take(masker->context.pool, &out));
}

static bool is_letter_at(struct str text, size_t index)
{
    return index < text.len && (isalnum((unsigned char)text.ptr[index]) || text.ptr[index] == '_');
}

/* Masks `word` where it is no part of a longer one. */
static struct str mask_word(const struct masker *masker, struct str text, const char *word)
{
    struct buf out = {0};
    for (struct str before, after; str_cut(text, word, &before, &after); text = after) {
        buf_add(&out, before);
        bool is_part = is_letter_at(buf_view(&out), out.len - 1) || is_letter_at(after, 0);
        buf_puts(&out, is_part ? word : SECRET_MASK);
    }
    buf_add(&out, text);
    return str_of(pool_take(masker->context.pool, &out));
}

/* An operator's error may repeat the strings of its call without their quotes. */
static struct str mask_repeats(const struct masker *masker, struct str text, struct str call)
{
    for (struct match match; regex_next(masker->context.regexes, CONTEXT_STRINGS, &call, &match);)
        if (match.group[1].len > MAX_PLAIN_LENGTH)
            text = mask_value(masker, text, pool_text(masker->context.pool, match.group[1]));
    return text;
}

/* The text with one part of it replaced. */
static const char *with_part(const struct masker *masker, const char *text, struct str part,
                             struct str masked)
{
    if (str_equal(part, masked))
        return text;
    return pool_format(masker->context.pool, "%.*s%.*s%s", (int)(part.ptr - text), text,
                       STR_ARG(masked), part.ptr + part.len);
}

/* A plain word without which the text would be of another kind is PyTorch's there, and stays. */
static const char *keep_kind(const struct masker *masker, const struct form *form,
                             const char *value, const char *text, const char *masked)
{
    bool stays = masked != text && form->kind_of &&
                 matches(masker, "^[A-Za-z _-]+$", str_of(value), NULL) &&
                 form->kind_of(masker->context, masked) != form->kind_of(masker->context, text);
    return stays ? text : masked;
}

/* Words come last, as one may be part of an argument or a token, which would then be missed. */
static const char *mask_values(const struct masker *masker, const struct form *form,
                               const char *text)
{
    VEC_EACH (argument, masker->arguments)
        text = keep_kind(masker, form, *argument, text,
                         mask_value(masker, str_of(text), *argument).ptr);
    text = mask_matches(masker, TOKENS, mask_urls(masker, str_of(text))).ptr;
    struct match own;
    VEC_EACH (word, masker->words)
        if (str_contains(str_of(text), *word) && matches(masker, form->own, str_of(text), &own))
            text = keep_kind(
                masker, form, *word, text,
                with_part(masker, text, own.group[1], mask_word(masker, own.group[1], *word)));
    return text;
}

/* The comment after the test is source code and its place. */
static const char *mask_guard(struct masker *masker, const char *line)
{
    static const char test[] = "^(?:" STRING "|(?!  # | \\(HINT: ).)*+";
    struct match match;
    bool has_integer = matches(masker, INTEGER, str_of(line), &match);
    if (has_integer && match.group[1].len >= IDENTIFIER_DIGITS)
        line = with_part(masker, line, match.group[1], str_of(SECRET_MASK));
    if (!line ||
        !(strpbrk(line, "'\"") || masker->arguments.count || (has_integer && masker->words.count)))
        return line;
    struct str part = matches(masker, test, str_of(line), &match) ? match.group[0] : str_of(line);
    CLEANUP(buf_free) struct buf masked = {0};
    buf_add(&masked, mask_matches(masker, GUARD_STRINGS, part));
    return with_part(masker, line, part, str_of(mask_values(masker, &GUARD, buf_text(&masked))));
}

/* The call of an operator that failed: "gelu(*(FakeTensor(...),), **{...})". */
static const char *mask_call(struct masker *masker, const char *message)
{
    struct match call;
    if (!matches(masker, "\\(\\*\\(.*, \\*\\*\\{.*?\\}\\)", str_of(message), &call))
        return message;
    struct str error = str_before(call.after, "\n");
    message = with_part(masker, message, error, mask_repeats(masker, error, call.group[0]));
    return with_part(masker, message, (struct str){message + call.before.len, call.group[0].len},
                     mask_matches(masker, CONTEXT_STRINGS, call.group[0]));
}

static const char *mask_as(struct masker *masker, const struct form *form, const char *message)
{
    if (!message || set_has(&masker->harmless, MAP_KEYS(form, message)))
        return message;
    const char *logged = message;
    struct str context = str_before(str_after(str_of(message), "Developer debug context: "), "\n");
    message = with_part(masker, message, context, mask_matches(masker, CONTEXT_STRINGS, context));
    struct str all = str_of(mask_call(masker, message));
    message = mask_values(masker, form, mask_matches(masker, MESSAGE_VALUES, all).ptr);
    if (message == logged)
        set_add(&masker->harmless, MAP_KEYS(form, message));
    return message;
}

static const char *mask_message(struct masker *masker, const char *message)
{
    return mask_as(masker, &MESSAGE, message);
}

static const struct texts *mask_each(struct masker *masker, const struct texts *texts,
                                     const char *(*mask)(struct masker *, const char *))
{
    text_vec masked = {0};
    for (size_t i = 0; i < texts_count(texts); i++)
        VEC_PUSH(masked, mask(masker, texts->items[i]));
    return texts ? pool_texts(masker->context.pool, &masked) : NULL;
}

/* Keeps the program, its script or module, and the names of options. Notes the values, since
 * messages may quote them. */
static const struct texts *mask_command(struct masker *masker, const struct texts *command)
{
    static const char named[] = "(?s)^(--[a-z][a-z\\d_.-]*(?:=|$)|-[A-Za-z]|[\\w.+-]+=(?!=|$))(.*)";
    static const char secret_name[] = "(?i)(?<![a-z])" SECRET_WORDS "=?$";
    static const char ordinary[] =
        "^(?:.{0,5}|[A-Za-z]?[a-z_ .-]*|[\\d.,e+-]+|torch\\..*|.*\\.py(?:::.*)?)$";
    struct pool *pool = masker->context.pool;
    text_vec words = {0};
    bool has_script = false;
    for (size_t i = 0; i < texts_count(command); i++) {
        struct str value = str_of(command->items[i]), name = {0};
        struct str before = str_of(i ? command->items[i - 1] : NULL);
        bool is_secret = str_starts(before, "-") && matches(masker, secret_name, before, NULL);
        bool is_script = !has_script && !is_secret &&
                         (str_is(before, "-m") || str_ends(value, ".py")) &&
                         matches(masker, "^[\\w./-]+$", value, NULL);
        has_script |= is_script;
        struct match match;
        if (!i || is_script) {
            VEC_PUSH(words, command->items[i]);
            continue;
        }
        if (matches(masker, named, value, &match)) {
            name = match.group[1];
            value = match.group[2];
            is_secret = matches(masker, secret_name, name, NULL);
        }
        if (is_secret ? value.len > strlen(SECRET_MASK) : !matches(masker, ordinary, value, NULL))
            VEC_PUSH(masker->arguments, pool_text(pool, value));
        else if (matches(masker, "^(?:[A-Za-z][\\w .-]{3,}|\\d{5,})$", value, NULL))
            VEC_PUSH(masker->words, pool_text(pool, value));
        VEC_PUSH(words, pool_format(pool, "%.*s%s", STR_ARG(name), value.len ? SECRET_MASK : ""));
    }
    return command ? pool_texts(pool, &words) : NULL;
}

/* A log does not hold the program's environment, but it is often read in the same one. */
static void note_credentials(struct masker *masker)
{
    static const char credential[] = "(?s)^\\w*(?<![A-Za-z])(?i:" CREDENTIALS ")=(.{4,})";
    struct match match;
    for (char **variable = environ; *variable; variable++)
        if (matches(masker, credential, str_of(*variable), &match))
            VEC_PUSH(masker->words, pool_text(masker->context.pool, match.group[1]));
}

/* Python's constants are no secret. A value may be part of a longer one, which must go first. */
static void order_values(text_vec *values)
{
    VEC_KEEP(value, *values, !STR_ANY(str_of(*value), str_is, "True", "False", "None"));
    VEC_SORT_BY_KEY(value, *values, strlen(*value), DESCENDING);
}

/* Call it after mask_command(), and before masking any text. */
static void finish_values(struct masker *masker)
{
    note_credentials(masker);
    order_values(&masker->arguments);
    order_values(&masker->words);
}

static void masker_free(struct masker *masker)
{
    VEC_FREE(masker->arguments);
    VEC_FREE(masker->words);
    set_free(&masker->harmless);
}

static void mask_compile(struct masker *masker, struct compile *compile)
{
    struct compile_failure *failure = &compile->failure;
    /* Dynamo's own errors are explained, or quote the exception that they wrap. */
    bool is_own = str_contains(str_of(failure->type), "Error") &&
                  !STR_ANY(str_of(failure->reason), str_contains, "Explanation: ", "Error");
    bool is_skipped = compile_is_skipped(compile);
    compile->failed_guards = mask_each(masker, compile->failed_guards, mask_guard);
    failure->reason = mask_as(masker, is_own ? &OWN_TEXT : &FAILURE, failure->reason);
    VEC_EACH (source, compile->dynamic_sources)
        source->path = mask_message(masker, source->path);
    VEC_EACH (found, compile->breaks) {
        found->reason = mask_as(masker, &BREAK, found->reason);
        found->explanation = mask_as(masker, &BREAK, found->explanation);
        found->hints = mask_each(masker, found->hints, mask_message);
        if (found->context)
            found->context = mask_values(
                masker, &BREAK, mask_matches(masker, CONTEXT_STRINGS, str_of(found->context)).ptr);
    }
    /* The failure may no longer start with the break's reason, which was all that told this. */
    if (is_skipped && !compile_is_skipped(compile))
        VEC_LAST(compile->breaks)->skips_function = true;
    VEC_EACH (lookup, compile->lookups) {
        lookup->reason = mask_as(masker, &BYPASS, lookup->reason);
        lookup->not_saved = mask_message(masker, lookup->not_saved);
    }
    compile->vllm_load_error = mask_message(masker, compile->vllm_load_error);
    compile->precompile_bypass = mask_message(masker, compile->precompile_bypass);
    VEC_EACH (skip, compile->cudagraph_skips)
        skip->reason = mask_as(masker, &SKIP, skip->reason);
    VEC_EACH (issue, compile->export_issues)
        issue->reason = mask_message(masker, issue->reason);
    VEC_EACH (artifact, compile->artifacts)
        artifact->place = mask_message(masker, artifact->place);
}

void secrets_mask(struct text_context context, struct run *run)
{
    CLEANUP(masker_free) struct masker masker = {.context = context};
    VEC_EACH (recording, run->recordings)
        recording->command = mask_command(&masker, recording->command);
    finish_values(&masker);
    VEC_EACH (process, run->processes) {
        process->benchmark_error = mask_message(&masker, process->benchmark_error);
        VEC_EACH (crash, process->crashes)
            crash->error = mask_message(&masker, crash->error);
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            mask_compile(&masker, compile);
    }
    VEC_EACH (table, run->tables)
        VEC_EACH (row, table->rows)
            row->cells = mask_each(&masker, row->cells, mask_message);
}

const char *secrets_mask_setting(struct text_context context, const char *setting)
{
    const struct masker masker = {.context = context};
    struct str all = str_of(setting);
    bool is_graph = str_starts(str_after(all, "] "), "gm: ");
    return mask_urls(&masker, mask_matches(&masker, is_graph ? GRAPH_STRINGS : SETTING_VALUE, all))
        .ptr;
}

const char *secrets_mask_guard(struct text_context context, const char *guard)
{
    return mask_guard(&(struct masker){.context = context}, guard);
}

const char *secrets_mask_message(struct text_context context, const char *message)
{
    CLEANUP(masker_free) struct masker masker = {.context = context};
    return mask_message(&masker, message);
}

const char *secrets_mask_output(struct pool *pool, const struct texts *command, const char *text)
{
    CLEANUP(regexes_free) struct regexes regexes = {0};
    CLEANUP(masker_free) struct masker masker = {.context = {pool, &regexes}};
    mask_command(&masker, command);
    finish_values(&masker);
    return mask_as(&masker, &OWN_TEXT, text);
}
