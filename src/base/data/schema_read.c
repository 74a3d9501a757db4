#include "base/data/schema_read.h"

#include <inttypes.h>

enum {
    MAX_WARNINGS = 20
};

static const char *const EXPECTED[] = {
    [FIELD_TEXT] = "a string",
    [FIELD_COUNT] = "a whole number from 0",
    [FIELD_LINE] = "a whole number from 1",
    [FIELD_SECONDS] = "a number of seconds from 0",
    [FIELD_NUMBER] = "a number",
    [FIELD_FLAG] = "true or false",
    [FIELD_CHOICE] = "a string",
    [FIELD_TEXTS] = "a list of strings",
    [FIELD_SHARED] = "an index into \"lists\"",
    [FIELD_LIST] = "a list of objects",
};

void schema_reject(struct schema_reader *reader, const char *key, const char *expected)
{
    error_set(reader->error, "%s is %s with a bad value for \"%s\"%s%s: it must be %s; %s",
              reader->file, reader->kind->name, key, reader->place ? " in " : "",
              text_or(reader->place, ""), expected, reader->kind->remedy);
}

static void warn_unknown(struct schema_reader *reader, const char *what, const char *name)
{
    if (reader->warnings.count == MAX_WARNINGS)
        return;
    const char *message = pool_format(reader->pool,
                                      "%s has the %s \"%.60s\", which this pt2scope does not know; "
                                      "upgrade pt2scope to read all of it",
                                      reader->file, what, name);
    if (!VEC_ANY(earlier, reader->warnings, *earlier == message))
        VEC_PUSH(reader->warnings, message);
}

static bool is_other_key(const char *other_keys, const char *key)
{
    for (const char *at = other_keys; at && *key && (at = strstr(at + 1, key));)
        if (at[-1] == ' ' && at[strlen(key)] == ' ')
            return true;
    return !other_keys;
}

int schema_read_choice(struct schema_reader *reader, const char *key, const char *const *names,
                       const char *name)
{
    int index = name ? str_index(str_of(name), str_is, names) : UNKNOWN;
    if (index != UNKNOWN)
        return index;
    if (name)
        warn_unknown(reader, key, name);
    else
        schema_reject(reader, key, EXPECTED[FIELD_CHOICE]);
    return UNKNOWN;
}

/* NULL unless `json` is a list of strings. */
static const struct texts *texts_of(struct pool *pool, const cJSON *json)
{
    text_vec items = {0};
    bool is_valid = cJSON_IsArray(json);
    JSON_EACH (item, json) {
        is_valid = is_valid && cJSON_IsString(item);
        VEC_PUSH(items, pool_text(pool, str_of(item->valuestring)));
    }
    const struct texts *texts = pool_texts(pool, &items);
    return is_valid ? texts : NULL;
}

static void read_list(struct schema_reader *reader, const struct field *field, void *object,
                      const cJSON *json)
{
    if (!cJSON_IsArray(json))
        schema_reject(reader, field->key, EXPECTED[FIELD_LIST]);
    JSON_EACH (item, json) {
        void *added = field_append(field, object);
        if (!cJSON_IsObject(item))
            schema_reject(reader, field->key, EXPECTED[FIELD_LIST]);
        if (schema_read(reader, field->items, added, item))
            continue;
        schema_free(field->items, added);
        union field_value value = field_get(field, object);
        value.list.count--;
        field_set(field, object, value);
    }
}

/* False if the value is a name that is not known, and nothing can stand for it. */
static bool read_field(struct schema_reader *reader, const struct field *field, void *object,
                       const cJSON *json)
{
    union field_value value = {.number = cJSON_GetNumberValue(json)};
    int64_t index = json_to_count(json);
    switch (field->type) {
    case FIELD_TEXT:
        value.text =
            cJSON_IsString(json) ? pool_text(reader->pool, str_of(json->valuestring)) : NULL;
        break;
    case FIELD_COUNT:
    case FIELD_LINE:
        value.integer = index;
        break;
    case FIELD_SECONDS:
        value.integer =
            value.number > to_seconds(MAX_DURATION) ? MAX_DURATION : from_seconds(value.number);
        break;
    case FIELD_NUMBER:
        break;
    case FIELD_FLAG:
        value.flag = cJSON_IsTrue(json);
        break;
    case FIELD_CHOICE:
        index = schema_read_choice(reader, field->key, field->choices, json->valuestring);
        value.choice = index == UNKNOWN ? field->fallback_choice : (int)index;
        field_set(field, object, value);
        return index != UNKNOWN || value.choice || !*field->choices[0];
    case FIELD_TEXTS:
        value.texts = texts_of(reader->pool, json);
        break;
    case FIELD_SHARED:
        value.texts = (size_t)index < reader->shared.count ? reader->shared.items[index] : NULL;
        break;
    case FIELD_LIST:
        read_list(reader, field, object, json);
        return true;
    }
    field_set(field, object, value);
    if (field->type == FIELD_FLAG ? !cJSON_IsBool(json) : !field_is_known(field, object))
        schema_reject(reader, field->key, EXPECTED[field->type]);
    return true;
}

static const struct field *find_field(const struct schema *schema, const char *key)
{
    FIELD_EACH (field, schema)
        if (field->key && strcmp(field->key, key) == 0)
            return field;
    return NULL;
}

bool schema_read(struct schema_reader *reader, const struct schema *schema, void *object,
                 const cJSON *json)
{
    if (!cJSON_IsObject(json)) {
        schema_reject(reader, text_or(json ? json->string : NULL, "a list item"), "an object");
        return false;
    }
    bool is_known = true;
    JSON_EACH (member, json) {
        const struct field *field = find_field(schema, member->string);
        if (!field && !reader->expects_any_key &&
            !is_other_key(reader->kind->other_keys, member->string))
            warn_unknown(reader, "field", member->string);
        else if (field && !cJSON_IsNull(member))
            is_known &= read_field(reader, field, object, member);
    }
    FIELD_EACH (field, schema)
        if (is_known && field->flags & FIELD_REQUIRED && !field_is_known(field, object))
            schema_reject(reader, field->key, EXPECTED[field->type]);
    return is_known && !error_is_set(reader->error);
}

static void read_shared(struct schema_reader *reader, const cJSON *json)
{
    const struct texts *strings = texts_of(reader->pool, json_get(json, "strings"));
    JSON_EACH (list, json_get(json, "lists")) {
        text_vec items = {0};
        JSON_EACH (number, list) {
            size_t index = (size_t)json_to_count(number);
            if (index < texts_count(strings))
                VEC_PUSH(items, strings->items[index]);
            else
                schema_reject(reader, "lists", "lists of indexes into \"strings\"");
        }
        VEC_PUSH(reader->shared, pool_texts(reader->pool, &items));
    }
}

bool schema_read_header(struct schema_reader *reader, const cJSON *json)
{
    const struct document_kind *kind = reader->kind;
    int64_t version = json_to_count(json_get(json, "version"));
    if (!json)
        return FAIL(reader->error, "%s is %s that is cut off or not valid JSON; %s", reader->file,
                    kind->name, kind->remedy);
    if (version > kind->version)
        return FAIL(reader->error,
                    "%s is %s in format version %" PRId64 ", and this pt2scope reads up to "
                    "version %d; upgrade pt2scope",
                    reader->file, kind->name, version, kind->version);
    if (version < 1)
        schema_reject(reader, "version", EXPECTED[FIELD_LINE]);
    read_shared(reader, json);
    return !error_is_set(reader->error);
}

void schema_reader_free(struct schema_reader *reader)
{
    VEC_FREE(reader->shared);
    VEC_FREE(reader->warnings);
}
