/* The state that the parts of the HDFS client share. */
#ifndef DC_FS_HDFS_STATE_H
#define DC_FS_HDFS_STATE_H

#include <pthread.h>

#include "fs/hadoop/cluster.h"
#include "fs/hadoop/wire.h"
#include "net/channel.h"
#include "proto/datanode.pb-c.h"
#include "proto/namenode.pb-c.h"

enum {
    DC_HDFS_CLIENT_ID_BYTES = 16,
    DC_HDFS_MAX_SUSPECTS = 16,
    DC_HDFS_SUSPECT_MS = 10 * 60 * 1000, /* for how long a DataNode that failed is avoided */
};

typedef dc_code dc_hdfs_dialer(const dc_address *address, const dc_deadline *deadline,
                               dc_channel **out, dc_error *err);

typedef struct dc_hdfs_defaults {
    uint64_t block_size;
    uint32_t replication;
    Hdfs__Checksum checksum;
    bool encrypt_transfer;
} dc_hdfs_defaults;

typedef struct dc_hdfs_suspect {
    char uuid[64];
    int64_t until_ms;
} dc_hdfs_suspect;

typedef struct dc_hdfs {
    dc_fs base;
    dc_cluster cluster;
    dc_hdfs_dialer *dial;
    /* With a call's number, this keys the NameNodes' cache of what they have done already. */
    uint8_t client_id[DC_HDFS_CLIENT_ID_BYTES];
    atomic_uint next_call;
    char name[64];              /* the holder of our leases */
    atomic_bool server_is_open; /* we offered credentials, and it has no use for them */
    struct dc_hdfs_keeper *keeper;

    pthread_mutex_t lock;          /* over what follows */
    dc_buf idle[DC_MAX_NAMENODES]; /* of dc_channel pointers */
    dc_crypto *crypto;
    dc_hdfs_defaults defaults; /* block_size is 0 until they are known */
    dc_hdfs_suspect suspects[DC_HDFS_MAX_SUSPECTS];
    size_t suspect_count; /* ever; the newest replaces the oldest */
} dc_hdfs;

/* Loaded at first use. */
dc_status dc_hdfs_get_crypto(dc_hdfs *hdfs, const dc_crypto **out, dc_error *err);

static inline bool dc_hdfs_is_secure(const dc_hdfs *hdfs)
{
    return (hdfs->cluster.kerberos || hdfs->cluster.token) && !hdfs->server_is_open;
}

#endif
