#include "reports/documents/history/list_view.h"

#include <math.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/naming.h"
#include "reports/documents/wording.h"

enum {
    NAMES_SHOWN = 3,
};

char *entry_benchmarks(const struct run_entry *entry)
{
    size_t shown = entry->result_count < NAMES_SHOWN ? entry->result_count : NAMES_SHOWN;
    struct strbuf text = {0};

    for (size_t i = 0; i < shown; i++)
        strbuf_item(&text, ", ", "%s", entry->results[i].benchmark);
    if (entry->benchmark_count > shown)
        strbuf_printf(&text, ", +%zu more", entry->benchmark_count - shown);
    return strbuf_take(&text);
}

struct label entry_minute(int64_t time_ns)
{
    return label_printf("%.*s", (int)sizeof "2026-03-01 13:00" - 1,
                        format_time_local(time_ns).text);
}

struct label entry_median(const struct result_entry *result)
{
    if (result->failed)
        return (struct label){"failed"};
    if (!result->unit)
        return (struct label){"n/a"};
    return wording_value(result->metric, result->summary.median, result->unit, 0);
}

/* Its baselines, tags and note, but for the tags that only hold a campaign's runs together. */
static char *entry_remarks(const struct run_entry *entry)
{
    const struct run *run = entry->run;
    struct strbuf text = {0};

    for (size_t i = 0; i < entry->baselines.count; i++)
        strbuf_item(&text, " ", "[%s]", entry->baselines.items[i]);
    if (run->foreign)
        strbuf_item(&text, " ", "(merged)");
    for (size_t i = 0; i < run->tags.count; i++)
        if (!entry->members || !TEXT_ANY(text_equal, run->tags.items[i].key, TAG_BISECT, TAG_EACH))
            strbuf_item(&text, " ", "%s=%s", run->tags.items[i].key, run->tags.items[i].value);
    if (run->note)
        strbuf_item(&text, " ", "%s", run->note);
    return strbuf_take(&text);
}

double entry_count(const struct run_entry *entry, const struct result_entry *result)
{
    return entry->run->analysis != ANALYSIS_NONE && result->metric ? (double)result->summary.n
                                                                   : NAN;
}

/* "1 problem" or "3 warnings" for a complete run with such; else its status, or "imported". */
static struct label entry_state(const struct run_entry *entry, enum tone *out_tone)
{
    const struct run *run = entry->run;
    const size_t findings = entry->fail_count ? entry->fail_count : entry->warn_count;

    if (run->status != RUN_COMPLETE) {
        *out_tone = run->status == RUN_RUNNING ? TONE_ACCENT : TONE_BAD;
        return label_printf("%s", run_status_names[run->status]);
    }
    /* Red and the word "fail" are kept for runs that did not complete. */
    if (findings) {
        *out_tone = TONE_WARN;
        return label_printf("%zu %s%s", findings, entry->fail_count ? "problem" : "warning",
                            text_plural(findings));
    }
    /* No warning is not a pass: rules may be unknown, and nobody audited an import's machine. */
    *out_tone = TONE_DIM;
    return label_printf("%s",
                        run->kind == KIND_IMPORT ? "imported" : run_status_names[run->status]);
}

struct variety entries_variety(const struct run_entry *entries, size_t count)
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

void entry_begin_row(struct table *table, const struct run *run, enum tone tone,
                     struct variety variety)
{
    table_format(table, "run", 0, tone, "%.*s", RUN_ID_SHORT, run->id);
    table_put(table, "started", 0, TONE_PLAIN, entry_minute(run->started_ns).text);
    if (variety.projects)
        table_put(table, "project", COLUMN_SHORTEN, TONE_PLAIN, run->project);
    if (variety.hosts)
        table_put(table, "host", COLUMN_SHORTEN, TONE_PLAIN, run->host);
}

struct cell *table_commit(struct table *table, const char *title, const char *commit, bool dirty,
                          const char *url)
{
    const char *gap = url ? strstr(url, COMMIT_PLACEHOLDER) : NULL;
    struct cell *cell = table_put(
        table, title, COLUMN_OPTIONAL, TONE_PLAIN,
        commit ? label_printf("%.*s%s", COMMIT_SHOWN, commit, dirty ? "+" : "").text : NULL);

    /* An import's "commit" may be any text. */
    if (gap && commit && *commit && !commit[strspn(commit, "0123456789abcdefABCDEF")])
        cell->link =
            xasprintf("%.*s%s%s", (int)(gap - url), url, commit, gap + strlen(COMMIT_PLACEHOLDER));
    return cell;
}

void entry_close_row(struct table *table, const struct run_entry *entry, bool with_remarks,
                     const char *commit_url)
{
    const struct run *run = entry->run;
    AUTO_FREE char *remarks = with_remarks ? entry_remarks(entry) : NULL;
    enum tone tone;
    const struct label state = entry_state(entry, &tone);

    table_put(table, "state", 0, tone, state.text);
    table_commit(table, "commit", run->commit, run->dirty == TRISTATE_YES, commit_url);
    table_put(table, "remarks", COLUMN_OPTIONAL | COLUMN_SHORTEN, TONE_PLAIN, remarks);
    table_end_row(table);
}

/* How it ended, else its gate, else its verdict, else what the audit found. */
static void add_outcome(struct table *table, const struct run_entry *entry)
{
    const char *culprit = entry->members ? pairs_get(&entry->run->tags, TAG_CULPRIT) : NULL;
    const bool complete = entry->run->status == RUN_COMPLETE;
    enum tone tone;
    const struct label state = entry_state(entry, &tone);

    table_column(table, "outcome", 0);
    if (entry->gate == GATE_FAIL || (complete && entry->gate))
        table_cell(table, gate_tone(entry->gate), "%s%s",
                   entry->gate == GATE_UNDECIDED ? "" : "gate: ", gate_outcome_names[entry->gate]);
    else if (culprit && entry->lead.benchmark)
        table_cell(table, verdict_tone(entry->lead.verdict), "%.*s %s", COMMIT_SHOWN, culprit,
                   verdict_names[entry->lead.verdict]);
    else if (complete && entry->lead.benchmark)
        table_text(table, verdict_tone(entry->lead.verdict), verdict_names[entry->lead.verdict]);
    else
        table_text(table, tone, state.text);
}

/* The lead with its change; without one, `result`, which may be NULL, with its median. */
static void add_benchmark(struct table *table, const struct run_entry *entry,
                          const struct result_entry *result, size_t others)
{
    const struct comparison *lead = &entry->lead;
    const char *name = lead->benchmark ? lead->benchmark : result ? result->benchmark : "";
    const char *campaign = !entry->members              ? ""
                           : run_is_section(entry->run) ? "suite: "
                                                        : "bisect: ";
    const bool names_metric = lead->benchmark && lead->metric && lead->unit &&
                              !unit_is_duration(lead->unit, lead->higher_is_better);
    AUTO(strbuf) struct strbuf text = {0};

    strbuf_printf(&text, "%s%s", campaign, name + naming_package(entry->run, name));
    if (names_metric)
        strbuf_printf(&text, " (%s)", metric_label(lead->metric));
    if (others && !lead->benchmark)
        strbuf_printf(&text, ", +%zu more", others);
    table_put(table, "benchmark", COLUMN_SHORTEN, TONE_PLAIN, text.data);
    table_column(table, "result", COLUMN_RIGHT);
    if (lead->benchmark)
        table_text(table, verdict_is_change(lead->verdict) ? verdict_tone(lead->verdict) : TONE_DIM,
                   wording_change(lead->ratio.center).text);
    else
        table_text(table, result && result->failed ? TONE_BAD : TONE_PLAIN,
                   result ? entry_median(result).text : NULL);
}

char *entry_details(const struct run_entry *entry)
{
    AUTO_FREE char *remarks = entry_remarks(entry);
    struct strbuf text = {0};
    enum tone tone;

    if (*remarks)
        strbuf_add(&text, remarks);
    if (entry->members > 1)
        strbuf_item(&text, "; ", "%zu %s", entry->members,
                    run_is_section(entry->run) ? "sections" : "steps");
    if (entry->fail_count && entry->run->status == RUN_COMPLETE &&
        (entry->gate || entry->lead.benchmark))
        strbuf_item(&text, "; ", "%s", entry_state(entry, &tone).text);
    return strbuf_take(&text);
}

void entry_add_answer(struct table *table, const struct run_entry *entry, size_t result,
                      size_t others)
{
    AUTO_FREE char *details = entry_details(entry);

    add_outcome(table, entry);
    add_benchmark(table, entry, result < entry->result_count ? &entry->results[result] : NULL,
                  others);
    table_commit(table, "commit", entry->run->commit, entry->run->dirty == TRISTATE_YES, NULL);
    table_put(table, "remarks", COLUMN_OPTIONAL | COLUMN_SHORTEN, TONE_PLAIN, details);
    table_end_row(table);
}

/* A run that compares nothing gets a row for each of its first benchmarks. */
void history_view_runs(struct document *document, const struct run_list *list)
{
    const struct variety variety = entries_variety(list->items, list->count);
    struct table *table = document_table(document);
    bool folded = false;

    for (size_t r = list->count; r-- > 0;) {
        const struct run_entry *entry = &list->items[r];
        const bool one_row =
            entry->lead.benchmark || entry->members || entry->result_count > NAMES_SHOWN;

        entry_begin_row(table, entry->run, TONE_ACCENT, variety);
        entry_add_answer(table, entry, 0,
                         one_row && entry->result_count ? entry->benchmark_count - 1 : 0);
        for (size_t i = 1; !one_row && i < entry->result_count; i++) {
            add_benchmark(table, entry, &entry->results[i], 0);
            table_end_row(table);
        }
        folded |= entry->members > 1;
    }
    if (folded)
        document_paragraph(document, TONE_DIM,
                           "`--unfold` lists each run of a suite or a bisection");
}
