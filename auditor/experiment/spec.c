/* The options that fill a spec, and the words that they make of one. */
#include "auditor/experiment/spec.h"

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"

#define FIELD(name) .offset = offsetof(struct spec, name)

static int option_exits(const struct option_row *row, const char *text, void *field,
                        struct error *err)
{
    struct accepted_exits *accepted = field;
    AUTO(strlist) struct strlist codes = {0};
    uint64_t code;

    accepted->any = !text || text_equal(text, "all-non-zero");
    strlist_split(&codes, accepted->any ? "" : text, ",");
    for (size_t i = 0; i < codes.count; i++) {
        if (!parse_u64(codes.items[i], &code) || code >= STATUS_COUNT)
            return error_set(err, EINVAL, "--%s takes exit statuses such as 1,2; not '%s'",
                             row->name, text);
        accepted->listed[code] = true;
    }
    return 0;
}

static void write_exits(const struct option_row *row, const void *field, struct strlist *out)
{
    const struct accepted_exits *accepted = field;

    (void)row;
    for (int code = 0; code < STATUS_COUNT; code++)
        if (accepted->listed[code])
            strlist_add_owned(out, xasprintf("%d", code));
    if (accepted->any)
        strlist_add(out, "");
}

const struct option_row sampling_rows[] = {
    {.name = "runs",
     .letter = 'r',
     .value = "N",
     .help = "measure each variant exactly N times",
     .parse = option_positive,
     FIELD(sampling.runs)},
    {.name = "max-time",
     .value = "TIME",
     .help = "stop after this long in all (default for `run`: 5s a variant), or under --gate as "
             "soon as it is decided",
     .parse = option_duration,
     FIELD(sampling.max_time_ns)},
    {.name = "min-runs",
     .letter = 'm',
     .value = "N",
     .help = "measure at least N times (default: 10, or 2 with --max-time)",
     .parse = option_positive,
     FIELD(sampling.min_runs)},
    {.name = "max-runs",
     .letter = 'M',
     .value = "N",
     .help = "measure at most N times",
     .parse = option_positive,
     FIELD(sampling.max_runs)},
    {.name = "warmup",
     .letter = 'w',
     .value = "N",
     .help = "execute each variant N times first, after each --setup or start of a --server; `run` "
             "otherwise finds the number itself",
     .parse = option_count,
     FIELD(sampling.warmups)},
    {.name = "timeout",
     .value = "TIME",
     .help = "end an execution that takes longer, with all that it started, and fail its variant",
     .parse = option_duration,
     FIELD(sampling.timeout_ns)},
    {.name = "order",
     .value = "ORDER",
     .choices = "interleaved|sequential|together",
     .help =
         "how variants take turns; `together` runs each beside its base on one CPU, which settles "
         "far smaller changes in CPU-bound commands; `sequential` judges them as separate runs",
     .parse = option_choice,
     FIELD(sampling.order)},
    {.name = "seed",
     .value = "N",
     .help = "repeat the order of an earlier run",
     .parse = option_text,
     FIELD(sampling.seed)},
    {0},
};

const struct option_row run_sampling_rows[] = {
    {.name = "precision",
     .value = "PERCENT",
     .help = "stop once every interval is this tight (default: 0.5)",
     .parse = option_percent,
     FIELD(sampling.precision)},
    {0},
};

const struct option_row failure_rows[] = {
    {.name = "ignore-failure",
     .letter = 'i',
     .value = "LIST",
     .optional = true,
     .help = "accept any exit status, or those listed; never a crash, a timeout or a missing "
             "program",
     .parse = option_exits,
     .write = write_exits,
     FIELD(accepted)},
    {0},
};

const struct option_row run_command_rows[] = {
    {.name = "input",
     .value = "FILE",
     .help = "the commands' stdin: a file, or null (the default)",
     .parse = option_text,
     FIELD(input)},
    {.name = "output",
     .value = "WHERE",
     .help = "their stdout: null (the default), pipe, inherit or a file; once, or once a command",
     .parse = option_list,
     FIELD(plan.outputs)},
    {.name = "show-output",
     .help = "show what commands and hooks print",
     .parse = option_switch,
     FIELD(show_output)},
    {.name = "keep-strays",
     .help = "do not end processes that a command leaves running",
     .parse = option_switch,
     FIELD(keep_strays)},
    {0},
};

const struct option_row wrap_harness_rows[] = {
    {.name = "drive",
     .value = "HARNESS",
     .list_choices = harness_list_drivers,
     .help = "run each benchmark briefly, in a process of its own and in shuffled order, and "
             "revisions together where that is sound: go, criterion, pytest or gbench",
     .parse = option_text,
     FIELD(drive)},
    {.name = "results",
     .value = "FILE",
     .help = "read this file or folder, which the harness writes, instead of its output",
     .parse = option_text,
     FIELD(results)},
    {.name = "format",
     .value = "NAME",
     .list_choices = harness_list_formats,
     .help = "the harness's format, where its content does not tell",
     .parse = option_text,
     FIELD(format)},
    {.name = "encoding",
     .value = "NAME",
     .help = "the encoding of the results, if not UTF-8: windows-1251",
     .parse = option_text,
     FIELD(encoding)},
    {.name = "column",
     .value = "HEADING",
     .help = "the results are a table, with the values in this column",
     .parse = option_text,
     FIELD(column)},
    {0},
};

const struct option_row server_rows[] = {
    {.name = "server",
     .value = "COMMAND",
     .help = "start this for each execution, and measure its memory and CPU time; once, or once a "
             "command; several with one command are a variant each",
     .parse = option_list,
     FIELD(plan.servers)},
    {.name = "port",
     .value = "N",
     .help = "the TCP port that it must listen on, within --timeout or else 30s",
     .parse = option_positive,
     FIELD(port)},
    {.name = "server-cpus",
     .value = "LIST",
     .help = "run the server on these CPUs, and the command on the others",
     .parse = option_cpus,
     FIELD(server_cpus)},
    {0},
};

const struct option_row variant_rows[] = {
    {.name = "command-name",
     .letter = 'n',
     .value = "NAME",
     .help = "name the commands, in order; repeatable",
     .parse = option_list,
     FIELD(plan.names)},
    {.name = "reference",
     .value = "COMMAND",
     .help = "one more command, to compare all with (default: the first)",
     .parse = option_text,
     FIELD(plan.reference)},
    {.name = "reference-name",
     .value = "NAME",
     .help = "name that command",
     .parse = option_text,
     FIELD(plan.reference_name)},
    {.name = "parameter-list",
     .letter = 'L',
     .value = "VAR LIST",
     .help = "a variant for each value in a,b,c, which replaces {VAR} in commands, names and "
             "hooks; repeatable, for every combination",
     .parse = option_list,
     FIELD(plan.lists)},
    {.name = "parameter-scan",
     .letter = 'P',
     .value = "VAR MIN MAX",
     .help = "the same for the numbers from MIN to MAX",
     .parse = option_list,
     FIELD(plan.scans)},
    {.name = "parameter-step-size",
     .letter = 'D',
     .value = "STEP",
     .help = "the step of that scan (default: 1)",
     .parse = option_text,
     FIELD(plan.scan_step)},
    {.name = "allocator",
     .value = "LIST",
     .help = "a variant for each of glibc, jemalloc, mimalloc, tcmalloc or a library's path",
     .parse = option_words,
     FIELD(plan.allocators)},
    {.name = "env",
     .value = "NAME=VALUE",
     .help = "set variables, parted by spaces, for the commands and their hooks; once, or once a "
             "command",
     .parse = option_list,
     FIELD(plan.environments)},
    {.name = "shell",
     .letter = 'S',
     .value = "SHELL",
     .help = "always use this shell; `default` is sh, and `none` is -N (default: sh, if a command "
             "has shell syntax)",
     .parse = option_text,
     FIELD(plan.shell)},
    {.name = "no-shell",
     .letter = 'N',
     .help = "execute the commands directly, whatever they contain",
     .parse = option_switch,
     FIELD(plan.no_shell)},
    {0},
};

const struct option_row revision_rows[] = {
    {.name = "revisions",
     .value = "LIST",
     .help = "a variant for each git revision, as in main,. where . is the working tree with its "
             "edits; A...B is their merge base and B, and NAME=REVISION names one",
     .parse = option_words,
     FIELD(plan.revisions)},
    {0},
};

const struct option_row build_rows[] = {
    {.name = "build",
     .value = "COMMAND",
     .help =
         "run this first, at the top of each revision's checkout, and cache the result; without "
         "--revisions, at the top of this one",
     .parse = option_text,
     FIELD(build)},
    {.name = "layouts",
     .value = "N",
     .help = "link each revision's build in at most N layouts, in sets of four, so that the place "
             "of its code does not decide; 1 is the build as it is (default: as many as are worth "
             "their time)",
     .parse = option_positive,
     FIELD(layouts)},
    {.name = "directory",
     .value = "DIR",
     .help = "where commands and hooks run (default: this folder, in each checkout); in these, "
             "{tree} is the checkout's top, and {here} this folder itself",
     .parse = option_text,
     FIELD(directory)},
    {0},
};

const struct option_row hook_rows[] = {
    {.name = "setup",
     .letter = 's',
     .value = "COMMAND",
     .help =
         "run this before a variant's executions; like each hook, give it once, or once a command",
     .parse = option_list,
     FIELD(plan.hooks[HOOK_SETUP])},
    {.name = "prepare",
     .letter = 'p',
     .value = "COMMAND",
     .help = "run this before each execution",
     .parse = option_list,
     FIELD(plan.hooks[HOOK_PREPARE])},
    {.name = "conclude",
     .letter = 'C',
     .value = "COMMAND",
     .help = "run this after each execution",
     .parse = option_list,
     FIELD(plan.hooks[HOOK_CONCLUDE])},
    {.name = "cleanup",
     .letter = 'c',
     .value = "COMMAND",
     .help = "run this after a variant's executions, also after a failure or Ctrl-C",
     .parse = option_list,
     FIELD(plan.hooks[HOOK_CLEANUP])},
    {0},
};

const struct option_row measure_rows[] = {
    {.name = "metric",
     .value = "SPEC",
     .help = "NAME[:UNIT[:higher]]=REGEX takes a number that the command prints; repeatable, and "
             "the first decides the verdict",
     .parse = option_list,
     FIELD(metrics)},
    {.name = "counters",
     .value = "LIST",
     .help = "count these events, `default` or `none`; `benchvet counters` lists them",
     .parse = option_words,
     FIELD(counters)},
    {.name = "count-allocations",
     .help = "count heap allocations, in one more execution that is not timed",
     .parse = option_switch,
     FIELD(count_allocations)},
    {.name = "count-instructions",
     .help = "count instructions under Valgrind, in a few more executions that are not timed; "
             "--by instructions implies it, unless --counters supplies them",
     .parse = option_switch,
     FIELD(count_instructions)},
    {.name = "profile",
     .help = "find the functions that account for each variant's difference from the base, in "
             "more rounds under perf or Valgrind",
     .parse = option_switch,
     FIELD(profile)},
    {0},
};

const struct option_row condition_rows[] = {
    {.name = "aslr",
     .value = "STATE",
     .choices = "on|off",
     .help = "off starts the commands without address randomisation",
     .parse = option_choice,
     FIELD(aslr)},
    {.name = "tune",
     .help = "tune the machine for this run only, through sudo",
     .parse = option_switch,
     FIELD(tune)},
    {.name = "shield",
     .help = "with --tune and --cpus: keep all other tasks off those CPUs",
     .parse = option_switch,
     FIELD(shield)},
    {.name = "vary",
     .value = "NAME=A,B",
     .help =
         "a variant for each value of a condition: cpus (each a CPU or a range); aslr, thp, ssbd, "
         "stibp (on, off); and with --tune turbo, smt, governor; repeatable, for every combination",
     .parse = option_list,
     FIELD(plan.conditions)},
    {0},
};

const struct option_row baseline_rows[] = {
    {.name = "baseline",
     .value = "RUN",
     .help = "also compare with this stored run or baseline; --gate then judges that",
     .parse = option_text,
     FIELD(baseline)},
    {0},
};

const struct option_row keeping_rows[] = {
    {.name = "tag",
     .value = "KEY=VALUE",
     .help = "tag the run; repeatable",
     .parse = option_pair,
     FIELD(tags)},
    {.name = "note",
     .value = "TEXT",
     .help = "store a note with it",
     .parse = option_text,
     FIELD(note)},
    {.name = "no-store",
     .help = "keep it out of the history",
     .parse = option_switch,
     FIELD(no_store)},
    {0},
};

const struct option_group *spec_groups(enum run_kind kind)
{
    static const struct option_group run[] = {SPEC_RUN_GROUPS, {0}};
    static const struct option_group wrap[] = {SPEC_WRAP_GROUPS, {0}};

    return kind == KIND_WRAP ? wrap : run;
}

void spec_write(const struct spec *spec, struct strlist *out)
{
    static const struct spec defaults = SPEC_DEFAULTS;

    options_write(spec_groups(spec->kind), spec, &defaults, out);
    strlist_extend(out, &spec->commands.words);
    if (spec->commands.program.count)
        strlist_add(out, "--");
    strlist_extend(out, &spec->commands.program);
}
