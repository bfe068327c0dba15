/* The small parsers and formatters of core/. */
#include "core/base/clock.h"
#include "core/base/parse.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/base/units.h"
#include "tests/unit/support/unit.h"

static void assert_becomes(char *made, const char *expected)
{
    AUTO_FREE char *owned = made;

    assert_string_equal(owned, expected);
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    const char *const bad[] = {"", "1x", "nan", "inf", "1e999", "0x10", "1,5"};
    double real;
    uint64_t whole;

    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(parse_double(bad[i], &real) || parse_u64(bad[i], &whole));
    assert_false(parse_u64("-1", &whole) || parse_u64("18446744073709551616", &whole));
    assert_true(parse_double("-1.5e3", &real));
    assert_close(real, -1500, 0);
}

TEST(durations_have_units)
{
    int64_t ns;

    assert_true(parse_duration("0.5s", &ns) && ns == 500 * NS_PER_MS);
    assert_true(parse_duration("2", &ns) && ns == 2 * NS_PER_S);
    assert_true(parse_duration("2m", &ns) && ns == 120 * NS_PER_S);
    assert_false(parse_duration("-1s", &ns) || parse_duration("1e30d", &ns) ||
                 parse_duration("s", &ns));
}

TEST(times_mean_the_same_in_every_zone)
{
    int64_t ns;

    assert_true(parse_time("2026-03-01T13:00:00+01:00", &ns));
    assert_string_equal(format_time_utc(ns).text, "2026-03-01T12:00:00Z");
    assert_true(parse_time("1970-01-02", &ns) && ns == 86400 * NS_PER_S);
    assert_true(parse_time("1970-01-02 00:00:01,25 -0130", &ns) && ns == 91801250 * NS_PER_MS);
    assert_true(parse_time("1970-01-02t01:00+01", &ns) && ns == 86400 * NS_PER_S);
    assert_true(parse_time("1970-01-01T00:00:02Z", &ns) && ns == 2 * NS_PER_S);
    assert_false(parse_time("2026-03-1", &ns) || parse_time("2026-03-01 24:00", &ns) ||
                 parse_time("2026-03-01 01:00 PM", &ns) || parse_time("26-03-01", &ns));
    assert_false(parse_time("2026-02-30", &ns) || parse_time("01/03/2026", &ns));
}

TEST(values_get_a_fitting_unit)
{
    assert_string_equal(format_value(12345678, UNIT_NS).text, "12.35 ms");
    assert_string_equal(format_value(1536, UNIT_BYTE).text, "1.500 KiB");
    assert_string_equal(format_value(3 << 20, "byte/s").text, "3.000 MiB/s");
    assert_string_equal(format_value(NAN, UNIT_NS).text, "n/a");
    assert_string_equal(format_duration(999700 * NS_PER_US).text, "1 s");
    assert_string_equal(format_change(1.042).text, "+4.2%");
}

TEST(exact_numbers_read_back)
{
    struct random random = {3};

    for (int trial = 0; trial < 2000; trial++) {
        const double value = ldexp(random_unit(&random), (int)random_below(&random, 120) - 60);
        double back;

        assert_true(parse_double(format_exact(value).text, &back));
        assert_close(back, value, 0);
    }
}

TEST(users_text_is_made_inert)
{
    assert_becomes(text_printable("a\033[2J\xffµ"), "a\\x1b[2J\\xffµ");
    assert_becomes(text_utf8("a\xc0\x80"), "a\ufffd\ufffd");
    assert_becomes(text_shell_quote("it's $x"), "'it'\\''s $x'");
    assert_becomes(text_shell_quote("plain-1.0"), "plain-1.0");
}

TEST(utf8_is_walked_in_any_locale)
{
    static const char *const invalid[] = {"\x80",
                                          "\xc3",
                                          "\xe2\x82",
                                          "\xe0\x80\x80",
                                          "\xed\xa0\x80",
                                          "\xf4\x90\x80\x80",
                                          "\xf8\x88\x80\x80\x80"};
    uint32_t code;

    for (size_t i = 0; i < ARRAY_LEN(invalid); i++)
        assert_int_equal(text_character(invalid[i], &code), 0);
    assert_true(text_character("éé", &code) == 2 && code == 0xe9);
    assert_true(text_character("é\xff", &code) == 2 && code == 0xe9);
    assert_true(text_character("€a", &code) == 3 && code == 0x20ac);
    assert_true(text_character("\U0010ffff", &code) == 4 && code == 0x10ffff);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
        cmocka_unit_test(durations_have_units),
        cmocka_unit_test(times_mean_the_same_in_every_zone),
        cmocka_unit_test(values_get_a_fitting_unit),
        cmocka_unit_test(exact_numbers_read_back),
        cmocka_unit_test(users_text_is_made_inert),
        cmocka_unit_test(utf8_is_walked_in_any_locale),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
