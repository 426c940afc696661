/* A job file, through its variables, its JSON and every plugin's options. Nothing is connected.
 * Or a plan, with its results; or after "=", a file of variables; or after "+", a plugin's type. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "app/check/placeholders.h"
#include "app/define_file.h"
#include "app/registry.h"
#include "engine/plan_file.h"
#include "engine/tally.h"
#include "plugins/outside/arrow.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_plan(const uint8_t *data, size_t size)
{
    dc_error err;
    dc_plan plan;
    dc_tally tally = {0};
    size_t cut_bytes;
    FILE *file = fmemopen((void *)data, size, "r");
    dc_code st = dc_plan_read_tasks(file, DC_ALL_TASKS, &plan, &err);
    if (st == DC_OK) st = dc_plan_read_progress(file, &plan, &cut_bytes, &err);
    for (size_t i = 0; st == DC_OK && i < plan.task_count; i++)
        if (plan.results[i])
            st = dc_tally_merge(&tally, dc_json_member(plan.results[i], "tally"), &err);
    dc_tally_release(&tally);
    dc_plan_release(&plan);
    (void)fclose(file);
}

static void read_definitions(dc_slice text, dc_arena *arena)
{
    dc_error err;
    int file = memfd_create("variables", 0);
    if (write(file, text.data, text.size) != (ssize_t)text.size) abort();
    const char *path = dc_arena_printf(arena, "/proc/self/fd/%d", file);
    dc_strings found = {0};
    if (dc_define_files_read((dc_strings){&path, 1}, arena, &found, &err) == DC_OK)
        for (size_t i = 0; i < found.count; i++)
            if (!strchr(found.items[i], '=')) abort();
    close(file);
}

static void keep_schema(struct ArrowSchema *schema)
{
}

static void read_arrow_format(dc_slice text, dc_arena *arena)
{
    dc_error err;
    struct ArrowSchema field = {.format = dc_arena_copy(arena, text)};
    struct ArrowSchema *fields = &field;
    struct ArrowSchema root = {"+s", .n_children = 1, .children = &fields, .release = keep_schema};
    dc_schema schema;
    const dc_arrow_layout *layouts;
    if (dc_arrow_import_schema(&root, arena, &schema, &layouts, &err) == DC_OK &&
        (!schema.fields->type || layouts->width > sizeof(dc_int128)))
        abort();
}

static void make_placeholders(dc_slice text)
{
    dc_error err;
    dc_placeholders found = {0};
    dc_strings definitions;
    dc_code st = dc_placeholders_find(text, false, (dc_strings){0}, &found, &err);
    if (st == DC_OK) st = dc_placeholders_define(&found, 1, (dc_strings){0}, &definitions, &err);
    if (st == DC_ERR_MEMORY) abort();
    dc_placeholders_release(&found);
}

static void read_job(const uint8_t *data, size_t size)
{
    static const char *definitions[] = {"a=1", "day=2031-07-09", "quote=\""};
    const dc_context ctx = {0};
    dc_error err;
    dc_job job;
    const dc_reader *reader;
    const dc_writer *writer;
    bool yaml = size > 0 && data[0] == 'j';
    if (dc_job_parse((dc_slice){(const char *)data, size}, yaml,
                     (dc_strings){definitions, DC_COUNT(definitions)}, &job, &err) == DC_OK &&
        dc_job_check(&ctx, &job, &err) == DC_OK &&
        dc_registry_find_reader(job.reader.name, &reader, &err) == DC_OK &&
        dc_registry_find_writer(job.writer.name, &writer, &err) == DC_OK) {
        dc_copy copy;
        if (dc_copy_configure(&ctx, &job, reader, writer, &copy, &err) != DC_OK &&
            err.message[0] == '\0')
            __builtin_trap();
        dc_copy_release(&copy);
    }
    dc_job_release(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char plan_start[] = "{\"decant\"";
    const char *text = (const char *)data;
    dc_arena arena = {0};
    if (size >= sizeof plan_start && memcmp(data, plan_start, sizeof plan_start - 1) == 0) {
        read_plan(data, size);
    } else if (size > 0 && text[0] == '=') {
        read_definitions((dc_slice){text + 1, size - 1}, &arena);
    } else if (size > 0 && text[0] == '+') {
        read_arrow_format((dc_slice){text + 1, size - 1}, &arena);
    } else {
        make_placeholders((dc_slice){text, size});
        read_job(data, size);
    }
    dc_arena_release(&arena);
    return 0;
}
