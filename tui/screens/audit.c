/* The audit: every finding, and the selected one in full. */
#include <string.h>

#include "auditor/rules/rule.h"
#include "core/base/text.h"
#include "reports/documents/machine/audit_view.h"
#include "tui/screen.h"

enum {
    BESIDE_WIDTH_MIN = 150,
    DETAIL_ROWS = 11,
    SPLIT_ROWS_MIN = 10, /* with fewer, the list and the detail take turns */
    STATUS_WIDTH = sizeof "unknown",
    NAMED_WIDTH_MIN = 70, /* for a column of rule ids */
};

struct audit_state {
    struct scroll scroll;
    struct label selected; /* a rule's id, once the user has moved: findings change places */
    bool expanded;
};

static void follow_selection(struct audit_state *state, const struct findings *findings)
{
    const struct finding *finding = findings_find(findings, state->selected.text);

    if (finding)
        state->scroll.cursor = (int)(finding - findings->items);
    scroll_fit(&state->scroll, state->scroll.rows, (int)findings->count);
}

static void audit_input(void *raw, struct board *board, int input)
{
    struct audit_state *state = raw;

    if (input == INPUT_ENTER || input == INPUT_ESCAPE) {
        state->expanded = input == INPUT_ENTER && !state->expanded;
        pager_reset(board_pager(board));
    } else if (state->expanded) {
        pager_input(board_pager(board), input);
        return;
    }
    if (!board->findings.count)
        return;
    follow_selection(state, &board->findings);
    scroll_input(&state->scroll, input, (int)board->findings.count);
    state->selected = label_printf("%s", board->findings.items[state->scroll.cursor].id);
}

static void draw_summary(struct lines *out, const struct board *board)
{
    SCOPED(document) machine = document_new();
    SCOPED(document) verdict = document_new();
    AUTO(lines) struct lines text = lines_like(out, out->width - 1, out->height);

    audit_view(machine, board->facts, &(struct findings){0}, board->request->policy, AUDIT_FOLDED);
    audit_view_verdict(verdict, &board->findings);
    layout_text(&text, machine);
    layout_text(&text, verdict);
    lines_extend(out, &text, 1, text.count);
}

static void draw_list(struct lines *out, struct scroll *scroll, const struct findings *findings)
{
    AUTO(lines) struct lines rows = lines_like(out, out->width, out->height);
    AUTO_FREE char *title = findings_tally(findings);
    int summary_column = 0;

    lines_rule(out, title);
    scroll_fit(scroll, lines_left(out), (int)findings->count);
    for (size_t i = 0; i < findings->count && out->width >= NAMED_WIDTH_MIN; i++)
        summary_column = clamp(STATUS_WIDTH + (int)strlen(findings->items[i].id) + 1,
                               summary_column, out->width);
    for (int i = scroll->top; i < (int)findings->count && lines_left(out); i++) {
        const struct finding *finding = &findings->items[i];

        lines_start(&rows);
        lines_add(&rows, finding_tone(finding->status), "%-*s", STATUS_WIDTH,
                  finding_status_names[finding->status]);
        lines_add(&rows, TONE_DIM, "%s", summary_column ? finding->id : "");
        lines_pad(&rows, summary_column);
        lines_add(&rows, TONE_PLAIN, "%s", finding->summary);
        lines_row(out, &rows.items[rows.count - 1], i == scroll->cursor);
    }
}

static void draw_detail(struct lines *out, struct pager *pager, const struct finding *finding)
{
    const struct rule *rule = rule_find(finding->id);
    const char *why = rule ? rule->why : finding->why;
    AUTO_FREE char *title = xasprintf("%s: %s", finding->id, rule ? rule->title : "");
    SCOPED(document) document = document_new();

    document_field(document, finding_status_names[finding->status], finding_tone(finding->status),
                   "%s", finding->summary);
    if (finding->fix)
        document_field(document, "fix", TONE_ACCENT, "%s", finding->fix);
    if (why)
        document_field(document, "why", TONE_PLAIN, "%s", why);
    if (rule)
        document_field(document, "evidence", TONE_PLAIN, "%s", rule->reads);
    lines_rule(out, title);
    pager->current = false;
    pager_begin(pager, out);
    layout_document(&pager->content, document);
    pager_draw(pager, out);
}

static void audit_draw(void *raw, struct board *board, struct lines *out)
{
    struct audit_state *state = raw;
    const struct findings *findings = &board->findings;

    if (out->height > SPLIT_ROWS_MIN || !findings->count)
        draw_summary(out, board);
    if (!findings->count)
        return;
    follow_selection(state, findings);

    const struct finding *finding = &findings->items[state->scroll.cursor];
    const int rows = lines_left(out), lower = clamp(rows / 2, 0, DETAIL_ROWS);
    const bool beside = out->width >= BESIDE_WIDTH_MIN;
    AUTO(lines)
    struct lines list = beside ? lines_like(out, out->width * 3 / 5, rows)
                               : lines_like(out, out->width, rows - lower);
    AUTO(lines) struct lines detail = lines_like(out, out->width - list.width - 1, rows);

    if (state->expanded) {
        draw_detail(out, board_pager(board), finding);
    } else if (rows < SPLIT_ROWS_MIN) {
        draw_list(out, &state->scroll, findings);
    } else if (beside) {
        draw_list(&list, &state->scroll, findings);
        draw_detail(&detail, board_pager(board), finding);
        lines_beside(out, &list, 1, &detail);
    } else {
        draw_list(&list, &state->scroll, findings);
        lines_extend(out, &list, 0, list.height);
        draw_detail(out, board_pager(board), finding);
    }
}

const struct screen screen_audit = {
    .title = "Audit",
    .keys = {{"j/k", "select", "select a finding"},
             {"Enter", "expand", "give its fix, reason and evidence the whole screen, and back"}},
    .legend = "A ! in the header means that the audit warns of that setting.",
    .state_size = sizeof(struct audit_state),
    .input = audit_input,
    .draw = audit_draw,
};
