#include "cli/experiment/perform.h"

static int run_main(const struct invocation *call, const void *options, struct error *err)
{
    return perform_experiment(KIND_RUN, call, options, err);
}

const struct verb verb_run = {
    .name = "run",
    .summary = "time commands fairly, and store the result",
    .usages = {"[OPTION]... 'COMMAND'...", "[OPTION]... -- PROGRAM [ARG]..."},
    .description =
        "Audits the machine, times the commands, compares each with the first, and stores the "
        "result with its conditions. It takes hyperfine's options and writes its export files.\n\n"
        "The commands take turns in random order, so that drift cannot pick the winner. Without "
        "--runs and --warmup, sampling goes on until the times have settled and the interval is "
        "tight, or the time is up. A command is split into words and executed directly; if any has "
        "shell syntax, all go through the shell.\n\n"
        "It exits with 4 if a command failed; the others are still measured. Under --gate it exits "
        "with 1 if a command is worse than the first, and with 3 if that cannot be told.",
    .examples =
        {
            {"benchvet run 'gzip -k -f data' 'zstd -q -f data'",
             "which is faster, and by how much?"},
            {"benchvet run --revisions main,. --build make 'build/app {here}/big.json'",
             "did my edits help?"},
            {"benchvet run -L jobs 1,2,4 -p 'make clean' 'make -j{jobs}'",
             "a variant for each value, with a clean tree before each sample"},
            {"benchvet run --gate --threshold 2 ./old ./new",
             "fail a CI job if ./new is over 2% slower"},
            {"benchvet run --allocator glibc,jemalloc --count-allocations ./app",
             "the same program under two allocators"},
            {"benchvet run --cpus 3 --counters default -- ./app --size 100",
             "on one CPU, with cycles, instructions, cache and branch misses"},
        },
    .groups = {SPEC_RUN_GROUPS,
               SPEC_OCCASION_GROUPS,
               {"Display", display_rows, 0},
               {"Display", run_display_rows, 0},
               {"Export", run_export_rows, 0}},
    .options_size = sizeof(struct experiment_options),
    .defaults = &experiment_defaults,
    .prints_json = true,
    .uses_history = true,
    .takes_program = true,
    .operands_max = SIZE_MAX,
    .main = run_main,
};
