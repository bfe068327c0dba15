/* benchvet's end of a launcher: a small process that starts and times commands. */
#pragma once

#include <sys/types.h>

#include "auditor/experiment/launcher/protocol.h"
#include "core/base/cpuset.h"
#include "core/base/error.h"
#include "core/base/strlist.h"

struct launcher;

/* What holds for all the commands of a request. */
struct launch {
    int streams[LAUNCH_STREAMS];
    int64_t timeout_ns; /* 0: none */
    bool keep_strays;
};

/* Its commands inherit the affinity and the lack of ASLR. `cpus` may be NULL or empty. */
int launcher_start(const struct cpuset *cpus, bool aslr_off, struct launcher **out,
                   struct error *err);
void launcher_free(struct launcher *launcher);
DEFINE_SCOPED(launcher);

pid_t launcher_pid(const struct launcher *launcher);

/* The least peak memory that a command can be seen to have; 0 if unknown. */
int64_t launcher_memory_floor_bytes(struct launcher *launcher);

/* Adds a command to the next request. False if that is full; the first always fits. */
bool launcher_add(struct launcher *launcher, const char *path, const struct strlist *arguments,
                  const struct strlist *environment);

/* Starts the commands that were added. The descriptor becomes readable when they have ended. */
int launcher_send(struct launcher *launcher, const struct launch *launch, struct error *err);
int launcher_fd(const struct launcher *launcher);
int launcher_receive(struct launcher *launcher, struct error *err);

/* The results received, in order: at least one, and the last may come before the last command. */
size_t launcher_results_left(const struct launcher *launcher);
struct launch_result launcher_take_result(struct launcher *launcher);

/* Has the running command's tree sent `signal` (0: none), and killed if it stays. */
void launcher_abort(struct launcher *launcher, int signal);
