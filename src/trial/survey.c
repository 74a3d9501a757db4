#include "trial/survey.h"

#include "base/data/json_tree.h"
#include "base/data/wording.h"
#include "base/system/files.h"

#include <fcntl.h>
#include <inttypes.h>

static const char *const FORM_KEYS[] = {"call", "method", "decorator", "inner-decorator", NULL};

static const char *text_at(struct pool *pool, const cJSON *object, const char *key)
{
    const char *text = json_get_text(object, key);
    return text ? pool_text(pool, str_of(text)) : NULL;
}

static int64_t count_at(const cJSON *object, const char *key)
{
    return json_to_count(json_get(object, key));
}

static const struct texts *texts_at(struct pool *pool, const cJSON *object, const char *key)
{
    text_vec texts = {0};
    JSON_EACH (item, json_get(object, key))
        VEC_PUSH(texts, pool_text(pool, str_of(cJSON_GetStringValue(item))));
    return pool_texts(pool, &texts);
}

static struct part read_part(struct pool *pool, const cJSON *json)
{
    CLEANUP(vec_free) text_vec classes = texts_to_vec(texts_at(pool, json, "classes"));
    const char *quoted = joined_text(pool, classes.items, classes.count, "\", \"");
    return (struct part){
        .name = pool_text(pool, str_of(json->string)),
        .path = text_at(pool, json, "path"),
        .list = text_at(pool, json, "list"),
        .classes = list_text(pool, &classes),
        .test = pool_format(pool, classes.count > 1 ? "in (\"%s\")" : "== \"%s\"", quoted),
        .count = count_at(json, "count"),
        .kinds = count_at(json, "kinds"),
        .weight = cJSON_GetNumberValue(json_get(json, "weight")),
        .is_built_in = cJSON_IsTrue(json_get(json, "built_in")),
    };
}

static struct statement read_statement(struct pool *pool, const cJSON *json)
{
    const cJSON *given = json_get(json, "arguments");
    struct argument *arguments =
        pool_alloc(pool, (size_t)(cJSON_GetArraySize(given) + 1) * sizeof *arguments);
    int form = str_index(str_of(json_get_text(json, "form")), str_is, FORM_KEYS);
    struct statement statement = {
        .form = form < 0 ? SITE_INDIRECT : (enum site_form)form,
        .before = text_or(text_at(pool, json, "before"), ""),
        .target = text_or(text_at(pool, json, "target"), ""),
        .after = text_or(text_at(pool, json, "after"), ""),
        .module = text_at(pool, json, "module"),
        .header = pool_optional(pool, str_of(json_get_text(json, "header"))),
        .lacks_torch = cJSON_IsFalse(json_get(json, "has_torch")),
        .arguments = arguments,
    };
    JSON_EACH (item, given)
        arguments[statement.argument_count++] = (struct argument){
            pool_text(pool, str_of(item->string)), text_at(pool, given, item->string)};
    return statement;
}

static const char *value_at(struct pool *pool, const cJSON *values, const char *name)
{
    const char *value = text_at(pool, values, name);
    return text_equal(value, "None") ? NULL : value;
}

static struct site *read_site(struct pool *pool, const cJSON *json)
{
    const cJSON *values = json_get(json, "values"), *parts = json_get(json, "parts");
    struct site *site = pool_alloc(pool, sizeof *site);
    *site = (struct site){
        .key = pool_text(pool, str_of(json->string)),
        .file = text_at(pool, json, "file"),
        .library = text_at(pool, json, "library"),
        .line = count_at(json, "line"),
        .end_line = count_at(json, "end_line"),
        .calls = count_at(json, "calls"),
        .statement = read_statement(pool, json),
        .dynamic = value_at(pool, values, "dynamic"),
        .mode = value_at(pool, values, "mode"),
        .backend = value_at(pool, values, "backend"),
        .has_options = value_at(pool, values, "options") != NULL,
        .is_module = cJSON_IsTrue(json_get(json, "is_module")),
        .is_owner = cJSON_IsTrue(json_get(json, "is_owner")),
        .was_edited = cJSON_IsTrue(json_get(json, "edited")),
        .parts = pool_alloc(pool, (size_t)(cJSON_GetArraySize(parts) + 1) * sizeof(struct part)),
        .rest = texts_at(pool, json, "rest"),
    };
    JSON_EACH (part, parts)
        site->parts[site->part_count++] = read_part(pool, part);
    if (cJSON_IsObject(json_get(json, "blocks"))) {
        site->blocks = &site->parts[site->part_count];
        *site->blocks = read_part(pool, json_get(json, "blocks"));
    }
    return site;
}

static bool follows_a_new_size(const struct compile *compile)
{
    const struct guard *guard = compile->guard;
    return guard &&
           (guard->kind == GUARD_SIZE || guard->kind == GUARD_STRIDE || guard->kind == GUARD_INT);
}

static bool has_name(const cJSON *names, const char *wanted)
{
    JSON_EACH (name, names)
        if (text_equal(cJSON_GetStringValue(name), wanted))
            return true;
    return false;
}

static void add_compile(struct site *site, const struct compile *compile, const cJSON *place)
{
    micros time = MAX(compile->time, 0);
    site->time += time;
    site->longest = MAX(site->longest, time);
    site->size_recompile_time += follows_a_new_size(compile) ? time : 0;
    site->has_breaks |= compile->breaks.count > 0;
    site->is_under_generate |= compile->is_under_generate;
    for (struct part *part = site->parts; part < site->parts + site->part_count; part++) {
        const cJSON *share = json_get(json_get(place, "classes"), part->classes);
        if (has_name(json_get(place, "parts"), part->name))
            part->time += time;
        else if (share && part->path && part->weight == 0 && !part->is_built_in)
            part->time += (micros)((double)time * cJSON_GetNumberValue(share));
    }
}

static void read_sites(struct survey *survey, struct pool *pool, const struct process *process,
                       const cJSON *json)
{
    survey->sites.count = 0;
    JSON_EACH (item, json_get(json, "sites")) {
        struct site *site = read_site(pool, item);
        VEC_EACH (compile, process->compiles) {
            const cJSON *place = json_get(json_get(json, "compiles"), compile->id);
            if (text_equal(json_get_text(place, "site"), site->key))
                add_compile(site, compile, place);
        }
        VEC_PUSH(survey->sites, site);
    }
}

static void read_process(struct survey *survey, struct pool *pool, const struct process *process,
                         const cJSON *log)
{
    const cJSON *json = json_get(log, "survey");
    survey->operators = add_known(survey->operators, count_at(json, "operators"));
    int64_t device_calls = count_at(json, "device_calls");
    survey->uses_gpu |= device_calls > 0;
    survey->may_wait_for_launches |=
        4 * count_at(json, "launch_bound_calls") > MAX(device_calls, 0);
    micros setup = from_seconds(cJSON_GetNumberValue(json_get(json, "setup_s")));
    survey->setup = MAX(survey->setup, setup);
    const struct texts *lost = texts_at(pool, log, "lost_settings");
    if (lost->count)
        survey->lost_setting = lost->items[0];
    micros time = process_totals(process).time;
    if (time > survey->time) {
        survey->time = time;
        read_sites(survey, pool, process, json);
    }
}

struct survey survey_read(const struct run *run, const char *folder)
{
    struct survey survey = {.operators = UNKNOWN};
    VEC_EACH (process, run->processes) {
        const char *path = pool_path(run->pool, "%s/probe_%" PRId64 ".json", folder, process->pid);
        CLEANUP(buf_free) struct buf text = {0};
        file_read_and_close(open(path, O_RDONLY | O_CLOEXEC), &text);
        cJSON *log = json_parse(buf_view(&text));
        read_process(&survey, run->pool, process, log);
        cJSON_Delete(log);
    }
    return survey;
}
