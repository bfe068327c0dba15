#include "auditor/experiment/conditions/conditions.h"
#include "core/base/text.h"
#include "tests/unit/support/machines.h"

#define SPECTRE_V2 CPU_DIR "vulnerabilities/spectre_v2="

TEST(a_fact_stands_for_the_value_that_would_test_it)
{
    static const char *const cases[][3] = {
        {"process.affinity", "2-3", "2-3"},
        {"process.affinity", "1,3", NULL},
        {"memory.thp", "madvise", "on"},
        {"memory.thp", "never", "off"},
        {"process.store_bypass", "thread force mitigated", "on"},
        {"process.store_bypass", "thread vulnerable", "off"},
        {"mitigation.spec_store_bypass", "Mitigation: Speculative Store Bypass disabled", "on"},
        {"mitigation.spec_store_bypass", "Mitigation: Speculative Store Bypass disabled via prctl",
         "off"},
        {"process.indirect_branch", "conditional disabled", "on"},
        {"process.indirect_branch", "conditional enabled", "off"},
        {"mitigation.spectre_v2", "Vulnerable, IBPB: disabled, STIBP: disabled", "off"},
        {"mitigation.spectre_v2", "Mitigation: Retpolines; STIBP: always-on; RSB filling", "on"},
        {"cpu.freq.governors", "powersave", "powersave"},
        {"cpu.freq.governors", "performance,powersave", NULL},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_FREE char *value = condition_value(condition_of_fact(cases[i][0]), cases[i][1]);

        if (!text_equal(value, cases[i][2]))
            fail_msg("%s = %s gave %s", cases[i][0], cases[i][1], value ? value : "nothing");
    }
    assert_null(condition_of_fact("kernel.release"));
}

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): paths are joined from macros on purpose. */
static const struct {
    const char *name, *value;
    const char *refusal; /* NULL if it takes effect */
    const char *edits[3];
} trials[] = {
    {"stibp",
     "on",
     NULL,
     {"proc/self/status=SpeculationIndirectBranch: conditional disabled",
      SPECTRE_V2 "Mitigation: Retpolines; STIBP: conditional"}},
    {"stibp",
     "on",
     "without SMT",
     {"proc/self/status=SpeculationIndirectBranch: conditional disabled",
      SPECTRE_V2 "Mitigation: Retpolines; STIBP: disabled"}},
    {"ssbd", "on", NULL, {"proc/self/status=Speculation_Store_Bypass: thread mitigated"}},
    {"ssbd",
     "off",
     "globally mitigated",
     {"proc/self/status=Speculation_Store_Bypass: globally mitigated"}},
    {"thp",
     "on",
     "whole machine",
     {"proc/self/status=THP_enabled: 1", "sys/kernel/mm/transparent_hugepage/enabled=[never]"}},
    {"aslr", "on", "randomize_va_space", {"proc/sys/kernel/randomize_va_space=0"}},
    {"turbo", "off", "no frequency driver", {"-" CPU_DIR "intel_pstate"}},
    {"turbo",
     "on",
     "equal limits",
     {CPU_DIR "intel_pstate/no_turbo=0", POLICIES "scaling_min_freq=3000000"}},
    {"governor",
     "ondemand",
     NULL,
     {"proc/self/status=Cpus_allowed_list: 1",
      CPU_DIR "cpufreq/policy1/scaling_governor=ondemand"}},
    {"governor",
     "ondemand",
     "ondemand on CPU 1",
     {CPU_DIR "cpufreq/policy1/scaling_governor=ondemand"}},
    {"smt", "on", "start with SMT on", {CPU_DIR "online=0-1"}},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

TEST(a_condition_counts_only_where_it_has_an_effect)
{
    for (size_t i = 0; i < ARRAY_LEN(trials); i++) {
        SCOPED(scratch) tree = tree_quiet();
        SCOPED(facts) kept = facts_new();
        AUTO(pairs) struct pairs asked = {0};
        struct error err = {""};

        tree_edit(tree, trials[i].edits);
        pairs_set(&asked, trials[i].name, trials[i].value);

        SCOPED(facts) seen = tree_audit(tree, NULL, NULL);
        assert_int_equal(condition_confirm(asked.items, seen, false, kept, &err),
                         trials[i].refusal ? -ENOTSUP : 0);
        assert_int_equal(kept->count, trials[i].refusal ? 0 : 1);
        if (trials[i].refusal)
            assert_contains(err.message, trials[i].refusal);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fact_stands_for_the_value_that_would_test_it),
        cmocka_unit_test(a_condition_counts_only_where_it_has_an_effect),
    };

    trees_in_memory();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
