/* streamwriter: prints rows as they come, or puts them in one file. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/fs.h"
#include "fs/path.h"
#include "plugins/file/places.h"
#include "plugins/plugins.h"
#include "types/cast.h"

#define STAGED_PREFIX ".decant-stream-"

typedef struct writer {
    bool print;
    const char *delimiter;
    const char *null_text;
    const char *folder;
    const char *file_name;
    int64_t rows_before_pause;
    int64_t pause_s;

    const dc_plugin_setup *setup;
    dc_fs *fs; /* only with a file */
    const char *path;
    const char *staged; /* the file's name until the commit */
    FILE *out;          /* NULL discards the rows */
} writer;

#define FIELD(member) .offset = offsetof(writer, member)

static const dc_option options[] = {
    {"print", .type = DC_OPT_BOOL, .def = "true", FIELD(print),
     .help = "Prints the rows on standard output. If false, they are only counted."},
    {"fieldDelimiter", .type = DC_OPT_STRING, .def = "\t", FIELD(delimiter),
     .help = "What goes between values. Nothing is quoted or escaped."},
    {"nullFormat", .type = DC_OPT_STRING, .def = "null", FIELD(null_text),
     .help = "What a NULL looks like."},
    {"path", .type = DC_OPT_STRING, .def = "", FIELD(folder),
     .help = "With fileName, the folder of one file that the rows replace, instead of printing."},
    {"fileName", .type = DC_OPT_STRING, .def = "", FIELD(file_name), .help = "That file's name."},
    {"recordNumBeforeSleep", .type = DC_OPT_INT, .max = INT64_MAX, FIELD(rows_before_pause),
     .help = "Each task pauses once, after this many rows."},
    {"sleepTime", .type = DC_OPT_INT, .max = INT32_MAX, FIELD(pause_s),
     .help = "How many seconds that pause takes."},
    {"encoding", .type = DC_OPT_STRING, .flags = DC_OPT_IGNORED,
     .help = "The output is always UTF-8, as in DataX."},
    {0},
};

static dc_status configure(const dc_plugin_setup *setup, void **self, dc_error *err)
{
    writer *w = dc_arena_alloc(setup->arena, 1, sizeof *w);
    if (!w) return dc_fail_memory(err);
    DC_TRY(dc_options_read(options, setup->parameters, setup->arena, w, err));
    w->setup = setup;
    if (w->folder[0] != '\0' && w->file_name[0] != '\0') {
        if (!dc_path_is_name(w->file_name))
            return dc_fail(err, DC_ERR_CONFIG, "option \"fileName\" must be a name, not a path");
        w->path = dc_path_join(setup->arena, w->folder, w->file_name);
        if (!w->path) return dc_fail_memory(err);
        DC_TRY(dc_fs_local_new(&w->fs, err));
    }
    *self = w;
    return DC_OK;
}

static void free_writer(void *self)
{
    writer *w = self;
    if (w->staged && w->out) (void)fclose(w->out);
    dc_fs_free(w->fs);
}

static dc_target target(const void *self)
{
    const writer *w = self;
    return (dc_target){.delivery = w->fs ? DC_DELIVERY_TRANSACTION : DC_DELIVERY_DIRECT,
                       .old_rows = w->fs ? DC_OLD_ROWS_GO : DC_OLD_ROWS_STAY,
                       .idempotent = w->fs != NULL,
                       .prints = !w->fs && w->print};
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static dc_status check_places(void *self, json_object *places, dc_error *err)
{
    const writer *w = self;
    if (!w->fs) return DC_OK;
    for (size_t i = 0; i < dc_json_count(places); i++) {
        json_object *place = dc_json_item(places, i), *paths = dc_json_member(place, "path");
        for (size_t k = 0; !dc_json_member(place, "url") && k < dc_json_count(paths); k++)
            if (is_same_file(json_object_get_string(dc_json_item(paths, k)), w->path))
                return dc_fail(err, DC_ERR_CONFIG, "the job would replace its own input, \"%s\"",
                               w->path);
    }
    /* A name that starts and ends as the file's does meets the patterns that the file would. */
    dc_file_footprint footprint = {w->setup->ctx, w->fs, w->folder,
                                   .rule = &(dc_folder_rule){.file_name = w->file_name},
                                   .suffix = w->file_name};
    return dc_file_places_check(&footprint, places, err);
}

/* A live job locks its staged file before it writes a byte. */
static void remove_abandoned(const writer *w)
{
    DIR *folder = opendir(w->folder);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, STAGED_PREFIX, strlen(STAGED_PREFIX)) != 0) continue;
        struct stat info;
        int fd = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (fd < 0) continue;
        if (fstat(fd, &info) == 0 && info.st_size > 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
        close(fd);
    }
    closedir(folder);
}

static dc_status prepare(void *self, const dc_run_info *run, json_object *state, dc_error *err)
{
    writer *w = self;
    if (!w->fs) {
        w->out = w->print ? stdout : NULL;
        return DC_OK;
    }
    DC_TRY(w->fs->ops->make_folder(w->fs, w->setup->ctx, w->folder, err));
    remove_abandoned(w);
    w->staged = dc_arena_printf(w->setup->arena, "%s/" STAGED_PREFIX "%s", w->folder, run->id);
    if (!w->staged) return dc_fail_memory(err);
    w->out = fopen(w->staged, "wxe");
    /* The new file is open to no more people than the one that it replaces. */
    struct stat old;
    if (w->out && flock(fileno(w->out), LOCK_EX) == 0 &&
        (stat(w->path, &old) != 0 || fchmod(fileno(w->out), old.st_mode & ACCESSPERMS) == 0))
        return DC_OK;
    return dc_fail_errno(err, errno, "could not create \"%s\"", w->staged);
}

static dc_status commit(void *self, const dc_commit_request *request, dc_commit_outcome *outcome,
                        dc_error *err)
{
    writer *w = self;
    if (!w->fs) return DC_OK;
    struct stat old;
    if (request->rows == 0 && request->run->guards_old_rows && stat(w->path, &old) == 0 &&
        old.st_size > 0)
        return dc_fail_would_empty(w->path, err);
    if (fsync(fileno(w->out)) != 0 || rename(w->staged, w->path) != 0)
        return dc_fail_errno(err, errno, "could not write \"%s\"", w->path);
    *outcome = DC_COMMIT_UNKNOWN;
    DC_TRY(w->fs->ops->sync_folder(w->fs, request->ctx, w->folder, err));
    *outcome = DC_COMMIT_DONE;
    return DC_OK;
}

static void abort_run(void *self, const dc_context *ctx, json_object *state, json_object *receipt,
                      dc_error *failure)
{
    const writer *w = self;
    if (w->staged) unlink(w->staged);
}

static const dc_committer *committer(void *self, void **handle)
{
    static const dc_committer calls = {.prepare = prepare, .commit = commit, .abort = abort_run};
    *handle = self;
    return &calls;
}

typedef struct lane {
    const dc_type *type;
    dc_cast *cast;
    const dc_column *text;
} lane;

typedef struct sink {
    dc_sink base;
    const writer *writer;
    const dc_context *ctx;
    int64_t rows;
    dc_buf lanes;
    dc_buf dropped; /* a byte per row */
    dc_buf text;
} sink;

static dc_status cast_to_text(sink *s, size_t index, const dc_column *column, dc_notes *notes,
                              dc_error *err)
{
    if (index == DC_BUF_COUNT(&s->lanes, lane))
        DC_TRY(dc_buf_append(&s->lanes, &(lane){0}, sizeof(lane), err));
    lane *l = &DC_BUF_ITEMS(&s->lanes, lane)[index];
    if (l->type != column->type) {
        dc_cast_free(l->cast);
        *l = (lane){.type = column->type};
        DC_TRY(dc_cast_new(l->type, dc_type_simple(DC_STRING), s->writer->setup->rules, &l->cast,
                           err));
    }
    return dc_cast_run(l->cast, column, index, notes, &l->text, err);
}

static dc_status append_row(sink *s, size_t width, size_t row, dc_error *err)
{
    for (size_t i = 0; i < width; i++) {
        const dc_column *text = DC_BUF_ITEMS(&s->lanes, lane)[i].text;
        dc_slice value = dc_column_is_null(text, row) ? dc_slice_of(s->writer->null_text)
                                                      : DC_VALUES(text, dc_slice)[row];
        if (i > 0) DC_TRY(dc_buf_append_text(&s->text, s->writer->delimiter, err));
        DC_TRY(dc_buf_append(&s->text, value.data, value.size, err));
    }
    return dc_buf_append_text(&s->text, "\n", err);
}

/* One call per batch, so that the channels' lines do not mix. */
static dc_status flush(sink *s, dc_error *err)
{
    FILE *out = s->writer->out;
    size_t size = s->text.size;
    s->text.size = 0;
    if (size == 0 || (fwrite(s->text.data, 1, size, out) == size && fflush(out) == 0)) return DC_OK;
    return dc_fail_errno(err, errno, "streamwriter could not write its rows");
}

static dc_status write_batch(dc_sink *base, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    sink *s = (sink *)base;
    const writer *w = s->writer;
    if (!w->out) return DC_OK;
    for (size_t i = 0; i < batch->width; i++)
        DC_TRY(cast_to_text(s, i, batch->columns[i], notes, err));

    DC_TRY(dc_buf_resize(&s->dropped, batch->rows, 1, err));
    memset(s->dropped.data, 0, batch->rows);
    for (size_t i = 0; i < dc_notes_count(notes); i++) {
        const dc_note *note = &DC_BUF_ITEMS(&notes->items, dc_note)[i];
        if (note->kind == DC_NOTE_DIRTY || note->kind == DC_NOTE_FATAL)
            s->dropped.data[note->row] = 1;
    }

    for (size_t row = 0; row < batch->rows; row++) {
        if (s->dropped.data[row]) continue;
        DC_TRY(append_row(s, batch->width, row, err));
        if (++s->rows != w->rows_before_pause) continue;
        DC_TRY(flush(s, err));
        DC_TRY(dc_context_sleep(s->ctx, w->pause_s * 1000, err));
    }
    return flush(s, err);
}

static dc_status finish(dc_sink *base, json_object *result, dc_error *err)
{
    return DC_OK;
}

static void free_sink(dc_sink *base)
{
    sink *s = (sink *)base;
    for (size_t i = 0; i < DC_BUF_COUNT(&s->lanes, lane); i++)
        dc_cast_free(DC_BUF_ITEMS(&s->lanes, lane)[i].cast);
    dc_buf_release(&s->lanes);
    dc_buf_release(&s->dropped);
    dc_buf_release(&s->text);
    free(s);
}

static dc_status open_sink(void *self, const dc_attempt *attempt, dc_sink **out, dc_error *err)
{
    static const dc_sink_ops ops = {.write = write_batch, .finish = finish, .free = free_sink};
    sink *s = malloc(sizeof *s);
    if (!s) return dc_fail_memory(err);
    *s = (sink){.base = {&ops}, .writer = self, .ctx = attempt->ctx};
    *out = &s->base;
    return DC_OK;
}

static const dc_writer stream_writer = {
    .plugin = {.name = "streamwriter",
               .summary = "Prints rows, or only counts them.",
               .options = (const dc_option *const[]){options, NULL},
               .configure = configure,
               .free = free_writer},
    .check_places = check_places,
    .target = target,
    .open = open_sink,
    .committer = committer,
};

const dc_writer *const dc_stream_writers[] = {&stream_writer, NULL};
