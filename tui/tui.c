#include "tui/tui.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "reports/render/terminal.h"
#include "tui/screen.h"

enum {
    TITLED_WIDTH_MIN = 64,  /* below this only the current tab is named */
    HEADED_HEIGHT_MIN = 10, /* below this the conditions give way to the screen */
    CONDITION_WIDTH_MAX = 24,
    CONDITION_GAP = 2,
    ANSWER_BYTES_MAX = 200,
};

const struct screen *const screens[SCREEN_COUNT] = {
    [SCREEN_AUDIT] = &screen_audit,     [SCREEN_LIVE] = &screen_live,
    [SCREEN_HISTORY] = &screen_history, [SCREEN_COMPARE] = &screen_compare,
    [SCREEN_EVENTS] = &screen_events,   [SCREEN_RUN] = &screen_run,
    [SCREEN_CAUSES] = &screen_causes,   [SCREEN_REPEAT] = &screen_repeat,
    [SCREEN_TREND] = &screen_trend,     [SCREEN_HELP] = &screen_help,
};

struct tui {
    struct board board;
    void *states[SCREEN_COUNT];
};

static void tui_clear(struct tui *tui)
{
    for (int id = 0; id < SCREEN_COUNT; id++) {
        if (screens[id]->clear)
            screens[id]->clear(tui->states[id]);
        free(tui->states[id]);
    }
    board_clear(&tui->board);
}

static void add_tabs(struct lines *out, const struct board *board)
{
    const bool titled = out->width >= TITLED_WIDTH_MIN;

    lines_start(out);
    lines_add(out, TONE_STRONG, "%s", titled ? " benchvet " : "");
    for (int tab = 0; tab < TAB_COUNT; tab++) {
        if (tab == (int)board->trail[0]) {
            lines_add_button(out, label_printf(" %d %s ", tab + 1, screens[tab]->title).text);
            continue;
        }
        lines_add(out, TONE_ACCENT, " %d", tab + 1);
        lines_add(out, TONE_PLAIN, "%s%s ", titled ? " " : "", titled ? screens[tab]->title : "");
    }
}

/* At the right end of the tabs, in the longest form that fits. */
static void add_mode(struct lines *out, const struct board *board)
{
    const char *const yielding[] = {"a benchmark runs: slow refresh", "slow refresh", NULL};
    const char *const captured[] = {"a captured machine", "captured", NULL};
    const bool yields = board_is_yielding(board);

    if (!yields && !board->request->sysroot)
        return;
    for (const char *const *words = yields ? yielding : captured; *words; words++) {
        const int column = out->width - (int)strlen(*words) - 1;

        if (column >= lines_column(out)) {
            lines_pad(out, column);
            lines_add(out, yields ? TONE_WARN : TONE_DIM, "%s", *words);
            return;
        }
    }
}

static struct label isolation_words(const struct facts *facts)
{
    const struct cpuset cpus = isolated_cpus(facts);
    AUTO_FREE char *list = cpuset_format(&cpus);

    if (strlen(list) > CONDITION_WIDTH_MAX)
        return label_printf("%d CPUs", cpuset_count(&cpus));
    return label_printf("%s", *list ? list : facts_text(facts, FACT_CPU_ISOLATED) ? "none" : "");
}

/* `value` is NULL or empty if it is unknown. */
static void add_condition(struct lines *out, const struct board *board, const char *rule,
                          const char *name, const char *value)
{
    const struct finding *finding = findings_find(&board->findings, rule);
    const enum finding_status status = finding ? finding->status : FINDING_INFO;
    const bool known = value && *value;
    AUTO(lines) struct lines item = lines_like(out, out->width, 1);

    lines_start(&item);
    lines_add(&item, TONE_DIM, "%s ", name);
    lines_add(&item,
              !known                                                ? TONE_PLAIN
              : status == FINDING_INFO || status == FINDING_UNKNOWN ? TONE_STRONG
                                                                    : finding_tone(status),
              "%.*s%s", CONDITION_WIDTH_MAX, known ? value : "unknown",
              status >= FINDING_WARN ? "!" : "");
    if (lines_column(out) && lines_column(out) + CONDITION_GAP + item.items->width > out->width)
        lines_start(out);
    lines_pad(out, lines_column(out) ? lines_column(out) + CONDITION_GAP : 1);
    lines_add_line(out, item.items, out->width);
}

/* The tabs, and the conditions of the machine. */
static void add_head(struct lines *out, const struct board *board)
{
    const struct facts *facts = board->facts;

    add_tabs(out, board);
    add_mode(out, board);
    if (out->height < HEADED_HEIGHT_MIN)
        return;
    lines_start(out);
    add_condition(out, board, "cpu.governor", "governor",
                  facts_text(facts, FACT_CPU_FREQ_GOVERNORS));
    add_condition(out, board, "cpu.turbo", "turbo", facts_text(facts, FACT_CPU_TURBO));
    add_condition(out, board, "cpu.isolation", "isolation", isolation_words(facts).text);
    add_condition(out, board, "cpu.mitigations", "mitigations", mitigation_words(facts).text);
}

/* Leaves the key out unless `reserved` cells stay free after it. */
static void add_key(struct lines *out, const char *key, const char *label, int reserved)
{
    if (lines_column(out) + (int)(strlen(key) + strlen(label)) + 2 + reserved > out->width)
        return;
    lines_add(out, TONE_STRONG, " %s ", key);
    lines_add_button(out, label);
}

static void add_keys(struct lines *out, const struct board *board)
{
    const int closing = sizeof " ? help q quit" - 1;

    lines_start(out);
    if (board->depth > 1)
        add_key(out, "Esc", "back", closing);
    for (const struct key_hint *hint = screens[board_screen(board)]->keys; hint->key; hint++)
        if (hint->label)
            add_key(out, hint->key, hint->label, closing);
    add_key(out, "Tab", "next", closing);
    add_key(out, "?", "help", 0);
    add_key(out, "q", "quit", 0);
}

static void add_prompt(struct lines *out, const char *question, const struct strbuf *answer,
                       const char *action)
{
    AUTO(strlist) struct strlist typed = {0};

    lines_start(out);
    lines_add(out, TONE_ACCENT, " %s: ", question);
    strlist_add_owned(&typed, terminal_text(strbuf_text(answer), out->unicode));
    terminal_shorten(&typed, (size_t)clamp(out->width - lines_column(out) - 1, 1, out->width),
                     out->unicode);
    lines_add(out, TONE_STRONG, "%s", typed.items[0]);
    lines_add_button(out, " ");
    lines_pad(out, out->width - (int)(strlen(action) + sizeof " Enter  Esc cancel"));
    add_key(out, "Enter", action, 0);
    add_key(out, "Esc", "cancel", 0);
}

/* The prompt, else the notice, else the keys. */
static void add_foot(struct lines *out, const struct board *board)
{
    AUTO(lines) struct lines notice = lines_like(out, out->width - 1, out->height);

    if (board->prompt && !board->prompt->answered) {
        add_prompt(out, board->prompt->question, &board->search, board->prompt->action);
    } else if (board->prompt) {
        add_prompt(
            out,
            label_printf("%s for %.*s", board->prompt->question, RUN_ID_SHORT, board->choice.id)
                .text,
            &board->answer, board->prompt->action);
    } else if (board->notice) {
        layout_say(&notice, board->notice_tone, "%s", board->notice);
        lines_extend(out, &notice, 1, out->height);
    } else {
        add_keys(out, board);
    }
}

static void draw_page(const struct screen *screen, void *state, struct board *board,
                      struct lines *out)
{
    struct pager *pager = board_pager(board);
    const struct lines below = lines_like(out, out->width, out->height - 1);
    SCOPED(document) document = document_new();

    if (screen->follows_history && pager->revision != board->revision)
        pager->current = false;
    pager->revision = board->revision;
    if (pager_begin(pager, &below)) {
        strbuf_clear(&pager->heading);
        screen->page(state, board, &pager->heading, document);
        layout_document(&pager->content, document);
    }
    lines_rule(out, strbuf_text(&pager->heading));
    pager_draw(pager, out);
}

static void draw(struct tui *tui, bool afresh)
{
    const enum screen_id id = board_screen(&tui->board);
    AUTO(lines) struct lines all = display_lines(tui->board.request->unicode);
    AUTO(lines) struct lines head = lines_like(&all, all.width, all.height);
    AUTO(lines) struct lines foot = lines_like(&all, all.width, all.height / 3);

    add_head(&head, &tui->board);
    add_foot(&foot, &tui->board);

    const int rows = all.height - head.count - foot.count;
    AUTO(lines) struct lines body = lines_like(&all, all.width, rows);
    if (screens[id]->page)
        draw_page(screens[id], tui->states[id], &tui->board, &body);
    else
        screens[id]->draw(tui->states[id], &tui->board, &body);
    lines_extend(&all, &head, 0, all.height);
    lines_extend(&all, &body, 0, rows);
    lines_fill(&all, all.height - foot.count);
    lines_extend(&all, &foot, 0, lines_left(&all));
    display_show(&all, afresh);
}

static void tick(struct tui *tui)
{
    const enum screen_id id = board_screen(&tui->board);

    board_tick(&tui->board);
    if (screens[id]->tick)
        screens[id]->tick(tui->states[id], &tui->board);
}

static int unalias(int input)
{
    static const struct {
        int alias, input;
    } aliases[] = {
        {'k', INPUT_UP},
        {'j', INPUT_DOWN},
        {'h', INPUT_LEFT},
        {'l', INPUT_RIGHT},
        {'g', INPUT_HOME},
        {'G', INPUT_END},
        {INPUT_CONTROL('b'), INPUT_PAGE_UP},
        {INPUT_CONTROL('u'), INPUT_PAGE_UP},
        {INPUT_CONTROL('f'), INPUT_PAGE_DOWN},
        {INPUT_CONTROL('d'), INPUT_PAGE_DOWN},
        {INPUT_CONTROL('l'), 'r'},
        {INPUT_BACKSPACE, INPUT_ESCAPE},
        {'?', INPUT_HELP},
        {'q', INPUT_CLOSED},
    };

    for (size_t i = 0; i < ARRAY_LEN(aliases); i++)
        if (aliases[i].alias == input)
            return aliases[i].input;
    return input;
}

static void edit(struct strbuf *answer, int input)
{
    char bytes[MB_LEN_MAX];

    if (input == INPUT_BACKSPACE && answer->length) {
        size_t length = answer->length - 1;

        for (uint32_t code; length && !text_character(answer->data + length, &code);)
            length--;
        strbuf_truncate(answer, length);
    } else if (input == INPUT_ESCAPE || input == INPUT_CONTROL('u')) {
        strbuf_clear(answer);
    } else if (input < INPUT_NONE && iswprint((wint_t)input) && answer->length < ANSWER_BYTES_MAX) {
        const size_t length = wcrtomb(bytes, (wchar_t)input, &(mbstate_t){0});

        if (length <= sizeof bytes)
            strbuf_add_bytes(answer, bytes, length);
    }
}

static int type(struct board *board, int input)
{
    const bool searching = !board->prompt->answered;
    struct error err;

    edit(searching ? &board->search : &board->answer, input);
    if (input == INPUT_ENTER && !searching) {
        if (board->prompt->answered(board, strbuf_text(&board->answer), &err) < 0)
            board_notice(board, TONE_BAD, "%s", err.message);
        board_hurry(board);
    }
    if (input == INPUT_ENTER || input == INPUT_ESCAPE)
        board->prompt = NULL;
    /* The matches can be moved through while typing. */
    return searching && (input == INPUT_UP || input == INPUT_DOWN) ? input : INPUT_NONE;
}

/* The keys that work everywhere. Gives what is left for the screen; INPUT_CLOSED means quit. */
static int keys_handle(struct board *board, int input)
{
    const int tab = board->trail[0];

    if (input == INPUT_NONE || input == INPUT_CLOSED)
        return input;
    text_set(&board->notice, NULL);
    if (board->prompt)
        return type(board, input);
    input = unalias(input);
    if (input >= '1' && input < '1' + TAB_COUNT)
        board_go(board, input - '1');
    else if (input == INPUT_TAB || input == INPUT_BACK_TAB)
        board_go(board, (tab + (input == INPUT_TAB ? 1 : TAB_COUNT - 1)) % TAB_COUNT);
    else if (input == INPUT_HELP && board_screen(board) != SCREEN_HELP)
        board_go(board, SCREEN_HELP);
    else if ((input == INPUT_HELP || input == INPUT_ESCAPE) && board->depth > 1)
        board->depth--;
    else if (input == 'r')
        board_hurry(board);
    else
        return input;
    return INPUT_NONE;
}

/* False once the user has quit. */
static bool act(struct tui *tui, int input)
{
    const enum screen_id before = board_screen(&tui->board);

    input = keys_handle(&tui->board, input);
    if (input == INPUT_CLOSED)
        return false;
    if (input != INPUT_NONE && screens[before]->input)
        screens[before]->input(tui->states[before], &tui->board, input);
    if (screens[before]->page)
        pager_input(&tui->board.pagers[before], input);

    const enum screen_id after = board_screen(&tui->board);
    if (after != before) {
        if (screens[after]->open)
            screens[after]->open(tui->states[after], &tui->board);
        else if (screens[after]->page)
            pager_reset(board_pager(&tui->board));
        draw(tui, false); /* keys that were typed ahead act on what it shows */
    }
    return true;
}

int tui_run(const struct tui_request *request, struct error *err)
{
    AUTO(tui) struct tui tui = {0};
    int rc = board_start(&tui.board, request, err);
    int input = INPUT_NONE;

    for (int id = 0; id < SCREEN_COUNT; id++)
        tui.states[id] = xcalloc(1, screens[id]->state_size);
    if (rc == 0)
        rc = display_open(request->color, err);
    if (rc < 0)
        return rc;
    while (act(&tui, input)) {
        const bool hurried = !tui.board.tick_at_ns;

        /* Keys that are waiting go first, so that a slow search is not made for each letter. */
        if (input != INPUT_NONE && (input = display_read(0)) != INPUT_NONE)
            continue;
        if (clock_monotonic_ns() >= tui.board.tick_at_ns)
            tick(&tui);
        draw(&tui, hurried);
        input = display_read(tui.board.tick_at_ns - clock_monotonic_ns());
    }
    display_close();
    return 0;
}
