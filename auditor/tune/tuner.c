#include "auditor/tune/tuner.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/tune/plan.h"
#include "auditor/tune/shield.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"

/* The kernel's own default. The hardware's maximum is lower while turbo is off, and would stay. */
#define NO_LIMIT_KHZ "2147483647"

struct applier {
    const struct tune_target *target;
    struct journal *journal; /* NULL when restoring */
    size_t inherited;        /* the entries that earlier tunings left in it */
    struct tune_steps *steps;
    int64_t patience_left_ns;
};

static bool is_higher(const char *a, const char *b)
{
    int64_t left, right;

    return a && b && parse_i64(a, &left) && parse_i64(b, &right) && left > right;
}

static const char *explain_refusal(enum knob knob, int code)
{
    if (code == EROFS)
        return "read-only here, as in a container; tune the host";
    if (knob == KNOB_NO_TURBO && code == EPERM)
        return "the firmware keeps turbo off";
    if (knob == KNOB_EPP && code == EBUSY)
        return "the governor decides it, or the CPU is offline";
    if (knobs[knob].place == KNOB_IN_POLICY && code == EBUSY)
        return "the CPU is offline";
    if (knob == KNOB_GOVERNOR && code == EINVAL)
        return "the kernel lacks that governor; `modprobe cpufreq_NAME` may load it";
    if (knob == KNOB_IRQ && code == ENOSPC)
        return "those CPUs have no interrupt vector left";
    return strerror(code);
}

static void record_refusal(struct tune_step *step, int code)
{
    /* EIO up to Linux 6.1; later EPERM, from a file that is read-only. */
    const bool managed = step->knob == KNOB_IRQ && (code == EIO || code == EPERM);

    if (managed || code == ENOENT) {
        step->outcome = managed ? STEP_MANAGED : STEP_GONE;
        return;
    }
    step->outcome = STEP_REFUSED;
    text_set(&step->reason, explain_refusal(step->knob, code));
}

static int perform(const struct applier *applier, struct tune_step *step, struct error *err)
{
    /* An earlier write may have brought it there: turbo lowers the maximum, a governor sets EPP. */
    AUTO_FREE char *now = knob_read(applier->target->root, step->knob, step->path);
    /* A limit that reads right may still hide our request, so it is always restored. */
    const bool hidden = !applier->journal && knobs[step->knob].type == KNOB_LIMIT_KHZ;
    const size_t journalled = applier->journal ? applier->journal->count : 0;

    if (text_equal(now, step->to) && !hidden) {
        step->outcome = text_equal(step->from, step->to) ? STEP_ALREADY : STEP_DONE;
        return 0;
    }

    int rc = applier->journal ? journal_append(applier->journal, &step->saves, err) : 0;
    if (rc < 0)
        return rc;
    rc = applier->target->write(applier->target, step->path,
                                step->unlimited ? NO_LIMIT_KHZ : step->to);
    if (rc == 0) {
        step->outcome = STEP_ADJUSTED; /* until it reads back */
        return 0;
    }
    record_refusal(step, -rc);
    /* The SMT switch may fail with some CPUs already down. */
    if (applier->journal && step->knob != KNOB_SMT)
        journal_cut(applier->journal, journalled);
    return 0;
}

/*
 * A maximum that does not move when raised is somebody else's cap: heat, or the firmware. It was
 * never the request, and writing it back would keep it for good.
 */
static void disown_foreign_cap(const struct applier *applier, const struct tune_step *step,
                               const char *now)
{
    if (!applier->journal || step->knob != KNOB_MAX_FREQ || !text_equal(now, step->from) ||
        !is_higher(step->to, now))
        return;

    struct journal_entry *entry = journal_find(applier->journal, applier->inherited, step->path);
    if (entry)
        text_set(&entry->value, VALUE_UNLIMITED);
}

static void read_back(struct applier *applier, struct tune_step *step)
{
    const int64_t pause_ns = 10 * NS_PER_MS;
    AUTO_FREE char *now = knob_read(applier->target->root, step->knob, step->path);

    while (!text_equal(now, step->to) && knobs[step->knob].type == KNOB_LIMIT_KHZ &&
           applier->patience_left_ns > 0) {
        clock_sleep_ns(pause_ns);
        applier->patience_left_ns -= pause_ns;
        free(now);
        now = knob_read(applier->target->root, step->knob, step->path);
    }
    if (text_equal(now, step->to)) {
        step->outcome = text_equal(step->from, step->to) ? STEP_ALREADY : STEP_DONE;
        return;
    }

    AUTO_FREE char *shown = knob_describe(step->knob, now ? now : "nothing");
    step->reason = xasprintf("it reads back as %s", shown);
    disown_foreign_cap(applier, step, now);
}

static bool raises_maximum(const struct sysroot *root, struct tune_step *step)
{
    AUTO_FREE char *now = knob_read(root, step->knob, step->path);
    AUTO_FREE char *policy = path_folder(step->path);
    /* Only now, with turbo as it will stay, is the hardware's maximum known. */
    AUTO_FREE char *highest =
        step->unlimited ? sysroot_text(root, "%s/cpuinfo_max_freq", policy) : NULL;

    if (highest)
        text_set(&step->to, highest);
    return step->unlimited || is_higher(step->to, now);
}

static int perform_all(const struct applier *applier, enum knob knob, bool only_rising,
                       struct error *err)
{
    for (size_t i = 0; i < applier->steps->count; i++) {
        struct tune_step *step = &applier->steps->items[i];

        if (step->knob != knob || step->outcome != STEP_PLANNED ||
            (only_rising && !raises_maximum(applier->target->root, step)))
            continue;

        const int rc = perform(applier, step, err);
        if (rc < 0)
            return rc;
    }
    return 0;
}

/*
 * Writes the steps in an order that the kernel accepts, each after it is journalled, and reads them
 * back. A restoring has no `journal`. A refusal is an outcome: only the journal can fail.
 */
static int apply_steps(const struct tune_target *target, struct journal *journal,
                       struct tune_steps *steps, struct error *err)
{
    struct applier applier = {target, journal, journal ? journal->count : 0, steps,
                              target->patience_ns};
    int rc = 0;

    /* What was right when planned may not be by its turn. */
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i].knob < KNOB_CPUSETS)
            steps->items[i].outcome = STEP_PLANNED;
    }
    for (enum knob knob = 0; knob < KNOB_CPUSETS && rc == 0; knob++) {
        /* Old kernels refuse a minimum above the maximum, even for a moment. */
        if (knob == KNOB_MIN_FREQ)
            rc = perform_all(&applier, KNOB_MAX_FREQ, true, err);
        if (rc == 0)
            rc = perform_all(&applier, knob, false, err);
    }
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i].outcome == STEP_ADJUSTED)
            read_back(&applier, &steps->items[i]);
    }
    return rc < 0 || !journal ? rc : journal_save(journal, err);
}

int tuner_open(struct tuner *tuner, const struct tune_target *target, struct error *err)
{
    *tuner = (struct tuner){.target = *target, .journal = JOURNAL_EMPTY};
    return journal_open(&tuner->journal, target->root, target->patience_ns, err);
}

void tuner_clear(struct tuner *tuner)
{
    journal_clear(&tuner->journal);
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

    tune_steps_restore(tuner->target.root, journal, from, steps);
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
    AUTO(tune_steps) struct tune_steps undone = {0};
    /* A living holder would have kept us out, so held entries are those of one that was killed. */
    int rc = tuner_release(tuner, &undone, err);

    if (rc == 0 && undone.count > 0)
        strlist_add(&steps->notes,
                    "an earlier run had left the machine tuned; that was restored first");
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
