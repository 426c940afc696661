#include "fs/hdfs/state.h"

dc_status dc_hdfs_get_crypto(dc_hdfs *hdfs, const dc_crypto **out, dc_error *err)
{
    pthread_mutex_lock(&hdfs->lock);
    dc_code st = hdfs->crypto ? DC_OK : dc_crypto_new(&hdfs->crypto, err);
    *out = hdfs->crypto;
    pthread_mutex_unlock(&hdfs->lock);
    return st;
}
