/* One benchmark over its history, with the cause of each change. */
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"
#include "tui/draw/layout.h"
#include "tui/screen.h"

enum {
    ROWS_SHOWN = 100
};

struct trend_state {
    unsigned revision;
    struct pager pager;
};

static void trend_open(void *raw, struct board *board)
{
    struct trend_state *state = raw;

    (void)board;
    pager_reset(&state->pager);
}

static void trend_input(void *raw, struct board *board, int input)
{
    struct trend_state *state = raw;

    (void)board;
    pager_input(&state->pager, input);
}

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
    struct trend_state *state = raw;
    struct error err;

    state->pager.current &= state->revision == board->revision;
    state->revision = board->revision;
    lines_rule(out, "trend");
    if (pager_begin(&state->pager, out)) {
        if (board_trend(board, &err) == 0)
            lay_out(&state->pager.content, &board->trend);
        else
            screen_say(&state->pager.content, TONE_BAD, "%s", err.message);
    }
    pager_draw(&state->pager, out);
}

static void trend_state_clear(void *raw)
{
    struct trend_state *state = raw;

    pager_clear(&state->pager);
}

const struct screen screen_trend = {
    .title = "A trend",
    .keys = {{"j/k", "scroll", "scroll to the changes and the runs"}},
    .state_size = sizeof(struct trend_state),
    .open = trend_open,
    .input = trend_input,
    .draw = trend_draw,
    .clear = trend_state_clear,
};
