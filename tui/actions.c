#include "tui/actions.h"

#include <unistd.h>

#include "core/base/text.h"
#include "db/baselines.h"
#include "db/lookup.h"

/* The chosen run, or every section of the chosen suite. */
static int open_chosen(const struct board *board, enum history_mode mode, struct history **out,
                       struct strlist *out_ids, struct error *err)
{
    const struct choice *choice = &board->choice;
    const int rc = history_open(board->request->history, mode, out, err);

    if (rc == 0 && choice->suite)
        return history_sections(*out, choice->project, choice->suite, out_ids, err);
    strlist_add(out_ids, choice->id);
    return rc;
}

/* Sets a mark as the base, else the candidate; or removes it, if it is set. */
static void toggle_mark(struct board *board, const char *mark, const char *kind)
{
    char **marks = board->marks;

    for (int side = 0; side < SIDE_COUNT; side++) {
        if (text_equal(marks[side], mark)) {
            text_set(&marks[side], NULL);
            return;
        }
    }
    text_set(&marks[marks[SIDE_BASE] ? SIDE_CANDIDATE : SIDE_BASE], mark);
    if (marks[SIDE_CANDIDATE])
        board_notice(board, TONE_PLAIN, "two %s are marked; 4 compares them", kind);
    else
        board_notice(board, TONE_PLAIN, "marked as the base; now mark the candidate");
}

/* One benchmark of the chosen run; if that is NULL, the run or its whole suite. */
static void mark_choice(struct board *board, const char *benchmark)
{
    AUTO(strlist) struct strlist ids = {0};
    SCOPED(history) history = NULL;
    struct error err;

    if (open_chosen(board, HISTORY_READ, &history, &ids, &err) < 0) {
        board_notice(board, TONE_BAD, "%s", err.message);
        return;
    }

    AUTO_FREE char *mark =
        benchmark ? xasprintf("%s:%s", board->choice.id, benchmark) : strlist_join(&ids, ",");
    if (*mark)
        toggle_mark(board, mark, benchmark ? "benchmarks" : "runs");
}

static int name_baseline(struct board *board, const char *name, struct error *err)
{
    AUTO(strlist) struct strlist ids = {0};
    SCOPED(history) history = NULL;
    int rc = open_chosen(board, HISTORY_WRITE_BRIEFLY, &history, &ids, err);

    if (rc == 0)
        rc = baseline_set(history, board->choice.project, name, &ids, err);
    board_notice(board, TONE_GOOD, "the baseline %s is %srun %.*s", name,
                 board->choice.suite ? "the suite of " : "", RUN_ID_SHORT, board->choice.id);
    return rc;
}

static int write_note(struct board *board, const char *note, struct error *err)
{
    SCOPED(history) history = NULL;
    int rc = history_open(board->request->history, HISTORY_WRITE_BRIEFLY, &history, err);

    if (rc == 0 && (rc = history_amend(history, board->choice.id, NULL, note, err)) == 0)
        text_set(&board->choice.note, note);
    board_notice(board, TONE_GOOD, "the note is %s", *note ? "stored" : "removed");
    return rc;
}

static int write_report(struct board *board, const char *path, struct error *err)
{
    AUTO(strlist) struct strlist ids = {0};
    SCOPED(history) history = NULL;

    if (access(path, F_OK) == 0)
        return error_set(err, EEXIST, "%s exists; name another file", path);

    const int rc = open_chosen(board, HISTORY_READ, &history, &ids, err);
    board_notice(board, TONE_GOOD, "wrote %s", path);
    return rc < 0 ? rc
                  : board->request->write_report(history, board->choice.project, &ids, path, err);
}

static void ask(struct board *board, const struct prompt *prompt, const char *suggestion)
{
    strbuf_clear(&board->answer);
    strbuf_add(&board->answer, suggestion ? suggestion : "");
    board->prompt = prompt;
}

void actions_input(struct board *board, int input)
{
    static const struct prompt baseline = {"baseline", "name", name_baseline},
                               note = {"note", "store", write_note},
                               report = {"report", "write", write_report};

    if (input == 'm' || input == 'c')
        mark_choice(board, input == 'c' ? board->choice.benchmark : NULL);
    else if (input == 't')
        board_go(board, SCREEN_TREND);
    else if (input == 'w')
        board_go(board, SCREEN_CAUSES);
    else if (input == 'a')
        board_go(board, SCREEN_REPEAT);
    else if (input == 'b')
        ask(board, &baseline, NULL);
    else if (input == 'n')
        ask(board, &note, board->choice.note);
    else if (input == 'o')
        ask(board, &report,
            label_printf("benchvet-%.*s.html", RUN_ID_SHORT, board->choice.id).text);
}
