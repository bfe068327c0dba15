#include "tui/frame.h"

#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/label.h"
#include "reports/render/terminal.h"
#include "tui/screen.h"

enum {
    TITLED_WIDTH_MIN = 64,  /* below this only the current tab is named */
    HEADED_HEIGHT_MIN = 10, /* below this the conditions give way to the screen */
    CONDITION_WIDTH_MAX = 24,
    CONDITION_GAP = 2,
};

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

void frame_head(struct lines *out, const struct board *board)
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

void frame_foot(struct lines *out, const struct board *board)
{
    AUTO(lines) struct lines notice = lines_like(out, out->width - 1, out->height);

    if (board->prompt == PROMPT_SEARCH) {
        add_prompt(out, "search", &board->search, "keep");
    } else if (board->prompt == PROMPT_BASELINE) {
        add_prompt(out, label_printf("baseline for %.*s", RUN_ID_SHORT, board->choice.id).text,
                   &board->baseline, "name");
    } else if (board->notice) {
        layout_say(&notice, board->notice_tone, "%s", board->notice);
        lines_extend(out, &notice, 1, out->height);
    } else {
        add_keys(out, board);
    }
}
