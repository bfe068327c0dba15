/* The machine now: the benchmark that runs, the CPUs, and the noise of the last minutes. */
#include <math.h>
#include <string.h>

#include "auditor/analysis/history/select.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "reports/documents/history/list_view.h"
#include "reports/documents/result/result.h"
#include "tui/draw/cpus.h"
#include "tui/draw/plots.h"
#include "tui/screen.h"

#define FIRST_SPAN_NS (250 * NS_PER_MS)
#define WATCHING_TICK_NS (2 * NS_PER_S)
#define SHARE_SHOWN_MIN 0.005
#define SPARKLINE_FILL 0.85 /* of its rows, so that it does not touch the one above */

enum {
    READINGS_KEPT = 300,
    GAUGE_ROWS_MAX = 5,
    GAUGE_NAME_WIDTH = sizeof " memory pressure",
    GAUGE_FIGURE_WIDTH = sizeof "100.0%",
    BUSIEST_WIDTH = 24,
    BESIDE_WIDTH_MIN = 60,
    CPU_ROWS_MIN = 3,
    RUNNING_ROWS_MIN = 5,
    METER_WIDTH = 24,
};

#define READING(field) offsetof(struct live_reading, field)

static const struct gauge {
    const char *name;
    size_t offset;      /* of a double in a reading */
    bool celsius;       /* else a fraction */
    double bottom, top; /* the sparkline's least range, so that a trifle looks like one */
} gauges[] = {
    {"load", READING(load), .top = 1},
    {"temperature", READING(temperature_c), .celsius = true, .bottom = 20, .top = 100},
    {"steal", READING(steal), .top = 0.05},
    {"jitter", READING(jitter), .top = 0.05},
    {"CPU pressure", READING(pressure[PRESSURE_CPU]), .top = 0.1},
    {"memory pressure", READING(pressure[PRESSURE_MEMORY]), .top = 0.1},
    {"I/O pressure", READING(pressure[PRESSURE_IO]), .top = 0.1},
};

enum {
    GAUGE_COUNT = ARRAY_LEN(gauges)
};

/* The benchmark that is running, as its checkpoints tell; after its end, its result. */
struct running {
    struct run *run; /* analysed; may be NULL */
    struct document *figures;
    unsigned revision;  /* of the history, when it was read */
    int64_t read_at_ns; /* when it may be read again, on the monotonic clock */
};

struct live_state {
    struct kernel_totals totals; /* at the last reading */
    struct live_reading reading;
    double past[GAUGE_COUNT][READINGS_KEPT]; /* the newest first */
    int kept;
    int64_t sample_at_ns; /* while a benchmark runs, not every tick samples */
    struct running running;
    enum folding folding;
    bool folded; /* as last drawn */
};

/* Of any project, since they share the machine. Without one, the one that was running before. */
static void read_run(struct running *running, struct history *history)
{
    AUTO(strlist) struct strlist ids = {0};
    AUTO(run_list) struct run_list ended = {0};

    history_match(history, &(struct run_filter){.running = true}, &ids, NULL);
    if (!ids.count && running->run && running->run->status == RUN_RUNNING)
        strlist_add(&ids, running->run->id);
    if (!ids.count)
        return;
    run_free(TAKE(running->run));
    document_free(TAKE(running->figures));
    if (select_id(history, ids.items[ids.count - 1], &running->run, NULL) < 0)
        return;
    running->figures = document_new();
    if (running->run->status == RUN_RUNNING)
        result_view(running->figures, &(struct result){.run = running->run}, VIEW_LIVE);
    else if (history_list(history, &(struct run_filter){.ids = &ids, .leads = true}, 0, 1, &ended,
                          NULL) == 0)
        history_view_runs(running->figures, &ended);
}

/* Reads it again if the history has changed, with at most 1% of a CPU. */
static void follow_run(struct running *running, const struct board *board)
{
    const int64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    SCOPED(history) history = NULL;

    if (running->revision == board->revision ||
        (board->locked && clock_monotonic_ns() < running->read_at_ns))
        return;
    running->revision = board->revision;
    if (board_open_history(board, &history, NULL) == 0)
        read_run(running, history);
    running->read_at_ns = clock_monotonic_ns() + board_rest_ns(used_ns);
}

static void live_open(void *raw, struct board *board)
{
    struct live_state *state = raw;

    kernel_totals_clear(&state->totals);
    state->totals = totals_read(&board->root, true);
    if (!state->reading.cpu_count) {
        /* Only to list the CPUs: no time has passed for a load. */
        AUTO(kernel_totals) struct kernel_totals now = totals_read(&board->root, false);

        live_sample(&board->root, LIVE_FREQUENCY, &now, &state->reading);
    }
    state->sample_at_ns = 0;
    board->tick_at_ns = clock_monotonic_ns() + FIRST_SPAN_NS;
}

static void live_tick(void *raw, struct board *board)
{
    struct live_state *state = raw;
    const unsigned spin = board_is_yielding(board) ? 0 : LIVE_JITTER;

    follow_run(&state->running, board);
    if (board_is_yielding(board)) {
        const int64_t now_ns = clock_monotonic_ns(), slow_ns = board->tick_at_ns;

        board->tick_at_ns = now_ns + WATCHING_TICK_NS;
        if (now_ns < state->sample_at_ns)
            return;
        state->sample_at_ns = slow_ns;
    }
    live_sample(&board->root, LIVE_FREQUENCY | LIVE_TEMPERATURE | LIVE_PROCESSES | spin,
                &state->totals, &state->reading);
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        double *past = state->past[i];

        memmove(past + 1, past, (READINGS_KEPT - 1) * sizeof *past);
        memcpy(past, (const char *)&state->reading + gauges[i].offset, sizeof *past);
    }
    state->kept += state->kept < READINGS_KEPT;
}

static void live_input(void *raw, struct board *board, int input)
{
    struct live_state *state = raw;

    if (input == 'f') {
        state->folding = state->folded ? FOLD_NEVER : FOLD_ALWAYS;
        state->folded = !state->folded;
        pager_reset(board_pager(board));
    }
    pager_input(board_pager(board), input);
}

/* "running section 2 of 5 at v1.0, main: ./pack c". */
static void draw_run_title(const struct run *run, struct lines *out)
{
    const char *range = pairs_get(&run->tags, TAG_BISECT);
    const struct strlist *sections = &run->suite.sections;
    AUTO(strlist) struct strlist revisions = {0}, commands = {0};
    AUTO(strbuf) struct strbuf title = {0};

    for (size_t i = 0; i < run->variant_count; i++) {
        const char *revision = variant_value(run->variants[i], AXIS_REVISION);

        strlist_add_once(&commands, run->variants[i]->command_name);
        if (revision && !range)
            strlist_add_once(&revisions, revision);
    }
    strbuf_add(&title, run->status == RUN_RUNNING ? "running" : "ended");
    if (range)
        strbuf_printf(&title, " a step of bisect %s", range);
    for (size_t i = 0; i < sections->count; i++)
        if (text_equal(sections->items[i], run->suite.section))
            strbuf_printf(&title, " section %zu of %zu", i + 1, sections->count);
    for (size_t i = 0; i < revisions.count; i++)
        strbuf_printf(&title, "%s%s", i ? ", " : " at ", revisions.items[i]);
    for (size_t i = 0; i < commands.count; i++)
        strbuf_printf(&title, "%s%s", i ? ", " : ": ", commands.items[i]);
    lines_rule(out, title.data);
}

static void draw_headway(const struct headway *headway, struct lines *out)
{
    const int64_t left_ns = headway->ends_ns - clock_wall_ns();
    const int filled = (int)fmin(METER_WIDTH, METER_WIDTH * (double)headway->rounds /
                                                  fmax((double)headway->rounds_planned, 1));

    lines_start(out);
    lines_pad(out, 1);
    lines_repeat(out, TONE_ACCENT, lines_glyph(out, "■", "|"), filled);
    lines_repeat(out, TONE_DIM, lines_glyph(out, "·", "."), METER_WIDTH - filled);
    lines_add(out, TONE_STRONG, "  %zu of %zu rounds", headway->rounds, headway->rounds_planned);
    if (left_ns > 0)
        lines_add(out, TONE_PLAIN, ", about %s left",
                  format_duration((left_ns / NS_PER_S + 1) * NS_PER_S).text);
}

/* Adds no more lines than `out` has room for, and none without a run. */
static void draw_running(const struct running *running, struct lines *out)
{
    AUTO(lines) struct lines figures = lines_like(out, out->width - 1, out->height);

    if (!running->run)
        return;
    draw_run_title(running->run, out);
    if (running->run->status == RUN_RUNNING)
        draw_headway(&running->run->headway, out);
    layout_text(&figures, running->figures);

    const int shown = figures.count > lines_left(out) ? lines_left(out) - 1 : figures.count;
    lines_extend(out, &figures, 1, shown);
    if (shown > 0 && shown < figures.count) {
        lines_start(out);
        lines_add(out, TONE_DIM, " and %d more", figures.count - shown);
    }
}

/* On one line if it is `brief`. */
static void draw_lock(struct lines *out, const struct board *board, bool brief)
{
    AUTO_FREE char *holder = board->locked ? lock_holder_describe(&board->holder) : NULL;
    AUTO(lines) struct lines text = lines_like(out, out->width - (int)sizeof "lock ", 2);
    AUTO(lines) struct lines key = lines_like(out, (int)sizeof "lock", 1);

    lines_start(&key);
    lines_add(&key, TONE_DIM, " lock");
    if (holder && brief)
        layout_say(&text, TONE_WARN, "%s by pid %d", board->holder.shared ? "shared" : "held",
                   (int)board->holder.pid);
    else if (holder)
        layout_say(&text, TONE_WARN, "%s by %s", board->holder.shared ? "shared" : "held", holder);
    else
        layout_say(&text, TONE_GOOD, "free");
    lines_beside(out, &key, 1, &text);
}

static void draw_cpus(struct lines *out, struct live_state *state, struct board *board)
{
    const bool still = board->root.captured && isnan(state->reading.load);
    const struct lines below = lines_like(out, out->width, out->height - 1);
    struct pager *pager = board_pager(board);
    const size_t count = state->reading.cpu_count;

    pager->current = false;
    pager_begin(pager, &below);
    state->folded =
        cpus_draw(&pager->content, &state->reading, board->facts, still, state->folding);
    lines_rule(out, label_printf("%zu CPU%s%s", count, text_plural(count),
                                 !state->folded ? ""
                                 : still        ? ", a bar for each one's clock"
                                                : ", a bar for each one's load")
                        .text);
    pager_draw(pager, out);
}

static struct label gauge_figure(const struct gauge *gauge, double value)
{
    if (isnan(value))
        return label_printf("n/a");
    return gauge->celsius ? label_printf("%.0f C", value) : label_printf("%.1f%%", value * 100);
}

/* The newest reading is at the right. */
static void draw_gauge(struct lines *out, const struct live_state *state, size_t index, int rows)
{
    const struct gauge *gauge = &gauges[index];
    const double *past = state->past[index], now = state->kept ? past[0] : NAN;
    const int left = GAUGE_NAME_WIDTH + GAUGE_FIGURE_WIDTH, room = out->width - left;
    double peak = NAN;

    for (int age = 0; age < state->kept && age < room; age++)
        peak = fmax(peak, past[age]);
    for (int row = isnan(peak) ? rows - 1 : 0; row < rows; row++) {
        lines_start(out);
        if (row == rows - 1) {
            lines_add(out, TONE_DIM, " %-*s", GAUGE_NAME_WIDTH - 1, gauge->name);
            lines_add(out, isnan(now) ? TONE_DIM : TONE_STRONG, "%*s", GAUGE_FIGURE_WIDTH - 1,
                      gauge_figure(gauge, now).text);
        }
        lines_pad(out, left);
        for (int age = room - 1; age >= 0 && !isnan(peak); age--) {
            const double value = age < state->kept ? past[age] : NAN;
            const double span = fmax(peak, gauge->top) - gauge->bottom;

            if (isnan(value) && row == rows - 1)
                lines_add(out, TONE_DIM, "%s", lines_glyph(out, "·", " "));
            else
                lines_add(out, TONE_ACCENT, "%s",
                          plots_bar(SPARKLINE_FILL * (value - gauge->bottom) / span, row, rows));
        }
    }
}

static void draw_gauges(struct lines *out, const struct live_state *state)
{
    const int rows = clamp((out->height - 1) / GAUGE_COUNT, 1, GAUGE_ROWS_MAX);

    lines_rule(out, "noise");
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        draw_gauge(out, state, i, rows);
}

static void draw_busiest(struct lines *out, const struct live_reading *reading)
{
    const struct process_usage *usage = &reading->processes;
    const int before = out->count + 1;

    lines_rule(out, "busiest processes");
    for (size_t i = 0; i < usage->count && lines_left(out); i++) {
        const double share = (double)usage->busiest[i].cpu_ns / (double)reading->span_ns;

        if (share < SHARE_SHOWN_MIN)
            break;
        lines_start(out);
        lines_add(out, TONE_STRONG, "%5.0f%%", share * 100);
        lines_add(out, TONE_PLAIN, " %s", usage->busiest[i].name);
    }
    if (out->count == before) {
        lines_start(out);
        lines_add(out, TONE_DIM, "  %s", reading->has_processes ? "none" : "n/a");
    }
}

static void live_draw(void *raw, struct board *board, struct lines *out)
{
    struct live_state *state = raw;

    draw_lock(out, board,
              board->holder.pid && state->running.run && state->running.run->status == RUN_RUNNING);

    const int rows =
        clamp(lines_left(out) - GAUGE_COUNT - 1, RUNNING_ROWS_MIN, out->height * 3 / 5);
    AUTO(lines) struct lines running = lines_like(out, out->width, rows);
    draw_running(&state->running, &running);
    lines_extend(out, &running, 0, running.count);

    const int spare = lines_left(out) - GAUGE_COUNT - 1;
    AUTO(lines) struct lines cpus = lines_like(out, out->width, clamp(spare, CPU_ROWS_MIN, spare));
    if (!running.count || spare > CPU_ROWS_MIN)
        draw_cpus(&cpus, state, board);
    lines_extend(out, &cpus, 0, cpus.count);
    if (out->width < BESIDE_WIDTH_MIN) {
        draw_gauges(out, state);
        draw_busiest(out, &state->reading);
        return;
    }

    const int width = clamp(out->width / 5, BUSIEST_WIDTH, out->width);
    AUTO(lines) struct lines left = lines_like(out, out->width - width - 1, lines_left(out));
    AUTO(lines) struct lines right = lines_like(out, width, lines_left(out));
    draw_gauges(&left, state);
    draw_busiest(&right, &state->reading);
    lines_beside(out, &left, 1, &right);
}

static void live_clear(void *raw)
{
    struct live_state *state = raw;

    run_free(state->running.run);
    document_free(state->running.figures);
    kernel_totals_clear(&state->totals);
    live_reading_clear(&state->reading);
}

const struct screen screen_live = {
    .title = "Live",
    .keys = {{"f", "fold", "show each CPU as a row, or as one cell whose height is its load"},
             {"j/k", "scroll", "scroll the CPUs"}},
    .legend = "A running benchmark's verdicts are those so far. Its rounds include warmup, and the "
              "plan is an estimate, which a decided gate cuts short. Cores are P (performance), M "
              "(medium), E (efficiency) or LP (low-power). Jitter is "
              "the share of its time that a busy loop lost; it is not measured during a benchmark.",
    .state_size = sizeof(struct live_state),
    .open = live_open,
    .tick = live_tick,
    .input = live_input,
    .draw = live_draw,
    .clear = live_clear,
};
