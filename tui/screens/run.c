/* One run: a benchmark at a time, its causes, and how to repeat it. */
#include "auditor/analysis/history/select.h"
#include "core/base/text.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/result.h"
#include "tui/actions.h"
#include "tui/screen.h"

struct run_state {
    struct run *run; /* NULL until it is loaded */
    struct events events;
};

static void run_clear(void *raw)
{
    struct run_state *state = raw;

    run_free(TAKE(state->run));
    events_clear(&state->events);
}

/* A run that has ended changes only by its note, so it is not read again otherwise. */
static int load(struct run_state *state, const struct board *board, struct error *err)
{
    const struct run *run = state->run;
    SCOPED(history) history = NULL;

    if (run && run->status != RUN_RUNNING && text_equal(run->note, board->choice.note))
        return 0;
    run_clear(state);

    int rc = board_open_history(board, &history, err);
    if (rc == 0)
        rc = select_id(history, board->choice.id, &state->run, err);
    return rc < 0 ? rc : timeline_events_during(history, state->run, &state->events, err);
}

/* The place of the chosen benchmark; 0 if it is not there. */
static size_t chosen_index(const struct run *run, const struct board *board)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (text_equal(run->benchmarks[i]->name, board->choice.benchmark))
            return i;
    return 0;
}

static void run_open(void *raw, struct board *board)
{
    struct run_state *state = raw;

    if (!state->run || !text_equal(state->run->id, board->choice.id))
        pager_reset(board_pager(board));
    board_pager(board)->current = false;
    run_clear(state);
}

static void run_input(void *raw, struct board *board, int input)
{
    const struct run_state *state = raw;
    const struct run *run = state->run;
    const size_t count = run ? run->benchmark_count : 0;

    if (count && (input == INPUT_LEFT || input == INPUT_RIGHT)) {
        const size_t next = chosen_index(run, board) + (input == INPUT_RIGHT ? 1 : count - 1);
        const struct benchmark *benchmark = run->benchmarks[next % count];
        AUTO_FREE char *trend = benchmark_trend_name(run, benchmark);

        board_choose(board, run, benchmark->name, trend);
        board_pager(board)->current = false;
    }
    actions_input(board, input);
}

static void run_page(void *raw, struct board *board, struct strbuf *heading, struct document *out)
{
    struct run_state *state = raw;
    const enum screen_id screen = board_screen(board);
    struct error err;

    if (load(state, board, &err) < 0) {
        document_paragraph(out, TONE_BAD, "%s", err.message);
        return;
    }

    const struct run *run = state->run;
    const size_t index = chosen_index(run, board);
    AUTO_FREE char *summary = origin_summary(run);
    const struct result result = {.run = run,
                                  .events = state->events,
                                  .chosen = run->benchmark_count ? run->benchmarks[index] : NULL};
    if (screen != SCREEN_RUN) {
        strbuf_printf(heading, "%s run %s", screen == SCREEN_CAUSES ? "causes in" : "to repeat",
                      summary);
        result_view(out, &result, screen == SCREEN_CAUSES ? VIEW_CAUSES : VIEW_REPEAT);
        return;
    }
    strbuf_printf(heading, "run %s", summary);
    if (run->benchmark_count > 1)
        strbuf_printf(heading, ": %zu of %zu", index + 1, run->benchmark_count);
    if (run->note)
        document_field(out, "note", TONE_PLAIN, "%s", run->note);
    result_view(out, &result, VIEW_SCREEN);
}

#define OF_A_RUN                                                                       \
    .follows_history = true, .state_size = sizeof(struct run_state), .open = run_open, \
    .page = run_page, .clear = run_clear

const struct screen screen_run = {
    .title = "A run",
    .keys = {{"h/l", "benchmark", "show the previous or the next benchmark"}, ACTION_KEYS},
    .legend = "Under the samples, w is warmup, ! waited for a CPU, u came before the series had "
              "settled, and x failed.",
    .input = run_input,
    OF_A_RUN,
};

const struct screen screen_causes = {
    .title = "Its causes", .keys = {{"j/k", "scroll", "scroll"}}, OF_A_RUN};

const struct screen screen_repeat = {
    .title = "Its repetition", .keys = {{"j/k", "scroll", "scroll"}}, OF_A_RUN};
