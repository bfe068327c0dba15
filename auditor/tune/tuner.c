#include "auditor/tune/tuner.h"

#include <stdlib.h>
#include <unistd.h>

#include "auditor/tune/plan.h"
#include "auditor/tune/shield.h"
#include "core/base/files.h"
#include "core/base/text.h"

struct tuner {
    struct tune_target target;
    struct journal journal;
    size_t switched_from; /* while holding: the first entry that a switch has journalled */
};

int tuner_open(const struct tune_target *target, struct tuner **out, struct error *err)
{
    *out = xmalloc(sizeof **out);
    **out = (struct tuner){.target = *target, .journal = JOURNAL_EMPTY};

    const int rc = journal_open(&(*out)->journal, target->root, target->patience_ns, err);
    if (rc < 0)
        tuner_free(TAKE(*out));
    return rc;
}

void tuner_free(struct tuner *tuner)
{
    if (tuner)
        journal_clear(&tuner->journal);
    free(tuner);
}

static const struct tune_step *first_refused(const struct tune_steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i].outcome == STEP_REFUSED)
            return &steps->items[i];
    }
    return NULL;
}

/* The journal stays whole until every write is made, so this can be cut short and repeated. */
static int restore_from(struct tuner *tuner, size_t from, struct tune_steps *steps,
                        struct error *err)
{
    struct journal *journal = &tuner->journal;
    AUTO(pairs) struct pairs kept = {0};

    plan_restoring(tuner->target.root, journal, from, steps);
    shield_lower(&tuner->target, steps);
    apply_steps(&tuner->target, NULL, steps, NULL);
    for (size_t i = 0; i < steps->count; i++) {
        const struct tune_step *step = &steps->items[i];
        const struct journal_entry *entry = journal_find(journal, from, step->path);

        /* A governor's settings are missing for as long as the governor is not back. */
        if (step->outcome == STEP_REFUSED ||
            (step->outcome == STEP_GONE && step->knob == KNOB_GOVERNOR_TUNABLE &&
             first_refused(steps)))
            pairs_set(&kept, entry->path, entry->value);
    }
    journal_cut(journal, from);

    int rc = journal_append(journal, &kept, err);
    if (rc == 0)
        rc = journal_save(journal, err);

    const struct tune_step *refused = first_refused(steps);
    const size_t count = tune_steps_count(steps, STEP_REFUSED);
    if (rc == 0 && refused)
        rc = error_set(err, EIO,
                       "%zu setting%s did not come back (/%s: %s); `sudo benchvet tune --restore` "
                       "tries again, and a reboot resets everything",
                       count, text_plural(count), refused->path, refused->reason);
    return rc;
}

/* What does not come back is then kept as `tune` would have left it. */
static int end_from(struct tuner *tuner, size_t from, struct tune_steps *steps, struct error *err)
{
    tuner->journal.holder_pid = 0;
    tuner->journal.held_from = 0;
    return restore_from(tuner, from, steps, err);
}

int tuner_restore(struct tuner *tuner, struct tune_steps *steps, struct error *err)
{
    return end_from(tuner, 0, steps, err);
}

int tuner_release(struct tuner *tuner, struct tune_steps *steps, struct error *err)
{
    const struct journal *journal = &tuner->journal;

    return journal->holder_pid ? end_from(tuner, journal->held_from, steps, err) : 0;
}

/* A living holder would have kept us out, so held entries are those of one that was killed. */
static int release_abandoned(struct tuner *tuner, struct strlist *notes, struct error *err)
{
    AUTO(tune_steps) struct tune_steps undone = {0};
    const int rc = tuner_release(tuner, &undone, err);

    if (rc == 0 && undone.count > 0)
        strlist_add(notes, "an earlier run had left the machine tuned; that was restored first");
    return rc;
}

/* An IRQ that is allowed elsewhere moves only when it next fires. */
static void note_lingering_irqs(const struct sysroot *root, struct tune_steps *steps)
{
    size_t count = 0;

    for (size_t i = 0; i < steps->count; i++) {
        const struct tune_step *step = &steps->items[i];
        struct cpuset allowed, effective;

        if (step->knob != KNOB_IRQ || step->outcome != STEP_DONE)
            continue;

        AUTO_FREE char *folder = path_folder(step->path);
        if (cpuset_parse(step->to, -1, &allowed) &&
            sysroot_cpus(root, &effective, "%s/effective_affinity_list", folder))
            count += !cpuset_within(&effective, &allowed);
    }
    if (count > 0)
        strlist_add_owned(&steps->notes,
                          xasprintf("%zu IRQ%s will move only after firing once more", count,
                                    text_plural(count)));
}

static int tune(struct tuner *tuner, const struct tune_request *request, bool held,
                struct tune_steps *steps, struct error *err)
{
    struct journal *journal = &tuner->journal;
    int rc = release_abandoned(tuner, &steps->notes, err);

    if (rc == 0)
        rc = plan_tuning(tuner->target.root, request, steps, err);
    if (rc == 0 && held) {
        journal->holder_pid = getpid();
        journal->held_from = journal->count;
        rc = journal_save(journal, err);
    }
    if (rc == 0)
        rc = apply_steps(&tuner->target, journal, steps, err);
    if (rc < 0)
        return rc;
    note_lingering_irqs(tuner->target.root, steps);

    const struct tune_step *refused = first_refused(steps);
    if (refused && journal->count == 0)
        return error_set(err, EPERM, "the kernel refused every change (/%s: %s)", refused->path,
                         refused->reason);
    return 0;
}

int tuner_tune(struct tuner *tuner, const struct tune_request *request, struct tune_steps *steps,
               struct error *err)
{
    return tune(tuner, request, false, steps, err);
}

int tuner_hold(struct tuner *tuner, const struct tune_request *request, pid_t caller,
               struct tune_steps *steps, struct error *err)
{
    int rc = tune(tuner, request, true, steps, err);

    if (rc == 0 && request->shield)
        rc = shield_raise(&tuner->target, &tuner->journal, &request->cpus, caller, steps, err);
    tuner->switched_from = tuner->journal.count;
    return rc;
}

int tuner_switch(struct tuner *tuner, const struct tune_request *switches, struct error *err)
{
    AUTO(tune_steps) struct tune_steps undone = {0};
    AUTO(tune_steps) struct tune_steps made = {0};
    int rc = restore_from(tuner, tuner->switched_from, &undone, err);

    if (rc == 0)
        rc = plan_tuning(tuner->target.root, switches, &made, err);
    if (rc == 0)
        rc = apply_steps(&tuner->target, &tuner->journal, &made, err);
    for (size_t i = 0; rc == 0 && i < made.count; i++) {
        const struct tune_step *step = &made.items[i];
        AUTO_FREE char *value = knob_describe(step->knob, step->to);

        if (step->reason)
            rc = error_set(err, EINVAL, "cannot switch %s to %s: %s", knobs[step->knob].label,
                           value, step->reason);
    }
    return rc;
}
