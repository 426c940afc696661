#include "plugins/db/load/record_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/state_folder.h"
#include "base/system.h"

#define UNSURE ".unsure"
#define PARTIAL ".partial"

enum {
    FILE_VERSION = 1
};

/* FOLDER/URL-TABLE.NAME.RUN, which ends early at what is NULL. */
static dc_status name_file(dc_db_record_file file, dc_buf *path, dc_error *err)
{
    const char *url = file.to->session->login->url.label;
    DC_TRY(dc_state_folder(path, err));
    return dc_buf_printf(path, err, "%016" PRIx64 "-%s.%s%s%s",
                         (uint64_t)XXH3_64bits(url, strlen(url)), file.to->tag, file.name,
                         file.run ? "." : "", file.run ? file.run : "");
}

static bool sync_folder_of(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *slash = '/';
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0) close(fd);
    return synced;
}

static dc_status write_content(char *path, json_object *content, bool sync, dc_error *err)
{
    dc_make_folders_for(path, S_IRWXU);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool written = fd >= 0 && json_object_to_fd(fd, content, JSON_C_TO_STRING_PLAIN) == 0 &&
                   (!sync || (fsync(fd) == 0 && sync_folder_of(path)));
    int cause = errno;
    if (fd >= 0) close(fd);
    if (written) return DC_OK;
    unlink(path);
    dc_error_set_errno(err, cause, "could not write the commit record \"%s\"", path);
    return dc_error_hint(err, "Let the login create tables. Or: " DC_STATE_FOLDER_HINT);
}

static dc_status write_file(dc_db_record_file file, const char *suffix, json_object *record,
                            const char *transaction, char **path, dc_error *err)
{
    dc_buf name = {0};
    json_object *content = json_object_new_object();
    dc_code st = name_file(file, &name, err);
    if (st == DC_OK) st = dc_buf_append(&name, suffix, strlen(suffix) + 1, err);
    if (st == DC_OK) st = dc_json_set_int(content, "version", FILE_VERSION, err);
    if (st == DC_OK && transaction) st = dc_json_set_text(content, "transaction", transaction, err);
    if (st == DC_OK) st = dc_json_set_take(content, "record", json_object_get(record), err);
    if (st == DC_OK && !(*path = strdup(name.data))) st = dc_fail_memory(err);
    if (st == DC_OK) st = write_content(name.data, content, strcmp(suffix, UNSURE) == 0, err);
    json_object_put(content);
    dc_buf_release(&name);
    return st;
}

dc_status dc_db_record_file_write(dc_db_record_file file, json_object *record,
                                  const char *transaction, char **path, dc_error *err)
{
    return write_file(file, UNSURE, record, transaction, path, err);
}

dc_status dc_db_record_file_confirm(const char *path, dc_error *err)
{
    char *sure = strndup(path, (size_t)(strrchr(path, '.') - path));
    if (!sure) return dc_fail_memory(err);
    /* Another run may have asked the server, and renamed it first. */
    dc_code st = rename(path, sure) == 0 || errno == ENOENT
                     ? DC_OK
                     : dc_fail_errno(err, errno, "could not rename the commit record \"%s\"", path);
    free(sure);
    return st;
}

void dc_db_record_file_copy(dc_db_record_file file, json_object *record)
{
    dc_error ignored;
    char *path = NULL;
    if (write_file(file, PARTIAL, record, NULL, &path, &ignored) == DC_OK &&
        dc_db_record_file_confirm(path, &ignored) != DC_OK)
        unlink(path);
    free(path);
}

/* The paths that start with the file's. With no state folder there are none. */
static dc_status list_files(dc_db_record_file file, dc_arena *arena, dc_strings *out, dc_error *err)
{
    dc_buf start = {0}, paths = {0};
    *out = (dc_strings){0};
    dc_code st = name_file(file, &start, err);
    char *slash = st == DC_OK ? strrchr(dc_buf_text(&start), '/') : NULL;
    if (slash) *slash = '\0';
    DIR *folder = slash ? opendir(start.data) : NULL;
    if (st == DC_ERR_CONFIG) st = DC_OK;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own
    for (struct dirent *entry; st == DC_OK && folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, slash + 1, strlen(slash + 1)) != 0) continue;
        const char *path = dc_arena_printf(arena, "%s/%s", start.data, entry->d_name);
        st = path ? dc_buf_append(&paths, (const void *)&path, sizeof path, err)
                  : dc_fail_memory(err);
    }
    if (folder) closedir(folder);
    if (st == DC_OK) st = dc_db_keep_strings(&paths, arena, out, err);
    dc_buf_release(&paths);
    dc_buf_release(&start);
    return st;
}

static bool ends_in(const char *path, const char *suffix)
{
    return strcmp(strrchr(path, '.'), suffix) == 0;
}

static dc_status decide(const dc_db_destination *to, const char *path, json_object *content,
                        bool may_repeat, dc_arena *arena, bool *committed, dc_error *err)
{
    dc_db_relation transaction = {.name = dc_json_text(content, "transaction")};
    dc_db_rows rows = {0};
    if (transaction.name)
        DC_TRY(dc_db_ask_if_known(to->session->main.db, to->session->loading->transaction_outcome,
                                  &transaction, arena, &rows, err));
    const char *outcome = rows.count == 1 && rows.cells[0] ? rows.cells[0] : "";
    *committed = strcmp(outcome, "committed") == 0;
    if (*committed) return dc_db_record_file_confirm(path, err);
    /* A file that was cut off had no COMMIT after it. */
    if (!content || may_repeat || strcmp(outcome, "aborted") == 0) {
        unlink(path);
        return DC_OK;
    }
    json_object *receipt = dc_json_member(dc_json_member(content, "record"), "receipt");
    dc_error_set(err, DC_ERR_EXISTS,
                 "an earlier run was cut off as it committed %" PRId64 " rows, and the server "
                 "cannot say whether it has them; nothing was copied",
                 dc_json_int(dc_json_member(receipt, "rows"), "written"));
    return dc_error_hint(err,
                         "Look in the table. If the rows are there, take " UNSURE
                         " off the name of \"%s\"; if not, delete that file. A login that may "
                         "create tables never has to.",
                         path);
}

static dc_status read_file(const dc_db_destination *to, const char *path, bool may_repeat,
                           dc_arena *arena, json_object **out, dc_error *err)
{
    if (ends_in(path, PARTIAL)) return DC_OK;
    if (access(path, R_OK) != 0)
        return errno == ENOENT ? DC_OK : dc_fail_errno(err, errno, "could not read \"%s\"", path);
    json_object *content = json_object_from_file(path);
    bool committed = !ends_in(path, UNSURE);
    dc_code st = DC_OK;
    /* An empty one is a copy that was not synced before the host went down. */
    if (content && dc_json_int(content, "version") != FILE_VERSION)
        st = dc_fail(err, DC_ERR_UNSUPPORTED,
                     "the commit record \"%s\" is damaged, or is from a later decant", path);
    if (st == DC_OK && !committed)
        st = decide(to, path, content, may_repeat, arena, &committed, err);
    if (st == DC_OK && committed) *out = json_object_get(dc_json_member(content, "record"));
    json_object_put(content);
    return st;
}

dc_status dc_db_record_file_find(dc_db_record_file file, bool may_repeat, json_object **out,
                                 dc_error *err)
{
    dc_arena arena = {0};
    dc_strings paths;
    *out = NULL;
    dc_code st = list_files(file, &arena, &paths, err);
    for (size_t i = 0; i < paths.count && st == DC_OK && !*out; i++)
        st = read_file(file.to, paths.items[i], may_repeat, &arena, out, err);
    dc_arena_release(&arena);
    return st;
}

static dc_status remove_files(dc_db_record_file file, const char *kept, dc_error *err)
{
    dc_arena arena = {0};
    dc_strings paths;
    dc_code st = list_files(file, &arena, &paths, err);
    for (size_t i = 0; i < paths.count && st == DC_OK; i++)
        if (!(kept && strstr(paths.items[i], kept)) && unlink(paths.items[i]) != 0 &&
            errno != ENOENT)
            st = dc_fail_errno(err, errno, "could not remove \"%s\"", paths.items[i]);
    dc_arena_release(&arena);
    return st;
}

dc_status dc_db_record_file_remove(dc_db_record_file file, dc_error *err)
{
    return remove_files(file, NULL, err);
}

dc_status dc_db_record_files_void(const dc_db_destination *to, const char *kept, dc_error *err)
{
    return remove_files((dc_db_record_file){to, "job-"}, kept, err);
}
