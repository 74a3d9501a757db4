#include "reports/site/site.h"

#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

void site_init(struct site *site, const struct site_options *options, struct pool *pool,
               int staging)
{
    struct tm today = {0};
    gmtime_r(&(time_t){time(NULL)}, &today);
    *site = (struct site){
        .options = *options, .pool = pool, .staging = staging, .year = today.tm_year + 1900};
    pthread_mutex_init(&site->lock, NULL);
}

void site_free(struct site *site)
{
    VEC_FREE(site->logs);
    map_free(&site->log_of_file);
    pthread_mutex_destroy(&site->lock);
}

const char *site_folder_of(const struct site *site, const struct artifact *artifact)
{
    int64_t index = map_get(&site->log_of_file, MAP_KEY(artifact->log));
    return index < 0 ? "" : site->logs.items[index].folder;
}

struct buf site_open_staged_file(const struct site *site, const char *path)
{
    struct buf out = buf_to_fd(file_create_at(site->staging, path, O_TRUNC));
    out.error = out.fd < 0 ? errno : 0;
    return out;
}

int site_close_staged_file(struct buf *out)
{
    int problem = buf_flush(out);
    if (out->streams && out->fd >= 0 && close(out->fd) != 0 && !problem)
        problem = errno;
    buf_free(out);
    return problem;
}

struct buf site_open(const struct site *site, const char *path)
{
    return site_open_staged_file(site, pool_format(site->pool, SITE_FOLDER "/%s", path));
}

bool site_write_failed(const struct site *site, const char *path, int problem, struct error *error)
{
    return file_write_failed(
        error, pool_format(site->pool, "%s/%s", site->options.destination, path), problem);
}

bool site_close(const struct site *site, const char *path, struct buf *out, struct error *error)
{
    int problem = site_close_staged_file(out);
    return !problem || site_write_failed(site, path, problem, error);
}

void log_folder_write(struct log_folder *folder, const char *path, struct str contents)
{
    folder->whole_path.len = 0;
    buf_puts(&folder->whole_path, folder->path);
    buf_puts(&folder->whole_path, path);
    file_writer_write(folder->file_writer, buf_text(&folder->whole_path), contents);
}
