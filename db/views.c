#include "db/views.h"

#define UTC(column) "strftime('%Y-%m-%dT%H:%M:%SZ', " column " / 1000000000, 'unixepoch')"
#define FLAG(bit) "ifnull(unicode(substr(s.flags, j.key + 1, 1)), 0) & " #bit " <> 0"
#define WORKLOAD(key) \
    "(SELECT value FROM stored_fact WHERE fact_set = b.facts AND name = '" key "')"

/* The analysis of a run that is still going is missing, not zero. */
#define ANALYSED(column) "CASE WHEN r.analysed THEN " column " END"

#define BENCHMARKS "stored_run r JOIN stored_benchmark b ON b.run = r.key"
#define METRICS BENCHMARKS " JOIN stored_metric m ON m.run = r.key AND m.benchmark = b.position"

/* clang-format off */
#define RUN {"run", "r.id", "the run's id"}
#define BENCHMARK {"benchmark", "b.name", "the benchmark's name"}
#define METRIC {"metric", "m.name", "the metric's name, such as wall or max_rss"}
#define UNIT {"unit", "m.unit", "ns, byte, count, ratio, or as the harness gave it"}

#define RUN_COLUMNS \
    RUN, \
    {"project", "r.project", "the run's project"}, \
    {"started", UTC("r.started_ns"), "when the run started, in ISO 8601 and UTC"}, \
    {"started_ns", "r.started_ns", "the same in nanoseconds since 1970"}, \
    {"status", "r.status", "complete, interrupted, failed or running"}

#define CONDITION_COLUMNS \
    {"host", "r.host", "the machine's name"}, \
    {"git_commit", "r.git_commit", "the commit that was checked out"}, \
    {"git_dirty", "r.git_dirty", "1 if the working tree had changes"}, \
    {"tags", "(SELECT json_group_object(name, value) FROM stored_tag WHERE run = r.key)", \
     "the run's tags, as a JSON object"}, \
    {"hardware", "r.hardware", "the hardware fingerprint"}, \
    {"settings", "r.settings", "the settings fingerprint"}

#define SUMMARY_COLUMNS \
    UNIT, \
    {"higher_is_better", "m.higher_is_better", "1 for a throughput, 0 for a cost"}, \
    {"n", ANALYSED("m.n"), "how many samples count: neither warmup nor failed"}, \
    {"median", "m.median", "the median of those samples"}, \
    {"median_low", "m.median_low", "the lower end of the median's 95% interval"}, \
    {"median_high", "m.median_high", "its upper end"}, \
    {"mean", "m.mean", "the mean"}, \
    {"stddev", "m.stddev", "the standard deviation"}, \
    {"mad", "m.mad", "the median absolute deviation"}, \
    {"min", "m.min", "the smallest sample"}, \
    {"max", "m.max", "the largest sample"}, \
    {"p95", "m.p95", "the 95th percentile, if there are enough samples"}, \
    {"p99", "m.p99", "the 99th percentile, if there are enough samples"}

#define TIMELINE_COLUMNS \
    {"time", UTC("time_ns"), "when, in ISO 8601 and UTC"}, \
    {"time_ns", "time_ns", "the same in nanoseconds since 1970"}, \
    {"host", "host", "the machine's name"}

const struct view views[] = {
    {.name = "results",
     .row = "a benchmark of a run, with its primary metric",
     .from = BENCHMARKS " LEFT JOIN stored_metric m"
             " ON m.run = r.key AND m.benchmark = b.position AND m.position = 0",
     .columns = (const struct view_column[]){
         RUN_COLUMNS,
         BENCHMARK,
         {"metric", "m.name", "the primary metric's name"},
         SUMMARY_COLUMNS,
         {"failed", "b.failed", "how many executions or requests failed"},
         {"failure", "b.failure", "how they failed"},
         {"warmup", "b.warmup", "adequate, inadequate, unsteady or unknown"},
         {"steady_from", "b.steady_from", "the measured sample at which it settles, from 0"},
         {"warmup_needed", "b.warmup_needed", "the warmup that would have been enough"},
         {"command", WORKLOAD("program.command"), "the command that was measured"},
         {"allocator", WORKLOAD("program.allocator"), "the program's allocator"},
         {"variant", "CASE WHEN b.own_name IS NOT NULL AND r.variant_order <> 'none'"
          " THEN b.variant END", "under wrap with several commands, the one that produced it"},
         {"parameters", "(SELECT json_group_object(name, value) FROM stored_parameter"
          " WHERE run = r.key AND benchmark = b.position)", "its parameters, as a JSON object"},
         CONDITION_COLUMNS,
         {"workload", "b.workload", "the workload fingerprint"},
         {"own_name", "ifnull(b.own_name, b.name)", "its name without that of its variant"},
         {"variant_name", "b.variant", "the variant that it belongs to, as in variants"},
         {"doubt", "b.doubt", "why it gets no verdict although nothing failed"},
         {0}}},
    {.name = "runs",
     .row = "a run",
     .from = "stored_run r",
     .columns = (const struct view_column[]){
         RUN_COLUMNS,
         {"duration_ns", "r.duration_ns", "how long it took"},
         {"kind", "r.kind", "run, wrap or import"},
         {"sequence", "r.key", "rises in the order of storing: a project's highest is last"},
         {"benchmarks", "(SELECT count(*) FROM stored_benchmark WHERE run = r.key)",
          "how many benchmarks it has"},
         {"fails", "r.fail_count", "how many of its findings are fail"},
         {"warnings", "r.warn_count", "how many are warn"},
         {"note", "r.note", "the user's note"},
         CONDITION_COLUMNS,
         {"directory", "r.directory", "the working directory"},
         {"arguments", "(SELECT json_group_array(word) FROM (SELECT word FROM stored_word"
          " WHERE run = r.key AND list = 'arguments' ORDER BY position))", "what followed the verb, as a JSON array"},
         {"variant_order", "r.variant_order", "interleaved, together, blocks, sequential or none"},
         {"seed", "CASE WHEN r.kind <> 'import' THEN printf('%u', r.seed) END",
          "the seed of its random order, as text"},
         {"threshold", "r.threshold", "the fraction that its variants were judged with"},
         {"format", "r.format", "the harness's output format"},
         {"source", "r.source", "the file that was imported"},
         {"merged", "r.merged", "1 if it came from another history"},
         {"version", "r.version", "the version of benchvet that made it"},
         {"gate", "r.gate", "pass, fail or undecided, if it ran under --gate"},
         {"gate_reason", "r.gate_reason", "why"},
         {"suite", "r.suite", "equal for the sections of one suite, also across its shards"},
         {"section", "r.section", "its name in that suite"},
         {0}}},
    {.name = "variants",
     .row = "a variant of a run",
     .from = "stored_run r JOIN stored_variant v ON v.run = r.key",
     .columns = (const struct view_column[]){
         RUN,
         {"variant", "v.name", "the variant's name"},
         {"position", "v.position", "its place in the run, from 0"},
         {"is_base", "v.is_base", "1 for the one that the others are compared with"},
         {"command", "v.command", "the command that was executed"},
         {"parameters", "(SELECT json_group_object(name, value) FROM stored_variant_parameter"
          " WHERE run = r.key AND variant = v.position)",
          "its value on each axis but the command, as a JSON object"},
         {"directory", "ifnull(v.directory, r.directory)", "where it ran"},
         {"git_commit", "ifnull(v.git_commit, r.git_commit)", "the commit that it measured"},
         {0}}},
    {.name = "metrics",
     .row = "a metric of a benchmark of a run",
     .from = METRICS,
     .columns = (const struct view_column[]){
         RUN_COLUMNS,
         BENCHMARK,
         METRIC,
         {"is_primary", "m.position = 0", "1 for the metric that verdicts rest on"},
         SUMMARY_COLUMNS,
         {"summary_only", "m.summary_only", "1 if each sample is a harness's own summary"},
         {"note", "m.note", "why it has no samples, or how they are limited"},
         {0}}},
    {.name = "samples",
     .row = "a raw sample, warmup included",
     .from = METRICS " JOIN stored_samples s"
             " ON s.run = r.key AND s.benchmark = b.position AND s.metric = m.position,"
             " json_each(s.items) j",
     .columns = (const struct view_column[]){
         RUN,
         BENCHMARK,
         METRIC,
         UNIT,
         {"position", "s.first + j.key", "its place among the metric's samples, from 0"},
         {"process", "s.process + j.key / s.per_process",
          "the process that it came from, from 0; executions has its round"},
         {"value", "CAST(j.value AS REAL)", "what was measured"},
         {"measured", "NOT (" FLAG(3) ")", "1 if it counts: neither warmup nor failed"},
         {"warmup", FLAG(1), "1 if it was warmup"},
         {"failed", FLAG(2), "1 if its execution failed"},
         {"disturbed", FLAG(4), "1 if it waited for a CPU; it still counts"},
         {"scaled", FLAG(8), "1 if a multiplexed counter was extrapolated"},
         {0}}},
    {.name = "executions",
     .row = "a process that benchvet started for a benchmark",
     .from = BENCHMARKS " JOIN stored_executions e ON e.run = r.key AND e.benchmark = b.position,"
             " json_each(e.items) j",
     .columns = (const struct view_column[]){
         RUN,
         BENCHMARK,
         {"process", "e.first + j.key", "as in samples"},
         {"sequence", "json_extract(j.value, '$[0]')", "its place among those of all variants"},
         {"block", "ifnull(json_extract(j.value, '$[1]'), 0)", "the repetition of setup it ran in"},
         {"exit_code", "nullif(ifnull(json_extract(j.value, '$[2]'), 0), -1)",
          "its exit code, if it exited by itself"},
         {"signal", "nullif(json_extract(j.value, '$[3]'), 0)", "the signal that ended it, if one did"},
         {"round", "e.first + j.key + ifnull(json_extract(j.value, '$[4]'), 0)",
          "its round, from 0, warmup included"},
         {0}}},
    {.name = "comparisons",
     .row = "a metric of a variant against its base in the same run",
     .from = "stored_run r JOIN stored_comparison c ON c.run = r.key AND c.list = 'variants'",
     .columns = (const struct view_column[]){
         RUN,
         {"benchmark", "c.benchmark", "what is compared"},
         {"base", "c.base", "the name of the base"},
         {"candidate", "c.candidate", "the name of the other"},
         {"metric", "c.metric", "the metric's name"},
         {"is_primary", "c.is_primary", "1 for the metric that the pair's verdict rests on"},
         {"unit", "c.unit", "the metric's unit"},
         {"higher_is_better", "c.higher_is_better", "1 for a throughput, 0 for a cost"},
         {"base_value", "c.base_value", "the base's figure"},
         {"candidate_value", "c.candidate_value", "that of the other"},
         {"ratio", "c.ratio", "candidate / base"},
         {"ci_low", "c.ci_low", "the lower end of the ratio's interval"},
         {"ci_high", "c.ci_high", "its upper end"},
         {"verdict", "c.verdict", "better, worse, same or inconclusive"},
         {"evidence", "c.evidence", "layouts, rounds, runs, processes or floor"},
         {"reason", "c.reason", "the evidence in words"},
         {"confidence", "c.confidence", "the level of the interval, such as 0.95"},
         {"loss_bound", "c.loss_bound", "a loss beyond this fraction is ruled out"},
         {"ignored", "ifnull(c.ignored, 0)", "1 if a gate does not judge it"},
         {0}}},
    {.name = "profiles",
     .row = "a function's part in the difference between a variant and its base, from --profile",
     .from = "stored_run r JOIN stored_profile p ON p.run = r.key"
             " JOIN stored_function f ON f.run = r.key AND f.profile = p.position"
             " AND f.list = 'functions'",
     .columns = (const struct view_column[]){
         RUN,
         {"base", "p.base", "the name of the base's benchmark"},
         {"candidate", "p.candidate", "the name of the other"},
         {"tool", "p.tool", "perf (CPU time) or valgrind (instructions)"},
         {"function", "f.name", "the function's name, or [FILE] for code without symbols"},
         {"file", "f.file", "the program or library that holds it"},
         {"base_share", "f.base_share", "its share of the base"},
         {"candidate_share", "f.candidate_share", "its share of the candidate"},
         {"change", "f.change", "its change, as a fraction of the base's whole"},
         {"ci_low", "f.ci_low", "the lower end of that change's interval"},
         {"ci_high", "f.ci_high", "its upper end"},
         {"verdict", "f.verdict", "better, worse, same or inconclusive"},
         {0}}},
    {.name = "facts",
     .row = "a fact about the machine of a run, or about the workload of a benchmark",
     .from = "(SELECT r.id, NULL AS benchmark, f.* FROM stored_run r"
             " JOIN stored_fact f ON f.fact_set IN (r.steady_facts, r.volatile_facts)"
             " UNION ALL SELECT r.id, b.name, f.* FROM " BENCHMARKS
             " JOIN stored_fact f ON f.fact_set = b.facts) r",
     .columns = (const struct view_column[]){
         RUN,
         {"benchmark", "r.benchmark", "the benchmark's name; NULL for the machine"},
         {"fact", "r.name", "its key, such as cpu.turbo"},
         {"value", "CASE r.type WHEN 'integer' THEN CAST(r.value AS INTEGER)"
          " WHEN 'real' THEN CAST(r.value AS REAL) WHEN 'bool' THEN r.value = 'true'"
          " ELSE r.value END", "a number, 0 or 1, or text (lists have commas); NULL if unknown"},
         {"class", "r.class", "hardware, settings, workload or volatile"},
         {"reason", "r.reason", "why it is unknown"},
         {0}}},
    {.name = "findings",
     .row = "a finding of a run",
     .from = "stored_run r JOIN stored_run_finding l ON l.run = r.key"
             " JOIN stored_finding f ON f.key = l.finding",
     .columns = (const struct view_column[]){
         RUN,
         {"benchmark", "f.benchmark",
          "the benchmark's name; NULL for the machine or the whole run"},
         {"rule", "f.rule", "the rule's id, such as cpu.governor"},
         {"status", "f.status", "pass, info, unknown, warn or fail"},
         {"summary", "f.summary", "what was found"},
         {"why", "f.why", "why that matters"},
         {"fix", "f.fix", "what would fix it"},
         {0}}},
    {.name = "tags",
     .row = "a tag of a run",
     .from = "stored_run r JOIN stored_tag t ON t.run = r.key",
     .columns = (const struct view_column[]){
         RUN,
         {"tag", "t.name", "its key"},
         {"value", "t.value", "its value"},
         {0}}},
    {.name = "baselines",
     .row = "a run of a baseline",
     .from = "stored_baseline",
     .columns = (const struct view_column[]){
         {"project", "project", "the baseline's project"},
         {"baseline", "name", "its name"},
         {"run", "run_id", "the run's id"},
         {"named", UTC("named_ns"), "when it was named, in ISO 8601 and UTC"},
         {0}}},
    {.name = "events",
     .row = "something that the daemon saw happen",
     .from = "stored_event",
     .columns = (const struct view_column[]){
         TIMELINE_COLUMNS,
         {"kind", "kind", "change, boot, or the daemon's start or stop"},
         {"fact", "fact", "the key of the fact that changed"},
         {"old_value", "old_value", "its value before"},
         {"new_value", "new_value", "its value after"},
         {0}}},
    {.name = "machine_samples",
     .row = "the daemon's readings over the span that ends at its time",
     .from = "stored_machine_sample",
     .columns = (const struct view_column[]){
         TIMELINE_COLUMNS,
         {"span_ns", "span_ns", "the length of the span"},
         {"load", "load", "the fraction of all CPUs' time that was busy"},
         {"frequency_khz", "frequency_khz", "the CPUs' frequency"},
         {"temperature_c", "temperature_c", "the temperature, in degrees Celsius"},
         {"steal", "steal", "the fraction of time that the hypervisor took"},
         {"pressure_cpu", "pressure_cpu", "the fraction of time that a task waited for a CPU"},
         {"pressure_memory", "pressure_memory", "the same for memory"},
         {"pressure_io", "pressure_io", "the same for input and output"},
         {"busiest", "busiest", "the busiest other processes"},
         {0}}},
    {0},
};
/* clang-format on */
