#include "cli/experiment/perform.h"

#include <stdio.h>

#include "auditor/analysis/history/select.h"
#include "auditor/experiment/process/interrupt.h"
#include "cli/experiment/progress.h"
#include "cli/output.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "daemon/client.h"
#include "reports/documents/result/result.h"

struct spec perform_spec(const struct spec *given, enum run_kind kind,
                         const struct invocation *call, const char *project)
{
    struct spec spec = *given;

    spec.kind = kind;
    spec.commands = call->operands;
    spec.arguments = call->arguments;
    spec.project = project;
    spec.stdout_taken = call->json;
    return spec;
}

int perform_with_progress(const struct spec *spec, const struct invocation *call,
                          enum style_choice style, struct history *history, struct outcome *out,
                          struct error *err)
{
    AUTO(progress_bar)
    struct progress_bar bar = progress_bar_for(spec, call, style);
    const struct observer observer = progress_observer(&bar);

    /* So that a comparison with an earlier run can say when a fact changed. */
    if (history && (spec->baseline || spec->kind == KIND_WRAP))
        daemon_sync(history_path(history));
    return experiment_perform(spec, &observer, history, out, err);
}

int perform_status(const struct outcome *outcome, bool passes_status, struct error *err)
{
    if (outcome->error_rc && !interrupt_signal())
        return error_set(err, -outcome->error_rc, "%s", outcome->error.message);
    if (outcome->error_rc)
        message("%s", outcome->error.message);
    if (interrupt_signal())
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (outcome->refusals.count) {
        message("nothing was started, as the audit reached --fail-on");
        return EXIT_NEGATIVE;
    }
    if (outcome->run->status != RUN_FAILED)
        return EXIT_DONE;
    if (!passes_status)
        return EXIT_COMMAND_FAILED;
    return outcome->command_status ? outcome->command_status : EXIT_WRAPPER_ERROR;
}

void perform_show(const struct invocation *call, enum style_choice style, FILE *stream,
                  const struct document *document)
{
    struct invocation styled = *call;

    if (styled.color == COLOR_CHOICE_AUTO && style != STYLE_AUTO)
        styled.color =
            style == STYLE_FULL || style == STYLE_COLOR ? COLOR_CHOICE_ALWAYS : COLOR_CHOICE_NEVER;
    output_document(&styled, stream, document);
}

static bool exports_use_stdout(const struct experiment_options *options)
{
    return text_index("-", options->exports, EXPORT_FORMAT_COUNT) >= 0;
}

/* Before measuring: fails if one could not be written. Changes nothing. */
static int exports_check(const struct invocation *call, const struct experiment_options *options,
                         struct error *err)
{
    const char *const *paths = options->exports;
    int rc = 0;

    if (call->json && exports_use_stdout(options))
        return error_set(err, EINVAL, "--json fills stdout; export to a file instead of -");
    for (size_t i = 0; rc == 0 && i < EXPORT_FORMAT_COUNT; i++)
        if (paths[i] && file_is_same(call->db, paths[i]))
            rc = error_set(err, EINVAL, "%s is the history; export to another file", paths[i]);
        else if (paths[i])
            rc = file_check_writable(paths[i], err);
    return rc;
}

/* Tries them all. After what looks like a typo it leaves the old files as they are. */
static int exports_write(const struct experiment_options *options, const struct outcome *outcome,
                         struct error *err)
{
    const struct export_options how = {.time_unit_ns = options->time_unit_ns,
                                       .fastest_first = options->sort == SORT_MEAN_TIME};
    int rc = 0;

    for (enum export_format format = 0; format < EXPORT_FORMAT_COUNT; format++) {
        const char *path = options->exports[format];
        AUTO(strbuf) struct strbuf text = {0};

        if (!path)
            continue;
        if (outcome->program_missing ||
            !hyperfine_export(format, outcome->run, &outcome->given_names, &how, &text)) {
            message("%s is not written, as %s", path,
                    outcome->program_missing ? "a program is missing" : "nothing was measured");
            continue;
        }

        const int written = file_replace(path, text.data, text.length, err);
        rc = written < 0 ? written : rc;
    }
    return rc;
}

static void print_text(const struct invocation *call, const struct experiment_options *options,
                       const struct outcome *outcome)
{
    const bool wraps = outcome->run->kind == KIND_WRAP;
    const struct result result = {.run = outcome->run,
                                  .base = outcome->earlier,
                                  .stored = outcome->stored,
                                  .time_unit_ns = options->time_unit_ns,
                                  .shown = options->shown.items,
                                  .shown_count = options->shown.count,
                                  .best_first = options->sort == SORT_MEAN_TIME};
    SCOPED(document) document = document_new();

    for (size_t i = 0; i < outcome->refusals.count; i++)
        document_finding(document, &outcome->refusals.items[i], DETAIL_FIX);
    if (!outcome->refusals.count)
        result_view(document, &result, VIEW_BRIEF);
    if (wraps)
        fputc('\n', stderr);
    perform_show(call, options->style, wraps || exports_use_stdout(options) ? stderr : stdout,
                 document);
}

int perform_experiment(enum run_kind kind, const struct invocation *call,
                       const struct experiment_options *options, struct error *err)
{
    AUTO(strlist) struct strlist counters = {0};
    struct spec spec = perform_spec(&options->spec, kind, call, call->project);
    SCOPED(history) history = NULL;
    AUTO(outcome) struct outcome outcome = {0};

    chosen_metrics_apply(&options->shown, &spec, &counters);

    int rc = spec_check(&spec, NULL, err);
    if (rc == 0)
        rc = exports_check(call, options, err);
    if (rc == 0 && (!spec.no_store || spec.baseline || (kind == KIND_WRAP && spec.gate.gate)))
        rc = select_open(call->db, spec.no_store ? HISTORY_READ : HISTORY_WRITE, &history, err);
    if (rc == 0)
        rc = perform_with_progress(&spec, call, options->style, history, &outcome, err);
    if (rc != 0)
        return rc;

    /* From here on, whatever goes wrong, the result is shown and exported. */
    if (call->json)
        output_json(json_from_run(outcome.run, true));
    else if (options->style != STYLE_NONE)
        print_text(call, options, &outcome);
    if (kind == KIND_RUN && (rc = exports_write(options, &outcome, err)) < 0) {
        if (outcome.error_rc)
            message("%s", outcome.error.message);
        return rc;
    }
    rc = perform_status(&outcome, kind == KIND_WRAP, err);
    return rc == EXIT_DONE ? (int)output_gate(run_judgement(outcome.run), true) : rc;
}
