/* Finding the active NameNode. */
#include <stdio.h>

#include "fs/hadoop/cluster.h"

typedef struct search {
    dc_cluster *cluster;
    dc_cluster_attempt *attempt;
    void *user;
    int attempts;
    char causes[sizeof((dc_error *)0)->message]; /* of the latest round */
} search;

static dc_status go_round(search *self, dc_error *err)
{
    dc_cluster *cluster = self->cluster;
    size_t count = cluster->namenode_count;
    size_t first = cluster->active;
    int share = (int)((sizeof self->causes - 100) / count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % count;
        dc_code st = self->attempt(self->user, index, self->attempts++, err);
        if (!dc_failure_may_pass(st)) {
            cluster->active = index;
            return st;
        }
        used += (size_t)snprintf(self->causes + used, sizeof self->causes - used, "%s%.*s",
                                 i ? "; " : "", share, err->message);
    }
    return dc_failure(err->code);
}

static int64_t pause_ms(const dc_cluster *cluster, int64_t round)
{
    const dc_hadoop_settings *settings = &cluster->settings;
    if (cluster->namenode_count == 1) return settings->connect_pause_ms;
    return DC_MIN(settings->failover_pause_ms << DC_MIN(round, 20),
                  settings->failover_max_pause_ms);
}

dc_status dc_cluster_call(dc_cluster *cluster, const dc_context *ctx, dc_cluster_attempt *attempt,
                          void *user, dc_error *err)
{
    search self = {cluster, attempt, user};
    bool is_alone = cluster->namenode_count == 1;
    int64_t retries =
        is_alone ? cluster->settings.connect_retries : cluster->settings.failover_rounds;
    for (int64_t round = 0;; round++) {
        DC_TRY(dc_context_check(ctx, err));
        dc_code st = go_round(&self, err);
        if (!dc_failure_may_pass(st)) return st;
        if (round == retries) break;
        if (round == 1) dc_warn(ctx, "waiting for %s: %s", cluster->url, self.causes);
        DC_TRY(dc_context_sleep(ctx, pause_ms(cluster, round), err));
    }
    dc_error last = *err;
    dc_error_set(err, DC_ERR_IO, "no NameNode took the call in %d tries: %s", self.attempts,
                 self.causes);
    if (is_alone && *last.hint) dc_error_set_hint(err, "%s", last.hint);
    return DC_ERR_IO;
}

dc_status dc_cluster_fail_unknown_host(const dc_cluster *cluster, dc_error *err)
{
    if (cluster->namenode_count > 1) return err->code = DC_ERR_DISCONNECTED;
    if (!cluster->is_nameservice)
        dc_error_set_hint(err,
                          "If \"%s\" is a nameservice, the setting dfs.ha.namenodes.%s is missing. "
                          "Add it to hadoopConfig, or set HADOOP_CONF_DIR.",
                          cluster->namenodes[0].host, cluster->namenodes[0].host);
    return err->code = DC_ERR_CONFIG;
}
