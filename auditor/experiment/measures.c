#include "auditor/experiment/measures.h"

#include "auditor/analysis/matchup.h"
#include "auditor/experiment/allocations.h"
#include "auditor/experiment/record/usage.h"
#include "core/base/strbuf.h"

static int refuse_by(const struct benchmark *expected, const char *by, struct error *err)
{
    AUTO(strbuf) struct strbuf names = {0};

    for (size_t i = 0; i < expected->metric_count; i++) {
        strbuf_separate(&names, ", ");
        strbuf_add(&names, expected->metrics[i]->name);
    }
    return error_set(err, EINVAL,
                     "--by %s: this run measures only %s; --counters, --count-allocations and "
                     "--metric add more",
                     by, names.data);
}

int measures_check(const struct experiment *experiment, const char *by, struct error *err)
{
    SCOPED(benchmark) expected = benchmark_new("");
    SCOPED(benchmark) printed = benchmark_new("");

    usage_declare(expected);
    counters_declare(experiment->counters, expected);
    if (experiment->schedule.count_allocations)
        allocations_declare(expected);
    patterns_declare(&experiment->patterns, printed);
    for (size_t i = 0; i < printed->metric_count; i++)
        if (benchmark_find_metric(expected, printed->metrics[i]->name))
            return error_set(err, EINVAL,
                             "--metric %s: benchvet measures one of that name itself; choose "
                             "another",
                             printed->metrics[i]->name);
    patterns_declare(&experiment->patterns, expected);

    const bool known = experiment->kind == KIND_RUN || experiment->patterns.count;
    return known && !benchmark_offers(expected, by) ? refuse_by(expected, by, err) : 0;
}
