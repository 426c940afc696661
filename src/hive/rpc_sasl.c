/* Thrift's SASL transport: each message is a status byte, a length and a payload. */
#include "base/cursor.h"
#include "hive/rpc.h"

typedef enum sasl_status {
    SASL_START = 1,
    SASL_OK,
    SASL_BAD,
    SASL_ERROR,
    SASL_COMPLETE,
} sasl_status;

enum {
    MAX_PAYLOAD_BYTES = 1 << 20,
    QUOTED_BYTES = 300,
};

typedef struct exchange {
    dc_channel *channel;
    const dc_deadline *deadline;
    dc_sasl *sasl;
    dc_buf response;
} exchange;

static dc_status send_message(exchange *x, sasl_status status, dc_slice payload, dc_error *err)
{
    char head[5] = {(char)status};
    dc_store_be(head + 1, payload.size, 4);
    DC_TRY(dc_channel_send(x->channel, x->deadline, (dc_slice){head, sizeof head}, err));
    return dc_channel_send(x->channel, x->deadline, payload, err);
}

static dc_status take_message(exchange *x, bool *complete, dc_slice *payload, dc_error *err)
{
    dc_slice head;
    DC_TRY(dc_channel_take(x->channel, x->deadline, 1, &head, err));
    uint8_t status = (uint8_t)head.data[0];
    if (status < SASL_OK || status > SASL_COMPLETE)
        return dc_fail(err, DC_ERR_CORRUPT, "the server does not speak SASL");
    DC_TRY(dc_channel_take_frame(x->channel, x->deadline, MAX_PAYLOAD_BYTES, payload, err));
    *complete = status == SASL_COMPLETE;
    if (status == SASL_OK || status == SASL_COMPLETE) return DC_OK;
    dc_error_set(err, DC_ERR_DENIED, "the metastore refused the login: %.*s",
                 (int)DC_MIN(payload->size, (size_t)QUOTED_BYTES), payload->data);
    return dc_error_hint(err,
                         "Check hive.metastore.kerberos.principal in \"hadoopConfig\", or that a "
                         "delegation token has not expired.");
}

static dc_status negotiate(exchange *x, bool by_token, dc_error *err)
{
    dc_slice challenge = {"", 0};
    DC_TRY(by_token ? dc_buf_reserve(&x->response, 1, err) /* the server speaks first */
                    : dc_sasl_step(x->sasl, challenge, &x->response, err));
    DC_TRY(send_message(x, SASL_START, dc_slice_of(by_token ? "DIGEST-MD5" : "GSSAPI"), err));
    for (bool complete = false; !complete;) {
        bool answered = x->sasl->complete;
        DC_TRY(
            send_message(x, answered ? SASL_COMPLETE : SASL_OK, dc_buf_slice(&x->response), err));
        DC_TRY(take_message(x, &complete, &challenge, err));
        if (!answered) DC_TRY(dc_sasl_step(x->sasl, challenge, &x->response, err));
        if (complete ? !x->sasl->complete : answered)
            return dc_fail(err, DC_ERR_DENIED, "the metastore did not prove who it is");
    }
    return DC_OK;
}

static dc_status start_with_token(const dc_metastore_settings *settings, dc_sasl **out,
                                  dc_error *err)
{
    dc_buf user = {0};
    dc_buf password = {0};
    dc_code st = dc_crypto_base64(settings->crypto, settings->token_identifier, &user, err);
    if (st == DC_OK)
        st = dc_crypto_base64(settings->crypto, settings->token_password, &password, err);
    /* Hive names no service, which Java prints as "null". */
    dc_digest_login login = {dc_buf_text(&user), dc_buf_text(&password), "null", "default"};
    if (st == DC_OK)
        st = dc_sasl_digest_new(settings->crypto, &login, settings->protections, out, err);
    dc_buf_release(&user);
    dc_buf_release(&password);
    return st;
}

dc_status dc_metastore_log_in(const dc_metastore_settings *settings, const char *host,
                              const dc_deadline *deadline, dc_channel **channel, dc_error *err)
{
    char principal[DC_PRINCIPAL_SIZE];
    dc_kerberos_expand_host(settings->principal, host, principal);
    exchange x = {.channel = *channel, .deadline = deadline};
    bool by_token = !settings->kerberos;
    dc_code st = by_token ? start_with_token(settings, &x.sasl, err)
                          : dc_sasl_gssapi_new(settings->kerberos, principal, settings->protections,
                                               &x.sasl, err);
    if (st == DC_OK) st = negotiate(&x, by_token, err);
    if (st == DC_OK) st = dc_channel_protect(channel, &x.sasl, &dc_sasl_length_framing, err);
    if (st == DC_ERR_DISCONNECTED || st == DC_ERR_CORRUPT)
        dc_error_set_hint(err, "If the metastore does not use Kerberos, set "
                               "hive.metastore.sasl.enabled to false in \"hadoopConfig\".");
    dc_sasl_free(x.sasl);
    dc_buf_release(&x.response);
    return st;
}
