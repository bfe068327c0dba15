#include "cli/experiment/perform.h"

static int wrap_main(const struct invocation *call, const void *options, struct error *err)
{
    return perform_experiment(KIND_WRAP, call, options, err);
}

const struct verb verb_wrap = {
    .name = "wrap",
    .summary = "run a benchmark harness, and store its own numbers",
    .usages = {"[OPTION]... -- PROGRAM [ARG]...", "[OPTION]... 'COMMAND'..."},
    .description =
        "Audits the machine, runs the command once with its input and output passed through, "
        "recognises the harness, and stores every benchmark that it reported. Then it says on "
        "stderr what disturbed the run, and how it compares with the previous run of the same "
        "command. A command of no known harness is stored by its wall time.\n\n"
        "Iterations of one process share its luck, so a verdict needs several processes: --runs "
        "or --max-time repeats the command, and several commands take turns. Under --gate, "
        "{filter} in a command selects the benchmarks that are still undecided.\n\n"
        "A failing command's exit status is passed on. benchvet's own are 124 for --timeout, 125 "
        "for its own errors, 126 and 127 for a command that cannot be started, and under --gate 1 "
        "for worse and 3 for no verdict.",
    .examples =
        {
            {"benchvet wrap -- cargo bench",
             "keep Criterion's samples, and compare with last time"},
            {"benchvet wrap -r 10 './old.test -test.bench=.' './new.test -test.bench=.'",
             "two builds, ten processes each, compared benchmark by benchmark"},
            {"benchvet wrap --results out.json -- pytest --benchmark-json out.json",
             "read the file that the harness writes"},
            {"benchvet wrap -r 5 --baseline main --gate -- go test -bench .",
             "on a steady machine, fail if a benchmark is worse than in the baseline"},
            {"benchvet wrap -r 5 --server 'node app.js' --server ./app --port 8080 -- wrk "
             "--latency http://127.0.0.1:8080",
             "two servers under one load, with their memory and CPU time"},
            {"benchvet wrap --metric 'rate:req/s:higher=served ([0-9.]+)' -- ./load-test",
             "keep a number of your own"},
        },
    .groups = {SPEC_WRAP_GROUPS, SPEC_OCCASION_GROUPS, {"Display", display_rows, 0}},
    .options_size = sizeof(struct experiment_options),
    .defaults = &experiment_defaults,
    .prints_json = true,
    .uses_history = true,
    .takes_program = true,
    .passes_status = true,
    .operands_max = SIZE_MAX,
    .main = wrap_main,
};
