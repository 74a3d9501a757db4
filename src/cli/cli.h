/* What every command is made of, and what it is given. */
#ifndef PT2SCOPE_CLI_CLI_H
#define PT2SCOPE_CLI_CLI_H

#include "cli/option.h"
#include "replay/replay.h"
#include "reports/document/doc.h"

enum outcome {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_TROUBLE = 2, /* the job could not be done; the error says why */
};

struct cli;

struct command {
    const char *name;
    const char *summary;                 /* a few words, for the list of commands */
    const char *usage;                   /* what follows the name; a line for each form */
    const char *description;             /* lines, as shown */
    const char *examples;                /* lines, as shown */
    const char *formats;                 /* for --format: "text|json", the default first */
    const struct option *const *options; /* OPTION_TABLES */
    size_t settings_size;                /* of the struct that its own options set */
    bool runs_a_command;                 /* the paths are its words, with a NULL after the last */
    bool refuses_log_options;            /* which its help then leaves out */
    enum outcome (*run)(struct cli *cli);
};

/* An option of the current command, and the member that it sets. */
struct bound_option {
    const struct option *option;
    void *member;
    bool given;
};

struct cli {
    const struct command *command;
    bool command_named; /* rather than taken by default */
    text_vec paths;
    VEC(struct bound_option) options;
    void *settings; /* the command's own */

    /* Set by LOG_OPTIONS. */
    int64_t rank;
    bool strict;
    text_vec fail_on, prefixes;
    uint64_t fail_on_kinds; /* a bit for each enum finding_kind that is named, or whose key is */
    text_vec fail_on_names; /* those kinds and keys */

    /* Set by COMMON_OPTIONS. */
    const char *format, *colour;
    int64_t threads;
    bool quiet, help, version;

    /* Set by options that several commands have. */
    const char *output, *id, *profiled_id;
    int64_t top;
    text_vec baselines, bindings;
    struct matmul_options matmuls;
    struct replay_options replay;
    const char *budget, *max_memory; /* of the replay, as typed */
    bool replays;

    text_vec inputs, outputs; /* the files that it has read and written so far */

    struct pool *pool;
    struct buf out;  /* standard output; main() flushes it */
    struct buf held; /* the contents of a file that is being written */
    struct doc doc;  /* on `out`, as text or Markdown */
    struct error error;
};

/* Every command has both: those about how logs are read and judged, and the rest. */
extern const struct option LOG_OPTIONS[], COMMON_OPTIONS[];
extern const struct command *const COMMANDS[]; /* the default first, then NULL */

/* Fills in the command, its settings, the paths and the shared options. */
bool cli_parse(struct cli *cli, char **arguments);
void cli_free(struct cli *cli);

/* Text or Markdown on a buffer that streams, with the colour and width that suit where it goes. */
struct doc cli_doc(const struct cli *cli, struct buf *out);

/* Output in this format for a file, or for standard output if `path` is NULL. cli_output_end()
 * writes the file, and sets the error if it cannot. */
struct doc cli_output_begin(struct cli *cli, const char *path, struct str format);
void cli_output_end(struct cli *cli, const char *path, struct doc *doc);

/* The first of these options that the user gave, or NULL. */
const struct option *cli_given_among(const struct cli *cli, const struct option *rows);

/* Whether the user gave the option that sets this member of `cli` or of its settings. */
bool cli_was_given(const struct cli *cli, const void *member);

/* Whether the word is one of "a|b|c". */
bool is_one_of(struct str word, const char *choices);

static inline bool cli_format_is(const struct cli *cli, const char *format)
{
    return text_equal(cli->format, format);
}

/* Sets the error, with a pointer to the command's help, and returns false. */
bool cli_misuse(struct cli *cli, const char *format, ...) PRINTF_LIKE(2);

/* A line on stderr, with control characters made visible. cli_warn() heeds --quiet. */
void cli_complain(const char *format, ...) PRINTF_LIKE(1);
#define cli_warn(cli, ...) ((cli)->quiet ? (void)0 : cli_complain("warning: " __VA_ARGS__))

/* The overview when `command` is NULL. */
void help_print(struct buf *out, const struct command *command);

#endif
