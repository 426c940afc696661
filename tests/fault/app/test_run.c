/* A whole job, from CSV to ORC, with each allocation failing in turn. */
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>

#include "app/run.h"
#include "check.h"
#include "fault/allocator.h"

static const char job_text[] =
    "{'job': {'setting': {'errorLimit': {'record': 1}}, 'content': {"
    "'reader': {'name': 'txtfilereader', 'parameter': {'path': '${folder}/in.csv', 'column': ["
    "  {'index': 0, 'type': 'string'}, {'index': 1, 'type': 'double'}]}},"
    "'writer': {'name': 'hdfswriter', 'parameter': {'defaultFS': 'file:///', 'fileType': 'orc',"
    "  'path': '${target}', 'fileName': 'part', 'writeMode': 'append', 'column': ["
    "  {'name': 'memo', 'type': 'string'}, {'name': 'amount', 'type': 'decimal(5,2)'}]}}}}}";

static const char *save(dc_arena *arena, const char *folder, const char *name, const char *text)
{
    const char *path = dc_arena_printf(arena, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    return remove(path);
}

static void no_failed_allocation_gives_a_false_success(void **state)
{
    dc_arena arena = {0};
    char folder[] = "/tmp/decant-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    save(&arena, folder, "in.csv", "rent,1.005\nfee,x\nloan,2\n");
    const char *job = save(&arena, folder, "job.json", job_text);

    long run = 0;
    for (bool failed = true; failed; run++) {
        /* A folder per run, so that one's leftovers do not hold up the next. */
        const char *target = dc_arena_printf(&arena, "%s/%ld", folder, run);
        assert_int_equal(mkdir(target, S_IRWXU), 0);
        const char *definitions[] = {dc_arena_printf(&arena, "folder=%s", folder),
                                     dc_arena_printf(&arena, "target=%s", target)};
        dc_run_request request = {
            .source = {.path = job, .definitions = {definitions, DC_COUNT(definitions)}},
            .rejects_path = dc_arena_printf(&arena, "%s/rejects", folder)};
        dc_run_outcome outcome;
        dc_error err;
        fail_allocation_after(run);
        dc_code st = dc_run_job(&(dc_context){0}, &request, &outcome, &err);
        failed = allocation_failed();

        size_t files = count_files(dc_arena_printf(&arena, "%s/part__*", target));
        if (st == DC_OK) {
            assert_int_equal(files, 1);
            assert_string_equal(
                dc_json_text(dc_json_item(dc_json_member(outcome.receipt, "columns"), 1), "sum"),
                "3.01");
        } else {
            assert_true(failed);
            assert_fails(st, DC_ERR_MEMORY, "out of memory");
            if (files > 0)
                assert_string_not_equal(dc_json_text(outcome.receipt, "status"), "failed");
        }
        dc_run_outcome_release(&outcome);
    }
    assert_true(run > 50);
    assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    dc_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_failed_allocation_gives_a_false_success)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
