/* A job that takes columns by index reads the wrong ones from a file that has them elsewhere. Each
 * file is therefore compared with the first: by its names, or else by the width of its rows. */
#ifndef DC_PLUGINS_FILE_MOVED_COLUMNS_H
#define DC_PLUGINS_FILE_MOVED_COLUMNS_H

#include <pthread.h>

#include "plugins/file/source.h"

/* Tasks share it. */
typedef struct dc_first_file {
    pthread_mutex_t lock;
    bool known;
    dc_strings names; /* of the job's columns */
    dc_row_width width;
    dc_arena arena;
} dc_first_file;

#define DC_FIRST_FILE_INIT                                                                         \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

void dc_first_file_release(dc_first_file *first);

/* Tells the splits of the other files where the first is, so that a task needs no listing. */
dc_status dc_moved_columns_stamp(json_object *splits, dc_error *err);

/* Fails if `source`, which was opened from `split`, gives a column of the first file in another
 * place. A split with no stamp passes. */
dc_status dc_moved_columns_check(dc_first_file *first, const dc_file_set *set,
                                 const dc_context *ctx, const dc_file_columns *columns,
                                 json_object *split, const dc_source *source, dc_error *err);

#endif
