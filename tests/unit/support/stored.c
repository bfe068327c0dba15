#include "tests/unit/support/stored.h"

#include <sqlite3.h>

#include "auditor/analysis/run/analysis.h"
#include "core/base/clock.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "tests/unit/support/judged.h"

struct history *stored_open(const struct scratch *scratch, const char *name, enum history_mode mode)
{
    AUTO_FREE char *path = scratch_path(scratch, name);
    struct history *history = NULL;
    struct error err;

    assert_ok(history_open(path, mode, &history, &err));
    return history;
}

static int add_row(void *out, int count, char **values, __attribute__((unused)) char **names)
{
    for (int i = 0; i < count; i++)
        strbuf_printf(out, "%s%c", values[i] ? values[i] : "", i + 1 < count ? '|' : '\n');
    return 0;
}

char *stored_sql(const char *path, const char *sql)
{
    struct strbuf rows = {0};
    sqlite3 *db = NULL;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    if (sqlite3_exec(db, sql, add_row, &rows, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return strbuf_take(&rows);
}

static void add_variant(struct run *run, const char *name, uint32_t variant)
{
    struct benchmark *benchmark = run_benchmark(run, name);
    struct metric *wall = benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false);
    struct metric *rate = benchmark_metric(benchmark, "rate", "req/s", true);
    struct random random = {variant};

    AUTO_FREE char *variant_name = xasprintf("variant %u", variant);
    struct variant *owner = run_add_variant(run, variant_name);

    owner->command = xstrdup(name);
    owner->directory = xstrdup("/cache/tree");
    owner->commit = xstrdup("89abcdef0123456789abcdef0123456789abcdef");
    owner->dirty = TRISTATE_NO;
    pairs_set(&owner->parameters, AXIS_REVISION, variant ? "." : "main");
    facts_set_text(owner->facts, FACT_PROGRAM_COMMAND, name);
    rate->resolution = 0.125;
    benchmark->own_name = xstrdup("group");
    benchmark->variant = owner;
    benchmark->warmup.declared_iterations = 1000;
    pairs_set(&benchmark->parameters, "size", variant ? "large" : "small");
    facts_set_text(benchmark->workload, FACT_PROGRAM_COMMAND, name);
    facts_set_text(benchmark->workload, FACT_PROGRAM_ALLOCATOR, "glibc");
    for (uint32_t process = 0; process < 12; process++) {
        uint32_t flags = process < 2 ? SAMPLE_WARMUP : process == 5 ? SAMPLE_DISTURBED : 0;

        metric_add(wall, 1000.0 * (variant + 1) + (double)random_below(&random, 20), process,
                   flags);
        for (uint32_t i = 0; i < (process < 6 ? 3 : process % 4); i++)
            metric_add(rate, (double)random_below(&random, 800) / 8, process,
                       flags | SAMPLE_SCALED);
        *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
            (struct execution){.sequence = 2 * process + variant,
                               .block = process / 6,
                               .round = process + process / 9};
    }
    benchmark_metric(benchmark, "cycles", UNIT_COUNT, false)->note = xstrdup("no counters here");
}

static void add_crash(struct run *run)
{
    struct benchmark *benchmark = run_benchmark(run, "crash");
    struct metric *wall = benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false);

    run_add_variant_of(run, benchmark);
    benchmark->failed = 1;
    benchmark->failure = xstrdup("SIGSEGV\nits last words");
    wall->summary_only = true;
    metric_add(wall, -1.5e300, 0, SAMPLE_FAILED);
    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
        (struct execution){.sequence = UINT32_MAX, .exit_code = -1, .signal = 11};
}

struct run *stored_rich_run(void)
{
    struct run *run = run_new(KIND_WRAP);

    run->order = ORDER_INTERLEAVED;
    run->project = xstrdup("p");
    run->started_ns = INT64_C(1772366400123456789);
    run->duration_ns = 5000;
    run->host = xstrdup("alpha");
    run->directory = xstrdup("/src/caf\xe9");
    run->commit = xstrdup("0123456789abcdef0123456789abcdef01234567");
    run->dirty = TRISTATE_YES;
    run->note = xstrdup("'); DROP TABLE stored_run; --");
    run->seed = UINT64_MAX - 1;
    run->criteria.threshold = 0.02;
    run->experiment = digest_bytes("x", 1);
    run->format = xstrdup("go-text");
    run->source = xstrdup("");
    pairs_set(&run->tags, "branch", "main");
    strlist_add(&run->arguments, "--note");
    strlist_add(&run->arguments, "");
    strlist_add(&run->arguments, "a\nb \xff");
    facts_set_text(run->facts, FACT_CPU_MODEL, "Model 9");
    facts_set_integer(run->facts, FACT_CPU_ONLINE_COUNT, 8);
    facts_mark(run->facts, FACT_CPU_TURBO, FACT_DENIED, "only root may read it");
    facts_put(run->facts, &(struct fact){.key = (char *)"later.load",
                                         .class = CLASS_VOLATILE,
                                         .type = TYPE_REAL,
                                         .value = (char *)"0.25"});
    findings_add(&run->findings, "cpu.governor", FINDING_WARN, "it moves", "why", "fix");
    findings_add(&run->findings, "run.failed", FINDING_FAIL, "crashed", NULL, NULL)->benchmark =
        xstrdup("crash");
    add_variant(run, "sort -t, -k1:2", 0);
    add_variant(run, "na\xefve", 1);
    add_crash(run);
    run_benchmark(run, "no metrics")->obstacle = xstrdup("has nothing to show");
    run->criteria.tolerance = 0.2;
    run->criteria.error_share = 0.5;
    run->criteria.gated = run->criteria.tolerance_given = true;
    strlist_add(&run->spec, "--gate");
    strlist_add(&run->criteria.limits, "flaky*=ignore");
    run_fingerprint(run);
    run_analyse(run);
    return run;
}

struct run *stored_plain_run(const char *benchmark, double value, int64_t started_ns)
{
    struct run *run = run_new(KIND_RUN);
    struct benchmark *only = run_benchmark(run, benchmark);

    run->project = xstrdup("p");
    run->started_ns = started_ns;
    facts_set_text(run->facts, FACT_CPU_MODEL, "Model 9");
    facts_set_text(run->facts, FACT_CPU_TURBO, "off");
    facts_set_text(only->workload, FACT_PROGRAM_COMMAND, benchmark);
    for (uint32_t process = 0; process < 5; process++)
        metric_add(benchmark_metric(only, METRIC_WALL, UNIT_NS, false), value, process, 0);
    run_fingerprint(run);
    run_analyse(run);
    return run;
}

static void add_sized(struct run *run, const char *method, int size, double value)
{
    AUTO_FREE char *name = xasprintf("%s/%d", method, size);
    struct benchmark *benchmark = run_benchmark(run, name);
    struct random random = {run->benchmark_count};

    pairs_set(&benchmark->parameters, "size", strchr(name, '/') + 1);
    text_set(&run_add_variant_of(run, benchmark)->command_name, method);
    facts_set_text(benchmark->workload, FACT_PROGRAM_ALLOCATOR, run->note);
    for (uint32_t process = 0; process < 12; process++)
        metric_add(benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false),
                   value + (double)random_below(&random, 20), process, 0);
}

static struct run *sized_run(int64_t started_ns, bool later)
{
    struct run *run = run_new(KIND_RUN);

    memset(run->id, later ? '6' : '5', RUN_ID_LENGTH);
    run->order = ORDER_INTERLEAVED;
    run->project = xstrdup("p");
    run->started_ns = started_ns;
    run->note = xstrdup(later ? "jemalloc" : "glibc");
    run->criteria.gated = later;
    run->criteria.across = xstrdup(AXIS_COMMAND);
    strlist_add(&run->criteria.allow, "cpu.turbo");
    facts_set_text(run->facts, FACT_CPU_MODEL, "Model 9");
    facts_set_text(run->facts, FACT_CPU_TURBO, later ? "on" : "off");
    for (int size = 10; size <= 1000; size *= 10) {
        add_sized(run, "scan", size, 1000.0 * size);
        add_sized(run, "index", size, later ? 400000 : 200000);
    }
    if (!later)
        add_sized(run, "scan", 10000, 1e7);
    run_fingerprint(run);
    run_analyse(run);
    return run;
}

struct run *stored_judged_run(int64_t started_ns, struct run **out_earlier)
{
    struct run *run = sized_run(started_ns, true);
    struct error err;

    *out_earlier = sized_run(started_ns - NS_PER_S, false);
    assert_ok(run_judge_against(NULL, run, &(struct runs){out_earlier, 1}, &err));
    return run;
}

char *stored_add(struct history *history, struct run *run)
{
    SCOPED(run) owned = run;
    struct error err;

    assert_ok(history_store(history, owned, &err));
    return xstrdup(owned->id);
}

static void add_texts(struct strbuf *out, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strbuf_printf(out, texts[i] ? " '%s'" : " none%.0s", texts[i] ? texts[i] : "");
}

static void add_numbers(struct strbuf *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strbuf_printf(out, " %.17g", isnan(numbers[i]) ? NAN : numbers[i]);
    strbuf_add_char(out, '\n');
}

#define TEXTS(...) \
    add_texts(out, (const char *[]){__VA_ARGS__}, ARRAY_LEN(((const char *[]){__VA_ARGS__})))
#define NUMBERS(...) \
    add_numbers(out, (const double[]){__VA_ARGS__}, ARRAY_LEN(((const double[]){__VA_ARGS__})))

static void describe_facts(struct strbuf *out, const struct facts *facts, const struct pairs *pairs)
{
    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *f = &facts->items[i];

        TEXTS(f->key, f->value, f->reason);
        NUMBERS(f->class, f->type, f->state);
    }
    for (size_t i = 0; i < pairs->count; i++)
        TEXTS(pairs->items[i].key, pairs->items[i].value);
}

static void describe_benchmark(struct strbuf *out, const struct benchmark *b)
{
    TEXTS(b->name, b->own_name, b->variant ? b->variant->name : NULL, b->obstacle, b->judged_by,
          b->failure, b->workload_fingerprint.hex);
    NUMBERS(b->failed, b->warmup.verdict, b->warmup.steady_from, b->warmup.needed, b->warmup.bias,
            b->warmup.declared_iterations);
    describe_facts(out, b->workload, &b->parameters);
    for (size_t i = 0; i < b->metric_count; i++) {
        const struct metric *m = b->metrics[i];
        const struct summary *s = &m->summary;

        TEXTS(m->name, m->unit, m->note);
        NUMBERS(m->resolution, m->higher_is_better, m->summary_only, s->n, s->median, s->median_low,
                s->median_high, s->mean, s->stddev, s->mad, s->min, s->max, s->p95, s->p99);
        for (size_t j = 0; j < m->count; j++)
            NUMBERS(m->samples[j].value, m->samples[j].process, m->samples[j].flags);
    }
    for (size_t i = 0; i < b->execution_count; i++)
        NUMBERS(b->executions[i].sequence, b->executions[i].block, b->executions[i].exit_code,
                b->executions[i].signal, b->executions[i].round, b->executions[i].waited_ppm);
}

static void describe_comparison(struct strbuf *out, const struct comparison *c)
{
    const struct words reason = reason_of(c);

    TEXTS(c->benchmark, c->base, c->candidate, c->metric, c->unit, reason.text);
    NUMBERS(c->higher_is_better, c->primary, c->base_value, c->candidate_value, c->ratio.center,
            c->ratio.low, c->ratio.high, c->verdict, c->evidence, c->confidence, c->error,
            c->loss_bound, c->ignored, c->threshold, c->tolerance, c->obstacle.kind,
            c->remedy.kind);
}

static void describe_differences(struct strbuf *out, const struct fact_diff *diff)
{
    for (const struct fact_change *c = diff->items; c < diff->items + diff->count; c++) {
        TEXTS(c->key, c->benchmark, c->base, c->candidate);
        NUMBERS(c->class, c->type, c->changed_at_ns, c->allowed);
    }
}

static void describe_judgement(struct strbuf *out, const struct judgement *j)
{
    const struct strlist *const lists[] = {&j->base_runs,      &j->candidate_runs, &j->only_base,
                                           &j->only_candidate, &j->missing,        &j->cautions};
    const struct words reason = gate_reason_of(j);

    TEXTS(reason.text);
    NUMBERS(j->question, j->threshold, j->comparable, j->gate.cause, j->geomean.count,
            j->geomean.ratio.center, j->geomean.ratio.low, j->geomean.ratio.high,
            j->geomean.higher_is_better, j->geomean.verdict, j->crossing_count,
            j->environment.count, j->workload.count);
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        add_texts(out, (const char *const *)lists[i]->items, lists[i]->count);
    for (size_t i = 0; i < j->comparisons.count; i++)
        describe_comparison(out, &j->comparisons.items[i]);
    describe_differences(out, &j->environment);
    describe_differences(out, &j->workload);
    for (const struct crossing *c = j->crossings; c < j->crossings + j->crossing_count; c++) {
        TEXTS(c->parameter);
        NUMBERS(c->better_below, c->better_above, c->high, c->size, c->value);
    }
    for (const struct ranking *r = j->rankings; r < j->rankings + j->ranking_count; r++) {
        for (size_t i = 0; i < r->count; i++) {
            TEXTS(r->across);
            NUMBERS(r->order[i].position, r->order[i].place);
            describe_comparison(out, &r->order[i].comparison);
        }
    }
}

/* Spelt out apart from the history's own tables of fields, so that one they miss shows. */
static void describe_run(struct strbuf *out, const struct run *r)
{
    TEXTS(r->id, r->project, r->version, r->host, r->directory, r->commit, r->note, r->format,
          r->source, r->experiment.hex, r->hardware.hex, r->settings.hex);
    NUMBERS(r->kind, r->status, r->order, r->dirty, r->criteria.threshold, r->foreign, r->analysis);
    add_texts(out, (const char *const *)r->arguments.items, r->arguments.count);
    add_texts(out, (const char *const *)r->spec.items, r->spec.count);
    add_texts(out, (const char *const *)r->criteria.limits.items, r->criteria.limits.count);
    TEXTS(r->criteria.by, r->criteria.across);
    NUMBERS(r->criteria.tolerance, r->criteria.tolerance_given, r->criteria.error_share,
            r->criteria.sections, r->criteria.gated);
    describe_judgement(out, &r->judgement);
    describe_judgement(out, &r->against);
    for (size_t i = 0; i < r->variant_count; i++) {
        const struct variant *v = r->variants[i];

        TEXTS(v->name, v->command, v->command_name, v->directory, v->commit);
        NUMBERS(v->position, v->base, v->dirty);
        describe_facts(out, v->facts, &v->parameters);
    }
    describe_facts(out, r->facts, &r->tags);
    for (size_t i = 0; i < r->findings.count; i++) {
        const struct finding *f = &r->findings.items[i];

        TEXTS(f->id, finding_status_names[f->status], f->summary, f->why, f->fix, f->benchmark);
    }
    for (size_t i = 0; i < r->benchmark_count; i++)
        describe_benchmark(out, r->benchmarks[i]);
}

void assert_runs_equal(const struct run *a, const struct run *b)
{
    AUTO(strbuf) struct strbuf first = {0}, second = {0};

    describe_run(&first, a);
    describe_run(&second, b);

    /* Line by line, as a failure's message is cut. */
    for (char *ours = first.data, *theirs = second.data; ours || theirs;) {
        assert_true(ours && theirs);
        assert_string_equal(strsep(&ours, "\n"), strsep(&theirs, "\n"));
    }
    assert_int_equal(a->seed, b->seed);
    assert_int_equal(a->started_ns, b->started_ns);
    assert_int_equal(a->duration_ns, b->duration_ns);
}
