/* The issues that torch.export logs under TORCH_DTRACE. */
#include "parsers/trace/records.h"

void parse_export_issue(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->pool;
    struct export_issue issue = {
        .kind = export_issue_of(record->kind, record->body, context->compile->function != NULL)};
    if (issue.kind == EXPORT_KIND_COUNT)
        return;
    struct str expression, op, reason, stack, user_stack;
    JSON_FIELDS(record->body, {"expr", &expression}, {"op", &op}, {"reason", &reason},
                {"stack", &stack}, {"user_stack", &user_stack});
    issue.subject = json_text(pool, expression.len ? expression : op);
    issue.reason = json_text(pool, reason);
    /* From the least exact stack to the most. */
    struct str stacks[] = {record->stack, stack, user_stack};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        for (struct str text; json_take_item(&stacks[i], &text);) {
            struct frame frame = stack_frame_read(context, record, text);
            issue.where = frame.owner == FRAME_TORCH ? issue.where : frame;
        }
    }
    VEC_PUSH(context->compile->export_issues, issue);
}
