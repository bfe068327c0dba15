#include "reports/documents/history/history_view.h"

#include <math.h>
#include <string.h>

#include "core/base/label.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/history/entry_words.h"
#include "reports/documents/wording.h"

enum {
    COMMIT_SHOWN = 8,
    OPENING_COLUMNS = 4, /* those of begin_table */
    CLOSING_COLUMNS = 3,
};

void history_view_astray(struct document *document, const struct run_list *list)
{
    if (list->astray)
        document_paragraph(
            document, TONE_DIM, "left out %zu %s%s %s", list->astray,
            list->by_commit ? "run" : "revision", text_plural(list->astray),
            list->by_commit
                ? "whose commit is unknown or not on this line"
                : "measured only for a comparison or a bisection; `--along` puts all in order");
}

/* Whether the runs differ in project, and in host. */
struct variety {
    bool projects, hosts;
};

static struct variety variety_of(const struct run_entry *entries, size_t count)
{
    struct variety variety = {0};
    const char *host = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct run *run = entries[i].run;

        host = host ? host : run->host;
        variety.projects |= !text_equal(run->project, entries[0].run->project);
        variety.hosts |= run->host && !text_equal(run->host, host);
    }
    return variety;
}

static struct table *begin_table(struct document *document, struct variety variety)
{
    struct table *table = document_table(document);

    table_column(table, "run", 0);
    table_column(table, "started", 0);
    table_column(table, "project", variety.projects ? COLUMN_SHORTEN : COLUMN_OPTIONAL);
    table_column(table, "host", variety.hosts ? COLUMN_SHORTEN : COLUMN_OPTIONAL);
    return table;
}

static void begin_row(struct table *table, const struct run *run, enum tone tone,
                      struct variety variety)
{
    table_cell(table, tone, "%.*s", RUN_ID_SHORT, run->id);
    table_text(table, TONE_PLAIN, entry_minute(run->started_ns).text);
    table_text(table, TONE_PLAIN, variety.projects ? run->project : NULL);
    table_text(table, TONE_PLAIN, variety.hosts ? run->host : NULL);
}

static void add_closing_columns(struct table *table)
{
    table_column(table, "state", 0);
    table_column(table, "commit", COLUMN_OPTIONAL);
    table_column(table, "remarks", COLUMN_OPTIONAL | COLUMN_SHORTEN);
}

void history_view_commit(struct table *table, const char *commit, bool dirty, const char *url)
{
    const char *gap = url ? strstr(url, COMMIT_PLACEHOLDER) : NULL;

    table_cell(table, TONE_PLAIN, "%.*s%s", COMMIT_SHOWN, commit ? commit : "",
               commit && dirty ? "+" : "");
    /* An import's "commit" may be any text. */
    if (gap && commit && *commit && !commit[strspn(commit, "0123456789abcdefABCDEF")]) {
        AUTO_FREE char *link =
            xasprintf("%.*s%s%s", (int)(gap - url), url, commit, gap + strlen(COMMIT_PLACEHOLDER));

        table_link(table, link);
    }
}

static void close_row(struct table *table, const struct run_entry *entry, bool with_remarks,
                      const char *commit_url)
{
    const struct run *run = entry->run;
    AUTO_FREE char *remarks = with_remarks ? entry_remarks(entry) : NULL;
    enum tone tone;
    const struct label state = entry_state(entry, &tone);

    table_text(table, tone, state.text);
    history_view_commit(table, run->commit, run->dirty == TRISTATE_YES, commit_url);
    table_text(table, TONE_PLAIN, remarks);
}

static void skip_cells(struct table *table, size_t count)
{
    while (count--)
        table_text(table, TONE_PLAIN, NULL);
}

static void add_result(struct table *table, const struct result_entry *result)
{
    table_text(table, TONE_PLAIN, result->benchmark);
    table_text(table, result->failed ? TONE_BAD : TONE_PLAIN, entry_median(result).text);
}

/* A row for each of its first benchmarks; only the first row speaks of the run. */
static void add_entry(struct table *table, const struct run_entry *entry, struct variety variety)
{
    size_t shown =
        entry->result_count > ENTRY_NAMES_SHOWN ? ENTRY_NAMES_SHOWN - 1 : entry->result_count;

    begin_row(table, entry->run, TONE_ACCENT, variety);
    if (shown)
        add_result(table, entry->results);
    else
        skip_cells(table, 2);
    close_row(table, entry, true, NULL);
    for (size_t i = 1; i < shown; i++) {
        skip_cells(table, OPENING_COLUMNS);
        add_result(table, &entry->results[i]);
        skip_cells(table, CLOSING_COLUMNS);
    }
    if (entry->benchmark_count > shown) {
        skip_cells(table, OPENING_COLUMNS);
        table_cell(table, TONE_DIM, "+%zu more", entry->benchmark_count - shown);
        skip_cells(table, 1 + CLOSING_COLUMNS);
    }
}

void history_view_runs(struct document *document, const struct run_list *list)
{
    const struct variety variety = variety_of(list->items, list->count);
    struct table *table = begin_table(document, variety);

    table_column(table, "benchmark", COLUMN_SHORTEN);
    table_column(table, "median", COLUMN_RIGHT);
    add_closing_columns(table);
    for (size_t i = list->count; i-- > 0;)
        add_entry(table, &list->items[i], variety);
}

/* The value of the nearest earlier run that has one; else NaN. */
static double value_before(const struct trend *trend, size_t index)
{
    while (index-- > 0)
        if (!isnan(trend->values[index]))
            return trend->values[index];
    return NAN;
}

const char *trend_statistic(const struct trend *trend)
{
    return trend->statistic ? trend->statistic : "median";
}

struct label trend_figure(const struct trend *trend, size_t index)
{
    const struct result_entry *result = trend->runs.items[index].results;

    return trend->statistic && !result->failed
               ? wording_value(trend->metric, trend->values[index], trend->unit, 0)
               : entry_median(result);
}

static void add_interval(struct table *table, const struct result_entry *result)
{
    const struct summary *summary = &result->summary;
    const struct scale scale = scale_for(summary->median, result->unit);

    table_text(
        table, TONE_PLAIN,
        isfinite(summary->median_low) && !result->failed
            ? wording_range(summary->median_low, summary->median_high, summary->median, &scale).text
            : NULL);
}

static void add_trend_cells(struct table *table, const struct trend *trend, size_t index,
                            bool interval)
{
    const struct run_entry *entry = &trend->runs.items[index];
    const struct result_entry *result = entry->results;
    double value = trend->values[index], count = entry_count(entry, result);
    double ratio = isnan(value) ? NAN : value / value_before(trend, index);

    table_text(table,
               result->failed ? TONE_BAD
               : isnan(value) ? TONE_DIM
                              : TONE_PLAIN,
               trend_figure(trend, index).text);
    if (interval)
        add_interval(table, result);
    /* Dim, and never red or green: one run against the next is no verdict. */
    table_text(table, TONE_DIM, isfinite(ratio) ? wording_change(ratio).text : NULL);
    table_text(table, TONE_DIM, isnan(count) ? NULL : label_printf("%.0f", count).text);
}

struct label trend_moment(const struct trend *trend, size_t index)
{
    const struct run *run = trend->runs.items[index].run;

    return trend->runs.by_commit ? label_printf("commit %.*s", COMMIT_SHOWN, run->commit)
                                 : format_time_local(run->started_ns);
}

void trend_plot(struct plot **plot, const struct trend *trend, const size_t *columns, size_t total,
                const char *name)
{
    size_t next_change = 0;

    if (isnan(value_before(trend, trend->runs.count)))
        return;
    if (!*plot)
        *plot = plot_new(PLOT_TREND, trend->unit, total);
    plot_add_line(*plot, name, PLOT_POINTS_MAX);
    for (size_t i = 0; i < trend->runs.count; i++) {
        struct plot_point *point = plot_put(*plot, columns ? columns[i] : i, trend->values[i]);

        text_set(&point->label, trend_moment(trend, i).text);
        if (next_change < trend->change_count && trend->changes[next_change].index == i) {
            point->marks |= MARK_CHANGE;
            next_change++;
        }
    }
}

void history_view_plot(struct document *document, const struct trend *trend)
{
    struct plot *plot = NULL;

    if (!trend->metric || trend->runs.count < 2)
        return;

    AUTO_FREE char *caption =
        xasprintf("%s %s of %s%zu runs", trend_statistic(trend), metric_words(trend->metric),
                  trend->runs.more ? "the latest " : "", trend->runs.count);
    trend_plot(&plot, trend, NULL, trend->runs.count, NULL);
    document_plot(document, plot, caption);
}

static void add_values(struct document *document, const struct trend *trend, size_t rows,
                       bool published, const char *commit_url)
{
    size_t count = trend->runs.count, first = count > rows ? count - rows : 0;
    const struct variety variety =
        published ? (struct variety){0} : variety_of(trend->runs.items + first, count - first);
    struct table *table = begin_table(document, variety);
    const bool interval = published && !trend->statistic;

    table_column(table, trend_statistic(trend), COLUMN_RIGHT);
    if (interval)
        table_column(table, "95% interval", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "change", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "n", COLUMN_RIGHT | COLUMN_OPTIONAL);
    add_closing_columns(table);
    for (size_t i = first; i < count; i++) {
        /* On a page, the accent would look like a link. */
        begin_row(table, trend->runs.items[i].run, published ? TONE_NAME : TONE_ACCENT, variety);
        add_trend_cells(table, trend, i, interval);
        close_row(table, &trend->runs.items[i], !published, commit_url);
    }
}

void history_view_trend(struct document *document, const struct trend *trend, size_t rows)
{
    document_verdict(document, TONE_NAME, "%s", trend->benchmark);
    history_view_plot(document, trend);
    add_values(document, trend, rows, false, NULL);
}

void history_view_published(struct document *document, const struct trend *trend, size_t rows,
                            const char *commit_url)
{
    add_values(document, trend, rows, true, commit_url);
}

void history_view_changes(struct document *document, const struct trend *trend)
{
    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];
        const struct run *run = trend->runs.items[change->index].run;
        AUTO_FREE char *cause = trend_change_cause(trend, change);

        document_paragraph(document, TONE_NAME, "%s", trend->benchmark);
        if (trend->statistic)
            document_append(document, TONE_PLAIN, ": %s %s", trend->statistic,
                            metric_words(trend->metric));
        else if (!metric_has(trend->metric, TRAIT_ELAPSED))
            document_append(document, TONE_PLAIN, ": %s", metric_words(trend->metric));
        document_append(document, TONE_PLAIN, " is ");
        document_append(
            document, verdict_tone(change->verdict), "%s",
            wording_difference(change->ratio, trend->unit, trend->higher_is_better).text);
        document_append(document, TONE_PLAIN, " from run %.*s (%.10s) on: %s → %s", RUN_ID_SHORT,
                        run->id, format_time_local(run->started_ns).text,
                        wording_value(trend->metric, change->before, trend->unit, 0).text,
                        wording_value(trend->metric, change->after, trend->unit, 0).text);
        document_line(document, change->machine_changed == TRISTATE_YES ? TONE_WARN : TONE_PLAIN,
                      "%s", cause);
        if (change->bisect) {
            document_line(
                document, TONE_DIM, "to find the commit%s:",
                strstr(change->bisect, "--build") ? "" : " (add `--build` if it must be built)");
            document_code(document, change->bisect);
        }
    }
}

void history_view_transfer(struct document *document, const char *done,
                           const struct transfer *transfer, const char *direction, const char *path)
{
    document_line(document, TONE_PLAIN, "%s %zu run%s", done, transfer->added,
                  text_plural(transfer->added));
    if (transfer->baselines_added)
        document_append(document, TONE_PLAIN, " and %zu baseline%s", transfer->baselines_added,
                        text_plural(transfer->baselines_added));
    document_append(document, TONE_PLAIN, " %s ", direction);
    document_append(document, TONE_NAME, "%s", path);
    if (transfer->duplicates)
        document_append(document, TONE_PLAIN, "; %zu %s already here", transfer->duplicates,
                        transfer->duplicates == 1 ? "was" : "were");
    if (transfer->running)
        document_line(document, TONE_WARN, "left out %zu run%s still being measured",
                      transfer->running, text_plural(transfer->running));
}
