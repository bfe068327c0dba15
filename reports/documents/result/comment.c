#include "reports/documents/result/comment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/comparison/gate.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/comparison_view.h"
#include "reports/documents/result/hygiene.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/profile_view.h"
#include "reports/documents/result/results.h"
#include "reports/documents/result/verdicts.h"
#include "reports/documents/wording.h"

/* Twelve lines go to the gate, the count, the table's head, the command and the gaps between. */
enum {
    OPEN_ROWS_MAX = 7,
    OPEN_NOTES_MAX = 5,
    FOLDED_ROWS_MAX = 300, /* GitHub takes no comment beyond 65,536 characters */
    DETAILED_RUNS_MAX = 8,
    NAMES_MAX = 4,
};

static const struct runs *runs_of(const struct comment *comment)
{
    return &comment->comparison->candidate;
}

static bool is_worse(const struct comparison *row)
{
    return row->verdict == VERDICT_WORSE;
}

static bool is_undecided(const struct comparison *row)
{
    return !is_worse(row) && comparison_holds_gate(row);
}

/* The worse, the undecided, the worse that are not gated, the better, and then the rest. */
enum urgency {
    URGENCY_WORSE,
    URGENCY_UNDECIDED,
    URGENCY_EXEMPT,
    URGENCY_BETTER,
    URGENCY_NONE,
};

static enum urgency urgency_of(const struct comparison *row)
{
    if (is_worse(row))
        return row->ignored ? URGENCY_EXEMPT : URGENCY_WORSE;
    if (!row->ignored && is_undecided(row))
        return URGENCY_UNDECIDED;
    return row->verdict == VERDICT_BETTER ? URGENCY_BETTER : URGENCY_NONE;
}

static double size_of(const struct comparison *row)
{
    return row->ratio > 0 ? fabs(log(row->ratio)) : INFINITY;
}

static int most_urgent_first(const void *a, const void *b)
{
    const struct comparison *x = a, *y = b;

    if (urgency_of(x) != urgency_of(y))
        return urgency_of(x) < urgency_of(y) ? -1 : 1;
    return size_of(x) != size_of(y) ? (size_of(x) < size_of(y) ? 1 : -1)
                                    : strcmp(x->candidate, y->candidate);
}

/* Shallow copies of the primary comparisons that have figures. Free only the array. */
static struct comparisons ranked_rows(const struct comparisons *all)
{
    struct comparisons rows = {xcalloc(all->count, sizeof *rows.items), 0};

    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].primary && !verdict_is_blank(&all->items[i]))
            rows.items[rows.count++] = all->items[i];
    qsort(rows.items, rows.count, sizeof *rows.items, most_urgent_first);
    return rows;
}

static void add_count(struct document *document, const struct comment *comment,
                      const struct comparisons *ranked, size_t shown)
{
    static const char *const words[] = {"worse", "undecided", "worse but not gated", "better",
                                        "with no change found"};
    const struct comparisons *all = &comment->comparison->comparisons;
    const struct geomean *geomean = &comment->comparison->geomean;
    size_t counts[ARRAY_LEN(words)] = {0}, total = 0;
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < all->count; i++) {
        total += all->items[i].primary;
        counts[urgency_of(&all->items[i])] += all->items[i].primary;
    }
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (!counts[i])
            continue;
        strbuf_separate(&text, ", ");
        strbuf_printf(&text, "%zu %s", counts[i], words[i]);
    }
    if (!total)
        return;
    document_verdict(document, TONE_PLAIN, "%zu compared: %s", total, text.data);
    if (geomean->count >= 2 && isfinite(geomean->ratio))
        document_append(document, TONE_PLAIN, "; geometric mean %s",
                        wording_change(geomean->ratio).text);
    if (shown && shown < ranked->count && urgency_of(&ranked->items[shown]) != URGENCY_NONE)
        document_append(document, TONE_PLAIN, "; the first %zu follow", shown);
}

static void add_first_line(struct document *document, const char *text, size_t count)
{
    document_append(document, TONE_PLAIN, "%.*s%s", (int)strcspn(text, "\n"), text,
                    reason_more(count).text);
}

static void note_trouble(struct document *document, const struct comment *comment)
{
    if (!comment->troubles.count)
        return;
    document_field(document, "trouble", TONE_PLAIN, "%s", "");
    add_first_line(document, comment->troubles.items[0], comment->troubles.count);
}

static void note_not_run(struct document *document, const struct comment *comment)
{
    document_names(document, "not run", &comment->missing, NAMES_MAX);
}

static void note_failure(struct document *document, const struct comment *comment)
{
    const struct runs *runs = runs_of(comment);
    const struct benchmark *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++)
        for (size_t j = 0; j < runs->items[i]->benchmark_count; j++)
            if (runs->items[i]->benchmarks[j]->failed && !count++)
                first = runs->items[i]->benchmarks[j];
    if (!first)
        return;
    document_field(document, "failed", TONE_NAME, "%s", first->name);
    document_append(document, TONE_PLAIN, " ");
    add_first_line(document, first->failure ? first->failure : "", count);
}

static void note_undecided(struct document *document, const struct comment *comment)
{
    const struct selection open =
        comparisons_select(&comment->comparison->comparisons, is_undecided);

    if (!open.first || !open.first->reason)
        return;
    document_field(document, "undecided", TONE_NAME, "%s", open.first->candidate);
    document_append(document, TONE_PLAIN, "%s: %s", reason_more(open.count).text,
                    open.first->reason);
}

/* The function that lost most, among the benchmarks that are worse. */
static void note_cause(struct document *document, const struct comment *comment)
{
    const struct runs *runs = runs_of(comment);
    const struct function_change *largest = NULL;
    const struct profile *whose = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct profiles *profiles = &runs->items[i]->profiles;

        for (const struct profile *one = profiles->items;
             one != NULL && one < profiles->items + profiles->count; one++) {
            if (!one->function_count || !(one->change > 0) ||
                one->functions->verdict != VERDICT_WORSE ||
                (largest && one->functions->change <= largest->change))
                continue;
            largest = one->functions;
            whose = one;
        }
    }
    if (!largest)
        return;
    document_field(document, "cause", TONE_NAME, "%s", largest->function);
    document_append(document, TONE_PLAIN, " adds %s to ", format_percent(largest->change).text);
    document_append(document, TONE_NAME, "%s", whose->candidate);
}

static void note_gone(struct document *document, const struct comment *comment)
{
    document_names(document, "only in the base", &comment->comparison->only_base, NAMES_MAX);
}

static void note_new(struct document *document, const struct comment *comment)
{
    document_names(document, "new, so not gated", &comment->comparison->only_candidate, NAMES_MAX);
}

static void note_spoilt(struct document *document, const struct comment *comment)
{
    const struct runs *runs = runs_of(comment);
    AUTO(strlist) struct strlist rules = {0};

    for (size_t i = 0; i < runs->count; i++)
        for (size_t j = 0; j < runs->items[i]->findings.count; j++)
            if (runs->items[i]->findings.items[j].status == FINDING_FAIL)
                strlist_add(&rules, runs->items[i]->findings.items[j].id);
    strlist_sort_unique(&rules);
    document_names(document, "the audit failed", &rules, NAMES_MAX);
}

/* Each adds one field, or none. The first `limit` that have something to say are shown. */
static void add_notes(struct document *document, const struct comment *comment, size_t limit)
{
    static void (*const notes[])(struct document *, const struct comment *) = {
        note_trouble, note_not_run, note_failure, note_undecided,
        note_cause,   note_gone,    note_new,     note_spoilt};
    const size_t before = document->count;

    for (size_t i = 0; i < ARRAY_LEN(notes) && document->count - before < limit; i++)
        notes[i](document, comment);
}

static char *command_of(const struct run *run, const struct strlist *overrides)
{
    const bool section = run_is_section(run);
    const struct strlist *words = section           ? &run->suite.words
                                  : run->spec.count ? &run->spec
                                                    : &run->arguments;
    AUTO(strlist) struct strlist all = {0};
    struct strbuf line = {0};
    size_t at = 0;

    for (; at < words->count && !text_equal(words->items[at], "--"); at++)
        strlist_add(&all, words->items[at]);
    strlist_extend(&all, overrides);
    for (; at < words->count; at++)
        strlist_add(&all, words->items[at]);
    strbuf_printf(&line, "benchvet %s", section ? "suite" : run_kind_names[run->kind]);
    for (size_t i = 0; i < all.count; i++) {
        AUTO_FREE char *word = text_shell_quote(all.items[i]);

        strbuf_printf(&line, " %s", word);
    }
    return strbuf_take(&line);
}

/* NULL if no run tells what was executed. */
static char *reproduction_of(const struct comment *comment)
{
    const struct runs *runs = runs_of(comment);
    AUTO(strlist) struct strlist lines = {0};

    for (size_t i = 0; i < runs->count; i++) {
        AUTO_FREE char *line = command_of(runs->items[i], &comment->overrides);

        if (runs->items[i]->kind != KIND_IMPORT && !strlist_contains(&lines, line))
            strlist_add(&lines, line);
    }
    return lines.count ? strlist_join(&lines, "\n") : NULL;
}

static void add_figure(struct table *table, const struct benchmark *benchmark, double time_unit_ns)
{
    const struct metric *metric = benchmark_primary(benchmark);
    const struct summary *summary = &metric->summary;
    const struct scale scale = wording_scale(summary->median, metric->unit, time_unit_ns);

    table_text(table, TONE_NAME, benchmark->name);
    table_text(table, TONE_PLAIN, wording_quantity(summary->median, summary->median, &scale).text);
    table_text(
        table, TONE_PLAIN,
        wording_range(summary->median_low, summary->median_high, summary->median, &scale).text);
    table_cell(table, TONE_DIM, "%zu", (size_t)summary->n);
}

/* For the sections that no variant is the base of, as in a nightly run. */
static void add_figures(struct document *document, const struct comment *comment, size_t limit)
{
    const struct runs *runs = runs_of(comment);
    struct table *table = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        for (size_t j = 0; run->suite.base != SECTION_BASE_VARIANT && j < run->benchmark_count;
             j++) {
            const struct metric *metric = benchmark_primary(run->benchmarks[j]);

            if (run->benchmarks[j]->failed || !metric || !metric->summary.n ||
                (table && table_row_count(table) == limit))
                continue;
            if (!table) {
                table = document_table(document);
                table_column(table, "benchmark", COLUMN_SHORTEN);
                table_column(table, "median", COLUMN_RIGHT);
                table_column(table, "95% interval", COLUMN_RIGHT);
                table_column(table, "samples", COLUMN_RIGHT | COLUMN_OPTIONAL);
            }
            add_figure(table, run->benchmarks[j], comment->time_unit_ns);
        }
    }
}

static struct verdicts_options table_options(const struct comment *comment, bool bare)
{
    return (struct verdicts_options){.values = true,
                                     .across_runs = !comment->comparison->of_variants,
                                     .bare = bare,
                                     .time_unit_ns = comment->time_unit_ns};
}

static bool has_profile(const struct run *run)
{
    return run->profiles.count > 0;
}

static void add_profiles(struct document *document, const struct run *run)
{
    profile_sections(document, run, false);
}

static void add_each(struct document *document, const struct runs *runs,
                     bool (*meets)(const struct run *),
                     void (*add)(struct document *, const struct run *))
{
    for (size_t i = 0, shown = 0; i < runs->count && shown < DETAILED_RUNS_MAX; i++) {
        if (meets(runs->items[i])) {
            add(document, runs->items[i]);
            shown++;
        }
    }
}

static void fold_numbers(struct document *document, const struct comment *comment,
                         const struct comparisons *ranked)
{
    const struct run_comparison *comparison = comment->comparison;
    const struct verdicts_options options = table_options(comment, false);
    const bool cut = ranked->count > FOLDED_ROWS_MAX;

    if (!runs_of(comment)->count)
        return;
    document_fold(document, "%s", cut ? "more results" : "all results");
    if (cut)
        verdicts_table(document, &(struct comparisons){ranked->items, FOLDED_ROWS_MAX}, &options);
    else
        comparison_view_numbers(
            document, comparison,
            &(struct comparison_view_options){.time_unit_ns = comment->time_unit_ns});
    comparison_view_differences(document, comparison, &(struct comparison_view_options){0});
    add_figures(document, comment, FOLDED_ROWS_MAX);
    document_fold_end(document);
}

static void fold_failures(struct document *document, const struct comment *comment)
{
    if (!comment->troubles.count && !runs_find(runs_of(comment), run_has_failure))
        return;
    document_fold(document, "what failed");
    for (size_t i = 0; i < comment->troubles.count && i < DETAILED_RUNS_MAX; i++)
        document_code(document, comment->troubles.items[i]);
    add_each(document, runs_of(comment), run_has_failure, results_failures);
    document_fold_end(document);
}

/* Once for each kind of machine, as the shards of a suite may have had several. */
static void fold_conditions(struct document *document, const struct runs *runs)
{
    AUTO(strlist) struct strlist seen = {0};

    if (!runs->count)
        return;
    document_fold(document, "measured on");
    for (size_t i = 0; i < runs->count && seen.count < DETAILED_RUNS_MAX; i++) {
        const struct run *run = runs->items[i];
        AUTO_FREE char *machine = xasprintf("%s%s", run->hardware.hex, run->settings.hex);
        AUTO_FREE char *summary = origin_summary(run);

        if (strlist_contains(&seen, machine))
            continue;
        strlist_add(&seen, machine);
        document_subheading(document, "run %s", summary);
        origin_conditions(document, run);
        hygiene_findings(document, run, DETAIL_SUMMARY, false);
    }
    document_fold_end(document);
}

void comment_view(struct document *document, const struct comment *comment)
{
    const struct runs *runs = runs_of(comment);
    const struct comparisons ranked = ranked_rows(&comment->comparison->comparisons);
    const struct verdicts_options options = table_options(comment, true);
    AUTO_FREE char *commands = reproduction_of(comment);
    const bool one_line = commands && !strchr(commands, '\n');
    size_t shown = 0;

    while (shown < ranked.count && shown < OPEN_ROWS_MAX &&
           urgency_of(&ranked.items[shown]) != URGENCY_NONE)
        shown++;
    verdicts_gate(document, &comment->gate);
    add_count(document, comment, &ranked, shown);
    verdicts_table(document, &(struct comparisons){ranked.items, shown}, &options);
    if (!comment->comparison->comparisons.count)
        add_figures(document, comment, OPEN_ROWS_MAX);
    add_notes(document, comment, OPEN_NOTES_MAX);
    if (one_line)
        document_code(document, commands);

    if (runs_find(runs, has_profile)) {
        document_fold(document, "the functions that account for it");
        add_each(document, runs, has_profile, add_profiles);
        document_fold_end(document);
    }
    fold_failures(document, comment);
    fold_numbers(document, comment, &ranked);
    fold_conditions(document, runs);
    if (commands && !one_line) {
        document_fold(document, "how to reproduce");
        document_code(document, commands);
        document_fold_end(document);
    }
    free(ranked.items);
}

void comment_view_terminal(struct document *document, const struct comment *comment)
{
    const struct runs *runs = runs_of(comment);
    struct verdicts_options options = table_options(comment, false);

    options.best_first = comment->best_first;
    add_each(document, runs, run_has_failure, results_failures);
    document_section_end(document);
    add_figures(document, comment, SIZE_MAX);
    verdicts_table(document, &comment->comparison->comparisons, &options);
    note_not_run(document, comment);
    note_gone(document, comment);
    note_new(document, comment);
    note_spoilt(document, comment);
    add_each(document, runs, has_profile, add_profiles);
    add_count(document, comment, NULL, 0);
    verdicts_gate(document, &comment->gate);
}
