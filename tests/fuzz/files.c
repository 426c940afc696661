/* Journals, manifests, globs and partition folders. The first byte chooses. */
#include <assert.h>

#include "commit/journal.h"
#include "commit/staging.h"
#include "fs/glob.h"
#include "fs/path.h"
#include "hive/partition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever passes the checks names only files inside the target. */
static void fuzz_journal(dc_slice text)
{
    dc_error err;
    json_object *journal = NULL;
    if (dc_document_parse(text, "journal", &journal, &err) != DC_OK) return;
    dc_store store = {.fs = &(dc_fs){.url = ""}, .target = "t"};
    json_object *receipt = json_object_new_object();
    if (dc_journal_check(journal, &err) == DC_OK &&
        dc_journal_list_files(&store, dc_json_member(journal, "folders"), "publish", receipt,
                              "files", &err) == DC_OK) {
        json_object *files = dc_json_member(receipt, "files");
        for (size_t i = 0; i < dc_json_count(files); i++)
            assert(dc_path_is_inside(dc_json_text(dc_json_item(files, i), "path")));
    }
    json_object_put(receipt);
    json_object_put(journal);
    dc_arena_release(&store.arena);
}

static void fuzz_manifest(dc_slice text)
{
    dc_error err;
    json_object *manifest = NULL;
    if (dc_document_parse(text, "manifest", &manifest, &err) != DC_OK) return;
    json_object *result = dc_json_member(manifest, "result");
    json_object *files = dc_json_member(result, "files");
    if (dc_staging_check_result(result, &err) == DC_OK)
        for (size_t i = 0; i < dc_json_count(files); i++)
            assert(dc_path_is_name(dc_json_text(dc_json_item(files, i), "name")));
    json_object_put(manifest);
}

/* A pattern, a line end, and a path to match. */
static void fuzz_paths(dc_slice text)
{
    dc_error err;
    dc_arena arena = {0};
    dc_buf choices = {0};
    char *pattern = dc_arena_copy(&arena, text);
    char *path = strchrnul(pattern, '\n');
    if (*path) *path++ = '\0';

    if (dc_glob_expand(pattern, &arena, &choices, &err) == DC_OK)
        (void)dc_glob_match(DC_GLOB_HADOOP, dc_slice_of(DC_BUF_ITEMS(&choices, const char *)[0]),
                            path);
    (void)dc_glob_match(DC_GLOB_HADOOP, dc_slice_of(pattern), path);
    (void)dc_glob_match(DC_GLOB_TXTFILE, dc_slice_of(pattern), path);

    const char *clean = dc_path_clean(&arena, dc_url_path(path));
    assert(strcmp(dc_path_clean(&arena, clean), clean) == 0);
    const char *value = NULL;
    if (dc_partition_value(path, pattern, &arena, &value, &err) == DC_OK && value)
        assert(strlen(value) < strlen(path));
    dc_buf_release(&choices);
    dc_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const parsers[])(dc_slice) = {fuzz_journal, fuzz_manifest, fuzz_paths};
    if (size > 0)
        parsers[data[0] % DC_COUNT(parsers)]((dc_slice){(const char *)data + 1, size - 1});
    return 0;
}
