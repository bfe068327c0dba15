#include "auditor/analysis/history/select.h"

#include <string.h>

#include "auditor/analysis/comparison/join.h"
#include "auditor/analysis/run/analysis.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "db/lookup.h"

enum {
    NAMES_SHOWN = 6
};

int select_id(struct history *history, const char *id, struct run **out, struct error *err)
{
    int rc = history_load(history, id, out, err);

    if (rc == 0)
        run_complete_analysis(*out);
    return rc;
}

/* The benchmark of that name, else the only one whose name holds it; else NULL. */
static const struct benchmark *match_benchmark(const struct run *run, const char *name)
{
    const struct benchmark *found = run_find_benchmark(run, name);

    if (found)
        return found;
    for (size_t i = 0; i < run->benchmark_count; i++) {
        if (!strstr(run->benchmarks[i]->name, name))
            continue;
        if (found)
            return NULL;
        found = run->benchmarks[i];
    }
    return found;
}

static int fail_benchmark(const struct run *run, const char *name, struct error *err)
{
    AUTO(strbuf) struct strbuf listed = {0};
    size_t holding = 0, count = 0;

    for (size_t i = 0; i < run->benchmark_count; i++)
        holding += strstr(run->benchmarks[i]->name, name) != NULL;
    for (size_t i = 0; i < run->benchmark_count; i++)
        if ((!holding || strstr(run->benchmarks[i]->name, name)) && count++ < NAMES_SHOWN)
            strbuf_printf(&listed, "%s'%.100s'", count > 1 ? ", " : "", run->benchmarks[i]->name);
    if (count > NAMES_SHOWN)
        strbuf_printf(&listed, " and %zu more", count - NAMES_SHOWN);
    if (holding)
        return error_set(err, EINVAL,
                         "'%s' fits several benchmarks of run %.*s: %s; name one in full", name,
                         RUN_ID_SHORT, run->id, listed.data);
    return error_set(err, ENOENT, "run %.*s has no benchmark '%s'; it has %s", RUN_ID_SHORT,
                     run->id, name, count ? listed.data : "none");
}

static int keep_only(struct run *run, const char *name, struct error *err)
{
    const struct benchmark *kept = match_benchmark(run, name);

    if (!kept)
        return fail_benchmark(run, name, err);
    for (size_t i = run->findings.count; i-- > 0;)
        if (run->findings.items[i].benchmark &&
            !text_equal(run->findings.items[i].benchmark, kept->name))
            findings_remove(&run->findings, i);
    judgement_clear(&run->judgement);
    judgement_clear(&run->against);
    for (size_t i = run->benchmark_count; i-- > 0;)
        if (run->benchmarks[i] != kept)
            run_remove_benchmark(run, i);
    return 0;
}

/* Names may hold commas, so take the longest start of `text` that names a benchmark of `run`. */
static char *benchmark_part(const struct run *run, const char *text)
{
    char *name = xstrdup(text);

    for (char *comma; !match_benchmark(run, name) && (comma = strrchr(name, ','));)
        *comma = '\0';
    return name;
}

static int add_word(struct history *history, const char *project, const char *word,
                    struct runs *runs, struct error *err)
{
    AUTO(strlist) struct strlist ids = {0};
    int rc = history_resolve(history, project, word, &ids, err);

    for (size_t i = 0; rc == 0 && i < ids.count; i++) {
        struct run *run = NULL;

        if (!runs_hold(runs, ids.items[i]) &&
            (rc = select_id(history, ids.items[i], &run, err)) == 0)
            runs_add(runs, run);
    }
    return rc;
}

/* Applies the ":BENCHMARK" at `*at` to the runs from `first` on, and moves past it. */
static int pick(const char **at, const struct runs *runs, size_t first, struct error *err)
{
    if (first == runs->count)
        return error_set(err, EINVAL,
                         "a run is named twice on one side; pick one of its benchmarks");

    AUTO_FREE char *name = benchmark_part(runs->items[first], *at + 1);
    int rc = 0;
    for (size_t i = first; rc == 0 && i < runs->count; i++)
        rc = keep_only(runs->items[i], name, err);
    *at += 1 + strlen(name);
    return rc;
}

/* Of one run, a selector keeps either all benchmarks or one. */
static bool repeats(const struct runs *runs, const struct run *run)
{
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *other = runs->items[i];

        if (text_equal(other->id, run->id) &&
            (other->benchmark_count != 1 ||
             (run->benchmark_count == 1 && run_find_benchmark(other, run->benchmarks[0]->name))))
            return true;
    }
    return false;
}

int select_runs(struct history *history, const char *project, const char *selector,
                struct runs *out, struct error *err)
{
    AUTO(runs) struct runs runs = {0};
    size_t unpicked = 0;

    for (const char *at = selector;; at++) {
        AUTO_FREE char *word = xstrndup(at, strcspn(at, ",:"));
        int rc = add_word(history, project, word, &runs, err);

        at += strlen(word);
        if (rc == 0 && *at == ':') {
            rc = pick(&at, &runs, unpicked, err);
            unpicked = runs.count;
        }
        if (rc < 0)
            return rc;
        if (!*at)
            break;
    }
    for (size_t i = 0; i < runs.count; i++)
        if (!repeats(out, runs.items[i]))
            runs_add(out, TAKE(runs.items[i]));
    return 0;
}

int select_compared(struct history *history, const char *project, const char *base,
                    const char *candidate, const struct criteria *criteria, struct compared *out,
                    struct error *err)
{
    int rc = select_runs(history, project, base, &out->base, err);

    if (rc == 0)
        rc = select_runs(history, project, candidate, &out->candidate, err);
    return rc < 0
               ? rc
               : judge_runs(history, &out->base, &out->candidate, criteria, &out->judgement, err);
}

static bool gives_criteria(const struct gate_options *given)
{
    return given->threshold.given || given->tolerance.given || given->by || given->limits.count ||
           given->allow.count;
}

/* A section against earlier runs needs those only for other criteria. */
static int judge_again(struct history *history, struct run *run, const struct gate_options *given,
                       struct error *err)
{
    const bool rests_on_earlier = run->suite.base == SECTION_BASE_EARLIER;
    AUTO_FREE char *ids = strlist_join(&run->against.base_runs, ",");
    AUTO(runs) struct runs earlier = {0};

    if (rests_on_earlier && (!*ids || !gives_criteria(given)))
        return 0;

    int rc = rests_on_earlier ? select_runs(history, run->project, ids, &earlier, err) : 0;
    if (rc == -ENOENT)
        return error_set(err, ENOENT,
                         "the section %s was judged against a run that is not in this history; "
                         "`benchvet merge` it in, or give no other criteria",
                         run->suite.section);
    if (rc == 0)
        rc = run_judge_again(run, given, err);
    return rc == 0 && earlier.count ? run_judge_against(history, run, &earlier, err) : rc;
}

int select_within(struct history *history, const char *project, const char *selector,
                  const struct gate_options *given, struct compared *out, struct error *err)
{
    const struct runs *runs = &out->candidate;
    int rc = select_runs(history, project, selector, &out->candidate, err);

    for (size_t i = 0; rc == 0 && i < runs->count; i++) {
        struct run *run = runs->items[i];

        if (run_is_section(run))
            continue;
        run->criteria.sections = runs->count;
        if (run->variant_count < 2 && !run->criteria.across && !given->across)
            rc = error_set(err, EINVAL,
                           "run %.*s has no variants to compare; name a base and a candidate",
                           RUN_ID_SHORT, run->id);
    }
    if (rc == 0)
        rc = judge_check(runs, given, err);
    for (size_t i = 0; rc == 0 && i < runs->count; i++)
        rc = judge_again(history, runs->items[i], given, err);
    if (rc == 0)
        judgements_join(runs, NULL, given->gate, &out->judgement);
    return rc;
}

void compared_clear(struct compared *compared)
{
    runs_clear(&compared->base);
    runs_clear(&compared->candidate);
    judgement_clear(&compared->judgement);
}

int select_run(struct history *history, const char *project, const char *selector, struct run **out,
               struct error *err)
{
    AUTO(runs) struct runs runs = {0};
    int rc = select_runs(history, project, selector, &runs, err);

    if (rc < 0)
        return rc;
    if (runs.count > 1)
        return error_set(err, EINVAL,
                         "'%s' stands for %zu runs; name one of them by its id, such as %.*s",
                         selector, runs.count, RUN_ID_SHORT, runs.items[0]->id);
    *out = TAKE(runs.items[0]);
    return 0;
}

int select_ids(struct history *history, const char *project, const struct strlist *selectors,
               struct strlist *out, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < selectors->count; i++) {
        const char *selector = selectors->items[i];
        AUTO(strlist) struct strlist words = {0};

        strlist_split(&words, selector, ",");
        if (strchr(selector, ':'))
            return error_set(err, EINVAL, "'%s' picks a benchmark, but this takes whole runs",
                             selector);
        if (!words.count)
            return error_set(err, EINVAL, "'%s' names no run; `benchvet history` lists them",
                             selector);
        for (size_t j = 0; rc == 0 && j < words.count; j++)
            rc = history_resolve(history, project, words.items[j], out, err);
    }
    return rc;
}

int select_open(const char *path, enum history_mode mode, struct history **out, struct error *err)
{
    const int rc = history_open(path, mode, out, err);

    if (rc == 0)
        history_settle(*out, run_complete_analysis);
    return rc;
}
