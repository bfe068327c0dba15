#include "auditor/rules/run.h"

#include "core/base/text.h"
#include "core/model/fact_diff.h"

/* Up to here the median is all but untouched, and a comparison by ranks is too. */
#define DISTURBED_SHARE_WARN 0.2

const struct rule rules_run[] = {
    {.id = "run.settings_changed",
     .title = "settings that changed during the run",
     .why =
         "The machine is audited before and after the samples. If a setting differs, the samples "
         "were taken under two sets of conditions, and the stored fingerprint fits only some.",
     .reads = "the hardware and settings facts of both audits",
     .fix = "find what changed it (`benchvet events`, if the daemon runs), and measure again"},
    {.id = "run.disturbed",
     .title = "samples that waited for a CPU",
     .why =
         "Time in the run queue counts as wall time although the command did nothing. A sample is "
         "marked when its main thread waited over 0.2 ms and over 5% of its time, and the run is "
         "flagged when over a fifth are. Marked samples still count. A command with more busy "
         "threads than CPUs waits for itself.",
     .reads = "/proc/PID/schedstat of each sample",
     .fix = "stop the other work, or move to a free CPU with --cpus"},
    {.id = "run.suspended",
     .title = "a run that was suspended",
     .why = "The clock goes on while a job is stopped, as by Ctrl-Z. The pause is in that "
            "execution's time, which spoils the mean and the maximum, and the median of a few.",
     .reads = "SIGCONT during an execution",
     .fix = "measure again; Ctrl-C ends a run early and keeps its samples"},
    {.id = "run.stray_process",
     .title = "processes left running",
     .why = "The clock stops when the command exits. Work that it leaves behind is not timed, and "
            "competes with the later samples. `run` ends such processes; `wrap` and --keep-strays "
            "leave them, as build tools keep servers.",
     .reads = "the launcher's remaining descendants after each execution",
     .fix = "have the command wait for its children, or start servers from --setup"},
    {.id = "run.shell",
     .title = "commands and the shell",
     .why =
         "A command is executed directly unless one of them has shell syntax. Then all go through "
         "the shell, whose start-up is in every time and draws ratios towards 1. Under -N no "
         "shell reads that syntax, and the program gets it as arguments.",
     .reads = "the commands",
     .fix = "leave out -N, or quote what the program should get as it is"},
    {.id = "run.exit_status",
     .title = "ignored exit statuses",
     .why =
         "--ignore-failure times a command whatever it exits with. One that gives up early looks "
         "fast, and one whose status varies did not do the same work each time.",
     .reads = "the exit status of each execution",
     .fix = "check what the command does, with --show-output"},
    {.id = "run.blocks",
     .title = "repeated setup",
     .why = "Variants with different --setup or --cleanup, or that vary a setting of the whole "
            "machine, cannot take turns sample by sample. They "
            "run in shuffled blocks instead, and a block counts as one observation.",
     .reads = "--setup and --cleanup of each variant",
     .fix =
         "build each variant to a path of its own, or in --build, so that they can be interleaved"},
    {.id = "run.same_program",
     .title = "revisions with the same code",
     .why =
         "If two revisions use identical files of their checkouts, as after a change to the "
         "documentation, a difference between them is noise, unless a program can notice the other "
         "files, such as a new one. Debug information, build ids and the checkout's own path are "
         "left out of the comparison.",
     .reads = "the files of each checkout that the executions used",
     .fix = "if they should differ, check that --build builds what the command runs"},
    {.id = "run.one_layout",
     .title = "builds whose code could not be moved",
     .why = "Where the linker puts the code can change a time by several percent, so each build is "
            "linked again in several layouts. Without them, a small difference between two native "
            "programs is only about those two files.",
     .reads = "the links that --build made, and the files of each checkout that the first "
              "execution used",
     .fix = "have --build link the program inside its checkout; Go's linker needs -randlayout"},
    {.id = "run.foreign_code",
     .title = "code of another revision",
     .why =
         "A side that runs a file of your working tree, an installed copy, or what another "
         "revision's build left, says nothing about its own revision, and its comparison gets no "
         "verdict. It is only a warning where that cannot be told: the command could not be "
         "watched fully, or may have left the work to a process that it did not start.",
     .reads = "the files that the build and the first execution opened and executed",
     .fix = "see for yourself that the command runs what is in its checkout, {tree}"},
    {.id = "run.output_differs",
     .title = "revisions that print different things",
     .why = "A revision that does less of the work, or gives up with status 0, looks fast. It is "
            "flagged when the base prints the same twice and the revision something else, or when "
            "only the revision writes to stderr. Beyond 16 MiB, only the length is compared.",
     .reads = "the output of warmup or of up to two untimed executions of each revision, under "
              "`run` without --metric",
     .fix = "check that both do the same work, with --show-output"},
    {.id = "run.cleanup",
     .title = "a failed cleanup",
     .why = "What --setup made or started may still be there, and affect what is measured next.",
     .reads = "the exit status of --cleanup",
     .fix = "see its output with --show-output, and clean up by hand"},
    {.id = "run.unrecognised",
     .title = "output of no known harness",
     .why = "`wrap` stores the numbers of the harnesses that it can read. Of any other command it "
            "knows only the wall time, which includes building and starting up.",
     .reads = "the command's output",
     .fix = "name a number with --metric, or a results file with --results"},
    {0},
};

void run_judge_settings(const struct facts *before, const struct facts *after, struct findings *out)
{
    AUTO(fact_diff) struct fact_diff diff = {0};
    AUTO(strbuf) struct strbuf changes = {0};

    fact_diff_add(&diff, before, after, NULL);
    for (size_t i = 0; i < diff.count; i++) {
        AUTO_FREE char *change = fact_change_describe(&diff.items[i]);

        strbuf_item(&changes, "; ", "%s", change);
    }
    if (diff.count)
        rule_report("run.settings_changed", FINDING_WARN, NULL, out, "changed during the run: %s",
                    changes.data);
}

void run_judge_exits(const struct benchmark *benchmark, struct findings *out)
{
    size_t nonzero = 0, differing = 0;
    int code = 0;

    for (size_t i = 0; i < benchmark->execution_count; i++) {
        const int exit_code = benchmark->executions[i].exit_code;

        nonzero += exit_code != 0;
        differing += exit_code != benchmark->executions[0].exit_code;
        code = exit_code ? exit_code : code;
    }
    if (nonzero && !benchmark->failed)
        rule_report("run.exit_status", differing ? FINDING_WARN : FINDING_INFO, benchmark->name,
                    out, "%zu of %zu executions exited with a status such as %d", nonzero,
                    benchmark->execution_count, code);
}

void run_judge_disturbance(const struct benchmark *benchmark, struct findings *out)
{
    const struct metric *wall = benchmark_find_metric(benchmark, METRIC_WALL);
    size_t measured = 0, disturbed = 0;

    for (size_t i = 0; wall && i < wall->count; i++) {
        measured += sample_is_measured(&wall->samples[i]);
        disturbed +=
            sample_is_measured(&wall->samples[i]) && wall->samples[i].flags & SAMPLE_DISTURBED;
    }
    if (disturbed)
        rule_report("run.disturbed",
                    disturbed > DISTURBED_SHARE_WARN * measured ? FINDING_WARN : FINDING_INFO,
                    benchmark->name, out, "%zu of %zu sample%s waited for a CPU", disturbed,
                    measured, text_plural(measured));
}
