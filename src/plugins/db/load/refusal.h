/* A server's reason for refusing a row, without the values that it may quote. */
#ifndef DC_PLUGINS_DB_REFUSAL_H
#define DC_PLUGINS_DB_REFUSAL_H

#include <stddef.h>

/* Writes what is known to be safe in `message`: the constraint or column, and the error's code. It
 * is empty if there is neither. */
void dc_db_refusal_without_values(const char *message, char *out, size_t size);

#endif
