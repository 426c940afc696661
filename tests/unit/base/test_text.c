/* Errors, the log and readable text. */
#include <stdio.h>

#include "base/log.h"
#include "base/readable.h"
#include "base/utf8.h"
#include "check.h"

static void keep_message(void *user, dc_log_level level, const char *message)
{
    dc_error err;
    assert_ok(dc_buf_printf(user, &err, "%s\n", message));
}

static void overlapping_secrets_leave_no_part_showing(void **state)
{
    dc_error err;
    dc_buf shown = {0};
    dc_log *log;
    assert_ok(dc_log_new(DC_LOG_INFO, keep_message, &shown, &log, &err));
    assert_ok(dc_log_add_secret(log, "ab#cd#", &err));
    assert_ok(dc_log_add_secret(log, "cd#ef#", &err));
    assert_ok(dc_log_add_secret(log, "", &err));

    dc_log_write(log, DC_LOG_DEBUG, "below the threshold");
    dc_log_write(log, DC_LOG_INFO, "<%s> abc <cd#ef#>", "ab#cd#ef#");

    assert_string_equal(dc_buf_text(&shown), "<******> abc <******>\n");
    dc_log_free(log);
    dc_buf_release(&shown);
}

static void a_long_message_is_cut_between_characters(void **state)
{
    dc_error err;
    dc_buf text = {0};
    for (int i = 0; i < 1000; i++) assert_ok(dc_buf_append_text(&text, "\xE9\x92\xB1", &err));

    for (int shift = 0; shift < 3; shift++) {
        dc_error_set(&err, DC_ERR_DATA, "%*s%s", shift, "", dc_buf_text(&text));
        assert_true(dc_utf8_valid(dc_slice_of(err.message)));
        assert_string_equal(err.message + strlen(err.message) - 3, "...");
    }
    dc_buf_release(&text);
}

static void an_error_may_quote_the_one_that_it_replaces(void **state)
{
    dc_error err;
    dc_error_set(&err, DC_ERR_IO, "inner");
    dc_error_add_context(&err, "old place");
    dc_error_set(&err, DC_ERR_DATA, "outer: %s", err.message);
    dc_error_add_context(&err, "line 1");
    dc_error_add_context(&err, "file");

    assert_string_equal(err.message, "outer: inner");
    assert_string_equal(err.context, "line 1, file");
}

static void bad_bytes_and_line_ends_are_spelt_out(void **state)
{
    dc_error err;
    dc_buf out = {0};
    dc_slice text = dc_slice_of("a\n\xE9\x92\xB1\xE9\x92!");

    assert_ok(dc_append_readable(&out, text, true, &err));
    assert_ok(dc_append_readable(&out, text, false, &err));

    assert_string_equal(dc_buf_text(&out),
                        "a\\x0A\xE9\x92\xB1\\xE9\\x92!a\n\xE9\x92\xB1\\xE9\\x92!");
    dc_buf_release(&out);
}

static void the_valid_prefix_ends_at_the_first_fault(void **state)
{
    static const char *const faults[] = {"\x80",         "\xC0\x80",         "\xE4\xB8",
                                         "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFFz"};
    static const char good[] = "aé中𠮷";
    assert_int_equal(dc_utf8_valid_prefix(dc_slice_of(good)), strlen(good));
    for (size_t i = 0; i < DC_COUNT(faults); i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "%s%s", good, faults[i]);
        assert_false(dc_utf8_valid(dc_slice_of(text)));
        assert_int_equal(dc_utf8_valid_prefix(dc_slice_of(text)), strlen(good));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_secrets_leave_no_part_showing),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
        cmocka_unit_test(an_error_may_quote_the_one_that_it_replaces),
        cmocka_unit_test(bad_bytes_and_line_ends_are_spelt_out),
        cmocka_unit_test(the_valid_prefix_ends_at_the_first_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
