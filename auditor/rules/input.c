/* The readers of other tools' results make these findings themselves: see probes/harness/. */
#include "auditor/rules/rule.h"

const struct rule rules_input[] = {
    {.id = "input.unread",
     .title = "results that are not stored",
     .why = "A result without a name or a number is left out, so a change in it goes unseen.",
     .reads = "the harness's output, or the imported file",
     .fix = "correct the line that is named, or have the harness write its results to a file"},
    {.id = "input.namesakes",
     .title = "benchmarks of one name",
     .why =
         "Pooled or swapped benchmarks give a wrong verdict, so these get none. It is flagged when "
         "only their order tells namesakes apart, and when two successive averages under one "
         "name differ by five times or more. Names that differ only in letter case in a table, or "
         "in Unicode normalisation, get the warning alone.",
     .reads = "the names and results in the harness's output",
     .fix = "give each benchmark a name of its own"},
    {.id = "input.contradiction",
     .title = "samples that contradict their file",
     .why = "Where the samples do not have the count or the median that the file states, some were "
            "cut or edited. The benchmark gets no verdict.",
     .reads = "the samples and statistics of hyperfine, pytest-benchmark, JMH and Google Benchmark",
     .fix = "use the file as the harness wrote it"},
    {.id = "input.direction",
     .title = "a unit of unknown direction",
     .why = "Less is taken as better in it. If more is, a loss is reported as a gain and passes a "
            "gate.",
     .reads = "the unit and name of each primary metric",
     .fix = "state the direction in the file, or import it with --higher-is-better"},
    {.id = "input.encoding",
     .title = "text that is not UTF-8",
     .why = "A file that is not UTF-8 is refused. What a command prints is kept as its bytes, so "
            "such a name is shown garbled and matches no other, and such a unit is not converted.",
     .reads = "the names and units in the command's output",
     .fix = "name the encoding with --encoding"},
    {0},
};
