#include "core/base/cpuset.h"
#include "core/base/random.h"
#include "tests/unit/support/unit.h"

static void assert_reads_as(const char *text, int last_cpu, const char *expected)
{
    struct cpuset set;

    assert_true(cpuset_parse(text, last_cpu, &set));
    AUTO_FREE char *shown = cpuset_format(&set);
    assert_string_equal(shown, expected);
}

TEST(reads_the_kernels_list_syntax)
{
    assert_reads_as("1,4-7", -1, "1,4-7");
    assert_reads_as("3,1,2", -1, "1-3");
    assert_reads_as("0-7:2/4", -1, "0-1,4-5");
    assert_reads_as("2-N", 5, "2-5");
    assert_reads_as("all", 3, "0-3");
    assert_reads_as("", -1, "");
}

TEST(one_bad_range_voids_the_list)
{
    const char *const bad[] = {"1,7-4", "1,9", "x", "1-", "-1", "0-7:2/0", "99999999999999999999"};
    struct cpuset set;

    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(cpuset_parse(bad[i], 7, &set));
    assert_false(cpuset_parse("all", -1, &set));
}

TEST(reads_masks_of_several_words)
{
    struct cpuset set;

    assert_true(cpuset_parse_mask("00000001,0000000f", &set));
    AUTO_FREE char *shown = cpuset_format(&set);
    assert_string_equal(shown, "0-3,32");
}

TEST(any_set_survives_formatting)
{
    struct random random = {1};

    for (int trial = 0; trial < 500; trial++) {
        struct cpuset set = {0}, back;
        uint64_t span = 1 + random_below(&random, trial % 2 ? 16 : CPUSET_MAX);

        for (uint64_t left = random_below(&random, 40); left; left--)
            cpuset_add(&set, (int)random_below(&random, span));
        AUTO_FREE char *shown = cpuset_format(&set);
        assert_true(cpuset_parse(shown, -1, &back));
        assert_true(cpuset_equal(&set, &back));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_kernels_list_syntax),
        cmocka_unit_test(one_bad_range_voids_the_list),
        cmocka_unit_test(reads_masks_of_several_words),
        cmocka_unit_test(any_set_survives_formatting),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
