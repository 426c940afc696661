#include "fs/webhdfs/client.h"

#include <stdio.h>
#include <strings.h>

enum {
    MAX_REPLY_BYTES = 16 << 20,
    REDIRECT = 307,
    UNAUTHORISED = 401,
};

static dc_status add_parameter(const dc_webhdfs *web, const char *key, const char *value,
                               dc_buf *url, dc_error *err)
{
    if (!value) return DC_OK;
    DC_TRY(dc_buf_printf(url, err, "&%s=", key));
    return dc_http_escape(web->http, dc_slice_of(value), url, err);
}

static dc_status add_token(const dc_webhdfs *web, dc_buf *url, dc_error *err)
{
    dc_buf bytes = {0};
    dc_buf text = {0};
    dc_code st = dc_token_serialise(web->cluster.token, &bytes, err);
    if (st == DC_OK) st = dc_crypto_base64(web->crypto, dc_buf_slice(&bytes), &text, err);
    /* DataNodes take only the alphabet for URLs, with no padding. */
    text.size = strcspn(dc_buf_text(&text), "=");
    for (char *at = text.data; at && (at = strpbrk(at, "+/"));) *at = *at == '+' ? '-' : '_';
    if (st == DC_OK) st = add_parameter(web, "delegation", dc_buf_text(&text), url, err);
    dc_buf_release(&bytes);
    dc_buf_release(&text);
    return st;
}

static dc_status add_identity(const dc_webhdfs *web, bool by_kerberos, dc_buf *url, dc_error *err)
{
    const dc_cluster *cluster = &web->cluster;
    if (cluster->token) return add_token(web, url, err);
    DC_TRY(add_parameter(web, "doas", cluster->proxied_user, url, err));
    if (by_kerberos) return DC_OK;
    dc_slice user = dc_slice_of(cluster->user);
    if (cluster->kerberos) user.size = strcspn(user.data, "/@");
    DC_TRY(dc_buf_append_text(url, "&user.name=", err));
    return dc_http_escape(web->http, user, url, err);
}

static dc_status make_url(const dc_web_request *request, const dc_address *server, bool by_kerberos,
                          dc_buf *url, dc_error *err)
{
    const dc_webhdfs *web = request->web;
    char address[DC_ADDRESS_SIZE];
    DC_TRY(dc_buf_printf(url, err, "%s%s/webhdfs/v1", web->prefix,
                         dc_address_format(server, address)));
    for (const char *at = request->path; *at == '/';) {
        dc_slice name = {at + 1, strcspn(at + 1, "/")};
        DC_TRY(dc_buf_append_text(url, "/", err));
        DC_TRY(dc_http_escape(web->http, name, url, err));
        at = name.data + name.size;
    }
    DC_TRY(dc_buf_printf(url, err, "?%s", request->query));
    DC_TRY(add_parameter(web, request->key, request->value, url, err));
    return add_identity(web, by_kerberos, url, err);
}

/* The token is ours and not libcurl's, which knows only the process's default login. */
static dc_status make_authorisation(const dc_webhdfs *web, const char *host, dc_web_call *call,
                                    dc_buf *header, dc_error *err)
{
    char principal[DC_PRINCIPAL_SIZE];
    dc_kerberos_expand_host("HTTP/_HOST", host, principal);
    DC_TRY(dc_gss_new(web->cluster.kerberos, principal, &call->gss, err));
    dc_buf token = {0};
    bool established = false;
    dc_code st = dc_gss_step(call->gss, dc_slice_of(""), &token, &established, err);
    if (st == DC_OK) st = dc_buf_append_text(header, "Authorization: Negotiate ", err);
    if (st == DC_OK) st = dc_crypto_base64(web->crypto, dc_buf_slice(&token), header, err);
    dc_buf_release(&token);
    return st;
}

static dc_status check_proof(const dc_webhdfs *web, dc_web_call *call, dc_error *err)
{
    const char *proof = call->reply.negotiate;
    dc_buf token = {0};
    dc_buf unused = {0};
    bool established = false;
    dc_code st = DC_OK;
    if (proof && *proof) {
        st = dc_crypto_unbase64(web->crypto, dc_slice_of(proof), &token, err);
        if (st == DC_OK)
            st = dc_gss_step(call->gss, dc_buf_slice(&token), &unused, &established, err);
    }
    dc_buf_release(&token);
    dc_buf_release(&unused);
    if (st != DC_OK || established) return st;
    dc_error_set(err, DC_ERR_DENIED, "the job asks for Kerberos, but %s did not prove who it is",
                 dc_http_peer(call->http));
    return dc_error_hint(err, "If this cluster has no Kerberos, turn it off, or set "
                              "ipc.client.fallback-to-simple-auth-allowed to true.");
}

/* Replaces the call. Kerberos is used with `kerberos_host`, unless that is NULL. */
static dc_status launch(const dc_web_request *request, const char *url, const char *kerberos_host,
                        bool has_body, dc_web_call *call, dc_error *err)
{
    const dc_webhdfs *web = request->web;
    dc_web_call next = {0};
    dc_buf header = {0};
    dc_code st =
        kerberos_host ? make_authorisation(web, kerberos_host, &next, &header, err) : DC_OK;
    const dc_http_request plain = {request->method, url,
                                   kerberos_host ? dc_buf_text(&header) : NULL, has_body,
                                   web->cluster.settings.connect_timeout_ms};
    if (st == DC_OK) st = dc_http_start(web->http, &plain, &next.http, err);
    dc_buf_release(&header);
    dc_web_end(call);
    *call = next;
    return st;
}

static dc_status take_json(const dc_web_request *request, dc_web_call *call, json_object **out,
                           dc_error *err)
{
    dc_deadline deadline = dc_web_deadline(request);
    dc_slice body;
    DC_TRY(dc_http_take_rest(call->http, &deadline, MAX_REPLY_BYTES, &body, err));
    return dc_web_parse_reply(dc_http_peer(call->http), call->reply.status, body, out, err);
}

dc_status dc_web_await(const dc_web_request *request, dc_web_call *call, dc_error *err)
{
    dc_deadline deadline =
        dc_deadline_in(request->ctx, request->web->cluster.settings.call_timeout_ms);
    DC_TRY(dc_http_await(call->http, &deadline, &call->reply, err));
    bool is_redirect = call->reply.status == REDIRECT && call->reply.location;
    if (!is_redirect) call->reply.location = NULL;
    json_object *none = NULL;
    if (call->reply.status / 100 != 2 && !is_redirect) return take_json(request, call, &none, err);
    return call->gss ? check_proof(request->web, call, err) : DC_OK;
}

typedef struct attempt {
    const dc_web_request *request;
    dc_web_call *call;
    json_object **reply; /* NULL to leave the body */
} attempt;

static dc_status ask_once(const attempt *self, const dc_address *server, bool by_kerberos,
                          dc_error *err)
{
    dc_buf url = {0};
    dc_code st = make_url(self->request, server, by_kerberos, &url, err);
    if (st == DC_OK)
        st = launch(self->request, dc_buf_text(&url), by_kerberos ? server->host : NULL, false,
                    self->call, err);
    dc_buf_release(&url);
    if (st != DC_OK) return st;
    st = dc_web_await(self->request, self->call, err);
    if (st == DC_ERR_CONFIG && self->call->reply.status == 0)
        return dc_cluster_fail_unknown_host(&self->request->web->cluster, err);
    return st == DC_OK && self->reply ? take_json(self->request, self->call, self->reply, err) : st;
}

static dc_code attempt_call(void *user, size_t namenode, int earlier, dc_error *err)
{
    const attempt *self = user;
    dc_webhdfs *web = self->request->web;
    const dc_address *server = &web->cluster.namenodes[namenode];
    bool by_kerberos = web->wants_kerberos;
    dc_code st = ask_once(self, server, by_kerberos, err);
    if (by_kerberos || !web->cluster.kerberos || self->call->reply.status != UNAUTHORISED)
        return st;
    web->wants_kerberos = true;
    return ask_once(self, server, true, err);
}

dc_status dc_web_start(const dc_web_request *request, dc_web_call *call, dc_error *err)
{
    attempt self = {request, call};
    return dc_cluster_call(&request->web->cluster, request->ctx, attempt_call, &self, err);
}

dc_status dc_web_ask(const dc_web_request *request, json_object **out, dc_error *err)
{
    dc_web_call call = {0};
    attempt self = {request, &call, out};
    *out = NULL;
    dc_code st = dc_cluster_call(&request->web->cluster, request->ctx, attempt_call, &self, err);
    dc_web_end(&call);
    return st;
}

dc_status dc_web_stat(dc_webhdfs *web, const dc_context *ctx, const char *path, dc_web_status *out,
                      dc_error *err)
{
    json_object *reply = NULL;
    DC_TRY(dc_web_ask(&(dc_web_request){web, ctx, "GET", path, "op=GETFILESTATUS"}, &reply, err));
    dc_code st = dc_web_parse_status(reply, out, err);
    json_object_put(reply);
    return st;
}

/* The location can hold a delegation token, so no message quotes it. */
static dc_status find_target(const dc_webhdfs *web, const dc_web_call *call, dc_address *target,
                             bool *is_same_server, dc_error *err)
{
    const char *location = call->reply.location;
    const char *peer = dc_http_peer(call->http);
    size_t start = strlen(web->prefix);
    if (location && strncasecmp(location, web->prefix, start) == 0) {
        dc_slice authority = {location + start, strcspn(location + start, "/?")};
        *is_same_server = dc_slice_equal(authority, dc_slice_of(peer));
        if (dc_address_parse(authority, 1, target, err) == DC_OK) return DC_OK;
    }
    return dc_fail(err, DC_ERR_IO, "%s did not redirect to a DataNode at an %s URL", peer,
                   web->prefix);
}

dc_status dc_web_follow(const dc_web_request *request, bool has_body, dc_web_call *call,
                        char host[DC_HOST_SIZE], dc_error *err)
{
    dc_address target;
    bool is_same_server = false;
    dc_deadline deadline = dc_web_deadline(request);
    dc_slice unused;
    DC_TRY(find_target(request->web, call, &target, &is_same_server, err));
    /* Reading to the end keeps the connection for the next call. */
    DC_TRY(dc_http_take_rest(call->http, &deadline, MAX_REPLY_BYTES, &unused, err));
    memcpy(host, target.host, DC_HOST_SIZE);

    /* HttpFS redirects to itself, and asks again who we are. */
    bool by_kerberos = is_same_server && request->web->wants_kerberos;
    DC_TRY(launch(request, call->reply.location, by_kerberos ? host : NULL, has_body, call, err));
    bool answered = !has_body;
    dc_code st =
        has_body ? dc_http_send(call->http, &deadline, dc_slice_of(""), &answered, err) : DC_OK;
    if (st == DC_OK && answered) st = dc_web_await(request, call, err);
    if (st == DC_OK && answered && (has_body || call->reply.location))
        return dc_fail(err, DC_ERR_CORRUPT, "%s answered out of turn", dc_http_peer(call->http));
    if (st != DC_ERR_CONFIG || call->reply.status != 0) return st;
    dc_error_set_hint(err, "This host must be able to look up the DataNodes' names.");
    return err->code = DC_ERR_DISCONNECTED;
}

dc_status dc_web_avoid(dc_web_request *request, int next, const char *host, dc_error *err)
{
    /* Only on every other try, since that host may be the only one. */
    request->key = "excludedatanodes";
    request->value = next % 2 == 1 && *host ? host : NULL;
    int64_t pause_ms = request->web->cluster.settings.read_pause_ms / DC_WEB_DATANODE_TRIES;
    return dc_context_sleep(request->ctx, (next - 1) * pause_ms, err);
}

void dc_web_end(dc_web_call *call)
{
    dc_http_end(call->http);
    dc_gss_free(call->gss);
    *call = (dc_web_call){0};
}
