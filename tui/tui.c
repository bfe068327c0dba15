#include "tui/tui.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "tui/display.h"
#include "tui/frame.h"
#include "tui/keys.h"
#include "tui/screen.h"

struct tui {
    struct board board;
    struct display *display;
    void *states[SCREEN_COUNT];
};

static void tui_clear(struct tui *tui)
{
    display_free(tui->display);
    for (int id = 0; id < SCREEN_COUNT; id++) {
        if (tui->states[id])
            screens[id]->clear(tui->states[id]);
        free(tui->states[id]);
    }
    board_clear(&tui->board);
}

static void draw(struct tui *tui, bool afresh)
{
    const enum screen_id id = board_screen(&tui->board);
    AUTO(lines) struct lines all = display_lines(tui->display);
    AUTO(lines) struct lines head = lines_like(&all, all.width, all.height);
    AUTO(lines) struct lines foot = lines_like(&all, all.width, all.height / 3);

    frame_head(&head, &tui->board);
    frame_foot(&foot, &tui->board);

    const int rows = all.height - head.count - foot.count;
    AUTO(lines) struct lines body = lines_like(&all, all.width, rows);
    screens[id]->draw(tui->states[id], &tui->board, &body);
    lines_extend(&all, &head, 0, all.height);
    lines_extend(&all, &body, 0, rows);
    lines_fill(&all, all.height - foot.count);
    lines_extend(&all, &foot, 0, lines_left(&all));
    display_show(tui->display, &all, afresh);
}

static void tick(struct tui *tui)
{
    const enum screen_id id = board_screen(&tui->board);

    board_tick(&tui->board);
    if (screens[id]->tick)
        screens[id]->tick(tui->states[id], &tui->board);
}

/* False once the user has quit. */
static bool act(struct tui *tui, int input)
{
    const enum screen_id before = board_screen(&tui->board);

    input = keys_handle(&tui->board, input);
    if (input == INPUT_CLOSED)
        return false;
    if (input != INPUT_NONE)
        screens[before]->input(tui->states[before], &tui->board, input);

    const enum screen_id after = board_screen(&tui->board);
    if (after != before) {
        if (screens[after]->open)
            screens[after]->open(tui->states[after], &tui->board);
        draw(tui, false); /* keys that were typed ahead act on what it shows */
    }
    return true;
}

int tui_run(const struct tui_request *request, struct error *err)
{
    AUTO(tui) struct tui tui = {0};
    int rc = board_start(&tui.board, request, err);
    int input = INPUT_NONE;

    if (rc == 0)
        rc = display_open(request->unicode, request->color, &tui.display, err);
    if (rc < 0)
        return rc;
    for (int id = 0; id < SCREEN_COUNT; id++)
        tui.states[id] = xcalloc(1, screens[id]->state_size);
    while (act(&tui, input)) {
        const bool hurried = !tui.board.tick_at_ns;

        /* Keys that are waiting go first, so that a slow search is not made for each letter. */
        if (input != INPUT_NONE && (input = display_read(tui.display, 0)) != INPUT_NONE)
            continue;
        if (clock_monotonic_ns() >= tui.board.tick_at_ns)
            tick(&tui);
        draw(&tui, hurried);
        input = display_read(tui.display, tui.board.tick_at_ns - clock_monotonic_ns());
    }
    return 0;
}
