/* Tells a report, ours or tlparse's, from a folder of logs, on disk or inside an archive. */
#ifndef PT2SCOPE_INPUT_REPORT_FOLDER_H
#define PT2SCOPE_INPUT_REPORT_FOLDER_H

#include "base/map.h"

enum report_role {
    REPORT_OUTSIDE,
    REPORT_SOURCE,  /* stands for the report: read only if there are no other logs */
    REPORT_DERIVED, /* made from a source, or half written, and never used */
};

/* The files of a folder that tell whether it is a report. */
struct report_marks {
    bool index, directory, raw, rank_raw, records, summary, our_summary;
};

struct report_marks report_marks_on_disk(const char *folder);
bool report_is_marked(struct report_marks marks);

/* The role of the entry `name` in a folder with these marks, whose own role is `outer`. */
enum report_role report_role_of(enum report_role outer, struct report_marks marks, struct str name);

/* Notes a member of an archive in `members`, if it may mark a report. `head` is its start. */
void report_note_member(struct map *members, const char *path, struct str head);

/* The role of a member, once all have been noted. */
enum report_role report_role_of_member(const struct map *members, const char *path);

#endif
