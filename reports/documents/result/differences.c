#include "reports/documents/result/differences.h"

#include "auditor/experiment/conditions/conditions.h"
#include "core/base/text.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/page.h"

enum {
    NAMES_MAX = 8,
    CAUTIONS_MAX = 5,
    DIFFERENCES_BRIEF = 5,
    DIFFERENCES_FULL = 40,
};

static void add_changes(struct document *document, const struct fact_diff *diff, size_t limit)
{
    for (size_t i = 0; i < diff->count && i < limit; i++) {
        const struct fact_change *change = &diff->items[i];
        AUTO_FREE char *label = fact_label(change->key);
        AUTO_FREE char *base = fact_value_words(change->key, change->base);
        AUTO_FREE char *candidate = fact_value_words(change->key, change->candidate);

        document_field(document, label, TONE_PLAIN, "%s", base);
        document_append(document, TONE_ACCENT, " → ");
        document_append(document, TONE_PLAIN, "%s", candidate);
        if (change->changed_at_ns)
            document_append(document, TONE_DIM, " (at %s)",
                            format_time_local(change->changed_at_ns).text);
        if (change->allowed)
            document_append(document, TONE_DIM, " (allowed)");
    }
    if (diff->count > limit)
        document_line(document, TONE_DIM, "and %zu more, which `benchvet compare --json` lists",
                      diff->count - limit);
}

void fact_diff_view(struct document *document, const struct fact_diff *diff)
{
    add_changes(document, diff, SIZE_MAX);
}

void differences_warning(const struct page *page)
{
    struct document *document = page->document;
    const struct fact_diff *environment = &page->judgement->environment;

    for (size_t i = 0; i < environment->count; i++) {
        if (environment->items[i].allowed)
            continue;

        AUTO_FREE char *cause = fact_change_describe(&environment->items[i]);
        document_verdict(document, TONE_WARN, "warning: the conditions differ");
        document_append(document, TONE_PLAIN, " (%s%s), so the code may not be the cause", cause,
                        environment->count > 1 ? ", and more" : "");
        return;
    }
}

static void add_side(struct document *document, const char *side, const struct runs *runs)
{
    AUTO_FREE char *summary = origin_summary(runs->items[0]);

    if (runs->count == 1) {
        document_field(document, side, TONE_PLAIN, "%s", summary);
        return;
    }
    document_field(document, side, TONE_PLAIN, "%zu runs: ", runs->count);
    for (size_t i = 0; i < runs->count && i < NAMES_MAX; i++)
        document_append(document, TONE_PLAIN, "%s%.*s", i ? ", " : "", RUN_ID_SHORT,
                        runs->items[i]->id);
    document_append(document, TONE_PLAIN, "%s", runs->count > NAMES_MAX ? ", …" : "");
}

void differences_sides(const struct page *page)
{
    const struct strlist *earlier = &page->judgement->base_runs;
    const struct runs *base = &page->result->base;

    if (page->result->run && earlier->count > 1) {
        document_heading(page->document, "compared with %zu earlier runs", earlier->count);
    } else if (page->result->run) {
        AUTO_FREE char *summary = base->count ? origin_summary(base->items[0])
                                              : xstrndup(earlier->items[0], RUN_ID_SHORT);

        document_heading(page->document, "compared with run %s", summary);
    } else if (page->judgement->question != QUESTION_VARIANTS) {
        add_side(page->document, "base", base);
        add_side(page->document, "candidate", &page->runs);
    } else {
        add_side(page->document, "variants of", &page->runs);
        if (page->naming->shared)
            document_field(page->document, "command", TONE_NAME, "%s", page->naming->shared);
        verdicts_heading(page);
    }
}

void differences_remarks(const struct page *page)
{
    const struct judgement *judgement = page->judgement;
    const struct strlist *cautions = &judgement->cautions;

    document_names(page->document, "only in the base", &judgement->only_base, NAMES_MAX);
    document_names(page->document, "only in the candidate", &judgement->only_candidate, NAMES_MAX);
    for (size_t i = 0; i < cautions->count && i < CAUTIONS_MAX; i++)
        document_field(page->document, "caution", TONE_WARN, "%s", cautions->items[i]);
    if (cautions->count > CAUTIONS_MAX)
        document_field(page->document, "caution", TONE_WARN, "and %zu more",
                       cautions->count - CAUTIONS_MAX);
}

/* What follows the verb, without a baseline and without the option that fixes the condition. */
static char *words_without(const struct run *run, const struct condition *condition)
{
    AUTO_FREE char *fixing = xasprintf("--%s", condition->name);
    AUTO(strlist) struct strlist kept = {0};

    for (size_t i = 0; i < run->spec.count; i++)
        if (TEXT_ANY(text_equal, run->spec.items[i], "--baseline", fixing) &&
            !strlist_contains(&kept, "--"))
            i++;
        else
            strlist_add(&kept, run->spec.items[i]);
    return kept.count ? strlist_shell_line(&kept) : xstrdup("COMMAND");
}

static bool is_varied(const struct strlist *words, const struct condition *condition)
{
    AUTO_FREE char *start = xasprintf("%s=", condition->name);

    for (size_t i = 1; i < words->count; i++)
        if (text_equal(words->items[i - 1], "--vary") && text_starts(words->items[i], start))
            return true;
    return false;
}

static void add_line(struct document *document, const struct run *run,
                     const struct condition *condition, const char *base, const char *candidate)
{
    const bool tune = condition->kind == CONDITION_TUNED && !strlist_contains(&run->spec, "--tune");
    AUTO_FREE char *rest = words_without(run, condition);

    document_paragraph(document, TONE_DIM, "to test that, vary %s:", condition->name);
    document_add(document, BLOCK_CODE, TONE_PLAIN, "benchvet %s%s --vary %s=%s,%s %s",
                 run->kind == KIND_WRAP ? "wrap" : "run", tune ? " --tune" : "", condition->name,
                 base, candidate, rest);
}

/* A command line that repeats `run` with --vary, for each difference that can be varied. */
static void advise_varying(struct document *document, const struct fact_diff *diff,
                           const struct run *run)
{
    AUTO(strlist) struct strlist advised = {0};

    for (size_t i = 0; i < diff->count; i++) {
        const struct fact_change *change = &diff->items[i];
        const struct condition *condition = condition_of_fact(change->key);

        if (!condition || change->allowed || is_varied(&run->spec, condition) ||
            strlist_contains(&advised, condition->name))
            continue;

        AUTO_FREE char *base = condition_value(condition, change->base);
        AUTO_FREE char *candidate = condition_value(condition, change->candidate);
        if (base && candidate && !text_equal(base, candidate)) {
            add_line(document, run, condition, base, candidate);
            strlist_add(&advised, condition->name);
        }
    }
}

void differences_facts(const struct page *page)
{
    struct document *document = page->document;
    const struct judgement *judgement = page->judgement;
    const size_t limit = page->brief ? DIFFERENCES_BRIEF : DIFFERENCES_FULL;

    if (judgement->environment.count) {
        document_heading(document, "the machine differs");
        if (judgement->environment.count > 1)
            document_append(document, TONE_DIM, "  (most likely cause first)");
        add_changes(document, &judgement->environment, limit);
        advise_varying(document, &judgement->environment, page->run);
    }
    if (judgement->workload.count) {
        document_heading(document, "the workload differs");
        add_changes(document, &judgement->workload, limit);
    }
    if (judgement->comparable == TRISTATE_UNKNOWN)
        document_paragraph(document, TONE_DIM,
                           "whether the conditions agree is unknown: a side has no facts");
    else if (!judgement->environment.count && judgement->question != QUESTION_VARIANTS)
        document_paragraph(document, TONE_DIM, "hardware and settings agree");
}
