#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "probes/machine/boot_args.h"
#include "tests/unit/support/unit.h"

static char *relevant(const char *line)
{
    AUTO(boot_args) struct boot_args args = {0};

    boot_args_parse(line, &args);
    return boot_args_format(&args, BOOT_TOPIC_SPEED);
}

TEST(splits_as_the_kernel_does)
{
    static const char *const cases[][2] = {
        {"quiet  nohz-full=1-3\tnopti\n", "nohz_full=1-3 nopti"},
        {"dyndbg=\"file x.c nopti\" idle=poll", "idle=poll"},
        {"\"isolcpus=1 2\" tsc=\"a=b\"", "isolcpus=\"1 2\" tsc=a=b"},
        {"nosmt -- isolcpus=1", "nosmt"},
        {"tuned.non_isolcpus=1 xnopti --x nopti", "nopti"},
        {"idle=\"never closed nopti", "idle=\"never closed nopti\""},
        {"= \" \"", ""},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_FREE char *line = relevant(cases[i][0]);

        assert_string_equal(line, cases[i][1]);
    }
}

TEST(the_last_of_a_name_counts)
{
    AUTO(boot_args) struct boot_args args = {0};

    boot_args_parse("mitigations=off rcu_nocbs mitigations=auto", &args);
    assert_string_equal(boot_args_find(&args, "mitigations")->value, "auto");
    assert_null(boot_args_find(&args, "rcu_nocbs")->value);
    assert_null(boot_args_find(&args, "rcu"));
}

TEST(isolcpus_has_flags_before_its_list)
{
    static const struct {
        const char *value, *flags, *cpus;
    } cases[] = {
        {"2-3", "domain", "2-3"},
        {"managed_irq,1,4-N", "managed_irq", "1,4-7"},
        {"nohz,domain,0-7:2/4", "nohz domain", "0-1,4-5"},
        {"future,5", "domain", "5"},
        {.value = "all"},
        {.value = "N"},
        {.value = "3-1"},
        {.value = "1,8"},
        {.value = "1,nohz"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(strlist) struct strlist flags = {0};
        struct cpuset cpus = {0};

        assert_int_equal(isolcpus_parse(cases[i].value, 7, &flags, &cpus), cases[i].cpus != NULL);

        AUTO_FREE char *names = strlist_join(&flags, " ");
        AUTO_FREE char *list = cpuset_format(&cpus);
        assert_string_equal(names, cases[i].flags ? cases[i].flags : "");
        assert_string_equal(list, cases[i].cpus ? cases[i].cpus : "");
    }
}

TEST(what_is_kept_of_any_line_reads_back_the_same)
{
    static const char *const pieces[] = {" ",   " ",        "\"",        "=",     "--",
                                         "-",   "\t",       "1",         "nopti", ",",
                                         "mds", "spectre-", "isolcpus=", "\xff"};
    struct random random = {2};

    for (int round = 0; round < 3000; round++) {
        AUTO(strbuf) struct strbuf line = {0};

        for (uint64_t left = random_below(&random, 16); left; left--)
            strbuf_add(&line, pieces[random_below(&random, ARRAY_LEN(pieces))]);

        AUTO_FREE char *once = relevant(strbuf_text(&line));
        AUTO_FREE char *twice = relevant(once);
        assert_string_equal(once, twice);
    }
}

TEST(any_cpu_list_survives_the_command_line)
{
    struct random random = {3};

    for (int round = 0; round < 300; round++) {
        const int last = (int)random_below(&random, CPUSET_MAX);
        AUTO(boot_args) struct boot_args args = {0};
        AUTO(strlist) struct strlist flags = {0};
        struct cpuset written = {0}, read;

        for (uint64_t left = 1 + random_below(&random, 40); left; left--)
            cpuset_add(&written, (int)random_below(&random, (uint64_t)last + 1));

        AUTO_FREE char *list = cpuset_format(&written);
        AUTO_FREE char *line =
            xasprintf("ro isolcpus=%s%s -- isolcpus=0", round % 2 ? "nohz," : "", list);
        boot_args_parse(line, &args);

        const char *value = boot_args_find(&args, "isolcpus")->value;
        assert_true(isolcpus_parse(value, last, &flags, &read));
        assert_true(cpuset_equal(&read, &written));
        assert_true(!cpuset_last(&written) ||
                    !isolcpus_parse(value, cpuset_last(&written) - 1, &flags, &read));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_as_the_kernel_does),
        cmocka_unit_test(the_last_of_a_name_counts),
        cmocka_unit_test(isolcpus_has_flags_before_its_list),
        cmocka_unit_test(what_is_kept_of_any_line_reads_back_the_same),
        cmocka_unit_test(any_cpu_list_survives_the_command_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
