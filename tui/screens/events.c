/* The daemon's timeline, the newest first. */
#include "daemon/client.h"
#include "reports/documents/machine/events_view.h"
#include "tui/screen.h"

enum {
    ROWS_SHOWN = 500
};

struct events_state {
    bool running; /* the daemon */
    bool samples;
};

static void events_tick(void *raw, struct board *board)
{
    struct events_state *state = raw;
    const bool running = daemon_is_running(board->request->history);

    board_pager(board)->current &= running == state->running;
    state->running = running;
}

static void events_open(void *raw, struct board *board)
{
    daemon_sync(board->request->history);
    board_pager(board)->current = false;
    events_tick(raw, board);
}

static void events_input(void *raw, struct board *board, int input)
{
    struct events_state *state = raw;

    if (input == 's') {
        state->samples = !state->samples;
        pager_reset(board_pager(board));
    }
}

static int add_timeline(struct document *document, const struct board *board, bool of_samples,
                        struct error *err)
{
    const struct timeline_filter filter = {.limit = ROWS_SHOWN};
    AUTO(events) struct events events = {0};
    AUTO(machine_samples) struct machine_samples samples = {0};
    SCOPED(history) history = NULL;
    int rc = board_open_history(board, &history, err);

    if (rc == 0)
        rc = of_samples ? timeline_samples(history, &filter, &samples, err)
                        : timeline_events(history, &filter, &events, err);
    if (rc < 0)
        return rc;
    if (events.count || samples.count)
        timeline_view(document, &events, &samples, true);
    else
        document_paragraph(document, TONE_DIM, "no %s yet", of_samples ? "samples" : "events");
    if (events.count + samples.count == ROWS_SHOWN)
        document_paragraph(document, TONE_DIM, "the newest %d; `benchvet events` has the others",
                           ROWS_SHOWN);
    return 0;
}

static void events_page(void *raw, struct board *board, struct strbuf *heading,
                        struct document *document)
{
    const struct events_state *state = raw;
    struct error err;

    strbuf_printf(heading, "%s, newest first", state->samples ? "samples" : "events");
    if (state->running) {
        document_line(document, TONE_GOOD, "the daemon is running");
    } else {
        document_line(document, TONE_WARN, "no daemon is running");
        document_append(document, TONE_PLAIN,
                        "; `benchvet daemon start` records each change of a setting from then on, "
                        "and needs no root");
    }
    if (add_timeline(document, board, state->samples, &err) < 0)
        document_paragraph(document, TONE_BAD, "%s", err.message);
}

const struct screen screen_events = {
    .title = "Events",
    .keys = {{"j/k", "scroll", "scroll back in time"},
             {"s", "samples", "list the samples of load, clock and pressure, or the events"}},
    .follows_history = true,
    .state_size = sizeof(struct events_state),
    .open = events_open,
    .tick = events_tick,
    .input = events_input,
    .page = events_page,
};
