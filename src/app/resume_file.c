#include "app/resume_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/state_folder.h"
#include "base/system.h"

/* The last holder may remove the file between our opening and our locking it. */
static int open_locked(const char *path)
{
    for (;;) {
        struct stat info;
        int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (fd < 0) return -1;
        bool held = flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &info) == 0;
        if (held && info.st_nlink > 0) return fd;
        int cause = errno;
        close(fd);
        errno = cause;
        if (!held) return -1;
    }
}

static bool sync_folder(dc_resume_file *resume)
{
    char *slash = strrchr(dc_buf_text(&resume->path), '/');
    *slash = '\0';
    int fd = open(resume->path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *slash = '/';
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0) close(fd);
    return synced;
}

static dc_status name_file(const char *target_name, dc_buf *path, dc_error *err)
{
    char digest[SHA256_DIGEST_STRING_LENGTH];
    SHA256Data((const uint8_t *)target_name, strlen(target_name), digest);
    DC_TRY(dc_state_folder(path, err));
    return dc_buf_printf(path, err, "%.32s.plan", digest);
}

dc_status dc_resume_file_open(const char *target_name, dc_resume_file *out, dc_error *err)
{
    DC_TRY(name_file(target_name, &out->path, err));
    dc_make_folders_for(dc_buf_text(&out->path), S_IRWXU);

    int fd = open_locked(dc_buf_text(&out->path));
    if (fd < 0 && errno == EWOULDBLOCK)
        return dc_fail(err, DC_ERR_EXISTS, "another process is resuming a job to %s", target_name);
    out->file = fd >= 0 && sync_folder(out) ? fdopen(fd, "a+") : NULL;
    if (out->file) return DC_OK;

    dc_error_set_errno(err, errno, "could not open \"%s\"", out->path.data);
    if (fd >= 0) close(fd);
    return dc_error_hint(err, DC_STATE_FOLDER_HINT);
}

dc_status dc_resume_file_close(dc_resume_file *resume, bool complete, dc_error *err)
{
    dc_code st = DC_OK;
    if (resume->file) {
        struct stat info;
        bool known = fstat(fileno(resume->file), &info) == 0;
        bool unused = known && info.st_size == 0, forgotten = known && info.st_nlink == 0;
        if ((complete || unused) && !forgotten && unlink(resume->path.data) != 0)
            st = dc_fail_errno(err, errno, "could not remove \"%s\"", resume->path.data);
        (void)fclose(resume->file); /* each line has been synced */
    }
    dc_buf_release(&resume->path);
    return st;
}

dc_status dc_resume_file_forget(const dc_context *ctx, const char *target_name, dc_error *err)
{
    dc_buf path = {0};
    dc_code st = name_file(target_name, &path, err);
    if (st == DC_OK && unlink(dc_buf_text(&path)) == 0)
        dc_warn(ctx, "an unfinished --resume to %s is given up, as this job may remove its rows",
                target_name);
    else if (st == DC_OK && access(path.data, F_OK) == 0)
        st = dc_fail(err, DC_ERR_IO, "could not remove the unfinished run \"%s\"", path.data);
    dc_buf_release(&path);
    return st == DC_ERR_CONFIG ? DC_OK : st; /* with no folder, nothing was kept */
}
