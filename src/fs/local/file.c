#include "fs/local/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITEBACK_BYTES = 4 << 20
};

typedef struct local_input {
    dc_input base;
    const dc_context *ctx;
    int fd;
    char path[];
} local_input;

static dc_status input_read_at(dc_input *input, uint64_t offset, void *out, size_t size,
                               dc_error *err)
{
    local_input *file = (local_input *)input;
    for (size_t done = 0; done < size;) {
        DC_TRY(dc_context_check(file->ctx, err));
        ssize_t got = pread(file->fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return dc_fail(err, DC_ERR_IO, "\"%s\" was cut short while it was being read",
                           file->path);
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return dc_fail_errno(err, errno, "could not read \"%s\"", file->path);
    }
    return DC_OK;
}

static void input_free(dc_input *input)
{
    local_input *file = (local_input *)input;
    if (file->fd >= 0) close(file->fd);
    free(file);
}

static dc_status open_for_reading(local_input *file, dc_error *err)
{
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    file->fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return dc_fail_errno(err, errno, "could not open \"%s\"", file->path);
    if (!S_ISREG(status.st_mode))
        return dc_fail(err, DC_ERR_IO, "\"%s\" is not a file", file->path);
    file->base.size = (uint64_t)status.st_size;
    return DC_OK;
}

dc_status dc_local_file_open(const dc_context *ctx, const char *path, dc_input **out, dc_error *err)
{
    static const dc_input_ops ops = {.read_at = input_read_at, .free = input_free};
    size_t path_size = strlen(path) + 1;
    local_input *file = malloc(sizeof *file + path_size);
    if (!file) return dc_fail_memory(err);
    *file = (local_input){.base = {.ops = &ops, .name = file->path}, .ctx = ctx};
    memcpy(file->path, path, path_size);

    dc_code st = open_for_reading(file, err);
    if (st == DC_OK)
        *out = &file->base;
    else
        input_free(&file->base);
    return st;
}

typedef struct local_output {
    dc_output base;
    const dc_context *ctx;
    int fd;
    uint64_t flushed; /* the disk has been asked to take this much */
    char path[];
} local_output;

/* The disk then works while we do, and the final sync has little left. That sync reports any
 * failure, since this call does not wait for one. */
static void start_writeback(local_output *file, uint64_t size)
{
    uint64_t end = size - size % WRITEBACK_BYTES;
    if (end == file->flushed) return;
    (void)sync_file_range(file->fd, (off_t)file->flushed, (off_t)(end - file->flushed),
                          SYNC_FILE_RANGE_WRITE);
    file->flushed = end;
}

static dc_status output_write(dc_output *output, const void *bytes, size_t size, dc_error *err)
{
    local_output *file = (local_output *)output;
    for (size_t done = 0; done < size;) {
        DC_TRY(dc_context_check(file->ctx, err));
        ssize_t put = write(file->fd, (const char *)bytes + done, size - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return dc_fail_errno(err, errno, "could not write \"%s\"", file->path);
    }
    start_writeback(file, output->size + size);
    return DC_OK;
}

static dc_status output_finish(dc_output *output, dc_error *err)
{
    local_output *file = (local_output *)output;
    int cause = fdatasync(file->fd) == 0 ? 0 : errno;
    if (close(file->fd) != 0 && cause == 0) cause = errno;
    file->fd = -1;
    return cause == 0 ? DC_OK : dc_fail_errno(err, cause, "could not write \"%s\"", file->path);
}

static void output_free(dc_output *output)
{
    local_output *file = (local_output *)output;
    if (file->fd >= 0) close(file->fd);
    free(file);
}

dc_status dc_local_file_create(const dc_context *ctx, const char *path, dc_output **out,
                               dc_error *err)
{
    static const dc_output_ops ops = {
        .write = output_write, .finish = output_finish, .free = output_free};
    size_t path_size = strlen(path) + 1;
    local_output *file = malloc(sizeof *file + path_size);
    if (!file) return dc_fail_memory(err);
    *file = (local_output){.base = {.ops = &ops, .name = file->path}, .ctx = ctx};
    memcpy(file->path, path, path_size);

    file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file->fd < 0) {
        dc_code st = dc_fail_errno(err, errno, "could not create \"%s\"", path);
        free(file);
        return st;
    }
    *out = &file->base;
    return DC_OK;
}
