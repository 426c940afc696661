#include "check.h"
#include "plugins/db/load/refusal.h"
#include "plugins/db/statements.h"

static void print_names(dc_strings names, dc_buf *text)
{
    dc_error err;
    for (size_t i = 0; i < names.count; i++)
        assert_int_equal(dc_buf_printf(text, &err, " %s", names.items[i]), DC_OK);
}

/* Each statement is its effect, a ! if it commits, and its tables, with a ; after it. */
static void assert_script(const dc_db_loading *system, const char *script, const char *expected)
{
    static const char *const effects[] = {"neutral", "frames", "undoes",  "writes",  "deletes",
                                          "empties", "drops",  "creates", "defines", "calls"};
    dc_arena arena = {0};
    dc_buf statements = {0}, text = {0};
    dc_error err;
    assert_int_equal(dc_sql_parse_script(script, system, &arena, &statements, &err), DC_OK);
    for (size_t i = 0; i < DC_BUF_COUNT(&statements, dc_sql_statement); i++) {
        const dc_sql_statement *one = &DC_BUF_ITEMS(&statements, dc_sql_statement)[i];
        assert_int_equal(
            dc_buf_printf(&text, &err, "%s%s", effects[one->effect], one->commits ? "!" : ""),
            DC_OK);
        print_names(one->tables, &text);
        assert_int_equal(dc_buf_append_text(&text, ";", &err), DC_OK);
    }
    assert_string_equal(dc_buf_text(&text), expected);
    dc_buf_release(&text);
    dc_buf_release(&statements);
    dc_arena_release(&arena);
}

static void postgres_statements_are_told_apart(void **state)
{
    const dc_db_loading *pg = &dc_postgres_loading;
    assert_script(pg, "truncate only a, s.\"b;\"\"c\" cascade", "empties a s.\"b;\"\"c\";");
    assert_script(pg, "DELETE FROM t; /* ; */ commit -- ;", "empties t;frames!;");
    assert_script(pg, "delete from t where 1=1;;delete from t where 1=2", "empties t;deletes t;");
    assert_script(pg, "insert into t values (E'\\';', '\\'); vacuum t", "writes t;defines! t;");
    assert_script(pg, "DO $a$ begin delete from t; end $a$; select f()", "calls;calls;");
    assert_script(pg, "with d as (delete from t returning *) table d", "deletes t;");
    assert_script(pg, "create unique index concurrently i on t (a)", "defines! t;");
    assert_script(pg, "drop view if exists v; drop table if exists a, b", "defines v;drops a b;");
    assert_script(pg, "truncate table fail; update only view set a = 1",
                  "empties fail;writes view;");
    assert_script(pg, "rollback; rollback to s", "undoes!;neutral;");
}

static void mysql_statements_are_told_apart(void **state)
{
    const dc_db_loading *my = &dc_mysql_loading;
    assert_script(my, "# c;\nTRUNCATE `d`.`t`", "empties! `d`.`t`;");
    assert_script(my, "/*!40000 ALTER TABLE t DISABLE KEYS */", "defines! t;");
    assert_script(my, "alter table t truncate partition p1, p2", "deletes! t;");
    assert_script(my, "rename table t to u, v to t", "drops! t u v t;");
    assert_script(my, "create temporary table x (a int); create table y like x",
                  "creates x;creates! y;");
    assert_script(my, "insert ignore into t values ('\\';'); call p()", "writes t;calls!;");
    assert_script(my, "set foreign_key_checks = 0; set autocommit = 1", "neutral;neutral!;");
    assert_script(my, "delete a from t a join u using (id)", "deletes t;");
    assert_script(my, "no sql at all", "neutral;");
}

static void oracle_and_sql_server_statements_are_told_apart(void **state)
{
    const dc_db_loading *oracle = &dc_oracle_loading, *ms = &dc_sqlserver_loading;
    assert_script(oracle, "begin delete t; commit; end;", "calls!;");
    assert_script(oracle, "delete t; delete from t@far; rename t to u",
                  "empties t;empties t@far;drops! t u;");
    assert_script(oracle, "alter session set x = 1", "neutral;");
    assert_script(ms, "truncate table [a;b]; exec p", "empties [a;b];calls!;");
    assert_script(ms, "DELETE FROM t\nCOMMIT", "deletes! t;");
}

static void assert_reads(const char *sql, const char *expected)
{
    dc_arena arena = {0};
    dc_buf text = {0};
    dc_sql_query query;
    dc_error err;
    assert_int_equal(dc_sql_parse_query(sql, &dc_postgres_loading, &arena, &query, &err), DC_OK);
    print_names(query.tables, &text);
    assert_string_equal(dc_buf_text(&text), expected);
    dc_buf_release(&text);
    dc_arena_release(&arena);
}

static void a_query_gives_the_tables_that_it_reads(void **state)
{
    assert_reads("select a, b from t x, s.u where c in (select d, e from v) order by f, g",
                 " t s.u v");
    assert_reads("select 'from no' from (a join b on f(x, y)), (select 1, 2 from c) q, d",
                 " a b c d");
    assert_reads("table t union all select * from only u", " t u");
}

static void assert_safe_part(const char *message, const char *expected)
{
    char out[200];
    dc_db_refusal_without_values(message, out, sizeof out);
    assert_string_equal(out, expected);
}

static void a_refusal_loses_its_values(void **state)
{
    assert_safe_part("Duplicate entry 'x' for key 'y' for key 'PRIMARY' (error 1062)",
                     "for key 'PRIMARY' (error 1062)");
    assert_safe_part("invalid input syntax for type uuid: \"4111\" (SQLSTATE 22P02)",
                     "(SQLSTATE 22P02)");
    assert_safe_part("card 4111 is blocked", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(postgres_statements_are_told_apart),
        cmocka_unit_test(mysql_statements_are_told_apart),
        cmocka_unit_test(oracle_and_sql_server_statements_are_told_apart),
        cmocka_unit_test(a_query_gives_the_tables_that_it_reads),
        cmocka_unit_test(a_refusal_loses_its_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
