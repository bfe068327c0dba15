/* A command: how one variant is executed, and what that has shown so far. */
#pragma once

#include "auditor/experiment/loop/executor.h"
#include "auditor/experiment/plan/command_words.h"
#include "auditor/revisions/places.h"
#include "core/base/strset.h"
#include "core/base/units.h"
#include "core/model/run.h"
#include "probes/harness/driver.h"

#define ITERATION_VARIABLE "HYPERFINE_ITERATION"
#define FILTER_MARK "{filter}"

enum hook {
    HOOK_SETUP,
    HOOK_PREPARE,
    HOOK_CONCLUDE,
    HOOK_CLEANUP,
    HOOK_COUNT,
};

extern const char *const hook_names[HOOK_COUNT]; /* as their options are named */

/* A watched execution is on trial: if watching may have slowed or broken it, it is made again. */
enum trial {
    TRIAL_NONE,
    TRIAL_OPEN,
    TRIAL_TOO_SLOW,
    TRIAL_FAILED,
};

struct command {
    /* From the plan. */
    struct variant *variant; /* the run's */
    char *given_name;        /* by -n, else the command; not always unique */
    struct command_words words;
    struct strlist shell;         /* borrowed: the words before its text, as in "sh -c", or none */
    struct places places;         /* borrowed */
    char *allocator;              /* as --allocator named it; NULL for the program's own */
    char *hooks[HOOK_COUNT];      /* NULL where there is none */
    char *output;                 /* as --output gave it, or NULL */
    struct pairs given_variables; /* by --env; its hooks get them too */
    struct pairs conditions;      /* its value of each that --vary names */
    char *server_text;            /* by --server, or NULL */
    struct command *server; /* how that is executed; it takes the allocator, and has no benchmark */

    /* From command_begin on. */
    struct benchmark *benchmark; /* the run's, of the command as a whole */
    struct strlist arguments;
    struct pairs variables;     /* over our own environment */
    struct strlist environment; /* ends with the two entries that change with every execution */
    char *path;                 /* NULL until the program has been found */
    char *script; /* what the shell at `path` reads, if the program is text without #! */
    struct file_watch *watch;       /* of the present execution; mostly NULL */
    struct output_sample *sample;   /* for what the watched execution prints; may be NULL */
    struct file_watch *differences; /* borrowed; see own_code.c. Mostly NULL */
    enum trial trial;
    struct strlist own_files; /* of its checkout, that its first execution may have run */
    bool moved;               /* layouts move some of them */
    bool keep_strays;
    bool inspected;
    struct drive *drive;       /* NULL without --drive */
    struct strset listed;      /* under it: the own names of its benchmarks */
    char *filter;              /* what {filter} is */
    bool filtered;             /* it takes {filter}, or is driven */
    bool harvested;            /* it reported benchmarks of its own */
    int64_t latest_wall_ns;    /* 0 before the first execution */
    uint64_t leaky_executions; /* those that left a process running */
    char stray_name[16];
    uint64_t suspended_executions;
};

struct missing_program {
    int code; /* ENOENT or EACCES; 0 if it is not missing */
    struct error reason;
};

/* Adds its benchmark to the run, and works out what to execute. */
void command_begin(struct command *command, const struct pairs *variables, struct run *run);

/* The first program that it names, whether or not a shell starts it, and the variables before. */
void command_program(const struct command_words *words, bool through_shell,
                     struct strlist *out_arguments, struct pairs *out_variables);

/* The one whose program is measured: its server, or else itself. */
const struct command *command_measured(const struct command *command);

/* From now on, {filter} in the command is this, as one word. */
void command_filter(struct command *command, const char *filter);

/*
 * From now on it runs the benchmarks with these own names, if a harness of `format` can be told
 * so. A driven one takes one name, or none to list them all.
 */
void command_select(struct command *command, const char *format, const struct strlist *names);

/* Has its driver make the words and variables for that step. */
int command_instruct(struct command *command, enum drive_step step, struct error *err);

/*
 * Finds the program; call it once its hooks have built it. If there is none, `path` stays NULL and
 * `out_missing` says why. Fails if a preload would have no effect.
 */
int command_admit(struct command *command, struct missing_program *out_missing, struct error *err);

/* Records what the program is, if it has been found; once. This reads it into the page cache. */
void command_inspect(struct command *command, struct pairs *hashes);

/* The value of ITERATION_VARIABLE. */
struct label round_iteration(const struct round *round);

/* Sets the iteration, and grows the environment by `padding_bytes`. */
void command_vary_environment(struct command *command, const struct round *round,
                              size_t padding_bytes);

void command_clear(struct command *command);
