#include "analysis/compare/functions.h"

#include "base/data/wording.h"

enum {
    MOST_PATH_NAMES = 4, /* at the end of a path, by which files of one name are told apart */
    MOVE_SAMPLES = 32,
};

/* A function of the run being added, or a known one, while the two are being matched. */
struct candidate {
    struct function *function;
    int64_t line;
    size_t group;
};

typedef VEC(struct candidate) candidate_vec;

static int64_t line_distance(candidate_vec from, size_t i, candidate_vec to, size_t j)
{
    return to.items[j].line - from.items[i].line;
}

/* The distance that most lines of `few` have moved by to be in `many`; the least, on a tie. */
static int64_t common_move(candidate_vec few, candidate_vec many)
{
    CLEANUP(map_free) struct map votes = {0};
    int64_t best = 0, most = 0;
    for (size_t i = 0; i < few.count; i += 1 + few.count / MOVE_SAMPLES) {
        for (size_t j = i; j <= i + many.count - few.count; j++) {
            int64_t move = line_distance(few, i, many, j);
            int64_t count = map_increment(&votes, MAP_KEY(move));
            if (count > most || (count == most && llabs(move) < llabs(best))) {
                best = move;
                most = count;
            }
        }
    }
    return best;
}

/* Pairs two lists that are in order of line. The longer one's extra items stay unmatched. */
static void align_lines(candidate_vec own, candidate_vec known)
{
    bool has_more = own.count > known.count;
    candidate_vec few = has_more ? known : own, many = has_more ? own : known;
    int64_t move = common_move(few, many);
    for (size_t i = 0, j = 0; i < few.count; i++, j++) {
        while (many.count - j > few.count - i && llabs(line_distance(few, i, many, j + 1) - move) <
                                                     llabs(line_distance(few, i, many, j) - move))
            j++;
        struct function *match = known.items[has_more ? i : j].function;
        own.items[has_more ? j : i].function->match = match;
        match->match = match;
    }
}

enum likeness {
    SAME_NAME = 1 << 0,
    SAME_FILE = 1 << 1,
    SAME_LINE = 1 << 2,
    SAME_TEST = 1 << 3,
    SAME_SIZE = 1 << 4,
    ONLY_ONE = 1 << 5, /* matches only where each side has one function left */
};

/* Closest first. */
static const unsigned PASSES[] = {
    SAME_NAME | SAME_FILE | SAME_TEST | SAME_SIZE,
    SAME_NAME | SAME_FILE | SAME_SIZE,
    SAME_NAME | SAME_FILE | SAME_TEST,
    SAME_NAME | SAME_SIZE,
    SAME_NAME | SAME_FILE,
    SAME_FILE | SAME_LINE,
    SAME_NAME | SAME_TEST,
    SAME_TEST | SAME_SIZE,
    SAME_NAME,
    SAME_FILE | SAME_SIZE,
    SAME_TEST | ONLY_ONE,
    SAME_NAME | ONLY_ONE,
    SAME_FILE,
    ONLY_ONE,
};

/* Tests come and go with their functions, so a function in a test needs more than a loose match. */
static bool may_match(const struct function *function, unsigned likeness)
{
    const struct unit *unit = function->unit;
    if (likeness == (SAME_NAME | SAME_FILE))
        return true;
    return function->name && !function->is_outside_compiles &&
           (!(likeness & SAME_TEST) || unit->test) &&
           (!(likeness & SAME_SIZE) || unit->sizes[SIZE_OPS] != UNKNOWN) &&
           (!unit->test || likeness & (SAME_TEST | SAME_SIZE | SAME_LINE) ||
            likeness == (SAME_NAME | ONLY_ONE));
}

static uint64_t hash_path_end(const char *file, size_t names)
{
    uint64_t hashes[MOST_PATH_NAMES] = {0};
    struct str path = str_of(file);
    for (size_t i = 0; i < names && path.len; i++) {
        hashes[i] = str_hash(str_basename(path));
        path.len -= MIN(str_basename(path).len + 1, path.len);
    }
    return str_hash(MAP_KEY(hashes));
}

/* Those without a match, by group and line. `names` is how much of a path must be the same. */
static candidate_vec list_candidates(function_vec functions, struct map *groups, unsigned likeness,
                                     size_t names)
{
    candidate_vec candidates = {0};
    VEC_EACH (function, functions) {
        const struct unit *unit = function->unit;
        if (function->match || !may_match(function, likeness))
            continue;
        int64_t key[] = {likeness & SAME_NAME ? (intptr_t)function->base : 0,
                         likeness & SAME_FILE ? (int64_t)hash_path_end(function->file, names) : 0,
                         likeness & SAME_LINE ? function->line : 0,
                         likeness & SAME_TEST ? (int64_t)str_hash(test_name(unit->test)) : 0,
                         likeness & SAME_SIZE ? unit->sizes[SIZE_OPS] : 0,
                         likeness & SAME_SIZE ? unit->sizes[SIZE_GUARDS] : 0,
                         function->is_outside_compiles,
                         function->name == function->base};
        VEC_PUSH(candidates,
                 (struct candidate){function, function->line, map_index(groups, MAP_KEY(key))});
    }
    VEC_SORT_BY(candidates, line, ASCENDING);
    VEC_SORT_BY(candidates, group, ASCENDING);
    return candidates;
}

/* Takes the members of a group off the front of `rest`. */
static candidate_vec take_group(candidate_vec *rest, size_t group)
{
    candidate_vec members = {rest->items, 0, 0};
    for (; rest->count && rest->items->group == group; rest->items++, rest->count--)
        members.count++;
    return members;
}

/* A version 1 file gives no line if only one function has the name. A new graph break may add a
 * second of that name, which is always compiled later. */
static candidate_vec first_compiled(candidate_vec candidates)
{
    struct candidate *first = candidates.items;
    VEC_EACH (each, candidates)
        first = each->function < first->function ? each : first;
    return (candidate_vec){first, MIN(candidates.count, 1), 0};
}

/* Matches each unmatched function to a similar one that is still free. */
static void match_alike(const struct functions *functions, function_vec own, unsigned likeness,
                        size_t names)
{
    CLEANUP(map_free) struct map groups = {0};
    names = functions->ignore_files ? 0 : names;
    CLEANUP(vec_free) candidate_vec added = list_candidates(own, &groups, likeness, names);
    CLEANUP(vec_free)
    candidate_vec known = list_candidates(functions->list, &groups, likeness, names);
    candidate_vec own_rest = added, known_rest = known;
    for (size_t group = 0; own_rest.count; group++) {
        candidate_vec left = take_group(&own_rest, group), right = take_group(&known_rest, group);
        bool lacks_line = right.count == 1 && right.items->line <= 0;
        if (!(likeness & ONLY_ONE) || (left.count == 1 && right.count == 1))
            align_lines(lacks_line ? first_compiled(left) : left, right);
    }
}

/* Describes the known function as the new run has it, or adds one. Returns its index. */
static size_t update_known(struct functions *functions, struct pool *pool, struct function own,
                           int64_t index)
{
    struct function *known = index < 0 ? VEC_ADD(functions->list) : &functions->list.items[index];
    own.former_label = known->former_label;
    if (known->runs && known->base != own.base) {
        own.former_label = function_label(pool, known);
        *map_slot(&functions->renamed, MAP_KEY(known->base)) = index;
    }
    own.first_run = known->runs ? known->first_run : functions->runs;
    own.runs = known->runs + 1;
    own.match = NULL;
    *known = own;
    return (size_t)(known - functions->list.items);
}

void functions_add_run(struct functions *functions, struct pool *pool, const struct digest *digest)
{
    CLEANUP(vec_free) function_vec own = {0};
    CLEANUP(map_free) struct map places = {0};
    VEC_EACH (unit, digest->units) {
        const char *file = functions->ignore_files ? NULL : unit->file;
        struct function *function = VEC_ENTRY(
            own, &places, MAP_KEYS(file, unit->function, unit->line, unit->outside_compiles),
            (struct function){unit->function, unit->file, unit->line, unit->outside_compiles,
                              .base = text_or(unit->resumed_from, unit->function), .unit = unit});
        *map_slot(&functions->by_unit, MAP_KEY(unit)) = function - own.items;
    }
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        for (size_t names = PASSES[i] & SAME_FILE ? MOST_PATH_NAMES : 1; names; names--)
            match_alike(functions, own, PASSES[i], names);
    CLEANUP(vec_free) VEC(int64_t) indexes = {0};
    VEC_EACH (function, own)
        VEC_PUSH(indexes, function->match ? function->match - functions->list.items : UNKNOWN);
    for (size_t i = 0; i < own.count; i++)
        indexes.items[i] = (int64_t)update_known(functions, pool, own.items[i], indexes.items[i]);
    VEC_EACH (unit, digest->units) {
        int64_t *index = map_slot(&functions->by_unit, MAP_KEY(unit));
        *index = indexes.items[*index];
    }
    functions->runs++;
}

const struct function *function_of(const struct functions *functions, const struct unit *unit)
{
    return &functions->list.items[map_get(&functions->by_unit, MAP_KEY(unit))];
}

const char *functions_latest_name(const struct functions *functions, const char *name)
{
    int64_t index = map_get(&functions->renamed, MAP_KEY(name));
    return index < 0 ? name : functions->list.items[index].base;
}

const char *function_label(struct pool *pool, const struct function *function)
{
    if (!function)
        return "the run";
    const char *name = text_or(
        function->name, function->is_outside_compiles ? "no function" : "an unnamed function");
    name = function->unit ? text_or(function->unit->own_name, name) : name;
    const char *place = short_place(pool, function->file, function->line);
    return place ? pool_format(pool, "%s (%s)", name, place) : name;
}

void functions_free(struct functions *functions)
{
    VEC_FREE(functions->list);
    map_free(&functions->by_unit);
    map_free(&functions->renamed);
}
