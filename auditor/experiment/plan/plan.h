/* The plan of an experiment: the variants that a command line asks for, and how each is started. */
#pragma once

#include "auditor/experiment/plan/command.h"
#include "core/base/options.h"

#define SHELL_DEFAULT "sh"

/* The options that shape the variants. A list holds one item, one a command, or one a variant. */
struct plan_request {
    struct strlist names;
    const char *reference;
    const char *reference_name;
    struct strlist hooks[HOOK_COUNT];
    struct strlist outputs;
    struct strlist servers;      /* several with one command are an axis */
    struct strlist environments; /* each is assignments, as a shell would split them */
    struct strlist scans;        /* NAME, MIN, MAX, repeated */
    const char *scan_step;
    struct strlist lists; /* NAME, LIST, repeated */
    struct strlist allocators;
    struct strlist revisions;  /* to plan_make, only names: see builds.h */
    struct strlist conditions; /* NAME=LIST */
    const char *shell; /* a command, "default" or "none"; NULL: where the commands need one */
    bool no_shell;
};

/* `{0}` is empty. */
struct plan {
    struct command *commands; /* one a variant */
    size_t count;
    struct strlist shell; /* the words before the script, as in "sh -c": for the hooks, always */
    bool through_shell;   /* and for the commands */
    bool shell_chosen;    /* by the user, and not because a command needs it */
};

/*
 * Adds the variants to `run`, and sets its `experiment`. The words of `commands` are strings to
 * split; its program is one more command, already in words. `out` starts empty; clear it either
 * way.
 */
int plan_make(const struct plan_request *request, const struct operands *commands, struct run *run,
              struct plan *out, struct error *err);

/* Whether all variants can live inside one --setup and --cleanup. */
bool plan_shares_setup(const struct plan *plan);

/* The same command at the first revision. */
const struct command *plan_base_revision(const struct plan *plan, const struct command *command);

void plan_clear(struct plan *plan);
