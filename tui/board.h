/* What the screens share: the machine, the history, and what the user has chosen. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "auditor/experiment/lock.h"
#include "auditor/rules/policy.h"
#include "core/base/strbuf.h"
#include "probes/machine/sysroot.h"
#include "reports/documents/document.h"
#include "tui/draw/scroll.h"

struct tui_request {
    const char *history; /* its path; it need not exist */
    const char *project;
    bool all_projects;
    const char *sysroot; /* NULL: the live machine */
    const struct policy *policy;
    bool unicode, color;
    /* In the format that the ending of `path` names. */
    int (*write_report)(struct history *history, const char *project, const struct strlist *ids,
                        const char *path, struct error *err);
};

enum screen_id {
    SCREEN_AUDIT,
    SCREEN_LIVE,
    SCREEN_HISTORY,
    SCREEN_COMPARE,
    SCREEN_EVENTS,
    SCREEN_RUN,
    SCREEN_CAUSES,
    SCREEN_REPEAT,
    SCREEN_TREND,
    SCREEN_HELP,
    SCREEN_COUNT,
};

enum {
    TAB_COUNT = SCREEN_RUN, /* the others open over a tab */
    BOARD_TREND_RUNS = 1000,
};

enum mark {
    SIDE_BASE,
    SIDE_CANDIDATE,
    SIDE_COUNT,
};

struct board;

/* A question at the foot of the screen. */
struct prompt {
    const char *question, *action;
    /* Acts on the chosen run, and gives a notice if that went well. NULL for the search. */
    int (*answered)(struct board *board, const char *answer, struct error *err);
};

/* The run and benchmark that keys act on. */
struct choice {
    char *id, *project, *note;
    char *benchmark, *trend; /* its name, and that of its trend; NULL if the run has none */
    char *suite;             /* its id, if a whole suite is chosen; else NULL */
};

struct board {
    const struct tui_request *request;
    struct sysroot root;
    struct facts *facts;
    struct findings findings; /* worst first */
    bool locked;
    struct lock_holder holder;
    int64_t tick_at_ns, audit_at_ns; /* when each is next due, on the monotonic clock */

    unsigned revision;         /* of the history: it grows whenever that may have changed */
    int64_t history_looked_ns; /* since 1970 */
    bool history_existed;
    struct choice choice;
    char *marks[SIDE_COUNT]; /* ID, ID:BENCHMARK or a suite's ID,ID; NULL where none is marked */
    struct trend trend;      /* see board_trend */
    unsigned trend_revision;

    enum screen_id trail[SCREEN_COUNT]; /* a tab, and what was opened over it */
    size_t depth;
    struct pager pagers[SCREEN_COUNT];
    const struct prompt *prompt; /* NULL while nothing is asked */
    struct strbuf search, answer;
    char *notice; /* in place of the key bar, until the next key; may be NULL */
    enum tone notice_tone;
};

/* Audits the machine. Fails as that does. Clear the board either way. */
int board_start(struct board *board, const struct tui_request *request, struct error *err);
void board_clear(struct board *board);

/* Whether a benchmark holds the lock, so that the dashboard should stay out of its way. */
bool board_is_yielding(const struct board *board);

/* Looks at the lock and the history, audits if that is due, and sets the time of the next tick. */
void board_tick(struct board *board);

/* How long to rest after work that began at this CPU time of the thread, to use 1% of a CPU. */
int64_t board_rest_ns(int64_t used_ns);

/* Has the next tick come now, and read everything again. */
void board_hurry(struct board *board);

enum screen_id board_screen(const struct board *board);

/* That of the screen in view. */
struct pager *board_pager(struct board *board);

/* A tab replaces the trail; any other screen is added to it, or returned to. */
void board_go(struct board *board, enum screen_id screen);

PRINTF_LIKE(3, 4) void board_notice(struct board *board, enum tone tone, const char *format, ...);

/* For one reading: a handle that stayed open would miss a history that is created or replaced. */
int board_open_history(const struct board *board, struct history **out, struct error *err);

/* `trend` is NULL where that is the benchmark's name. */
void board_choose(struct board *board, const struct run *run, const char *benchmark,
                  const char *trend);

/* The latest BOARD_TREND_RUNS runs of the chosen benchmark, with its changes, in `board->trend`. */
int board_trend(struct board *board, struct error *err);
