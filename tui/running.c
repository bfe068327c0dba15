#include "tui/running.h"

#include <math.h>

#include "auditor/analysis/history/select.h"
#include "core/base/clock.h"
#include "reports/documents/history/list_view.h"
#include "reports/documents/result/result.h"
#include "tui/draw/layout.h"

enum {
    METER_WIDTH = 24
};

void running_clear(struct running *running)
{
    run_free(TAKE(running->run));
    document_free(TAKE(running->figures));
}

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
    running_clear(running);
    if (select_id(history, ids.items[ids.count - 1], &running->run, NULL) < 0)
        return;
    running->figures = document_new();
    if (running->run->status == RUN_RUNNING)
        result_view(running->figures, &(struct result){.run = running->run}, VIEW_LIVE);
    else if (history_list(history, &(struct run_filter){.ids = &ids, .leads = true}, 0, 1, &ended,
                          NULL) == 0)
        history_view_runs(running->figures, &ended);
}

void running_follow(struct running *running, const struct board *board)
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

/* "running section 2 of 5 at v1.0, main: ./pack c". */
static void draw_title(const struct run *run, struct lines *out)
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

void running_draw(const struct running *running, struct lines *out)
{
    AUTO(lines) struct lines figures = lines_like(out, out->width - 1, out->height);

    if (!running->run)
        return;
    draw_title(running->run, out);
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
