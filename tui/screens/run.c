/* One run: a benchmark at a time, its causes, and how to repeat it. */
#include "auditor/analysis/history/select.h"
#include "core/base/text.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/result.h"
#include "tui/actions.h"
#include "tui/screen.h"

struct run_state {
    struct run *run; /* NULL if it could not be loaded */
    struct error error;
    struct events events;
    unsigned revision;
    size_t index; /* of the benchmark */
};

static void load(struct run_state *state, struct board *board)
{
    SCOPED(history) history = NULL;

    run_free(TAKE(state->run));
    events_clear(&state->events);
    state->revision = board->revision;
    board_pager(board)->current = false;
    state->index = 0;
    if (board_open_history(board, &history, &state->error) < 0 ||
        select_id(history, board->choice.id, &state->run, &state->error) < 0)
        return;
    if (timeline_events_during(history, state->run, &state->events, &state->error) < 0)
        run_free(TAKE(state->run));
    for (size_t i = 0; state->run && i < state->run->benchmark_count; i++)
        if (text_equal(state->run->benchmarks[i]->name, board->choice.benchmark))
            state->index = i;
}

static void run_open(void *raw, struct board *board)
{
    struct run_state *state = raw;

    if (!state->run || !text_equal(state->run->id, board->choice.id))
        pager_reset(board_pager(board));
    load(state, board);
}

static void run_tick(void *raw, struct board *board)
{
    struct run_state *state = raw;

    if (state->revision != board->revision && (!state->run || state->run->status == RUN_RUNNING ||
                                               !text_equal(state->run->note, board->choice.note)))
        load(state, board);
}

static void run_input(void *raw, struct board *board, int input)
{
    struct run_state *state = raw;
    const size_t count = state->run ? state->run->benchmark_count : 0;

    if (count && (input == INPUT_LEFT || input == INPUT_RIGHT)) {
        state->index = (state->index + (input == INPUT_RIGHT ? 1 : count - 1)) % count;
        board_pager(board)->current = false;

        const struct benchmark *benchmark = state->run->benchmarks[state->index];
        AUTO_FREE char *trend = benchmark_trend_name(state->run, benchmark);
        board_choose(board, state->run, benchmark->name, trend);
    }
    actions_input(board, input);
}

static void run_page(void *raw, struct board *board, struct strbuf *heading, struct document *out)
{
    const struct run_state *state = raw;
    const struct run *run = state->run;
    const enum screen_id screen = board_screen(board);

    if (!run) {
        document_paragraph(out, TONE_BAD, "%s", state->error.message);
        return;
    }

    AUTO_FREE char *summary = origin_summary(run);
    const struct result result = {.run = run,
                                  .events = state->events,
                                  .chosen =
                                      run->benchmark_count ? run->benchmarks[state->index] : NULL};
    strbuf_printf(heading, "%srun %s",
                  screen == SCREEN_CAUSES   ? "causes in "
                  : screen == SCREEN_REPEAT ? "to repeat "
                                            : "",
                  summary);
    if (screen == SCREEN_RUN && run->benchmark_count > 1)
        strbuf_printf(heading, ": %zu of %zu", state->index + 1, run->benchmark_count);
    if (screen == SCREEN_RUN && run->note)
        document_field(out, "note", TONE_PLAIN, "%s", run->note);
    result_view(out, &result,
                screen == SCREEN_CAUSES   ? VIEW_CAUSES
                : screen == SCREEN_REPEAT ? VIEW_REPEAT
                                          : VIEW_SCREEN);
}

static void run_clear(void *raw)
{
    struct run_state *state = raw;

    run_free(state->run);
    events_clear(&state->events);
}

#define OF_A_RUN \
    .state_size = sizeof(struct run_state), .open = run_open, .page = run_page, .clear = run_clear

const struct screen screen_run = {
    .title = "A run",
    .keys = {{"h/l", "benchmark", "show the previous or the next benchmark"}, ACTION_KEYS},
    .legend = "Under the samples, w is warmup, ! waited for a CPU, u came before the series had "
              "settled, and x failed.",
    .tick = run_tick,
    .input = run_input,
    OF_A_RUN,
};

const struct screen screen_causes = {
    .title = "Its causes", .keys = {{"j/k", "scroll", "scroll"}}, OF_A_RUN};

const struct screen screen_repeat = {
    .title = "Its repetition", .keys = {{"j/k", "scroll", "scroll"}}, OF_A_RUN};
