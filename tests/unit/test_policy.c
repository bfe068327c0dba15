#include "auditor/rules/policy.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "tests/unit/support/unit.h"

static int parse(const char *text, struct policy *out, struct error *err)
{
    return policy_parse(text, strlen(text), "team.ini", out, err);
}

TEST(a_file_means_the_same_however_it_was_saved)
{
    static const char *const files[] = {
        "[benchvet]\ncpus = 2-3\nthreshold = 2.5%\nfail-on = warn\n[rules]\ncpu.turbo = fail\n",
        ("\xef\xbb\xbf; ours\r\ncpus=2,3\r\nthreshold: "
         "2.5\r\nfail_on=\u00a0warn\r\n\r\n[rules]\r\ncpu.turbo=fail"),
        ("[ Benchvet ]\r  CPUs = \"2, 3\"\r\tThreshold = 2,5 % # why\r  fail-on = WARN ; why\r"
         "[RULES]\r  cpu.turbo = 'Fail'\r  cpu.turbo = fail\r"),
    };

    for (size_t i = 0; i < ARRAY_LEN(files); i++) {
        AUTO(policy) struct policy policy = {0};

        assert_int_equal(parse(files[i], &policy, NULL), 0);

        AUTO_FREE char *cpus = cpuset_format(&policy.cpus);
        assert_string_equal(cpus, "2-3");
        assert_true(policy.has_threshold);
        assert_close(policy.threshold, 0.025, 1e-12);
        assert_int_equal(policy.fail_on, FAIL_ON_WARN);
        assert_string_equal(pairs_get(&policy.levels, "cpu.turbo"), "fail");
    }
}

TEST(an_error_gives_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"\n[rules]\ncpu.trubo = warn\n",
         "team.ini:3: there is no rule 'cpu.trubo'; did you mean cpu.turbo?"},
        {"[rules]\r\ncpu.turbo = loud\r\n",
         "team.ini:2: cpu.turbo takes ignore, info, warn or fail"},
        {"setup = make\n", "team.ini:1: there is no setting 'setup'"},
        {"[run]\ncpus = 1\n", "team.ini:2: this is under [run]"},
        {"cpus = 3-1\n", "team.ini:1: cpus takes a list"},
        {"cpus =\n", "team.ini:1: cpus takes a list"},
        {"threshold = -1\n", "team.ini:1: threshold takes"},
        {"fail-on = info\n", "team.ini:1: fail-on takes"},
        {"cpus = 1\ncpus = 2\n", "team.ini:2: cpus was already set to '1'"},
        {"cpus = 1\n[rules\nwhat = ever\n", "team.ini:2: expected"},
        {"# fine\nturbo\n", "team.ini:2: expected"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct policy policy = {0};
        struct error err;

        assert_true(parse(cases[i][0], &policy, &err) < 0);
        assert_contains(err.message, cases[i][1]);
        assert_int_equal(cpuset_count(&policy.cpus), 0);
    }
}

TEST(a_long_comment_is_fine_and_a_long_value_is_not_cut)
{
    AUTO(strbuf) struct strbuf text = {0};
    struct policy policy = {0};
    struct error err;

    strbuf_repeat(&text, "# word", 1000);
    strbuf_add(&text, "\ncpus = 1");
    strbuf_repeat(&text, ",1", 100000);
    assert_int_equal(parse(text.data, &policy, &err), -EINVAL);
    assert_contains(err.message, "team.ini:2: the line is longer");
    assert_int_equal(policy_parse("c\0p\0", 4, "team.ini", &policy, &err), -EINVAL);
    assert_contains(err.message, "UTF-8");
}

TEST(a_bad_line_is_found_wherever_it_stands)
{
    static const char *const good[] = {"", "# note", "  ; note", "cpu.smt = ignore",
                                       "\tcpu.turbo: info"};
    static const char *const bad[] = {"cpu.smt", "nothing = warn", "memory.thp = 3", "[rules",
                                      "\xff = \xfe"};
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    struct random random = {4};

    for (int round = 0; round < 1000; round++) {
        const char *ending = endings[random_below(&random, ARRAY_LEN(endings))];
        const int bad_line = 2 + (int)random_below(&random, 20);
        AUTO(strbuf) struct strbuf text = {0};
        AUTO(policy) struct policy policy = {0};
        struct error err;

        strbuf_printf(&text, "[rules]%s", ending);
        for (int line = 2; line < 20; line++)
            strbuf_printf(&text, "%s%s", (line == bad_line ? bad : good)[random_below(&random, 5)],
                          ending);

        AUTO_FREE char *place = xasprintf("team.ini:%d: ", bad_line);
        assert_int_equal(parse(text.data, &policy, &err) < 0, bad_line < 20);
        assert_true(bad_line >= 20 || text_starts(err.message, place));
    }
}

TEST(levels_change_only_what_was_flagged)
{
    AUTO(findings) struct findings findings = {0};
    AUTO(policy) struct policy policy = {0};

    assert_int_equal(
        parse("[rules]\ncpu.turbo=fail\ncpu.governor=fail\nmemory.aslr=warn\nsystem.load=ignore",
              &policy, NULL),
        0);
    findings_add(&findings, "cpu.turbo", FINDING_PASS, "off", NULL, NULL);
    findings_add(&findings, "cpu.governor", FINDING_UNKNOWN, "hidden", NULL, NULL);
    findings_add(&findings, "system.load", FINDING_FAIL, "busy", NULL, "wait");
    findings_add(&findings, "memory.aslr", FINDING_INFO, "on", NULL, NULL);
    policy_apply(&policy, &findings);
    assert_int_equal(findings.count, 3);
    assert_int_equal(findings.items[0].status, FINDING_PASS);
    assert_int_equal(findings.items[1].status, FINDING_UNKNOWN);
    assert_int_equal(findings.items[2].status, FINDING_WARN);
    assert_non_null(findings.items[2].fix);
    for (policy.fail_on = FAIL_ON_UNSET; policy.fail_on <= FAIL_ON_NEVER; policy.fail_on++)
        assert_int_equal(policy_fails(&policy, &findings),
                         policy.fail_on == FAIL_ON_WARN || policy.fail_on == FAIL_ON_UNKNOWN);
}

TEST(the_search_goes_up_to_the_top_of_the_repository)
{
    SCOPED(scratch) tree = scratch_new();
    AUTO_FREE char *deep = scratch_path(tree, "repo/src");

    scratch_write(tree, POLICY_FILE_NAME, "");
    scratch_write(tree, "repo/src/main.c", "");

    AUTO_FREE char *above = policy_file_find(deep);
    assert_non_null(above);
    scratch_write(tree, "repo/.git", "");
    assert_null(policy_file_find(deep));
    scratch_write(tree, "repo/" POLICY_FILE_NAME, "");

    AUTO_FREE char *within = policy_file_find(deep);
    assert_contains(within, "repo/" POLICY_FILE_NAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_means_the_same_however_it_was_saved),
        cmocka_unit_test(an_error_gives_the_line_and_the_cause),
        cmocka_unit_test(a_long_comment_is_fine_and_a_long_value_is_not_cut),
        cmocka_unit_test(a_bad_line_is_found_wherever_it_stands),
        cmocka_unit_test(levels_change_only_what_was_flagged),
        cmocka_unit_test(the_search_goes_up_to_the_top_of_the_repository),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
