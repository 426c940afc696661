/* The small files that a command is given: jobs, site files, receipts. */
#ifndef DC_APP_TEXT_FILE_H
#define DC_APP_TEXT_FILE_H

#include "base/buf.h"

/* A whole file, or standard input for "-". `what` names it in errors. */
dc_status dc_load_text(const char *path, const char *what, size_t max_bytes, dc_buf *text,
                       dc_error *err);

#endif
