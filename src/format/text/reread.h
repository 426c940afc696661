/* What a reader will get from a column that was changed on its way into text. It is found by the
 * reader's own code, so that totals and hashes describe the file. */
#ifndef DC_FORMAT_TEXT_REREAD_H
#define DC_FORMAT_TEXT_REREAD_H

#include "format/text/fields.h"
#include "format/text/write_settings.h"
#include "types/cast.h"

typedef struct dc_text_reread dc_text_reread;

/* For values of `type`, printed by `rules` as `printed`. Borrows the types and the settings. */
dc_status dc_text_reread_new(const dc_text_write_settings *settings, const dc_type *type,
                             const dc_type *printed, const dc_cast_rules *rules,
                             dc_text_reread **out, dc_error *err);
void dc_text_reread_free(dc_text_reread *reread);

/* Reads fields as they are `written`. `*spelled` gets their strings, and `*stored` their values if
 * a reader would parse them. Both are valid until the next call. */
dc_status dc_text_reread_run(dc_text_reread *reread, const dc_column *written,
                             const dc_column **spelled, const dc_column **stored, dc_error *err);

#endif
