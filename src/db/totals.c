#include "db/totals.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS_AT_ONCE = 200, /* Oracle's select list ends at 1,000 entries */
    NAME_BYTES = 24,
};

/* Ways to call the columns of a subquery c0, c1 and so on, since their own names may repeat. No one
 * way is taken by every server. */
enum {
    FORM_ALIASES, /* FROM (...) q (c0, c1) */
    FORM_WITH,    /* WITH q (c0, c1) AS (...) */
    FORM_UNION,   /* after an empty SELECT that has the names, for MySQL 5.7 */
    FORM_COUNT,
};

static dc_status standard_formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                                  dc_error *err)
{
    if (dc_kind_is_real(column->type->kind)) return DC_OK;
    out->terms[0].sql = dc_kind_is_integer(column->type->kind) ? "CAST(@ AS DECIMAL(31,0))" : "@";
    return DC_OK;
}

static const dc_db_totals *totals_of(const dc_db *db)
{
    static const dc_db_totals standard = {standard_formula, "CAST(@ AS VARCHAR(1000))"};
    return db->dialect->totals ? db->dialect->totals : &standard;
}

dc_status dc_db_formula_of(const dc_db *db, const dc_db_column *column, dc_arena *arena,
                           dc_db_formula *out, dc_error *err)
{
    *out = (dc_db_formula){0};
    if (!dc_kind_is_number(column->type->kind)) return DC_OK;
    return totals_of(db)->formula(column, arena, out, err);
}

static dc_status fill(const char *pattern, const char *value, dc_buf *sql, dc_error *err)
{
    for (const char *at = pattern; *at; at++)
        DC_TRY(*at == '@' ? dc_buf_append_text(sql, value, err) : dc_buf_append(sql, at, 1, err));
    return DC_OK;
}

static dc_status fill_column(const char *pattern, size_t column, dc_buf *sql, dc_error *err)
{
    char name[NAME_BYTES];
    (void)snprintf(name, sizeof name, "c%zu", column);
    return fill(pattern, name, sql, err);
}

static dc_status write_names(const dc_db_totalling *work, const char *pattern, dc_buf *sql,
                             dc_error *err)
{
    for (size_t i = 0; i < work->query->columns.count; i++) {
        if (i > 0) DC_TRY(dc_buf_append_text(sql, ", ", err));
        DC_TRY(fill_column(pattern, i, sql, err));
    }
    return DC_OK;
}

/* A line end closes any comment in the query. */
static dc_status write_select(const dc_db_totalling *work, const char *list, dc_buf *sql,
                              dc_error *err)
{
    const char *query = work->query->sql;
    if (work->form == FORM_ALIASES) {
        DC_TRY(dc_buf_printf(sql, err, "SELECT %s FROM (%s\n) decant_rows (", list, query));
        DC_TRY(write_names(work, "@", sql, err));
        return dc_buf_append_text(sql, ")", err);
    }
    if (work->form == FORM_WITH) {
        DC_TRY(dc_buf_append_text(sql, "WITH decant_rows (", err));
        DC_TRY(write_names(work, "@", sql, err));
        return dc_buf_printf(sql, err, ") AS (%s\n) SELECT %s FROM decant_rows", query, list);
    }
    DC_TRY(dc_buf_printf(sql, err, "SELECT %s FROM (SELECT ", list));
    DC_TRY(write_names(work, "NULL AS @", sql, err));
    return dc_buf_printf(sql, err, " FROM DUAL WHERE 1 = 0 UNION ALL (%s\n)) decant_rows", query);
}

/* One statement, for the columns from `first` up to `end`. */
typedef struct question {
    dc_db_totalling *work;
    size_t first, end;
    bool guarded; /* no shortcuts, and the terms leave out the values that fail `exact_if` */
    dc_buf list, text;
} question;

static dc_status add_aggregate(question *q, const char *pattern, size_t column, dc_error *err)
{
    if (!pattern) return dc_fail_memory(err);
    q->text.size = 0;
    DC_TRY(fill_column(pattern, column, &q->text, err));
    if (q->list.size > 0) DC_TRY(dc_buf_append_text(&q->list, ", ", err));
    return fill(totals_of(q->work->db)->as_text, dc_buf_text(&q->text), &q->list, err);
}

static dc_db_formula formula_at(const question *q, size_t column)
{
    const dc_db_formula *formula = &q->work->formulas[column];
    return formula->shortcut.sql && !q->guarded ? (dc_db_formula){{formula->shortcut}} : *formula;
}

static dc_status add_formula(question *q, size_t column, dc_error *err)
{
    dc_db_formula formula = formula_at(q, column);
    dc_arena *arena = q->work->arena;
    const char *guard = formula.exact_if;
    for (size_t i = 0; i < DC_DB_MAX_TERMS && formula.terms[i].sql; i++) {
        const char *term = formula.terms[i].sql;
        const char *sum = guard && q->guarded
                              ? dc_arena_printf(arena, "SUM(CASE WHEN %s THEN %s END)", guard, term)
                              : dc_arena_printf(arena, "SUM(%s)", term);
        DC_TRY(add_aggregate(q, sum, column, err));
    }
    if (!guard) return DC_OK;
    return add_aggregate(q, dc_arena_printf(arena, "MAX(CASE WHEN NOT (%s) THEN 1 END)", guard),
                         column, err);
}

static dc_status put_question(question *q, dc_db_rows *answer, dc_error *err)
{
    dc_db_totalling *work = q->work;
    const char *count = totals_of(work->db)->count;
    q->list.size = 0;
    DC_TRY(add_aggregate(q, count ? count : "COUNT(*)", 0, err));
    for (size_t i = q->first; i < q->end; i++) DC_TRY(add_formula(q, i, err));

    /* The first refusal is reported: in a transaction, PostgreSQL refuses all that follows one. */
    dc_error later, *failure = err;
    for (work->form = 0; work->form < FORM_COUNT; work->form++, failure = &later) {
        q->text.size = 0;
        DC_TRY(write_select(work, dc_buf_text(&q->list), &q->text, err));
        dc_code st =
            dc_db_select_typed(work->db, dc_buf_text(&q->text), work->arena, answer, failure);
        if (dc_db_totals_refused(st)) continue;
        if (st != DC_OK && failure != err) *err = *failure;
        DC_TRY(st);
        if (answer->count == 1 && answer->cells[0]) return DC_OK;
        return dc_fail(err, DC_ERR_CORRUPT, "the server gave no count of the rows");
    }
    return dc_failure(err->code);
}

static dc_status take_totals(const question *q, const dc_db_rows *answer,
                             dc_db_column_total *totals, bool *inexact, dc_error *err)
{
    const char **cell = answer->cells + 1;
    for (size_t column = q->first; column < q->end; column++) {
        dc_db_formula formula = formula_at(q, column);
        bool is_shortcut = q->work->formulas[column].shortcut.sql && !q->guarded;
        for (size_t i = 0; i < DC_DB_MAX_TERMS && formula.terms[i].sql; i++, cell++) {
            int exponent = formula.terms[i].exponent;
            const char *sum = *cell ? *cell : "0";
            *inexact |= is_shortcut && sum[strspn(sum, "-0123456789")] != '\0';
            if (exponent != 0) sum = dc_arena_printf(q->work->arena, "%se%d", sum, exponent);
            if (!sum) return dc_fail_memory(err);
            totals[column].terms[i] = sum;
        }
        totals[column].has_rest = formula.exact_if && *cell++;
        *inexact |= totals[column].has_rest;
    }
    return DC_OK;
}

static bool has_shortcut(const question *q)
{
    for (size_t i = q->first; i < q->end; i++)
        if (q->work->formulas[i].shortcut.sql) return true;
    return false;
}

/* Guards cost the server time, and few tables need them, so the first try has none. */
static dc_status ask(question *q, int64_t *rows, dc_db_column_total *totals, dc_error *err)
{
    for (q->guarded = false;; q->guarded = true) {
        dc_db_rows answer;
        bool inexact = false;
        dc_code st = put_question(q, &answer, err);
        if (dc_db_totals_refused(st) && !q->guarded && has_shortcut(q)) continue; /* an overflow */
        DC_TRY(st);
        DC_TRY(take_totals(q, &answer, totals, &inexact, err));
        *rows = strtoll(answer.cells[0], NULL, 10);
        if (!inexact || q->guarded) return DC_OK;
    }
}

dc_status dc_db_totals_ask(dc_db_totalling *work, int64_t *rows, dc_db_column_total *totals,
                           dc_error *err)
{
    size_t width = totals ? work->query->columns.count : 0;
    question q = {.work = work};
    dc_code st;
    do {
        q.first = q.end;
        for (size_t taken = 0; q.end < width && taken < COLUMNS_AT_ONCE; q.end++)
            taken += work->formulas[q.end].terms[0].sql != NULL;
        st = ask(&q, rows, totals, err);
    } while (st == DC_OK && q.end < width);
    dc_buf_release(&q.list);
    dc_buf_release(&q.text);
    return st;
}

static dc_status write_rest(const dc_db_totalling *work, size_t column, dc_buf *sql, dc_error *err)
{
    char name[NAME_BYTES];
    (void)snprintf(name, sizeof name, "c%zu", column);
    DC_TRY(write_select(work, name, sql, err));
    DC_TRY(dc_buf_append_text(sql, " WHERE NOT (", err));
    DC_TRY(fill(work->formulas[column].exact_if, name, sql, err));
    return dc_buf_append_text(sql, ")", err);
}

dc_status dc_db_totals_rest(const dc_db_totalling *work, size_t column, dc_db_query *out,
                            dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = write_rest(work, column, &sql, err);
    *out = (dc_db_query){.sql = st == DC_OK ? dc_arena_copy(work->arena, dc_buf_slice(&sql)) : NULL,
                         .columns = {&work->query->columns.items[column], 1},
                         .fetch_rows = work->query->fetch_rows};
    dc_buf_release(&sql);
    return st == DC_OK && !out->sql ? dc_fail_memory(err) : st;
}
