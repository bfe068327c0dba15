#include "auditor/tune/summary.h"

#include <stdlib.h>

#include "core/base/text.h"

static const char *const outcome_words[STEP_OUTCOME_COUNT] = {
    [STEP_PLANNED] = "would change", [STEP_DONE] = "done",
    [STEP_ALREADY] = "already so",   [STEP_ADJUSTED] = "adjusted",
    [STEP_REFUSED] = "refused",      [STEP_MANAGED] = "refused: only the kernel places these",
    [STEP_GONE] = "no longer there",
};

static bool alike(const struct tune_step *a, const struct tune_step *b)
{
    return a->knob == b->knob && a->outcome == b->outcome && text_equal(a->reason, b->reason) &&
           (a->knob == KNOB_IRQ || a->knob == KNOB_GOVERNOR_TUNABLE ||
            (text_equal(a->from, b->from) && text_equal(a->to, b->to)));
}

static char *describe_place(enum knob knob, const struct cpuset *cpus, size_t count)
{
    AUTO_FREE char *list = cpuset_format(cpus);

    if (knob == KNOB_IRQ || knob == KNOB_GOVERNOR_TUNABLE)
        return xasprintf("%zu %s%s", count, knob == KNOB_IRQ ? "IRQ" : "file", text_plural(count));
    return *list ? xasprintf("CPU%s %s", text_plural((uint64_t)cpuset_count(cpus)), list)
                 : xstrdup("");
}

/* Folds step `at` and the later ones like it, marking them as `used`. */
static struct tune_line fold(const struct tune_steps *steps, size_t at, bool *used)
{
    const struct tune_step *first = &steps->items[at];
    const char *from = first->from ? first->from : "unknown";
    const char *to = first->to;
    struct cpuset cpus = {0};
    size_t count = 0;

    for (size_t i = at; i < steps->count; i++) {
        const struct tune_step *step = &steps->items[i];

        if (!alike(first, step))
            continue;
        used[i] = true;
        count++;
        cpus = cpuset_or(&cpus, &step->cpus);
        from = text_equal(step->from, first->from) ? from : "various";
        to = text_equal(step->to, first->to) ? to : "various";
    }
    return (struct tune_line){first, count, describe_place(first->knob, &cpus, count),
                              knob_describe(first->knob, from), knob_describe(first->knob, to)};
}

struct tune_summary tune_summarise(const struct tune_steps *steps)
{
    AUTO_FREE bool *used = xcalloc(steps->count + 1, sizeof *used);
    struct tune_summary summary = {0};

    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        for (size_t i = 0; i < steps->count; i++) {
            if (steps->items[i].knob == knob && !used[i])
                *ARRAY_PUSH(summary.lines, summary.count) = fold(steps, i, used);
        }
    }
    return summary;
}

void tune_summary_clear(struct tune_summary *summary)
{
    for (size_t i = 0; i < summary->count; i++) {
        free(summary->lines[i].where);
        free(summary->lines[i].from);
        free(summary->lines[i].to);
    }
    free(summary->lines);
    *summary = (struct tune_summary){0};
}

char *tune_line_outcome(const struct tune_line *line)
{
    const char *word = outcome_words[line->first->outcome];

    return line->first->reason ? xasprintf("%s: %s", word, line->first->reason) : xstrdup(word);
}
