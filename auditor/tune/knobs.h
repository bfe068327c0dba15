/* The fixed list of kernel files that tuning may write. */
#pragma once

#include "probes/machine/sysroot.h"

/* In the order of writing, which is the same for tuning and for restoring. */
enum knob {
    KNOB_SMT,      /* the files of a CPU that is offline refuse everything */
    KNOB_NO_TURBO, /* turbo moves the range of the frequency limits */
    KNOB_BOOST,    /* overwrites every policy's boost */
    KNOB_POLICY_BOOST,
    KNOB_GOVERNOR, /* the next three depend on it */
    KNOB_GOVERNOR_TUNABLE,
    KNOB_SETSPEED,
    KNOB_EPP,
    KNOB_MAX_PERF,
    KNOB_MIN_FREQ, /* but a maximum that rises goes before it */
    KNOB_MAX_FREQ,
    KNOB_IDLE_STATE,
    KNOB_IRQ,
    KNOB_WORKQUEUES,
    KNOB_WATCHDOG,
    KNOB_THP,
    KNOB_ASLR,
    KNOB_CPU_ONLINE,
    /* These two are written by shield.c: after all others, and restored before them. */
    KNOB_CPUSETS,
    KNOB_SHIELD,
    KNOB_COUNT,
};

enum knob_place {
    KNOB_AT_ROOT,     /* the pattern is a whole path */
    KNOB_IN_CPU,      /* it is within a CPU's folder */
    KNOB_IN_POLICY,   /* within a cpufreq policy's */
    KNOB_IN_GOVERNOR, /* within a policy's, or within cpufreq's own */
};

enum knob_type {
    KNOB_TEXT,
    KNOB_CHOICE,   /* reads as "always [madvise] never" */
    KNOB_REMARKED, /* may read as "dynamic(profile:balanced)", and takes only "dynamic" */
    KNOB_ZERO_IS_OFF,
    KNOB_ZERO_IS_ON,
    KNOB_LIMIT_KHZ,   /* a write is a request, applied later; a read gives the effective limit */
    KNOB_CONTROLLERS, /* reads as "cpu cpuset io", and takes "+cpuset" or "-cpuset" */
    KNOB_PARTITION,   /* a cgroup: its CPUs; or, for none, the cgroup that its tasks go back to */
};

struct knob_row {
    const char *id;    /* in JSON */
    const char *label; /* for people */
    enum knob_place place;
    const char *pattern; /* of its files, for fnmatch */
    enum knob_type type;
};

extern const struct knob_row knobs[KNOB_COUNT];

/* Which knob a path (relative to the root) is. False for any other file. */
bool knob_find(const char *path, enum knob *out);

/* What the kernel shows as `text`, in the form in which it is written. */
char *knob_writable(enum knob knob, const char *text);

/* The present value in that form, or NULL with errno. */
char *knob_read(const struct sysroot *root, enum knob knob, const char *path);

/* The CPUs that this file governs; none for a setting of the whole machine. */
struct cpuset knob_cpus(const struct sysroot *root, enum knob knob, const char *path);

/* The value as people say it: "off", "1.7 GHz". */
char *knob_describe(enum knob knob, const char *value);

/* The machine to change. Tests put a model of the kernel behind the functions. */
struct tune_target {
    const struct sysroot *root;
    /* Both return 0 or a negative errno. */
    int (*write)(const struct tune_target *target, const char *path, const char *value);
    int (*set_folder)(const struct tune_target *target, const char *path, bool present);
    void *context;
    int64_t patience_ns; /* for a limit to take effect, and for another tuner to finish */
};

/* The target that writes the files under `root`. */
struct tune_target tune_target_for(const struct sysroot *root);
