#include "auditor/tune/steps.h"

#include <stdlib.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

const char *const step_outcome_names[STEP_OUTCOME_COUNT] = {
    [STEP_PLANNED] = "planned",   [STEP_DONE] = "done",       [STEP_ALREADY] = "already",
    [STEP_ADJUSTED] = "adjusted", [STEP_REFUSED] = "refused", [STEP_MANAGED] = "managed",
    [STEP_GONE] = "gone",
};

struct tune_step *tune_steps_add(struct tune_steps *steps, const struct sysroot *root,
                                 enum knob knob, const char *path, const char *to)
{
    struct tune_step *step = ARRAY_PUSH(steps->items, steps->count);

    step->knob = knob;
    step->path = xstrdup(path);
    step->cpus = knob_cpus(root, knob, path);
    step->from = knob_read(root, knob, path);
    step->to = xstrdup(to);
    step->unlimited = text_equal(to, VALUE_UNLIMITED);
    step->outcome = text_equal(step->from, to) ? STEP_ALREADY : STEP_PLANNED;
    return step;
}

void tune_steps_caution(struct tune_steps *steps, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    strlist_add(&steps->notes, strbuf_text(&text));
    strlist_add(&steps->cautions, strbuf_text(&text));
}

size_t tune_steps_count(const struct tune_steps *steps, enum step_outcome outcome)
{
    size_t count = 0;

    for (size_t i = 0; i < steps->count; i++)
        count += steps->items[i].outcome == outcome;
    return count;
}

void tune_steps_clear(struct tune_steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        struct tune_step *step = &steps->items[i];

        free(step->path);
        free(step->from);
        free(step->to);
        free(step->reason);
        pairs_clear(&step->saves);
    }
    free(steps->items);
    free(steps->boot_arguments);
    strlist_clear(&steps->notes);
    strlist_clear(&steps->cautions);
    *steps = (struct tune_steps){0};
}
