#include "trial/results/samples.h"

#include "base/data/json_tree.h"

#include <inttypes.h>

static const char *const PRECISION_KEYS[] = {"float64",  "float32", "tfloat32", "float16",
                                             "bfloat16", "float8",  NULL};
static const char *const KIND_KEYS[] = {"result", "input", "gradient", NULL};

static int choice_of(const cJSON *json, const char *key, const char *const *names)
{
    int choice = str_index(str_of(json_get_text(json, key)), str_is, names);
    return MAX(choice, 0);
}

static const char *text_of(struct pool *pool, const cJSON *json, const char *key)
{
    return pool_text(pool, str_of(json_get_text(json, key)));
}

static double number_of(const cJSON *json, const char *key)
{
    return cJSON_GetNumberValue(json_get(json, key));
}

static struct sampled_value read_value(struct pool *pool, const cJSON *json)
{
    struct sampled_value value = {.kind = (enum value_kind)choice_of(json, "kind", KIND_KEYS),
                                  .name = text_of(pool, json, "name"),
                                  .shape = text_of(pool, json, "shape"),
                                  .dtype = text_of(pool, json, "dtype"),
                                  .nans = number_of(json, "nans"),
                                  .infinities = number_of(json, "infinities"),
                                  .elements = number_of(json, "elements"),
                                  .norm = number_of(json, "norm")};
    size_t count = 0;
    JSON_EACH (bucket, json_get(json, "sketch"))
        if (count < SKETCH_BUCKETS)
            value.sketch[count++] = cJSON_GetNumberValue(bucket);
    return value;
}

void samples_add_log(struct samples *samples, struct pool *pool, struct str log)
{
    cJSON *json = json_parse(log);
    JSON_EACH (item, json_get(json, "samples")) {
        struct sample sample = {.function = text_of(pool, item, "function"),
                                .file = text_of(pool, item, "file"),
                                .line = json_to_count(json_get(item, "line")),
                                .instance = json_to_count(json_get(item, "instance")),
                                .call = json_to_count(json_get(item, "call")),
                                .rank = json_to_count(json_get(json, "rank")),
                                .process_start = number_of(json, "first_sample_at"),
                                .precision =
                                    (enum precision)choice_of(item, "precision", PRECISION_KEYS),
                                .is_random = cJSON_IsTrue(json_get(item, "random")),
                                .is_trained = cJSON_IsTrue(json_get(item, "trained")),
                                .has_backward = cJSON_IsTrue(json_get(item, "backward"))};
        JSON_EACH (value, json_get(item, "values"))
            VEC_PUSH(sample.values, read_value(pool, value));
        VEC_PUSH(samples->list, sample);
    }
    cJSON_Delete(json);
}

/* Processes of one rank that make the same call are told apart by the order in which they began. */
void samples_index(struct samples *samples, struct pool *pool)
{
    CLEANUP(map_free) struct map repeats = {0};
    VEC_SORT_BY(samples->list, process_start, ASCENDING);
    VEC_EACH (sample, samples->list) {
        const char *call = pool_format(pool, "%s %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
                                       sample->function, str_basename(str_of(sample->file)).ptr,
                                       sample->line, sample->instance, sample->call, sample->rank);
        sample->key = pool_format(pool, "%s %" PRId64, call, map_increment(&repeats, str_of(call)));
        *map_slot(&samples->index, str_of(sample->key)) = sample - samples->list.items;
    }
}

const struct sample *samples_find(const struct samples *samples, const struct sample *other)
{
    int64_t index = samples ? map_get(&samples->index, str_of(other->key)) : -1;
    return index < 0 ? NULL : &samples->list.items[index];
}

/* The probe keeps too few values of a call to need an index. */
const struct sampled_value *sample_find(const struct sample *sample,
                                        const struct sampled_value *other)
{
    return sample ? VEC_FIND(value, sample->values,
                             value->kind == other->kind && text_equal(value->name, other->name))
                  : NULL;
}

void samples_free(struct samples *samples)
{
    VEC_EACH (sample, samples->list)
        VEC_FREE(sample->values);
    VEC_FREE(samples->list);
    map_free(&samples->index);
}
