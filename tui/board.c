#include "tui/board.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "auditor/analysis/history/select.h"
#include "auditor/revisions/past.h"
#include "auditor/rules/audit.h"
#include "core/base/clock.h"
#include "core/base/text.h"

#define TICK_NS NS_PER_S
#define YIELDING_TICK_NS (10 * NS_PER_S)

/* A file's time is coarse, and is set before the transaction that changed it can be read. */
#define SETTLING_NS (2 * NS_PER_S)

enum {
    AUDIT_TICKS = 2,
    REST_FACTOR = 100,
};

bool board_is_yielding(const struct board *board)
{
    return board->locked && !board->holder.shared;
}

static int64_t tick_span_ns(const struct board *board)
{
    return board_is_yielding(board) ? YIELDING_TICK_NS : TICK_NS;
}

int64_t board_rest_ns(int64_t used_ns)
{
    return (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns) * REST_FACTOR;
}

static int audit(struct board *board, struct error *err)
{
    const struct tui_request *request = board->request;
    const struct machine_request what = {.cpus = request->policy->cpus};
    const int64_t now_ns = clock_monotonic_ns(), used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    SCOPED(facts) facts = facts_new();
    struct findings findings = {0}; /* stays empty if the audit fails */
    const int rc = audit_machine(request->sysroot, &what, facts, &findings, err);
    const int64_t rest_ns = board_rest_ns(used_ns);
    const int64_t usual_ns = AUDIT_TICKS * tick_span_ns(board);

    board->audit_at_ns = now_ns + (rest_ns > usual_ns ? rest_ns : usual_ns);
    if (rc < 0)
        return rc;
    policy_apply(request->policy, &findings);
    findings_sort(&findings);
    facts_free(board->facts);
    board->facts = TAKE(facts);
    findings_clear(&board->findings);
    board->findings = findings;
    return 0;
}

int board_start(struct board *board, const struct tui_request *request, struct error *err)
{
    *board = (struct board){.request = request, .revision = 1, .depth = 1};

    const int rc = sysroot_open(request->sysroot, &board->root, err);
    return rc < 0 ? rc : audit(board, err);
}

void board_clear(struct board *board)
{
    sysroot_clear(&board->root);
    facts_free(board->facts);
    findings_clear(&board->findings);
    free(board->choice.id);
    free(board->choice.project);
    free(board->choice.note);
    free(board->choice.benchmark);
    free(board->choice.trend);
    free(board->choice.suite);
    for (int side = 0; side < SIDE_COUNT; side++)
        free(board->marks[side]);
    trend_clear(&board->trend);
    strbuf_clear(&board->search);
    strbuf_clear(&board->answer);
    free(board->notice);
    for (int id = 0; id < SCREEN_COUNT; id++) {
        strbuf_clear(&board->pagers[id].heading);
        lines_clear(&board->pagers[id].content);
    }
}

/* When it was last written; 0 if it is missing or empty, as the log of a mere reader is. */
static int64_t written_ns(const char *path)
{
    struct stat file;

    if (stat(path, &file) < 0 || !file.st_size)
        return 0;
    return file.st_ctim.tv_sec * NS_PER_S + file.st_ctim.tv_nsec;
}

static bool history_has_moved(struct board *board)
{
    AUTO_FREE char *real = realpath(board->request->history, NULL);
    AUTO_FREE char *log = real ? xasprintf("%s-wal", real) : NULL;
    const int64_t since_ns = board->history_looked_ns - SETTLING_NS;
    const bool existed = board->history_existed;

    board->history_looked_ns = clock_wall_ns();
    board->history_existed = real != NULL;
    return real ? !existed || written_ns(real) > since_ns || written_ns(log) > since_ns : existed;
}

void board_tick(struct board *board)
{
    const bool was_locked = board->locked;
    struct error err;

    board->locked = lock_peek(&board->holder);
    /* A run that is killed changes no file, but frees the lock. */
    if (history_has_moved(board) || board->locked != was_locked)
        board->revision++;
    if ((clock_monotonic_ns() >= board->audit_at_ns || (was_locked && !board->locked)) &&
        audit(board, &err) < 0)
        board_notice(board, TONE_BAD, "the audit is out of date: %s", err.message);
    board->tick_at_ns = clock_monotonic_ns() + tick_span_ns(board);
}

void board_hurry(struct board *board)
{
    board->tick_at_ns = board->audit_at_ns = 0;
    board->revision++;
}

enum screen_id board_screen(const struct board *board)
{
    return board->trail[board->depth - 1];
}

struct pager *board_pager(struct board *board)
{
    return &board->pagers[board_screen(board)];
}

void board_go(struct board *board, enum screen_id screen)
{
    size_t place = 0;

    while ((int)screen >= TAB_COUNT && place < board->depth && board->trail[place] != screen)
        place++;
    board->trail[place] = screen;
    board->depth = place + 1;
}

void board_notice(struct board *board, enum tone tone, const char *format, ...)
{
    struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    free(board->notice);
    board->notice = strbuf_take(&text);
    board->notice_tone = tone;
}

int board_open_history(const struct board *board, struct history **out, struct error *err)
{
    return select_open(board->request->history, HISTORY_READ, out, err);
}

void board_choose(struct board *board, const struct run *run, const char *benchmark,
                  const char *trend)
{
    if (!text_equal(board->choice.project, run->project))
        board->trend_revision = 0;
    text_set(&board->choice.id, run->id);
    text_set(&board->choice.project, run->project);
    text_set(&board->choice.note, run->note);
    text_set(&board->choice.benchmark, benchmark);
    text_set(&board->choice.trend, trend ? trend : benchmark);
    text_set(&board->choice.suite, NULL);
}

int board_trend(struct board *board, struct error *err)
{
    const struct policy *policy = board->request->policy;
    const struct run_filter filter = {.project = board->choice.project,
                                      .benchmark = board->choice.trend};
    SCOPED(history) history = NULL;

    if (!filter.benchmark)
        return error_set(err, ENOENT, "this run has no benchmark to follow");
    if (board->trend_revision == board->revision &&
        text_equal(board->trend.benchmark, filter.benchmark))
        return 0;
    trend_clear(&board->trend);

    int rc = board_open_history(board, &history, err);
    if (rc == 0)
        rc = trend_load(history, &filter, BOARD_TREND_RUNS, &board->trend, err);
    git_describe_points(&board->trend);
    if (rc == 0)
        rc = trend_find_changes(history, &board->trend, criteria_of_policy(policy).threshold, err);
    board->trend_revision = rc == 0 ? board->revision : 0;
    return rc;
}
