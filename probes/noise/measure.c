#include "probes/noise/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"

#define SPINNING_NS (800 * NS_PER_MS)
#define WAKING_NS (10 * NS_PER_MS) /* lets the governor raise an idle CPU's speed first */

enum {
    PIECE_STEPS = 10000, /* about 10 µs: short enough to fit between two interruptions */
    PIECE_MIN_NS = 2000, /* no CPU is as fast as this; it bounds the number of timings */
    GAP_FACTOR = 2,      /* a piece that took this many times the usual was interrupted */
    WINDOW_NS = 5000000, /* the work of a short benchmark */
    WINDOWS_MIN = 4,
    VISITED_MAX = 8, /* CPUs */
};

/* The normal quantiles for a two-sided test at 5% and for a power of 80%: 1.96 + 0.84. */
#define DETECTION_QUANTILES 2.80

/* Each step waits for the one before and touches no memory, so its time follows the clock speed. */
static void work_one_piece(void)
{
    unsigned long value = 3;

    for (int step = 0; step < PIECE_STEPS; step++) {
        value = value * value + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

struct spin_result spin_measure(int64_t duration_ns)
{
    const size_t capacity = (size_t)(duration_ns / PIECE_MIN_NS) + 1;
    AUTO_FREE int64_t *times_ns = xreallocarray(NULL, capacity, sizeof *times_ns);
    size_t count = 0;

    memset(times_ns, 0xff, capacity * sizeof *times_ns); /* a page fault would count as a gap */
    int64_t last_ns = clock_monotonic_ns();
    for (const int64_t end_ns = last_ns + duration_ns; last_ns < end_ns && count < capacity;) {
        work_one_piece();
        const int64_t now_ns = clock_monotonic_ns();
        times_ns[count++] = now_ns - last_ns;
        last_ns = now_ns;
    }
    return spin_analyse(times_ns, count);
}

static int ascending(const void *a, const void *b)
{
    const int64_t *x = a, *y = b;

    return (*x > *y) - (*x < *y);
}

/* The value that `fraction` of the others lie below. `count` is at least 1. */
static int64_t ranked(const int64_t *values, size_t count, double fraction)
{
    AUTO_FREE int64_t *sorted = xreallocarray(NULL, count, sizeof *sorted);

    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);
    return sorted[lround(fraction * (double)(count - 1))];
}

static int64_t sum(const int64_t *values, size_t count)
{
    int64_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* A window's median leaves its interruptions out, and so tells the speed at that moment. */
static double speed_spread(const int64_t *times_ns, size_t windows, size_t width)
{
    AUTO_FREE int64_t *medians_ns = xcalloc(windows, sizeof *medians_ns);

    for (size_t i = 0; i < windows; i++)
        medians_ns[i] = ranked(times_ns + i * width, width, 0.5);

    const int64_t fast_ns = ranked(medians_ns, windows, 0.05);
    return fast_ns > 0 ? (double)ranked(medians_ns, windows, 0.95) / (double)fast_ns - 1 : NAN;
}

static void pair_windows(const int64_t *times_ns, size_t windows, size_t width,
                         struct spin_result *out)
{
    for (size_t i = 0; i + 1 < windows; i += 2) {
        const int64_t *first = times_ns + i * width;
        const double ratio = log((double)sum(first, width) / (double)sum(first + width, width));

        if (isfinite(ratio)) {
            out->pair_squares += ratio * ratio;
            out->pairs++;
        }
    }
}

struct spin_result spin_analyse(const int64_t *times_ns, size_t count)
{
    struct spin_result result = {.speed_spread = NAN};
    const int64_t usual_ns = count ? ranked(times_ns, count, 0.5) : 0;

    if (usual_ns <= 0) /* a clock as coarse as jiffies */
        return result;
    result.total_ns = sum(times_ns, count);
    for (size_t i = 0; i < count; i++) {
        const int64_t gap_ns = times_ns[i] > GAP_FACTOR * usual_ns ? times_ns[i] - usual_ns : 0;

        result.lost_ns += gap_ns;
        if (gap_ns > result.longest_gap_ns)
            result.longest_gap_ns = gap_ns;
    }

    const size_t width = (size_t)(WINDOW_NS / usual_ns) + 1, windows = count / width;
    if (windows >= WINDOWS_MIN)
        result.speed_spread = speed_spread(times_ns, windows, width);
    pair_windows(times_ns, windows, width, &result);
    return result;
}

void spin_result_add(struct spin_result *total, const struct spin_result *more)
{
    total->speed_spread =
        total->total_ns ? fmax(total->speed_spread, more->speed_spread) : more->speed_spread;
    total->total_ns += more->total_ns;
    total->lost_ns += more->lost_ns;
    if (more->longest_gap_ns > total->longest_gap_ns)
        total->longest_gap_ns = more->longest_gap_ns;
    total->pair_squares += more->pair_squares;
    total->pairs += more->pairs;
}

double spin_jitter(const struct spin_result *result)
{
    return result->total_ns ? (double)result->lost_ns / (double)result->total_ns : NAN;
}

double spin_resolution(const struct spin_result *result)
{
    if (result->pairs < WINDOWS_MIN)
        return NAN;

    /* Both halves of a pair are the same work, so the mean log ratio is known to be 0. */
    const double variance = result->pair_squares / (double)result->pairs;
    return expm1(DETECTION_QUANTILES * sqrt(variance / SPIN_RESOLUTION_ROUNDS));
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
        struct cpuset one = {0};

        cpuset_add(&one, cpu);
        if (!cpuset_set_affinity(&one))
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
