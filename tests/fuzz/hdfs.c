/* What the HDFS clients read from outside. The first byte picks the parser.
 *
 * For the native client the rest is what its servers say: each connection that it opens gets the
 * next piece, which follows a two-byte length. No socket is opened. */
#include <stdlib.h>

#include "fs/hdfs/client.h"
#include "fs/hdfs/hdfs.h"
#include "fs/webhdfs/reply.h"

enum {
    MAX_READ_BYTES = 5000,
    WRITTEN_BYTES = 1500,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const dc_context ctx;
static dc_cursor script;
static dc_error err;

typedef struct scripted_channel {
    dc_channel base;
    dc_slice left;
} scripted_channel;

/* A few bytes at a time, so that messages arrive in parts. */
static dc_status fill(dc_channel *channel, const dc_deadline *deadline, size_t wanted,
                      dc_error *failure)
{
    dc_slice *left = &((scripted_channel *)channel)->left;
    size_t count = DC_MIN(left->size, DC_MIN(wanted, 300));
    if (count == 0) return dc_fail(failure, DC_ERR_DISCONNECTED, "the script has ended");
    *left = (dc_slice){left->data + count, left->size - count};
    return dc_buf_append(&channel->input, left->data - count, count, failure);
}

static dc_status discard(dc_channel *channel, const dc_deadline *deadline, dc_slice bytes,
                         dc_error *failure)
{
    return DC_OK;
}

static bool is_readable(dc_channel *channel)
{
    return false;
}

static void free_channel(dc_channel *channel)
{
    free(channel);
}

static dc_status dial(const dc_address *address, const dc_deadline *deadline, dc_channel **out,
                      dc_error *failure)
{
    static const dc_channel_ops ops = {fill, discard, is_readable, free_channel};
    scripted_channel *channel = malloc(sizeof *channel);
    if (!channel) return dc_fail_memory(failure);
    size_t size = dc_cursor_be(&script, 2);
    *channel =
        (scripted_channel){{&ops, "script"}, dc_cursor_take(&script, DC_MIN(size, script.left))};
    *out = &channel->base;
    return DC_OK;
}

static dc_status use_namespace(dc_fs *fs, dc_arena *arena, dc_buf *entries)
{
    dc_file_info info;
    DC_TRY(fs->ops->make_folder(fs, &ctx, "/fuzz/a", &err));
    DC_TRY(fs->ops->stat(fs, &ctx, "/fuzz/a", &info, &err));
    DC_TRY(fs->ops->list(fs, &ctx, "/fuzz", arena, entries, &err));
    DC_TRY(fs->ops->rename(fs, &ctx, "/fuzz/a", "/fuzz/b", &err));
    return fs->ops->remove(fs, &ctx, "/fuzz/b", true, &err);
}

static dc_status read_file(dc_fs *fs, dc_arena *arena, dc_buf *unused)
{
    dc_input *input = NULL;
    DC_TRY(fs->ops->open(fs, &ctx, "/fuzz/file", &input, &err));
    size_t size = DC_MIN(input->size, MAX_READ_BYTES);
    char *bytes = malloc(size + 1);
    dc_code st = dc_input_read_at(input, input->size - size / 2, bytes, size / 2, &err);
    if (st == DC_OK) st = dc_input_read_at(input, 0, bytes, size, &err);
    free(bytes);
    dc_input_free(input);
    return st;
}

static dc_status write_file(dc_fs *fs, dc_arena *arena, dc_buf *unused)
{
    static const char bytes[WRITTEN_BYTES];
    dc_output *output = NULL;
    DC_TRY(fs->ops->create(fs, &ctx, "/fuzz/file", &output, &err));
    dc_code st = dc_output_write(output, bytes, sizeof bytes, &err);
    if (st == DC_OK) st = dc_output_finish(output, &err);
    dc_output_free(output);
    return st;
}

typedef dc_code client_use(dc_fs *fs, dc_arena *arena, dc_buf *buf);

static dc_status run_client(client_use *use, bool has_token, dc_arena *arena, dc_buf *buf)
{
    const Hdfs__Token token = {DC_PB(token), .kind = (char[]){""}, .service = (char[]){""}};
    dc_fs *fs = NULL;
    DC_TRY(dc_hdfs_new(&ctx, dc_slice_of("127.0.0.1"), NULL, dial, &fs, &err));
    dc_cluster *cluster = &((dc_hdfs *)fs)->cluster;
    cluster->token = has_token ? &token : NULL;
    cluster->settings.data_protection = DC_ANY_PROTECTION;
    cluster->settings.connect_retries = cluster->settings.read_retries = 1;
    cluster->settings.connect_pause_ms = cluster->settings.read_pause_ms = 0;
    dc_code st = use(fs, arena, buf);
    dc_fs_free(fs);
    return st;
}

/* The script cannot know our nonce, so the session is declared complete to reach its layer. */
static dc_status run_digest(dc_buf *buf)
{
    const dc_digest_login login = {"user", "password", "hdfs", "0"};
    dc_crypto *crypto = NULL;
    dc_sasl *sasl = NULL;
    DC_TRY(dc_crypto_new(&crypto, &err));
    dc_code st = dc_sasl_digest_new(crypto, &login, DC_ANY_PROTECTION, &sasl, &err);
    dc_slice challenge = dc_cursor_take(&script, dc_cursor_byte(&script));
    dc_slice rest = dc_cursor_take(&script, script.left);
    if (st == DC_OK) st = dc_sasl_step(sasl, challenge, buf, &err);
    if (st == DC_OK && dc_sasl_step(sasl, rest, buf, &err) != DC_OK) {
        sasl->complete = true;
        st = dc_sasl_unwrap(sasl, rest, buf, &err);
    }
    if (st != DC_OK) st = dc_crypto_unbase64(crypto, rest, buf, &err);
    dc_sasl_free(sasl);
    dc_crypto_free(crypto);
    return st;
}

static dc_status parse_web_reply(dc_slice body, long status, dc_arena *arena, dc_buf *entries)
{
    json_object *reply = NULL;
    dc_web_status file;
    bool answer = false;
    const char *after = "";
    DC_TRY(dc_web_parse_reply("script", status, body, &reply, &err));
    dc_code st = dc_web_parse_status(reply, &file, &err);
    if (st != DC_OK) st = dc_web_parse_boolean(reply, &answer, &err);
    if (st != DC_OK) st = dc_web_parse_listing(reply, &after, arena, entries, &err);
    json_object_put(reply);
    return st;
}

static dc_status parse_site(dc_slice xml)
{
    /* An include would open whatever file the input names. */
    if (memmem(xml.data, xml.size, "include", strlen("include")) || memchr(xml.data, 0, xml.size))
        return DC_OK;
    dc_site site = {0};
    dc_hadoop_settings settings;
    dc_code st = dc_site_parse(&site, "site.xml", xml, &err);
    if (st == DC_OK) st = dc_hadoop_settings_read(&site, &settings, &err);
    dc_site_release(&site);
    return st;
}

static dc_status parse_tokens(dc_slice bytes, dc_arena *arena, dc_buf *tokens)
{
    DC_TRY(dc_token_file_parse(bytes, arena, tokens, &err));
    for (size_t i = 0; i < DC_BUF_COUNT(tokens, Hdfs__Token); i++)
        (void)dc_arena_copy(arena, dc_token_owner(&DC_BUF_ITEMS(tokens, Hdfs__Token)[i]));
    return DC_OK;
}

static dc_status dispatch(unsigned choice, dc_slice rest, dc_arena *arena, dc_buf *buf)
{
    bool variant = choice & 8;
    switch (choice % 8) {
    case 0: return run_client(use_namespace, variant, arena, buf);
    case 1: return run_client(read_file, variant, arena, buf);
    case 2: return run_client(write_file, variant, arena, buf);
    case 3: return run_digest(buf);
    case 4: return parse_web_reply(rest, variant ? 403 : 200, arena, buf);
    case 5: return parse_site(rest);
    default: return parse_tokens(rest, arena, buf);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    dc_slice rest = {(const char *)data + 1, size - 1};
    dc_arena arena = {0};
    dc_buf buf = {0};
    script = dc_cursor_over(rest);
    dc_code st = dispatch(data[0], rest, &arena, &buf);
    if (st != DC_OK && err.code == DC_OK) abort();
    dc_arena_release(&arena);
    dc_buf_release(&buf);
    return 0;
}
