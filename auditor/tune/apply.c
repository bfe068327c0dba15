#include "auditor/tune/apply.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int write_file(const struct tune_target *target, const char *path, const char *value)
{
    AUTO_FREE char *line = xasprintf("%s\n", value);
    AUTO_CLOSE int fd =
        sysroot_descriptor(target->root, O_WRONLY | O_TRUNC | O_NOFOLLOW, "%s", path);

    return fd < 0 ? -errno : fd_write_all(fd, line, strlen(line));
}

static int set_folder(const struct tune_target *target, const char *path, bool present)
{
    AUTO_FREE char *above = path_folder(path);
    AUTO_CLOSE int fd = sysroot_descriptor(target->root, O_PATH | O_DIRECTORY, "%s", above);

    if (fd < 0 || (present ? mkdirat(fd, path_name(path), 0755)
                           : unlinkat(fd, path_name(path), AT_REMOVEDIR)) < 0)
        return -errno;
    /* Whatever the umask, an ordinary user's audit must be able to look. */
    return present && fchmodat(fd, path_name(path), 0755, 0) < 0 ? -errno : 0;
}

struct tune_target tune_target_for(const struct sysroot *root)
{
    return (struct tune_target){
        .root = root, .write = write_file, .set_folder = set_folder, .patience_ns = 3 * NS_PER_S};
}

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

/* Only now, with turbo as it will stay, is the hardware's maximum known. */
static void resolve_unlimited(const struct sysroot *root, struct tune_step *step)
{
    if (!step->unlimited)
        return;

    AUTO_FREE char *policy = path_folder(step->path);
    AUTO_FREE char *highest = sysroot_text(root, "%s/cpuinfo_max_freq", policy);
    if (highest)
        text_set(&step->to, highest);
}

static bool raises_maximum(const struct sysroot *root, struct tune_step *step)
{
    AUTO_FREE char *now = knob_read(root, step->knob, step->path);

    resolve_unlimited(root, step);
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

int apply_steps(const struct tune_target *target, struct journal *journal, struct tune_steps *steps,
                struct error *err)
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
