#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "cli/output.h"
#include "daemon/client.h"
#include "db/timeline.h"

struct show_options {
    bool brief;
    bool facts;
    const char *across;
};

static const struct option_row show_rows[] = {
    {.name = "brief",
     .help = "print only what was printed when the run ended",
     .parse = option_switch,
     .offset = offsetof(struct show_options, brief)},
    {.name = "facts",
     .help = "add every recorded fact of the machine and the programs",
     .parse = option_switch,
     .offset = offsetof(struct show_options, facts)},
    {.name = "across",
     .value = "AXIS",
     .help = "rank and compare a run's benchmarks along this axis, as with `run --across`",
     .parse = option_text,
     .offset = offsetof(struct show_options, across)},
    {0},
};

static int show(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct show_options *options = parsed;
    const struct strlist *words = &call->operands.words;
    AUTO(events) struct events events = {0};
    SCOPED(run) run = NULL;

    if (options->brief && options->facts)
        return error_set(err, EINVAL, "--brief leaves the facts out; give only one of the two");

    daemon_sync(call->db);

    int rc = select_run(call->history, call->project, words->count ? words->items[0] : "last", &run,
                        err);
    if (rc == 0 && options->across)
        rc = run_judge_again(run, &(struct gate_options){.across = options->across}, err);
    if (rc == 0)
        rc = timeline_events_during(call->history, run, &events, err);
    if (rc < 0)
        return rc;

    if (call->json) {
        json_t *document = json_from_run(run, true);

        json_put(document, "events", json_from_events(&events));
        output_json(document);
    } else {
        result_view(call->document,
                    &(struct result){.run = run, .events = events, .facts = options->facts},
                    options->brief ? VIEW_BRIEF : VIEW_FULL);
    }
    return EXIT_DONE;
}

const struct verb verb_show = {
    .name = "show",
    .summary = "show a stored run",
    .usages = {"[OPTION]... [RUN]"},
    .description =
        "Shows a stored run in full: every metric of its benchmarks, the verdicts on its variants, "
        "its findings, what the daemon saw while it ran, and what it was measured on.\n\n"
        "RUN is an id or the start of one, `last` (the default), `last~N` or a baseline's name. "
        "RUN:BENCHMARK picks one benchmark.",
    .examples = {{"benchvet show", "the latest run of this project"},
                 {"benchvet show last~1:parse", "one benchmark of the run before it"},
                 {"benchvet show --json main", "the baseline `main`, with its raw samples"}},
    .groups = {{"Options", show_rows, 0}},
    .options_size = sizeof(struct show_options),
    .prints_json = true,
    .uses_history = true,
    .reads_history = true,
    .operands_max = 1,
    .main = show,
};
