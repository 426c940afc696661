/* Table names and statements, as jobs write them. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "plugins/db/endpoint.h"

static dc_slice trim(dc_slice text)
{
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1])) text.size--;
    while (text.size > 0 && isspace((unsigned char)text.data[0]))
        text = (dc_slice){text.data + 1, text.size - 1};
    return text;
}

static bool ends_with(dc_slice text, dc_slice end)
{
    return text.size >= end.size &&
           memcmp(text.data + text.size - end.size, end.data, end.size) == 0;
}

const char *dc_db_skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        const char *end = strncmp(at, "--", 2) == 0   ? "\n"
                          : strncmp(at, "/*", 2) == 0 ? "*/"
                                                      : NULL;
        const char *found = end ? strstr(at + 2, end) : NULL;
        if (!found) return end && *end == '\n' ? at + strlen(at) : at;
        at = found + strlen(end);
    }
}

/* If anything after the semicolon could end a string, a name or a comment, it may be inside one. */
static dc_slice drop_last_comments(const char *sql)
{
    const char *end = strrchr(sql, ';');
    if (!end || *dc_db_skip_blanks(end + 1) || strpbrk(end, "'\"`$]")) return dc_slice_of(sql);
    const char *opened = strstr(end, "/*"), *closed = strstr(end, "*/");
    if (closed && (!opened || closed < opened)) return dc_slice_of(sql);
    return (dc_slice){sql, (size_t)(end - sql)};
}

const char *dc_db_trim_condition(const char *sql, dc_arena *arena)
{
    dc_slice text = trim(drop_last_comments(sql));
    dc_slice full_width = dc_slice_of("；");
    while (ends_with(text, dc_slice_of(";")) || ends_with(text, full_width)) {
        text.size -= text.data[text.size - 1] == ';' ? 1 : full_width.size;
        text = trim(text);
    }
    return dc_arena_copy(arena, text);
}

static bool starts_with_word(dc_slice text, const char *word)
{
    size_t size = strlen(word);
    return strncasecmp(text.data, word, size) == 0 && !isalnum((unsigned char)text.data[size]) &&
           text.data[size] != '_';
}

const char *dc_db_trim_statement(const char *sql, dc_arena *arena)
{
    /* The semicolon of a block's last END belongs to the block. */
    dc_slice text = trim(dc_slice_of(sql));
    bool is_block = starts_with_word(text, "begin") || starts_with_word(text, "declare");
    return is_block ? dc_arena_copy(arena, text) : dc_db_trim_condition(sql, arena);
}

dc_status dc_db_trim_statements(dc_strings *statements, dc_arena *arena, dc_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < statements->count; i++) {
        const char *sql = dc_db_trim_statement(statements->items[i], arena);
        if (!sql) return dc_fail_memory(err);
        if (sql[0] != '\0') statements->items[kept++] = sql;
    }
    statements->count = kept;
    return DC_OK;
}

dc_status dc_db_fill_table(const char *text, const char *table, dc_buf *out, dc_error *err)
{
    static const char mark[] = "@table";
    for (const char *at; (at = strstr(text, mark)); text = at + strlen(mark))
        DC_TRY(dc_buf_printf(out, err, "%.*s%s", (int)(at - text), text, table));
    return dc_buf_append_text(out, text, err);
}

/* Up to the first comma that is outside quotes and parentheses: a table may be a subquery. */
static size_t item_length(const char *text)
{
    size_t at = 0;
    char quote = '\0';
    for (int depth = 0; text[at] && (text[at] != ',' || quote || depth > 0); at++) {
        if (quote)
            quote = (char)(text[at] == quote ? '\0' : quote);
        else if (strchr("'\"`[", text[at]))
            quote = (char)(text[at] == '[' ? ']' : text[at]);
        else
            depth += (text[at] == '(') - (text[at] == ')');
    }
    return at;
}

typedef struct range {
    int prefix_size;
    long first, last;
    int width; /* to pad to */
    const char *suffix;
} range;

/* A bracket that starts a name, or follows a dot, is SQL Server's quote. */
static bool find_range(const char *name, range *out)
{
    enum {
        MAX_DIGITS = 9
    };
    for (const char *open = name; (open = strchr(open + 1, '['));) {
        const char *a = open + 1;
        size_t a_size = strspn(a, "0123456789");
        if (open[-1] == '.' || a_size == 0 || a[a_size] != '-') continue;
        const char *b = a + a_size + 1;
        size_t b_size = strspn(b, "0123456789");
        if (b_size == 0 || b[b_size] != ']' || DC_MAX(a_size, b_size) > MAX_DIGITS) continue;

        long from = strtol(a, NULL, 10), to = strtol(b, NULL, 10);
        const char *lower = from <= to ? a : b;
        *out = (range){.prefix_size = (int)(open - name),
                       .first = DC_MIN(from, to),
                       .last = DC_MAX(from, to),
                       .width = *lower == '0' ? (int)(from <= to ? a_size : b_size) : 0,
                       .suffix = b + b_size + 1};
        return true;
    }
    return false;
}

static dc_status add_name(const char *name, dc_buf *names, dc_error *err)
{
    if (!name) return dc_fail_memory(err);
    if (DC_BUF_COUNT(names, const char *) == DC_DB_MAX_TABLES)
        return dc_fail(err, DC_ERR_LIMIT, "\"table\" names more than %d tables", DC_DB_MAX_TABLES);
    return dc_buf_append(names, (const void *)&name, sizeof name, err);
}

static dc_status expand_item(dc_slice item, dc_arena *arena, dc_buf *names, dc_error *err)
{
    if (item.size == 0) return DC_OK;
    const char *name = dc_arena_copy(arena, item);
    range numbers;
    if (!name || !find_range(name, &numbers)) return add_name(name, names, err);
    for (long number = numbers.first; number <= numbers.last; number++)
        DC_TRY(add_name(dc_arena_printf(arena, "%.*s%0*ld%s", numbers.prefix_size, name,
                                        numbers.width, number, numbers.suffix),
                        names, err));
    return DC_OK;
}

static dc_status expand_list(const char *list, dc_arena *arena, dc_buf *names, dc_error *err)
{
    while (*list) {
        size_t length = item_length(list);
        DC_TRY(expand_item(trim((dc_slice){list, length}), arena, names, err));
        list += length + (list[length] == ',');
    }
    return DC_OK;
}

dc_status dc_db_expand_tables(dc_strings items, dc_arena *arena, dc_strings *out, dc_error *err)
{
    dc_buf names = {0};
    dc_code st = DC_OK;
    for (size_t i = 0; i < items.count && st == DC_OK; i++)
        st = expand_list(items.items[i], arena, &names, err);
    if (st == DC_OK) st = dc_db_keep_strings(&names, arena, out, err);
    dc_buf_release(&names);
    return st;
}
