/* Keeps open files alive while their writers are busy elsewhere: it renews the client's lease with
 * the NameNode, and sends heartbeats down silent pipelines. Thread safe. */
#ifndef DC_FS_HDFS_KEEPER_H
#define DC_FS_HDFS_KEEPER_H

#include "fs/hdfs/pipeline.h"

typedef struct dc_hdfs_keeper dc_hdfs_keeper;

typedef struct dc_durable_file {
    pthread_mutex_t lock; /* held by whoever uses the pipeline */
    dc_pipeline pipeline;
    struct dc_durable_file *next;
} dc_durable_file;

/* Its threads start with the first file. */
dc_status dc_hdfs_keeper_new(dc_hdfs *hdfs, dc_log *log, dc_hdfs_keeper **out, dc_error *err);
dc_status dc_hdfs_keeper_add(dc_hdfs_keeper *keeper, dc_durable_file *file, dc_error *err);
/* The file need not have been added. */
void dc_hdfs_keeper_remove(dc_hdfs_keeper *keeper, dc_durable_file *file);
void dc_hdfs_keeper_free(dc_hdfs_keeper *keeper);

#endif
