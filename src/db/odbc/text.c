/* Between our UTF-8 and ODBC's UTF-16. */
#include <errno.h>

#include "db/odbc/client.h"

static dc_status open_converter(const char *to, const char *from, iconv_t *out, dc_error *err)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) return dc_fail_errno(err, errno, "could not convert to %s", to);
    *out = converter;
    return DC_OK;
}

dc_status dc_odbc_open_converters(dc_odbc *odbc, dc_error *err)
{
    DC_TRY(open_converter("UTF-16LE", "UTF-8", &odbc->to_wide, err));
    return open_converter("UTF-8", "UTF-16LE", &odbc->from_wide, err);
}

/* Neither direction more than doubles a text. */
static dc_status convert(iconv_t converter, dc_slice text, dc_buf *out, dc_error *err)
{
    out->size = 0;
    DC_TRY(dc_buf_reserve(out, 2 * text.size + sizeof(SQLWCHAR), err));
    char *from = (char *)text.data, *to = out->data;
    size_t room = out->capacity;
    if (text.size > 0 && iconv(converter, &from, &text.size, &to, &room) == (size_t)-1)
        return dc_fail(err, DC_ERR_DATA, "the text is not valid Unicode");
    out->size = (size_t)(to - out->data);
    memset(to, 0, sizeof(SQLWCHAR));
    return DC_OK;
}

dc_status dc_odbc_widen(dc_odbc *odbc, dc_slice text, dc_error *err)
{
    return convert(odbc->to_wide, text, &odbc->wide, err);
}

dc_status dc_odbc_narrow(dc_odbc *odbc, const void *units, size_t bytes, dc_error *err)
{
    return convert(odbc->from_wide, (dc_slice){units, bytes}, &odbc->narrow, err);
}

const char *dc_odbc_text(dc_odbc *odbc, const SQLWCHAR *units, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && units[count]) count++;
    dc_error unused;
    bool valid = dc_odbc_narrow(odbc, units, count * sizeof *units, &unused) == DC_OK;
    return valid ? odbc->narrow.data : NULL;
}

dc_status dc_odbc_keep_name(dc_odbc *odbc, const SQLWCHAR *units, dc_arena *arena, const char **out,
                            dc_error *err)
{
    const char *name = dc_odbc_text(odbc, units, DC_ODBC_NAME_UNITS);
    if (!name) return dc_fail(err, DC_ERR_CORRUPT, "the driver gave a name that is not Unicode");
    *out = dc_arena_copy(arena, dc_slice_of(name));
    return *out ? DC_OK : dc_fail_memory(err);
}
