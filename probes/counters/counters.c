#include "probes/counters/counters.h"

#include <stdlib.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

/* Software events that are the sum of what every sample records anyway. */
static const struct stand_in {
    uint64_t config;
    const char *metrics[2];
} stand_ins[] = {
    {PERF_COUNT_SW_CPU_CLOCK, {METRIC_USER, METRIC_SYSTEM}},
    {PERF_COUNT_SW_TASK_CLOCK, {METRIC_USER, METRIC_SYSTEM}},
    {PERF_COUNT_SW_PAGE_FAULTS, {METRIC_MINOR_FAULTS, METRIC_MAJOR_FAULTS}},
    {PERF_COUNT_SW_PAGE_FAULTS_MIN, {METRIC_MINOR_FAULTS}},
    {PERF_COUNT_SW_PAGE_FAULTS_MAJ, {METRIC_MAJOR_FAULTS}},
    {PERF_COUNT_SW_CONTEXT_SWITCHES, {METRIC_VOLUNTARY_SWITCHES, METRIC_INVOLUNTARY_SWITCHES}},
};

static const struct ratio {
    const char *metric;
    uint64_t above, below; /* generic hardware events */
    bool higher_is_better;
} ratios[] = {
    {METRIC_IPC, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, true},
    {METRIC_CACHE_MISS_RATIO, PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES, false},
    {METRIC_MISPREDICT_RATE, PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, false},
};

/* NULL unless the event cannot be counted and has one. */
static const struct stand_in *find_stand_in(const struct counter *counter)
{
    for (size_t i = 0; counter->obstacle && i < ARRAY_LEN(stand_ins); i++)
        if (counter_is(counter, PERF_TYPE_SOFTWARE, stand_ins[i].config))
            return &stand_ins[i];
    return NULL;
}

/* "none" drops what stands before it, so that a later flag can override an earlier one. */
static void expand_names(const struct strlist *names, struct strlist *out)
{
    for (size_t i = 0; i < names->count; i++) {
        if (text_equal(names->items[i], "none")) {
            strlist_clear(out);
        } else if (text_equal(names->items[i], "default")) {
            for (const struct event *generic = generic_events; generic->name; generic++)
                if (generic->is_default)
                    strlist_add_once(out, generic->name);
        } else {
            strlist_add_once(out, names->items[i]);
        }
    }
}

/* Events with the same obstacle share one clause. */
static char *write_notice(const struct counters *counters)
{
    AUTO(strlist) struct strlist obstacles = {0};
    struct strbuf notice = {0};

    for (size_t i = 0; i < counters->count; i++)
        if (counters->items[i].obstacle && !find_stand_in(&counters->items[i]))
            strlist_add_once(&obstacles, counters->items[i].obstacle);
    for (size_t k = 0; k < obstacles.count; k++) {
        AUTO(strbuf) struct strbuf names = {0};

        for (size_t i = 0; i < counters->count; i++) {
            const struct counter *counter = &counters->items[i];

            if (text_equal(counter->obstacle, obstacles.items[k]) && !find_stand_in(counter))
                strbuf_item(&names, ", ", "%s", counter->name);
        }
        strbuf_item(&notice, "; ", "cannot count %s: %s", names.data, obstacles.items[k]);
    }
    return notice.data;
}

int counters_init(struct counters *counters, const struct strlist *names,
                  const struct perf_kernel *kernel, struct error *err)
{
    AUTO(strlist) struct strlist events = {0};
    int rc = 0;

    expand_names(names, &events);
    for (size_t i = 0; rc == 0 && i < events.count; i++)
        rc = counter_init(ARRAY_PUSH(counters->items, counters->count), events.items[i], kernel,
                          err);
    counters->notice = write_notice(counters);
    return rc;
}

void counters_clear(struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++)
        counter_clear(&counters->items[i]);
    free(counters->items);
    free(counters->notice);
}

void counters_describe(const struct counters *counters, struct facts *workload)
{
    bool any = false;
    bool user_only = false;

    for (size_t i = 0; i < counters->count; i++) {
        any |= !counters->items[i].obstacle;
        user_only |= counters->items[i].user_only;
    }
    if (any)
        facts_set_text(workload, FACT_COUNTERS_SCOPE, user_only ? "user" : "user+kernel");
}

void counters_open(struct counters *counters, pid_t parent)
{
    for (size_t i = 0; i < counters->count; i++)
        counter_open(&counters->items[i], parent);
}

/* The sample that this process has already given to the metric; or NULL. */
static const struct sample *own_sample(const struct benchmark *benchmark, const char *name,
                                       uint32_t process)
{
    const struct metric *metric = benchmark_find_metric(benchmark, name);
    const struct sample *last =
        metric && metric->count > 0 ? &metric->samples[metric->count - 1] : NULL;

    return last && last->process == process ? last : NULL;
}

static bool read_stand_in(const struct stand_in *stand_in, const struct benchmark *benchmark,
                          uint32_t process, struct count *out)
{
    *out = (struct count){0};
    for (size_t i = 0; i < ARRAY_LEN(stand_in->metrics) && stand_in->metrics[i]; i++) {
        const struct sample *sample = own_sample(benchmark, stand_in->metrics[i], process);

        if (!sample)
            return false;
        out->value += sample->value;
    }
    return true;
}

/* How the count is limited; or NULL. */
static const char *limit_of(const struct counter *counter, const struct count *count)
{
    if (counter->obstacle)
        return "from rusage, as the kernel refuses to count it";
    if (counter->partial)
        return "counted on one kind of core only; choose that kind with --cpus";
    if (count->scaled)
        return counter->user_only
                   ? "user space only, and scaled up from a shared counter"
                   : "scaled up from a shared counter; fewer events give exact counts";
    return counter->user_only ? "user space only" : NULL;
}

static struct metric *event_metric(const struct counter *counter, struct benchmark *benchmark)
{
    const bool is_time = counter_is(counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) ||
                         counter_is(counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);

    return benchmark_metric(benchmark, counter->name, is_time ? UNIT_NS : UNIT_COUNT, false);
}

static void note_missing(const struct counter *counter, struct metric *metric)
{
    const char *reason = counter->obstacle ? counter->obstacle : counter->open_failure;

    if (!reason)
        reason = counter->partial ? "it never ran on the kind of core that has this event"
                                  : "no hardware counter was free; count fewer events";
    free(metric->note);
    metric->note =
        xasprintf("not counted%s: %s", metric->count > 0 ? " in some samples" : "", reason);
}

static void record_count(const struct counter *counter, struct benchmark *benchmark,
                         uint32_t process, uint32_t flags)
{
    const struct stand_in *stand_in = find_stand_in(counter);
    struct metric *metric = event_metric(counter, benchmark);
    struct count count;

    /* "migrations" is both an event and a metric that every sample has. */
    if (own_sample(benchmark, counter->name, process))
        return;
    if (stand_in ? !read_stand_in(stand_in, benchmark, process, &count)
                 : !counter_read(counter, &count)) {
        /* A command that never started has no counts, and that is not the counter's fault. */
        if (counter->obstacle || !(flags & SAMPLE_FAILED))
            note_missing(counter, metric);
        return;
    }
    const bool missed_before = metric->count == 0 && metric->note;
    metric_add(metric, count.value, process, flags | (count.scaled ? SAMPLE_SCALED : 0));
    if (missed_before)
        note_missing(counter, metric);
    else if (!metric->note)
        text_set(&metric->note, limit_of(counter, &count));
}

static bool count_the_same_code(const struct counter *a, const struct counter *b)
{
    return a->attr.exclude_user == b->attr.exclude_user &&
           a->attr.exclude_kernel == b->attr.exclude_kernel && a->partial == b->partial;
}

/* The first countable generic hardware event of this kind that covers what `like` does. */
static const struct counter *find_counter(const struct counters *counters, uint64_t config,
                                          const struct counter *like)
{
    for (size_t i = 0; i < counters->count; i++) {
        const struct counter *counter = &counters->items[i];

        if (counter_is(counter, PERF_TYPE_HARDWARE, config) && !counter->obstacle &&
            (!like || count_the_same_code(counter, like)))
            return counter;
    }
    return NULL;
}

static struct metric *ratio_metric(const struct ratio *ratio, struct benchmark *benchmark)
{
    return benchmark_metric(benchmark, ratio->metric, UNIT_RATIO, ratio->higher_is_better);
}

/* Whether it was asked for: where it cannot be counted, the run goes on all the same. */
static bool includes(const struct counters *counters, uint64_t config)
{
    for (size_t i = 0; i < counters->count; i++)
        if (counter_is(&counters->items[i], PERF_TYPE_HARDWARE, config))
            return true;
    return false;
}

void counters_declare(const struct counters *counters, struct benchmark *benchmark)
{
    for (size_t i = 0; i < counters->count; i++)
        event_metric(&counters->items[i], benchmark);
    for (size_t i = 0; i < ARRAY_LEN(ratios); i++)
        if (includes(counters, ratios[i].above) && includes(counters, ratios[i].below))
            ratio_metric(&ratios[i], benchmark);
}

static void record_ratio(const struct counters *counters, const struct ratio *ratio,
                         struct benchmark *benchmark, uint32_t process)
{
    const struct counter *above = find_counter(counters, ratio->above, NULL);
    const struct counter *below = above ? find_counter(counters, ratio->below, above) : NULL;
    const struct sample *part = below ? own_sample(benchmark, above->name, process) : NULL;
    const struct sample *whole = below ? own_sample(benchmark, below->name, process) : NULL;

    if (part && whole && whole->value > 0)
        metric_add(ratio_metric(ratio, benchmark), part->value / whole->value, process,
                   part->flags | whole->flags);
}

void counters_read(struct counters *counters, struct benchmark *benchmark, uint32_t process,
                   uint32_t flags)
{
    for (size_t i = 0; i < counters->count; i++) {
        record_count(&counters->items[i], benchmark, process, flags);
        counter_close(&counters->items[i]);
    }
    for (size_t i = 0; i < ARRAY_LEN(ratios); i++)
        record_ratio(counters, &ratios[i], benchmark, process);
}
