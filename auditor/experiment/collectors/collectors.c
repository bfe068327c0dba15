#include "auditor/experiment/collectors/collector.h"

#include <stdlib.h>

#include "auditor/analysis/comparison/measure.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

/*
 * The first metric of a command is its primary one, so --metric comes before the wall time. The
 * counters fall back on the usage. The harness concludes last, as it may remove a benchmark.
 * The profile concludes after the instructions, which it may have to explain. The server adds to
 * the harness's benchmarks, and starts after its watch has been set up.
 */
static const struct collector *const collectors[] = {
    &collector_drive,        &collector_harness,
    &collector_patterns,     &collector_usage,
    &collector_size,         &collector_counters,
    &collector_allocations,  &collector_profile,
    &collector_instructions, &collector_suspected_allocations,
    &collector_own_code,     &collector_output,
    &collector_server,
};

static int refuse_by(const struct benchmark *expected, const char *by, struct error *err)
{
    AUTO(strbuf) struct strbuf names = {0};

    for (size_t i = 0; i < expected->metric_count; i++)
        strbuf_item(&names, ", ", "%s", expected->metrics[i]->name);
    return error_set(err, EINVAL,
                     "--by %s: this run measures only %s; --counters, --count-allocations, "
                     "--count-instructions and --metric add more",
                     by, names.data);
}

/* A --metric may be called `cpu`, and then replaces the built-in one. */
static int check_names(const struct benchmark *printed, const struct benchmark *measured,
                       struct error *err)
{
    for (size_t i = 0; i < printed->metric_count; i++) {
        const char *name = printed->metrics[i]->name;

        if (benchmark_find_metric(measured, name) && !text_equal(name, METRIC_CPU))
            return error_set(err, EINVAL,
                             "--metric %s: benchvet measures one of that name itself; choose "
                             "another",
                             name);
    }
    return 0;
}

static int check_metrics(const struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    SCOPED(benchmark) all = benchmark_new("");
    SCOPED(benchmark) printed = benchmark_new("");
    SCOPED(benchmark) measured = benchmark_new("");

    for (const struct collection *one = experiment->collections; one->collector; one++) {
        if (!one->collector->declare)
            continue;
        one->collector->declare(one->state, all);
        one->collector->declare(one->state,
                                one->collector == &collector_patterns ? printed : measured);
    }
    /* A harness's metrics are not known beforehand. */
    if (spec->kind == KIND_RUN && !benchmark_offers(all, spec->gate.by))
        return refuse_by(all, spec->gate.by, err);
    return check_names(printed, measured, err);
}

int collectors_open(struct experiment *experiment, struct error *err)
{
    struct collection *next = experiment->collections =
        xcalloc(ARRAY_LEN(collectors) + 1, sizeof *next);
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(collectors); i++) {
        if (collectors[i]->wanted && !collectors[i]->wanted(experiment->spec))
            continue;
        *next = (struct collection){collectors[i], xcalloc(1, collectors[i]->state_size)};
        rc = collectors[i]->open ? collectors[i]->open(next->state, experiment, err) : 0;
        next++;
    }
    return rc < 0 ? rc : check_metrics(experiment, err);
}

void collectors_close(struct experiment *experiment)
{
    for (const struct collection *one = experiment->collections; one && one->collector; one++) {
        if (one->collector->close)
            one->collector->close(one->state);
        free(one->state);
    }
    free(experiment->collections);
}

int collectors_begin(struct experiment *experiment, struct error *err)
{
    int rc = 0;

    for (const struct collection *one = experiment->collections; rc == 0 && one->collector; one++) {
        for (size_t j = 0; one->collector->declares_first && j < experiment->plan.count; j++)
            one->collector->declare(one->state, experiment->plan.commands[j].benchmark);
        rc = one->collector->begin ? one->collector->begin(one->state, experiment, err) : 0;
    }
    return rc;
}

int collectors_enter(struct experiment *experiment, struct command *command, struct error *err)
{
    int rc = 0;

    for (const struct collection *one = experiment->collections; rc == 0 && one->collector; one++)
        if (one->collector->enter)
            rc = one->collector->enter(one->state, experiment, command, err);
    return rc;
}

void collectors_leave(struct experiment *experiment)
{
    for (const struct collection *one = experiment->collections; one->collector; one++)
        if (one->collector->leave)
            one->collector->leave(one->state, experiment);
}

static bool takes(const struct collection *collection, bool together)
{
    return !together || collection->collector->takes_together;
}

bool collectors_prepare(struct experiment *experiment, struct command *command, bool together)
{
    bool any = false;

    for (const struct collection *one = experiment->collections; one->collector; one++) {
        if (one->collector->prepare && takes(one, together))
            one->collector->prepare(one->state, experiment, command, together);
        any |= one->collector->prepare != NULL;
    }
    return any;
}

int collectors_collect(struct experiment *experiment, const struct ended *ended, struct error *err)
{
    int first = 0;

    for (const struct collection *one = experiment->collections; one->collector; one++) {
        const int rc =
            one->collector->collect && takes(one, ended->execution.together)
                ? one->collector->collect(one->state, experiment, ended, first ? NULL : err)
                : 0;

        first = first ? first : rc;
    }
    return first;
}

void collectors_abandon(struct experiment *experiment, const struct ended *ended)
{
    for (const struct collection *one = experiment->collections; one->collector; one++)
        if (one->collector->abandon && !ended->execution.together)
            one->collector->abandon(one->state, experiment, ended);
}

void collectors_conclude(struct experiment *experiment)
{
    const struct collection *one = experiment->collections;

    while (one->collector)
        one++;
    while (one > experiment->collections) {
        one--;
        if (one->collector->conclude)
            one->collector->conclude(one->state, experiment);
    }
}
