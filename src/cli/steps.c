/* plan, task and commit: the steps of a run, for another engine to drive. */
#include "app/run.h"
#include "cli/commands.h"
#include "cli/job_call.h"
#include "cli/summary.h"

static dc_status run_step(const dc_context *ctx, const dc_run_request *request, dc_error *err)
{
    dc_run_outcome outcome;
    dc_code st = dc_run_job(ctx, request, &outcome, err);
    if (st == DC_OK && request->step == DC_STEP_COMMIT) dc_summary_print(outcome.receipt, stdout);
    dc_run_outcome_release(&outcome);
    return st;
}

static dc_status plan(const dc_context *ctx, const dc_call *call, dc_error *err)
{
    dc_run_request request = {
        .step = dc_call_value(call, "hold") ? DC_STEP_PLAN_AND_HOLD : DC_STEP_PLAN,
        .source = dc_call_job(call, call->operands.items[0]),
        .pack_path = dc_call_value(call, "pack"),
    };
    DC_TRY(dc_call_run_key(call, &request.key, err));
    const char *tasks = dc_call_value(call, "tasks");
    if (tasks) DC_TRY(dc_call_number(tasks, "--tasks", &request.source.tasks_wanted, err));
    return run_step(ctx, &request, err);
}

static const dc_flag plan_flags[] = {
    DC_JOB_FLAGS,
    {"tasks", 0, "COUNT", "Aim for this many tasks, and not one per channel"},
    DC_RUN_KEY_FLAG,
    {"hold", 0, NULL, "Keep the source database's snapshot until standard input ends"},
    {"pack", 0, "FILE", "Write a JOB for task and commit, with variables and passwords in it"},
    {0},
};

const dc_command dc_plan_command = {
    .name = "plan",
    .operands = "JOB",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Prepare the target, and print the job's tasks for other processes to run",
    .flags = plan_flags,
    .examples = "decant plan ledger.json --tasks 40 > ledger.plan",
    .run = plan,
};

static dc_status task(const dc_context *ctx, const dc_call *call, dc_error *err)
{
    dc_run_request request = {
        .step = DC_STEP_TASK,
        .source = dc_call_job(call, call->operands.items[0]),
        .plan_path = call->operands.items[1],
    };
    DC_TRY(dc_call_number(call->operands.items[2], "TASK", &request.task, err));
    const char *cores = dc_call_value(call, "cores");
    if (cores) DC_TRY(dc_call_number(cores, "--cores", &request.source.cores, err));
    return run_step(ctx, &request, err);
}

static const dc_flag task_flags[] = {
    DC_JOB_FLAGS,
    {"cores", 0, "COUNT", "Work on this many cores, and not on all that the host has"},
    {0},
};

const dc_command dc_task_command = {
    .name = "task",
    .operands = "JOB PLAN TASK",
    .min_operands = 3,
    .max_operands = 3,
    .summary = "Run one task of a plan, numbered from 0, and print its result",
    .flags = task_flags,
    .examples = "decant task ledger.json ledger.plan 0 > result.0",
    .run = task,
};

static dc_status commit(const dc_context *ctx, const dc_call *call, dc_error *err)
{
    dc_run_request request = {
        .step = dc_call_value(call, "abort") ? DC_STEP_ABORT : DC_STEP_COMMIT,
        .source = dc_call_job(call, call->operands.items[0]),
        .receipt_path = dc_call_value(call, "receipt"),
        .rejects_path = dc_call_value(call, "rejects"),
        .plan_path = call->operands.items[1],
        .result_paths = {call->operands.items + 2, call->operands.count - 2},
    };
    if (request.step == DC_STEP_ABORT && (request.receipt_path || request.rejects_path))
        return dc_fail(err, DC_ERR_USAGE, "--abort writes no receipt and no rejects");
    return run_step(ctx, &request, err);
}

static const dc_flag commit_flags[] = {
    DC_JOB_FLAGS,
    {"receipt", 0, "FILE", "Write the whole job's counts and exact totals as JSON"},
    {"rejects", 0, "FILE", "Write each task's dirty rows as lines of JSON"},
    {"abort", 0, NULL, "Remove the plan's staged files instead"},
    {0},
};

const dc_command dc_commit_command = {
    .name = "commit",
    .operands = "JOB PLAN [RESULTS...]",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Publish a plan's output, once all its tasks have run",
    .flags = commit_flags,
    .examples = "decant commit ledger.json ledger.plan result.* --receipt receipt.json\n"
                "decant commit ledger.json ledger.plan --abort",
    .run = commit,
};
