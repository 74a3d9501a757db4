#include "analysis/findings/stable_key.h"
#include "base/system/parallel.h"
#include "cli/cli.h"

bool cli_misuse(struct cli *cli, const char *format, ...)
{
    CLEANUP(buf_free) struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    error_set(&cli->error, "%s; see `pt2scope %s --help`", buf_text(&text), cli->command->name);
    return false;
}

static void bind_options(struct cli *cli, const struct option *rows)
{
    for (; rows->name; rows++) {
        char *owner = rows->is_shared ? (char *)cli : cli->settings;
        VEC_PUSH(cli->options, (struct bound_option){rows, owner + rows->offset, false});
        option_reset(rows, owner + rows->offset);
    }
}

static void select_command(struct cli *cli, const struct command *command)
{
    cli->command = command;
    free(cli->settings);
    cli->settings = mem_zeroed(1, command->settings_size);
    cli->options.count = 0;
    for (size_t i = 0; command->options[i]; i++)
        bind_options(cli, command->options[i]);
    bind_options(cli, LOG_OPTIONS);
    bind_options(cli, COMMON_OPTIONS);
}

static struct bound_option *find_option(struct cli *cli, struct str name, char letter)
{
    VEC_EACH (bound, cli->options)
        if (letter ? bound->option->letter == letter : str_is(name, bound->option->name))
            return bound;
    if (letter)
        cli_misuse(cli, "unknown option -%c", letter);
    else
        cli_misuse(cli, "unknown option --%.*s", STR_ARG(name));
    return NULL;
}

bool is_one_of(struct str word, const char *choices)
{
    for (struct str rest = str_of(choices), choice; rest.len;) {
        str_cut(rest, "|", &choice, &rest);
        if (str_equal(choice, word))
            return true;
    }
    return false;
}

static const char COLOUR_CHOICES[] = "auto|always|never";

/* An option as it was typed. It is applied once the command is known, which may come after it. */
struct typed_option {
    const char *name, *value;
};

struct words {
    char **rest;
    VEC(struct typed_option) options;
};

/* `value` is one in the same word as the option, or NULL. */
static bool take_option(struct cli *cli, struct words *words, const struct bound_option *bound,
                        const char *value)
{
    const struct option *option = bound->option;
    if (value && !option->value)
        return cli_misuse(cli, "--%s takes no value", option->name);
    if (!value && bound->member == &cli->colour && !is_one_of(str_of(*words->rest), COLOUR_CHOICES))
        value = "always";
    if (!value && option->value && !*words->rest)
        return cli_misuse(cli, "--%s needs a value (%s)", option->name, option->value);
    if (!value && option->value)
        value = *words->rest++;
    VEC_PUSH(words->options, (struct typed_option){option->name, value});
    return true;
}

static bool take_options(struct cli *cli, struct words *words, const char *word)
{
    if (word[1] == '-') {
        const char *equals = strchr(word, '=');
        const struct bound_option *bound = find_option(cli, str_before(str_of(word + 2), "="), 0);
        return bound && take_option(cli, words, bound, equals ? equals + 1 : NULL);
    }
    for (const char *letter = word + 1; *letter; letter++) {
        const struct bound_option *bound = find_option(cli, str_of(""), *letter);
        if (bound && bound->option->value && letter[1])
            return take_option(cli, words, bound, letter + 1 + (letter[1] == '='));
        if (!bound || !take_option(cli, words, bound, NULL))
            return false;
    }
    return true;
}

static bool apply_option(struct cli *cli, struct typed_option typed)
{
    struct bound_option *bound = find_option(cli, str_of(typed.name), 0);
    struct error error = {0};
    if (!bound)
        return false;
    bound->given = true;
    return option_set(bound->option, bound->member, typed.value, &error) ||
           cli_misuse(cli, "%s", error.message);
}

static const struct command *command_named(const char *word)
{
    for (size_t i = 0; COMMANDS[i]; i++)
        if (text_equal(word, COMMANDS[i]->name))
            return COMMANDS[i];
    return NULL;
}

static bool is_stable_key(struct str name)
{
    struct str hash = str_before(str_after(name, ":"), ".");
    return hash.len == STABLE_KEY_DIGITS && strspn(hash.ptr, "0123456789abcdef") == hash.len;
}

/* Each --fail-on may list several kinds or keys, with commas. */
static bool read_fail_on(struct cli *cli, struct str rest)
{
    for (bool more = true; more;) {
        struct str name;
        more = str_cut(rest, ",", &name, &rest);
        int kind = str_index(str_before(name, ":"), str_is, FINDING_KEYS);
        if (kind < 0) {
            const char *known = FINDING_KEYS[0];
            for (kind = 1; FINDING_KEYS[kind]; kind++)
                known = pool_format(cli->pool, "%s, %s", known, FINDING_KEYS[kind]);
            return FAIL(&cli->error, "--fail-on does not know '%.*s'; use one of %s", STR_ARG(name),
                        known);
        }
        if (str_contains(name, ":") && !is_stable_key(name))
            return FAIL(
                &cli->error,
                "--fail-on does not know '%.*s'; copy a key from `summary --brief --format json`",
                STR_ARG(name));
        cli->fail_on_kinds |= (uint64_t)1 << kind;
        VEC_PUSH(cli->fail_on_names, pool_text(cli->pool, str_before(name, ".")));
    }
    return true;
}

static bool end_command(struct cli *cli)
{
    if (!cli->command->runs_a_command || cli->help || cli->version)
        return true;
    VEC_PUSH(cli->paths, NULL);
    return --cli->paths.count ||
           cli_misuse(cli, "no COMMAND given, as in `pt2scope %s -- python train.py`",
                      cli->command->name);
}

static bool apply_shared_options(struct cli *cli)
{
    const struct option *unsuited = cli_given_among(cli, LOG_OPTIONS);
    if (unsuited && cli->command->refuses_log_options)
        return cli_misuse(cli, "--%s does not apply to `%s`", unsuited->name, cli->command->name);
    const char *formats = cli->command->formats, *colour = cli->colour;
    cli->format = text_or(cli->format, pool_text(cli->pool, str_before(str_of(formats), "|")));
    if (!is_one_of(str_of(cli->format), formats))
        return cli_misuse(cli, "--format is one of %s, not '%s'", formats, cli->format);
    if (!is_one_of(str_of(colour), COLOUR_CHOICES))
        return cli_misuse(cli, "--color is one of %s, not '%s'", COLOUR_CHOICES, colour);
    if (cli->threads == UNKNOWN)
        cli->threads = (int64_t)parallel_cores();
    VEC_EACH (kinds, cli->fail_on)
        if (!read_fail_on(cli, str_of(*kinds)))
            return false;
    cli->doc = cli_doc(cli, &cli->out);
    return true;
}

bool cli_parse(struct cli *cli, char **arguments)
{
    select_command(cli, COMMANDS[0]);
    struct words words = {.rest = arguments};
    bool options_ended = false, valid = true;
    while (valid && *words.rest) {
        const char *word = *words.rest++;
        bool is_option = !options_ended && word[0] == '-' && word[1];
        bool may_be_command = !options_ended && !cli->command_named && !cli->paths.count;
        if (is_option && text_equal(word, "--")) {
            options_ended = true;
        } else if (is_option) {
            valid = take_options(cli, &words, word);
        } else if (may_be_command && command_named(word)) {
            select_command(cli, command_named(word));
            cli->command_named = true;
        } else {
            VEC_PUSH(cli->paths, word);
            options_ended |= cli->command->runs_a_command;
        }
    }
    VEC_EACH (typed, words.options)
        valid = valid && apply_option(cli, *typed);
    VEC_FREE(words.options);
    return valid && apply_shared_options(cli) && end_command(cli);
}

void cli_free(struct cli *cli)
{
    VEC_EACH (bound, cli->options)
        option_reset(bound->option, bound->member);
    VEC_FREE(cli->options);
    VEC_FREE(cli->paths);
    VEC_FREE(cli->inputs);
    VEC_FREE(cli->outputs);
    VEC_FREE(cli->fail_on_names);
    VEC_FREE(cli->matmuls.bindings);
    free(cli->settings);
    buf_free(&cli->out);
    pool_destroy(cli->pool);
}

bool cli_was_given(const struct cli *cli, const void *member)
{
    return VEC_ANY(bound, cli->options, bound->member == member && bound->given);
}

const struct option *cli_given_among(const struct cli *cli, const struct option *rows)
{
    for (; rows->name; rows++)
        if (VEC_ANY(bound, cli->options, bound->option == rows && bound->given))
            return rows;
    return NULL;
}
