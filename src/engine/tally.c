#include "engine/tally.h"

#include "engine/row_hash.h"

static const char *const part_names[DC_BALANCE_PARTS] = {"dirty", "filtered", "rounding",
                                                         "changed"};

static size_t width_of(const dc_tally *tally)
{
    return DC_BUF_COUNT(&tally->columns, dc_column_tally);
}

void dc_tally_release(dc_tally *tally)
{
    for (size_t i = 0; i < width_of(tally); i++) {
        dc_column_tally *column = dc_tally_column(tally, i);
        dc_sum_free(column->sum);
        for (size_t part = 0; part < DC_BALANCE_PARTS; part++) dc_sum_free(column->balance[part]);
    }
    dc_buf_release(&tally->columns);
    dc_arena_release(&tally->arena);
    *tally = (dc_tally){0};
}

static dc_status add_column(dc_tally *tally, const char *name, const char *type, dc_error *err)
{
    dc_column_tally column = {
        .name = name ? dc_arena_copy(&tally->arena, dc_slice_of(name)) : NULL,
        .type = type ? dc_arena_copy(&tally->arena, dc_slice_of(type)) : NULL,
    };
    if (!column.name || !column.type) return dc_fail_memory(err);
    return dc_buf_append(&tally->columns, &column, sizeof column, err);
}

bool dc_tally_sums(const dc_tally *tally, const dc_type *type)
{
    if (dc_kind_is_integer(type->kind) || type->whole) return tally->sums_integers;
    return type->kind == DC_DECIMAL || type->kind == DC_NUMERIC;
}

static dc_status start_sums(dc_column_tally *column, dc_error *err)
{
    for (size_t part = 0; part < DC_BALANCE_PARTS; part++)
        if (!column->balance[part]) DC_TRY(dc_sum_new(&column->balance[part], err));
    return column->sum ? DC_OK : dc_sum_new(&column->sum, err);
}

dc_status dc_tally_describe(dc_tally *tally, const dc_schema *schema, dc_error *err)
{
    for (size_t i = 0; i < schema->count; i++) {
        const dc_field *field = &schema->fields[i];
        if (i == width_of(tally))
            DC_TRY(add_column(tally, field->name, dc_type_name(field->type, &tally->arena), err));
        if (dc_tally_sums(tally, field->type)) DC_TRY(start_sums(dc_tally_column(tally, i), err));
    }
    return DC_OK;
}

static int64_t count_nulls(const dc_column *column)
{
    if (!column->has_nulls) return 0;
    const uint8_t *nulls = DC_BUF_ITEMS(&column->nulls, uint8_t);
    uint32_t count = 0;
    for (size_t row = 0; row < column->rows; row++) count += nulls[row];
    return count;
}

dc_status dc_tally_add_written(dc_tally *tally, const dc_batch *batch, dc_error *err)
{
    tally->rows.written += (int64_t)batch->rows;
    for (size_t i = 0; i < batch->width; i++) {
        const dc_column *values = batch->columns[i];
        dc_column_tally *column = dc_tally_column(tally, i);
        column->nulls += count_nulls(values);
        if (dc_tally_sums(tally, values->type)) DC_TRY(dc_sum_add_column(column->sum, values, err));
    }
    return DC_OK;
}

static dc_status move_to_dirty(dc_column_tally *column, const dc_column *values, dc_error *err)
{
    dc_sum *amount;
    dc_buf digits = {0};
    DC_TRY(dc_sum_add_column(column->balance[DC_BALANCE_DIRTY], values, err));
    DC_TRY(dc_sum_new(&amount, err));
    dc_code st = dc_sum_add_column(amount, values, err);
    if (st == DC_OK) st = dc_sum_print(amount, &digits, err);
    if (st == DC_OK) st = dc_sum_add_text(column->sum, dc_buf_slice(&digits), true, err);
    dc_buf_release(&digits);
    dc_sum_free(amount);
    return st;
}

dc_status dc_tally_take_back(dc_tally *tally, const dc_batch *batch, dc_error *err)
{
    tally->rows.written -= (int64_t)batch->rows;
    for (size_t i = 0; i < batch->width; i++) {
        dc_column_tally *column = dc_tally_column(tally, i);
        column->nulls -= count_nulls(batch->columns[i]);
        if (column->sum) DC_TRY(move_to_dirty(column, batch->columns[i], err));
    }
    return DC_OK;
}

/* Adds `sum` to `total` too, unless that is NULL. */
static dc_status save_sum(dc_sum *sum, json_object *object, const char *key, dc_sum *total,
                          dc_error *err)
{
    dc_buf digits = {0};
    dc_code st = dc_sum_print(sum, &digits, err);
    if (st == DC_OK) st = dc_json_set_text(object, key, dc_buf_text(&digits), err);
    if (st == DC_OK && total) st = dc_sum_add_text(total, dc_buf_slice(&digits), false, err);
    dc_buf_release(&digits);
    return st;
}

static dc_status save_sums(const dc_column_tally *column, json_object *object, dc_sum *source,
                           dc_error *err)
{
    json_object *balance;
    DC_TRY(save_sum(column->sum, object, "sum", source, err));
    DC_TRY(dc_json_ensure(object, "balance", json_type_object, &balance, err));
    for (size_t part = 0; part < DC_BALANCE_PARTS; part++)
        DC_TRY(save_sum(column->balance[part], balance, part_names[part], source, err));
    return save_sum(source, balance, "source", NULL, err);
}

static dc_status save_column(const dc_column_tally *column, json_object *list, dc_error *err)
{
    json_object *object;
    DC_TRY(dc_json_push_object(list, &object, err));
    DC_TRY(dc_json_set_text(object, "name", column->name, err));
    DC_TRY(dc_json_set_text(object, "type", column->type, err));
    DC_TRY(dc_json_set_int(object, "nulls", column->nulls, err));
    DC_TRY(dc_json_set_int(object, "rounded", column->rounded, err));
    DC_TRY(dc_json_set_int(object, "changed", column->changed, err));
    if (!column->sum) return DC_OK;

    dc_sum *source;
    DC_TRY(dc_sum_new(&source, err));
    dc_code st = save_sums(column, object, source, err);
    dc_sum_free(source);
    return st;
}

dc_status dc_tally_save(const dc_tally *tally, json_object *object, dc_error *err)
{
    json_object *rows;
    DC_TRY(dc_json_ensure(object, "rows", json_type_object, &rows, err));
    DC_TRY(dc_json_set_int(rows, "read", tally->rows.read, err));
    DC_TRY(dc_json_set_int(rows, "written", tally->rows.written, err));
    DC_TRY(dc_json_set_int(rows, "dirty", tally->rows.dirty, err));
    DC_TRY(dc_json_set_int(rows, "filtered", tally->rows.filtered, err));
    DC_TRY(dc_json_set_int(object, "bytes", tally->bytes, err));
    if (tally->transformed)
        DC_TRY(dc_json_set_int(object, "transformerErrors", tally->transformer_errors, err));

    json_object *columns = json_object_new_array();
    DC_TRY(dc_json_set_take(object, "columns", columns, err));
    for (size_t i = 0; i < width_of(tally); i++)
        DC_TRY(save_column(dc_tally_column(tally, i), columns, err));

    char hash[DC_ROW_HASH_TEXT_SIZE];
    dc_row_hash_print(tally->row_hash, hash);
    return tally->hashed ? dc_json_set_text(object, "rowHash", hash, err) : DC_OK;
}

/* A saved tally may come from a file, so its counts are not trusted to be small. */
static dc_status add_count(int64_t *total, const json_object *saved, const char *key, dc_error *err)
{
    int64_t count = dc_json_int(saved, key);
    if (count >= 0 && !__builtin_add_overflow(*total, count, total)) return DC_OK;
    return dc_fail(err, DC_ERR_CORRUPT, "a task's count \"%s\" is out of range", key);
}

static dc_status merge_column(dc_tally *tally, size_t index, const json_object *saved,
                              dc_error *err)
{
    const char *name = dc_json_text(saved, "name");
    const char *type = dc_json_text(saved, "type");
    if (!name || !type) return dc_fail(err, DC_ERR_CORRUPT, "a task's column has no name or type");
    if (index == width_of(tally)) DC_TRY(add_column(tally, name, type, err));

    dc_column_tally *column = dc_tally_column(tally, index);
    DC_TRY(add_count(&column->nulls, saved, "nulls", err));
    DC_TRY(add_count(&column->rounded, saved, "rounded", err));
    DC_TRY(add_count(&column->changed, saved, "changed", err));
    const char *sum = dc_json_text(saved, "sum");
    if (!sum) return DC_OK;
    DC_TRY(start_sums(column, err));
    for (size_t part = 0; part < DC_BALANCE_PARTS; part++) {
        const char *total = dc_json_text(dc_json_member(saved, "balance"), part_names[part]);
        DC_TRY(dc_sum_add_text(column->balance[part], dc_slice_of(total ? total : ""), false, err));
    }
    return dc_sum_add_text(column->sum, dc_slice_of(sum), false, err);
}

dc_status dc_tally_merge(dc_tally *tally, json_object *saved, dc_error *err)
{
    json_object *rows = dc_json_member(saved, "rows");
    DC_TRY(add_count(&tally->rows.read, rows, "read", err));
    DC_TRY(add_count(&tally->rows.written, rows, "written", err));
    DC_TRY(add_count(&tally->rows.dirty, rows, "dirty", err));
    DC_TRY(add_count(&tally->rows.filtered, rows, "filtered", err));
    DC_TRY(add_count(&tally->bytes, saved, "bytes", err));
    DC_TRY(add_count(&tally->transformer_errors, saved, "transformerErrors", err));
    tally->transformed |= dc_json_member(saved, "transformerErrors") != NULL;

    dc_uint128 hash = 0;
    const char *hash_text = dc_json_text(saved, "rowHash");
    if (hash_text && !dc_row_hash_parse(hash_text, &hash))
        return dc_fail(err, DC_ERR_CORRUPT, "a hash of rows is damaged, or of a later version");
    tally->hashed |= hash_text != NULL;
    tally->row_hash += hash;

    json_object *columns = dc_json_member(saved, "columns");
    for (size_t i = 0; i < dc_json_count(columns); i++)
        DC_TRY(merge_column(tally, i, dc_json_item(columns, i), err));
    return DC_OK;
}
