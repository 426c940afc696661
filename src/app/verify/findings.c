#include "app/verify/findings.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/readable.h"

enum {
    MAX_LINES = 20 /* of one kind */
};

static dc_status keep_line(dc_findings *findings, dc_finding_kind kind, const char *line,
                           dc_error *err)
{
    dc_buf *lines = &findings->lines[kind];
    size_t count = DC_BUF_COUNT(lines, const char *);
    for (size_t i = 0; i < count; i++)
        if (strcmp(DC_BUF_ITEMS(lines, const char *)[i], line) == 0) return DC_OK;
    findings->has_more[kind] |= count == MAX_LINES;
    if (count == MAX_LINES) return DC_OK;
    const char *kept = dc_arena_copy(&findings->arena, dc_slice_of(line));
    return kept ? dc_buf_append(lines, (const void *)&kept, sizeof kept, err) : dc_fail_memory(err);
}

dc_status dc_findings_add(dc_findings *findings, dc_finding_kind kind, dc_error *err,
                          const char *format, ...)
{
    char *raw;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&raw, format, arguments);
    va_end(arguments);
    if (size < 0) return dc_fail_memory(err);

    /* Names come from files and servers. */
    dc_buf line = {0};
    dc_code st = dc_append_readable(&line, (dc_slice){raw, (size_t)size}, true, err);
    if (st == DC_OK) st = keep_line(findings, kind, dc_buf_text(&line), err);
    dc_buf_release(&line);
    free(raw);
    return st;
}

void dc_findings_print(const dc_findings *findings, dc_finding_kind kind, FILE *out)
{
    const dc_buf *lines = &findings->lines[kind];
    for (size_t i = 0; i < DC_BUF_COUNT(lines, const char *); i++)
        fprintf(out, "%s\n", DC_BUF_ITEMS(lines, const char *)[i]);
    if (findings->has_more[kind]) fputs("and more like these\n", out);
}

void dc_findings_release(dc_findings *findings)
{
    for (size_t kind = 0; kind < DC_FINDING_KINDS; kind++) dc_buf_release(&findings->lines[kind]);
    dc_arena_release(&findings->arena);
}
