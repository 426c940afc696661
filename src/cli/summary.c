#include "cli/summary.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_count(const json_object *object, const char *key, FILE *out)
{
    int64_t count = dc_json_int(object, key);
    if (count > 0) fprintf(out, ", %" PRId64 " %s", count, key);
}

static bool is_worth_a_line(const json_object *column)
{
    return dc_json_text(column, "sum") || dc_json_int(column, "rounded") > 0 ||
           dc_json_int(column, "changed") > 0;
}

static void print_columns(json_object *columns, FILE *out)
{
    int name_width = 0;
    int type_width = 0;
    for (size_t i = 0; i < dc_json_count(columns); i++) {
        const json_object *column = dc_json_item(columns, i);
        if (!is_worth_a_line(column)) continue;
        name_width = DC_MAX(name_width, json_object_get_string_len(dc_json_member(column, "name")));
        type_width = DC_MAX(type_width, json_object_get_string_len(dc_json_member(column, "type")));
    }

    for (size_t i = 0; i < dc_json_count(columns); i++) {
        const json_object *column = dc_json_item(columns, i);
        if (!is_worth_a_line(column)) continue;
        const char *sum = dc_json_text(column, "sum");
        fprintf(out, "  %-*s  %-*s  %s%s", name_width, dc_json_text(column, "name"), type_width,
                dc_json_text(column, "type"), sum ? "total " : "not all exact", sum ? sum : "");
        print_count(column, "rounded", out);
        print_count(column, "changed", out);
        fputc('\n', out);
    }
}

/* Plain inserts say nothing that the count of rows has not. */
static void print_server_counts(json_object *counts, FILE *out)
{
    static const char *const keys[] = {"updated", "upserted", "ignored", "uncounted"};
    int64_t others = 0;
    for (size_t i = 0; i < DC_COUNT(keys); i++) others += dc_json_int(counts, keys[i]);
    if (others == 0) return;
    fprintf(out, "  by the server's count: %" PRId64 " inserted", dc_json_int(counts, "inserted"));
    for (size_t i = 0; i < DC_COUNT(keys); i++) print_count(counts, keys[i], out);
    fputc('\n', out);
}

void dc_summary_print(json_object *receipt, FILE *out)
{
    if (strcmp(dc_json_text(receipt, "status"), "dry_run") == 0) {
        fputs("dry run: the job is sound, and nothing was copied\n", out);
        return;
    }
    const json_object *rows = dc_json_member(receipt, "rows");
    int64_t written = dc_json_int(rows, "written");
    int64_t files = (int64_t)dc_json_count(dc_json_member(receipt, "files"));
    if (dc_json_member(receipt, "recovered")) fputs("an earlier run of this job had ", out);
    fprintf(out, "copied %" PRId64 " row%s", written, plural(written));
    if (files > 0) fprintf(out, " to %" PRId64 " file%s", files, plural(files));
    if (!dc_json_member(receipt, "recovered"))
        fprintf(out, " in %s s", json_object_get_string(dc_json_member(receipt, "seconds")));
    if (dc_json_int(rows, "read") != written) print_count(rows, "read", out);
    print_count(rows, "dirty", out);
    print_count(rows, "filtered", out);
    fputc('\n', out);
    if (dc_json_member(receipt, "readAtDifferentTimes"))
        fputs("  the parts of the source were read at different times\n", out);
    print_server_counts(dc_json_member(receipt, "server"), out);
    print_columns(dc_json_member(receipt, "columns"), out);
}

void dc_summary_log(json_object *receipt, const dc_context *ctx)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return;
    dc_summary_print(receipt, out);
    if (fclose(out) == 0 && size > 0) dc_info(ctx, "%.*s", (int)size - 1, text);
    free(text);
}
