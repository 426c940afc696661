/* Open files on local disk. Others reach them through dc_fs_local_new. */
#ifndef DC_FS_LOCAL_FILE_H
#define DC_FS_LOCAL_FILE_H

#include "base/context.h"
#include "io/stream.h"

dc_status dc_local_file_open(const dc_context *ctx, const char *path, dc_input **out,
                             dc_error *err);
dc_status dc_local_file_create(const dc_context *ctx, const char *path, dc_output **out,
                               dc_error *err);

#endif
