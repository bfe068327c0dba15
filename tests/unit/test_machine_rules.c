#include "auditor/rules/rule.h"
#include "core/base/text.h"
#include "probes/machine/snapshot.h"
#include "reports/export/snapshot_folder.h"
#include "tests/unit/support/rule_cases.h"

static struct scratch *snapshot_of(const struct scratch *tree)
{
    AUTO(pairs) struct pairs files = {0};
    struct scratch *copy = scratch_new();
    size_t count;

    assert_int_equal(snapshot_take(tree->path, &files, NULL), 0);
    assert_int_equal(snapshot_folder_write(copy->path, &files, &count, NULL), 0);
    return copy;
}

static bool holds(const struct rule_case *expected, const struct scratch *tree, const char *where)
{
    AUTO(findings) struct findings findings = {0};
    facts_free(tree_audit(tree, expected->cpus, &findings));
    const struct finding *found = findings_find(&findings, expected->rule);
    const char *fix = found && found->fix ? found->fix : "";

    if (found && found->status == expected->status && (found->status < FINDING_WARN || *fix) &&
        (strstr(found->summary, expected->says) || strstr(fix, expected->says)))
        return true;
    print_error("%s on the %s: wanted %s '%s', found %s '%s' '%s'\n", expected->rule, where,
                finding_status_names[expected->status], expected->says,
                found ? finding_status_names[found->status] : "nothing",
                found ? found->summary : "", fix);
    return false;
}

TEST(each_case_is_judged_rightly_and_so_is_its_snapshot)
{
    size_t wrong = 0;

    for (const struct rule_case *expected = rule_cases; expected->rule; expected++) {
        SCOPED(scratch) tree = expected->bare ? tree_bare() : tree_quiet();

        tree_edit(tree, expected->edits);
        wrong += !holds(expected, tree, "machine");
        /* A file that cannot be read leaves no trace in a snapshot. */
        if (expected->status != FINDING_UNKNOWN) {
            SCOPED(scratch) copy = snapshot_of(tree);

            wrong += !holds(expected, copy, "snapshot");
        }
    }
    assert_int_equal(wrong, 0);
}

static void assert_covered(const struct rule *rule)
{
    size_t seen[FINDING_STATUS_COUNT] = {0};

    for (const struct rule_case *known = rule_cases; known->rule; known++)
        seen[known->status] += text_equal(known->rule, rule->id);
    /* ASLR is a choice either way, and so never passes. */
    if ((!seen[FINDING_PASS] && !text_equal(rule->id, "memory.aslr")) || !seen[FINDING_UNKNOWN] ||
        !(seen[FINDING_INFO] + seen[FINDING_WARN] + seen[FINDING_FAIL]))
        fail_msg("%s lacks a case that passes, is flagged or is unknown", rule->id);
}

TEST(every_rule_is_described_and_has_its_cases)
{
    for (const struct rule_topic *topic = rule_topics; topic->title; topic++) {
        for (const struct rule *rule = topic->rules; rule->id; rule++) {
            assert_ptr_equal(rule_find(rule->id), rule);
            assert_true(rule->title && rule->why && rule->reads && rule->fix);
            if (topic->machine)
                assert_covered(rule);
        }
    }
}

TEST(a_quiet_machine_has_only_choices)
{
    AUTO(findings) struct findings findings = {0};
    SCOPED(scratch) tree = tree_quiet();
    facts_free(tree_audit(tree, "3", &findings));

    assert_int_equal(findings_worst(&findings), FINDING_INFO);
}

TEST(interrupts_belong_on_the_cpus_that_are_not_isolated)
{
    AUTO(findings) struct findings findings = {0};
    SCOPED(scratch) tree = tree_quiet();

    scratch_write(tree, CPU_DIR "isolated", "1,3");
    facts_free(tree_audit(tree, NULL, &findings));
    assert_null(findings_find(&findings, "irq.affinity"));
}

TEST(nothing_passes_on_a_machine_that_shows_nothing)
{
    AUTO(findings) struct findings findings = {0};
    SCOPED(scratch) tree = scratch_new();

    scratch_write(tree, "sys/nothing", "");

    SCOPED(facts) facts = tree_audit(tree, NULL, &findings);
    assert_non_null(findings_find(&findings, "cpu.isolation"));
    assert_int_equal(findings_count(&findings, FINDING_UNKNOWN), findings.count);
    assert_string_equal(facts_fingerprint(facts, CLASS_HARDWARE).hex, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_is_judged_rightly_and_so_is_its_snapshot),
        cmocka_unit_test(every_rule_is_described_and_has_its_cases),
        cmocka_unit_test(a_quiet_machine_has_only_choices),
        cmocka_unit_test(interrupts_belong_on_the_cpus_that_are_not_isolated),
        cmocka_unit_test(nothing_passes_on_a_machine_that_shows_nothing),
    };

    trees_in_memory();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
