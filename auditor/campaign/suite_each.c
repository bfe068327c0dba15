#include "auditor/campaign/suite_each.h"

#include <string.h>

#include "auditor/analysis/history/select.h"
#include "auditor/experiment/process/interrupt.h"
#include "core/base/strbuf.h"
#include "db/listing.h"

/* A range stands for its start, and for each commit from there to its end. */
static int add_word(struct revisions *out, const struct repository *repository, const char *word,
                    struct error *err)
{
    AUTO(revisions) struct revisions ends = {0};
    AUTO(commits) struct commits path = {0};
    int rc = revisions_add(&ends, repository, word, err);

    if (rc == 0 && (ends.items->edits || ends.items[ends.count - 1].edits))
        return error_set(
            err, EINVAL,
            "--each takes commits; commit the edits, or race them with --revisions HEAD,.");
    if (rc == 0 && ends.count == 2)
        rc = repository_path(repository, ends.items[0].commit, ends.items[1].commit, &path, err);
    if (rc == 0 && ends.count == 1)
        return revisions_add(out, repository, word, err);
    for (size_t i = 0; rc == 0 && i < path.count; i++) {
        const struct revision *end = !i ? ends.items : i + 1 == path.count ? ends.items + 1 : NULL;
        const char *id = path.items[i].id;

        if (i || !out->count || !text_equal(out->items[out->count - 1].commit, id))
            *ARRAY_PUSH(out->items, out->count) = (struct revision){
                end ? xstrdup(end->name) : xstrndup(id, COMMIT_SHORT), xstrdup(id), NULL};
    }
    return rc;
}

int each_open(const struct strlist *words, struct settings *given, struct each *out,
              struct error *err)
{
    static const char *const refused[] = {"revisions", "baseline", "gate", "no-store"};
    AUTO(repository) struct repository repository = {0};

    for (size_t i = 0; i < ARRAY_LEN(refused); i++)
        if (settings_find(given, refused[i]))
            return error_set(err, EINVAL,
                             "--each fills the history with races of its own, so it takes no --%s",
                             refused[i]);

    int rc = repository_open(".", &repository, err);
    for (size_t i = 0; rc == 0 && i < words->count; i++)
        rc = add_word(&out->revisions, &repository, words->items[i], err);
    if (rc != 0)
        return rc;
    if (out->revisions.count < 2)
        return error_set(err, EINVAL,
                         "--each needs two commits or more, as in v1.0..main or v1,v2,v3");

    const struct revision *last = &out->revisions.items[out->revisions.count - 1];
    struct setting *setting = ARRAY_PUSH(given->items, given->count);
    AUTO_FREE char *base = revision_pinned(last - 1);
    AUTO_FREE char *candidate = revision_pinned(last);
    *setting = (struct setting){.name = "revisions"};
    strlist_add_owned(&setting->values, xasprintf("%s,%s", base, candidate));
    return 0;
}

/* One section on its way along the revisions. */
struct walk {
    const char *section;
    struct spec spec;
    struct pairs tags;
    struct run_list stored;      /* by earlier attempts, the latest first */
    const struct revision *base; /* the latest that it can run */
    bool proven;                 /* until `base` is known to run, it is only the next to try */
    bool raced;
};

struct walker {
    struct each *each;
    const struct suite *suite;
    const struct observer *observer;
    struct history *history;
    struct pairs unbuilt; /* why, by suite_build_key */
};

static int begin_walk(const struct walker *walker, const char *name, struct walk *walk,
                      struct error *err)
{
    const struct suite_file *file = &walker->suite->file;
    AUTO(strlist) struct strlist words = {0};
    AUTO(pairs) struct pairs own = {0};

    *walk =
        (struct walk){.section = name,
                      .spec = walker->suite->specs[suite_file_section(file, name) - file->sections],
                      .base = walker->each->revisions.items};
    walk->spec.gate.gate = false;
    walk->spec.plan.revisions = (struct strlist){0};
    strlist_add(&words, name);
    spec_write(&walk->spec, &words);

    AUTO_FREE char *line = strlist_shell_line(&words);
    pairs_set(&own, TAG_EACH, label_printf("%.8s", digest_bytes(line, strlen(line)).hex).text);
    pairs_extend(&walk->tags, &walk->spec.tags);
    pairs_extend(&walk->tags, &own);
    walk->spec.tags = walk->tags;
    if (walk->spec.no_store)
        return error_set(err, EINVAL, "--each fills the history, but [%s] has no-store", name);
    return history_list(walker->history,
                        &(struct run_filter){.project = walk->spec.project, .tags = own}, 0,
                        SIZE_MAX, &walk->stored, err);
}

/* Why the race is of no use; NULL if both its revisions ran. */
static char *fault_of(const struct run *run)
{
    const struct finding *foreign = findings_find(&run->findings, "run.foreign_code");
    bool reports = false, base_reports = false;

    if (foreign && foreign->status == FINDING_FAIL)
        return xasprintf("%s; %s", foreign->summary, foreign->fix);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *one = run->benchmarks[i];

        if (run->status == RUN_FAILED && one->failure)
            return xasprintf("it %s", one->failure);
        if (one->own_name && one->variant)
            *(text_equal(one->variant->commit, run->commit) ? &reports : &base_reports) = true;
    }
    return xstrdup(run->status == RUN_FAILED  ? "it failed"
                   : base_reports && !reports ? "it reported no benchmark"
                                              : NULL);
}

/* A failure that no success has followed may have been the machine's, and is tried again. */
static int recall(const struct walker *walker, const struct walk *walk,
                  const struct revision *candidate, struct run **out, struct error *err)
{
    bool worked_since = false;

    for (size_t i = 0; i < walk->stored.count; i++) {
        const struct run *header = walk->stored.items[i].run;
        SCOPED(run) run = NULL;

        worked_since |= header->status == RUN_COMPLETE;
        if (!worked_since || run_is_unfinished(header) ||
            !text_equal(header->commit, candidate->commit))
            continue;

        const int rc = select_id(walker->history, header->id, &run, err);
        if (rc < 0 ||
            (run->variant_count && text_equal(run->variants[0]->commit, walk->base->commit))) {
            *out = TAKE(run);
            return rc;
        }
    }
    return 0;
}

/*
 * Performs a spec whose last revision is `suspect`. It fails only if no revision is at fault.
 * Otherwise it gives the run, or the fault.
 */
static int attempt(struct walker *walker, const struct spec *spec, const struct revision *suspect,
                   struct run **out_run, char **out_fault, struct error *err)
{
    AUTO_FREE char *key = suite_build_key(spec, suspect->commit);
    AUTO(outcome) struct outcome outcome = {0};

    if ((*out_fault = xstrdup(pairs_get(&walker->unbuilt, key))))
        return 0;

    const int rc = experiment_perform(spec, walker->observer, walker->history, &outcome, err);
    if (interrupt_signal())
        return -EINTR;
    if (outcome.refusals.count)
        return error_set(err, EAGAIN, "the audit reached --fail-on: %s",
                         outcome.refusals.items->summary);
    if (rc < 0 && !suite_blames_revision(rc, &outcome))
        return rc;
    if (rc == 0 && !outcome.stored && !spec->no_store)
        return error_set(err, EIO, "%s", outcome.error.message);
    if (rc == BUILD_FAILED)
        pairs_set(&walker->unbuilt, key, err->message);
    *out_fault = rc != 0            ? xstrdup(err->message)
                 : outcome.error_rc ? xstrdup(outcome.error.message)
                                    : fault_of(outcome.run);
    *out_run = TAKE(outcome.run);
    return 0;
}

/* The races of one revision are a suite, which its own words measure again. */
static int race(struct walker *walker, struct walk *walk, const struct revision *candidate,
                struct run **out_run, char **out_fault, struct error *err)
{
    const struct membership *whole = &walker->suite->whole;
    AUTO_FREE char *identity = xasprintf("%s %s", whole->id.hex, candidate->commit);
    AUTO(strlist) struct strlist revisions = {0}, words = {0};
    struct spec spec = walk->spec;

    strlist_add_owned(&revisions, revision_pinned(walk->base));
    strlist_add_owned(&revisions, revision_pinned(candidate));
    spec.plan.revisions = revisions;
    /* Once the base has passed alone, a race that fails is the newer side's fault. */
    if (!walk->proven) {
        const struct spec trial = suite_trial(&spec);
        SCOPED(run) run = NULL;
        const int rc = attempt(walker, &trial, walk->base, &run, out_fault, err);

        if (rc != 0 || *out_fault)
            return rc;
        walk->proven = true;
    }
    for (size_t i = 0; i < whole->words.count; i++)
        if (i && text_equal(whole->words.items[i - 1], "--revisions"))
            strlist_add_owned(&words, xasprintf("%s,%s", walk->base->commit, candidate->commit));
        else if (!text_equal(whole->words.items[i], "--gate"))
            strlist_add(&words, whole->words.items[i]);
    spec.suite = &(struct membership){.section = (char *)walk->section,
                                      .id = digest_bytes(identity, strlen(identity)),
                                      .sections = whole->sections,
                                      .words = words};

    AUTO_FREE char *notice = xasprintf(
        "%s: %s against %s (%td of %zu)", walk->section, candidate->name, walk->base->name,
        candidate - walker->each->revisions.items, walker->each->revisions.count - 1);
    walker->observer->notice(walker->observer->context, notice);
    return attempt(walker, &spec, candidate, out_run, out_fault, err);
}

/* Takes `reason`. */
static void step_over(const struct walker *walker, const struct walk *walk,
                      const struct revision *revision, char *reason)
{
    AUTO_FREE char *notice =
        xasprintf("%s: stepping over %s: %s", walk->section, revision->name, reason);

    walker->observer->notice(walker->observer->context, notice);
    *ARRAY_PUSH(walker->each->omissions, walker->each->omission_count) =
        (struct omission){walk->section, revision, reason};
}

static int advance(struct walker *walker, struct walk *walk, const struct revision *candidate,
                   struct error *err)
{
    SCOPED(run) run = NULL;
    int rc = recall(walker, walk, candidate, &run, err);
    AUTO_FREE char *fault = run ? fault_of(run) : NULL;
    const bool recalled = run != NULL;

    walk->proven |= recalled;
    if (rc == 0 && !recalled)
        rc = race(walker, walk, candidate, &run, &fault, err);
    if (rc != 0)
        return rc;
    if (fault) {
        step_over(walker, walk, walk->proven ? candidate : walk->base, TAKE(fault));
        walk->base = walk->proven ? walk->base : candidate;
        return 0;
    }
    strlist_add(&walker->each->races, run->id);
    walker->each->resumed += recalled;
    walk->base = candidate;
    walk->raced = true;
    return 0;
}

int each_perform(struct each *each, const struct suite *suite, const struct observer *observer,
                 struct history *history, struct error *err)
{
    const size_t count = suite->dealt.count;
    AUTO_FREE struct walk *walks = xcalloc(count, sizeof *walks);
    struct walker walker = {each, suite, observer, history, {0}};
    int rc = 0;

    interrupt_catch();
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = begin_walk(&walker, suite->dealt.items[i], &walks[i], err);
    /* Revision by revision, so that the sections share its build while the cache has it. */
    for (size_t next = 1; next < each->revisions.count; next++)
        for (size_t i = 0; rc == 0 && i < count; i++)
            rc = advance(&walker, &walks[i], &each->revisions.items[next], err);
    for (size_t i = 0; i < count; i++) {
        if (rc == 0 && !walks[i].raced)
            strlist_add(&each->unraced, walks[i].section);
        pairs_clear(&walks[i].tags);
        run_list_clear(&walks[i].stored);
    }
    pairs_clear(&walker.unbuilt);
    return interrupt_signal() ? 0 : rc;
}

void each_clear(struct each *each)
{
    for (size_t i = 0; i < each->omission_count; i++)
        free(each->omissions[i].reason);
    free(each->omissions);
    revisions_clear(&each->revisions);
    strlist_clear(&each->races);
    strlist_clear(&each->unraced);
}
