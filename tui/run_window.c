#include "tui/run_window.h"

#include <limits.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "tui/display.h"
#include "tui/input.h"

#define SEARCH_UNANNOUNCED_NS (50 * NS_PER_MS)

enum {
    MARGIN_ROWS = 40 /* with a page more, loaded above and below those in view */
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

static int is_overtaken(void *deadline_ns)
{
    return display_has_input() || clock_monotonic_ns() > *(const int64_t *)deadline_ns;
}

/* With a `deadline_ns`, it is put off at that time, or by a key. */
static void fetch_until(struct run_window *window, const struct board *board, int64_t *deadline_ns)
{
    const struct run_filter filter = filter_for(window, board);
    const int margin = window->scroll.rows + MARGIN_ROWS;
    SCOPED(history) history = NULL;
    int rc = board_open_history(board, &history, &window->error);

    run_list_clear(&window->list);
    window->offset = clamp(window->scroll.top - margin, 0, INT_MAX);
    if (rc == 0 && deadline_ns)
        history_stop_when(history, is_overtaken, deadline_ns);
    if (rc == 0)
        rc = history_list(history, &filter, (size_t)window->offset,
                          (size_t)window->scroll.rows + 2 * (size_t)margin, &window->list,
                          &window->error);
    window->searching = rc == -EINTR;
    window->failed = rc < 0 && !window->searching;
    window->revision = window->searching ? 0 : board->revision;
}

static void fetch(struct run_window *window, const struct board *board)
{
    fetch_until(window, board, NULL);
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

/* The rows that the cursor may go to: a step beyond those that are known has them loaded. */
static int reach(const struct run_window *window)
{
    return window->list.more ? INT_MAX : run_window_count(window);
}

/* A search that matches nothing reads every run, and typing on cannot make it match. */
static bool stays_empty(const struct run_window *window, bool all_projects, const char *search)
{
    return !window->list.count && all_projects == window->all_projects && search &&
           window->search && text_starts(search, window->search);
}

static void follow_search(struct run_window *window, const struct board *board, bool all_projects)
{
    const char *search = board->search.length ? board->search.data : NULL;

    if (all_projects == window->all_projects && text_equal(search, window->search))
        return;
    if (!stays_empty(window, all_projects, search))
        window->revision = 0;
    window->all_projects = all_projects;
    window->searching = false;
    text_set(&window->search, search);
    window->scroll = (struct scroll){.rows = window->scroll.rows};
}

bool run_window_search(struct run_window *window, const struct board *board, bool all_projects)
{
    follow_search(window, board, all_projects);

    int64_t deadline_ns =
        window->searching ? INT64_MAX : clock_monotonic_ns() + SEARCH_UNANNOUNCED_NS;
    if (window->search && !window->revision)
        fetch_until(window, board, &deadline_ns);
    return !window->searching;
}

void run_window_load(struct run_window *window, const struct board *board, bool all_projects,
                     int rows)
{
    struct scroll *scroll = &window->scroll;

    follow_search(window, board, all_projects);
    scroll_fit(scroll, rows, INT_MAX);
    if (window->revision != board->revision)
        fetch_again(window, board);
    scroll_fit(scroll, rows, reach(window));
    if (scroll->top < window->offset ||
        (window->list.more && scroll->top + scroll->rows > run_window_count(window)))
        fetch(window, board);
    if (!window->list.count && window->offset) { /* runs were pruned */
        *scroll = (struct scroll){.rows = scroll->rows};
        fetch(window, board);
    }
    scroll_fit(scroll, rows, reach(window));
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
    if (input != INPUT_END || !window->list.more) {
        scroll_input(&window->scroll, input, reach(window));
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
