/* What the native client and WebHDFS both need: where the NameNodes are, who we are to them, and
 * which one is active. Thread safe once it is made. */
#ifndef DC_FS_HADOOP_CLUSTER_H
#define DC_FS_HADOOP_CLUSTER_H

#include "fs/fs.h"
#include "fs/hadoop/settings.h"
#include "fs/hadoop/token.h"

enum {
    DC_MAX_NAMENODES = 16
};

typedef struct dc_hadoop_scheme {
    const char *name;
    const char *address_key; /* of a NameNode's address, before its nameservice */
    uint16_t default_port;
    const char *web_token_kind; /* NULL for the native protocol */
} dc_hadoop_scheme;

typedef struct dc_cluster {
    dc_site site; /* its arena holds all the text */
    dc_hadoop_settings settings;
    const dc_hadoop_scheme *scheme;
    const char *authority; /* a nameservice, or a host and port */
    const char *url;
    bool is_nameservice;
    dc_address namenodes[DC_MAX_NAMENODES];
    size_t namenode_count;
    atomic_size_t active;
    _Atomic int64_t clock_ahead_ms; /* the NameNode's clock less ours */

    /* With neither a login nor a token, authentication is simple. */
    dc_kerberos *kerberos;
    const Hdfs__Token *token;
    bool demands_security; /* a server that checks nobody is refused */
    const char *user;
    const char *proxied_user; /* on whose behalf `user` acts, or NULL */
    const char *home;
    const char *trash;
} dc_cluster;

/* Reads the configuration and logs in, but calls no NameNode. `authority` may be empty, for
 * fs.defaultFS. Release the cluster even after a failure. */
dc_status dc_cluster_init(dc_cluster *cluster, const dc_hadoop_scheme *scheme, dc_slice authority,
                          json_object *parameters, dc_error *err);
void dc_cluster_release(dc_cluster *cluster);

/* The step of dc_cluster_init that fills the second half of the struct. */
dc_status dc_cluster_log_in(dc_cluster *cluster, const dc_cluster_options *options, dc_error *err);

/* One try at a call. `earlier` counts those before it. */
typedef dc_code dc_cluster_attempt(void *user, size_t namenode, int earlier, dc_error *err);

/* Goes round the NameNodes, from the last one that answered, for as long as the failure may pass
 * and the settings allow. So a call that was in doubt is sent again, and must be safe to repeat.
 * The last failure is DC_ERR_IO, which promises nothing about what the call did. */
dc_status dc_cluster_call(dc_cluster *cluster, const dc_context *ctx, dc_cluster_attempt *attempt,
                          void *user, dc_error *err);

/* Completes the error of a NameNode whose host has no address, which is final if it is alone. */
dc_status dc_cluster_fail_unknown_host(const dc_cluster *cluster, dc_error *err);

/* The absolute path as a NameNode wants it, in `arena`. */
dc_status dc_cluster_resolve(const dc_cluster *cluster, const char *path, dc_arena *arena,
                             char **out, dc_error *err);
/* Passes `status` on, adding to a failure what was being done to which path. */
dc_status dc_cluster_explain(const dc_cluster *cluster, dc_code status, const char *doing,
                             const char *path, dc_error *err);

dc_status dc_cluster_fail_missing(const char *path, dc_error *err);
dc_status dc_cluster_fail_refused(dc_error *err);
/* Checks a name from a listing, copies it to `arena` for `info`, and appends that to `out`. */
dc_status dc_cluster_add_entry(dc_slice name, dc_file_info *info, dc_arena *arena, dc_buf *out,
                               dc_error *err);
/* For dc_file_info.group. The name may be NULL. */
uint64_t dc_cluster_group_number(const char *name);
/* Has nothing to do: a NameNode answers only once a change is in its journal. */
dc_status dc_cluster_sync_folder(dc_fs *fs, const dc_context *ctx, const char *path, dc_error *err);

/* HDFS stamps a new file by its own clock, but takes any later time from the client. */
void dc_cluster_observe_clock(dc_cluster *cluster, int64_t namenode_now_ms);
int64_t dc_cluster_now_ms(const dc_cluster *cluster);

#endif
