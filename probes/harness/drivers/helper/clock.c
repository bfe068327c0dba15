/*
 * A preload that answers CLOCK_MONOTONIC with the process's CPU time, sped up. That breaks timed
 * waits, so it is only for benchmarks that were seen to have none.
 */
#include "probes/harness/drivers/helper/clock.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"

static int (*real_gettime)(clockid_t clock, struct timespec *out);

static void begin(void)
{
    const char *mark = getenv(CLOCK_VARIABLE);

    *(void **)&real_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    if (mark)
        close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *out)
{
    if (!real_gettime)
        begin();
    if (clock != CLOCK_MONOTONIC)
        return real_gettime(clock, out);

    const int rc = real_gettime(CLOCK_PROCESS_CPUTIME_ID, out);
    const int64_t now_ns = (out->tv_sec * NS_PER_S + out->tv_nsec) * CLOCK_SPEED;
    *out = (struct timespec){now_ns / NS_PER_S, now_ns % NS_PER_S};
    return rc;
}
