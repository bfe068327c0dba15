#include "cli/experiment/each.h"

#include "auditor/campaign/bisect_lines.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/past.h"
#include "cli/output.h"
#include "reports/documents/history/history_view.h"

static int add_trends(const struct invocation *call, const struct each *each,
                      struct history *history, struct error *err)
{
    AUTO(strlist) struct strlist commits = {0}, names = {0};
    json_t *changes = json_put(call->reply, "changes", json_array());

    for (size_t i = each->revisions.count; i-- > 0;)
        strlist_add(&commits, each->revisions.items[i].commit);

    AUTO(lineage) struct lineage lineage = lineage_from(&commits);
    struct run_filter filter = {.project = call->project, .ids = &each->races, .along = &lineage};
    int rc = history_benchmark_names(history, call->project, "", SIZE_MAX, &names, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        AUTO(trend) struct trend trend = {0};

        filter.benchmark = names.items[i];
        if ((rc = trend_load(history, &filter, SIZE_MAX, &trend, err)) < 0 || !trend.metric)
            continue;
        git_describe_points(&trend);
        rc = trend_find_changes(history, &trend, trend.runs.items->run->criteria.threshold, err);
        if (rc == 0)
            rc = bisect_lines_for_trend(history, &trend, NULL, err);
        history_view_verdict(call->document, &trend, TONE_NAME, trend.benchmark);
        history_view_plot(call->document, &trend);
        history_view_changes(call->document, &trend);
        json_add_changes(changes, &trend);
    }
    return rc;
}

static void add_omissions(const struct invocation *call, const struct each *each)
{
    json_t *list = json_put(call->reply, "stepped_over", json_array());

    for (size_t i = 0; i < each->omission_count; i++) {
        const struct omission *one = &each->omissions[i];
        json_t *object = json_add_object(list);

        json_put_text(object, "section", one->section);
        json_put_text(object, "commit", one->revision->commit);
        json_put_text(object, "reason", one->reason);
        document_add(call->document, i ? BLOCK_LINE : BLOCK_PARAGRAPH, TONE_WARN,
                     "%s stepped over %s", one->section, one->revision->name);
    }
    for (size_t i = 0; i < each->unraced.count; i++)
        message("%s: no two of these revisions can run it", each->unraced.items[i]);
}

int each_answer(const struct invocation *call, struct each *each, const struct suite *suite,
                struct progress_bar *bar, struct history *history, struct error *err)
{
    const struct observer observer = progress_observer(bar);
    int rc = each_perform(each, suite, &observer, history, err);

    progress_bar_clear(bar);
    if (rc == 0)
        rc = add_trends(call, each, history, err);
    if (rc < 0)
        return rc;
    add_omissions(call, each);
    json_put(call->reply, "races", json_from_strlist(&each->races));
    json_put_number(call->reply, "resumed", (double)each->resumed);
    document_paragraph(call->document, TONE_DIM, "%zu race%s stored", each->races.count,
                       text_plural(each->races.count));
    if (each->resumed)
        document_append(call->document, TONE_DIM, ", %zu of them earlier", each->resumed);
    if (interrupt_signal()) {
        document_append(call->document, TONE_DIM, "; the same command goes on from here");
        return EXIT_SIGNAL_BASE + interrupt_signal();
    }
    if (each->races.count)
        document_append(call->document, TONE_DIM, "; `benchvet report --site public` draws them");
    return each->unraced.count ? EXIT_COMMAND_FAILED : EXIT_DONE;
}
