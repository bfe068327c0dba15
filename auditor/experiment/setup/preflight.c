#include "auditor/experiment/setup/preflight.h"

#include "auditor/rules/rule.h"
#include "core/base/clock.h"
#include "core/base/units.h"
#include "probes/noise/measure.h"
#include "probes/noise/watch.h"

#define QUIET_NS NS_PER_S

void preflight_measure(const struct cpuset *cpus, struct facts *facts, struct findings *findings)
{
    SCOPED(noise_watch) watch = noise_watch_start(cpus);

    measure_machine(cpus, facts);
    noise_watch_finish(watch, 0, facts);
    rules_apply(rules_noise, facts, NULL, findings);
}

/* Sleeps for `span_ns`, and judges what the machine did meanwhile, worst first. */
static void overhear(const struct policy *policy, int64_t span_ns, struct facts *facts,
                     struct findings *out)
{
    SCOPED(noise_watch) watch = noise_watch_start(&policy->cpus);

    clock_sleep_ns(span_ns);
    noise_watch_finish(watch, 0, facts);
    rules_apply(rules_noise, facts, NULL, out);
    policy_apply(policy, out);
    findings_sort(out);
}

/* The last span takes in what would be too short to judge by itself. */
static int64_t next_span_ns(int64_t left_ns)
{
    if (left_ns < NOISE_SPAN_MIN_NS)
        return NOISE_SPAN_MIN_NS;
    return left_ns < QUIET_NS + QUIET_NS / 2 ? left_ns : QUIET_NS;
}

static void report_quiet(const struct findings *heard, int64_t waited_ns, struct findings *out)
{
    const struct finding *others = findings_find(heard, "noise.processes");

    if (others && others->status == FINDING_UNKNOWN)
        rule_report("noise.wait", FINDING_UNKNOWN, NULL, out, "%s", others->summary);
    else
        rule_report("noise.wait", FINDING_PASS, NULL, out, "the machine was quiet after %s",
                    format_duration(waited_ns).text);
}

void preflight_wait(const struct policy *policy, int64_t timeout_ns, preflight_waiting *waiting,
                    struct facts *facts, struct findings *findings)
{
    const int64_t start_ns = clock_monotonic_ns();

    for (int64_t waited_ns = 0;; waiting = NULL) {
        AUTO(findings) struct findings heard = {0};

        overhear(policy, next_span_ns(timeout_ns - waited_ns), facts, &heard);
        waited_ns = clock_monotonic_ns() - start_ns;
        if (findings_worst(&heard) < FINDING_WARN) {
            report_quiet(&heard, waited_ns, findings);
            return;
        }
        if (waited_ns >= timeout_ns) {
            rule_report("noise.wait", FINDING_FAIL, NULL, findings, "still not quiet after %s: %s",
                        format_duration(waited_ns).text, heard.items[0].summary);
            return;
        }
        if (waiting)
            waiting(heard.items[0].summary);
    }
}
