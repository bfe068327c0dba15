#include "auditor/analysis/run/variants.h"

#include "auditor/analysis/comparison/geomean.h"
#include "auditor/analysis/comparison/judge.h"
#include "auditor/rules/rule.h"
#include "core/base/text.h"

static void compare(struct run *run, struct matchups *matchups)
{
    const struct criteria criteria = criteria_of_run(run, NULL);

    comparisons_clear(&run->comparisons);
    match_variants(run, &criteria, matchups);
    matchups_judge(matchups, NULL, NULL, &run->comparisons);
    run->geomean = geomean_of(matchups, &run->comparisons, run->threshold);
}

int variants_look_across(struct run *run, const char *axis, struct error *err)
{
    AUTO(matchups) struct matchups matchups = {0};
    const int rc = match_check_axis(run, axis, err);

    if (rc < 0 || !axis)
        return rc;
    text_set(&run->across, axis);
    gate_clear(&run->gate);
    compare(run, &matchups);
    return 0;
}

void variants_judge(struct run *run)
{
    AUTO(matchups) struct matchups matchups = {0};
    const struct strlist *lacking = &matchups.only_base;

    compare(run, &matchups);
    if (lacking->count && !run_has_failure(run) && !run_is_unfinished(run))
        rule_report(rules_series, "run.unmatched", FINDING_WARN, NULL, &run->findings,
                    "%zu benchmark%s of the base, such as `%s`, did not come from another variant",
                    lacking->count, text_plural(lacking->count), lacking->items[0]);
    for (size_t i = 0; i < matchups.count; i++) {
        const struct matchup *matchup = &matchups.items[i];

        if (!matchup_ends_differently(matchup))
            continue;
        rule_report(rules_series, "run.unequal_exits", FINDING_WARN, NULL, &run->findings,
                    "`%s` and `%s` ended with different exit statuses, so they get no verdict",
                    matchup->base.items[0]->variant->name,
                    matchup->candidate.items[0]->variant->name);
        break;
    }
}
