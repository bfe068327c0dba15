/* The outcome of a suite or a gated run: as a pull request's comment, and on a terminal. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/page.h"

/* Twelve lines go to the gate, the count, the table's head, the command and the gaps between. */
enum {
    OPEN_ROWS_MAX = 7,
    OPEN_NOTES_MAX = 5,    /* more than that take the place of rows */
    FOLDED_ROWS_MAX = 300, /* GitHub takes no comment beyond 65,536 characters */
    DETAILED_RUNS_MAX = 8,
    NAMES_MAX = 4,
};

static bool is_undecided(const struct comparison *row)
{
    return row->verdict != VERDICT_WORSE && comparison_holds_gate(row);
}

/* In the order in which rows are counted and shown. */
enum urgency {
    URGENCY_WORSE,
    URGENCY_UNDECIDED,
    URGENCY_ACCEPTED,
    URGENCY_EXEMPT,
    URGENCY_BETTER,
    URGENCY_BLANK,
    URGENCY_NONE,
};

static enum urgency urgency_of(const struct comparison *row)
{
    if (row->verdict == VERDICT_WORSE)
        return row->ignored                 ? URGENCY_EXEMPT
               : comparison_fails_gate(row) ? URGENCY_WORSE
                                            : URGENCY_ACCEPTED;
    if (!row->ignored && is_undecided(row))
        return URGENCY_UNDECIDED;
    if (verdict_is_blank(row))
        return URGENCY_BLANK;
    return row->verdict == VERDICT_BETTER ? URGENCY_BETTER : URGENCY_NONE;
}

static double size_of(const struct comparison *row)
{
    return row->ratio.center > 0 ? fabs(log(row->ratio.center)) : INFINITY;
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

void comment_count(const struct page *page)
{
    static const char *const words[] = {
        [URGENCY_WORSE] = "worse",
        [URGENCY_UNDECIDED] = "undecided",
        [URGENCY_ACCEPTED] = "worse but accepted",
        [URGENCY_EXEMPT] = "worse but not gated",
        [URGENCY_BETTER] = "better",
        [URGENCY_BLANK] = "with no verdict",
        [URGENCY_NONE] = "with no change found beyond the threshold",
    };
    const struct comparisons *all = &page->judgement->comparisons;
    const struct geomean *geomean = &page->judgement->geomean;
    size_t counts[ARRAY_LEN(words)] = {0}, total = 0;
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < all->count; i++) {
        total += all->items[i].primary;
        counts[urgency_of(&all->items[i])] += all->items[i].primary;
    }
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (counts[i])
            strbuf_item(&text, ", ", "%zu %s", counts[i], words[i]);
    if (!total)
        return;
    document_verdict(page->document, TONE_PLAIN, "%s", "");
    if (page->naming->base_revision) {
        document_name(page->document, "", page->naming->candidate_revision);
        document_name(page->document, " against ", page->naming->base_revision);
        document_append(page->document, TONE_PLAIN, ", ");
    }
    document_append(page->document, TONE_PLAIN, "%zu compared: %s", total, text.data);
    if (geomean->count >= 2)
        document_append(page->document, TONE_PLAIN, "; geometric mean %s",
                        wording_change(geomean->ratio.center).text);
}

static struct label and_more(size_t count)
{
    return count > 1 ? label_printf(" (and %zu more)", count - 1) : (struct label){""};
}

static void add_first_line(struct document *document, const char *text, size_t count)
{
    const int length = (int)strcspn(text, "\n");

    document_append(document, TONE_PLAIN, "%.*s%s%s", length, text,
                    length && text[length - 1] == ':' ? " see below" : "", and_more(count).text);
}

static void note_not_run(const struct page *page)
{
    document_names(page->document, "not run", &page->judgement->missing_sections, NAMES_MAX);
}

static void note_failure(const struct page *page)
{
    const struct runs *runs = &page->runs;
    const struct benchmark *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++)
        for (size_t j = 0; j < runs->items[i]->benchmark_count; j++)
            if (runs->items[i]->benchmarks[j]->failed && !count++)
                first = runs->items[i]->benchmarks[j];
    if (!first)
        return;
    document_field(page->document, "failed", TONE_NAME, "%s", first->name);
    document_append(page->document, TONE_PLAIN, " ");
    add_first_line(page->document, first->failure ? first->failure : "", count);
}

static void note_undecided(const struct page *page)
{
    const struct comparisons *all = &page->judgement->comparisons;
    size_t first;
    const size_t count = comparisons_find(all, is_undecided, &first);

    if (!count)
        return;

    AUTO_FREE char *reason = comparison_reason(&all->items[first]);
    document_field(page->document, "undecided", TONE_NAME, "%s", all->items[first].candidate);
    document_append(page->document, TONE_PLAIN, "%s: %s", and_more(count).text, reason);
}

/* The function that lost most. A profile explains a race, and never a change between runs. */
static void note_cause(const struct page *page)
{
    const struct profile *whose = NULL;
    const struct run *run = NULL;

    for (size_t i = 0; i < page->runs.count; i++) {
        const struct profiles *profiles = &page->runs.items[i]->profiles;

        for (size_t j = 0; j < profiles->count; j++) {
            const struct function_change *lead = profile_lead(&profiles->items[j]);

            if (lead && lead->change.center > (whose ? profile_lead(whose)->change.center : 0)) {
                whose = &profiles->items[j];
                run = page->runs.items[i];
            }
        }
    }
    if (!whose || page->judgement->question != QUESTION_VARIANTS)
        return;
    document_field(page->document, "cause", TONE_PLAIN, "%s", "");
    profile_append_cause(page->document, run, whose, true);
}

static void note_gone(const struct page *page)
{
    document_names(page->document, "only in the base", &page->judgement->only_base, NAMES_MAX);
}

static void note_new(const struct page *page)
{
    document_names(page->document, "new, so not gated", &page->judgement->only_candidate,
                   NAMES_MAX);
}

/* Noise hits both sides of a race alike, so there it is only a remark. */
static void note_spoilt(const struct page *page)
{
    AUTO(strlist) struct strlist rules = {0};
    bool raced = page->judgement->question == QUESTION_VARIANTS;

    for (size_t i = 0; i < page->runs.count; i++) {
        const struct run *run = page->runs.items[i];

        raced &= run_judgement(run) == &run->judgement && run->variant_count > 1;
        for (size_t j = 0; j < run->findings.count; j++)
            if (run->findings.items[j].status == FINDING_FAIL)
                strlist_add(&rules, run->findings.items[j].id);
    }
    strlist_sort_unique(&rules);

    AUTO_FREE char *listed = strlist_join(&rules, ", ");
    if (raced && rules.count)
        document_paragraph(page->document, TONE_DIM, "the audit failed (%s), for both sides alike",
                           listed);
    else
        document_names(page->document, "the audit failed", &rules, NAMES_MAX);
}

static void add_needed_notes(const struct page *page)
{
    const struct strlist *errors = &page->result->errors;

    if (errors->count) {
        document_field(page->document, "error", TONE_PLAIN, "%s", "");
        add_first_line(page->document, errors->items[0], errors->count);
    }
    note_not_run(page);
    note_failure(page);
    doubts_all(page);
}

/* Each adds one line, or none. Of these, the first few that have something to say are shown. */
void comment_notes(const struct page *page)
{
    static section *const notes[] = {note_undecided, note_cause, note_gone, note_new, note_spoilt};
    const size_t before = page->document->count;

    add_needed_notes(page);
    for (size_t i = 0; i < ARRAY_LEN(notes) && page->document->count - before < OPEN_NOTES_MAX; i++)
        notes[i](page);
}

static size_t open_rows(const struct page *page)
{
    SCOPED(document) notes = document_new();
    struct page trial = *page;

    trial.document = notes;
    add_needed_notes(&trial);
    return OPEN_ROWS_MAX - (notes->count > OPEN_NOTES_MAX ? notes->count - OPEN_NOTES_MAX : 0);
}

void comment_absent(const struct page *page)
{
    note_not_run(page);
    note_gone(page);
    note_new(page);
    note_spoilt(page);
}

static char *command_of(const struct run *run, const struct strlist *overrides)
{
    const bool of_suite = run_is_section(run);
    const struct strlist *words = of_suite ? &run->suite.words : &run->spec;
    AUTO(strlist) struct strlist all = {0};
    size_t at = 0;

    strlist_add(&all, "benchvet");
    strlist_add(&all, of_suite ? "suite" : run_kind_names[run->kind]);
    for (; at < words->count && !text_equal(words->items[at], "--"); at++)
        strlist_add(&all, words->items[at]);
    for (size_t i = 0; i < overrides->count; i++)
        if (!text_equal(overrides->items[i], "--gate") || !strlist_contains(&all, "--gate"))
            strlist_add(&all, overrides->items[i]);
    for (; at < words->count; at++)
        strlist_add(&all, words->items[at]);
    return strlist_shell_line(&all);
}

static void add_figure(struct table *table, const struct benchmark *benchmark, double time_unit_ns)
{
    const struct metric *metric = benchmark_primary(benchmark);
    const struct summary *summary = &metric->summary;
    const struct scale scale = wording_scale(summary->median, metric->unit, time_unit_ns);

    table_put(table, "benchmark", COLUMN_SHORTEN, TONE_NAME, benchmark->name);
    table_put(table, "median", COLUMN_RIGHT, TONE_PLAIN,
              wording_quantity(summary->median, summary->median, &scale).text);
    table_put(table, "95% interval", COLUMN_RIGHT, TONE_PLAIN,
              wording_median_range(summary, &scale).text);
    table_format(table, "samples", COLUMN_EXTRA, TONE_DIM, "%zu", summary->n);
    table_end_row(table);
}

/* For the sections that no variant is the base of, as in a nightly run. */
static void add_figures(const struct page *page, size_t limit)
{
    const struct runs *runs = &page->runs;
    struct table *table = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        for (size_t j = 0; run->suite.base != SECTION_BASE_VARIANT && j < run->benchmark_count;
             j++) {
            const struct metric *metric = benchmark_primary(run->benchmarks[j]);

            if (run->benchmarks[j]->failed || !metric || !metric->summary.n ||
                (table && table_row_count(table) == limit))
                continue;
            table = table ? table : document_table(page->document);
            add_figure(table, run->benchmarks[j], page->time_unit_ns);
        }
    }
}

void comment_figures(const struct page *page)
{
    add_figures(page, SIZE_MAX);
}

void comment_rows(const struct page *page)
{
    const struct comparisons ranked = ranked_rows(&page->judgement->comparisons);
    const size_t most = open_rows(page);
    size_t urgent = 0;

    while (urgent < ranked.count && urgency_of(&ranked.items[urgent]) != URGENCY_NONE)
        urgent++;
    comment_count(page);
    if (urgent > most)
        document_append(page->document, TONE_PLAIN, "; the first %zu follow", most);
    verdicts_table(page, &(struct comparisons){ranked.items, urgent < most ? urgent : most});
    if (!page->judgement->comparisons.count)
        add_figures(page, most);
    free(ranked.items);
}

void comment_ranked(const struct page *page)
{
    const struct comparisons ranked = ranked_rows(&page->judgement->comparisons);

    verdicts_table(page, &ranked);
    free(ranked.items);
}

void comment_failures(const struct page *page)
{
    for (size_t i = 0, shown = 0; i < page->runs.count && shown < DETAILED_RUNS_MAX; i++) {
        card_failures(page->document, page->runs.items[i]);
        shown += run_has_failure(page->runs.items[i]);
    }
}

/* Several lines are folded. */
void comment_command(const struct page *page)
{
    AUTO(strlist) struct strlist lines = {0};

    for (size_t i = 0; i < page->runs.count; i++) {
        AUTO_FREE char *line = command_of(page->runs.items[i], &page->result->overrides);

        if (page->runs.items[i]->kind != KIND_IMPORT)
            strlist_add_once(&lines, line);
    }

    AUTO_FREE char *commands = strlist_join(&lines, "\n");
    if (strchr(commands, '\n'))
        document_fold(page->document, "how to reproduce");
    if (lines.count)
        document_code(page->document, commands);
    if (strchr(commands, '\n'))
        document_fold_end(page->document);
}

static void fold_numbers(const struct page *page)
{
    const struct comparisons ranked = ranked_rows(&page->judgement->comparisons);
    const struct comparisons most = {ranked.items, FOLDED_ROWS_MAX};
    const bool cut = ranked.count > FOLDED_ROWS_MAX;

    document_fold(page->document, "%s", cut ? "more results" : "all results");
    differences_sides(page);
    verdicts_table(page, cut ? &most : &page->judgement->comparisons);
    verdicts_reasons(page, cut ? &most : &page->judgement->comparisons);
    doubts_identical(page);
    differences_remarks(page);
    differences_facts(page);
    add_figures(page, FOLDED_ROWS_MAX);
    document_fold_end(page->document);
    free(ranked.items);
}

/* Once for each kind of machine, as the shards of a suite may have had several. */
static void fold_conditions(struct document *document, const struct runs *runs)
{
    AUTO(strlist) struct strlist seen = {0};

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

void comment_folds(const struct page *page)
{
    const struct strlist *errors = &page->result->errors;

    document_fold(page->document, "the functions that account for it");
    profile_sections(page);
    document_fold_end(page->document);

    document_fold(page->document, "what failed");
    for (size_t i = 0; i < errors->count && i < DETAILED_RUNS_MAX; i++)
        document_code(page->document, errors->items[i]);
    comment_failures(page);
    document_fold_end(page->document);

    if (!page->runs.count)
        return;
    fold_numbers(page);
    fold_conditions(page->document, &page->runs);
}
