#include "model/matmul/replay_machine.h"

#define OF(member, key, type) FIELD(struct replay_machine, member, key, type)

static const struct field MACHINE_FIELDS[] = {
    {OF(backend, "backend", FIELD_TEXT)},
    {OF(label, "label", FIELD_TEXT)},
    {OF(kernel, "kernel", FIELD_TEXT)},
    {OF(torch, "torch", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(torch_device, "torch_device", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(device, "device", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(on_gpu, "on_gpu", FIELD_FLAG)},
    {OF(is_logged_device, "is_logged_device", FIELD_FLAG)},
    {OF(threads, "threads", FIELD_COUNT)},
    {OF(peak_gflops, "peak_gflops", FIELD_NUMBER)},
    {OF(bandwidth_gbs, "bandwidth_gbs", FIELD_NUMBER)},
    {OF(bandwidth_bytes, "bandwidth_buffer_bytes", FIELD_COUNT)},
    {OF(budget_s, "budget_s", FIELD_NUMBER)},
    {OF(elapsed_s, "elapsed_s", FIELD_NUMBER)},
    {OF(other_ops, "other_ops", FIELD_LIST), .items = &OTHER_OP_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(logged_device, "logged_name", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(implied_bandwidth_gbs, "implied_bandwidth_gbs", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
};
const struct schema MACHINE_SCHEMA = SCHEMA(struct replay_machine, MACHINE_FIELDS);

const char *machine_label(struct pool *pool, const struct replay_machine *machine)
{
    const char *device = text_or(machine->device, machine->on_gpu ? "a GPU" : "a CPU");
    return machine->torch ? pool_format(pool, "%s, with PyTorch %s", device, machine->torch)
                          : pool_format(pool, "%s, with the included GEMM", device);
}
