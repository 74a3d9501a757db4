#include "reports/tlparse/catalog.h"

#include "base/data/json_scan.h"
#include "base/data/wording.h"
#include "base/utf8.h"

#include <inttypes.h>

static const char KERNEL_STACKS[] = "inductor_provenance_tracking_kernel_stack_traces";

static const struct rule {
    const char *kind;
    enum keeping keeping;
    enum artifact_role role;
} RULES[] = {
    {"artifact", KEEP_TEXT, ARTIFACT_FILE},
    {"graph_dump", KEEP_TEXT, ARTIFACT_FILE},
    {"dynamo_output_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"dynamo_cpp_guards_str", KEEP_TEXT, ARTIFACT_FILE},
    {"compiled_autograd_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"optimize_ddp_split_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"optimize_ddp_split_child", KEEP_TEXT, ARTIFACT_FILE},
    {"aot_forward_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"aot_backward_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"aot_inference_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"aot_joint_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"inductor_pre_grad_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"inductor_post_grad_graph", KEEP_TEXT, ARTIFACT_FILE},
    {"inductor_output_code", KEEP_PAGE, ARTIFACT_FILE},
    {"dynamo_guards", KEEP_PAGE, ARTIFACT_FILE},
    {"dump_file", KEEP_PAGE, ARTIFACT_FILE},
    {"compilation_metrics", KEEP_PAGE, ARTIFACT_METRICS},
    {"bwd_compilation_metrics", KEEP_PAGE, ARTIFACT_METRICS},
    {"aot_autograd_backward_compilation_metrics", KEEP_PAGE, ARTIFACT_METRICS},
    {"compilation_metrics_runtime", KEEP_PAYLOAD, ARTIFACT_METRICS},
    {"bwd_compilation_metrics_runtime", KEEP_PAYLOAD, ARTIFACT_METRICS},
    {"link", KEEP_LINK, ARTIFACT_LINK},
    {"symbolic_shape_specialization", KEEP_FACT, ARTIFACT_FACTS},
    {"guard_added_fast", KEEP_FACT, ARTIFACT_FACTS},
    {"guard_added", KEEP_FACT, ARTIFACT_FACTS},
    {"create_symbol", KEEP_FACT, ARTIFACT_FACTS},
    {"create_unbacked_symbol", KEEP_FACT, ARTIFACT_FACTS},
    {"expression_created", KEEP_FACT, ARTIFACT_FACTS},
    {"chromium_event", KEEP_NOTHING, ARTIFACT_FILE},
};

static void add_part(struct id_text *id, const char *before, int64_t part)
{
    struct buf text = {.data = id->text, .len = strlen(id->text), .capacity = sizeof id->text};
    buf_puts(&text, before);
    if (part < 0)
        buf_putc(&text, '-');
    else
        buf_put_number(&text, (uint64_t)part, 1);
}

struct id_text id_folder(struct compile_id id)
{
    struct id_text folder = {""};
    add_part(&folder, "", id.autograd);
    add_part(&folder, "_", id.frame);
    add_part(&folder, "_", id.frame_compile);
    add_part(&folder, "_", id.attempt);
    return folder;
}

struct id_text id_label(struct compile_id id)
{
    struct id_text label = {"["};
    if (id.autograd >= 0)
        add_part(&label, "!", id.autograd);
    add_part(&label, id.autograd >= 0 ? "/" : "", id.frame);
    add_part(&label, "/", id.frame_compile);
    if (id.attempt > 0)
        add_part(&label, "_", id.attempt);
    label.text[strlen(label.text)] = ']';
    return label;
}

struct id_text id_of_compile(struct compile_id id)
{
    id.attempt = 0;
    struct id_text label = id_label(id), bare = {""};
    if (id.frame != UNKNOWN)
        memcpy(bare.text, label.text + 1, strlen(label.text) - strlen("[]"));
    return bare;
}

/* One component of a path, that every file system and artifact store accepts. */
static const char *safe_name(struct pool *pool, struct str name)
{
    enum {
        MAX_NAME = 160
    };
    CLEANUP(buf_free) struct buf safe = {0};
    while (name.len && safe.len < MAX_NAME) {
        uint32_t code = utf8_next(&name);
        bool refused = code < ' ' || (code >= 0x7f && code < 0xa0) ||
                       (code < 0x7f && strchr("/\\<>:\"|?*", (int)code)) ||
                       (code == '.' && !safe.len);
        utf8_put(&safe, refused ? '_' : code);
    }
    return pool_text(pool, safe.len ? buf_view(&safe) : str_of("_"));
}

static struct rule rule_for(const struct catalog *catalog, const struct record *record,
                            const struct compile *compile)
{
    bool in_function = compile->function && !catalog->export_only;
    if (export_issue_of(record->kind, record->body, in_function) != EXPORT_KIND_COUNT)
        return (struct rule){NULL, KEEP_PAYLOAD, ARTIFACT_EXPORT_ISSUE};
    if (str_is(record->kind, "artifact")) {
        struct str encoding = json_raw_string(json_member(record->body, "encoding"));
        return (struct rule){NULL,
                             str_is(encoding, "json")     ? KEEP_JSON
                             : str_is(encoding, "string") ? KEEP_TEXT
                                                          : KEEP_PAYLOAD,
                             record->piece.name && record->piece.first_line == record->line
                                 ? ARTIFACT_PIECE
                                 : ARTIFACT_FILE};
    }
    for (size_t i = 0; i < COUNT_OF(RULES) && record->kind.len; i++)
        if (RULES[i].kind[0] == record->kind.ptr[0] && str_is(record->kind, RULES[i].kind))
            return RULES[i];
    if (!record->kind.len && record->stack.len)
        return (struct rule){NULL, KEEP_FACT, ARTIFACT_FACTS};
    return (struct rule){NULL, record->checksum.len ? KEEP_PAYLOAD : KEEP_NOTHING, ARTIFACT_FILE};
}

static const char *member_text(struct pool *pool, const struct record *record, const char *key)
{
    return json_text(pool, json_member(record->body, key));
}

static const char *name_of(struct pool *pool, const struct record *record)
{
    const char *kind = pool_text(pool, record->kind);
    if (text_equal(kind, "optimize_ddp_split_child"))
        return pool_format(pool, "%s_%s", kind, text_or(member_text(pool, record, "name"), ""));
    if (record->name.len || text_equal(kind, "link") || text_equal(kind, "dump_file"))
        return text_or(member_text(pool, record, "name"), kind);
    return kind;
}

static const char *name_before_number(struct pool *pool, const struct record *record,
                                      const char *name)
{
    const char *file =
        str_is(record->kind, "inductor_output_code") ? member_text(pool, record, "filename") : NULL;
    if (file) {
        struct str base = str_basename(str_of(file));
        const char *dot = strrchr(base.ptr, '.');
        name = pool_format(pool, "%s_%.*s", name, (int)(dot ? (size_t)(dot - base.ptr) : base.len),
                           base.ptr);
    }
    return safe_name(pool, str_of(name));
}

static const char *dump_page(struct pool *pool, const char *name)
{
    struct str number = str_of(name);
    if (str_eat(&number, "<eval_with_key>."))
        name = pool_format(pool, "eval_with_key_%.*s", STR_ARG(str_before(number, " ")));
    return pool_format(pool, "dump_file/%s.html", safe_name(pool, str_of(name)));
}

/* Folders of different processes share names, so each gets a hash of its whole path. */
static struct catalog_entry debug_file(struct catalog *catalog, const struct record *record)
{
    struct pool *pool = catalog->pool;
    struct catalog_entry entry = {.keeping = KEEP_TEXT, .number = UNKNOWN};
    struct str file = str_of(catalog->log);
    uint32_t mark = (uint32_t)str_hash(str_head(file, file.len - str_basename(file).len));
    entry.artifact = (struct artifact){
        .name = pool_text(pool, record->name),
        .group = pool_optional(pool, record->graph),
        .log = catalog->log,
        .path = pool_format(pool, "debug/%s-%08" PRIx32 "/%s",
                            record->graph.len ? safe_name(pool, record->graph) : "aot", mark,
                            safe_name(pool, record->name)),
        .item = UNKNOWN,
        .size = (int64_t)record->payload.len};
    return entry;
}

static enum keeping keeping_in_mode(const struct catalog *catalog, const struct record *record,
                                    struct rule rule, bool is_stray)
{
    enum keeping unlisted =
        rule.keeping >= KEEP_TEXT && rule.keeping <= KEEP_PAGE ? KEEP_PAYLOAD : rule.keeping;
    if (is_stray)
        return unlisted;
    if (!catalog->export_only)
        return catalog->plain_text && str_is(record->kind, "inductor_output_code") ? KEEP_TEXT
                                                                                   : rule.keeping;
    if (str_is(record->kind, "exported_program"))
        return KEEP_TEXT;
    if (rule.role == ARTIFACT_EXPORT_ISSUE && !str_ends(record->kind, "_fake_kernel"))
        return KEEP_PAGE;
    return unlisted;
}

static void give_paths(struct catalog *catalog, const struct record *record,
                       struct catalog_entry *entry)
{
    struct pool *pool = catalog->path_pool;
    struct artifact *artifact = &entry->artifact;
    if (record->payload.len && (entry->keeping == KEEP_PAGE || entry->keeping == KEEP_PAYLOAD))
        artifact->path = pool_format(pool, "payloads/%s.txt", safe_name(pool, record->checksum));
    if (entry->keeping == KEEP_PAYLOAD)
        return;
    if (entry->keeping == KEEP_LINK) {
        artifact->path = text_or(member_text(pool, record, "url"), "");
        entry->number = catalog->export_only || entry->is_stray ? UNKNOWN : catalog->next_number++;
        return;
    }
    entry->number = catalog->next_number++;
    CLEANUP(pointer_free)
    char *start = text_format("%s/%s_%" PRId64, id_folder(record->id).text,
                              artifact->role == ARTIFACT_EXPORT_ISSUE
                                  ? "symbolic_guard_information"
                                  : name_before_number(pool, record, artifact->name),
                              entry->number);
    if (str_is(record->kind, "dump_file"))
        entry->page = dump_page(pool, artifact->name);
    else if (entry->keeping == KEEP_PAGE)
        entry->page = pool_format(pool, "%s.html", start);
    else
        artifact->path =
            pool_format(pool, "%s.%s", start, entry->keeping == KEEP_JSON ? "json" : "txt");
    if (entry->keeping == KEEP_JSON && str_is(record->name, KERNEL_STACKS)) {
        bool has_stacks = str_starts(str_trim(record->payload), "{");
        entry->readable = has_stacks ? pool_format(pool, "%s_readable.html", start) : "";
        entry->number = has_stacks ? catalog->next_number++ : entry->number;
    }
}

/* The parsers have just added the issue, unless only --export takes the record for one. */
static void describe_issue(struct pool *pool, struct artifact *artifact,
                           const struct record *record, const struct compile *compile)
{
    artifact->text = text_or(member_text(pool, record, "expr"), member_text(pool, record, "op"));
    if (export_issue_of(record->kind, record->body, compile->function) == EXPORT_KIND_COUNT)
        return;
    const struct export_issue *issue = VEC_LAST(compile->export_issues);
    artifact->place = issue->where.file ? place_and_code(pool, issue->where.file, issue->where.line,
                                                         issue->where.code)
                                        : issue->reason;
}

struct catalog_entry catalog_next(struct catalog *catalog, const struct record *record,
                                  const struct compile *compile)
{
    if (str_is(record->kind, DEBUG_FILE_KIND))
        return debug_file(catalog, record);
    struct pool *pool = catalog->pool;
    struct rule rule = rule_for(catalog, record, compile);
    if (!catalog->has_rank) {
        catalog->rank = record->rank;
        catalog->has_rank = record->rank != UNKNOWN;
    }
    bool is_stray = record->rank != catalog->rank;
    struct catalog_entry entry = {.keeping = keeping_in_mode(catalog, record, rule, is_stray),
                                  .is_stray = is_stray,
                                  .number = UNKNOWN};
    entry.artifact =
        (struct artifact){.role = rule.role, .log = catalog->log, .item = UNKNOWN, .size = UNKNOWN};
    if (entry.keeping == KEEP_NOTHING || entry.keeping == KEEP_FACT)
        return entry;

    struct artifact *artifact = &entry.artifact;
    artifact->name = name_of(pool, record);
    artifact->group = text_or(json_text(pool, record->subgraph), record->piece.name);
    artifact->range = record->piece.range;
    if (rule.role != ARTIFACT_LINK)
        artifact->size = (int64_t)(record->checksum.len ? record->payload : record->body).len;
    if (rule.role == ARTIFACT_EXPORT_ISSUE)
        describe_issue(pool, artifact, record, compile);
    give_paths(catalog, record, &entry);
    return entry;
}

bool catalog_reads_payload(const struct record *record)
{
    return str_is(record->name, KERNEL_STACKS);
}
