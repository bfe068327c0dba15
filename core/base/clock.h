/* Time, in nanoseconds. Header-only, so that the libc-only helpers can share it. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t clock_monotonic_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* Since 1970. */
static inline int64_t clock_wall_ns(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

static inline int64_t clock_timeval_ns(struct timeval time)
{
    return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

/* User and system time together. */
static inline int64_t clock_cpu_ns(const struct rusage *usage)
{
    return clock_timeval_ns(usage->ru_utime) + clock_timeval_ns(usage->ru_stime);
}

/* A handled signal ends it early. */
static inline void clock_sleep_ns(int64_t duration_ns)
{
    const struct timespec span = {duration_ns / NS_PER_S, duration_ns % NS_PER_S};

    nanosleep(&span, NULL);
}
