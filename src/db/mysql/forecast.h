/* What MySQL and MariaDB store for a value, or why they would refuse it. */
#ifndef DC_DB_MYSQL_FORECAST_H
#define DC_DB_MYSQL_FORECAST_H

#include "db/forecast.h"

/* An integer that is unsigned, of 24 bits, a YEAR or a BIT; and an unsigned DECIMAL. */
dc_db_foresight dc_mysql_foresee_range;
dc_db_foresight dc_mysql_foresee_real, dc_mysql_foresee_hours, dc_mysql_foresee_instant;
dc_db_foresight dc_mysql_foresee_char, dc_mysql_foresee_bytes, dc_mysql_foresee_members;
/* Asks the server, about MySQL's JSON or MariaDB's INET4 and INET6. */
dc_db_foresight dc_mysql_foresee_cast;

/* The double that a reader takes for one that a DOUBLE(m,d) holds. The server rounds the fraction
 * apart from the whole part, and so holds 1.1400000000000001 where it shows 1.14. */
double dc_mysql_shown_double(double stored, int decimals);

#endif
