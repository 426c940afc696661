#include "plugins/db/statements.h"

#include <ctype.h>
#include <strings.h>

/* ---- Tokens ---- */

typedef struct lexer {
    const dc_db_loading *loading;
    dc_slice token; /* empty at the end */
    const char *previous_end;
} lexer;

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static const char *after(const char *from, dc_slice end)
{
    while (*from && strncmp(from, end.data, end.size) != 0) from++;
    return *from ? from + end.size : from;
}

static const char *skip_nested_comment(const char *at)
{
    size_t depth = 0;
    do {
        bool opens = strncmp(at, "/*", 2) == 0, closes = strncmp(at, "*/", 2) == 0;
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    } while (depth > 0 && *at);
    return at;
}

/* MySQL runs what is inside a comment that starts with !, so only its ends are skipped. */
static const char *skip_blanks(const char *at, const dc_db_loading *loading)
{
    for (bool mysql = loading->backslash_escapes;;) {
        if (isspace((unsigned char)*at))
            at++;
        else if (strncmp(at, "--", 2) == 0 || (mysql && *at == '#'))
            at = after(at, dc_slice_of("\n"));
        else if (mysql && strncmp(at, "/*!", 3) == 0)
            at += 3 + strspn(at + 3, "0123456789");
        else if (mysql && strncmp(at, "*/", 2) == 0)
            at += 2;
        else if (strncmp(at, "/*", 2) == 0)
            at = loading->nested_comments ? skip_nested_comment(at)
                                          : after(at + 2, dc_slice_of("*/"));
        else
            return at;
    }
}

static const char *skip_quoted(const char *at, char close, bool backslashes)
{
    for (at++; *at && (*at != close || at[1] == close); at++)
        at += *at == close || (backslashes && *at == '\\' && at[1]);
    return *at ? at + 1 : at;
}

static const char *skip_token(const char *at, const dc_db_loading *loading)
{
    if (*at == '\'' || *at == '"') return skip_quoted(at, *at, loading->backslash_escapes);
    if (*at == '`') return skip_quoted(at, '`', false);
    if (*at == '[' && loading->bracket_names) return skip_quoted(at, ']', false);
    if ((*at == 'E' || *at == 'e') && at[1] == '\'') return skip_quoted(at + 1, '\'', true);

    const char *end = at + 1;
    if (*at == '$') {
        while (*end != '$' && is_word_byte(*end)) end++;
        if (*end == '$') return after(end + 1, (dc_slice){at, (size_t)(end + 1 - at)});
    }
    while (is_word_byte(*at) && is_word_byte(*end)) end++;
    return end;
}

static void advance(lexer *lex)
{
    lex->previous_end = lex->token.data + lex->token.size;
    const char *at = skip_blanks(lex->previous_end, lex->loading);
    lex->token = (dc_slice){at, *at ? (size_t)(skip_token(at, lex->loading) - at) : 0};
}

static lexer start_at(const char *sql, const dc_db_loading *loading)
{
    lexer lex = {loading, {sql, 0}, sql};
    advance(&lex);
    return lex;
}

/* `words` have a space between them. */
static bool is_among(dc_slice token, const char *words)
{
    for (size_t size; (size = strcspn(words, " ")) > 0; words += size + (words[size] == ' '))
        if (size == token.size && strncasecmp(token.data, words, size) == 0) return true;
    return false;
}

static bool take(lexer *lex, const char *words)
{
    bool taken = is_among(lex->token, words);
    if (taken) advance(lex);
    return taken;
}

/* Moves past the next of `words`, and stays where it is if there is none. */
static bool seek(lexer *lex, const char *words)
{
    for (lexer ahead = *lex; ahead.token.size > 0; advance(&ahead)) {
        if (!take(&ahead, words)) continue;
        *lex = ahead;
        return true;
    }
    return false;
}

static bool has(lexer lex, const char *words)
{
    return seek(&lex, words);
}

/* A name, with any schema before it and any database link after it. Empty if there is none. */
static dc_slice take_name(lexer *lex)
{
    const char *start = lex->token.data, *end = start;
    do {
        if (lex->token.size == 0) break;
        if (!is_word_byte(*lex->token.data) && !strchr("\"`[", *lex->token.data)) break;
        advance(lex);
        end = lex->previous_end;
    } while (take(lex, ". @"));
    return (dc_slice){start, (size_t)(end - start)};
}

static dc_status keep_name(dc_slice name, dc_arena *arena, dc_buf *names, dc_error *err)
{
    if (name.size == 0) return DC_OK;
    const char *kept = dc_arena_copy(arena, name);
    return kept ? dc_buf_append(names, (const void *)&kept, sizeof kept, err) : dc_fail_memory(err);
}

bool dc_sql_mentions(const char *sql, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = sql; size > 0 && (at = strcasestr(at, word)); at++)
        if ((at == sql || !is_word_byte(at[-1])) && !is_word_byte(at[size])) return true;
    return false;
}

/* ---- Statements ---- */

#define BEFORE_NAME                                                                                \
    "low_priority high_priority delayed quick ignore or replace rollback abort fail into only "    \
    "table if not exists materialized view concurrently"

/* A table may have the name of such a word. */
static void skip_to_name(lexer *lex)
{
    for (lexer next = *lex; take(&next, BEFORE_NAME); *lex = next)
        if (next.token.size == 0 || is_among(next.token, ". , ( where set values select")) return;
}

/* `lex` is past a BEGIN. */
static bool begins_transaction(lexer lex)
{
    return lex.token.size == 0 ||
           is_among(lex.token,
                    "; transaction tran work deferred immediate exclusive isolation read");
}

/* Whether the statement may hold semicolons, outside parentheses. */
static bool is_block(lexer lex)
{
    if (take(&lex, "begin")) return !begins_transaction(lex);
    if (take(&lex, "declare if while")) return true;
    if (!take(&lex, "create")) return false;
    for (; lex.token.size > 0 && !is_among(lex.token, "; table index view"); advance(&lex))
        if (is_among(lex.token, "trigger procedure function package event")) break;
    for (; lex.token.size > 0 && !is_among(lex.token, ";"); advance(&lex))
        if (is_among(lex.token, "begin declare")) return true;
    return false;
}

static dc_sql_effect read_delete(lexer *lex, dc_sql_statement *out)
{
    lexer from = *lex;
    while (from.token.size > 0 && !is_among(from.token, "from where")) advance(&from);
    bool plain = from.token.data == lex->token.data || from.token.size == 0;
    if (plain && is_among(from.token, "from") && !has(from, "using returning limit order"))
        out->selection = from.token.data;
    if (take(&from, "from")) *lex = from;

    lexer rest = *lex;
    (void)take_name(&rest);
    if (take(&rest, "where") &&
        !(take(&rest, "true") || (take(&rest, "1") && (!take(&rest, "=") || take(&rest, "1")))))
        return DC_SQL_DELETES;
    return plain && rest.token.size == 0 ? DC_SQL_EMPTIES : DC_SQL_DELETES;
}

static dc_sql_effect read_alter(lexer lex, dc_sql_statement *out)
{
    if (!take(&lex, "table")) return DC_SQL_DEFINES;
    skip_to_name(&lex);
    (void)take_name(&lex);
    if (take(&lex, "rename"))
        return is_among(lex.token, "column index key constraint partition") ? DC_SQL_DEFINES
                                                                            : DC_SQL_DROPS;
    if (!take(&lex, "truncate") || !take(&lex, "partition")) return DC_SQL_DEFINES;
    out->truncates = true;
    if (take(&lex, "all")) return DC_SQL_EMPTIES;
    const char *start = lex.token.data;
    out->truncates = !is_among(lex.token, "for");
    while (take_name(&lex).size > 0 && take(&lex, ",")) continue;
    if (lex.previous_end > start)
        out->partitions = (dc_slice){start, (size_t)(lex.previous_end - start)};
    return DC_SQL_DELETES;
}

static dc_sql_effect read_create(lexer *lex)
{
    bool replaces = take(lex, "or") && take(lex, "replace");
    while (take(lex, "global local temporary temp unlogged")) continue;
    if (take(lex, "table")) return replaces ? DC_SQL_DROPS : DC_SQL_CREATES;
    if (take(lex, "view materialized") || seek(lex, "on")) return DC_SQL_DEFINES;
    while (lex->token.size > 0) advance(lex);
    return DC_SQL_DEFINES;
}

/* Leaves `lex` at the names of the tables that the statement changes, if it has any. */
static dc_sql_effect read_effect(lexer *lex, dc_sql_statement *out)
{
    if (take(lex, "begin")) return begins_transaction(*lex) ? DC_SQL_FRAMES : DC_SQL_CALLS;
    if (take(lex, "start commit end")) return DC_SQL_FRAMES;
    if (take(lex, "rollback abort")) return has(*lex, "to") ? DC_SQL_NEUTRAL : DC_SQL_UNDOES;
    if (take(lex, "call exec execute do declare if while {")) return DC_SQL_CALLS;
    if (is_among(lex->token, "with") && seek(lex, "insert update delete merge"))
        return has(start_at(out->sql, lex->loading), "delete") && seek(lex, "from") ? DC_SQL_DELETES
                                                                                    : DC_SQL_WRITES;
    if (take(lex, "select with")) {
        if (seek(lex, "into")) return DC_SQL_WRITES;
        return has(*lex, "(") ? DC_SQL_CALLS : DC_SQL_NEUTRAL;
    }
    if (take(lex, "merge")) return has(*lex, "delete") ? DC_SQL_DELETES : DC_SQL_WRITES;
    if (take(lex, "insert update replace copy refresh")) return DC_SQL_WRITES;
    if (take(lex, "load")) return seek(lex, "into") ? DC_SQL_WRITES : DC_SQL_NEUTRAL;
    if (take(lex, "delete")) return read_delete(lex, out);
    if (take(lex, "truncate")) {
        out->truncates = !has(*lex, "partitions");
        return out->truncates ? DC_SQL_EMPTIES : DC_SQL_DELETES;
    }
    if (take(lex, "create")) return read_create(lex);
    if (take(lex, "alter"))
        return is_among(lex->token, "session") ? DC_SQL_NEUTRAL : read_alter(*lex, out);
    if (take(lex, "rename")) return take(lex, "user") ? DC_SQL_DEFINES : DC_SQL_DROPS;
    if (take(lex, "drop")) {
        (void)take(lex, "temporary");
        return take(lex, "table tables") ? DC_SQL_DROPS : DC_SQL_DEFINES;
    }
    if (take(lex, "analyze optimize repair check checksum vacuum reindex cluster grant revoke "
                  "comment lock unlock flush reset purge flashback audit pragma attach detach "
                  "checkpoint dbcc backup prepare xa"))
        return DC_SQL_DEFINES;
    return DC_SQL_NEUTRAL;
}

static bool may_commit(const dc_sql_statement *statement, const dc_db_loading *loading)
{
    lexer lex = start_at(statement->sql, loading);
    bool procedures_commit = loading->ddl_commits || loading->bare_statements;
    if (loading->bare_statements && has(lex, "commit rollback exec execute")) return true;
    if (statement->truncates) return !loading->undoes_truncate;
    if (take(&lex, "set"))
        return is_among(lex.token, "transaction") ||
               (loading->ddl_commits && has(lex, "autocommit password statement"));
    if (take(&lex, "vacuum pragma attach detach prepare backup")) return true;
    if (statement->effect == DC_SQL_CALLS)
        return !take(&lex, "select with") &&
               (procedures_commit || dc_sql_mentions(statement->sql, "commit"));
    if (!take(&lex, "create alter drop rename reindex") && statement->effect != DC_SQL_DEFINES)
        return statement->effect == DC_SQL_FRAMES || statement->effect == DC_SQL_UNDOES;
    if (statement->effect == DC_SQL_NEUTRAL || take(&lex, "temporary")) return false;
    return loading->ddl_commits || take(&lex, "database tablespace system") ||
           has(lex, "concurrently");
}

static dc_status read_statement(dc_slice text, const dc_db_loading *loading, dc_arena *arena,
                                dc_sql_statement *out, dc_error *err)
{
    *out = (dc_sql_statement){.sql = dc_arena_copy(arena, text)};
    if (!out->sql) return dc_fail_memory(err);
    lexer lex = start_at(out->sql, loading);
    out->verb = lex.token;
    out->effect = read_effect(&lex, out);
    out->commits = may_commit(out, loading);
    if (out->effect < DC_SQL_WRITES || out->effect == DC_SQL_CALLS) return DC_OK;

    dc_buf names = {0};
    dc_code st;
    do {
        skip_to_name(&lex);
        dc_slice name = take_name(&lex);
        if (!out->first_table.data) out->first_table = name;
        st = keep_name(name, arena, &names, err);
    } while (st == DC_OK && take(&lex, out->effect == DC_SQL_DROPS ? ", to" : ","));
    if (st == DC_OK) st = dc_db_keep_strings(&names, arena, &out->tables, err);
    dc_buf_release(&names);
    return st;
}

dc_status dc_sql_parse_script(const char *script, const dc_db_loading *loading, dc_arena *arena,
                              dc_buf *statements, dc_error *err)
{
    for (lexer lex = start_at(script, loading); lex.token.size > 0; advance(&lex)) {
        if (is_among(lex.token, ";")) {
            script = lex.token.data + 1;
            continue;
        }
        bool block = is_block(lex);
        for (size_t depth = 0; lex.token.size > 0; advance(&lex)) {
            if (!block && depth == 0 && is_among(lex.token, ";")) break;
            depth += is_among(lex.token, "(");
            depth -= depth > 0 && is_among(lex.token, ")");
        }
        script += strspn(script, " \t\r\n");
        dc_sql_statement statement;
        DC_TRY(read_statement((dc_slice){script, (size_t)(lex.token.data - script)}, loading, arena,
                              &statement, err));
        DC_TRY(dc_buf_append(statements, &statement, sizeof statement, err));
        script = lex.token.data + lex.token.size;
    }
    return DC_OK;
}

/* ---- Code ---- */

enum {
    MAX_QUOTING_DEPTH = 4
};

/* What is between the quotes of a text; or no data, for another token. */
static dc_slice unquote(dc_slice token, const dc_db_loading *loading)
{
    char first = *token.data;
    size_t start = 1, end = 1;
    if (first == '$') {
        const char *tag_end = memchr(token.data + 1, '$', token.size - 1);
        if (!tag_end) return (dc_slice){0};
        start = end = (size_t)(tag_end + 1 - token.data);
    } else if ((first == 'E' || first == 'e') && token.data[1] == '\'') {
        start = 2;
    } else if (first != '\'' && (first != '"' || !loading->backslash_escapes)) {
        return (dc_slice){0};
    }
    if (token.size < start + end) return (dc_slice){0};
    return (dc_slice){token.data + start, token.size - start - end};
}

/* Whether a statement of a procedure that starts here may end the transaction. */
static bool ends_transaction(lexer lex)
{
    if (take(&lex, "commit rollback")) return true;
    if (!lex.loading->ddl_commits) return false;
    if (take(&lex, "start lock")) return is_among(lex.token, "transaction table tables");
    return take(&lex, "truncate create alter drop rename analyze optimize repair flush grant "
                      "revoke execute call") &&
           !is_among(lex.token, "( temporary");
}

/* `lex` is at a word that may start a statement. One in a text may be only a statement's start. */
static dc_status add_change(lexer lex, bool in_text, dc_arena *arena, dc_buf *changes,
                            dc_error *err)
{
    const char *start = lex.token.data;
    while (lex.token.size > 0 && !is_among(lex.token, ";")) advance(&lex);
    dc_sql_statement change;
    DC_TRY(read_statement((dc_slice){start, (size_t)(lex.token.data - start)}, lex.loading, arena,
                          &change, err));
    dc_slice name = change.first_table;
    if (name.size > 0 && strchr("._", name.data[name.size - 1]) && in_text) change.tables.count = 0;
    if (change.effect < DC_SQL_WRITES || (change.tables.count == 0 && !in_text)) return DC_OK;
    return dc_buf_append(changes, &change, sizeof change, err);
}

// NOLINTNEXTLINE(misc-no-recursion)
static dc_status scan_code(lexer lex, int depth, dc_arena *arena, dc_sql_code *out, dc_error *err)
{
    bool runs_texts = is_among(lex.token, "do") || has(lex, "execute exec prepare sp_executesql");
    for (; lex.token.size > 0; advance(&lex)) {
        out->commits |= ends_transaction(lex);
        if (is_among(lex.token, "insert update replace merge refresh delete truncate create alter "
                                "drop rename"))
            DC_TRY(add_change(lex, depth > 0, arena, &out->changes, err));
        dc_slice text = unquote(lex.token, lex.loading);
        if (!text.data || !runs_texts || depth == MAX_QUOTING_DEPTH) continue;
        const char *inner = dc_arena_copy(arena, text);
        if (!inner) return dc_fail_memory(err);
        DC_TRY(scan_code(start_at(inner, lex.loading), depth + 1, arena, out, err));
    }
    return DC_OK;
}

dc_status dc_sql_scan_code(const char *code, const dc_db_loading *loading, dc_arena *arena,
                           dc_sql_code *out, dc_error *err)
{
    lexer lex = start_at(code, loading);
    (void)take(&lex, "call");
    return scan_code(lex, 0, arena, out, err);
}

/* ---- Queries ---- */

/* Whether the WITH that starts `query` has, before `name`, ended its definition of that name. */
static bool names_subquery(lexer query, dc_slice name)
{
    if (!take(&query, "with")) return false;
    bool recursive = take(&query, "recursive");
    do {
        dc_slice defined = take_name(&query);
        if (!seek(&query, "as") || !seek(&query, "(")) return false;
        for (size_t depth = 1; depth > 0 && query.token.size > 0; advance(&query))
            depth = depth + is_among(query.token, "(") - is_among(query.token, ")");
        if (query.token.data > name.data && !recursive) return false;
        if (defined.size == name.size && strncmp(defined.data, name.data, name.size) == 0)
            return true;
    } while (take(&query, ","));
    return false;
}

/* `in_from` has a bit for each open parenthesis: whether a comma there precedes a table. */
static dc_status find_tables(lexer lex, dc_arena *arena, dc_buf *names, dc_sql_query *out,
                             dc_error *err)
{
    const lexer query = lex;
    uint64_t in_from = 0;
    for (bool at_table = false; lex.token.size > 0;) {
        out->filters |= is_among(lex.token, "where");
        if (take(&lex, "from join straight_join table")) {
            in_from |= 1;
            at_table = true;
        } else if (take(&lex, "select where group order having limit window values with")) {
            in_from &= ~(uint64_t)1;
            at_table = false;
        } else if (take(&lex, "(")) {
            in_from = in_from << 1 | at_table;
        } else if (take(&lex, ")")) {
            in_from >>= 1;
            at_table = false;
        } else if (take(&lex, ",")) {
            at_table = in_from & 1;
        } else if (!take(&lex, "only lateral")) {
            dc_slice name = at_table ? take_name(&lex) : (dc_slice){0};
            if (name.size == 0) advance(&lex);
            out->calls |= name.size > 0 && is_among(lex.token, "(");
            if (name.size > 0 && !names_subquery(query, name))
                DC_TRY(keep_name(name, arena, names, err));
            at_table = false;
        }
    }
    return DC_OK;
}

dc_status dc_sql_parse_query(const char *sql, const dc_db_loading *loading, dc_arena *arena,
                             dc_sql_query *out, dc_error *err)
{
    lexer lex = start_at(sql, loading), head = lex;
    *out = (dc_sql_query){.selects_all =
                              take(&head, "table") ||
                              (take(&head, "select") && take(&head, "*") && take(&head, "from"))};
    dc_buf names = {0};
    dc_code st = find_tables(lex, arena, &names, out, err);
    if (st == DC_OK) st = dc_db_keep_strings(&names, arena, &out->tables, err);
    dc_buf_release(&names);
    return st;
}
