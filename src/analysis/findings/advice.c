#include "analysis/findings/advice.h"

#include "analysis/findings/fixes.h"

static const struct advice ROWS[] = {
#define ADVICE(name, row_key, ...) {.key = (row_key), __VA_ARGS__},
#include "analysis/findings/advice/all.inc"
#undef ADVICE
};

const struct advice *advice_row(enum advice_id id)
{
    return &ROWS[id];
}

enum advice_id advice_for_cause(enum advice_id first, unsigned cause)
{
    for (enum advice_id id = first; id < COUNT_OF(ROWS); id++)
        if (ROWS[id].cause == cause)
            return id;
    return first;
}

static const char *fill_slots(struct pool *pool, const char *template, const struct slot *slots)
{
    if (!template || !slots)
        return template;
    struct buf filled = {0};
    struct str rest = str_of(template), before, name;
    while (str_cut(rest, "{", &before, &rest) && str_cut(rest, "}", &name, &rest)) {
        buf_add(&filled, before);
        for (const struct slot *slot = slots; slot->name; slot++)
            if (str_is(name, slot->name))
                buf_puts(&filled, slot->value);
    }
    buf_add(&filled, before);
    return pool_take(pool, &filled);
}

void finding_advise(struct finding *finding, struct pool *pool, enum advice_id id,
                    const struct slot *slots)
{
    const struct advice *row = &ROWS[id];
    if (finding->advice == row->key)
        return;
    finding->advice = row->key;
    finding->remedy = fill_slots(pool, row->remedy, slots);
    finding->example = fill_slots(pool, row->example, slots);
    finding->course = finding->course ? finding->course : row->course;
    finding->severity = row->needs_nothing ? SEVERITY_INFO : finding->severity;
    finding->is_routine = row->is_routine;
    finding->never_leads = row->never_leads;
    finding->url = text_or(finding->url, row->url);
    finding_add_detail(finding, pool, fill_slots(pool, row->explanation, slots));
}

bool advice_has_fix(enum advice_id id, const struct process *process)
{
    return ROWS[id].fix && process->torch_at_least >= MAX(ROWS[id].fix_since, WITH_FIXES);
}

void finding_offer_fix(struct finding *finding, struct pool *pool, enum advice_id id,
                       const struct process *process, const struct slot *slots)
{
    const struct advice *row = &ROWS[id];
    if (!advice_has_fix(id, process))
        return;
    finding->fix = fix_for_all_threads(pool, process, fill_slots(pool, row->fix, slots));
    finding->remedy = fill_slots(pool, text_or(row->fix_remedy, row->remedy), slots);
}

void finding_follow_same(const finding_vec *findings, struct finding *finding)
{
    const struct finding *first = findings->items;
    while (first->advice != finding->advice || first->example != finding->example)
        first++;
    if (first != finding)
        finding_follow(finding, first);
}

void finding_advise_nothing(struct finding *finding, struct pool *pool)
{
    finding->severity = SEVERITY_INFO;
    finding->remedy = pool_format(pool,
                                  "Nothing needs doing if it stays at these few cases, as each is "
                                  "compiled once. If there are more: %s",
                                  finding->remedy);
}

void finding_add_detail(struct finding *finding, struct pool *pool, const char *line)
{
    if (!line)
        return;
    text_vec lines = texts_to_vec(finding->details);
    VEC_PUSH(lines, pool_text(pool, str_of(line)));
    finding->details = pool_texts(pool, &lines);
}

void finding_add_hint(struct finding *finding, struct pool *pool, const char *hint)
{
    finding_format_detail(finding, pool, "PyTorch's hint: %s", hint);
    finding->hint_count++;
}
