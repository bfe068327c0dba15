#include "auditor/analysis/comparison/criteria.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "auditor/analysis/comparison/conditions.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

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
     .help = "the loss that --gate must rule out to pass (default 10, or a larger threshold)",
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
static int parse_limit(const char *limit, char **out_pattern, double *out_threshold,
                       struct error *err)
{
    const char *mark = strrchr(limit, '=');

    *out_threshold = NAN;
    if (!mark || mark == limit ||
        (!text_equal(mark + 1, LIMIT_IGNORE) &&
         option_percent(gate_option_rows, mark + 1, out_threshold, NULL) < 0))
        return error_set(err, EINVAL, "--limit takes NAME=PERCENT or NAME=ignore, not '%s'", limit);

    /* Brackets are common in names, so only * and ? are special. */
    struct strbuf pattern = {0};
    for (const char *at = limit; at < mark; at++)
        strbuf_printf(&pattern, "%s%c", strchr("[\\", *at) ? "\\" : "", *at);
    *out_pattern = strbuf_take(&pattern);
    return 0;
}

int gate_options_check(const struct gate_options *options, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; i < options->allow.count && rc == 0; i++)
        rc = conditions_check_allowed(options->allow.items[i], err);
    for (size_t i = 0; i < options->limits.count && rc == 0; i++) {
        AUTO_FREE char *pattern = NULL;
        double threshold;

        rc = parse_limit(options->limits.items[i], &pattern, &threshold, err);
    }
    return rc;
}

static struct criteria overridden(struct criteria criteria, const struct gate_options *given)
{
    const bool follows = criteria.tolerance == fmax(TOLERANCE_DEFAULT, criteria.threshold);

    if (given->threshold.given)
        criteria.threshold = given->threshold.value;
    if (given->tolerance.given)
        criteria.tolerance = given->tolerance.value;
    else if (follows)
        criteria.tolerance = fmax(TOLERANCE_DEFAULT, criteria.threshold);
    criteria.by = given->by ? given->by : criteria.by;
    criteria.across = given->across ? given->across : criteria.across;
    criteria.limits = given->limits.count ? given->limits : criteria.limits;
    criteria.allow = given->allow;
    return criteria;
}

struct criteria gate_options_criteria(const struct gate_options *options, double threshold)
{
    return overridden(
        (struct criteria){.threshold = threshold, .tolerance = fmax(TOLERANCE_DEFAULT, threshold)},
        options);
}

struct criteria criteria_of_run(const struct run *run, const struct gate_options *given)
{
    const struct criteria own = {.threshold = run->threshold,
                                 .tolerance = run->tolerance,
                                 .error_share = run->error_share,
                                 .sections = run->suite.sections.count,
                                 .by = run->by,
                                 .across = run->across,
                                 .limits = run->limits};

    return given ? overridden(own, given) : own;
}

void criteria_store(const struct criteria *criteria, struct run *run)
{
    run->threshold = criteria->threshold;
    run->tolerance = criteria->tolerance;
    run->error_share = criteria->error_share > 0 ? criteria->error_share : 1;
    text_set(&run->by, criteria->by);
    text_set(&run->across, criteria->across);
    strlist_clear(&run->limits);
    strlist_extend(&run->limits, &criteria->limits);
}

bool criteria_narrow(struct criteria *criteria, const char *name)
{
    for (size_t i = criteria->limits.count; i-- > 0;) {
        AUTO_FREE char *pattern = NULL;
        double threshold;

        if (parse_limit(criteria->limits.items[i], &pattern, &threshold, NULL) < 0 ||
            fnmatch(pattern, name, 0) != 0)
            continue;
        if (isnan(threshold))
            return false;
        criteria->threshold = threshold;
        criteria->tolerance = fmax(criteria->tolerance, threshold);
        break;
    }
    return true;
}

void criteria_share(struct criteria *criteria, size_t comparisons)
{
    criteria->error_share =
        (criteria->error_share > 0 ? criteria->error_share : 1) / fmax((double)comparisons, 1);
}
