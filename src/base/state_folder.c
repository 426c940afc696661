#include "base/state_folder.h"

#include <stdlib.h>

dc_status dc_state_folder(dc_buf *path, dc_error *err)
{
    static const char *const places[][2] = {
        {"DECANT_STATE_DIR", ""}, {"XDG_STATE_HOME", "/decant"}, {"HOME", "/.local/state/decant"}};
    for (size_t i = 0; i < DC_COUNT(places); i++) {
        const char *base = getenv(places[i][0]); // NOLINT(concurrency-mt-unsafe)
        if (base && *base) return dc_buf_printf(path, err, "%s%s/", base, places[i][1]);
    }
    dc_error_set(err, DC_ERR_CONFIG, "HOME is not set");
    return dc_error_hint(err, DC_STATE_FOLDER_HINT);
}
