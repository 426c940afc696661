/* Every call of a job, and of a recovery, fails in turn. */
#include "check.h"
#include "fault/allocator.h"
#include "load.h"

static const load loads[] = {
    {"append", "xy", DC_RULE_APPEND, .after = "abcoxy"},
    {"truncate", "xy", DC_RULE_REPLACE, .after = "coxy"},
    {"truncate to nothing", "", DC_RULE_REPLACE, .after = "co"},
    {"overwrite", "xy", DC_RULE_REPLACE, DC_SCOPE_FILES, .to_trash = true, .after = "cxy"},
    {"staged elsewhere", "xy", DC_RULE_REPLACE, .staging_path = "/tmp/s", .after = "coxy"},
    {"new partition", "x", DC_RULE_REFUSE, .target = TABLE "/y=2/p=x", .after = "abcox"},
    {"partitions", "xy", DC_RULE_REPLACE, DC_SCOPE_VISIBLE, .partitioned = true, .after = "aboxy"},
    {"append to partitions", "xy", DC_RULE_APPEND, .partitioned = true, .after = "abcoxy"},
    {"append under a key", "xy", DC_RULE_APPEND, .key = "key-1", .after = "abcoxy"},
};

static const char old_rows[] = "abco";

static bool holds_all(const char *rows, const char *wanted)
{
    return strspn(wanted, rows) == strlen(wanted);
}

/* Returns false once the job no longer meets the fault. */
static bool run_with_fault(disk *d, const load *job, disk_fault fault, size_t at, outcome *result)
{
    load_old_table(d);
    d->fs.trash = "/user/u/.Trash/Current";
    disk_arm(d, fault, at);
    *result = load_run(d, job);
    bool struck = d->struck;
    disk_arm(d, FAULT_NONE, 0);
    d->now_ms += PAST_LOCK_LEASE_MS;
    return struck;
}

/* What a reader may see before anything is recovered. */
static void assert_nothing_lost(const disk *d, const load *job, outcome result)
{
    char rows[64];
    disk_rows(d, TABLE, rows);
    if (result == SUCCEEDED || result == UNACKNOWLEDGED)
        assert_string_equal(rows, job->after);
    else if (result == FAILED || !disk_has(d, ".decant-journal"))
        assert_string_equal(rows, old_rows);
    else
        assert_true(holds_all(rows, old_rows) || holds_all(rows, job->after));
}

/* A journal decides: with one the new rows must come, and without one the old ones stay. */
static void assert_recovers(disk *d, const load *job, bool committed)
{
    size_t finished = 0;
    bool pending = disk_has(d, ".decant-journal");
    d->now_ms += PAST_ALL_LEASES_MS;
    assert_int_equal(load_recover(d, &finished), DC_OK);
    assert_int_equal(finished, pending);
    assert_true(job->staging_path || !disk_has(d, ".decant-stage"));
    assert_false(disk_has(d, ".decant-journal") || disk_has(d, ".decant-lock") ||
                 disk_has(d, ".decant-claim"));

    disk_cut_power(d, 0);
    assert_rows(d, committed ? job->after : old_rows);
    assert_int_equal(disk_has(d, "registered"), committed && job->partitioned);
    char rows[64];
    if (job->to_trash)
        assert_string_equal(disk_rows(d, "/user/u/.Trash/Current" TABLE, rows),
                            committed ? "abo" : "");
}

/* What a scheduler does with a job that did not succeed. */
static void assert_retry_is_exact(disk *d, const load *job)
{
    bool committed = disk_has(d, ".decant-journal") || disk_has(d, ".decant-job-");
    outcome expected = committed && job->action != DC_RULE_REPLACE ? ALREADY_DONE : SUCCEEDED;
    assert_int_equal(load_run(d, job), expected);
    assert_rows(d, job->after);
}

static void check_aftermath(const disk *stopped, const load *job, outcome result)
{
    static disk d;
    assert_nothing_lost(stopped, job, result);
    assert_false(result == FAILED && disk_has(stopped, ".decant-journal"));
    d = *stopped;
    assert_recovers(&d, job,
                    result == SUCCEEDED || result == UNACKNOWLEDGED ||
                        disk_has(&d, ".decant-journal"));
    if (result == SUCCEEDED && job->key) {
        assert_int_equal(load_run(&d, job), ALREADY_DONE);
        assert_rows(&d, job->after);
    }
    /* A job whose last act has been carried out is over, whatever became of the reply. */
    if (result == SUCCEEDED || (result == UNACKNOWLEDGED && !disk_has(stopped, ".decant-job-")))
        return;
    assert_retry_is_exact(&d, job);
    d = *stopped;
    assert_retry_is_exact(&d, job);
}

static void sweep_faults(disk_fault fault, bool cut_power)
{
    static disk stopped;
    static disk cut;
    for (const load *job = loads; job < loads + DC_COUNT(loads); job++) {
        size_t seen[UNACKNOWLEDGED + 1] = {0};
        outcome result;
        for (size_t at = 0; run_with_fault(&stopped, job, fault, at, &result); at++) {
            seen[result]++;
            if (!cut_power) check_aftermath(&stopped, job, result);
            for (uint64_t round = 0; cut_power && round < 4; round++) {
                cut = stopped;
                disk_cut_power(&cut, round * (at + 1));
                check_aftermath(&cut, job, result);
            }
        }
        assert_int_equal(result, SUCCEEDED);
        if (seen[FAILED] == 0 || seen[PENDING] == 0) fail_msg("%s met too few faults", job->name);
    }
}

static void a_killed_job_leaves_the_old_rows_or_recovers_to_the_new(void **state)
{
    sweep_faults(FAULT_STOP, false);
}

static void so_does_a_power_cut(void **state)
{
    sweep_faults(FAULT_STOP, true);
}

static void so_does_one_failed_call(void **state)
{
    sweep_faults(FAULT_ONCE, false);
}

static void so_do_renames_and_deletes_that_are_refused(void **state)
{
    sweep_faults(FAULT_REFUSE, false);
    sweep_faults(FAULT_DENY_PATH, false);
}

static void so_does_a_call_whose_reply_is_lost(void **state)
{
    sweep_faults(FAULT_LOST_REPLY, false);
}

static void so_does_running_out_of_memory(void **state)
{
    static disk d;
    for (const load *job = loads; job < loads + DC_COUNT(loads); job++) {
        for (size_t at = 0;; at++) {
            load_old_table(&d);
            d.fs.trash = "/user/u/.Trash/Current";
            fail_allocation_after((long)at);
            outcome result = load_run(&d, job);
            if (!allocation_failed()) break;
            d.now_ms += PAST_LOCK_LEASE_MS;
            check_aftermath(&d, job, result);
        }
    }
}

static void a_recovery_that_is_cut_off_can_be_run_again(void **state)
{
    static disk stopped;
    static disk d;
    size_t cuts = 0;
    for (const load *job = loads + 1; job < loads + DC_COUNT(loads); job += 5) {
        outcome result;
        for (size_t at = 0; run_with_fault(&stopped, job, FAULT_STOP, at, &result); at++) {
            if (result != PENDING || !disk_has(&stopped, ".decant-journal")) continue;
            for (size_t again = 0;; again++, cuts++) {
                d = stopped;
                size_t finished = 0;
                disk_arm(&d, FAULT_STOP, again);
                (void)load_recover(&d, &finished);
                if (!d.struck) break;
                disk_arm(&d, FAULT_NONE, 0);
                disk_cut_power(&d, (at + again) % 3 * again);

                /* The journal itself is lost if it was never synced, and then nothing has moved. */
                char rows[64];
                assert_recovers(&d, job,
                                disk_has(&d, ".decant-journal") ||
                                    strcmp(disk_rows(&d, TABLE, rows), old_rows) != 0);
            }
        }
    }
    assert_true(cuts > 100);
}

static const load *rival;
static int64_t pause_ms;

static void run_rival(disk *d)
{
    d->now_ms += pause_ms;
    assert_int_equal(load_run(d, rival), SUCCEEDED);
}

/* The job stands still before each call in turn, for so long that another takes it for dead. */
static void sweep_pauses(const load *job, const char *job_last, const char *rival_last,
                         const char *rival_alone)
{
    static disk d;
    for (size_t at = 0;; at++) {
        load_old_table(&d);
        d.meanwhile = run_rival;
        disk_arm(&d, FAULT_PAUSE, at);
        outcome result = load_run(&d, job);
        if (!d.struck) break;

        char rows[64];
        disk_rows(&d, TABLE, rows);
        if (result == FAILED && pause_ms == PAST_ALL_LEASES_MS) {
            assert_string_equal(rows, rival_alone);
        } else {
            assert_int_equal(result, SUCCEEDED);
            if (strcmp(rows, job_last) != 0) assert_string_equal(rows, rival_last);
        }
        assert_false(disk_has(&d, ".decant-"));
    }
}

static void a_paused_job_harms_no_job_that_overtakes_it(void **state)
{
    for (int round = 0; round < 2; round++) {
        pause_ms = round ? PAST_ALL_LEASES_MS : PAST_LOCK_LEASE_MS;
        rival = &(load){.rows = "pq", .action = DC_RULE_APPEND};
        sweep_pauses(&loads[0], "abcopqxy", "abcopqxy", "abcopq");
        sweep_pauses(&loads[1], "coxy", "copqxy", "abcopq");
        rival = &(load){.rows = "pq", .action = DC_RULE_REPLACE};
        sweep_pauses(&loads[1], "coxy", "copq", "copq");
        sweep_pauses(&loads[4], "coxy", "copq", "copq");
    }
}

static void run_twin(disk *d)
{
    d->now_ms += PAST_LOCK_LEASE_MS;
    assert_true(load_run(d, &(load){.rows = "pq", .key = "key-1"}) <= ALREADY_DONE);
}

static void of_two_loads_with_one_key_only_one_adds_its_rows(void **state)
{
    static disk d;
    for (size_t at = 0;; at++) {
        load_old_table(&d);
        d.meanwhile = run_twin;
        disk_arm(&d, FAULT_PAUSE, at);
        outcome result = load_run(&d, &(load){.rows = "xy", .key = "key-1"});
        if (!d.struck) break;
        assert_true(result <= ALREADY_DONE);
        assert_rows(&d, result == SUCCEEDED ? "abcoxy" : "abcopq");
        assert_false(disk_has(&d, ".decant-stage") || disk_has(&d, ".decant-job-"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_job_leaves_the_old_rows_or_recovers_to_the_new),
        cmocka_unit_test(so_does_a_power_cut),
        cmocka_unit_test(so_does_one_failed_call),
        cmocka_unit_test(so_do_renames_and_deletes_that_are_refused),
        cmocka_unit_test(so_does_a_call_whose_reply_is_lost),
        cmocka_unit_test(so_does_running_out_of_memory),
        cmocka_unit_test(a_recovery_that_is_cut_off_can_be_run_again),
        cmocka_unit_test(a_paused_job_harms_no_job_that_overtakes_it),
        cmocka_unit_test(of_two_loads_with_one_key_only_one_adds_its_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
