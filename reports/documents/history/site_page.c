/* The site's page of one benchmark. */
#include "reports/documents/history/site.h"

#include "core/base/text.h"
#include "reports/documents/result/differences.h"
#include "reports/documents/wording.h"

enum {
    RUNS_SHOWN = 50
};

static void add_plot(struct document *document, const struct site *site,
                     const struct machine_trends *trends)
{
    const struct trend *any = &trends->items->trend;
    AUTO_FREE char *caption = xasprintf(
        "%s %s of %zu run%s, by %s", trend_statistic(any), metric_words(any->metric),
        trends->run_count, text_plural(trends->run_count), any->runs.by_commit ? "commit" : "date");
    struct plot *plot = NULL;

    for (size_t i = 0; i < trends->count; i++) {
        AUTO_FREE char *name =
            site->machines.count > 1 ? site_machine_name(site, trends->items[i].machine) : NULL;

        trend_plot(&plot, &trends->items[i].trend, trends->items[i].columns, trends->run_count,
                   name);
    }
    document_plot(document, plot, caption);
}

static void add_verdict(struct document *document, const struct trend *trend, const char *machine)
{
    document_verdict(document, TONE_PLAIN, "%s%s", machine ? machine : "", machine ? ": " : "");
    if (!trend->change_count) {
        document_append(document, TONE_PLAIN, "no lasting change was found in %zu run%s",
                        trend->runs.count, text_plural(trend->runs.count));
        return;
    }

    const struct trend_change *last = &trend->changes[trend->change_count - 1];
    document_append(document, verdict_tone(last->verdict), "%s",
                    wording_difference(last->ratio, trend->unit, trend->higher_is_better).text);
    document_append(document, TONE_PLAIN, " since %s", trend_moment(trend, last->index).text);
}

static void add_steps(struct document *document, const struct site *site, const struct trend *trend)
{
    struct table *table = document_table(document);

    table_column(table, "change", 0);
    table_column(table, "level", 0);
    table_column(table, "measured", 0);
    table_column(table, "last before", COLUMN_OPTIONAL);
    table_column(table, "first after", COLUMN_OPTIONAL);
    table_column(table, "cause", COLUMN_WRAP);
    for (size_t i = trend->change_count; i-- > 0;) {
        const struct trend_change *change = &trend->changes[i];
        const struct run *old = trend->runs.items[change->previous].run;
        const struct run *new = trend->runs.items[change->index].run;
        AUTO_FREE char *cause = trend_change_cause(trend, change);

        table_text(table, verdict_tone(change->verdict),
                   wording_difference(change->ratio, trend->unit, trend->higher_is_better).text);
        table_cell(table, TONE_PLAIN, "%s → %s",
                   wording_value(trend->metric, change->before, trend->unit, 0).text,
                   wording_value(trend->metric, change->after, trend->unit, 0).text);
        table_cell(table, TONE_PLAIN, "%.10s", format_time_local(new->started_ns).text);
        history_view_commit(table, old->commit, old->dirty == TRISTATE_YES, site->commit_url);
        history_view_commit(table, new->commit, new->dirty == TRISTATE_YES, site->commit_url);
        table_text(table, change->machine_changed == TRISTATE_YES ? TONE_WARN : TONE_DIM, cause);
    }
}

static void add_part(struct document *document, const struct site *site, const struct trend *trend)
{
    const size_t shown = trend->runs.count < RUNS_SHOWN ? trend->runs.count : RUNS_SHOWN;

    if (trend->change_count)
        add_steps(document, site, trend);
    for (size_t i = trend->change_count; i-- > 0;) {
        const struct trend_change *change = &trend->changes[i];

        if (!change->environment.count && !change->workload.count)
            continue;
        document_fold(document, "facts that differ since %s",
                      trend_moment(trend, change->index).text);
        fact_diff_view(document, &change->environment);
        fact_diff_view(document, &change->workload);
        document_fold_end(document);
    }
    document_fold(document, "the latest %zu run%s", shown, text_plural(shown));
    history_view_published(document, trend, shown, site->commit_url);
    document_fold_end(document);
}

void site_page(struct document *document, const struct site *site, const char *name,
               const struct machine_trends *trends)
{
    const bool named = site->machines.count > 1;

    document_title(document, "%s", name);
    document_paragraph(document, TONE_NAME, "← %s", site->title);
    document_link(document, "../" SITE_INDEX);
    for (size_t i = 0; i < trends->count; i++) {
        AUTO_FREE char *machine = named ? site_machine_name(site, trends->items[i].machine) : NULL;

        add_verdict(document, &trends->items[i].trend, machine);
    }
    add_plot(document, site, trends);
    history_view_astray(document,
                        &(struct run_list){.astray = trends->astray,
                                           .by_commit = trends->items->trend.runs.by_commit});
    for (size_t i = 0; i < trends->count; i++) {
        AUTO_FREE char *machine = site_machine_name(site, trends->items[i].machine);

        if (named)
            document_heading(document, "on %s", machine);
        else if (trends->items[i].trend.change_count)
            document_heading(document, "changes");
        add_part(document, site, &trends->items[i].trend);
    }
}
