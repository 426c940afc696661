/* A file's bytes on their way to DataNodes: cut into blocks and packets, and held until every node
 * has acknowledged them. Not thread safe. After a failure it can only be released. */
#ifndef DC_FS_HDFS_PIPELINE_H
#define DC_FS_HDFS_PIPELINE_H

#include "fs/hdfs/chain.h"
#include "fs/hdfs/packet.h"

enum {
    DC_PIPELINE_WINDOW = 16
};

/* Ready when zeroed and its chain is set. */
typedef struct dc_pipeline {
    dc_chain chain;
    /* The packets in flight, oldest first; then the one being filled; then spare ones. */
    dc_packet packets[DC_PIPELINE_WINDOW + 1];
    size_t in_flight;
    size_t unsent;   /* the last so many of those in flight */
    size_t capacity; /* of the packet being filled, or 0 if there is none */
    uint64_t offset; /* of that packet in its block */
    int64_t next_number;
    int64_t last_sent_ms;
    bool missed_heartbeat;
    dc_arena scratch;
} dc_pipeline;

dc_status dc_pipeline_write(dc_pipeline *pipeline, dc_slice bytes, dc_error *err);
/* Returns once the last block is on the DataNodes' disks. */
dc_status dc_pipeline_finish(dc_pipeline *pipeline, dc_error *err);
/* DataNodes drop a pipeline that has been silent for too long. */
void dc_pipeline_keep_open(dc_pipeline *pipeline, const dc_context *ctx, int64_t max_silence_ms);
void dc_pipeline_release(dc_pipeline *pipeline);

#endif
