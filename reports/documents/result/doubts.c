/* What a verdict on revisions must not be read without: an edited gate, and the code that ran. */
#include "reports/documents/result/page.h"

#include <string.h>

#include "auditor/analysis/comparison/criteria.h"
#include "core/base/text.h"

enum {
    CHANGES_BYTES_MAX = 16000, /* GitHub takes no comment beyond 65,536 characters */
    NAMES_MAX = 4,
};

/* The gate's own line names the first. */
static void note_removed(const struct page *page)
{
    const struct judgement *judgement = page->judgement;

    if (judgement->gate.cause != CAUSE_REMOVED || judgement->removed_sections.count > 1)
        document_names(page->document, "removed or renamed", &judgement->removed_sections,
                       SIZE_MAX);
}

/* All of them, so that none can be hidden among many. */
static void note_changes(const struct page *page)
{
    AUTO_FREE char *all = strlist_join(&page->judgement->suite_changes, "; ");

    if (*all)
        document_field(page->document, "the gate itself changed", TONE_WARN, "%.*s%s",
                       CHANGES_BYTES_MAX, all,
                       strlen(all) > CHANGES_BYTES_MAX ? "... and more; review the file" : "");
}

/* What the commits' trailers name. Another shard may have what this one lacks. */
static void note_accepted(const struct page *page)
{
    AUTO(strlist) struct strlist all = {0}, used = {0};

    for (size_t i = 0; page->judgement->gate.cause && i < page->runs.count; i++) {
        const struct run *run = page->runs.items[i];

        for (size_t j = 0; j < run->criteria.accepted.count; j++) {
            const char *gap = strchr(run->criteria.accepted.items[j], ' ');
            const char *name = gap ? gap + 1 : "";

            strlist_add_once(&all, name);
            if (page->judgement->shard_sections || name_covers_any(name, run))
                strlist_add_once(&used, name);
        }
    }
    if (all.count)
        document_field(page->document, "accepted by " ACCEPT_TRAILER, TONE_PLAIN, "%s", "");
    for (size_t i = 0; i < all.count; i++) {
        document_name(page->document, i ? ", " : "", all.items[i]);
        if (!strlist_contains(&used, all.items[i]))
            document_append(page->document, TONE_WARN, " (which names no benchmark)");
    }
}

/* The worst finding of that rule, or NULL. Adds whom each is about to `names`. */
static const struct finding *find_rule(const struct runs *runs, const char *rule,
                                       struct strlist *names)
{
    const struct finding *worst = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        for (size_t j = 0; j < run->findings.count; j++) {
            const struct finding *finding = &run->findings.items[j];
            const char *name = finding->benchmark ? finding->benchmark : run->suite.section;

            if (finding->status == FINDING_PASS || !text_equal(finding->id, rule))
                continue;
            worst = !worst || finding->status > worst->status ? finding : worst;
            strlist_add_once(names, name ? name : run->id);
        }
    }
    return worst;
}

static void note_rule(const struct page *page, const char *rule, const char *key_if_failed,
                      const char *key)
{
    AUTO(strlist) struct strlist names = {0};
    const struct finding *worst = find_rule(&page->runs, rule, &names);

    if (!worst)
        return;
    document_names(page->document, worst->status == FINDING_FAIL ? key_if_failed : key, &names,
                   NAMES_MAX);
    if (names.count > 1 && worst->benchmark)
        document_name(page->document, "; as for ", worst->benchmark);
    document_append(page->document, TONE_WARN, ": %s", worst->summary);
    document_append(page->document, TONE_DIM, " (%s)", rule);
}

static void note_identical(const struct page *page)
{
    AUTO(strlist) struct strlist names = {0};
    const struct finding *finding = find_rule(&page->runs, "run.same_program", &names);

    if (finding && page->runs.count == 1)
        document_field(page->document, "same code", TONE_PLAIN, "%s", finding->summary);
    else if (finding)
        document_field(page->document, "same code", TONE_PLAIN,
                       "the code is identical, shared libraries included, in %zu of the %zu "
                       "sections",
                       names.count, page->runs.count);
}

void doubts_all(const struct page *page)
{
    if (page->judgement->question != QUESTION_VARIANTS)
        return;
    note_removed(page);
    note_changes(page);
    note_accepted(page);
    note_rule(page, "run.foreign_code", "foreign code", "maybe foreign code");
    note_rule(page, "run.output_differs", "output differs", "output differs");
    note_identical(page);
}

void doubts_identical(const struct page *page)
{
    AUTO(strlist) struct strlist names = {0};

    if (page->runs.count > 1 && find_rule(&page->runs, "run.same_program", &names))
        document_names(page->document, "same code", &names, SIZE_MAX);
}
