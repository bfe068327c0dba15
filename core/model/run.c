#include "core/model/run.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/random.h"
#include "core/base/version.h"

const char *const run_kind_names[] = {"run", "wrap", "import"};
const char *const run_status_names[] = {"complete", "interrupted", "failed", "running"};
const char *const run_order_names[] = {"none", "interleaved", "blocks", "sequential", "together"};
const char *const section_base_names[] = {"variant", "earlier", "none", "no_suite", "idle"};

void membership_copy(const struct membership *membership, struct membership *out)
{
    out->section = xstrdup(membership->section);
    out->base = membership->base;
    out->id = membership->id;
    strlist_extend(&out->sections, &membership->sections);
    strlist_extend(&out->words, &membership->words);
    strlist_extend(&out->removed, &membership->removed);
    strlist_extend(&out->changes, &membership->changes);
}

void membership_clear(struct membership *membership)
{
    free(membership->section);
    strlist_clear(&membership->sections);
    strlist_clear(&membership->words);
    strlist_clear(&membership->removed);
    strlist_clear(&membership->changes);
    *membership = (struct membership){0};
}

struct label host_name(void)
{
    struct label name = {""};

    gethostname(name.text, sizeof name.text - 1);
    return name;
}

struct run *run_new(enum run_kind kind)
{
    struct run *run = xmalloc(sizeof *run);

    *run = (struct run){.kind = kind,
                        .version = xstrdup(BENCHVET_VERSION),
                        .started_ns = clock_wall_ns(),
                        .duration_ns = -1,
                        .criteria = CRITERIA_DEFAULT,
                        .facts = facts_new()};
    snprintf(run->id, sizeof run->id, "%016" PRIx64 "%08" PRIx32, random_entropy(),
             (uint32_t)random_entropy());
    return run;
}

static void keep(void *benchmark)
{
    (void)benchmark;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    tdestroy(run->by_name, keep);
    /* In the order of their names, thousands would leave the heap in pieces for the next round. */
    for (size_t i = 0; i < run->benchmark_count; i++)
        benchmark_free(run->benchmarks[i]);
    free(run->benchmarks);
    for (size_t i = 0; i < run->variant_count; i++)
        variant_free(run->variants[i]);
    free(run->variants);
    strlist_clear(&run->spec);
    membership_clear(&run->suite);
    criteria_clear(&run->criteria);
    judgement_clear(&run->judgement);
    judgement_clear(&run->against);
    profiles_clear(&run->profiles);
    findings_clear(&run->findings);
    facts_free(run->facts);
    strlist_clear(&run->arguments);
    pairs_clear(&run->tags);
    free(run->project);
    free(run->version);
    free(run->host);
    free(run->directory);
    free(run->commit);
    free(run->note);
    free(run->format);
    free(run->source);
    free(run);
}

struct variant *run_add_variant(struct run *run, const char *name)
{
    struct variant *variant = xmalloc(sizeof *variant);

    *variant = (struct variant){.position = run->variant_count,
                                .name = xstrdup(name),
                                .command_name = xstrdup(name),
                                .base = !run->variant_count,
                                .facts = facts_new()};
    return *ARRAY_PUSH(run->variants, run->variant_count) = variant;
}

struct variant *run_add_variant_of(struct run *run, struct benchmark *benchmark)
{
    struct variant *variant = run_add_variant(run, benchmark->name);

    pairs_extend(&variant->parameters, &benchmark->parameters);
    benchmark->variant = variant;
    return variant;
}

const char *run_project(const struct run *run)
{
    return run->project ? run->project : PROJECT_DEFAULT;
}

const struct judgement *run_judgement(const struct run *run)
{
    return run->against.base_runs.count ? &run->against : &run->judgement;
}

bool benchmark_is_harness(const struct run *run, const struct benchmark *benchmark)
{
    return run->kind == KIND_WRAP && run->format && !benchmark->own_name;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct benchmark *)a)->name, ((const struct benchmark *)b)->name);
}

struct benchmark *run_find_benchmark(const struct run *run, const char *name)
{
    const struct benchmark wanted = {.name = (char *)name};
    struct benchmark *const *found = tfind(&wanted, &run->by_name, compare_names);

    return found ? *found : NULL;
}

struct benchmark *run_benchmark(struct run *run, const char *name)
{
    struct benchmark *benchmark = run_find_benchmark(run, name);

    if (!benchmark) {
        benchmark = benchmark_new(name);
        *ARRAY_PUSH(run->benchmarks, run->benchmark_count) = benchmark;
        if (!tsearch(benchmark, &run->by_name, compare_names))
            abort();
    }
    return benchmark;
}

struct benchmark *run_add_benchmark(struct run *run, const char *name)
{
    AUTO_FREE char *unique = xstrdup(name);

    for (unsigned number = 2; run_find_benchmark(run, unique); number++) {
        free(unique);
        unique = xasprintf("%s #%u", name, number);
    }
    return run_benchmark(run, unique);
}

void run_remove_benchmark(struct run *run, size_t index)
{
    tdelete(run->benchmarks[index], &run->by_name, compare_names);
    benchmark_free(run->benchmarks[index]);
    memmove(run->benchmarks + index, run->benchmarks + index + 1,
            (--run->benchmark_count - index) * sizeof *run->benchmarks);
}

static char *name_without_revision(const struct variant *variant)
{
    const char *revision = variant_value(variant, AXIS_REVISION);
    AUTO_FREE char *label = xasprintf(" [%s]", revision ? revision : "");
    const char *last = NULL;

    for (const char *at = variant->name; revision && (at = strstr(at, label)); at++)
        last = at;
    return last ? xasprintf("%.*s%s", (int)(last - variant->name), variant->name,
                            last + strlen(label))
                : xstrdup(variant->name);
}

char *benchmark_trend_name(const struct run *run, const struct benchmark *benchmark)
{
    if (!benchmark->variant || !benchmark->variant->commit)
        return NULL;

    AUTO_FREE char *name = name_without_revision(benchmark->variant);
    bool alone = true;
    for (size_t i = 0; benchmark->own_name && alone && i < run->variant_count; i++) {
        AUTO_FREE char *other = name_without_revision(run->variants[i]);

        alone = text_equal(other, name);
    }

    AUTO_FREE char *whole = !benchmark->own_name ? xstrdup(name)
                            : alone              ? xstrdup(benchmark->own_name)
                                                 : xasprintf("%s [%s]", benchmark->own_name, name);
    return text_equal(whole, benchmark->name) ? NULL : TAKE(whole);
}

size_t variant_layouts(const struct run *run, const struct variant *variant)
{
    size_t most = 1;

    for (size_t i = 0; variant->commit && i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];

        for (size_t j = 0; benchmark->variant == variant && j < benchmark->execution_count; j++)
            most = benchmark->executions[j].layout > most ? benchmark->executions[j].layout : most;
    }
    return most;
}

bool run_is_section(const struct run *run)
{
    return run->suite.section != NULL;
}

bool run_lacks_base(const struct run *run)
{
    return run->suite.base != SECTION_BASE_VARIANT && run->suite.base != SECTION_BASE_EARLIER;
}

bool run_is_unfinished(const struct run *run)
{
    return run->status == RUN_INTERRUPTED || run->status == RUN_RUNNING;
}

bool run_has_failure(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (run->benchmarks[i]->failed)
            return true;
    return run->status == RUN_FAILED;
}

void run_fingerprint(struct run *run)
{
    run->hardware = facts_fingerprint(run->facts, CLASS_HARDWARE);
    run->settings = facts_fingerprint(run->facts, CLASS_SETTINGS);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        benchmark->workload_fingerprint = facts_fingerprint(benchmark->workload, CLASS_WORKLOAD);
    }
}

void runs_add(struct runs *runs, struct run *run)
{
    *ARRAY_PUSH(runs->items, runs->count) = run;
}

bool runs_hold(const struct runs *runs, const char *id)
{
    for (size_t i = 0; i < runs->count; i++)
        if (text_equal(runs->items[i]->id, id))
            return true;
    return false;
}

const struct run *runs_find(const struct runs *runs, bool (*meets)(const struct run *))
{
    for (size_t i = 0; i < runs->count; i++)
        if (meets(runs->items[i]))
            return runs->items[i];
    return NULL;
}

void runs_clear(struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        run_free(runs->items[i]);
    free(runs->items);
    *runs = (struct runs){0};
}
