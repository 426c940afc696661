/* What the files of the transformers share. */
#ifndef DC_TRANSFORM_INTERNAL_H
#define DC_TRANSFORM_INTERNAL_H

#include "types/cast.h"

typedef struct dc_transformer dc_transformer;
typedef struct dc_transform dc_transform;

/* Appends the new text of a value, which is "" if it was NULL; or notes the row as dirty. */
typedef dc_status dc_edit(dc_transform *transform, size_t row, dc_slice text, dc_buf *out,
                          dc_error *err);

typedef struct dc_transformer_kind {
    const char *name;
    const char *usage; /* its paras */
    size_t min_paras;
    size_t max_paras;
    bool takes_key;
    /* Checks the paras, and keeps what it needs of them in `settings`. */
    dc_status (*read)(dc_transformer *transformer, const dc_strings *paras, dc_arena *arena,
                      dc_error *err);
    /* One that edits text has these two ... */
    dc_edit *edit;
    bool edits_null;
    bool conceals; /* it may be there to keep the value from being seen */
    /* ... and any other these. */
    dc_status (*bind)(dc_transform *transform, const dc_type *in, dc_error *err);
    dc_status (*run)(dc_transform *transform, const dc_column *in, const dc_column **out,
                     dc_error *err);
    void (*release)(dc_transform *transform); /* optional */
} dc_transformer_kind;

struct dc_transformer {
    const dc_transformer_kind *kind;
    size_t column;
    const char *column_name; /* or NULL */
    const char *secret_key;  /* or NULL */
    dc_cast_rules rules;
    const void *settings;
};

struct dc_transform {
    const dc_transformer *transformer;
    const dc_type *type; /* of its output */
    dc_cast *cast;
    void *state;
    dc_notes *notes; /* of the current run */
    dc_column out;
    dc_buf text;
};

extern const dc_transformer_kind dc_substr_transformer, dc_pad_transformer, dc_replace_transformer,
    dc_mask_transformer, dc_digest_transformer, dc_filter_transformer, dc_decimal_transformer;

/* `name` says which of the paras it is. */
dc_status dc_para_int(const char *name, const char *text, int64_t most, int64_t *out,
                      dc_error *err);
/* The index in `choices`, which ends with NULL, matched in any case. */
dc_status dc_para_choice(const char *name, const char *text, const char *const *choices, int *out,
                         dc_error *err);

#endif
