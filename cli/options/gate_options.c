#include "cli/options/gate_options.h"

#include <math.h>

#include "auditor/analysis/conditions.h"
#include "cli/message.h"

static int option_optional_percent(const struct option_row *row, const char *text, void *field,
                                   struct error *err)
{
    struct optional_fraction *fraction = field;

    fraction->given = true;
    return option_percent(row, text, &fraction->value, err);
}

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

int gate_options_check(const struct gate_options *options, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; i < options->allow.count && rc == 0; i++)
        rc = conditions_check_allowed(options->allow.items[i], err);
    return rc;
}

struct criteria gate_options_criteria(const struct gate_options *options, double threshold)
{
    if (options->threshold.given)
        threshold = options->threshold.value;
    return (struct criteria){
        .threshold = threshold,
        .tolerance = options->tolerance.given ? options->tolerance.value
                                              : fmax(TOLERANCE_DEFAULT, threshold),
        .by = options->by,
        .allow = options->allow,
    };
}

enum exit_status gate_status(const struct gate *gate)
{
    static const enum exit_status statuses[GATE_OUTCOME_COUNT] = {
        [GATE_PASS] = EXIT_DONE, [GATE_FAIL] = EXIT_NEGATIVE, [GATE_UNDECIDED] = EXIT_NO_VERDICT};

    return statuses[gate->outcome];
}

enum exit_status gate_announce(const struct gate *gate)
{
    message("gate: %s; %s", gate_outcome_names[gate->outcome], gate->reason);
    return gate_status(gate);
}
