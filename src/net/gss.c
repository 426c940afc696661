/* GSS-API security contexts over a Kerberos login. */
#include <stdio.h>
#include <stdlib.h>

#include "net/kerberos_login.h"

struct dc_gss {
    dc_kerberos *login;
    const dc_kerberos_api *api;
    gss_cred_id_t credential;
    gss_name_t server;
    gss_ctx_id_t context;
    char server_name[2 * DC_PRINCIPAL_SIZE];
};

static dc_status fail_gss(const dc_gss *gss, dc_code code, OM_uint32 major, OM_uint32 minor,
                          dc_error *err)
{
    OM_uint32 ignored = 0;
    OM_uint32 more = 0;
    gss_buffer_desc cause = {0};
    /* Kerberos's own code says more than GSS-API's, unless it only stands for "no detail". */
    bool detailed =
        minor != 0 && GSS_ROUTINE_ERROR(major) != GSS_S_CREDENTIALS_EXPIRED && GSS_ERROR(major);
    gss->api->gss_display_status(&ignored, detailed ? minor : major,
                                 detailed ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more,
                                 &cause);
    if ((krb5_error_code)minor == KRB5_KDC_UNREACH) code = DC_ERR_TRANSIENT;
    dc_error_set(err, code, "Kerberos failed between \"%s\" and \"%s\": %.*s", gss->login->name,
                 gss->server_name, (int)cause.length, cause.value ? (char *)cause.value : "");
    gss->api->gss_release_buffer(&ignored, &cause);
    if (code == DC_ERR_DENIED && !gss->login->keytab_path)
        return dc_error_hint(err,
                             "If the ticket has expired, run kinit, or give the job a keytab.");
    return dc_failure(code);
}

/* An empty realm lets the KDC refer us to the right one. */
static void qualify_server(dc_gss *gss, const char *principal)
{
    char **realms = NULL;
    const char *slash = strchr(principal, '/');
    if (strchr(principal, '@') || !slash ||
        gss->api->krb5_get_host_realm(gss->login->library, slash + 1, &realms) != 0) {
        (void)snprintf(gss->server_name, sizeof gss->server_name, "%s", principal);
        return;
    }
    (void)snprintf(gss->server_name, sizeof gss->server_name, "%s@%s", principal,
                   realms[0] ? realms[0] : "");
    gss->api->krb5_free_host_realm(gss->login->library, realms);
}

dc_status dc_gss_new(dc_kerberos *login, const char *server_principal, dc_gss **out, dc_error *err)
{
    dc_gss *gss = calloc(1, sizeof *gss);
    if (!gss) return dc_fail_memory(err);
    *gss = (dc_gss){.login = login, .api = &login->api};
    pthread_mutex_lock(&login->lock);
    qualify_server(gss, server_principal);
    pthread_mutex_unlock(&login->lock);

    /* GSS_KRB5_NT_PRINCIPAL_NAME (RFC 1964), which unlike a host-based name is taken as it is. */
    gss_OID_desc name_type = {10, (char[]){"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01"}};
    gss_buffer_desc name = {strlen(gss->server_name), gss->server_name};
    OM_uint32 minor = 0;
    OM_uint32 major = gss->api->gss_import_name(&minor, &name, &name_type, &gss->server);
    if (GSS_ERROR(major)) {
        dc_code st = fail_gss(gss, DC_ERR_CONFIG, major, minor, err);
        dc_gss_free(gss);
        return st;
    }
    *out = gss;
    return DC_OK;
}

/* Appends and releases what the library made. */
static dc_status keep_output(const dc_gss *gss, dc_code st, gss_buffer_desc *made, dc_buf *out,
                             dc_error *err)
{
    OM_uint32 ignored = 0;
    if (st == DC_OK) st = dc_buf_append(out, made->value, made->length, err);
    gss->api->gss_release_buffer(&ignored, made);
    return st;
}

static dc_status step_locked(dc_gss *gss, dc_slice token, dc_buf *out, bool *established,
                             dc_error *err)
{
    OM_uint32 minor = 0;
    OM_uint32 major = 0;
    if (!gss->credential) {
        DC_TRY(dc_kerberos_refresh(gss->login, err));
        major =
            gss->api->gss_krb5_import_cred(&minor, gss->login->cache, NULL, NULL, &gss->credential);
        if (GSS_ERROR(major)) return fail_gss(gss, DC_ERR_DENIED, major, minor, err);
    }
    gss_buffer_desc input = {token.size, (void *)token.data};
    gss_buffer_desc made = {0};
    major = gss->api->gss_init_sec_context(
        &minor, gss->credential, &gss->context, gss->server, GSS_C_NO_OID,
        GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG, 0,
        GSS_C_NO_CHANNEL_BINDINGS, &input, NULL, &made, NULL, NULL);
    *established = major == GSS_S_COMPLETE;
    dc_code st = GSS_ERROR(major) ? fail_gss(gss, DC_ERR_DENIED, major, minor, err) : DC_OK;
    return keep_output(gss, st, &made, out, err);
}

dc_status dc_gss_step(dc_gss *gss, dc_slice token, dc_buf *out, bool *established, dc_error *err)
{
    pthread_mutex_lock(&gss->login->lock);
    dc_code st = step_locked(gss, token, out, established, err);
    pthread_mutex_unlock(&gss->login->lock);
    return st;
}

dc_status dc_gss_wrap(dc_gss *gss, dc_slice plain, bool sealed, dc_buf *out, dc_error *err)
{
    gss_buffer_desc input = {plain.size, (void *)plain.data};
    gss_buffer_desc made = {0};
    OM_uint32 minor = 0;
    int was_sealed = 0;
    OM_uint32 major = gss->api->gss_wrap(&minor, gss->context, sealed, GSS_C_QOP_DEFAULT, &input,
                                         &was_sealed, &made);
    /* A context that has expired is cured by a new connection. */
    dc_code st =
        major == GSS_S_COMPLETE ? DC_OK : fail_gss(gss, DC_ERR_DISCONNECTED, major, minor, err);
    if (st == DC_OK && sealed && !was_sealed)
        st = dc_fail(err, DC_ERR_UNSUPPORTED, "this Kerberos ticket cannot encrypt");
    return keep_output(gss, st, &made, out, err);
}

dc_status dc_gss_unwrap(dc_gss *gss, dc_slice wrapped, bool sealed, dc_buf *out, dc_error *err)
{
    gss_buffer_desc input = {wrapped.size, (void *)wrapped.data};
    gss_buffer_desc made = {0};
    OM_uint32 minor = 0;
    int was_sealed = 0;
    OM_uint32 major = gss->api->gss_unwrap(&minor, gss->context, &input, &made, &was_sealed, NULL);
    dc_code st =
        major == GSS_S_COMPLETE ? DC_OK : fail_gss(gss, DC_ERR_DISCONNECTED, major, minor, err);
    if (st == DC_OK && sealed && !was_sealed)
        st = dc_fail(err, DC_ERR_CORRUPT, "the server agreed on privacy, but sent plain text");
    return keep_output(gss, st, &made, out, err);
}

void dc_gss_free(dc_gss *gss)
{
    if (!gss) return;
    OM_uint32 ignored = 0;
    if (gss->context) gss->api->gss_delete_sec_context(&ignored, &gss->context, GSS_C_NO_BUFFER);
    if (gss->server) gss->api->gss_release_name(&ignored, &gss->server);
    if (gss->credential) gss->api->gss_release_cred(&ignored, &gss->credential);
    free(gss);
}
