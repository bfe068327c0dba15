#include "tui/tui.h"

#include <limits.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "tui/display.h"
#include "tui/frame.h"
#include "tui/screen.h"

enum {
    ANSWER_BYTES_MAX = 200
};

const struct screen *const screens[SCREEN_COUNT] = {
    [SCREEN_AUDIT] = &screen_audit,     [SCREEN_LIVE] = &screen_live,
    [SCREEN_HISTORY] = &screen_history, [SCREEN_COMPARE] = &screen_compare,
    [SCREEN_EVENTS] = &screen_events,   [SCREEN_RUN] = &screen_run,
    [SCREEN_TREND] = &screen_trend,     [SCREEN_HELP] = &screen_help,
};

struct tui {
    struct board board;
    void *states[SCREEN_COUNT];
};

static void tui_clear(struct tui *tui)
{
    for (int id = 0; id < SCREEN_COUNT; id++) {
        if (screens[id]->clear)
            screens[id]->clear(tui->states[id]);
        free(tui->states[id]);
    }
    board_clear(&tui->board);
}

static void draw_screen(const struct screen *screen, void *state, struct board *board,
                        struct lines *out)
{
    struct pager *pager = board_pager(board);
    SCOPED(document) document = document_new();

    if (screen->heading)
        lines_rule(out, screen->heading);
    if (screen->draw)
        screen->draw(state, board, out);
    if (!screen->page)
        return;
    if (screen->follows_history && pager->revision != board->revision)
        pager->current = false;
    pager->revision = board->revision;
    if (pager_begin(pager, out)) {
        screen->page(state, board, document);
        layout_document(&pager->content, document);
    }
    pager_draw(pager, out);
}

static void draw(struct tui *tui, bool afresh)
{
    const enum screen_id id = board_screen(&tui->board);
    AUTO(lines) struct lines all = display_lines(tui->board.request->unicode);
    AUTO(lines) struct lines head = lines_like(&all, all.width, all.height);
    AUTO(lines) struct lines foot = lines_like(&all, all.width, all.height / 3);

    frame_head(&head, &tui->board);
    frame_foot(&foot, &tui->board);

    const int rows = all.height - head.count - foot.count;
    AUTO(lines) struct lines body = lines_like(&all, all.width, rows);
    draw_screen(screens[id], tui->states[id], &tui->board, &body);
    lines_extend(&all, &head, 0, all.height);
    lines_extend(&all, &body, 0, rows);
    lines_fill(&all, all.height - foot.count);
    lines_extend(&all, &foot, 0, lines_left(&all));
    display_show(&all, afresh);
}

static void tick(struct tui *tui)
{
    const enum screen_id id = board_screen(&tui->board);

    board_tick(&tui->board);
    if (screens[id]->tick)
        screens[id]->tick(tui->states[id], &tui->board);
}

static int unalias(int input)
{
    static const struct {
        int alias, input;
    } aliases[] = {
        {'k', INPUT_UP},
        {'j', INPUT_DOWN},
        {'h', INPUT_LEFT},
        {'l', INPUT_RIGHT},
        {'g', INPUT_HOME},
        {'G', INPUT_END},
        {INPUT_CONTROL('b'), INPUT_PAGE_UP},
        {INPUT_CONTROL('u'), INPUT_PAGE_UP},
        {INPUT_CONTROL('f'), INPUT_PAGE_DOWN},
        {INPUT_CONTROL('d'), INPUT_PAGE_DOWN},
        {INPUT_CONTROL('l'), 'r'},
        {INPUT_BACKSPACE, INPUT_ESCAPE},
        {'?', INPUT_HELP},
        {'q', INPUT_CLOSED},
    };

    for (size_t i = 0; i < ARRAY_LEN(aliases); i++)
        if (aliases[i].alias == input)
            return aliases[i].input;
    return input;
}

static void edit(struct strbuf *answer, int input)
{
    char bytes[MB_LEN_MAX];

    if (input == INPUT_BACKSPACE && answer->length) {
        size_t length = answer->length - 1;

        for (uint32_t code; length && !text_character(answer->data + length, &code);)
            length--;
        strbuf_truncate(answer, length);
    } else if (input == INPUT_ESCAPE || input == INPUT_CONTROL('u')) {
        strbuf_clear(answer);
    } else if (input < INPUT_NONE && iswprint((wint_t)input) && answer->length < ANSWER_BYTES_MAX) {
        const size_t length = wcrtomb(bytes, (wchar_t)input, &(mbstate_t){0});

        if (length <= sizeof bytes)
            strbuf_add_bytes(answer, bytes, length);
    }
}

static int type(struct board *board, int input)
{
    const bool searching = board->prompt == PROMPT_SEARCH;

    edit(searching ? &board->search : &board->baseline, input);
    if (input == INPUT_ENTER && !searching && board->baseline.length)
        board_name_baseline(board, strbuf_text(&board->baseline));
    if (input == INPUT_ENTER || input == INPUT_ESCAPE)
        board->prompt = PROMPT_NONE;
    /* The matches can be moved through while typing. */
    return searching && (input == INPUT_UP || input == INPUT_DOWN) ? input : INPUT_NONE;
}

/* The keys that work everywhere. Gives what is left for the screen; INPUT_CLOSED means quit. */
static int keys_handle(struct board *board, int input)
{
    const int tab = board->trail[0];

    if (input == INPUT_NONE || input == INPUT_CLOSED)
        return input;
    text_set(&board->notice, NULL);
    if (board->prompt != PROMPT_NONE)
        return type(board, input);
    input = unalias(input);
    if (input >= '1' && input < '1' + TAB_COUNT)
        board_go(board, input - '1');
    else if (input == INPUT_TAB || input == INPUT_BACK_TAB)
        board_go(board, (tab + (input == INPUT_TAB ? 1 : TAB_COUNT - 1)) % TAB_COUNT);
    else if (input == INPUT_HELP && board_screen(board) != SCREEN_HELP)
        board_go(board, SCREEN_HELP);
    else if ((input == INPUT_HELP || input == INPUT_ESCAPE) && board->depth > 1)
        board->depth--;
    else if (input == 'r')
        board_hurry(board);
    else
        return input;
    return INPUT_NONE;
}

/* False once the user has quit. */
static bool act(struct tui *tui, int input)
{
    const enum screen_id before = board_screen(&tui->board);

    input = keys_handle(&tui->board, input);
    if (input == INPUT_CLOSED)
        return false;
    if (input != INPUT_NONE && screens[before]->input)
        screens[before]->input(tui->states[before], &tui->board, input);
    if (screens[before]->page)
        pager_input(&tui->board.pagers[before], input);

    const enum screen_id after = board_screen(&tui->board);
    if (after != before) {
        if (screens[after]->open)
            screens[after]->open(tui->states[after], &tui->board);
        else if (screens[after]->page)
            pager_reset(board_pager(&tui->board));
        draw(tui, false); /* keys that were typed ahead act on what it shows */
    }
    return true;
}

int tui_run(const struct tui_request *request, struct error *err)
{
    AUTO(tui) struct tui tui = {0};
    int rc = board_start(&tui.board, request, err);
    int input = INPUT_NONE;

    for (int id = 0; id < SCREEN_COUNT; id++)
        tui.states[id] = xcalloc(1, screens[id]->state_size);
    if (rc == 0)
        rc = display_open(request->color, err);
    if (rc < 0)
        return rc;
    while (act(&tui, input)) {
        const bool hurried = !tui.board.tick_at_ns;

        /* Keys that are waiting go first, so that a slow search is not made for each letter. */
        if (input != INPUT_NONE && (input = display_read(0)) != INPUT_NONE)
            continue;
        if (clock_monotonic_ns() >= tui.board.tick_at_ns)
            tick(&tui);
        draw(&tui, hurried);
        input = display_read(tui.board.tick_at_ns - clock_monotonic_ns());
    }
    display_close();
    return 0;
}
