/* Two stray quotes on different lines make one quoted field of all the rows between them. */
#ifndef DC_FORMAT_TEXT_STRAY_QUOTES_H
#define DC_FORMAT_TEXT_STRAY_QUOTES_H

#include "format/text/shape.h"

/* Notes the row as dirty if one of its fields has line ends and, with its quotes taken as text,
 * every line would be a row like the others. */
void dc_text_check_stray_quotes(const dc_text_shape *shape, const dc_text_index *index, size_t row,
                                dc_notes *notes);

#endif
