#include "plugins/db/statements.h"

#include <ctype.h>
#include <strings.h>

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    return length;
}

static const char *after(const char *from, dc_slice end)
{
    while (*from && strncmp(from, end.data, end.size) != 0) from++;
    return *from ? from + end.size : from;
}

/* MySQL runs what is inside a comment that starts with !, so that is none. */
static const char *skip_comment(const char *at)
{
    if (strncmp(at, "--", 2) == 0) return after(at, dc_slice_of("\n"));
    if (strncmp(at, "/*", 2) == 0 && at[2] != '!') return after(at + 2, dc_slice_of("*/"));
    return at;
}

static const char *skip_quoted(const char *at, bool backslashes)
{
    char quote = *at++;
    for (; *at && *at != quote; at++) at += backslashes && at[0] == '\\' && at[1];
    return *at ? at + 1 : at;
}

static const char *skip_token(const char *at, bool backslashes)
{
    if (skip_comment(at) != at) return skip_comment(at);
    if (strchr("'\"`", *at)) return skip_quoted(at, backslashes && *at != '`');
    size_t tag = *at == '$' ? word_length(at + 1) + 2 : 0;
    if (tag > 0 && at[tag - 1] == '$') return after(at + tag, (dc_slice){at, tag});
    size_t word = word_length(at);
    while (word > 0 && at[word] == '$') word += 1 + word_length(at + word + 1);
    return at + DC_MAX(word, 1);
}

static bool is_among(dc_slice word, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == word.size && strncasecmp(word.data, *words, word.size) == 0)
            return true;
    return false;
}

static bool may_commit(dc_slice word, bool ddl_commits)
{
    static const char *const endings[] = {"abort",   "begin",    "commit", "end",
                                          "prepare", "rollback", "start",  NULL};
    static const char *const safe[] = {"delete", "insert", "merge", "replace",
                                       "select", "update", "with",  NULL};
    if (!ddl_commits) return is_among(word, endings);
    if (is_among(word, (const char *const[]){"set", NULL}))
        return strcasestr(word.data, "autocommit") || strcasestr(word.data, "password") ||
               strcasestr(word.data, "statement");
    return !is_among(word, safe);
}

static dc_slice find_commit(const char *at, const dc_db_dialect *dialect, bool backslashes)
{
    static const char *const reserved[] = {"commit", "rollback", NULL};
    for (bool starts = true; *at; at = skip_token(at, backslashes)) {
        dc_slice word = {at, word_length(at)};
        if (starts && word.size > 0 && may_commit(word, dialect->loading->ddl_commits)) return word;
        if (dialect->loading->bare_statements && is_among(word, reserved)) return word;
        starts = *at == ';' || (starts && word.size == 0);
    }
    return (dc_slice){"", 0};
}

/* Whether a backslash escapes a quote depends on the session, so both readings must be safe. */
dc_slice dc_sql_find_commit(const char *sql, const dc_db_dialect *dialect)
{
    dc_slice word = find_commit(sql, dialect, false);
    return word.size > 0 ? word : find_commit(sql, dialect, true);
}
