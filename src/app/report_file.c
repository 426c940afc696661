#include "app/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "app/text_file.h"
#include "base/system.h"
#include "fs/path.h"

enum {
    RECEIPT_MAX_BYTES = 256 << 20
};

const char *dc_report_file_name(const char *folder, const char *job_path, int64_t unix_ms,
                                const char *suffix, dc_arena *arena)
{
    char time[32];
    struct tm utc;
    (void)strftime(time, sizeof time, "%Y%m%dT%H%M%S", gmtime_r(&(time_t){unix_ms / 1000}, &utc));
    const char *job = strcmp(job_path, "-") == 0 ? "stdin" : dc_path_name(job_path);
    const char *path = dc_arena_printf(arena, "%s/%.150s-%s.%03dZ-%d%s", folder, job, time,
                                       (int)(unix_ms % 1000), getpid(), suffix);
    if (path) dc_make_folders_for(path, S_IRWXU | S_IRWXG | S_IRWXO);
    return path;
}

/* A report may also go to a pipe or a terminal. */
static bool is_regular(int fd)
{
    struct stat info;
    return fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

/* A slip on the command line must not cost the job file or its input. A report is known by its
 * first key. */
static dc_status check_replaceable(const char *path, const char *kind, const char *first_key,
                                   dc_error *err)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0) return DC_OK;
    FILE *file = fopen(path, "re");
    if (!file) return dc_fail_errno(err, errno, "could not read the old %s \"%s\"", kind, path);
    char key[16];
    bool ours = fscanf(file, " { \"%15[^\"]", key) == 1 && strcmp(key, first_key) == 0;
    (void)fclose(file);
    if (ours) return DC_OK;
    dc_error_set(err, DC_ERR_EXISTS, "\"%s\" is not a %s, so it is not overwritten", path, kind);
    return dc_error_hint(err, "Give the %s a path of its own, or delete that file.", kind);
}

dc_status dc_receipt_file_write(FILE *file, const char *path, json_object *receipt, dc_error *err)
{
    dc_buf text = {0};
    dc_code st = dc_json_print(receipt, true, &text, err);
    int fd = fileno(file);
    bool regular = is_regular(fd);
    if (regular) rewind(file);
    bool written = st == DC_OK && fprintf(file, "%s\n", dc_buf_text(&text)) > 0 &&
                   fflush(file) == 0 &&
                   (!regular || (ftruncate(fd, (off_t)text.size + 1) == 0 && fsync(fd) == 0));
    if (st == DC_OK && !written)
        st = dc_fail_errno(err, errno, "could not write the receipt \"%s\"", path);
    dc_buf_release(&text);
    return st;
}

dc_status dc_receipt_file_open(const char *path, json_object *receipt, FILE **out, dc_error *err)
{
    FILE *file;
    DC_TRY(dc_private_file_open(path, "receipt", "status", &file, err));
    dc_code st = is_regular(fileno(file)) ? dc_receipt_file_write(file, path, receipt, err) : DC_OK;
    if (st == DC_OK)
        *out = file;
    else
        (void)fclose(file);
    return st;
}

dc_status dc_receipt_file_read(const char *path, json_object **out, dc_error *err)
{
    dc_buf text = {0};
    dc_code st = dc_load_text(path, "the receipt", RECEIPT_MAX_BYTES, &text, err);
    if (st == DC_OK) st = dc_json_parse(dc_buf_slice(&text), out, err);
    dc_buf_release(&text);
    return st;
}

/* A file that is there already loses its wider permissions. One that belongs to another user
 * cannot, and is refused. NULL with errno set on failure. */
static FILE *open_private(const char *path, bool appends)
{
    const mode_t owner_only = S_IRUSR | S_IWUSR;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : 0), owner_only);
    if (fd < 0) return NULL;
    bool ready =
        !is_regular(fd) || (fchmod(fd, owner_only) == 0 && (appends || ftruncate(fd, 0) == 0));
    FILE *file = ready ? fdopen(fd, appends ? "a" : "w") : NULL;
    int cause = errno;
    if (!file) close(fd);
    errno = cause;
    return file;
}

static dc_status fail_to_open(const char *action, const char *kind, const char *path, dc_error *err)
{
    int cause = errno;
    dc_code st = dc_fail_errno(err, cause, "could not %s the %s \"%s\"", action, kind, path);
    if (cause != EPERM) return st;
    return dc_error_hint(err, "It may hold the values of rows, so it must be a file that you own.");
}

dc_status dc_private_file_open(const char *path, const char *kind, const char *first_key,
                               FILE **out, dc_error *err)
{
    DC_TRY(check_replaceable(path, kind, first_key, err));
    *out = open_private(path, false);
    return *out ? DC_OK : fail_to_open("create", kind, path, err);
}

dc_status dc_log_file_open(const char *path, FILE **out, dc_error *err)
{
    dc_make_folders_for(path, S_IRWXU | S_IRWXG | S_IRWXO);
    *out = open_private(path, true);
    return *out ? DC_OK : fail_to_open("open", "log", path, err);
}

void dc_report_stream_protect(FILE *stream)
{
    struct stat info;
    if (fstat(fileno(stream), &info) == 0 && S_ISREG(info.st_mode))
        (void)fchmod(fileno(stream), info.st_mode & S_IRWXU);
}
