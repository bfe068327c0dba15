/* The two marked runs or benchmarks, as `compare` judges them. */
#include "auditor/analysis/comparison/compare.h"
#include "auditor/analysis/history/select.h"
#include "reports/documents/result/result.h"
#include "tui/screen.h"

static void compare_input(void *state, struct board *board, int input)
{
    bool *full = state;
    char *base = board->marks[SIDE_BASE], *candidate = board->marks[SIDE_CANDIDATE];

    if (input == 's' && base && candidate) {
        board->marks[SIDE_BASE] = candidate;
        board->marks[SIDE_CANDIDATE] = base;
        pager_reset(board_pager(board));
    } else if (input == 'a') {
        *full = !*full;
        board_pager(board)->current = false;
    }
}

static void add_comparison(struct document *out, const struct board *board, bool full)
{
    const struct criteria criteria = criteria_of_policy(board->request->policy);
    SCOPED(history) history = NULL;
    AUTO(compared) struct compared compared = {0};
    struct error err;

    if (board_open_history(board, &history, &err) < 0 ||
        select_compared(history, board->request->project, board->marks[SIDE_BASE],
                        board->marks[SIDE_CANDIDATE], &criteria, &compared, &err) < 0)
        document_paragraph(out, TONE_BAD, "%s", err.message);
    else
        result_view(out,
                    &(struct result){.runs = compared.candidate,
                                     .base = compared.base,
                                     .judgement = &compared.judgement,
                                     .full = full},
                    VIEW_COMPARISON_SCREEN);
}

/* Each with its id shortened. */
static void name_marks(char *const *marks, struct strbuf *out)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const char *rest = marks[side] ? marks[side] + RUN_ID_LENGTH : "";

        strbuf_item(out, " → ", "%.*s%s", RUN_ID_SHORT, marks[side] ? marks[side] : "?",
                    *rest == ',' ? "'s suite" : rest);
    }
}

static void compare_page(void *state, struct board *board, struct strbuf *heading,
                         struct document *out)
{
    const bool *full = state;

    if (board->marks[SIDE_BASE] || board->marks[SIDE_CANDIDATE])
        name_marks(board->marks, heading);
    else
        strbuf_add(heading, "no run is marked");
    if (board->marks[SIDE_BASE] && board->marks[SIDE_CANDIDATE])
        add_comparison(out, board, *full);
    else
        document_paragraph(
            out, TONE_PLAIN,
            "mark two runs with Space in the history (3): first the base, then the "
            "candidate. To compare two benchmarks of one run, open it and mark each with c");
}

const struct screen screen_compare = {
    .title = "Compare",
    .keys = {{"j/k", "scroll", "scroll to the evidence and the facts that differ"},
             {"s", "swap", "swap the base and the candidate"},
             {"a", "all metrics", "also show the metrics that did not change"}},
    .legend = "The dot is the estimate, and the line through it the interval.",
    .state_size = sizeof(bool), /* whether all metrics are shown */
    .input = compare_input,
    .page = compare_page,
};
