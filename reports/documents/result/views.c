#include "reports/documents/result/result.h"

#include "reports/documents/history/history_view.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/page.h"

enum {
    TREND_RUNS_MIN = 3
};

static void run_summary(const struct page *page)
{
    const struct run *run = page->run;
    AUTO_FREE char *summary = origin_summary(run);
    struct page decided = *page;

    document_line(page->document, TONE_DIM, "run %s%s%s", summary, run->note ? " · " : "",
                  run->note ? run->note : "");
    decided.judgement = run_judgement(run);
    if (!run_is_section(run))
        headline_gate(&decided);
}

static void run_title(const struct page *page)
{
    document_title(page->document, "%s %s", run_kind_names[page->run->kind], page->run->id);
}

static void shared_name(const struct page *page)
{
    if (page->naming->shared)
        document_field(page->document, "command", TONE_NAME, "%s", page->naming->shared);
}

/* The figures have said so already, where a benchmark failed. */
static void untold_status(const struct page *page)
{
    for (size_t i = 0; i < page->run->benchmark_count; i++)
        if (page->run->status == RUN_FAILED && page->run->benchmarks[i]->failed)
            return;
    hygiene_status(page->document, page->run);
}

static void caveat(const struct page *page)
{
    hygiene_caveat(page->document, page->run, true);
}

static void local_findings(const struct page *page)
{
    if (page->run->findings.count)
        document_heading(page->document, "findings");
    hygiene_findings(page->document, page->run, DETAIL_FIX, true);
}

static void trends(const struct page *page)
{
    const struct result *result = page->result;
    bool started = false;

    for (const struct trend *trend = result->trends; trend < result->trends + result->trend_count;
         trend++) {
        if (trend->runs.count < TREND_RUNS_MIN || !trend->metric)
            continue;
        if (!started)
            document_heading(page->document, "history");
        started = true;
        document_subheading(page->document, "%s", trend->benchmark);
        history_view_plot(page->document, trend);
        history_view_changes(page->document, trend);
    }
}

static void report_ending(const struct page *page)
{
    const struct run *base = page->result->run ? NULL : page->result->base.items[0];

    origin_ending(page->document, page->run, base ? "the candidate" : NULL, base, page->full);
}

/* When a section is part of its view. */
enum when {
    ALWAYS,
    LED,
    NOT_LED,
    FULL,
    NOT_BRIEF,
    STORED,
    TITLED,
};

/* It has one of a section, a function of the page's run, and a block's text. */
struct step {
    enum when when;
    section *add;
    void (*add_of_run)(struct document *document, const struct run *run);
    const char *text; /* a title that was given replaces a title's */
    enum block_kind kind;
    enum tone tone;
};

static void follow(const struct page *page, const struct step *steps)
{
    const char *title = page->result->title;
    const bool holds[] = {
        true, page->led, !page->led, page->full, !page->brief, page->result->stored, title != NULL};

    for (const struct step *step = steps; step->add || step->add_of_run || step->text; step++) {
        if (!holds[step->when])
            continue;
        if (step->add)
            step->add(page);
        else if (step->add_of_run)
            step->add_of_run(page->document, page->run);
        else
            document_add(page->document, step->kind, step->tone, "%s",
                         step->kind == BLOCK_TITLE && title ? title : step->text);
    }
}

/* clang-format off */
#define STEPS(...) ((const struct step[]){__VA_ARGS__, {0}})
#define ADD(section) {.add = section}
#define IF(condition, section) {condition, .add = section}
#define OF_RUN(function) {.add_of_run = function}
#define BLOCK(name, words) {.kind = BLOCK_##name, .text = words}

#define END BLOCK(SECTION_END, "")
#define GIVEN_TITLE {TITLED, .kind = BLOCK_TITLE, .text = ""}
#define STORED_AS {STORED, .add_of_run = origin_stored}
#define CONDITIONS BLOCK(HEADING, "measured on"), OF_RUN(origin_conditions)
#define NUMBERS ADD(differences_sides), ADD(verdicts_all), ADD(differences_remarks)
#define VERDICT ADD(headline_verdicts), ADD(headline_geomean), ADD(differences_warning), \
    IF(NOT_BRIEF, headline_gate), ADD(doubts_all)

static void against_earlier(const struct page *page)
{
    struct page earlier = *page;

    earlier.judgement = &page->run->against;
    if (earlier.judgement->base_runs.count)
        follow(&earlier, STEPS(NUMBERS, ADD(differences_facts), VERDICT));
}

/* The screen begins with what the gate rests on, which may be the earlier runs. */
static void deciding_answer(const struct page *page)
{
    struct page deciding = *page;

    deciding.judgement = run_judgement(page->run);
    if (deciding.judgement == page->judgement)
        follow(page, STEPS(ADD(answer_headline), ADD(headline_gate), IF(NOT_LED, verdicts_chosen)));
    else
        follow(&deciding, STEPS(VERDICT, ADD(verdicts_chosen)));
}

static void figures_so_far(const struct page *page)
{
    (page->judgement->comparisons.count && !page->led ? comment_ranked : figures_bare)(page);
}

static void causes(const struct page *page)
{
    const struct run *run = page->run;
    AUTO_FREE char *words = strlist_shell_line(&run->spec);
    AUTO_FREE char *line = xasprintf("benchvet %s --profile %s", run_kind_names[run->kind], words);

    if (run->profiles.count) {
        profile_sections(page);
    } else if (run->kind == KIND_IMPORT || run->variant_count < 2) {
        document_paragraph(page->document, TONE_PLAIN,
                           "only a race has causes: give `run --profile` two commands, or `--revisions`");
    } else {
        document_paragraph(page->document, TONE_PLAIN,
                           "this run has no profile; to find the functions that account for it:");
        document_code(page->document, line);
    }
}

static void whole_suite(const struct page *page)
{
    if (!run_is_section(page->run))
        return;
    document_paragraph(page->document, TONE_PLAIN, "its whole suite:");
    comment_command(page);
}

#define RUN_BODY \
    ADD(shared_name), IF(LED, answer_headline), IF(LED, answer_tables), ADD(figures_all), \
    ADD(figures_shown), END, ADD(figures_notes)
#define RUN_VERDICT \
    ADD(answer_comparisons), IF(NOT_LED, answer_headline), ADD(headline_geomean), \
    IF(NOT_LED, answer_extras), IF(NOT_BRIEF, headline_gate), IF(NOT_LED, profile_suggest), \
    ADD(profile_sections), END, ADD(untold_status)

static const struct step *const views[VIEW_COUNT] = {
    [VIEW_BRIEF] = STEPS(
        RUN_BODY, OF_RUN(hygiene_incidents), RUN_VERDICT, OF_RUN(hygiene_warmup),
        OF_RUN(hygiene_machine), STORED_AS, ADD(against_earlier)),
    [VIEW_FULL] = STEPS(
        ADD(run_title), OF_RUN(origin_fields), RUN_BODY, RUN_VERDICT, ADD(against_earlier),
        ADD(origin_events), ADD(local_findings), CONDITIONS, ADD(origin_facts)),
    [VIEW_SCREEN] = STEPS(
        OF_RUN(hygiene_status), ADD(deciding_answer), ADD(shared_name),
        ADD(figures_chosen), IF(LED, answer_tables), ADD(answer_comparisons),
        IF(NOT_LED, answer_extras), ADD(profile_sections), ADD(against_earlier), ADD(origin_events),
        ADD(local_findings), CONDITIONS, OF_RUN(origin_fields), ADD(origin_facts)),
    [VIEW_LIVE] = STEPS(ADD(figures_so_far)),
    [VIEW_CAUSES] = STEPS(ADD(answer_headline), ADD(causes)),
    [VIEW_REPEAT] = STEPS(OF_RUN(origin_reproduce), ADD(whole_suite), OF_RUN(origin_fields)),
    [VIEW_REPORT] = STEPS(
        BLOCK(TITLE, "Benchmark report"), ADD(run_summary), ADD(answer_headline), ADD(figures_lone),
        OF_RUN(hygiene_status), ADD(caveat), ADD(doubts_all), ADD(shared_name),
        IF(LED, picture_main), ADD(servers_table), IF(LED, answer_tables), ADD(answer_comparisons),
        IF(NOT_LED, answer_extras), IF(NOT_LED, scaling_picture), ADD(against_earlier),
        ADD(profile_sections), ADD(figures_table), OF_RUN(card_failures),
        IF(FULL, distributions_of_run), IF(FULL, trends), ADD(figures_secondary),
        ADD(figures_notes), ADD(origin_events), ADD(report_ending)),
    [VIEW_PICTURE] = STEPS(
        GIVEN_TITLE, ADD(answer_headline), ADD(picture_main), OF_RUN(hygiene_status),
        OF_RUN(origin_caption)),
    [VIEW_FLAME] = STEPS(
        GIVEN_TITLE, ADD(answer_headline), ADD(profile_flames), OF_RUN(origin_caption)),

    [VIEW_COMPARISON] = STEPS(
        NUMBERS, ADD(profile_sections), ADD(differences_facts), VERDICT, END, STORED_AS),
    [VIEW_COMPARISON_SCREEN] = STEPS(VERDICT, NUMBERS, ADD(differences_facts)),
    [VIEW_COMPARISON_QUOTE] = STEPS(
        VERDICT, NUMBERS, ADD(profile_sections), ADD(differences_facts), BLOCK(FOLD, "measured on"),
        OF_RUN(origin_conditions), BLOCK(FOLD_END, "")),
    [VIEW_COMPARISON_REPORT] = STEPS(
        BLOCK(TITLE, "Benchmark comparison"), VERDICT, NUMBERS, ADD(differences_facts),
        IF(FULL, distributions_of_sides), IF(FULL, trends), ADD(origin_events), ADD(report_ending)),
    [VIEW_SUITE] = STEPS(
        ADD(comment_failures), END, ADD(comment_figures), ADD(verdicts_all), ADD(comment_absent),
        ADD(profile_sections), ADD(comment_count), ADD(headline_gate), ADD(doubts_all),
        {STORED, .kind = BLOCK_PARAGRAPH, .tone = TONE_DIM,
         .text = "stored; `benchvet report -o suite.html` has the details"}),
    [VIEW_COMMENT] = STEPS(
        GIVEN_TITLE, ADD(headline_gate), ADD(comment_rows), ADD(comment_notes),
        ADD(comment_command), ADD(comment_folds)),
};
/* clang-format on */

void result_view(struct document *document, const struct result *result, enum view_kind view)
{
    const struct runs runs =
        result->run ? (struct runs){(struct run **)&result->run, 1} : result->runs;
    const struct judgement *judgement = result->run ? &result->run->judgement : result->judgement;
    AUTO(naming)
    struct naming naming = naming_of(&runs, judgement, result->run != NULL,
                                     view == VIEW_SCREEN || view == VIEW_LIVE ||
                                         view == VIEW_CAUSES || view == VIEW_SUITE);
    const size_t first = document->count;
    struct page page = {
        .document = document,
        .result = result,
        .runs = runs,
        .run = runs.count ? runs.items[0] : NULL,
        .judgement = judgement,
        .naming = &naming,
        .time_unit_ns = result->time_unit_ns,
        .brief = view == VIEW_BRIEF || view == VIEW_LIVE,
        .full = result->full || view == VIEW_FULL || view == VIEW_PICTURE,
        .every_metric = view == VIEW_FULL || (result->full && !result->run),
    };

    if (result->run)
        answer_choose(&page);
    follow(&page, views[view]);
    naming_shorten(document, first, &naming);
}
