#include "app/text_file.h"

#include <errno.h>
#include <stdio.h>

static dc_status read_to_end(FILE *file, const char *what, size_t max_bytes, dc_buf *text,
                             dc_error *err)
{
    while (!feof(file)) {
        DC_TRY(dc_buf_reserve(text, BUFSIZ, err));
        text->size += fread(text->data + text->size, 1, BUFSIZ, file);
        if (ferror(file)) return dc_fail_errno(err, errno, "could not read %s", what);
        if (text->size > max_bytes)
            return dc_fail(err, DC_ERR_LIMIT, "%s is larger than %zu MiB", what, max_bytes >> 20);
    }
    return DC_OK;
}

dc_status dc_load_text(const char *path, const char *what, size_t max_bytes, dc_buf *text,
                       dc_error *err)
{
    if (strcmp(path, "-") == 0) return read_to_end(stdin, what, max_bytes, text, err);
    FILE *file = fopen(path, "rbe");
    if (!file) return dc_fail_errno(err, errno, "could not open %s", what);
    dc_code st = read_to_end(file, what, max_bytes, text, err);
    (void)fclose(file);
    return st;
}
