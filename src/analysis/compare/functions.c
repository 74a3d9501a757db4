#include "analysis/compare/functions.h"

#include "base/data/wording.h"

#define UNMATCHED SIZE_MAX

enum {
    MAX_PATH_NAMES = 16, /* at the end of a path, by which files are told apart */
    MOVE_SAMPLES = 32,
};

/* The last `names` names of a path, with its slashes made alike. The whole path for 0. */
static const char *path_end(struct pool *pool, const char *path, size_t names)
{
    char *text = text_format("%s", text_or(path, "")), *start = text + strlen(text);
    for (char *c = text; (c = strchr(c, '\\'));)
        *c = '/';
    for (size_t slashes = 0; start > text && (start[-1] != '/' || ++slashes != names);)
        start--;
    const char *end = pool_text(pool, str_of(start));
    free(text);
    return end;
}

/* For each path, the known file that it is: the one that shares the most names with its end. No
 * file is used twice. The caller frees the result. */
static size_t *match_files(struct functions *functions, struct pool *pool, text_vec paths)
{
    size_t *matches = mem_zeroed(paths.count, sizeof *matches);
    size_t left = MIN(paths.count, functions->files.count);
    bool *is_taken = mem_zeroed(functions->files.count, sizeof *is_taken);
    for (size_t path = 0; path < paths.count; path++)
        matches[path] = UNMATCHED;
    for (size_t names = MAX_PATH_NAMES + 1; names && left; names--) {
        size_t count = names > MAX_PATH_NAMES ? 0 : names;
        struct map free_files = {0};
        for (size_t i = functions->files.count; i--;)
            if (!is_taken[i])
                *map_slot(&free_files, str_of(path_end(pool, functions->files.items[i], count))) =
                    (int64_t)i;
        for (size_t path = 0; path < paths.count; path++) {
            if (matches[path] != UNMATCHED)
                continue;
            int64_t file = map_get(&free_files, str_of(path_end(pool, paths.items[path], count)));
            if (file >= 0 && !is_taken[file]) {
                matches[path] = (size_t)file;
                is_taken[file] = true;
                left--;
            }
        }
        map_free(&free_files);
    }
    for (size_t path = 0; path < paths.count; path++) {
        if (matches[path] == UNMATCHED) {
            matches[path] = functions->files.count;
            VEC_PUSH(functions->files, NULL);
        }
        functions->files.items[matches[path]] = paths.items[path];
    }
    free(is_taken);
    return matches;
}

/* A function of the run being added, or a known one, while the two are being matched. */
struct candidate {
    const struct function *function;
    size_t *index; /* in the list of known functions */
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
    struct map votes = {0};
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
    map_free(&votes);
    return best;
}

/* Pairs two lists that are in order of line, leaving out what the longer has to spare. */
static void align_lines(candidate_vec own, candidate_vec known)
{
    bool has_more = own.count > known.count;
    candidate_vec few = has_more ? known : own, many = has_more ? own : known;
    int64_t move = common_move(few, many);
    for (size_t i = 0, j = 0; i < few.count; i++, j++) {
        while (many.count - j > few.count - i && llabs(line_distance(few, i, many, j + 1) - move) <
                                                     llabs(line_distance(few, i, many, j) - move))
            j++;
        *own.items[has_more ? j : i].index = *known.items[has_more ? i : j].index;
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

static void add_candidate(candidate_vec *candidates, struct map *groups, unsigned likeness,
                          const struct function *function, size_t *index)
{
    const struct unit *unit = function->unit;
    intptr_t key[] = {likeness & SAME_NAME ? (intptr_t)function->base : 0,
                      likeness & SAME_FILE ? (intptr_t)function->file_number : 0,
                      likeness & SAME_LINE ? function->line : 0,
                      likeness & SAME_TEST ? (intptr_t)str_hash(test_name(unit->test)) : 0,
                      likeness & SAME_SIZE ? unit->sizes[SIZE_OPS] : 0,
                      likeness & SAME_SIZE ? unit->sizes[SIZE_GUARDS] : 0,
                      function->is_outside_compiles,
                      function->name == function->base};
    if (may_match(function, likeness))
        VEC_PUSH(*candidates, (struct candidate){function, index, function->line,
                                                 map_index(groups, MAP_KEY(key))});
}

/* Takes the members of a group off the front of `rest`. */
static candidate_vec take_group(candidate_vec *rest, size_t group)
{
    candidate_vec members = {rest->items, 0, 0};
    for (; rest->count && rest->items->group == group; rest->items++, rest->count--)
        members.count++;
    return members;
}

/* Matches each unmatched function to a similar one that is still free. */
static void match_alike(const struct functions *functions, const struct function *own,
                        size_t *indexes, size_t count, unsigned likeness)
{
    candidate_vec sides[2] = {{0}};
    struct map groups = {0};
    size_t *free_indexes = mem_zeroed(functions->list.count, sizeof *free_indexes);
    for (size_t i = 0; i < count; i++) {
        if (indexes[i] != UNMATCHED)
            free_indexes[indexes[i]] = UNMATCHED;
        else
            add_candidate(&sides[0], &groups, likeness, &own[i], &indexes[i]);
    }
    for (size_t i = 0; sides[0].count && i < functions->list.count; i++) {
        if (free_indexes[i] == UNMATCHED)
            continue;
        free_indexes[i] = i;
        add_candidate(&sides[1], &groups, likeness, &functions->list.items[i], &free_indexes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        VEC_SORT_BY(sides[i], line, ASCENDING);
        VEC_SORT_BY(sides[i], group, ASCENDING);
    }
    candidate_vec own_rest = sides[0], known_rest = sides[1];
    for (size_t group = 0; own_rest.count; group++) {
        candidate_vec left = take_group(&own_rest, group), right = take_group(&known_rest, group);
        if (!(likeness & ONLY_ONE) || (left.count == 1 && right.count == 1))
            align_lines(left, right);
    }
    map_free(&groups);
    free(free_indexes);
    VEC_FREE(sides[0]);
    VEC_FREE(sides[1]);
}

static void update_known(struct functions *functions, struct pool *pool, struct function own,
                         size_t index)
{
    struct function *known = &functions->list.items[index];
    own.former_label = known->former_label;
    if (known->runs && known->base != own.base) {
        own.former_label = function_label(pool, known);
        *map_slot(&functions->renamed, MAP_KEY(known->base)) = (int64_t)index;
    }
    own.first_run = known->runs ? known->first_run : functions->runs;
    own.last_run = functions->runs;
    own.runs = known->runs + 1;
    *known = own;
}

void functions_add_run(struct functions *functions, struct pool *pool, const struct digest *digest)
{
    KEYED_VEC(struct function) own = {0};
    KEYED_VEC(const char *) paths = {0};
    VEC(size_t) of_unit = {0};
    VEC_EACH (unit, digest->units) {
        const char *file = functions->ignore_files ? NULL : unit->file;
        const char **path = KEYED_ENTRY(paths, MAP_KEY(file), file);
        intptr_t key[] = {(intptr_t)file, (intptr_t)unit->function, unit->line,
                          unit->outside_compiles};
        struct function *function = KEYED_ENTRY(
            own, MAP_KEY(key),
            (struct function){unit->function, unit->file, unit->line, unit->outside_compiles,
                              .base = text_or(unit->resumed_from, unit->function),
                              .file_number = (size_t)(path - paths.items), .unit = unit});
        if (function->unit->follows_other_test && !unit->follows_other_test)
            function->unit = unit;
        VEC_PUSH(of_unit, (size_t)(function - own.items));
    }
    size_t *files = match_files(functions, pool, (text_vec){paths.items, paths.count, 0});
    size_t *indexes = mem_zeroed(own.count, sizeof *indexes);
    for (size_t i = 0; i < own.count; i++) {
        own.items[i].file_number = files[own.items[i].file_number];
        indexes[i] = UNMATCHED;
    }
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        match_alike(functions, own.items, indexes, own.count, PASSES[i]);
    for (size_t i = 0; i < own.count; i++) {
        if (indexes[i] == UNMATCHED) {
            indexes[i] = functions->list.count;
            VEC_PUSH(functions->list, (struct function){0});
        }
        update_known(functions, pool, own.items[i], indexes[i]);
    }
    for (size_t i = 0; i < of_unit.count; i++) {
        const struct unit *unit = &digest->units.items[i];
        *map_slot(&functions->by_unit, MAP_KEY(unit)) = (int64_t)indexes[of_unit.items[i]];
    }
    functions->runs++;
    free(files);
    free(indexes);
    KEYED_FREE(own);
    KEYED_FREE(paths);
    VEC_FREE(of_unit);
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
    const char *place = short_place(pool, function->file, function->line);
    return place ? pool_format(pool, "%s (%s)", name, place) : name;
}

void functions_free(struct functions *functions)
{
    VEC_FREE(functions->list);
    VEC_FREE(functions->files);
    map_free(&functions->by_unit);
    map_free(&functions->renamed);
}
