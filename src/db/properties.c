#include "db/properties.h"

#include <stdlib.h>
#include <strings.h>

const char *dc_db_url_property(const dc_db_url *url, const char *key)
{
    for (size_t i = url->property_count; i-- > 0;)
        if (strcasecmp(url->properties[i].key, key) == 0) return url->properties[i].value;
    return NULL;
}

const char *dc_db_url_either_property(const dc_db_url *url, const char *key, const char *alias)
{
    const char *value = dc_db_url_property(url, key);
    return value ? value : dc_db_url_property(url, alias);
}

bool dc_db_word_is_among(const char *word, const char *const *words)
{
    for (; word && *words; words++)
        if (strcasecmp(word, *words) == 0) return true;
    return false;
}

dc_status dc_db_property_flag(const dc_db_url *url, const char *key, bool *out, dc_error *err)
{
    static const char *const yes[] = {"true", "yes", "on", "1", "", NULL};
    static const char *const no[] = {"false", "no", "off", "0", NULL};
    const char *value = dc_db_url_property(url, key);
    if (!value) return DC_OK;
    *out = dc_db_word_is_among(value, yes);
    if (*out || dc_db_word_is_among(value, no)) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "the URL property %s must be true or false", key);
}

dc_status dc_db_property_count(const dc_db_url *url, const char *key, int *out, dc_error *err)
{
    const char *value = dc_db_url_property(url, key);
    if (!value) return DC_OK;
    char *end;
    long long number = strtoll(value, &end, 10);
    if (end == value || *end || number < 0 || number > INT32_MAX)
        return dc_fail(err, DC_ERR_CONFIG, "the URL property %s must be a whole number", key);
    *out = (int)number;
    return DC_OK;
}

static bool is_about_security(const char *key)
{
    static const char *const marks[] = {
        "ssl",      "tls",    "cert",  "trust",          "crypt",    "checksum",
        "keystore", "wallet", "proxy", "authentication", "security", "accesstoken"};
    for (size_t i = 0; i < DC_COUNT(marks); i++)
        if (strcasestr(key, marks[i])) return true;
    return false;
}

dc_status dc_db_refuse_unknown_security(const dc_db_url *url, const char *const *understood,
                                        const char *hint, dc_error *err)
{
    for (size_t i = 0; i < url->property_count; i++) {
        const dc_db_property *property = &url->properties[i];
        if (!is_about_security(property->key) || dc_db_word_is_among(property->key, understood) ||
            strcasecmp(property->value, "false") == 0)
            continue;
        dc_error_set(err, DC_ERR_UNSUPPORTED, "the URL property %s is not supported",
                     property->key);
        return dc_error_hint(err, "%s", hint);
    }
    return DC_OK;
}
