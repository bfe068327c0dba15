/* --metric: the numbers that a command prints. */
#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/process/interrupt.h"
#include "probes/harness/pattern.h"

static bool wanted(const struct spec *spec)
{
    return spec->metrics.count > 0;
}

static int open_patterns(void *state, struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    struct patterns *patterns = state;
    int rc = 0;

    patterns->stop = interrupt_is_overdue;
    if (spec->results || spec->format)
        return error_set(err, EINVAL,
                         "--metric reads the output itself; leave out --results and --format");
    for (size_t i = 0; rc == 0 && i < spec->metrics.count; i++)
        rc = patterns_add(state, spec->metrics.items[i], err);
    return rc;
}

static void close_patterns(void *state)
{
    patterns_clear(state);
}

static void declare(void *state, struct benchmark *benchmark)
{
    patterns_declare(state, benchmark);
}

static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    (void)experiment;
    return patterns_scan(state, ended->captured_fd, ended->command->benchmark, ended->process,
                         ended->flags, err);
}

const struct collector collector_patterns = {.wanted = wanted,
                                             .state_size = sizeof(struct patterns),
                                             .open = open_patterns,
                                             .close = close_patterns,
                                             .declare = declare,
                                             .declares_first = true,
                                             .collect = collect,
                                             .of_process = true};
