#include "model/facts/frame.h"

const char *const FRAME_OWNER_KEYS[] = {"user", "library", "torch", NULL};

static struct str take_component(struct str *path)
{
    size_t length = 0;
    while (length < path->len && path->ptr[length] != '/' && path->ptr[length] != '\\')
        length++;
    struct str component = str_head(*path, length);
    *path = str_skip(*path, length + 1);
    return component;
}

/* Users call folders "torch" too, so a checkout of PyTorch is told by what is in the folder. */
static bool is_torch_module(struct str name)
{
    return str_starts(name, "_") ||
           STR_ANY(name, str_is, "amp", "ao", "autograd", "backends", "compiler", "cuda",
                   "distributed", "distributions", "export", "functional.py", "fx", "jit",
                   "library.py", "nested", "nn", "onnx", "optim", "overrides.py", "profiler",
                   "testing", "utils");
}

/* Inductor names each file that it writes "c" and a hash of 51 characters. */
static bool is_generated(struct str path)
{
    enum {
        NAME_LENGTH = 52
    };
    struct str name = str_basename(path);
    return name.len == NAME_LENGTH + strlen(".py") && str_starts(name, "c") &&
           str_ends(name, ".py") && !str_contains(name, "_");
}

enum frame_owner frame_owner(struct str path)
{
    /* The probe's wrappers stand in for those of Dynamo. */
    if (str_starts(path, "<eval_with_key>") || is_generated(path) ||
        str_contains(path, "/pt2scope_probe/"))
        return FRAME_TORCH;
    enum frame_owner owner = str_starts(path, "<frozen ") ? FRAME_LIBRARY : FRAME_USER;
    for (struct str parent = {0}, name; path.len; parent = name) {
        name = take_component(&path);
        if (str_is(parent, "site-packages") || str_is(parent, "dist-packages"))
            return str_is(name, "torch") ? FRAME_TORCH : FRAME_LIBRARY;
        if (str_is(parent, "torch") && is_torch_module(name))
            owner = FRAME_TORCH;
        else if (str_starts(parent, "lib") && str_starts(name, "python3"))
            owner = FRAME_LIBRARY;
    }
    return owner;
}
