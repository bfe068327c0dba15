/* One execution of a command or a hook, from its start to what can be said of its end. */
#pragma once

#include "auditor/experiment/launcher/client.h"
#include "core/model/benchmark.h"

/* Exit statuses as shells and `timeout` give them. */
enum {
    STATUS_TIMED_OUT = 124,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
    STATUS_COUNT = 256,
};

/* The exit codes beside 0 that are no failure. `{0}` is none. */
struct accepted_exits {
    bool any; /* but not those by which a shell reports a crash or a missing program */
    bool listed[STATUS_COUNT];
};

/* Our environment with `variables` laid over it, as NAME=value. */
void process_environment(const struct pairs *variables, struct strlist *out);

/*
 * How it failed, such as "exited with status 1", with the end of its stderr on further lines; NULL
 * if it did not. `accepted` may be NULL.
 */
char *process_failure(const struct launch_result *result, const struct streams *streams,
                      const struct accepted_exits *accepted);

/* The exit status that a shell would give for it. */
int process_status(const struct launch_result *result);

/* User and system time, that of its orphans included. */
int64_t process_cpu_ns(const struct launch_result *result);

/* Its exit code and signal; the rest is 0. */
struct execution process_execution(const struct launch_result *result);

/* As in `struct execution`. `partner` shared its CPU, or is NULL. */
uint32_t process_waited_ppm(const struct launch_result *own, const struct launch_result *partner);

/* Whether it waited for a CPU longer than every new process does. */
bool process_was_disturbed(const struct launch_result *result);

/*
 * Hooks have a launcher of their own, so that a server from one is neither pinned, nor counted, nor
 * taken for a command's stray. Fill in the first three; the launcher starts with the first hook.
 */
struct hooks {
    const struct strlist *shell; /* the words before the script */
    bool shown;                  /* their output is not hidden */
    int shown_fd;
    struct launcher *launcher;
    int64_t cpu_ns; /* used so far */
};

/*
 * `out_failure` gets how the hook failed, with the end of its stderr, or stays NULL. The call
 * itself fails only if the hook could not be tried.
 */
int hooks_run(struct hooks *hooks, const char *script, const char *directory,
              const struct pairs *variables, char **out_failure, struct error *err);

void hooks_clear(struct hooks *hooks);
