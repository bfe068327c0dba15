/*
 * `floor COUNT PROGRAM` prints, a line each, the nanoseconds that starting PROGRAM and waiting for
 * it take with nothing else in between: what no timer of whole processes can undercut.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"

static int64_t time_once(char *const *arguments)
{
    int status = 1;
    const int64_t start_ns = clock_monotonic_ns();
    const pid_t child = vfork();

    if (child == 0) {
        execv(arguments[0], arguments);
        _exit(127);
    }
    waitpid(child, &status, 0);
    return status == 0 ? clock_monotonic_ns() - start_ns : -1;
}

int main(int argc, char **argv)
{
    for (long left = argc > 2 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        const int64_t elapsed_ns = time_once(argv + 2);

        if (elapsed_ns < 0)
            return 1;
        printf("%" PRId64 "\n", elapsed_ns);
    }
    return 0;
}
