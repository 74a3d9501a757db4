#include "base/data/schema.h"

#include <math.h>

/* Each size is a constant, so that the copy needs no call. */
static void copy_value(void *to, const void *from, enum field_type type)
{
    union field_value value;
    switch (type) {
    case FIELD_FLAG:
        memcpy(to, from, sizeof value.flag);
        break;
    case FIELD_CHOICE:
        memcpy(to, from, sizeof value.choice);
        break;
    case FIELD_LIST:
        memcpy(to, from, sizeof value.list);
        break;
    case FIELD_TEXT:
    case FIELD_TEXTS:
    case FIELD_SHARED:
        memcpy(to, from, sizeof value.text);
        break;
    default:
        memcpy(to, from, sizeof value.integer);
    }
}

union field_value field_get(const struct field *field, const void *object)
{
    union field_value value = {.list = {0}};
    copy_value(&value, (const char *)object + field->offset, field->type);
    return value;
}

void field_set(const struct field *field, void *object, union field_value value)
{
    copy_value((char *)object + field->offset, &value, field->type);
}

bool field_is_known(const struct field *field, const void *object)
{
    union field_value value = field_get(field, object);
    switch (field->type) {
    case FIELD_TEXT:
        return value.text != NULL;
    case FIELD_COUNT:
    case FIELD_SECONDS:
        return value.integer >= 0;
    case FIELD_LINE:
        return value.integer > 0;
    case FIELD_NUMBER:
        return !isnan(value.number);
    case FIELD_FLAG:
        return value.flag;
    case FIELD_CHOICE:
        return value.choice != 0;
    case FIELD_LIST:
        return value.list.count > 0;
    default:
        return value.texts != NULL;
    }
}

void *field_append(const struct field *field, void *object)
{
    union field_value value = field_get(field, object);
    size_t size = field->items->size;
    value.list.items = vec_grow(value.list.items, value.list.count, &value.list.capacity, size);
    void *item = value.list.items + value.list.count++ * size;
    field_set(field, object, value);
    return schema_init(field->items, item);
}

void *schema_init(const struct schema *schema, void *object)
{
    memset(object, 0, schema->size);
    FIELD_EACH (field, schema) {
        if (field->type == FIELD_COUNT || field->type == FIELD_SECONDS)
            field_set(field, object, (union field_value){.integer = UNKNOWN});
        else if (field->type == FIELD_NUMBER)
            field_set(field, object, (union field_value){.number = NAN});
    }
    return object;
}

static void move_items(const struct field *field, void *into, void *from)
{
    union field_value source = field_get(field, from);
    size_t size = field->items->size;
    for (size_t i = 0; i < source.list.count; i++)
        memcpy(field_append(field, into), source.list.items + i * size, size);
    source.list.count = 0;
    field_set(field, from, source);
}

void schema_fill(const struct schema *schema, void *into, void *from)
{
    FIELD_EACH (field, schema) {
        if (field_is_known(field, into) && !(field->flags & FIELD_ADDS))
            continue;
        if (field->type == FIELD_LIST)
            move_items(field, into, from);
        else
            field_set(field, into, field_get(field, from));
    }
}

void schema_trim(const struct schema *schema, void *object)
{
    FIELD_EACH (field, schema) {
        if (field->type != FIELD_LIST)
            continue;
        union field_value value = field_get(field, object);
        size_t size = field->items->size, count = value.list.count;
        for (size_t i = 0; i < count; i++)
            schema_trim(field->items, value.list.items + i * size);
        if (count == value.list.capacity)
            continue;
        /* Shrinking in place would leave gaps that are too small to use again. */
        char *exact =
            count ? memcpy(mem_alloc(count * size), value.list.items, count * size) : NULL;
        free(value.list.items);
        value.list.items = exact;
        value.list.capacity = count;
        field_set(field, object, value);
    }
}

void schema_free(const struct schema *schema, void *object)
{
    FIELD_EACH (field, schema) {
        if (field->type != FIELD_LIST)
            continue;
        union field_value value = field_get(field, object);
        for (size_t i = 0; i < value.list.count; i++)
            schema_free(field->items, value.list.items + i * field->items->size);
        VEC_FREE(value.list);
        field_set(field, object, value);
    }
}
