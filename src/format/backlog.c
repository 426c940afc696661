#include "format/backlog.h"

enum {
    PARCEL_BYTES = 512 << 10, /* enough work to be worth waking a thread, and still in cache */
    SHORT_BYTES = 32,         /* copied as one piece, padding and all */
    MAX_COPIED_BYTES = 2 * DC_BATCH_BYTES,
};

static dc_status keep(dc_parcel *parcel, const dc_buf *from, size_t size, dc_buf *out,
                      dc_error *err)
{
    const size_t slack = _Alignof(max_align_t) - 1;
    char *bytes = dc_arena_bytes(&parcel->memory, size + slack);
    if (!bytes) return dc_fail_memory(err);
    *out = (dc_buf){bytes + (-(uintptr_t)bytes & slack), size};
    if (size > 0) memcpy(out->data, from->data, size);
    parcel->bytes += size;
    return DC_OK;
}

/* Points the slices of a copied column at copies of their text, until `text_bytes` are too many. */
static dc_status keep_text(dc_parcel *parcel, dc_column *column, size_t *text_bytes, dc_error *err)
{
    for (size_t first = 0; first < column->rows; first += 64) {
        dc_slice *values = DC_VALUES(column, dc_slice) + first;
        const uint64_t present = dc_column_present_bits(column, first);
        size_t total = 0;
        for (uint64_t rest = present; rest; rest &= rest - 1)
            total += values[__builtin_ctzll(rest)].size;
        *text_bytes += total;
        if (*text_bytes > MAX_COPIED_BYTES) break;
        char *out = dc_arena_bytes(&parcel->memory, total + SHORT_BYTES);
        if (!out) return dc_fail_memory(err);
        parcel->bytes += total;

        for (uint64_t rest = present; rest; rest &= rest - 1) {
            dc_slice *value = &values[__builtin_ctzll(rest)];
            if (value->size > SHORT_BYTES)
                memcpy(out, value->data, value->size);
            else if (value->size > 0)
                memcpy(out, value->data, SHORT_BYTES);
            value->data = out;
            out += value->size;
        }
    }
    return DC_OK;
}

/* A flag for each row of a child: 1 if no value of the parent holds the row. */
static char *find_unused(dc_parcel *parcel, const dc_column *parent, const char *parent_unused,
                         size_t rows)
{
    char *unused = dc_arena_bytes(&parcel->memory, rows);
    if (!unused) return NULL;
    parcel->bytes += rows;
    memset(unused, 1, rows);
    for (uint32_t row = 0; row < parent->rows; row++) {
        if ((parent_unused && parent_unused[row]) || dc_column_is_null(parent, row)) continue;
        if (parent->type->kind == DC_STRUCT) {
            unused[row] = 0;
        } else {
            dc_span span = DC_VALUES(parent, dc_span)[row];
            if (span.count > 0) memset(unused + span.start, 0, span.count);
        }
    }
    return unused;
}

/* Under a nested NULL lie undefined values, which `unused` flags, so that none is followed. */
static dc_status keep_column(dc_parcel *parcel, const dc_type *type, const dc_column *from,
                             size_t rows, const char *unused, dc_column *copy, size_t *text_bytes,
                             dc_error *err)
{
    *copy = (dc_column){type, rows, from->has_nulls};
    parcel->bytes += sizeof *copy;
    size_t size = rows * dc_type_width(type);
    if (unused) *text_bytes += size; /* a few rows can have very many items */
    if (*text_bytes > MAX_COPIED_BYTES) return DC_OK;
    if (from->has_nulls) DC_TRY(keep(parcel, &from->nulls, rows, &copy->nulls, err));
    DC_TRY(keep(parcel, &from->values, size, &copy->values, err));
    if (dc_kind_has_slices(type->kind)) {
        for (size_t row = 0; unused && row < rows; row++)
            if (unused[row]) DC_VALUES(copy, dc_slice)[row].size = 0;
        return keep_text(parcel, copy, text_bytes, err);
    }
    if (!dc_kind_is_nested(type->kind)) return DC_OK;

    copy->children = dc_arena_alloc(&parcel->memory, type->children.count, sizeof *copy->children);
    if (!copy->children) return dc_fail_memory(err);
    for (size_t i = 0; i < type->children.count; i++) {
        const dc_column *child = &from->children[i];
        size_t child_rows = type->kind == DC_STRUCT ? rows : child->rows;
        const char *child_unused = find_unused(parcel, copy, unused, child_rows);
        if (!child_unused) return dc_fail_memory(err);
        DC_TRY(keep_column(parcel, type->children.fields[i].type, child, child_rows, child_unused,
                           &copy->children[i], text_bytes, err));
    }
    return DC_OK;
}

/* Gives up on too much text: a transformer can make far more than the source said it had read. */
static dc_status keep_batch(dc_parcel *parcel, const dc_schema *schema, const dc_batch *batch,
                            bool *kept, dc_error *err)
{
    dc_column *copies = dc_arena_alloc(&parcel->memory, batch->width, sizeof *copies);
    const dc_column **columns =
        (const dc_column **)dc_arena_alloc(&parcel->memory, batch->width, sizeof(dc_column *));
    if (!copies || !columns) return dc_fail_memory(err);

    size_t text_bytes = 0;
    for (size_t i = 0; i < batch->width; i++) {
        DC_TRY(keep_column(parcel, schema->fields[i].type, batch->columns[i], batch->rows, NULL,
                           &copies[i], &text_bytes, err));
        if (text_bytes > MAX_COPIED_BYTES) return DC_OK;
        columns[i] = &copies[i];
    }
    *kept = true;
    dc_batch whole = {.rows = batch->rows, .width = batch->width, .columns = columns};
    return dc_buf_append(&parcel->batches, &whole, sizeof whole, err);
}

static dc_status encode_parcel(const dc_backlog *backlog, dc_parcel *parcel, dc_error *err)
{
    const dc_batch *batches = DC_BUF_ITEMS(&parcel->batches, dc_batch);
    for (size_t i = 0; i < DC_BUF_COUNT(&parcel->batches, dc_batch); i++)
        DC_TRY(backlog->encode(backlog->encoder, &batches[i], err));
    dc_arena_reset(&parcel->memory);
    parcel->batches.size = parcel->bytes = 0;
    return DC_OK;
}

static void encode_sent(void *user)
{
    dc_backlog *backlog = user;
    backlog->failure.code = encode_parcel(backlog, &backlog->sent, &backlog->failure);
}

static dc_status wait_for_helper(dc_backlog *backlog, dc_error *err)
{
    dc_pool_wait(backlog->helpers, &backlog->work);
    if (backlog->failure.code != DC_OK) *err = backlog->failure;
    return backlog->failure.code;
}

dc_status dc_backlog_add(dc_backlog *backlog, const dc_batch *batch, dc_error *err)
{
    if (batch->rows == 0) return DC_OK;
    bool kept = false;
    /* A copy of huge rows would double the memory that they take. */
    if (backlog->helpers && batch->bytes <= MAX_COPIED_BYTES)
        DC_TRY(keep_batch(&backlog->open, backlog->schema, batch, &kept, err));
    if (!kept) {
        DC_TRY(dc_backlog_drain(backlog, err));
        return backlog->encode(backlog->encoder, batch, err);
    }
    if (backlog->open.bytes < PARCEL_BYTES) return DC_OK;

    DC_TRY(wait_for_helper(backlog, err));
    dc_parcel emptied = backlog->sent;
    backlog->sent = backlog->open;
    backlog->open = emptied;
    backlog->work = (dc_work){.run = encode_sent, .user = backlog};
    dc_pool_submit(backlog->helpers, &backlog->work);
    return DC_OK;
}

dc_status dc_backlog_drain(dc_backlog *backlog, dc_error *err)
{
    DC_TRY(wait_for_helper(backlog, err));
    return encode_parcel(backlog, &backlog->open, err);
}

void dc_backlog_release(dc_backlog *backlog)
{
    dc_pool_wait(backlog->helpers, &backlog->work);
    dc_parcel *parcels[] = {&backlog->open, &backlog->sent};
    for (size_t i = 0; i < DC_COUNT(parcels); i++) {
        dc_arena_release(&parcels[i]->memory);
        dc_buf_release(&parcels[i]->batches);
    }
}
