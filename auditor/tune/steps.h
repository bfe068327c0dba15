/* The writes of one tuning or one restoring, and what became of each. */
#pragma once

#include "auditor/tune/journal.h"

/* Stands for a highest frequency that nobody has limited. */
#define VALUE_UNLIMITED "unlimited"

enum step_outcome {
    STEP_PLANNED,
    STEP_DONE,
    STEP_ALREADY,  /* it had that value */
    STEP_ADJUSTED, /* the kernel took the write, but reads back something else */
    STEP_REFUSED,
    STEP_MANAGED, /* an IRQ that only the kernel may place */
    STEP_GONE,    /* the file has vanished with its device */
    STEP_OUTCOME_COUNT,
};

extern const char *const step_outcome_names[STEP_OUTCOME_COUNT];

struct tune_step {
    enum knob knob;
    char *path; /* relative to the root */
    struct cpuset cpus;
    char *from; /* as read before any write; NULL if it could not be */
    char *to;
    bool unlimited;     /* `to` is only how no limit is expected to read */
    struct pairs saves; /* what to journal first: this file's value, and those it overwrites */
    enum step_outcome outcome;
    char *reason; /* for an outcome that needs one */
};

/* `{0}` is empty. */
struct tune_steps {
    struct tune_step *items;
    size_t count;
    struct strlist notes;    /* what else the user should know */
    struct strlist cautions; /* those of the notes that a run under `--tune` prints too */
    char *boot_arguments;    /* what only a reboot can bring; NULL if nothing */
};

/* Reads the present value. The result is valid until the next addition. */
struct tune_step *tune_steps_add(struct tune_steps *steps, const struct sysroot *root,
                                 enum knob knob, const char *path, const char *to);

/* Adds the steps that bring back the journal's entries from index `from` on. */
void tune_steps_restore(const struct sysroot *root, const struct journal *journal, size_t from,
                        struct tune_steps *steps);

/* Notes something that can spoil the tuning. */
PRINTF_LIKE(2, 3) void tune_steps_caution(struct tune_steps *steps, const char *format, ...);

size_t tune_steps_count(const struct tune_steps *steps, enum step_outcome outcome);
void tune_steps_clear(struct tune_steps *steps);

/* Steps as people read them: alike ones folded into a line, however many CPUs there are. */
struct tune_line {
    const struct tune_step *first; /* its knob, outcome and reason hold for all */
    const char *where;             /* "CPUs 0-3", "12 IRQs", or "" for the whole machine */
    const char *from;              /* "various" where IRQs differ */
    const char *to;
    const char *outcome; /* "done", "refused: the CPU is offline" */
};

/* Visits each line, in the order of writing. */
typedef void tune_line_visitor(void *context, const struct tune_line *line);
void tune_steps_summarise(const struct tune_steps *steps, tune_line_visitor *visit, void *context);
