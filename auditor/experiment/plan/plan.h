/* The plan of an experiment: the variants that a command line asks for, and how each is started. */
#pragma once

#include "auditor/experiment/plan/command_words.h"

enum hook {
    HOOK_SETUP,
    HOOK_PREPARE,
    HOOK_CONCLUDE,
    HOOK_CLEANUP,
    HOOK_COUNT,
};

extern const char *const hook_names[HOOK_COUNT]; /* as their options are named */

#define SHELL_DEFAULT "sh"

/* The options that shape the variants. A list holds one item, one a command, or one a variant. */
struct plan_request {
    struct strlist names;
    const char *reference;
    const char *reference_name;
    struct strlist hooks[HOOK_COUNT];
    struct strlist outputs;
    struct strlist scans; /* NAME, MIN, MAX, repeated */
    const char *scan_step;
    struct strlist lists; /* NAME, LIST, repeated */
    struct strlist allocators;
    const char *shell; /* a command, "default" or "none"; NULL: where the commands need one */
    bool no_shell;
};

struct variant {
    char *name;  /* as given, else the command; not always unique */
    char *label; /* the name, with the parameters and the allocator that it does not show */
    char *command;
    struct command_words words;
    struct pairs parameters;
    char *allocator;         /* as --allocator named it; NULL for the program's own */
    char *hooks[HOOK_COUNT]; /* NULL where there is none */
    char *output;            /* as --output gave it, or NULL */
};

/* `{0}` is empty. */
struct plan {
    struct variant *variants; /* the first is the baseline */
    size_t count;
    struct strlist shell; /* the words before the script, as in "sh -c": for the hooks, always */
    bool through_shell;   /* and for the commands */
    bool shell_chosen;    /* by the user, and not because a command needs it */
};

/* `commands` are strings to split; `program` is one more command, already in words, or empty. */
int plan_make(const struct plan_request *request, const struct strlist *commands,
              const struct strlist *program, struct plan *out, struct error *err);

/* Whether all variants can live inside one --setup and --cleanup. */
bool plan_shares_setup(const struct plan *plan);

/* What to execute for a variant, and the variables that its leading words set. */
void plan_invocation(const struct plan *plan, const struct variant *variant,
                     struct strlist *out_arguments, struct pairs *out_variables);

/* The same for the first program that the variant names, whether or not a shell starts it. */
void variant_program(const struct variant *variant, bool through_shell,
                     struct strlist *out_arguments, struct pairs *out_variables);

void plan_clear(struct plan *plan);
