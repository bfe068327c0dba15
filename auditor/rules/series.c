#include "auditor/rules/rule.h"

const struct rule rules_series[] = {
    {
        .id = "run.warmup",
        .title = "warmup",
        .why = "Cold caches, compilation and a rising clock make the first runs differ from the "
               "rest, and a level that keeps moving has no true value. It is flagged when measured "
               "samples from before the series settled are worse than the later ones beyond chance "
               "and the threshold, when the series drifts by 5% or more, and when a harness warmed "
               "up a benchmark of under a microsecond with fewer than 1,000 iterations.",
        .reads = "the samples of the primary metric in order, for each process; the harness's "
                 "declared warmup",
        .fix = "warm up for longer",
    },
    {
        .id = "run.two_modes",
        .title = "two modes",
        .why = "Samples that form two clusters come from two states of the program or the machine, "
               "such as two kinds of core, a busy sibling thread or a cache that is sometimes "
               "warm. The median jumps from one to the other with their shares. It is flagged when "
               "each holds a tenth of the samples, and a clear gap of 5% or more lies between.",
        .reads = "the steady samples of the primary metric",
        .fix = "pin the benchmark with `--cpus`, and reset its state with `--prepare`",
    },
    {
        .id = "run.fast_samples",
        .title = "samples that may have skipped the work",
        .why = "Noise only slows a program. A sample that is many times faster than the rest has "
               "more likely found its result in a cache, or failed early without saying so. It is "
               "flagged when up to half of the samples are over four times as fast as all others.",
        .reads = "the samples of the primary metric, if it is a time or a rate",
        .fix = "check what those runs print with `--show-output`, and reset their state with "
               "`--prepare`",
    },
    {
        .id = "run.drift",
        .title = "drift of the level",
        .why = "Each process may be steady while one after the other gets slower or faster, as the "
               "machine heats up or state piles up on disk. The result then depends on how many "
               "there were. It is flagged when their medians move one way by 5% or more, and "
               "when a series changes level in a way that warmup does not explain: for the worse, "
               "or in all variants at once.",
        .reads = "the samples of the primary metric, and the median of each process, in order",
        .fix = "run `benchvet check --measure`, and reset the benchmark's state between processes",
    },
    {
        .id = "run.carry_over",
        .title = "carry-over between variants",
        .why = "A variant can leave something behind for the next one: evicted caches, dirty "
               "pages, a hot or a sleepy CPU. The ratio then holds for taking turns, and may not "
               "for either variant alone. It is flagged when a variant's samples depend on which "
               "one ran just before, beyond chance and the threshold.",
        .reads = "the samples of the primary metric, and the order of the executions",
        .fix = "give each run the same start with `--prepare`",
    },
    {
        .id = "run.unmatched",
        .title = "benchmarks that a variant lacks",
        .why = "A benchmark that was removed, renamed or skipped cannot be compared, and may hide "
               "any loss. It leaves a gate undecided. One that only the candidate has is no loss.",
        .reads = "the names of each variant's benchmarks",
        .fix = "run the same benchmarks in every variant, or exempt one with `--limit NAME=ignore`",
    },
    {
        .id = "run.unequal_exits",
        .title = "variants that end differently",
        .why = "A command that gives up early looks fast. Variants whose executions end with "
               "different exit statuses did different work, and get no verdict.",
        .reads = "the exit status of each execution",
        .fix = "see what they do with --show-output; if the statuses are meant to differ, end the "
               "commands with `|| true`",
    },
    {0},
};
