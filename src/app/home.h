/* Where decant is installed. */
#ifndef DC_APP_HOME_H
#define DC_APP_HOME_H

#include "base/arena.h"

/* The folder above the program's own, which holds conf/. NULL if it cannot be found. */
const char *dc_home_folder(dc_arena *arena);

#endif
