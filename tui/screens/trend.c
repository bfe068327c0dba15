/* One benchmark over its history, with the cause of each change. */
#include "reports/documents/history/history_view.h"
#include "tui/screen.h"

enum {
    ROWS_SHOWN = 100
};

/* What `history BENCHMARK --changes` prints, with the changes before its long table. */
static void trend_page(void *state, struct board *board, struct strbuf *heading,
                       struct document *out)
{
    const struct trend *trend = &board->trend;
    struct error err;

    (void)state;
    strbuf_add(heading, "trend");
    if (board_trend(board, &err) < 0) {
        document_paragraph(out, TONE_BAD, "%s", err.message);
        return;
    }
    history_view_trend(out, trend, ROWS_SHOWN);

    const struct block table = out->blocks[--out->count];
    history_view_changes(out, trend);
    if (!trend->change_count || trend_is_raced(trend))
        history_view_verdict(out, trend, TONE_PLAIN, NULL);
    *ARRAY_PUSH(out->blocks, out->count) = table;
}

const struct screen screen_trend = {
    .title = "A trend",
    .keys = {{"j/k", "scroll", "scroll to the changes and the runs"}},
    .follows_history = true,
    .page = trend_page,
};
