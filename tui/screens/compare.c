/* The two marked runs or benchmarks, as `compare` judges them. */
#include "auditor/analysis/comparison/compare.h"
#include "auditor/analysis/history/select.h"
#include "reports/documents/result/result.h"
#include "tui/screen.h"

struct compare_state {
    struct compared compared;
    bool judged;
    struct error error;
    bool full;
};

static bool both_are_marked(const struct board *board)
{
    return board->marks[SIDE_BASE] && board->marks[SIDE_CANDIDATE];
}

static void compare_open(void *raw, struct board *board)
{
    struct compare_state *state = raw;
    const struct criteria criteria = criteria_of_policy(board->request->policy);
    SCOPED(history) history = NULL;

    compared_clear(&state->compared);
    pager_reset(board_pager(board));
    state->judged = both_are_marked(board) &&
                    board_open_history(board, &history, &state->error) == 0 &&
                    select_compared(history, board->request->project, board->marks[SIDE_BASE],
                                    board->marks[SIDE_CANDIDATE], &criteria, &state->compared,
                                    &state->error) == 0;
}

static void compare_input(void *raw, struct board *board, int input)
{
    struct compare_state *state = raw;
    char *base = board->marks[SIDE_BASE];

    if (input == 's' && both_are_marked(board)) {
        board->marks[SIDE_BASE] = board->marks[SIDE_CANDIDATE];
        board->marks[SIDE_CANDIDATE] = base;
        compare_open(state, board);
    } else if (input == 'a') {
        state->full = !state->full;
        board_pager(board)->current = false;
    }
}

/* Each with its id shortened. */
static void name_marks(char *const *marks, struct strbuf *out)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        strbuf_item(out, " → ", "%.*s%s", RUN_ID_SHORT, marks[side] ? marks[side] : "?",
                    marks[side] ? marks[side] + RUN_ID_LENGTH : "");
}

static void compare_page(void *raw, struct board *board, struct strbuf *heading,
                         struct document *out)
{
    const struct compare_state *state = raw;
    const struct result result = {.runs = state->compared.candidate,
                                  .base = state->compared.base,
                                  .judgement = &state->compared.judgement,
                                  .full = state->full};

    if (board->marks[SIDE_BASE] || board->marks[SIDE_CANDIDATE])
        name_marks(board->marks, heading);
    else
        strbuf_add(heading, "no run is marked");
    if (state->judged) {
        result_view(out, &result, VIEW_COMPARISON_SCREEN);
    } else if (both_are_marked(board)) {
        document_paragraph(out, TONE_BAD, "%s", state->error.message);
    } else {
        document_paragraph(
            out, TONE_PLAIN,
            "mark two runs with Space in the history (3): first the base, then the "
            "candidate. To compare two benchmarks of one run, open it and mark each with c");
    }
}

static void compare_clear(void *raw)
{
    struct compare_state *state = raw;

    compared_clear(&state->compared);
}

const struct screen screen_compare = {
    .title = "Compare",
    .keys = {{"j/k", "scroll", "scroll to the evidence and the facts that differ"},
             {"s", "swap", "swap the base and the candidate"},
             {"a", "all metrics", "also show the metrics that did not change"}},
    .legend = "The dot is the estimate, and the line through it the interval.",
    .state_size = sizeof(struct compare_state),
    .open = compare_open,
    .input = compare_input,
    .page = compare_page,
    .clear = compare_clear,
};
