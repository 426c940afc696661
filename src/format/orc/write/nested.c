/* Arrays, maps and structs. Their children get only the rows of parents that are not NULL. */
#include "format/orc/write/column.h"
#include "format/orc/write/encoders.h"

static dc_status write_children(dc_orc_column_writer *writer, dc_orc_rows rows, dc_error *err)
{
    const dc_column *parent = rows.column;
    dc_orc_column_writer *child = writer + 1;
    for (size_t i = 0; i < writer->type->children.count; i++, child += child->type_count) {
        rows.column = &parent->children[i];
        DC_TRY(dc_orc_column_write(child, &rows, err));
    }
    return DC_OK;
}

dc_code dc_orc_encode_structs(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                              const void *values, dc_error *err)
{
    return write_children(writer, *rows, err);
}

static dc_status write_lengths(dc_orc_column_writer *writer, const dc_span *spans, size_t count,
                               dc_error *err)
{
    int64_t lengths[DC_ORC_STEP_ROWS];
    for (size_t i = 0; i < count; i++) lengths[i] = spans[i].count;
    return dc_orc_add_integers(&writer->streams[DC_ORC_SLOT_SECOND], lengths, count, err);
}

dc_code dc_orc_encode_collections(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                                  const void *values, dc_error *err)
{
    const dc_span *spans = values;
    DC_TRY(write_lengths(writer, spans, rows->count, err));

    /* Spans may come in any order, and may share items. */
    uint32_t picks[DC_ORC_STEP_ROWS];
    dc_orc_rows items = {.column = rows->column, .picks = picks};
    for (size_t i = 0; i < rows->count; i++) {
        for (uint32_t item = 0; item < spans[i].count; item++) {
            picks[items.count++] = spans[i].start + item;
            if (items.count < DC_ORC_STEP_ROWS) continue;
            DC_TRY(write_children(writer, items, err));
            items.count = 0;
        }
    }
    return items.count > 0 ? write_children(writer, items, err) : DC_OK;
}
