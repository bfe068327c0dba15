#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/comparison/restoration.h"
#include "auditor/analysis/history/select.h"
#include "cli/experiment/perform.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "daemon/client.h"
#include "probes/program/secrets.h"
#include "reports/documents/result/result.h"

#define VERIFY_THRESHOLD_DEFAULT 0.05

struct verify_options {
    bool trust, absolute;
    struct gate_options gate;
    struct lock_options lock;
};

static const struct option_row verify_rows[] = {
    {.name = "trust",
     .help = "execute the commands of a run from another history, host or file",
     .parse = option_switch,
     .offset = offsetof(struct verify_options, trust)},
    {.name = "absolute",
     .help = "with several variants, judge each one's own figures instead of their ratios",
     .parse = option_switch,
     .offset = offsetof(struct verify_options, absolute)},
    {0},
};

/* Of the imported formats, only hyperfine's tells what was executed. */
static void list_arguments(const struct run *run, struct strlist *out)
{
    strlist_extend(out, &run->spec);
    if (run->kind != KIND_IMPORT || !text_equal(run->format, "hyperfine"))
        return;
    strlist_add(out, "--shell=default");
    if (run->benchmark_count && run->benchmarks[0]->metric_count)
        strlist_add_owned(out,
                          xasprintf("--runs=%zu", benchmark_primary(run->benchmarks[0])->count));
    for (size_t i = 0; i < run->benchmark_count; i++)
        strlist_add_owned(out, xasprintf("--command-name=%s", run->benchmarks[i]->name));
    /* The space keeps a name from being taken for an option. */
    for (size_t i = 0; i < run->benchmark_count; i++)
        strlist_add_owned(out, xasprintf("%s%s", run->benchmarks[i]->name[0] == '-' ? " " : "",
                                         run->benchmarks[i]->name));
}

/* NULL for one of our own. The host tells of a history that was copied, and opened with --db. */
static const char *foreign_origin(const struct run *run)
{
    return run->kind == KIND_IMPORT                   ? "a file"
           : run->foreign                             ? "another history"
           : !text_equal(run->host, host_name().text) ? "another host"
                                                      : NULL;
}

/* Each line is made printable by itself, so that a word with a newline stays one line. */
static int refuse_untrusted(const struct run *run, const struct verb *verb,
                            const struct strlist *arguments, struct error *err)
{
    AUTO_FREE char *directory = text_shell_quote(run->directory ? run->directory : ".");
    AUTO_FREE char *words = strlist_shell_line(arguments);
    AUTO_FREE char *shown_directory = text_printable(directory);
    AUTO_FREE char *shown_words = text_printable(words);

    message("to verify %.*s would be to execute:%s%s\nbenchvet %s %s", RUN_ID_SHORT, run->id,
            run->directory ? "\ncd " : "", run->directory ? shown_directory : "", verb->name,
            shown_words);
    return error_set(err, EPERM, "that run came from %s; if you trust these commands, add --trust",
                     foreign_origin(run));
}

/*
 * Parses the spec that is stored with `run`; of a format-1 run, its arguments. Refuses one that
 * came from elsewhere unless it is `trusted`, and shows what it would execute. Its secrets come
 * from the environment.
 */
static int replay_parse(const struct run *run, bool trusted, struct verb_call **out,
                        struct error *err)
{
    const struct verb *verb = run->kind == KIND_WRAP ? &verb_wrap : &verb_run;
    AUTO(strlist) struct strlist arguments = {0}, restored = {0};

    list_arguments(run, &arguments);
    if (!arguments.count)
        return error_set(err, EINVAL,
                         "%.*s does not say what was executed; measure again with `benchvet wrap "
                         "--baseline %.*s -- COMMAND`",
                         RUN_ID_SHORT, run->id, RUN_ID_SHORT, run->id);
    if (foreign_origin(run) && !trusted)
        return refuse_untrusted(run, verb, &arguments, err);

    int rc = secrets_restore_words(&arguments, &restored, err);
    if (rc < 0)
        error_prefix(err, "cannot repeat %.*s", RUN_ID_SHORT, run->id);
    else if ((rc = verb_call_parse(verb, &restored, out, err)) < 0)
        error_prefix(err, "cannot repeat %.*s with this benchvet", RUN_ID_SHORT, run->id);
    return rc;
}

/* It borrows from both. */
static struct spec replay_spec(const struct run *run, const struct verb_call *parsed)
{
    const struct experiment_options *options = (const void *)parsed->options;
    struct spec spec = perform_spec(&options->spec, run->kind == KIND_WRAP ? KIND_WRAP : KIND_RUN,
                                    &parsed->invocation, run->project);

    spec.baseline = spec.note = NULL;
    spec.no_store = false;
    /* A gate with nothing but an earlier run to judge is what `verify` itself does. */
    spec.gate.gate &= run->variant_count > 1;
    return spec;
}

/* Changes to the folder that it ran in. If that is gone, it says so and stays. */
static void replay_enter_directory(const struct run *run)
{
    AUTO(strlist) struct strlist restored = {0};

    if (!run->directory)
        return;
    secrets_restore(run->directory, &restored, NULL);

    const char *directory = restored.count ? restored.items[0] : run->directory;
    if (chdir(directory) < 0)
        message("cannot enter %s, where it ran (%s), so it is repeated here", directory,
                strerror(errno));
    else
        setenv("PWD", directory, 1);
}

static void print(const struct invocation *call, struct run *original, struct outcome *rerun,
                  const struct judgement *judgement)
{
    const bool complete = rerun->run->status == RUN_COMPLETE;
    AUTO(strlist) struct strlist lines = {0};
    SCOPED(document) document = document_new();

    restoration_list(judgement, original, rerun->run, &lines);
    if (call->json) {
        json_t *json = json_from_judgement(judgement);

        json_put(json, "remedies", json_from_strlist(&lines));
        output_json(json);
        return;
    }
    if (!complete)
        result_view(document, &(struct result){.run = rerun->run, .stored = rerun->stored},
                    VIEW_BRIEF);
    result_view(document,
                &(struct result){.runs = {&rerun->run, 1},
                                 .base = {&original, 1},
                                 .judgement = judgement,
                                 .stored = rerun->stored && complete},
                VIEW_COMPARISON);
    if (lines.count) {
        AUTO_FREE char *script = strlist_join(&lines, "\n");

        document_heading(document, "to bring the earlier conditions back");
        document_code(document, script);
    }
    output_document(call, stdout, document);
}

static int judge(const struct invocation *call, struct history *history, struct run *original,
                 struct outcome *rerun, const struct verify_options *options, struct error *err)
{
    struct criteria criteria = CRITERIA_DEFAULT;
    AUTO(judgement) struct judgement judgement = {0};

    criteria.threshold = VERIFY_THRESHOLD_DEFAULT;
    criteria.by = rerun->run->criteria.by;
    criteria.limits = rerun->run->criteria.limits;
    criteria = criteria_given(criteria, &options->gate);
    daemon_sync(history_path(history));

    int rc = judge_reproduction(history, original, rerun->run, &criteria, options->absolute,
                                &judgement, err);
    if (rc < 0)
        return rc;
    print(call, original, rerun, &judgement);
    rc = perform_status(rerun, false, err);
    return rc == EXIT_DONE || rc == EXIT_COMMAND_FAILED ? (int)output_gate(&judgement, false) : rc;
}

static int verify_main(const struct invocation *call, const void *given, struct error *err)
{
    const struct verify_options *options = given;
    SCOPED(history) history = NULL;
    SCOPED(run) original = NULL;
    SCOPED(verb_call) replay = NULL;
    int rc = gate_options_check(&options->gate, err);

    if (rc == 0)
        rc = select_open(call->db, HISTORY_WRITE, &history, err);
    if (rc == 0)
        rc = select_run(history, call->project, call->operands.words.items[0], &original, err);
    if (rc == 0)
        rc = replay_parse(original, options->trust, &replay, err);
    if (rc != 0)
        return rc;

    struct spec spec = replay_spec(original, replay);
    AUTO(pairs) struct pairs tags = {0};
    AUTO(outcome) struct outcome rerun = {0};

    pairs_extend(&tags, &original->tags);
    pairs_set(&tags, "verifies", original->id);
    spec.tags = tags;
    spec.lock = options->lock;
    spec.stdout_taken = call->json;
    spec.gate.by = options->gate.by ? options->gate.by : spec.gate.by;
    replay_enter_directory(original);
    rc = perform_with_progress(&spec, call, STYLE_AUTO, history, &rerun, err);
    if (rc == 0 && rerun.refusals.count)
        return error_set(err, EAGAIN,
                         "the audit reaches that run's --fail-on; `benchvet check` says why");
    return rc < 0 ? rc : judge(call, history, original, &rerun, options, err);
}

const struct verb verb_verify = {
    .name = "verify",
    .summary = "repeat a stored run, and say whether it reproduces",
    .usages = {"[OPTION]... RUN"},
    .description =
        "Repeats the experiment with its own options and in its own folder, stores the new run, "
        "and compares the two. Of a run with several variants it judges the conclusion: the ratio "
        "of each to its base. It lists what differs in the machine and the program since then, "
        "with the commands that would bring it back, and the smallest change that it could have "
        "seen.\n\n"
        "It exits with 0 if the result reproduces within the threshold, here 5% by default; with 1 "
        "if it is now better or worse; and with 3 if that cannot be told.",
    .examples =
        {
            {"benchvet verify last", "does the latest result hold up?"},
            {"benchvet verify --trust --threshold 10 3f9a61c2",
             "repeat a run that was merged from elsewhere"},
        },
    .groups = {{"Options", verify_rows, 0},
               {"Options", criteria_option_rows, offsetof(struct verify_options, gate)},
               {"Options", allow_option_rows, offsetof(struct verify_options, gate)},
               {"Options", lock_option_rows, offsetof(struct verify_options, lock)}},
    .options_size = sizeof(struct verify_options),
    .prints_json = true,
    .uses_history = true,
    .operands_min = 1,
    .operands_max = 1,
    .main = verify_main,
};
