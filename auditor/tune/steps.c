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
static void fold(const struct tune_steps *steps, size_t at, bool *used, tune_line_visitor *visit,
                 void *context)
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

    AUTO_FREE char *where = describe_place(first->knob, &cpus, count);
    AUTO_FREE char *before = knob_describe(first->knob, from);
    AUTO_FREE char *after = knob_describe(first->knob, to);
    AUTO_FREE char *outcome =
        xasprintf("%s%s%s", outcome_words[first->outcome], first->reason ? ": " : "",
                  first->reason ? first->reason : "");
    visit(context, &(struct tune_line){first, where, before, after, outcome});
}

void tune_steps_summarise(const struct tune_steps *steps, tune_line_visitor *visit, void *context)
{
    AUTO_FREE bool *used = xcalloc(steps->count + 1, sizeof *used);

    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        for (size_t i = 0; i < steps->count; i++) {
            if (steps->items[i].knob == knob && !used[i])
                fold(steps, i, used, visit, context);
        }
    }
}

void tune_steps_restore(const struct sysroot *root, const struct journal *journal, size_t from,
                        struct tune_steps *steps)
{
    for (size_t i = from; i < journal->count; i++) {
        const struct journal_entry *entry = &journal->entries[i];
        AUTO_FREE char *value = knob_writable(entry->knob, entry->value);

        if (journal_find(journal, from, entry->path) == entry)
            tune_steps_add(steps, root, entry->knob, entry->path, value);
    }
}
