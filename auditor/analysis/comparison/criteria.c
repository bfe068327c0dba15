#include "auditor/analysis/comparison/criteria.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/model/fact_diff.h"

const struct option_row criteria_option_rows[] = {
    {.name = "threshold",
     .value = "PERCENT",
     .help = "the smallest change that matters (default 1; for verify, 5)",
     .parse = option_optional_percent,
     .offset = offsetof(struct gate_options, threshold)},
    {.name = "by",
     .value = "METRIC",
     .help = "judge by another metric (max_rss, user, a counter), by a statistic of the first "
             "(mean, min, p99), or by both (user:p95)",
     .parse = option_text,
     .offset = offsetof(struct gate_options, by)},
    {0},
};

const struct option_row gate_option_rows[] = {
    {.name = "gate",
     .help = "exit with 1 if a candidate is worse, and with 3 if that cannot be told",
     .parse = option_switch,
     .offset = offsetof(struct gate_options, gate)},
    {.name = "tolerance",
     .value = "PERCENT",
     .help = "the loss that --gate must rule out to pass (default: twice a given threshold, but at "
             "most the larger of it and 10)",
     .parse = option_optional_percent,
     .offset = offsetof(struct gate_options, tolerance)},
    {.name = "limit",
     .value = "NAME=PERCENT",
     .help = "another threshold for the benchmarks of that name, with * and ?; or NAME=ignore, to "
             "report them without gating; repeatable",
     .parse = option_list,
     .offset = offsetof(struct gate_options, limits)},
    {.name = "across",
     .value = "AXIS",
     .help =
         "compare along this axis, holding the others: command, benchmark, allocator, "
         "revision, or the name of a parameter or condition (default: each variant with the first)",
     .parse = option_text,
     .offset = offsetof(struct gate_options, across)},
    {0},
};

const struct option_row allow_option_rows[] = {
    {.name = "allow",
     .value = "FACT",
     .help = "a fact (cpu.turbo) or a family (mitigation) that is meant to differ; repeatable",
     .parse = option_words,
     .offset = offsetof(struct gate_options, allow)},
    {0},
};

/* A name may hold "=", and a value never does. `out_threshold` is NaN for one to ignore. */
static int parse_limit(const char *limit, char **out_name, double *out_threshold, struct error *err)
{
    const char *mark = strrchr(limit, '=');

    *out_threshold = NAN;
    if (!mark || mark == limit ||
        (!text_equal(mark + 1, LIMIT_IGNORE) &&
         option_percent(gate_option_rows, mark + 1, out_threshold, NULL) < 0))
        return error_set(err, EINVAL, "--limit takes NAME=PERCENT or NAME=ignore, not '%s'", limit);
    *out_name = xstrndup(limit, (size_t)(mark - limit));
    return 0;
}

/* Brackets are common in names, so only * and ? are special. */
static bool name_covers(const char *name, const char *benchmark)
{
    AUTO(strbuf) struct strbuf pattern = {0};

    for (const char *at = name; *at; at++)
        strbuf_printf(&pattern, "%s%c", strchr("[\\", *at) ? "\\" : "", *at);

    const char *bare = benchmark_bare_name(benchmark);
    const char *rest = text_starts(bare, "Benchmark") ? text_after(bare, name) : NULL;
    return fnmatch(strbuf_text(&pattern), benchmark, 0) == 0 || text_equal(name, bare) ||
           (rest && rest == benchmark_name_processors(bare));
}

bool name_covers_any(const char *name, const struct run *run)
{
    const struct comparisons *rows = &run_judgement(run)->comparisons;

    for (size_t i = 0; i < rows->count; i++)
        if (name_covers(name, rows->items[i].benchmark))
            return true;
    return text_equal(name, run->suite.section);
}

bool criteria_accept(const struct criteria *criteria, const char *base, const char *candidate,
                     const char *benchmark, const char *section)
{
    AUTO_FREE char *range =
        base && candidate ? xasprintf(ACCEPTED_FORMAT, base, candidate, "") : NULL;

    for (size_t i = 0; range && i < criteria->accepted.count; i++) {
        const char *name = text_after(criteria->accepted.items[i], range);

        if (name && (text_equal(name, section) || name_covers(name, benchmark)))
            return true;
    }
    return false;
}

/* Whether `word` is the key, or its start up to a dot. */
static bool key_within(const char *key, const char *word)
{
    const char *rest = text_after(key, word);

    return *word && rest && (!*rest || *rest == '.' || text_ends(word, "."));
}

/* The label counts too, as that is what the comparison shows. */
static bool names_fact(const char *word, const char *key)
{
    const struct fact_spec *spec = fact_spec_find(key);
    AUTO_FREE char *label = fact_label(key);

    return key_within(key, word) || text_equal(word, label) ||
           (spec && text_equal(word, spec->label));
}

static int check_allowed(const char *word, struct error *err)
{
    struct suggestion suggestion = {.typed = word};

    if (fact_spec_find(word))
        return 0;
    for (size_t i = 0; i < FACT_ID_COUNT; i++) {
        const struct fact_spec *spec = &fact_catalogue[i];

        if (names_fact(word, spec->key) ||
            (text_ends(spec->key, ".") && text_starts(word, spec->label)))
            return 0;
        suggestion_offer(&suggestion, spec->key);
        suggestion_offer(&suggestion, spec->label);
    }
    if (suggestion.best)
        return error_set(err, EINVAL, "--allow: there is no fact '%s'; did you mean '%s'?", word,
                         suggestion.best);
    return error_set(err, EINVAL,
                     "--allow: there is no fact '%s'; `benchvet check --json` lists their keys",
                     word);
}

bool criteria_allow(const struct criteria *criteria, const char *key)
{
    for (size_t i = 0; i < criteria->allow.count; i++)
        if (names_fact(criteria->allow.items[i], key))
            return true;
    return false;
}

int gate_options_check(const struct gate_options *options, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; i < options->allow.count && rc == 0; i++)
        rc = check_allowed(options->allow.items[i], err);
    for (size_t i = 0; i < options->limits.count && rc == 0; i++) {
        AUTO_FREE char *pattern = NULL;
        double threshold;

        rc = parse_limit(options->limits.items[i], &pattern, &threshold, err);
    }
    return rc;
}

/* Whoever names a small threshold does not mean to pass a loss of many times that. */
static void set_threshold(struct criteria *criteria, double threshold)
{
    criteria->threshold = threshold;
    if (!criteria->tolerance_given)
        criteria->tolerance = fmin(2 * threshold, fmax(threshold, TOLERANCE_DEFAULT));
}

struct criteria criteria_given(struct criteria criteria, const struct gate_options *given)
{
    criteria.tolerance_given |= given->tolerance.given;
    if (given->tolerance.given)
        criteria.tolerance = given->tolerance.value;
    if (given->threshold.given)
        set_threshold(&criteria, given->threshold.value);
    criteria.by = given->by ? (char *)given->by : criteria.by;
    criteria.across = given->across ? (char *)given->across : criteria.across;
    criteria.limits = given->limits.count ? given->limits : criteria.limits;
    criteria.allow = given->allow.count ? given->allow : criteria.allow;
    criteria.gated = given->gate;
    return criteria;
}

struct criteria criteria_of_policy(const struct policy *policy)
{
    struct criteria criteria = CRITERIA_DEFAULT;

    if (policy->has_threshold)
        set_threshold(&criteria, policy->threshold);
    return criteria;
}

bool criteria_narrow(struct criteria *criteria, const char *name)
{
    for (size_t i = criteria->limits.count; i-- > 0;) {
        AUTO_FREE char *pattern = NULL;
        double threshold;

        if (parse_limit(criteria->limits.items[i], &pattern, &threshold, NULL) < 0 ||
            !name_covers(pattern, name))
            continue;
        if (isnan(threshold))
            return false;
        set_threshold(criteria, threshold);
        criteria->tolerance = fmax(criteria->tolerance, threshold);
        break;
    }
    return true;
}
