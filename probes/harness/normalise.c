#include "probes/harness/normalise.h"

#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/unicode.h"

static bool has_result(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    for (size_t i = 0; primary && i < primary->count; i++)
        if (sample_is_measured(&primary->samples[i]))
            return true;
    return benchmark->failed > 0;
}

static int compare_processes(const void *a, const void *b)
{
    const uint32_t *x = a, *y = b;

    return (*x > *y) - (*x < *y);
}

/* Sorted and distinct. */
static uint32_t *list_processes(const struct benchmark *benchmark, size_t *out_count)
{
    uint32_t *processes = NULL;
    size_t count = 0, distinct = 0;

    for (size_t m = 0; m < benchmark->metric_count; m++) {
        const struct metric *metric = benchmark->metrics[m];

        for (size_t i = 0; i < metric->count; i++)
            if (i == 0 || metric->samples[i].process != metric->samples[i - 1].process)
                *ARRAY_PUSH(processes, count) = metric->samples[i].process;
    }
    if (processes)
        qsort(processes, count, sizeof *processes, compare_processes);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || processes[i] != processes[i - 1])
            processes[distinct++] = processes[i];
    *out_count = distinct;
    return processes;
}

/* A counting sort, which keeps the order within each process. */
static void gather(struct metric *metric, size_t process_count)
{
    AUTO_FREE size_t *places = xcalloc(process_count + 1, sizeof *places);
    AUTO_FREE struct sample *mixed = xreallocarray(NULL, metric->count, sizeof *mixed);

    for (size_t i = 0; i < metric->count; i++) {
        mixed[i] = metric->samples[i];
        places[mixed[i].process + 1]++;
    }
    for (size_t process = 1; process < process_count; process++)
        places[process] += places[process - 1];
    for (size_t i = 0; i < metric->count; i++)
        metric->samples[places[mixed[i].process]++] = mixed[i];
}

static void number_processes(struct benchmark *benchmark)
{
    size_t count;
    AUTO_FREE uint32_t *processes = list_processes(benchmark, &count);

    for (size_t m = 0; processes && m < benchmark->metric_count; m++) {
        struct metric *metric = benchmark->metrics[m];
        bool adjacent = true;

        for (size_t i = 0; i < metric->count; i++) {
            uint32_t *process = &metric->samples[i].process;
            const uint32_t *found =
                bsearch(process, processes, count, sizeof *processes, compare_processes);

            *process = (uint32_t)(found - processes);
            adjacent = adjacent && (i == 0 || metric->samples[i - 1].process <= *process);
        }
        if (!adjacent)
            gather(metric, count);
    }
}

/* The input may state a direction after the figures that it is for. */
static void direct(const struct reading *reading, struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const size_t stated = names_get(reading->directions, benchmark->metrics[i]->name);

        if (stated)
            benchmark->metrics[i]->higher_is_better = stated == DIRECTION_HIGHER;
    }
}

static int compare_dates(const void *a, const void *b)
{
    const struct run *x = *(struct run *const *)a, *y = *(struct run *const *)b;

    return (x->started_ns > y->started_ns) - (x->started_ns < y->started_ns);
}

/* The first whose direction the input has not stated since, as Go's may; or NULL. */
static const char *undirected_unit(const struct reading *reading)
{
    const struct strlist *units = &reading->unknown_units.list;

    for (size_t i = 0; i < units->count; i++)
        if (!names_get(reading->directions, units->items[i]))
            return units->items[i];
    return NULL;
}

/* Warns of two names that look the same. Typed ones may also differ in case or a full stop. */
static void check_spellings(struct run *run, bool typed)
{
    AUTO(strset) struct strset seen = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const char *name = run->benchmarks[i]->name;
        AUTO_FREE char *folded =
            typed ? text_lower(xstrndup(name, strlen(name) - text_ends(name, ".")))
                  : text_composed(name);
        const size_t first = strset_add(&seen, folded);

        if (first < i) {
            AUTO_FREE char *summary =
                xasprintf("'%.200s' and '%.200s' are stored as two benchmarks%s",
                          run->benchmarks[first]->name, name,
                          typed ? "" : ", as they differ in Unicode normalisation");

            findings_add(&run->findings, NAMESAKES, FINDING_WARN, summary, NULL,
                         "if they are one, spell them alike");
            return;
        }
    }
}

/* Adds the findings that concern the whole input to each of its runs. */
static void add_findings(struct reading *reading)
{
    const struct unread *unread = &reading->unread;
    AUTO_FREE char *lost =
        unread->count == 1
            ? xasprintf("what looks like a result is not stored: %s", unread->first)
            : xasprintf("%zu things that look like results are not stored; the first is %s",
                        unread->count, unread->first);
    const char *unit = undirected_unit(reading);
    AUTO_FREE char *assumed =
        unit ? xasprintf("the unit '%.80s' is not known, so less is taken as better", unit) : NULL;

    for (size_t i = 0; i < reading->runs.count; i++) {
        struct run *run = reading->runs.items[i];

        if (unread->count)
            findings_add(&run->findings, "input.unread", FINDING_WARN, lost, NULL, unread->remedy);
        if (assumed)
            findings_add(
                &run->findings, "input.direction", FINDING_WARN, assumed, NULL,
                "import it with --higher-is-better, or state it: `better` as a column or "
                "key, \"# lower is better\" above numbers, `Unit NAME better=higher` in Go");
        if (reading->stray_bytes)
            findings_add(&run->findings, "input.encoding", FINDING_WARN,
                         "a name or a unit is not UTF-8", NULL,
                         "name its encoding, as in --encoding windows-1251");
    }
}

bool reading_normalise(struct reading *reading, const char *format)
{
    bool any = false;

    for (size_t r = 0; r < reading->runs.count; r++) {
        struct run *run = reading->runs.items[r];

        for (size_t i = run->benchmark_count; i-- > 0;) {
            if (has_result(run->benchmarks[i])) {
                direct(reading, run->benchmarks[i]);
                number_processes(run->benchmarks[i]);
                continue;
            }
            /* The end of a log that is cut off is reported as that. */
            if (run->status != RUN_INTERRUPTED)
                reading_unread(reading, "run that benchmark again", "'%.200s', which has no number",
                               run->benchmarks[i]->name);
            run_remove_benchmark(run, i);
        }
        text_set(&run->format, format);
        check_spellings(run, text_equal(format, "csv"));
        run_fingerprint(run);
        any = any || run->benchmark_count > 0;
    }
    qsort(reading->runs.items, reading->runs.count, sizeof *reading->runs.items, compare_dates);
    if (any)
        add_findings(reading);
    return any;
}

static void hash_text(SHA2_CTX *hash, const char *text)
{
    text = text ? text : "";
    SHA256Update(hash, (const uint8_t *)text, strlen(text) + 1);
}

static void hash_number(SHA2_CTX *hash, int64_t number)
{
    SHA256Update(hash, (const uint8_t *)&number, sizeof number);
}

static void hash_benchmark(SHA2_CTX *hash, const struct benchmark *benchmark)
{
    hash_text(hash, benchmark->name);
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const struct metric *metric = benchmark->metrics[i];

        hash_text(hash, metric->name);
        hash_text(hash, metric->unit);
        hash_number(hash, metric->higher_is_better);
        SHA256Update(hash, (const uint8_t *)metric->samples,
                     metric->count * sizeof *metric->samples);
    }
}

static void identify_by_samples(struct run *run, bool with_date)
{
    SHA2_CTX hash;

    SHA256Init(&hash);
    hash_number(&hash, with_date ? run->started_ns : 0);
    hash_text(&hash, run->commit);
    for (size_t i = 0; i < run->benchmark_count; i++)
        hash_benchmark(&hash, run->benchmarks[i]);
    SHA256End(&hash, run->experiment.hex);
}

static void identify_by_bytes(struct reading *reading)
{
    const struct harness_request *request = reading->request;
    struct digest content;
    uint8_t chunk[1 << 16];
    SHA2_CTX hash;
    ssize_t got;

    SHA256Init(&hash);
    for (off_t at = 0; (got = pread(reading->fd, chunk, sizeof chunk, at)) > 0; at += got)
        SHA256Update(&hash, chunk, (size_t)got);
    if (got < 0)
        reading->status = error_errno(reading->err, "cannot read it");
    SHA256End(&hash, content.hex);

    SHA256Init(&hash);
    hash_text(&hash, content.hex);
    hash_text(&hash, reading->run->format);
    hash_text(&hash, request->name);
    hash_text(&hash, request->unit);
    hash_number(&hash, request->decimal);
    hash_number(&hash, request->higher_is_better);
    if (request->column)
        hash_text(&hash, request->column);
    SHA256End(&hash, reading->run->experiment.hex);
}

void reading_identify(struct reading *reading)
{
    const bool timeline = reading->dated && text_equal(reading->run->format, "csv");

    if (reading->fd >= 0 && !timeline) {
        identify_by_bytes(reading);
        return;
    }
    for (size_t i = 0; i < reading->runs.count; i++)
        identify_by_samples(reading->runs.items[i], timeline);
}
