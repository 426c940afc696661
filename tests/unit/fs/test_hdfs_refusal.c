/* A server that answers and hangs up before the client has said all it means to. */
#include <stdlib.h>

#include "check.h"
#include "fs/hdfs/client.h"
#include "fs/hdfs/hdfs.h"

static const char *last_words;

typedef struct brief_channel {
    dc_channel base;
    bool has_heard;
    bool has_spoken;
} brief_channel;

static dc_code fill(dc_channel *channel, const dc_deadline *deadline, size_t wanted, dc_error *err)
{
    brief_channel *self = (brief_channel *)channel;
    if (self->has_spoken) return dc_fail(err, DC_ERR_DISCONNECTED, "closed the connection");
    self->has_spoken = true;
    return dc_buf_append_text(&channel->input, last_words, err);
}

static dc_code send_once(dc_channel *channel, const dc_deadline *deadline, dc_slice bytes,
                         dc_error *err)
{
    brief_channel *self = (brief_channel *)channel;
    if (self->has_heard) return dc_fail(err, DC_ERR_DISCONNECTED, "Broken pipe");
    self->has_heard = true;
    return DC_OK;
}

static bool is_readable(dc_channel *channel)
{
    return ((brief_channel *)channel)->has_heard;
}

static void free_channel(dc_channel *channel)
{
    free(channel);
}

static dc_code dial(const dc_address *address, const dc_deadline *deadline, dc_channel **out,
                    dc_error *err)
{
    static const dc_channel_ops ops = {fill, send_once, is_readable, free_channel};
    *out = calloc(1, sizeof(brief_channel));
    if (!*out) return dc_fail_memory(err);
    **out = (dc_channel){&ops, "server"};
    return DC_OK;
}

static dc_status look_up(const char *answer, bool with_token, dc_error *err)
{
    static const dc_context ctx;
    const Hdfs__Token token = {DC_PB(token), .kind = (char[]){""}, .service = (char[]){""}};
    last_words = answer;
    dc_fs *fs;
    DC_TRY(dc_hdfs_new(&ctx, dc_slice_of("127.0.0.1"), NULL, dial, &fs, err));
    dc_cluster *cluster = &((dc_hdfs *)fs)->cluster;
    cluster->token = with_token ? &token : NULL;
    cluster->settings.connect_retries = 0;
    dc_file_info info;
    dc_code st = fs->ops->stat(fs, &ctx, "/", &info, err);
    dc_fs_free(fs);
    return st;
}

static void its_answer_is_the_cause(void **state)
{
    for (int with_token = 0; with_token < 2; with_token++) {
        dc_error err;
        assert_fails(look_up("HTTP/1.1 400", with_token, &err), DC_ERR_LIMIT, "announced");
        assert_non_null(strstr(err.hint, "Check the port"));
        assert_fails(look_up("", with_token, &err), DC_ERR_IO, "closed the connection");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(its_answer_is_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
