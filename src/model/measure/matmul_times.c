/* The median time of each matmul in a trace, for `matmuls`. */
#include "model/measure/parts.h"

#include <math.h>

struct timed_shape {
    struct measurement measurement;
    tally_vec on_host, on_device;
};

typedef KEYED_VEC(struct timed_shape) shape_vec;

static struct timed_shape *count_call(shape_vec *shapes, const struct matmul *matmul,
                                      const char *kernel)
{
    struct str key = MAP_KEYS(matmul->key, matmul->dtype, matmul->layout, kernel);
    struct timed_shape *shape = KEYED_FIND(*shapes, key);
    if (!shape)
        shape = KEYED_ENTRY(*shapes, key, {measurement_of(matmul, 0, kernel), {0}, {0}});
    shape->measurement.calls++;
    return shape;
}

/* Returns whether some lack their shapes. */
static bool add_operators(shape_vec *shapes, const struct profile_events *events,
                          const double *device_ns)
{
    bool lack_shapes = false;
    VEC_EACH (call, events->matmul_times) {
        const struct label *label = op_label(events, call->op);
        const struct matmul *matmul = label->work->matmul;
        struct timed_shape *shape =
            count_call(shapes, matmul, label->role == ROLE_GENERATED ? label->name : NULL);
        lack_shapes |= !label->work->shapes;
        if (matmul_is_sized(matmul)) {
            tallies_add(&shape->on_host, (double)call->duration_ns, 1);
            tallies_add(&shape->on_device, device_ns[call->op], 1);
        }
    }
    return lack_shapes;
}

/* In a CUDA graph, only the generated code tells a matmul's sizes. */
static void add_replayed(shape_vec *shapes, const struct profile_events *events,
                         const double *device_ns)
{
    for (size_t op = 0; op < events->ops.count; op++) {
        const struct call_site *site = op_site(events, (row_id)op);
        if (events->ops.items[op].label != UNKNOWN || !site || !site->matmul)
            continue;
        struct matmul matmul = *site->matmul;
        matmul.source = MATMUL_FROM_PROFILER;
        matmul.estimates = (tally_vec){0};
        matmul.estimate_ns = NAN;
        tallies_add(&count_call(shapes, &matmul, NULL)->on_device, device_ns[op], 1);
    }
}

/* A saved summary has no generated code, but it has the name of each template. */
static void add_templates(shape_vec *shapes, struct pool *pool, const struct profile_events *events)
{
    CLEANUP(keyed_free) KEYED_VEC(struct matmul) named = {0};
    VEC_EACH (event, events->work) {
        const struct label *label = events_label(events, event->label);
        if (label->family != FAMILY_MATMUL || !str_starts(str_of(label->name), "triton_tem_"))
            continue;
        const struct op_key key = {.name = str_of(label->subject)};
        const struct matmul *matmul = KEYED_FIND(named, key.name);
        if (!matmul)
            matmul =
                KEYED_ENTRY(named, key.name, matmul_from_key(pool, &key, MATMUL_FROM_PROFILER));
        tallies_add(&count_call(shapes, matmul, matmul->key)->on_device, (double)event->duration_ns,
                    1);
    }
}

void measure_matmuls(struct run *run, const struct profile_events *events)
{
    CLEANUP(pointer_free) double *device_ns = mem_zeroed(events->ops.count + 1, sizeof *device_ns);
    VEC_EACH (event, events->work)
        if (event->op != UNKNOWN && !events->host_is_device)
            device_ns[event->op] += (double)event->duration_ns;
    CLEANUP(keyed_free) shape_vec shapes = {0};
    if (add_operators(&shapes, events, device_ns))
        run_warn(run, pool_format(run->pool,
                                  "%s has matmuls without shapes, so their FLOPs are unknown; "
                                  "profile with record_shapes=True",
                                  events->file));
    add_replayed(&shapes, events, device_ns);
    add_templates(&shapes, run->pool, events);
    VEC_EACH (shape, shapes) {
        struct measurement measurement = shape->measurement;
        measurement.host_side = !tallies_positive(&shape->on_device);
        measurement.time_ns =
            tallies_median(measurement.host_side ? &shape->on_host : &shape->on_device);
        measurement.in_gpu_profile = !events->host_is_device;
        measurement.rank = events->rank;
        measurement.device = events->device;
        VEC_PUSH(run->measurements, measurement);
        VEC_FREE(shape->on_host);
        VEC_FREE(shape->on_device);
    }
}
