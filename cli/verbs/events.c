#include "cli/message.h"
#include "cli/options/option_moment.h"
#include "cli/output.h"
#include "cli/session.h"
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

/* Only one of the lists is filled. */
struct listing {
    const char *name;
    struct events events;
    struct machine_samples samples;
};

static void listing_clear(struct listing *listing)
{
    events_clear(&listing->events);
    machine_samples_clear(&listing->samples);
}

static void print_text(const struct invocation *call, const struct listing *listing,
                       const struct timeline_filter *filter, const char *history)
{
    SCOPED(document) document = document_new();

    if (listing->samples.count)
        machine_samples_view(document, &listing->samples);
    else if (listing->events.count)
        events_view(document, &listing->events);
    else if (filter->fact || filter->host || filter->since_ns || filter->until_ns)
        document_line(document, TONE_PLAIN, "no %s match", listing->name);
    else if (daemon_is_running(history))
        document_line(document, TONE_PLAIN, "no %s yet", listing->name);
    else
        document_line(document, TONE_PLAIN, "no %s; `benchvet daemon start` records them",
                      listing->name);
    if (filter->limit && listing->samples.count + listing->events.count == filter->limit)
        document_paragraph(document, TONE_DIM, "the newest %zu; `--limit 0` lists all",
                           filter->limit);
    output_document(call, stdout, document);
}

static void print_json(const struct listing *listing, bool samples)
{
    json_t *json = json_document();

    json_put(json, listing->name,
             samples ? json_from_machine_samples(&listing->samples)
                     : json_from_events(&listing->events));
    output_json(json);
}

static int events_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct events_options *options = raw;
    struct timeline_filter filter = options->filter;
    AUTO_FREE char *path = session_path(call);
    AUTO(listing) struct listing listing = {.name = options->samples ? "samples" : "events"};
    SCOPED(history) history = NULL;

    if (options->samples && filter.fact)
        return error_set(err, EINVAL, "--fact chooses among events, so not with --samples");
    filter.limit = (size_t)options->limit;

    const size_t waiting = daemon_sync(path);
    int rc = session_open(call, HISTORY_READ, &history, err);
    if (rc == 0)
        rc = options->samples ? timeline_samples(history, &filter, &listing.samples, err)
                              : timeline_events(history, &filter, &listing.events, err);
    if (rc < 0)
        return rc;
    if (call->json)
        print_json(&listing, options->samples);
    else
        print_text(call, &listing, &filter, path);
    fflush(stdout);
    if (waiting)
        message(
            "the daemon has not stored %zu newer event%s yet; `benchvet daemon status` says why",
            waiting, text_plural(waiting));
    return EXIT_DONE;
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
