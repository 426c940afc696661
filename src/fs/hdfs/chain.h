/* The chain of DataNodes that a block is written through: setting it up, and mending it. */
#ifndef DC_FS_HDFS_CHAIN_H
#define DC_FS_HDFS_CHAIN_H

#include "fs/hdfs/datanode.h"

/* The caller sets the first group of fields, and zeroes the rest. One chain serves all the blocks
 * of a file, in turn. */
typedef struct dc_chain {
    dc_hdfs *hdfs;
    const dc_context *ctx;
    char *path;
    uint64_t file_id;
    uint64_t block_size;
    uint32_t replication;
    Hdfs__Checksum checksum;

    dc_arena arena;              /* holds `located` */
    Hdfs__LocatedBlock *located; /* the latest block, whose size is what has been acknowledged */
    uint64_t sent;
    dc_channel *channel; /* to the first node; NULL between blocks */
    dc_arena excluded_arena;
    dc_buf excluded; /* of Hdfs__Datanode pointers: those that have failed */
    int64_t excluded_until_ms;
} dc_chain;

/* Adds a block to the file, and connects. */
dc_status dc_chain_open(dc_chain *chain, dc_error *err);
/* Goes on without the node at `culprit`, whose failure is in `err`. All that was not acknowledged
 * must then be sent again; but with `is_closing`, mending also closes the block. */
dc_status dc_chain_mend(dc_chain *chain, size_t culprit, bool is_closing, dc_error *err);
/* Longer than the nodes wait for each other, so that the one next to a silent node speaks first. */
dc_deadline dc_chain_deadline(const dc_chain *chain);
void dc_chain_disconnect(dc_chain *chain);
void dc_chain_release(dc_chain *chain);

#endif
