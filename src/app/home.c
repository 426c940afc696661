#include "app/home.h"

#include <limits.h>
#include <stdlib.h>

#include "fs/path.h"

const char *dc_home_folder(dc_arena *arena)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) return NULL;
    return dc_path_parent(arena, dc_path_parent(arena, program));
}
