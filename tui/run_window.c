#include "tui/run_window.h"

#include <limits.h>
#include <stdlib.h>

#include "core/text.h"
#include "tui/input.h"

enum {
    MARGIN_ROWS = 50 /* loaded above and below those in view */
};

static struct run_filter filter_for(const struct run_window *window, const struct board *board)
{
    return (struct run_filter){.project = window->all_projects ? NULL : board->request->project,
                               .search = window->search};
}

int run_window_count(const struct run_window *window)
{
    return window->offset + (int)window->list.count;
}

const struct run_entry *run_window_selected(const struct run_window *window)
{
    const int cursor = window->scroll.cursor;

    if (cursor < window->offset || cursor >= run_window_count(window))
        return NULL;
    return &window->list.items[cursor - window->offset];
}

static void fetch(struct run_window *window, const struct board *board)
{
    const struct run_filter filter = filter_for(window, board);
    SCOPED(history) history = NULL;

    run_list_clear(&window->list);
    window->revision = board->revision;
    window->offset = clamp(window->scroll.top - MARGIN_ROWS, 0, INT_MAX);
    window->failed = board_open_history(board, &history, &window->error) < 0 ||
                     history_list(history, &filter, (size_t)window->offset,
                                  (size_t)window->scroll.rows + 2 * MARGIN_ROWS, &window->list,
                                  &window->error) < 0;
}

/* New runs push the others down. A cursor on the newest stays there; any other keeps its run. */
static void fetch_again(struct run_window *window, const struct board *board)
{
    const struct run_entry *selected = run_window_selected(window);
    AUTO_FREE char *id = selected && window->scroll.cursor ? xstrdup(selected->run->id) : NULL;

    fetch(window, board);
    for (size_t i = 0; id && i < window->list.count; i++)
        if (text_equal(window->list.items[i].run->id, id))
            window->scroll.cursor = window->offset + (int)i;
}

static void fit(struct run_window *window, int rows)
{
    scroll_fit(&window->scroll, rows, window->list.more ? INT_MAX : run_window_count(window));
}

void run_window_load(struct run_window *window, const struct board *board, bool all_projects,
                     int rows)
{
    const char *search = board->search.length ? board->search.data : NULL;
    struct scroll *scroll = &window->scroll;

    if (all_projects != window->all_projects || !text_equal(search, window->search)) {
        window->all_projects = all_projects;
        text_set(&window->search, search);
        *scroll = (struct scroll){0};
        window->revision = 0;
    }
    scroll_fit(scroll, rows, INT_MAX);
    if (window->revision != board->revision)
        fetch_again(window, board);
    fit(window, rows);
    if (scroll->top < window->offset ||
        (window->list.more && scroll->top + scroll->rows > run_window_count(window)))
        fetch(window, board);
    if (!window->list.count && window->offset) { /* runs were pruned */
        *scroll = (struct scroll){.rows = scroll->rows};
        fetch(window, board);
    }
    fit(window, rows);
}

static int count_all(const struct run_window *window, const struct board *board)
{
    const struct run_filter filter = filter_for(window, board);
    AUTO(strlist) struct strlist ids = {0};
    SCOPED(history) history = NULL;

    if (board_open_history(board, &history, NULL) < 0 ||
        history_match(history, &filter, &ids, NULL) < 0)
        return run_window_count(window);
    return (int)ids.count;
}

void run_window_input(struct run_window *window, const struct board *board, int input)
{
    const int known = run_window_count(window);

    if (input != INPUT_END || !window->list.more) {
        scroll_input(&window->scroll, input, known + window->list.more);
        return;
    }
    scroll_input(&window->scroll, input, count_all(window, board));
    scroll_fit(&window->scroll, window->scroll.rows, INT_MAX);
    fetch(window, board);
}

void run_window_clear(struct run_window *window)
{
    run_list_clear(&window->list);
    free(window->search);
}
