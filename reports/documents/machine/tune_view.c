#include "reports/documents/machine/tune_view.h"

#include "core/base/text.h"

static const enum tone outcome_tones[STEP_OUTCOME_COUNT] = {
    [STEP_PLANNED] = TONE_ACCENT, [STEP_DONE] = TONE_GOOD,   [STEP_ALREADY] = TONE_DIM,
    [STEP_ADJUSTED] = TONE_WARN,  [STEP_REFUSED] = TONE_BAD, [STEP_MANAGED] = TONE_DIM,
    [STEP_GONE] = TONE_DIM,
};

static void add_row(void *table, const struct tune_line *line)
{
    table_put(table, "setting", 0, TONE_PLAIN, knobs[line->first->knob].label);
    table_put(table, "where", COLUMN_SHORTEN, TONE_PLAIN, *line->where ? line->where : "machine");
    table_column(table, "change", COLUMN_WRAP);
    if (text_equal(line->from, line->to))
        table_text(table, TONE_PLAIN, line->to);
    else
        table_cell(table, TONE_PLAIN, "%s → %s", line->from, line->to);
    table_put(table, "result", COLUMN_WRAP, outcome_tones[line->first->outcome], line->outcome);
    table_end_row(table);
}

static void add_closing_line(struct document *document, const struct tune_report *report)
{
    const struct tune_steps *steps = report->steps;
    const size_t planned = tune_steps_count(steps, STEP_PLANNED);
    const size_t adjusted = tune_steps_count(steps, STEP_ADJUSTED);
    const size_t changed = tune_steps_count(steps, STEP_DONE) + adjusted;
    const size_t refused = tune_steps_count(steps, STEP_REFUSED);
    const enum tone tone = refused + adjusted > 0 ? TONE_WARN : TONE_GOOD;

    if (report->restoring && steps->count == 0) {
        document_verdict(document, TONE_PLAIN, "nothing to restore: this machine is not tuned");
    } else if (report->dry_run && planned > 0) {
        document_verdict(document, TONE_PLAIN,
                         "%zu setting%s would change; to go ahead, run this with `sudo` and "
                         "without `--dry-run`",
                         planned, text_plural(planned));
    } else if (report->restoring && !report->dry_run) {
        document_verdict(document, tone, "restored %zu setting%s", changed, text_plural(changed));
    } else if (changed > 0) {
        document_verdict(document, tone,
                         "changed %zu setting%s; `sudo benchvet tune --restore` undoes that",
                         changed, text_plural(changed));
    } else {
        document_verdict(document, tone, "nothing %sto change", refused ? "else " : "");
    }
}

void tune_view(struct document *document, const struct tune_report *report)
{
    const struct tune_steps *steps = report->steps;

    if (steps->count > 0)
        tune_steps_summarise(steps, add_row, document_table(document));
    for (size_t i = 0; i < steps->notes.count; i++)
        document_add(document, i == 0 ? BLOCK_PARAGRAPH : BLOCK_LINE, TONE_PLAIN, "note: %s",
                     steps->notes.items[i]);
    if (steps->boot_arguments) {
        document_paragraph(document, TONE_PLAIN,
                           "to keep the scheduler and the timer tick off a core too, reboot with:");
        document_code(document, steps->boot_arguments);
    }
    if (!report->failed)
        add_closing_line(document, report);
}
