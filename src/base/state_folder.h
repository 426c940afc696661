/* The folder in which a run leaves what a later one on this host must know. */
#ifndef DC_BASE_STATE_FOLDER_H
#define DC_BASE_STATE_FOLDER_H

#include "base/buf.h"

#define DC_STATE_FOLDER_HINT                                                                       \
    "Set DECANT_STATE_DIR to a folder where decant may keep unfinished runs."

/* Appends its path, which ends with a slash. It may not exist yet. */
dc_status dc_state_folder(dc_buf *path, dc_error *err);

#endif
