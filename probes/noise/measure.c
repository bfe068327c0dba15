#include "probes/noise/measure.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "probes/noise/spin.h"

#define SPINNING_NS (800 * NS_PER_MS)
#define WAKING_NS (10 * NS_PER_MS) /* lets the governor raise an idle CPU's speed first */

enum {
    VISITED_MAX = 8
};

static bool move_to(int cpu)
{
    struct cpuset one = {0};

    cpuset_add(&one, cpu);
    return cpuset_set_affinity(&one);
}

/* Evenly spread, so that each socket and kind of core is likely to be among them. */
static struct cpuset choose(const struct cpuset *cpus)
{
    const int count = cpuset_count(cpus);
    struct cpuset chosen = {0};
    int seen = 0, taken = 0;

    CPUSET_FOREACH (cpu, cpus) {
        if (seen++ * VISITED_MAX >= taken * count) {
            cpuset_add(&chosen, cpu);
            taken++;
        }
    }
    return chosen;
}

static void set_figure(struct facts *out, enum fact_id id, double value)
{
    if (isnan(value))
        facts_mark(out, id, FACT_ABSENT, "too little CPU time, or too coarse a clock, to measure");
    else
        facts_set_real(out, id, value);
}

/* Gives the CPUs that it could run on, and stays on the last of them. */
static struct cpuset spin_on_each(const struct cpuset *cpus, struct facts *out)
{
    const int count = cpuset_count(cpus);
    struct spin_result total = {.speed_spread = NAN};
    struct cpuset visited = {0};

    CPUSET_FOREACH (cpu, cpus) {
        if (!move_to(cpu))
            continue;
        spin_measure(WAKING_NS);

        const struct spin_result result = spin_measure(SPINNING_NS / count);
        if (result.total_ns && result.longest_gap_ns >= total.longest_gap_ns) {
            facts_set_integer(out, FACT_MEASURE_GAP, result.longest_gap_ns);
            facts_set_integer(out, FACT_MEASURE_GAP_CPU, cpu);
        }
        spin_result_add(&total, &result);
        cpuset_add(&visited, cpu);
    }
    set_figure(out, FACT_MEASURE_JITTER, spin_jitter(&total));
    set_figure(out, FACT_MEASURE_SPEED_SPREAD, total.speed_spread);
    set_figure(out, FACT_MEASURE_RESOLUTION, spin_resolution(&total));
    return visited;
}

#define MEASURING_NS (30 * NS_PER_MS)
#define BATCH_MIN_NS (100 * NS_PER_US) /* long beside reading the clock, short beside a tick */

/* The empty statement keeps the compiler from leaving out the calls. */
__attribute__((noinline)) static void callee(void)
{
    __asm__ volatile("");
}

static void call_directly(long times)
{
    for (long i = 0; i < times; i++)
        callee();
}

static void call_indirectly(long times)
{
    void (*target)(void) = callee;

    __asm__ volatile("" : "+r"(target)); /* hides where it points */
    for (long i = 0; i < times; i++)
        target();
}

/* getppid does next to nothing there. */
static void call_the_kernel(long times)
{
    for (long i = 0; i < times; i++)
        syscall(SYS_getppid);
}

/* One turn of a loop that makes a call, at its best. This is where mitigations show. */
static double call_cost_ns(void (*loop)(long times))
{
    const int64_t end_ns = clock_monotonic_ns() + MEASURING_NS;
    double best_ns = NAN;

    for (long times = 64; isnan(best_ns) || clock_monotonic_ns() < end_ns;) {
        const int64_t start_ns = clock_monotonic_ns();

        loop(times);
        const int64_t took_ns = clock_monotonic_ns() - start_ns;
        if (took_ns < BATCH_MIN_NS)
            times *= 2;
        else
            best_ns = fmin(best_ns, (double)took_ns / (double)times);
    }
    return best_ns;
}

static void mark_all(struct facts *out, enum fact_state state, const char *reason)
{
    for (enum fact_id id = FACT_MEASURE_CPUS; id <= FACT_MEASURE_RESOLUTION; id++)
        facts_mark(out, id, state, reason);
}

void measure_machine(const struct cpuset *cpus, struct facts *out)
{
    struct cpuset home = {0};

    mark_all(out, FACT_ABSENT, "the clock is too coarse to measure it");
    cpuset_get_affinity(&home);

    const struct cpuset chosen = choose(cpus && cpuset_count(cpus) ? cpus : &home);
    const struct cpuset visited = spin_on_each(&chosen, out);
    if (!cpuset_count(&visited)) {
        mark_all(out, FACT_DENIED, "this process may not run on the chosen CPUs");
        return;
    }
    facts_set_cpus(out, FACT_MEASURE_CPUS, &visited);
    facts_set_real(out, FACT_MEASURE_DIRECT_CALL, call_cost_ns(call_directly));
    facts_set_real(out, FACT_MEASURE_INDIRECT_CALL, call_cost_ns(call_indirectly));
    facts_set_real(out, FACT_MEASURE_SYSTEM_CALL, call_cost_ns(call_the_kernel));
    cpuset_set_affinity(&home);
}
