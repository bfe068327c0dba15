#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "cli/output.h"
#include "core/base/parse.h"
#include "core/base/strset.h"
#include "core/base/text.h"
#include "db/lookup.h"
#include "probes/harness/harness.h"
#include "probes/program/secrets.h"

struct import_options {
    struct harness_request request;
    struct pairs tags;
    const char *note, *commit;
    int64_t time_ns;
    bool no_store;
};

static int option_time(const struct option_row *row, const char *text, void *field,
                       struct error *err)
{
    if (!parse_time(text, field))
        return error_set(err, EINVAL, "--%s takes ISO 8601, such as 2026-03-01T12:00:00Z, not '%s'",
                         row->name, text);
    return 0;
}

#define FIELD(member) offsetof(struct import_options, member)

static const struct option_row import_rows[] = {
    {.name = "format",
     .value = "NAME",
     .list_choices = harness_list_formats,
     .help = "read this format, instead of choosing by the content",
     .parse = option_text,
     .offset = FIELD(request.format)},
    {.name = "encoding",
     .value = "NAME",
     .help = "the text's encoding, if not UTF-8 or UTF-16: windows-1251",
     .parse = option_text,
     .offset = FIELD(request.encoding)},
    {.name = "commit",
     .value = "HASH",
     .help = "the commit that was measured",
     .parse = option_text,
     .offset = FIELD(commit)},
    {.name = "time",
     .value = "TIME",
     .help = "when it was measured, in ISO 8601",
     .parse = option_time,
     .offset = FIELD(time_ns)},
    {.name = "tag",
     .value = "KEY=VALUE",
     .help = "label the run; may be repeated",
     .parse = option_pair,
     .offset = FIELD(tags)},
    {.name = "note",
     .value = "TEXT",
     .help = "store a note with the run",
     .parse = option_text,
     .offset = FIELD(note)},
    {.name = "no-store",
     .help = "judge and print the results without storing them",
     .parse = option_switch,
     .offset = FIELD(no_store)},
    {0},
};

static const struct option_row plain_rows[] = {
    {.name = "name",
     .letter = 'n',
     .value = "NAME",
     .help = "name the benchmark, where the file does not (default: after the file)",
     .parse = option_text,
     .offset = FIELD(request.name)},
    {.name = "column",
     .value = "HEADING",
     .help = "the column of values, where several hold numbers and none is 'value'",
     .parse = option_text,
     .offset = FIELD(request.column)},
    {.name = "unit",
     .value = "UNIT",
     .help = "the unit of values that have none: ms, MiB, req/s (default: ns)",
     .parse = option_text,
     .offset = FIELD(request.unit)},
    {.name = "higher-is-better",
     .help = "more is better; a unit such as req/s implies it",
     .parse = option_switch,
     .offset = FIELD(request.higher_is_better)},
    {.name = "decimal",
     .value = "MARK",
     .choices = "auto|point|comma",
     .help = "the decimal mark, where 1,234 could mean either",
     .parse = option_choice,
     .offset = FIELD(request.decimal)},
    {0},
};

static int read_paths(const struct strlist *paths, const struct import_options *options,
                      struct runs *out, struct error *err)
{
    const struct harness_request *request = &options->request;

    for (size_t i = 0; i < paths->count; i++) {
        int rc = harness_read_path(paths->items[i], request, out, err);

        if (rc < 0)
            return rc;
        if ((request->name || request->column || request->unit || request->higher_is_better) &&
            !harness_is_plain(out->items[out->count - 1]->format))
            return error_set(err, EINVAL,
                             "%s is %s, which has its own names and units; leave out --name, "
                             "--column, --unit and --higher-is-better",
                             paths->items[i], out->items[out->count - 1]->format);
    }
    if (out->count > 1 && options->time_ns)
        return error_set(err, EINVAL,
                         "--time dates one run, but there are %zu; import them one by one",
                         out->count);
    return 0;
}

static void label_run(struct run *run, const char *project, const struct import_options *options)
{
    text_set(&run->project, project);
    text_set(&run->note, options->note);
    pairs_extend(&run->tags, &options->tags);
    if (options->commit)
        text_set(&run->commit, options->commit);
    if (options->time_ns)
        run->started_ns = options->time_ns;
}

/* What became of the runs that were read. */
struct outcome {
    size_t duplicates;
    struct label newest_id;
    const struct run *newest; /* NULL if it is a duplicate */
};

/* hyperfine's names are commands. In those with parameters, a value may look like a secret. */
static void find_secrets(const struct run *run)
{
    for (size_t i = 0; text_equal(run->format, "hyperfine") && i < run->benchmark_count; i++)
        if (!run->benchmarks[i]->parameters.count)
            secrets_find_in_words(&(struct strlist){&run->benchmarks[i]->name, 1});
}

/* Moves the runs that are new from `all` to `fresh`. `history` may be NULL. */
static int sort_out(struct history *history, struct runs *all, struct runs *fresh,
                    struct outcome *out, struct error *err)
{
    AUTO(strset) struct strset seen = {0};
    int64_t newest_ns = INT64_MIN;

    for (size_t i = 0; i < all->count; i++) {
        const struct run *run = all->items[i];
        const bool repeated = strset_find(&seen, run->experiment.hex, NULL);
        AUTO_FREE char *stored_id = NULL;

        int rc = history ? history_previous(history, run, &stored_id, err) : 0;
        if (rc < 0)
            return rc;
        strset_add(&seen, run->experiment.hex);
        find_secrets(run);
        if (!repeated && run->started_ns >= newest_ns) {
            newest_ns = run->started_ns;
            out->newest_id = label_printf("%s", stored_id ? stored_id : run->id);
            out->newest = stored_id ? NULL : run;
        }
        if (repeated || stored_id)
            out->duplicates++;
        else
            runs_add(fresh, TAKE(all->items[i]));
    }
    return 0;
}

static void tell(const struct runs *fresh, const struct outcome *outcome, bool stored)
{
    if (fresh->count == 0 && outcome->duplicates == 1)
        message("already imported as run %.*s; no duplicate was stored", RUN_ID_SHORT,
                outcome->newest_id.text);
    else if (outcome->duplicates)
        message("%zu of these %zu runs %s already imported; no duplicate was stored",
                outcome->duplicates, fresh->count + outcome->duplicates,
                outcome->duplicates == 1 ? "was" : "were");
    else if (fresh->count > 1)
        message("%s %zu runs; the newest follows", stored ? "imported" : "read", fresh->count);
    for (size_t i = 0; i < fresh->count; i++)
        if (fresh->items[i]->status == RUN_INTERRUPTED)
            message(
                "%s ends early: its finished results are kept, and the run is marked incomplete",
                fresh->items[i]->source);
}

static int print_newest(const struct invocation *call, struct history *history,
                        const struct outcome *outcome, struct error *err)
{
    SCOPED(run) earlier = NULL;
    const int rc = outcome->newest ? 0 : select_id(history, outcome->newest_id.text, &earlier, err);
    const struct result result = {.run = earlier ? earlier : outcome->newest,
                                  .stored = history != NULL};

    if (rc == 0 && call->json)
        output_json(json_from_run(result.run, true));
    else if (rc == 0)
        result_view(call->document, &result, VIEW_BRIEF);
    return rc;
}

static int import(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct import_options *options = parsed;
    AUTO(runs) struct runs all = {0};
    AUTO(runs) struct runs fresh = {0};
    struct outcome outcome = {0};
    SCOPED(history) history = NULL;

    int rc = read_paths(&call->operands.words, options, &all, err);
    for (size_t i = 0; i < all.count; i++)
        label_run(all.items[i], call->project, options);
    if (rc == 0 && !options->no_store)
        rc = select_open(call->db, HISTORY_WRITE, &history, err);
    if (rc == 0)
        rc = sort_out(history, &all, &fresh, &outcome, err);
    for (size_t i = 0; rc == 0 && i < fresh.count; i++)
        run_analyse(fresh.items[i]);
    if (rc == 0 && history && fresh.count)
        rc = history_store_all(history, &fresh, err);
    if (rc < 0)
        return rc;
    tell(&fresh, &outcome, history != NULL);
    return print_newest(call, history, &outcome, err);
}

const struct verb verb_import = {
    .name = "import",
    .summary = "store another tool's results",
    .usages = {"[OPTION]... PATH..."},
    .description =
        "Reads results that were measured without benchvet, judges their warmup, and stores them "
        "to be shown and compared like any run. "
        "PATH is a file, which may be gzipped, Criterion's folder, or - for standard input.\n\n"
        "The format is chosen by the content: Criterion, libtest, Google Benchmark, Go, JMH, "
        "pytest-benchmark, pyperf, hyperfine, "
        "perf stat, Catch2, BenchmarkDotNet, Vitest, wrk, hey, oha, ab or autocannon. Colours, CI "
        "timestamps and build output around the "
        "results make no difference.\n\n"
        "Plain data is one number a line, in nanoseconds, or CSV with the columns name and value, "
        "and optionally unit, process, "
        "time (ISO 8601), commit, metric and higher_is_better. Each distinct time is a run of its "
        "own.\n\n"
        "An import knows only what its file says of the date and the machine. If any input is "
        "refused, nothing is stored; "
        "what was imported before is not stored again.",
    .examples = {{"benchvet import target/criterion", "Criterion's raw samples"},
                 {"benchvet import --commit 3f2a9c1 ci.log",
                  "the benchmarks in the log of a CI job"},
                 {"benchvet import nightly.csv", "an old history, a run for each time"},
                 {"./measure | benchvet import --no-store --unit ms -",
                  "judge any series of numbers"}},
    .groups = {{"Options", import_rows, 0}, {"Plain data", plain_rows, 0}},
    .options_size = sizeof(struct import_options),
    .prints_json = true,
    .uses_history = true,
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .main = import,
};
