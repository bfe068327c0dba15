/* The stored runs, over the trend of one benchmark of the selected run. */
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"
#include "tui/draw/layout.h"
#include "tui/draw/plots.h"
#include "tui/run_window.h"
#include "tui/screen.h"

enum {
    TREND_ROWS_MIN = 6, /* with less room it is left to its own screen */
    TREND_ROWS_MAX = 18,
    LIST_FRAME_ROWS = 2,
    YEAR_WIDTH_MIN = 100, /* below this the current year goes without saying */
};

struct history_state {
    struct run_window window;
    bool other_scope; /* than the one asked for: this project, or all */
};

static bool all_projects(const struct history_state *state, const struct board *board)
{
    return board->request->all_projects != state->other_scope;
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
static const struct run_entry *choose(struct history_state *state, struct board *board, int rows,
                                      int step)
{
    run_window_load(&state->window, board, all_projects(state, board), rows);

    const struct run_entry *entry = run_window_selected(&state->window);
    /* A run that is stored meanwhile must not get the name that is being typed for another. */
    if (!entry || board->prompt == PROMPT_BASELINE)
        return entry;

    const size_t count = entry->result_count;
    board_choose(
        board, entry->run,
        count ? entry->results[(chosen_result(entry, board) + count + step) % count].benchmark
              : NULL);
    return entry;
}

static void input_on_list(struct history_state *state, struct board *board, int input)
{
    const int step = (input == INPUT_RIGHT) - (input == INPUT_LEFT);
    const struct run_entry *entry = choose(state, board, state->window.scroll.rows, step);

    if (entry && input == INPUT_ENTER)
        board_go(board, SCREEN_RUN);
    else if (entry)
        screen_input_on_run(board, input == ' ' ? 'm' : input);
    run_window_input(&state->window, board, input);
}

/* The keys that change what is listed do not wait for a search to end. */
static void history_input(void *raw, struct board *board, int input)
{
    struct history_state *state = raw;

    if (input == '/')
        board->prompt = PROMPT_SEARCH;
    else if (input == INPUT_ESCAPE)
        strbuf_clear(&board->search);
    else if (input == 'p')
        state->other_scope = !state->other_scope;
    else
        input_on_list(state, board, input);
}

static const char *mark_of(const struct board *board, const struct run *run)
{
    static const char *const words[] = {"", "base", "cand", "both"};
    size_t sides = 0;

    for (int side = 0; side < SIDE_COUNT; side++)
        if (board->marks[side] && text_starts(board->marks[side], run->id))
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

static void add_entry(struct table *table, const struct run_entry *entry, const struct board *board,
                      bool with_project, bool with_year)
{
    const struct run *run = entry->run;
    AUTO_FREE char *names = entry_benchmarks(entry), *remarks = entry_remarks(entry);
    enum tone tone;
    const struct label state = entry_state(entry, &tone);

    table_text(table, TONE_STRONG, mark_of(board, run));
    table_cell(table, TONE_ACCENT, "%.*s", RUN_ID_SHORT, run->id);
    add_started(table, run->started_ns, with_year);
    table_text(table, tone, state.text);
    table_text(table, TONE_PLAIN, with_project ? run->project : NULL);
    table_text(table, TONE_PLAIN, names);
    table_text(table, TONE_PLAIN,
               entry->result_count ? entry_median(&entry->results[chosen_result(entry, board)]).text
                                   : NULL);
    history_view_commit(table, run->commit, run->dirty == TRISTATE_YES, NULL);
    table_text(table, TONE_PLAIN, remarks);
}

/* All that is loaded is laid out, so that the columns keep still while scrolling. */
static void draw_list(struct lines *out, const struct run_window *window, const struct board *board)
{
    SCOPED(document) document = document_new();
    AUTO(lines) struct lines rows = lines_like(out, out->width - 1, out->height);
    struct table *table = document_table(document);
    const struct scroll *scroll = &window->scroll;
    bool remarked = false;

    for (size_t i = 0; i < window->list.count && !remarked; i++) {
        AUTO_FREE char *remarks = entry_remarks(&window->list.items[i]);

        remarked = *remarks;
    }
    table_column(table, "mark", board->marks[SIDE_BASE] ? 0 : COLUMN_OPTIONAL);
    table_column(table, "run", 0);
    table_column(table, "started", COLUMN_OPTIONAL);
    table_column(table, "state", 0);
    table_column(table, "project", window->all_projects ? COLUMN_SHORTEN : COLUMN_OPTIONAL);
    table_column(table, "benchmarks", COLUMN_SHORTEN);
    table_column(table, "median", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "commit", COLUMN_OPTIONAL);
    table_column(table, "remarks", remarked ? COLUMN_SHORTEN : COLUMN_OPTIONAL);
    for (size_t i = 0; i < window->list.count; i++)
        add_entry(table, &window->list.items[i], board, window->all_projects,
                  out->width >= YEAR_WIDTH_MIN);
    layout_text(&rows, document);
    lines_row(out, &rows.items[0], false);
    for (int row = scroll->top; row < scroll->top + scroll->rows; row++) {
        const int line = row - window->offset + 1;

        if (line > 0 && line < rows.count)
            lines_row(out, &rows.items[line], row == scroll->cursor);
    }
}

static void draw_title(struct lines *out, const struct run_window *window,
                       const struct board *board)
{
    AUTO(strbuf) struct strbuf title = {0};

    if (window->all_projects)
        strbuf_add(&title, "all projects");
    else
        strbuf_printf(&title, "project %s", board->request->project);
    if (window->search)
        strbuf_printf(&title, ", matching '%s'", window->search);
    if (window->list.count)
        strbuf_printf(&title, ": run %d of %d%s", window->scroll.cursor + 1,
                      run_window_count(window), window->list.more ? "+" : "");
    lines_rule(out, title.data);
}

static void draw_nothing(struct lines *out, const struct run_window *window)
{
    AUTO(lines) struct lines text = lines_like(out, out->width - 2, out->height);

    if (window->failed)
        screen_say(&text, TONE_BAD, "%s", window->error.message);
    else if (window->searching)
        screen_say(&text, TONE_DIM, "searching; Esc ends the search");
    else if (window->search)
        screen_say(&text, TONE_PLAIN, "no run matches; Esc ends the search");
    else
        screen_say(&text, TONE_PLAIN, "no runs yet; `benchvet run 'COMMAND'` stores one%s",
                   window->all_projects ? "" : ", and p lists those of other projects");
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
    struct history_state *state = raw;
    const int share = clamp(out->height * 2 / 5, 0, TREND_ROWS_MAX);
    const int trend_rows = share < TREND_ROWS_MIN ? 0 : share;
    const struct run_entry *entry = NULL;

    if (run_window_search(&state->window, board, all_projects(state, board)))
        entry = choose(state, board, out->height - trend_rows - LIST_FRAME_ROWS, 0);
    else
        board->tick_at_ns = clock_monotonic_ns();
    draw_title(out, &state->window, board);
    if (!entry) {
        draw_nothing(out, &state->window);
        return;
    }
    draw_list(out, &state->window, board);
    lines_fill(out, out->height - trend_rows);
    if (trend_rows)
        draw_trend(out, board);
}

static void history_clear(void *raw)
{
    struct history_state *state = raw;

    run_window_clear(&state->window);
}

const struct screen screen_history = {
    .title = "History",
    .keys = {{"Enter", "open", "open the run"},
             {"/", "search", "search names, notes, tags, baselines, commits, hosts and ids"},
             {"Space", "mark", "mark the base, then the candidate, for Compare; also m"},
             {"c", NULL, "mark only the chosen benchmark: two of one run can be compared"},
             {"b", "baseline", "name the run as a baseline"},
             {"t", "trend", "open the benchmark's trend, with the cause of each change"},
             {"h/l", "benchmark", "choose the benchmark for the median and the trend"},
             {"p", "projects", "list all projects, or only this one"},
             {"Esc", NULL, "end the search"}},
    .legend =
        "The state of a run that completed counts its audit's problems, or else its warnings.",
    .state_size = sizeof(struct history_state),
    .input = history_input,
    .draw = history_draw,
    .clear = history_clear,
};
