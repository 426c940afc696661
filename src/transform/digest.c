/* dx_digest. */
#include <ctype.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include "transform/internal.h"

typedef enum algorithm {
    MD5,
    SHA1,
    SHA256,
    HMAC_SHA256,
} algorithm;

typedef struct digest_settings {
    int algorithm;
    int in_capitals;
    SHA2_CTX inner, outer; /* of an HMAC, once they have taken in the key */
} digest_settings;

/* RFC 2104. libmd has no HMAC, and a file job loads no library that has. */
static void start_keyed(SHA2_CTX *hash, dc_slice key, uint8_t pad)
{
    uint8_t block[SHA256_BLOCK_LENGTH] = {0};
    if (key.size > sizeof block) {
        SHA256Init(hash);
        SHA256Update(hash, (const uint8_t *)key.data, key.size);
        SHA256Final(block, hash);
    } else {
        memcpy(block, key.data, key.size);
    }
    for (size_t i = 0; i < sizeof block; i++) block[i] ^= pad;
    SHA256Init(hash);
    SHA256Update(hash, block, sizeof block);
}

static void take_hmac(const digest_settings *settings, dc_slice text, char *hex)
{
    uint8_t inner[SHA256_DIGEST_LENGTH];
    SHA2_CTX hash = settings->inner;
    SHA256Update(&hash, (const uint8_t *)text.data, text.size);
    SHA256Final(inner, &hash);
    hash = settings->outer;
    SHA256Update(&hash, inner, sizeof inner);
    SHA256End(&hash, hex);
}

static dc_status read_key(const char *key, digest_settings *settings, dc_error *err)
{
    if (settings->algorithm != HMAC_SHA256)
        return key ? dc_fail(err, DC_ERR_CONFIG, "only hmac-sha256 takes a \"secretKey\"") : DC_OK;
    if (!key || !*key)
        return dc_fail(err, DC_ERR_CONFIG, "hmac-sha256 needs a \"secretKey\" beside \"paras\"");
    start_keyed(&settings->inner, dc_slice_of(key), 0x36);
    start_keyed(&settings->outer, dc_slice_of(key), 0x5C);
    return DC_OK;
}

static dc_status read_digest(dc_transformer *transformer, const dc_strings *paras, dc_arena *arena,
                             dc_error *err)
{
    static const char *const names[] = {"md5", "sha1", "sha256", "hmac-sha256", NULL};
    static const char *const cases[] = {"toLowerCase", "toUpperCase", NULL};
    digest_settings *settings = dc_arena_alloc(arena, 1, sizeof *settings);
    if (!settings) return dc_fail_memory(err);
    transformer->settings = settings;
    DC_TRY(dc_para_choice("digest", paras->items[0], names, &settings->algorithm, err));
    DC_TRY(dc_para_choice("letter case", paras->items[1], cases, &settings->in_capitals, err));
    return read_key(transformer->secret_key, settings, err);
}

static dc_status digest(dc_transform *transform, size_t row, dc_slice text, dc_buf *out,
                        dc_error *err)
{
    const digest_settings *settings = transform->transformer->settings;
    const uint8_t *bytes = (const uint8_t *)text.data;
    char hex[SHA256_DIGEST_STRING_LENGTH];
    switch ((algorithm)settings->algorithm) {
    case MD5: MD5Data(bytes, text.size, hex); break;
    case SHA1: SHA1Data(bytes, text.size, hex); break;
    case SHA256: SHA256Data(bytes, text.size, hex); break;
    case HMAC_SHA256: take_hmac(settings, text, hex); break;
    }
    for (char *c = hex; settings->in_capitals && *c; c++) *c = (char)toupper(*c);
    return dc_buf_append_text(out, hex, err);
}

const dc_transformer_kind dc_digest_transformer = {
    .name = "dx_digest",
    .usage = "md5, sha1, sha256 or hmac-sha256, then toUpperCase or toLowerCase",
    .min_paras = 2,
    .max_paras = 2,
    .takes_key = true,
    .read = read_digest,
    .edit = digest,
    .edits_null = true,
    .conceals = true,
};
