/* The commands that take a path instead of a job. */
#include "app/inspect.h"
#include "app/recover.h"
#include "cli/commands.h"
#include "cli/job_call.h"

static dc_status inspect(const dc_context *ctx, const dc_call *call, dc_error *err)
{
    dc_inspect_options options = {.json = dc_call_value(call, "json") != NULL};
    dc_code st = dc_call_options(call, "option", &options.parameters, err);
    if (st == DC_OK) st = dc_inspect(ctx, call->operands.items[0], &options, stdout, err);
    json_object_put(options.parameters);
    return st;
}

static const dc_flag inspect_flags[] = {
    {"json", 0, NULL, "Print every row as a line of JSON, with decimals as strings"},
    {"option", 'o', "KEY=VALUE", "Set an option of hdfsreader, such as fieldDelimiter"},
    {0},
};

const dc_command dc_inspect_command = {
    .name = "inspect",
    .operands = "PATH",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show the schema, statistics and first rows of a file or a table's folder",
    .flags = inspect_flags,
    .examples = "decant inspect warehouse/ledger\n"
                "decant inspect --json warehouse/ledger/part-0.orc",
    .run = inspect,
};

static dc_status recover(const dc_context *ctx, const dc_call *call, dc_error *err)
{
    json_object *parameters;
    dc_recovery done = {.gives_up = dc_call_value(call, "give-up") != NULL};
    dc_code st = dc_call_options(call, "option", &parameters, err);
    if (st == DC_OK) st = dc_recover(ctx, call->operands.items[0], parameters, &done, err);
    if (st == DC_OK)
        printf("finished %zu pending commit%s\n", done.finished, done.finished == 1 ? "" : "s");
    if (done.given_up > 0) printf("gave up %zu\n", done.given_up);
    json_object_put(parameters);
    return st;
}

static const dc_flag recover_flags[] = {
    {"give-up", 0, NULL, "Give up the commits that cannot be finished"},
    {"option", 'o', "KEY=VALUE", "Set an option of the cluster, such as kerberosPrincipal"},
    {0},
};

const dc_command dc_recover_command = {
    .name = "recover",
    .operands = "PATH",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Finish the commits that were cut off anywhere in a table",
    .flags = recover_flags,
    .examples = "decant recover warehouse/ledger\n"
                "decant recover hdfs://ns1/warehouse/ledger",
    .run = recover,
};
