#include "engine/committer.h"

dc_status dc_fail_would_empty(const char *target, dc_error *err)
{
    dc_error_set(err, DC_ERR_DATA, "the job has no rows to write, and would remove the rows of %s",
                 target);
    return dc_error_hint(err, "Check the source. If it is right that no rows replace the old ones, "
                              "set the writer's \"minRows\" to 0.");
}
