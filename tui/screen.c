#include "tui/screen.h"

#include "tui/draw/layout.h"

const struct screen *const screens[SCREEN_COUNT] = {
    [SCREEN_AUDIT] = &screen_audit,     [SCREEN_LIVE] = &screen_live,
    [SCREEN_HISTORY] = &screen_history, [SCREEN_COMPARE] = &screen_compare,
    [SCREEN_EVENTS] = &screen_events,   [SCREEN_RUN] = &screen_run,
    [SCREEN_TREND] = &screen_trend,     [SCREEN_HELP] = &screen_help,
};

void screen_input_on_run(struct board *board, int input)
{
    if (input == 'm' || input == 'c') {
        board_mark(board, input == 'c' ? board->choice.benchmark : NULL);
    } else if (input == 't') {
        board_go(board, SCREEN_TREND);
    } else if (input == 'b') {
        strbuf_clear(&board->baseline);
        board->prompt = PROMPT_BASELINE;
    }
}

void screen_say(struct lines *out, enum tone tone, const char *format, ...)
{
    SCOPED(document) document = document_new();
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    document_paragraph(document, tone, "%s", strbuf_text(&text));
    layout_document(out, document);
}
