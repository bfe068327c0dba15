#include "auditor/experiment/conditions/vary.h"

#include "auditor/experiment/conditions/conditions.h"
#include "auditor/tune/holder.h"
#include "core/base/text.h"
#include "probes/machine/machine.h"

unsigned vary_topics(const struct experiment *experiment)
{
    return conditions_of_holder(&experiment->plan.commands[0].conditions, NULL);
}

int vary_check(const struct experiment *experiment, struct error *err)
{
    AUTO_FREE char *topics = tune_topics_format(vary_topics(experiment));

    if (*topics && !experiment->spec->tune)
        return error_set(err, EINVAL, "--vary %s changes the whole machine; add --tune", topics);
    if (experiment->spec->sampling.order == ORDER_CHOICE_TOGETHER &&
        (*topics || pairs_get(&experiment->plan.commands[0].conditions, "cpus")))
        return error_set(err, EINVAL,
                         "under --order together the variants share one CPU, so they cannot differ "
                         "in %s; leave out --order",
                         *topics ? topics : "cpus");
    if (experiment->spec->shield && !experiment->spec->tune)
        return error_set(err, EINVAL, "--shield changes the whole machine; add --tune");
    return 0;
}

int vary_switch(struct experiment *experiment, const struct command *command, struct error *err)
{
    AUTO(strbuf) struct strbuf switches = {0};

    if (command)
        conditions_of_holder(&command->conditions, &switches);
    return vary_topics(experiment) ? holder_switch(experiment->holder, strbuf_text(&switches), err)
                                   : 0;
}

/* The launcher is asked for one at a time, so that a refusal names the right one. */
static int confirm(struct experiment *experiment, struct pair *asked, struct facts *out,
                   struct error *err)
{
    const struct launch_conditions launch = conditions_of_launch(&(struct pairs){asked, 1});
    /* Under a strict ptrace policy its personality is unreadable; the call's success then tells. */
    const struct machine_request request = {.pid = launcher_pid(experiment->launcher),
                                            .aslr_off =
                                                launch.set[LAUNCH_ASLR] && !launch.on[LAUNCH_ASLR],
                                            .settings_only = true};
    SCOPED(facts) seen = facts_new();
    bool refused = false;
    int rc = launcher_adopt(experiment->launcher, &launch, &refused, err);

    if (rc == 0)
        rc = machine_observe(&sysroot_live, &request, seen, err);
    if (rc == 0)
        rc = condition_confirm(asked, seen, refused, out, err);
    return rc;
}

static bool same_conditions(const struct pairs *a, const struct pairs *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (!text_equal(a->items[i].value, b->items[i].value))
            return false;
    }
    return true;
}

int vary_confirm(struct experiment *experiment, struct error *err)
{
    const struct plan *plan = &experiment->plan;
    AUTO_FREE bool *done = xcalloc(plan->count, sizeof *done);
    int rc = 0;

    if (plan->commands[0].conditions.count == 0)
        return 0;
    for (size_t i = 0; rc == 0 && i < plan->count; i++) {
        const struct pairs *conditions = &plan->commands[i].conditions;
        SCOPED(facts) facts = facts_new();

        if (done[i])
            continue;
        rc = vary_switch(experiment, &plan->commands[i], err);
        for (size_t k = 0; rc == 0 && k < conditions->count; k++)
            rc = confirm(experiment, &conditions->items[k], facts, err);
        for (size_t k = i; k < plan->count; k++) {
            if (!same_conditions(conditions, &plan->commands[k].conditions))
                continue;
            facts_extend(plan->commands[k].variant->facts, facts);
            done[k] = true;
        }
    }
    if (rc == 0 && pairs_get(&plan->commands[0].conditions, "thp") &&
        text_equal(facts_text(experiment->run->facts, FACT_MEMORY_THP), "madvise"))
        experiment_notice(experiment, "this machine gives huge pages only on request (madvise), so "
                                      "thp matters only to a program that asks for them");
    return rc;
}
