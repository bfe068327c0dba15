#include "reports/documents/history/history_view.h"

#include <math.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/differences.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/wording.h"

/* An interval that reaches further runs off the plot, so as not to flatten the line. */
#define INTERVAL_ROOM 1.25

enum {
    ROWS_PLOTTED = 200,
    ROWS_BRIEF = 20,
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

    return (trend->statistic || trend->points[index].chained) && !result->failed
               ? wording_value(trend->metric, trend->values[index], trend->unit, 0)
               : entry_median(result);
}

static bool is_placed_by_commit(const struct trend *trend, size_t index)
{
    return trend->runs.by_commit || trend->points[index].chained;
}

struct label trend_date(const struct trend *trend, size_t index)
{
    int64_t time_ns = trend->points[index].committed_ns;

    if (!time_ns || !is_placed_by_commit(trend, index))
        time_ns = trend->runs.items[index].run->started_ns;
    return label_printf("%.10s", format_time_local(time_ns).text);
}

static struct label trend_moment(const struct trend *trend, size_t index)
{
    const struct trend_point *point = &trend->points[index];
    const struct run *run = trend->runs.items[index].run;

    if (point->tag && run->dirty != TRISTATE_YES)
        return label_printf("%s", point->tag);
    return is_placed_by_commit(trend, index)
               ? label_printf("commit %.*s", COMMIT_SHOWN, run->commit)
               : format_time_local(run->started_ns);
}

struct label trend_difference(const struct trend *trend, const struct trend_change *change)
{
    return wording_difference(change->ratio.center, trend->unit, trend->higher_is_better);
}

struct label trend_difference_interval(const struct trend_change *change)
{
    return change->ratio.high > change->ratio.low ? wording_difference_interval(change->ratio)
                                                  : (struct label){""};
}

static struct label own_range(const struct trend *trend, size_t index)
{
    const struct interval *own = &trend->points[index].own;
    const struct scale scale = scale_for(own->center, trend->unit);

    return interval_is_bounded(*own) ? wording_range(own->low, own->high, own->center, &scale)
                                     : (struct label){""};
}

static void describe_point(const struct trend *trend, size_t index, struct plot_point *out)
{
    const struct trend_point *point = &trend->points[index];
    AUTO(strbuf) struct strbuf remark = {0};

    if (interval_is_bounded(point->own))
        strbuf_printf(&remark, " (%s)", own_range(trend, index).text);
    if (point->subject)
        strbuf_printf(&remark, " · %s · %s", trend_date(trend, index).text, point->subject);
    text_set(&out->label, trend_moment(trend, index).text);
    text_set(&out->remark, remark.data);
    out->marks |= point->tag ? MARK_TAGGED : 0;
    out->whisker = point->own;
    out->marks |= point->own.high > point->own.low ? MARK_WHISKER : 0;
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
        const struct interval *band = &trend->points[i].band;
        const struct interval *widest = interval_is_bounded(*band) ? band : &trend->points[i].own;

        /* Of the runs that share a point, one with a tag names it. */
        if (trend->points[i].tag || !(point->marks & MARK_TAGGED))
            describe_point(trend, i, point);
        if (band->high > band->low) {
            point->band = *band;
            point->marks |= MARK_BAND;
        }
        if (interval_is_bounded(*widest)) {
            plot_range_include(&(*plot)->room, fmax(widest->low, widest->center / INTERVAL_ROOM));
            plot_range_include(&(*plot)->room, fmin(widest->high, widest->center * INTERVAL_ROOM));
        }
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
        xasprintf("%s %s of %s%zu %s", trend_statistic(trend), metric_words(trend->metric),
                  trend->runs.more ? "the latest " : "", trend->runs.count,
                  trend_is_raced(trend) ? "points, from races" : "runs");
    trend_plot(&plot, trend, NULL, trend->runs.count, NULL);
    document_plot(document, plot, caption);
}

static void add_values(struct document *document, const struct trend *trend, size_t rows,
                       bool published, const char *commit_url)
{
    size_t count = trend->runs.count, first = count > rows ? count - rows : 0;
    const struct variety variety = entries_variety(trend->runs.items + first, count - first);
    const char *title = trend_is_raced(trend) ? "level" : trend_statistic(trend);
    struct table *table = document_table(document);

    for (size_t i = first; i < count; i++) {
        const struct run_entry *entry = &trend->runs.items[i];
        const struct result_entry *result = entry->results;
        const struct trend_point *point = &trend->points[i];
        const double ratio = point->previous != TREND_NONE ? exp(point->step.center)
                             : isnan(trend->values[i])     ? NAN
                                                       : trend->values[i] / value_before(trend, i);
        const double samples = entry_count(entry, result);
        const enum tone tone = isnan(trend->values[i]) ? TONE_DIM : TONE_PLAIN;

        if (published) {
            /* On a page, the accent would look like a link. */
            table_format(table, "run", 0, TONE_NAME, "%.*s", RUN_ID_SHORT, entry->run->id);
            table_put(table, "date", 0, TONE_PLAIN, trend_date(trend, i).text);
        } else {
            entry_begin_row(table, entry->run, TONE_ACCENT, variety);
        }
        table_put(table, title, COLUMN_RIGHT, result->failed ? TONE_BAD : tone,
                  trend_figure(trend, i).text);
        if (published)
            table_put(table, "95% interval", COLUMN_EXTRA, TONE_PLAIN, own_range(trend, i).text);
        /* Dim, and never red or green: one run against the next is no verdict. */
        table_put(table, "change", COLUMN_EXTRA, TONE_DIM,
                  isfinite(ratio) ? wording_change(ratio).text : NULL);
        table_put(table, "n", COLUMN_EXTRA, TONE_DIM,
                  isnan(samples) ? NULL : label_printf("%.0f", samples).text);
        table_put(table, "tag", COLUMN_OPTIONAL, TONE_PLAIN, point->tag);
        if (published)
            table_put(table, "subject", COLUMN_OPTIONAL | COLUMN_WRAP, TONE_DIM, point->subject);
        entry_close_row(table, entry, !published, commit_url);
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
    const size_t shown = trend->runs.count < rows ? trend->runs.count : rows;

    for (size_t i = trend->change_count; i-- > 0;) {
        const struct trend_change *change = &trend->changes[i];

        document_fold(document, "facts that differ since %s",
                      trend_moment(trend, change->index).text);
        fact_diff_view(document, &change->environment);
        fact_diff_view(document, &change->workload);
        document_fold_end(document);
    }
    document_fold(document, "the latest %zu run%s", shown, text_plural(shown));
    add_values(document, trend, rows, true, commit_url);
    document_fold_end(document);
}

struct interval trend_total(const struct trend *trend, size_t *out_last)
{
    size_t last = trend->runs.count;

    while (last-- > 0 && !trend->points[last].chained)
        continue;
    if (last == TREND_NONE || trend->points[last].previous == trend->points[last].first)
        return INTERVAL_UNKNOWN;

    const struct interval *band = &trend->points[last].band;
    const double start = trend->values[trend->points[last].first];
    *out_last = last;
    return (struct interval){band->center / start, band->low / start, band->high / start};
}

void history_view_verdict(struct document *document, const struct trend *trend, enum tone tone,
                          const char *whose)
{
    const bool raced = trend_is_raced(trend);
    const char *noun = raced ? "point" : "run";
    size_t end = 0;
    const struct interval total = trend_total(trend, &end);
    const struct change_words words = wording_estimate(total);

    document_verdict(document, tone, "%s", whose ? whose : "");
    document_append(document, TONE_PLAIN, "%s", whose ? ": " : "");
    if (trend->change_count) {
        const struct trend_change *last = &trend->changes[trend->change_count - 1];

        document_append(document, TONE_PLAIN, "%zu change%s in %zu %ss; ", trend->change_count,
                        text_plural(trend->change_count), trend->runs.count, noun);
        document_append(document, verdict_tone(last->verdict), "%s",
                        trend_difference(trend, last).text);
        document_append(document, TONE_PLAIN, " since %s", trend_moment(trend, last->index).text);
    } else {
        document_append(document, TONE_PLAIN, "no %s was found in %zu %s%s",
                        raced ? "single step" : "lasting change", trend->runs.count, noun,
                        text_plural(trend->runs.count));
    }
    if (interval_is_bounded(total))
        document_append(document, TONE_PLAIN, "; in all %s (%s) from %s to %s", words.change.text,
                        words.interval.text, trend_moment(trend, trend->points[end].first).text,
                        trend_moment(trend, end).text);
}

void history_view_changes(struct document *document, const struct trend *trend)
{
    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];
        const char *subject = trend->points[change->index].subject;
        const struct label interval = trend_difference_interval(change);
        AUTO_FREE char *cause = trend_change_cause(trend, change);

        document_paragraph(document, TONE_NAME, "%s", trend->benchmark);
        if (trend->statistic)
            document_append(document, TONE_PLAIN, ": %s %s", trend->statistic,
                            metric_words(trend->metric));
        else if (!metric_has(trend->metric, TRAIT_ELAPSED))
            document_append(document, TONE_PLAIN, ": %s", metric_words(trend->metric));
        document_append(document, TONE_PLAIN, " is ");
        document_append(document, verdict_tone(change->verdict), "%s",
                        trend_difference(trend, change).text);
        if (*interval.text)
            document_append(document, TONE_PLAIN, " (%s)", interval.text);
        document_append(
            document, TONE_PLAIN, " from %s (%s) on: %s → %s",
            is_placed_by_commit(trend, change->index)
                ? trend_moment(trend, change->index).text
                : label_printf("run %.*s", RUN_ID_SHORT, trend->runs.items[change->index].run->id)
                      .text,
            trend_date(trend, change->index).text,
            wording_value(trend->metric, change->before, trend->unit, 0).text,
            wording_value(trend->metric, change->after, trend->unit, 0).text);
        document_line(document, change->machine_changed == TRISTATE_YES ? TONE_WARN : TONE_PLAIN,
                      "%s", cause);
        /* Alone, the subject would blame the last of what may be many commits. */
        if (subject && change->commit_changed == TRISTATE_YES) {
            document_line(document, TONE_PLAIN,
                          "after %s, up to: ", trend_moment(trend, change->previous).text);
            document_append(document, TONE_NAME, "%s", subject);
        }
        if (change->bisect) {
            document_line(document, TONE_DIM, "%s:",
                          interval_is_bounded(change->ratio) ? "to find or confirm the commit"
                          : strstr(change->bisect, "--build")
                              ? "to find the commit"
                              : "to find the commit (add `--build` if it must be built)");
            document_code(document, change->bisect);
        }
    }
}

void history_view_report(struct document *document, const struct trend *trend,
                         const struct run *newest, const char *title, bool plotted)
{
    document_title(document, "%s", title ? title : "Benchmark history");
    history_view_verdict(document, trend, TONE_NAME, trend->benchmark);
    history_view_plot(document, trend);
    history_view_astray(document, &trend->runs);
    if (trend->change_count)
        document_heading(document, "changes");
    history_view_changes(document, trend);
    history_view_published(document, trend, plotted ? ROWS_PLOTTED : ROWS_BRIEF, NULL);
    origin_ending(document, newest, "the latest run", NULL, plotted);
}

void history_view_transfer(struct document *document, const char *done,
                           const struct transfer *transfer, const char *direction, const char *path)
{
    document_line(document, TONE_PLAIN, "%s %zu run%s", done, transfer->added,
                  text_plural(transfer->added));
    if (transfer->baselines_added)
        document_append(document, TONE_PLAIN, " and %zu baseline%s", transfer->baselines_added,
                        text_plural(transfer->baselines_added));
    document_name(document, label_printf(" %s ", direction).text, path);
    if (transfer->duplicates)
        document_append(document, TONE_PLAIN, "; %zu %s already here", transfer->duplicates,
                        transfer->duplicates == 1 ? "was" : "were");
    if (transfer->running)
        document_line(document, TONE_WARN, "left out %zu run%s still being measured",
                      transfer->running, text_plural(transfer->running));
}
