#include "probes/noise/calls.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"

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

static void call_the_kernel(long times)
{
    for (long i = 0; i < times; i++)
        syscall(SYS_getppid);
}

double call_cost_ns(enum call_kind kind)
{
    static void (*const loops[CALL_KIND_COUNT])(long) = {
        [CALL_DIRECT] = call_directly,
        [CALL_INDIRECT] = call_indirectly,
        [CALL_SYSTEM] = call_the_kernel,
    };
    const int64_t end_ns = clock_monotonic_ns() + MEASURING_NS;
    double best_ns = NAN;

    for (long times = 64; isnan(best_ns) || clock_monotonic_ns() < end_ns;) {
        const int64_t start_ns = clock_monotonic_ns();

        loops[kind](times);
        const int64_t took_ns = clock_monotonic_ns() - start_ns;
        if (took_ns < BATCH_MIN_NS)
            times *= 2;
        else
            best_ns = fmin(best_ns, (double)took_ns / (double)times);
    }
    return best_ns;
}
