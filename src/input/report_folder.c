#include "input/report_folder.h"

#include "base/system/files.h"

#include <unistd.h>

enum {
    SUMMARY_HEAD = 64
};

enum presence {
    ABSENT = -1, /* as in a map */
    PRESENT,
    OUR_SUMMARY,
};

static enum presence presence_of(struct str head)
{
    return str_contains(str_head(head, SUMMARY_HEAD), "pt2scope-summary") ? OUR_SUMMARY : PRESENT;
}

static enum presence look_on_disk(const char *path)
{
    char head[SUMMARY_HEAD + 1];
    if (access(path, F_OK) != 0)
        return ABSENT;
    return str_ends(str_of(path), "/summary.json") ? presence_of(file_head(path, head, sizeof head))
                                                   : PRESENT;
}

/* `members` is NULL for the disk. */
static enum presence look(const struct map *members, struct str folder, const char *name)
{
    CLEANUP(pointer_free) char *path = text_format("%.*s/%s", STR_ARG(folder), name);
    return members ? (enum presence)map_get(members, str_of(path)) : look_on_disk(path);
}

static struct report_marks find_marks(const struct map *members, struct str folder)
{
    enum presence summary = look(members, folder, "summary.json");
    return (struct report_marks){.index = look(members, folder, "index.html") != ABSENT,
                                 .directory =
                                     look(members, folder, "compile_directory.json") != ABSENT,
                                 .raw = look(members, folder, "raw.log") != ABSENT,
                                 .rank_raw = look(members, folder, "rank_0/raw.log") != ABSENT,
                                 .records = look(members, folder, "raw.jsonl") != ABSENT,
                                 .summary = summary != ABSENT,
                                 .our_summary = summary == OUR_SUMMARY};
}

struct report_marks report_marks_on_disk(const char *folder)
{
    return find_marks(NULL, str_of(folder));
}

bool report_is_marked(struct report_marks marks)
{
    /* A report that was committed may have lost its pages. */
    return (marks.directory && marks.records) ||
           (marks.index && (marks.directory || marks.raw || marks.rank_raw || marks.our_summary));
}

static bool is_source(struct report_marks marks, struct str name)
{
    if (str_is(name, "summary.json"))
        return !marks.raw && !marks.rank_raw;
    if (str_starts(name, "rank_") || str_starts(name, "process_"))
        return !marks.summary || marks.rank_raw;
    if (str_is(name, "raw.jsonl"))
        return !marks.raw && !marks.our_summary;
    return str_starts(name, "raw.log");
}

enum report_role report_role_of(enum report_role outer, struct report_marks marks, struct str name)
{
    /* The second name is that of release 0.1. */
    if (str_starts(name, PARTIAL_PREFIX) ||
        (str_starts(name, ".pt2scope-") && name.len == strlen(".pt2scope-XXXXXX")))
        return REPORT_DERIVED;
    if (outer == REPORT_DERIVED || (outer == REPORT_OUTSIDE && !report_is_marked(marks)))
        return outer;
    return is_source(marks, name) ? REPORT_SOURCE : REPORT_DERIVED;
}

void report_note_member(struct map *members, const char *path, struct str head)
{
    if (STR_ANY(str_basename(str_of(path)), str_is, "index.html", "compile_directory.json",
                "raw.log", "raw.jsonl", "summary.json"))
        *map_slot(members, str_of(path)) = presence_of(head);
}

enum report_role report_role_of_member(const struct map *members, const char *path)
{
    enum report_role role = REPORT_OUTSIDE;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        struct str folder = {path, (size_t)(slash - path)};
        role =
            report_role_of(role, find_marks(members, folder), str_before(str_of(slash + 1), "/"));
    }
    return role;
}
