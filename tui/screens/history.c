/* The stored runs, over the trend of one benchmark of the selected run. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"
#include "reports/documents/wording.h"
#include "tui/actions.h"
#include "tui/draw/plots.h"
#include "tui/screen.h"

#define SEARCH_UNANNOUNCED_NS (50 * NS_PER_MS)

enum {
    MARGIN_ROWS = 40,   /* with a page more, loaded above and below those in view */
    TREND_ROWS_MIN = 6, /* with less room it is left to its own screen */
    TREND_ROWS_MAX = 18,
    LIST_FRAME_ROWS = 3,  /* the title, the head, and the selected run's details */
    YEAR_WIDTH_MIN = 100, /* below this the current year goes without saying */
};

/* Only the runs around the cursor are loaded. Rows count from the newest run. */
struct run_window {
    struct scroll scroll;
    struct run_list list;
    int offset;       /* the row of its first entry */
    bool other_scope; /* than the one asked for: this project, or all */
    enum answer answer;
    char *unfolded; /* a campaign, or NULL */
    bool searching; /* the list is empty because the search was put off */
    bool failed;
    struct error error;
    /* What it was loaded for: */
    unsigned revision;
    char *search;
};

static bool all_projects(const struct run_window *window, const struct board *board)
{
    return board->request->all_projects != window->other_scope;
}

static struct run_filter filter_for(const struct run_window *window, const struct board *board)
{
    return (struct run_filter){.project =
                                   all_projects(window, board) ? NULL : board->request->project,
                               .search = window->search,
                               .answer = window->answer,
                               .leads = true,
                               .folded = true,
                               .unfolded = window->unfolded};
}

static int rows_known(const struct run_window *window)
{
    return window->offset + (int)window->list.count;
}

/* NULL if the list is empty. */
static const struct run_entry *selected_entry(const struct run_window *window)
{
    const int cursor = window->scroll.cursor;

    if (cursor < window->offset || cursor >= rows_known(window))
        return NULL;
    return &window->list.items[cursor - window->offset];
}

static int is_overtaken(void *deadline_ns)
{
    return display_has_input() || clock_monotonic_ns() > *(const int64_t *)deadline_ns;
}

/* With a `deadline_ns`, it is put off at that time, or by a key. */
static void fetch(struct run_window *window, const struct board *board, int64_t *deadline_ns)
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

/* A campaign's row changes its run as it goes on. */
static const char *row_key(const struct run_entry *entry)
{
    return entry->members ? entry->campaign : entry->run->id;
}

/* Moves the cursor to the row with that key, which may be NULL, if it is loaded. */
static void select_row(struct run_window *window, const char *key)
{
    for (size_t i = 0; i < window->list.count; i++)
        if (text_equal(row_key(&window->list.items[i]), key))
            window->scroll.cursor = window->offset + (int)i;
}

/* New runs push the others down. A cursor on the newest stays there; any other keeps its run. */
static void fetch_again(struct run_window *window, const struct board *board)
{
    const struct run_entry *selected = selected_entry(window);
    AUTO_FREE char *id = selected && window->scroll.cursor ? xstrdup(row_key(selected)) : NULL;

    fetch(window, board, NULL);
    select_row(window, id);
}

/* The rows that the cursor may go to: a step beyond those that are known has them loaded. */
static int reach(const struct run_window *window)
{
    return window->list.more ? INT_MAX : rows_known(window);
}

static void restart(struct run_window *window)
{
    window->searching = false;
    window->scroll = (struct scroll){.rows = window->scroll.rows};
}

static void follow_search(struct run_window *window, const struct board *board)
{
    const char *search = board->search.length ? board->search.data : NULL;

    if (text_equal(search, window->search))
        return;
    /* A search that matches nothing reads every run, and typing on cannot make it match. */
    if (window->list.count || !search || !window->search || !text_starts(search, window->search))
        window->revision = 0;
    text_set(&window->search, search);
    restart(window);
}

/*
 * Takes up the board's search, and makes it unless a key is pressed meanwhile. A slow one is first
 * put off once, so that the screen can say so. False while it is put off.
 */
static bool try_search(struct run_window *window, const struct board *board)
{
    follow_search(window, board);

    int64_t deadline_ns =
        window->searching ? INT64_MAX : clock_monotonic_ns() + SEARCH_UNANNOUNCED_NS;
    if (window->search && !window->revision)
        fetch(window, board, &deadline_ns);
    return !window->searching;
}

/* Loads what is needed to show `rows` rows that match the search, however long it takes. */
static void load(struct run_window *window, const struct board *board, int rows)
{
    struct scroll *scroll = &window->scroll;

    follow_search(window, board);
    scroll_fit(scroll, rows, INT_MAX);
    if (window->revision != board->revision)
        fetch_again(window, board);
    scroll_fit(scroll, rows, reach(window));
    if (scroll->top < window->offset ||
        (window->list.more && scroll->top + scroll->rows > rows_known(window)))
        fetch(window, board, NULL);
    if (!window->list.count && window->offset) { /* runs were pruned */
        restart(window);
        fetch(window, board, NULL);
    }
    scroll_fit(scroll, rows, reach(window));
}

static int count_all(const struct run_window *window, const struct board *board)
{
    const struct run_filter filter = filter_for(window, board);
    AUTO(run_list) struct run_list none = {0};
    SCOPED(history) history = NULL;

    if (board_open_history(board, &history, NULL) < 0 ||
        history_list(history, &filter, SIZE_MAX, 0, &none, NULL) < 0)
        return rows_known(window);
    return (int)none.skipped;
}

static void move_cursor(struct run_window *window, const struct board *board, int input)
{
    if (input != INPUT_END || !window->list.more) {
        scroll_input(&window->scroll, input, reach(window));
        return;
    }
    scroll_input(&window->scroll, input, count_all(window, board));
    scroll_fit(&window->scroll, window->scroll.rows, INT_MAX);
    fetch(window, board, NULL);
}

/* The place of the chosen benchmark among the entry's; 0 if it is not there. */
static size_t chosen_result(const struct run_entry *entry, const struct board *board)
{
    for (size_t i = 0; i < entry->result_count; i++)
        if (text_equal(entry->results[i].benchmark, board->choice.benchmark))
            return i;
    return 0;
}

/* Makes the selected run the chosen one, `step` benchmarks further on. NULL if there is none. */
static const struct run_entry *choose(struct run_window *window, struct board *board, int rows,
                                      int step)
{
    load(window, board, rows);

    const struct run_entry *entry = selected_entry(window);
    /* A run that is stored meanwhile must not get the answer that is being typed for another. */
    if (!entry || (board->prompt && board->prompt->answered))
        return entry;

    const size_t count = entry->result_count;
    const struct result_entry *result =
        count ? &entry->results[(chosen_result(entry, board) + count + step) % count] : NULL;
    board_choose(board, entry->run, result ? result->benchmark : NULL,
                 result ? result->trend_name : NULL);
    if (entry->members && run_is_section(entry->run))
        text_set(&board->choice.suite, entry->run->suite.id.hex);
    return entry;
}

/* Unfolding moves on to the run that the row told of. */
static void toggle_fold(struct run_window *window, struct board *board,
                        const struct run_entry *entry)
{
    text_set(&window->unfolded,
             text_equal(window->unfolded, entry->campaign) ? NULL : entry->campaign);
    fetch_again(window, board);
    select_row(window, board->choice.id);
}

static void input_on_list(struct run_window *window, struct board *board, int input)
{
    const int step = (input == INPUT_RIGHT) - (input == INPUT_LEFT);
    const struct run_entry *entry = choose(window, board, window->scroll.rows, step);

    if (entry && input == INPUT_ENTER && entry->members > 1)
        toggle_fold(window, board, entry);
    else if (entry && input == INPUT_ENTER)
        board_go(board, SCREEN_RUN);
    else if (entry)
        actions_input(board, input == ' ' ? 'm' : input);
    move_cursor(window, board, input);
}

/* The keys that change what is listed do not wait for a search to end. */
static void history_input(void *raw, struct board *board, int input)
{
    static const struct prompt search = {"search", "keep", NULL};
    struct run_window *window = raw;

    if (input == '/') {
        board->prompt = &search;
    } else if (input == INPUT_ESCAPE && board->search.length) {
        strbuf_clear(&board->search);
    } else if (input == INPUT_ESCAPE && window->unfolded) {
        AUTO_FREE char *campaign = TAKE(window->unfolded);

        fetch(window, board, NULL);
        select_row(window, campaign);
    } else if (input == 'p' || input == 'v' || (input == INPUT_ESCAPE && window->answer)) {
        if (input == 'p')
            window->other_scope = !window->other_scope;
        else
            window->answer = input == 'v' ? (window->answer + 1) % ANSWER_COUNT : ANSWER_ANY;
        window->revision = 0;
        restart(window);
    } else {
        input_on_list(window, board, input);
    }
}

static const char *mark_of(const struct board *board, const struct run *run)
{
    static const char *const words[] = {"", "base", "cand", "both"};
    size_t sides = 0;

    for (int side = 0; side < SIDE_COUNT; side++)
        if (board->marks[side] && text_has(board->marks[side], run->id))
            sides |= 1U << side;
    return words[sides];
}

static void add_started(struct table *table, int64_t time_ns, bool with_year)
{
    const struct label time = entry_minute(time_ns);
    const size_t year = sizeof "2026-" - 1;
    const bool this_year = !strncmp(time.text, entry_minute(clock_wall_ns()).text, year);

    table_text(table, TONE_PLAIN, time.text + (this_year && !with_year ? year : 0));
}

static void add_entry(struct table *table, const struct run_entry *entry,
                      const struct run_window *window, const struct board *board, bool with_year)
{
    const struct run *run = entry->run;
    const bool open = entry->campaign && text_equal(entry->campaign, window->unfolded);

    table_put(table, "mark", board->marks[SIDE_BASE] ? 0 : COLUMN_OPTIONAL, TONE_STRONG,
              mark_of(board, run));
    table_column(table, "run", 0);
    if (entry->members > 1)
        table_cell(table, TONE_STRONG, "%s %zu runs", open ? "-" : "+", entry->members);
    else
        table_cell(table, TONE_ACCENT, "%s%.*s", open ? "  " : "", RUN_ID_SHORT, run->id);
    table_column(table, "started", COLUMN_OPTIONAL);
    add_started(table, run->started_ns, with_year);
    if (all_projects(window, board))
        table_put(table, "project", COLUMN_SHORTEN, TONE_PLAIN, run->project);
    entry_add_answer(table, entry, chosen_result(entry, board),
                     entry->result_count ? entry->benchmark_count - 1 : 0);
}

/* All that is loaded is laid out, so that the columns keep still while scrolling. */
static void draw_list(struct lines *out, const struct run_window *window, const struct board *board)
{
    SCOPED(document) document = document_new();
    AUTO(lines) struct lines rows = lines_like(out, out->width - 1, out->height);
    struct table *table = document_table(document);
    const struct scroll *scroll = &window->scroll;

    for (size_t i = 0; i < window->list.count; i++)
        add_entry(table, &window->list.items[i], window, board, out->width >= YEAR_WIDTH_MIN);
    layout_text(&rows, document);
    lines_row(out, &rows.items[0], false);
    for (int row = scroll->top; row < scroll->top + scroll->rows; row++) {
        const int line = row - window->offset + 1;

        if (line > 0 && line < rows.count)
            lines_row(out, &rows.items[line], row == scroll->cursor);
    }
}

/* What a narrow list leaves out. */
static void draw_details(struct lines *out, const struct run_entry *entry)
{
    const struct comparison *lead = &entry->lead;
    AUTO_FREE char *details = entry_details(entry);

    lines_start(out);
    if (entry->run->commit)
        lines_add(out, TONE_PLAIN, " %.*s%s ", COMMIT_SHOWN, entry->run->commit,
                  entry->run->dirty == TRISTATE_YES ? "+" : "");
    if (lead->benchmark && interval_is_bounded(lead->ratio))
        lines_add(out, TONE_DIM, " interval %s ", wording_estimate(lead->ratio).interval.text);
    lines_add(out, TONE_PLAIN, " %s", details);
}

static void draw_title(struct lines *out, const struct run_window *window,
                       const struct board *board)
{
    AUTO(strbuf) struct strbuf title = {0};

    if (all_projects(window, board))
        strbuf_add(&title, "all projects");
    else
        strbuf_printf(&title, "project %s", board->request->project);
    if (window->answer)
        strbuf_printf(&title, ", only %s'%s'", window->answer < ANSWER_FAIL ? "" : "gate ",
                      answer_names[window->answer]);
    if (window->search)
        strbuf_printf(&title, ", matching '%s'", window->search);
    if (window->list.count)
        strbuf_printf(&title, ": run %d of %d%s", window->scroll.cursor + 1, rows_known(window),
                      window->list.more ? "+" : "");
    lines_rule(out, title.data);
}

static void draw_nothing(struct lines *out, const struct run_window *window,
                         const struct board *board)
{
    AUTO(lines) struct lines text = lines_like(out, out->width - 2, out->height);

    if (window->failed)
        layout_say(&text, TONE_BAD, "%s", window->error.message);
    else if (window->searching)
        layout_say(&text, TONE_DIM, "searching; Esc ends the search");
    else if (window->search)
        layout_say(&text, TONE_PLAIN, "no run matches; Esc ends the search");
    else if (window->answer)
        layout_say(&text, TONE_PLAIN,
                   "no run has that verdict; v tries the next, and Esc lists all");
    else
        layout_say(&text, TONE_PLAIN, "no runs yet; `benchvet run 'COMMAND'` stores one%s",
                   all_projects(window, board) ? "" : ", and p lists those of other projects");
    lines_extend(out, &text, 1, text.count);
}

static void draw_trend(struct lines *out, struct board *board)
{
    const struct trend *trend = &board->trend;
    AUTO(lines) struct lines drawn = lines_like(out, out->width - 2, lines_left(out) - 1);
    size_t cursor = PLOT_NO_CURSOR;
    struct error err;

    if (board_trend(board, &err) < 0) {
        lines_rule(out, err.message);
        return;
    }

    SCOPED(plot) plot = NULL;
    AUTO_FREE char *title = xasprintf("%s: %s%zu run%s, %zu change%s", trend->benchmark,
                                      trend->runs.more ? "the latest " : "", trend->runs.count,
                                      text_plural(trend->runs.count), trend->change_count,
                                      text_plural(trend->change_count));
    lines_rule(out, title);
    trend_plot(&plot, trend, NULL, trend->runs.count, NULL);
    if (!plot)
        return;
    for (size_t i = 0; i < trend->runs.count; i++)
        if (text_equal(trend->runs.items[i].run->id, board->choice.id))
            cursor = i;
    plots_series(&drawn, plot, drawn.height - PLOT_FRAME_ROWS, cursor);
    lines_extend(out, &drawn, 1, drawn.count);
}

static void history_draw(void *raw, struct board *board, struct lines *out)
{
    struct run_window *window = raw;
    const int share = clamp(out->height * 2 / 5, 0, TREND_ROWS_MAX);
    const int trend_rows = share < TREND_ROWS_MIN ? 0 : share;
    const struct run_entry *entry = NULL;

    if (try_search(window, board))
        entry = choose(window, board, out->height - trend_rows - LIST_FRAME_ROWS, 0);
    else
        board->tick_at_ns = clock_monotonic_ns();
    draw_title(out, window, board);
    if (!entry) {
        draw_nothing(out, window, board);
        return;
    }
    draw_list(out, window, board);
    lines_fill(out, out->height - trend_rows - 1);
    draw_details(out, entry);
    if (trend_rows)
        draw_trend(out, board);
}

static void history_clear(void *raw)
{
    struct run_window *window = raw;

    run_list_clear(&window->list);
    free(window->search);
    free(window->unfolded);
}

const struct screen screen_history = {
    .title = "History",
    .keys = {{"Enter", "open", "open the run; unfold or fold a suite or a bisection"},
             {"v", "verdict",
              "list only the runs with a verdict or a gate's outcome, each in turn"},
             {"/", "search", "search names, notes, tags, baselines, commits, hosts and ids"},
             ACTION_KEYS,
             {"h/l", "benchmark", "where nothing was compared, choose the benchmark"},
             {"p", "projects", "list all projects, or only this one"},
             {"Esc", NULL, "end the search, fold, or list every verdict again"}},
    .legend = "A race shows the benchmark that matters most, with its change. Any other run counts "
              "its audit's problems, or else its warnings.",
    .state_size = sizeof(struct run_window),
    .input = history_input,
    .draw = history_draw,
    .clear = history_clear,
};
