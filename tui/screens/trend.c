/* One benchmark over its history, with the cause of each change. */
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"
#include "tui/draw/layout.h"
#include "tui/screen.h"

enum {
    ROWS_SHOWN = 100
};

/* What `history BENCHMARK --changes` prints, with the changes before its long table. */
static void lay_out(struct lines *out, const struct trend *trend)
{
    SCOPED(document) document = document_new();

    history_view_trend(document, trend, ROWS_SHOWN);

    const size_t table = document->count - 1;
    history_view_changes(document, trend);
    if (!trend->change_count)
        document_paragraph(document, TONE_PLAIN, "no lasting change was found in %zu run%s",
                           trend->runs.count, text_plural(trend->runs.count));
    layout_blocks(out, document, 0, table);
    layout_blocks(out, document, table + 1, document->count);
    layout_blocks(out, document, table, table + 1);
}

static void trend_draw(void *raw, struct board *board, struct lines *out)
{
    struct pager *pager = raw;
    struct error err;

    pager_follow(pager, board->revision);
    lines_rule(out, "trend");
    if (pager_begin(pager, out)) {
        if (board_trend(board, &err) == 0)
            lay_out(&pager->content, &board->trend);
        else
            screen_say(&pager->content, TONE_BAD, "%s", err.message);
    }
    pager_draw(pager, out);
}

const struct screen screen_trend = {
    .title = "A trend",
    .keys = {{"j/k", "scroll", "scroll to the changes and the runs"}},
    .draw = trend_draw,
};
