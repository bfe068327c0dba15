#include "probes/harness/unsupported.h"

#include <string.h>

enum {
    WITHIN_LINES = 5000
};

#define HYPERFINE "run it with `--export-json FILE`"
#define PERF "run it without `-x` and `-j`"
#define CRITERION "give the folder target/criterion"
#define GO "give the output of `go test -bench` itself"

static const struct {
    const char *parts[2]; /* of one line */
    const char *what, *remedy;
} outputs[] = {
    {{"Time (mean ", "[User: "}, "hyperfine's console", HYPERFINE},
    {{"Time (abs ", "[User: "}, "hyperfine's console", HYPERFINE},
    {{"command,mean,stddev,", ""}, "hyperfine's CSV", HYPERFINE},
    {{"| Command ", "| Mean ["}, "hyperfine's table", HYPERFINE},
    {{"Mean +- std dev: ", ""}, "pyperf's console", "run it with `-o FILE.json`"},
    {{"name,min,max,mean,stddev", ""},
     "pytest-benchmark's CSV",
     "run it with `--benchmark-json FILE`"},
    {{",task-clock", ",CPUs utilized"}, "perf stat's CSV", PERF},
    {{";task-clock", ";CPUs utilized"}, "perf stat's CSV", PERF},
    {{"\"counter-value\"", "\"event\""}, "perf stat's JSON", PERF},
    {{"\"point_estimate\"", ""}, "Criterion's estimates.json", CRITERION},
    {{"\"sampling_mode\"", "\"iters\""}, "one of Criterion's files", CRITERION},
    {{"sample_measured_value", "iteration_count"}, "Criterion's CSV", CRITERION},
    {{"\"reason\"", "\"benchmark-complete\""},
     "cargo-criterion's JSON",
     "run it without `--message-format`"},
    {{"\"type\": \"bench\"", "\"median\""}, "libtest's JSON", "run it without `--format json`"},
    {{"sec/op", "\u2502"}, "benchstat's table", GO},
    {{"name ", " time/op"}, "benchstat's table", GO},
    {{"Time(ns)", "CPU(ns)"},
     "Google Benchmark's early console",
     "run it with `--benchmark_format=json`"},
    {{"Req/Sec ", "\u2502"}, "autocannon's table", "run it with `--json`"},
    {{"response-time,DNS", ""}, "hey's CSV", "run it without `-o csv`"},
    {{"Percentage served,Time in ms", ""}, "ab's CSV", "give what ab prints, without `-e`"},
    {{"BenchmarkDotNet v", ""}, "BenchmarkDotNet's console", "run it with `--exporters json`"},
    {{"BenchmarkDotNet=v", ""}, "BenchmarkDotNet's console", "run it with `--exporters json`"},
    {{" hz ", " rme "}, "Vitest's console", "run it with `--outputJson FILE`"},
    {{"<BenchmarkResults ", ""}, "Catch2's XML", "run it with `--reporter console`"},
};

void unsupported_refuse(struct reading *reading)
{
    reading_rewind(reading, LINES_LOG);
    for (const char *line;
         reading->lines->number < WITHIN_LINES && (line = lines_next(reading->lines));) {
        for (size_t i = 0; reading->lines->starts && i < ARRAY_LEN(outputs); i++) {
            if (strstr(line, outputs[i].parts[0]) && strstr(line, outputs[i].parts[1]))
                reading_refuse(reading, -HARNESS_UNREADABLE, "%s is not read; %s", outputs[i].what,
                               outputs[i].remedy);
        }
    }
}
