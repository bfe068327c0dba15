/* benchvet's end of a launcher: a small process that starts and times commands. */
#pragma once

#include <sys/types.h>

#include "auditor/experiment/process/streams.h"
#include "core/base/cpuset.h"
#include "core/base/strlist.h"
#include "probes/program/file_watch.h"

struct launcher;

/* One execution. Nothing of it need outlive the call that it is given to. */
struct launch {
    const char *path;
    const char *directory; /* NULL: ours */
    const struct strlist *arguments, *environment;
    struct streams_request streams;
    int64_t timeout_ns; /* 0: none */
    bool keep_strays;
    bool times_wakeup;
    struct launch_conditions conditions;
    /* Logs the files that it uses, which slows it, and ends its strays. Not for launcher_submit. */
    const struct file_watch *watch;
    /* How long it took last time. 0: not known, or it has to be over when the call returns. */
    int64_t expected_ns;
};

/* How it went. `streams` are the launcher's, and last until its next execution. */
struct launched {
    struct launch_result result;
    const struct streams *streams;
    bool cut_short; /* by an interrupt, so that it has no time */
};

struct launch_listener {
    void *context; /* from malloc; the launcher frees it */
    bool (*is_wanted)(const void *context);
    void (*ended)(void *context, const struct launched *launched);
};

/* Its commands inherit the affinity and the lack of ASLR. `cpus` may be NULL or empty. */
int launcher_start(const struct cpuset *cpus, bool aslr_off, struct launcher **out,
                   struct error *err);
void launcher_free(struct launcher *launcher);
DEFINE_SCOPED(launcher);

pid_t launcher_pid(const struct launcher *launcher);

/* The least peak memory that a command can be seen to have; 0 if unknown. */
int64_t launcher_memory_floor_bytes(struct launcher *launcher);

/* Has the launcher take the conditions on. The kernel may refuse one. */
int launcher_adopt(struct launcher *launcher, const struct launch_conditions *conditions,
                   bool *out_refused, struct error *err);

/* Sleeps until it has ended, unless its streams need relaying. An interrupt is passed on. */
int launcher_execute(struct launcher *launcher, const struct launch *launch, struct launched *out,
                     struct error *err);

/*
 * An execution in the background, whose streams need no relaying. launcher_finish must follow: it
 * ends what still runs, with TERM and then KILL.
 */
int launcher_begin(struct launcher *launcher, const struct launch *launch, struct error *err);
bool launcher_has_ended(const struct launcher *launcher, int wait_ms);
const struct streams *launcher_streams(const struct launcher *launcher);
int launcher_finish(struct launcher *launcher, struct launched *out, struct error *err);

/* The same as launcher_execute for two launchers at once. The first is sent its command first. */
int launchers_execute_together(struct launcher *const launchers[static 2],
                               const struct launch launches[static 2],
                               struct launched out[static 2], struct error *err);

/*
 * Like launcher_execute, with the result going to the listener. Waking benchvet after each
 * execution would cost a very short command a sixth of its samples, so such ones may be held back
 * and executed in a row, in the order of their submission, during a later call. launcher_settle
 * leaves none.
 */
int launcher_submit(struct launcher *launcher, const struct launch *launch,
                    struct launch_listener listener, struct error *err);
int launcher_settle(struct launcher *launcher, struct error *err);
