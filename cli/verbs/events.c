#include "auditor/analysis/history/select.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "daemon/client.h"
#include "reports/documents/machine/events_view.h"

struct events_options {
    bool samples;
    int64_t limit;
    struct timeline_filter filter;
};

#define FIELD(name) offsetof(struct events_options, name)

static const struct option_row rows[] = {
    {.name = "since",
     .value = "WHEN",
     .parse = option_moment,
     .offset = FIELD(filter.since_ns),
     .help = "from this date, or from so long ago: 2026-03-01, 2h"},
    {.name = "until",
     .value = "WHEN",
     .parse = option_moment_end,
     .offset = FIELD(filter.until_ns),
     .help = "up to this date, or up to so long ago"},
    {.name = "fact",
     .value = "KEY",
     .parse = option_text,
     .offset = FIELD(filter.fact),
     .help = "only changes of this fact, or of the facts under it: cpu.turbo, mitigation"},
    {.name = "host",
     .value = "NAME",
     .parse = option_text,
     .offset = FIELD(filter.host),
     .help = "only this machine's"},
    {.name = "limit",
     .letter = 'n',
     .value = "N",
     .parse = option_count,
     .offset = FIELD(limit),
     .help = "only the newest N (default 50; 0 for all)"},
    {.name = "samples",
     .parse = option_switch,
     .offset = FIELD(samples),
     .help = "list the samples of load, clock, temperature and pressure instead"},
    {0},
};

static const char *why_empty(const struct timeline_filter *filter, const char *history)
{
    if (filter->fact || filter->host || filter->since_ns || filter->until_ns)
        return " match";
    return daemon_is_running(history) ? " yet" : "; `benchvet daemon start` records them";
}

static int list(const struct invocation *call, const struct events_options *options,
                struct error *err)
{
    const char *name = options->samples ? "samples" : "events";
    struct timeline_filter filter = options->filter;
    AUTO(events) struct events events = {0};
    AUTO(machine_samples) struct machine_samples samples = {0};
    SCOPED(history) history = NULL;
    SCOPED(document) document = document_new();
    int rc = select_open(call->db, HISTORY_READ, &history, err);

    filter.limit = (size_t)options->limit;
    if (rc == 0)
        rc = options->samples ? timeline_samples(history, &filter, &samples, err)
                              : timeline_events(history, &filter, &events, err);
    if (rc < 0)
        return rc;
    if (call->json) {
        json_put(call->reply, name,
                 options->samples ? json_from_machine_samples(&samples)
                                  : json_from_events(&events));
        return 0;
    }
    if (events.count || samples.count)
        timeline_view(document, &events, &samples, false);
    else
        document_line(document, TONE_PLAIN, "no %s%s", name, why_empty(&filter, call->db));
    if (filter.limit && samples.count + events.count == filter.limit)
        document_paragraph(document, TONE_DIM, "the newest %zu; `--limit 0` lists all",
                           filter.limit);
    output_document(call, stdout, document);
    return 0;
}

static int events_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct events_options *options = raw;

    if (options->samples && options->filter.fact)
        return error_set(err, EINVAL, "--fact chooses among events, so not with --samples");

    const size_t waiting = daemon_sync(call->db);
    const int rc = list(call, options, err);
    if (rc == 0 && waiting)
        message(
            "the daemon has not stored %zu newer event%s yet; `benchvet daemon status` says why",
            waiting, text_plural(waiting));
    return rc;
}

const struct verb verb_events = {
    .name = "events",
    .summary = "list what the daemon saw change",
    .usages = {"[OPTION]..."},
    .description =
        "Lists the timeline that `benchvet daemon` keeps in the history, oldest first: each change "
        "of a setting, each restart of the machine, and when the daemon started and stopped. What "
        "changed while no daemon ran is dated at the next one's start.",
    .examples = {{"benchvet events --since 1d", "what changed in the last day"},
                 {"benchvet events --fact cpu.turbo", "when turbo was switched"},
                 {"benchvet events --samples --since 1h",
                  "how busy the machine was, and with what"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(struct events_options),
    .defaults = &(const struct events_options){.limit = 50},
    .prints_json = true,
    .uses_history = true,
    .main = events_main,
};
