#include "record/probe_setup.h"

#include "base/data/embedded.h"
#include "base/data/json_writer.h"
#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>

static void add_file(const char *folder, const char *name, struct str contents, struct error *error)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", folder, name);
    int problem = file_make_parents(AT_FDCWD, path) ? file_replace(path, contents) : errno;
    if (problem)
        file_write_failed(error, path, problem);
}

/* As bytes, since a path need not be UTF-8. */
static void put_path(struct buf *out, const char *name, const char *path)
{
    buf_printf(out, "%s = fsdecode(b'", name);
    for (; *path; path++)
        buf_printf(out, "\\x%02x", (unsigned char)*path);
    buf_puts(out, "')\n");
}

static void write_trial_config(struct buf *out, const struct probe_options *options)
{
    buf_puts(out, "from os import fsdecode\nARTIFACTS = None\n"
                  "MODULES['trial.caches'] = None\n"
                  "MODULES['trial.sites'] = MODULES['trial.artifacts'] = 'torch'\n"
                  "MODULES['trial.survey'] = 'torch._dynamo.output_graph'\n");
    put_path(out, "CACHES", options->caches);
    if (options->artifacts)
        put_path(out, "ARTIFACTS", options->artifacts);
    buf_puts(out, "EDITS = {");
    for (size_t i = 0; i < texts_count(options->edits); i++) {
        json_quote(out, str_of(options->edits->items[i]));
        buf_puts(out, i % 2 ? ", " : ": ");
    }
    buf_puts(out, "}\n");
}

/* It is Python, since reading JSON would import modules that the program may not. */
static void write_config(struct buf *out, const struct probe_options *options)
{
    buf_puts(out, "MODULES = {'work': None, 'names': None}\n");
    buf_printf(out, "EAGER = %s\n", options->eager ? "True" : "False");
    buf_puts(out, "MODULES['calls'] = MODULES['steps'] = 'torch._dynamo.eval_frame'\n");
    if (options->samples)
        buf_puts(out, "MODULES.update(samples=MODULES['calls'], seeds='torch')\n");
    if (options->profile)
        buf_puts(out, "MODULES['profile'] = 'torch._dynamo'\n");
    if (options->caches)
        write_trial_config(out, options);
    if (options->fixes) {
        buf_puts(out, "MODULES['trial.fixes'] = 'torch._dynamo'\nFIXES = ");
        json_quote(out, str_of(options->fixes));
    }
}

bool probe_install(const char *folder, const struct probe_options *options, struct error *error)
{
    for (const struct embedded_file *file = EMBEDDED_FILES; file->path; file++) {
        struct str name = str_of(file->path);
        if (str_eat(&name, "src/record/probe/"))
            add_file(folder, name.ptr, file->contents, error);
    }
    CLEANUP(buf_free) struct buf config = {0};
    write_config(&config, options);
    add_file(folder, "config.py", buf_view(&config), error);
    return !error_is_set(error);
}
