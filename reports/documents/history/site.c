#include "reports/documents/history/site.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/wording.h"

enum {
    STEPS_SHOWN = 10,
    RUNS_SHOWN = 50,
    STEM_MAX = 60,
    FILE_DIGITS = 16,
};

/* "machine 2", or with `name_hosts` its host's name. */
static char *machine_name(const struct site *site, size_t machine)
{
    const struct machines *machines = &site->machines;
    const char *host = site->name_hosts ? machines->items[machine].host : NULL;
    size_t namesakes = 0;

    for (size_t i = 0; host && i < machines->count; i++)
        namesakes += text_equal(machines->items[i].host, host);
    return !host           ? xasprintf("machine %zu", machine + 1)
           : namesakes > 1 ? xasprintf("%s (machine %zu)", host, machine + 1)
                           : xstrdup(host);
}

/* NULL if it is the only one. */
static char *name_among_several(const struct site *site, size_t machine)
{
    return site->machines.count > 1 ? machine_name(site, machine) : NULL;
}

/* It depends on the name alone, so links last; and differs where file systems ignore case. */
static char *file_for(const char *name)
{
    struct strbuf file = {0};

    for (const unsigned char *at = (const unsigned char *)name; *at && file.length < STEM_MAX; at++)
        if (isascii(*at) && isalnum(*at))
            strbuf_add_char(&file, (char)tolower(*at));
        else if (file.length && file.data[file.length - 1] != '-')
            strbuf_add_char(&file, '-');
    strbuf_add(&file, !file.length ? "benchmark-" : file.data[file.length - 1] == '-' ? "" : "-");
    strbuf_printf(&file, "%.*s.html", FILE_DIGITS, digest_bytes(name, strlen(name)).hex);
    return strbuf_take(&file);
}

bool site_owns_file(const char *file)
{
    const char *dash = strrchr(file, '-');

    return dash && strspn(dash + 1, "0123456789abcdef") == FILE_DIGITS &&
           text_equal(dash + 1 + FILE_DIGITS, ".html");
}

static void add_steps(struct site *site, const struct machine_trend *part)
{
    const struct trend *trend = &part->trend;

    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];
        const struct run_entry *entry = &trend->runs.items[change->index];

        *ARRAY_PUSH(site->steps, site->step_count) =
            (struct site_step){.benchmark = site->benchmark_count,
                               .machine = part->machine,
                               .place = entry->place,
                               .difference = trend_difference(trend, change),
                               .date = trend_date(trend, change->index),
                               .tone = verdict_tone(change->verdict),
                               .commit = xstrdup(entry->run->commit),
                               .tag = xstrdup(trend->points[change->index].tag),
                               .subject = xstrdup(trend->points[change->index].subject),
                               .cause = trend_change_cause(trend, change)};
    }
}

const char *site_add(struct site *site, const char *name, const struct machine_trends *trends)
{
    const struct trend *trend = &trends->items[trends->newest].trend;
    const size_t last = trend->runs.count - 1;
    char *file = file_for(name);

    for (size_t i = 0; i < trends->count; i++)
        add_steps(site, &trends->items[i]);
    *ARRAY_PUSH(site->benchmarks, site->benchmark_count) = (struct site_benchmark){
        .name = xstrdup(name),
        .file = file,
        .sparkline = plot_sparkline(trend->values, trend->runs.count, trend->unit),
        .latest = trend_figure(trend, last),
        .total = trend_total(trend, &(size_t){0}),
        .failed = trend->runs.items[last].results->failed > 0,
        .run_count = trends->run_count};
    return file;
}

static int latest_first(const void *left, const void *right)
{
    const struct site_step *a = left, *b = right;

    if (a->place != b->place)
        return a->place < b->place ? 1 : -1;
    if (a->benchmark != b->benchmark)
        return a->benchmark < b->benchmark ? -1 : 1;
    return (a->machine > b->machine) - (a->machine < b->machine);
}

static void add_name(struct table *table, const struct site_benchmark *benchmark)
{
    table_put(table, "benchmark", COLUMN_WRAP, TONE_NAME, benchmark->name)->link =
        xasprintf(SITE_FOLDER "/%s", benchmark->file);
}

static void add_step(struct table *table, const struct site *site, const char *title,
                     const struct site_step *step)
{
    AUTO_FREE char *machine = name_among_several(site, step->machine);

    table_put(table, title, COLUMN_OPTIONAL, step->tone, step->difference.text);
    table_put(table, "date", COLUMN_OPTIONAL, TONE_PLAIN, step->date.text);
    table_put(table, "tag", COLUMN_OPTIONAL, TONE_PLAIN, step->tag);
    table_commit(table, "first seen at", step->commit, false, site->commit_url);
    table_put(table, "on", COLUMN_OPTIONAL, TONE_PLAIN, machine);
}

static void add_recent_steps(struct document *document, const struct site *site)
{
    const size_t shown = site->step_count < STEPS_SHOWN ? site->step_count : STEPS_SHOWN;

    document_heading(document, "recent changes");

    struct table *table = document_table(document);
    for (size_t i = 0; i < shown; i++) {
        add_name(table, &site->benchmarks[site->steps[i].benchmark]);
        add_step(table, site, "change", &site->steps[i]);
        table_put(table, "subject", COLUMN_OPTIONAL | COLUMN_WRAP, TONE_PLAIN,
                  site->steps[i].subject);
        table_put(table, "cause", COLUMN_WRAP, TONE_DIM, site->steps[i].cause);
        table_end_row(table);
    }
    if (site->step_count > shown)
        document_line(document, TONE_DIM,
                      "the latest %zu of %zu; each benchmark's page has all of its own", shown,
                      site->step_count);
}

static void add_benchmark(struct table *table, const struct site *site,
                          struct site_benchmark *benchmark)
{
    const struct change_words total = wording_estimate(benchmark->total);

    add_name(table, benchmark);
    table_plot(table, "trend", TONE_PLAIN, TAKE(benchmark->sparkline));
    table_put(table, "latest", COLUMN_RIGHT, benchmark->failed ? TONE_BAD : TONE_PLAIN,
              benchmark->latest.text);
    table_format(table, "runs", COLUMN_RIGHT, TONE_DIM, "%zu", benchmark->run_count);
    table_column(table, "raced, in all", COLUMN_OPTIONAL);
    if (!isnan(benchmark->total.center))
        table_cell(table, TONE_PLAIN, "%s (%s)", total.change.text, total.interval.text);
    if (benchmark->last)
        add_step(table, site, "last change", benchmark->last);
    table_end_row(table);
}

/* Those that changed, by their last step; then the others. */
static void add_benchmarks(struct document *document, struct site *site)
{
    document_heading(document, "all benchmarks");

    struct table *table = document_table(document);
    for (size_t i = 0; i < site->step_count; i++)
        if (site->benchmarks[site->steps[i].benchmark].last == &site->steps[i])
            add_benchmark(table, site, &site->benchmarks[site->steps[i].benchmark]);
    for (size_t i = 0; i < site->benchmark_count; i++)
        if (!site->benchmarks[i].last)
            add_benchmark(table, site, &site->benchmarks[i]);
    if (site->machines.count > 1)
        document_line(document, TONE_DIM,
                      "the trend and the latest value are those of the machine with the last run");
}

static void add_verdict(struct document *document, const struct site *site)
{
    size_t changed = 0, worse = 0;

    for (size_t i = 0; i < site->benchmark_count; i++) {
        changed += site->benchmarks[i].last != NULL;
        worse += site->benchmarks[i].last && site->benchmarks[i].last->tone == TONE_BAD;
    }
    if (!changed) {
        document_verdict(document, TONE_PLAIN, "no lasting change was found in %zu benchmark%s",
                         site->benchmark_count, text_plural(site->benchmark_count));
        return;
    }
    document_verdict(document, TONE_PLAIN, "%zu of %zu benchmark%s changed; the last change was ",
                     changed, site->benchmark_count, text_plural(site->benchmark_count));
    if (worse)
        document_append(document, TONE_BAD, "for the worse in %zu", worse);
    if (worse && changed > worse)
        document_append(document, TONE_PLAIN, " and ");
    if (changed > worse)
        document_append(document, TONE_GOOD, "for the better in %zu", changed - worse);
}

void site_index(struct document *document, struct site *site)
{
    if (site->step_count)
        qsort(site->steps, site->step_count, sizeof *site->steps, latest_first);
    for (size_t i = site->step_count; i-- > 0;)
        site->benchmarks[site->steps[i].benchmark].last = &site->steps[i];
    document_title(document, "%s", site->title);
    add_verdict(document, site);
    if (site->step_count)
        add_recent_steps(document, site);
    add_benchmarks(document, site);
    document_heading(document, "measured on");
}

void site_machine(struct document *document, const struct site *site, size_t machine,
                  const struct run *newest)
{
    AUTO_FREE char *name = machine_name(site, machine);
    const char *model = facts_text(newest->facts, FACT_CPU_MODEL);
    const size_t runs = site->machines.items[machine].run_count;

    document_fold(document, "%s: %s, %zu run%s up to %.10s", name,
                  model ? model : "unknown hardware", runs, text_plural(runs),
                  format_time_local(newest->started_ns).text);
    origin_conditions(document, newest);
    document_fold_end(document);
}

void site_clear(struct site *site)
{
    for (size_t i = 0; i < site->benchmark_count; i++) {
        free(site->benchmarks[i].name);
        free(site->benchmarks[i].file);
        plot_free(site->benchmarks[i].sparkline);
    }
    for (size_t i = 0; i < site->step_count; i++) {
        free(site->steps[i].commit);
        free(site->steps[i].tag);
        free(site->steps[i].subject);
        free(site->steps[i].cause);
    }
    free(site->benchmarks);
    free(site->steps);
    machines_clear(&site->machines);
}

static void add_plot(struct document *document, const struct site *site,
                     const struct machine_trends *trends)
{
    const struct trend *any = &trends->items[trends->newest].trend;
    const bool raced = trend_is_raced(any);
    AUTO_FREE char *caption =
        xasprintf("%s %s of %zu %s%s, by %s%s", trend_statistic(any), metric_words(any->metric),
                  trends->run_count, raced ? "point" : "run", text_plural(trends->run_count),
                  any->runs.by_commit ? "commit" : "date", raced ? ", from races" : "");
    struct plot *plot = NULL;

    for (size_t i = 0; i < trends->count; i++) {
        AUTO_FREE char *name = name_among_several(site, trends->items[i].machine);

        trend_plot(&plot, &trends->items[i].trend, trends->items[i].columns, trends->run_count,
                   name);
    }
    document_plot(document, plot, caption);
}

static void add_commit(struct table *table, const struct site *site, const char *title,
                       const struct trend *trend, size_t index)
{
    const struct run *run = trend->runs.items[index].run;
    const bool dirty = run->dirty == TRISTATE_YES;
    struct cell *cell = table_commit(table, title, run->commit, dirty, site->commit_url);

    if (trend->points[index].tag && !dirty)
        text_set(&cell->text, trend->points[index].tag);
}

static void add_step_table(struct document *document, const struct site *site,
                           const struct trend *trend)
{
    struct table *table = document_table(document);

    for (size_t i = trend->change_count; i-- > 0;) {
        const struct trend_change *change = &trend->changes[i];
        AUTO_FREE char *cause = trend_change_cause(trend, change);

        table_put(table, "change", 0, verdict_tone(change->verdict),
                  trend_difference(trend, change).text);
        table_put(table, "95% interval", COLUMN_OPTIONAL, TONE_PLAIN,
                  trend_difference_interval(change).text);
        table_format(table, "level", 0, TONE_PLAIN, "%s → %s",
                     wording_value(trend->metric, change->before, trend->unit, 0).text,
                     wording_value(trend->metric, change->after, trend->unit, 0).text);
        table_put(table, "date", 0, TONE_PLAIN, trend_date(trend, change->index).text);
        add_commit(table, site, "last before", trend, change->previous);
        add_commit(table, site, "first after", trend, change->index);
        table_put(table, "subject", COLUMN_OPTIONAL | COLUMN_WRAP, TONE_PLAIN,
                  trend->points[change->index].subject);
        table_put(table, "cause", COLUMN_WRAP,
                  change->machine_changed == TRISTATE_YES ? TONE_WARN : TONE_DIM, cause);
        table_end_row(table);
    }
}

void site_page(struct document *document, const struct site *site, const char *name,
               const struct machine_trends *trends)
{
    document_title(document, "%s", name);
    document_paragraph(document, TONE_NAME, "← %s", site->title)->link = xstrdup("../" SITE_INDEX);
    for (size_t i = 0; i < trends->count; i++) {
        AUTO_FREE char *machine = name_among_several(site, trends->items[i].machine);

        history_view_verdict(document, &trends->items[i].trend, TONE_PLAIN, machine);
    }
    add_plot(document, site, trends);
    history_view_astray(document,
                        &(struct run_list){.astray = trends->astray,
                                           .by_commit = trends->items->trend.runs.by_commit});
    for (size_t i = 0; i < trends->count; i++) {
        const struct trend *trend = &trends->items[i].trend;
        AUTO_FREE char *machine = name_among_several(site, trends->items[i].machine);

        if (machine)
            document_heading(document, "on %s", machine);
        else if (trend->change_count)
            document_heading(document, "changes");
        if (trend->change_count)
            add_step_table(document, site, trend);
        history_view_published(document, trend, RUNS_SHOWN, site->commit_url);
    }
}
