#include "model/facts/export_issue.h"

#include "base/data/json_scan.h"

const char *const EXPORT_ISSUE_KEYS[] = {
    [EXPORT_DATA_DEPENDENT] = "propagate_real_tensors_provenance",
    [EXPORT_GUARD] = "guard_added",
    [EXPORT_MISSING_KERNEL] = "missing_fake_kernel",
    [EXPORT_WRONG_KERNEL] = "mismatched_fake_kernel",
    NULL,
};

#define OF(member, key, type) FIELD(struct export_issue, member, key, type)

static const struct field EXPORT_ISSUE_FIELDS[] = {
    {OF(kind, "kind", FIELD_CHOICE), .choices = EXPORT_ISSUE_KEYS},
    {OF(subject, "subject", FIELD_TEXT)},
    {OF(reason, "reason", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(where.function, "function", FIELD_TEXT)},
    {OF(where.file, "file", FIELD_TEXT)},
    {OF(where.line, "line", FIELD_LINE)},
    {OF(where.code, "code", FIELD_TEXT)},
};
const struct schema EXPORT_ISSUE_SCHEMA = SCHEMA(struct export_issue, EXPORT_ISSUE_FIELDS);

enum export_issue_kind export_issue_of(struct str kind, struct str body, bool in_function)
{
    int issue = str_index(kind, str_is, EXPORT_ISSUE_KEYS);
    if (issue == EXPORT_GUARD &&
        (in_function || !str_is(json_raw_string(json_member(body, "prefix")), "eval")))
        return EXPORT_KIND_COUNT;
    return issue < 0 ? EXPORT_KIND_COUNT : (enum export_issue_kind)issue;
}

bool export_may_log(struct str kind)
{
    return STR_ANY(kind, str_starts, "create_", "describe_", "guard_added", "propagate_") ||
           str_ends(kind, "_fake_kernel") ||
           STR_ANY(kind, str_is, "expression_created", "symbolic_shape_specialization",
                   "exported_program");
}
