/* A verb: one row of the table in verb.c, defined in its own file under cli/verbs/. */
#pragma once

#include "core/base/options.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_NEGATIVE = 1, /* the audit failed, or the candidate is worse */
    EXIT_ERROR = 2,    /* wrong usage, bad input, or benchvet could not do its job */
    EXIT_NO_VERDICT = 3,
    EXIT_COMMAND_FAILED = 4,
    /* For verbs that pass a command's own status on. */
    EXIT_WRAPPER_ERROR = 125,
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

enum color_choice {
    COLOR_CHOICE_AUTO,
    COLOR_CHOICE_ALWAYS,
    COLOR_CHOICE_NEVER,
};

/* What every verb is given beside its own options. */
struct invocation {
    bool help;
    bool json;
    enum color_choice color;
    /* Of a verb that uses the history. Once it runs they hold the defaults, unless given. */
    const char *db, *project;
    bool project_given;
    struct history *history; /* of a verb that only reads it */
    struct operands operands;
    struct strlist arguments; /* everything after the verb, unparsed */

    /* What a verb adds to these is printed once it has succeeded: under --json only the reply. */
    struct document *document;
    struct json_t *reply;
};

struct verb_example {
    const char *command; /* in full, from "benchvet" on */
    const char *meaning;
};

enum {
    VERB_USAGES_MAX = 4,
    VERB_EXAMPLES_MAX = 6,
    VERB_GROUPS_MAX = 24,
    VERB_ALL_GROUPS_MAX = VERB_GROUPS_MAX + 4, /* with the three shared ones, and the end */
};

struct verb {
    const char *name;
    const char *summary;                 /* a few words for the overview: "audit this machine" */
    const char *usages[VERB_USAGES_MAX]; /* what follows the verb: "[OPTION]... RUN" */
    const char *description;             /* paragraphs, with an empty line between them */
    struct verb_example examples[VERB_EXAMPLES_MAX];
    struct option_group groups[VERB_GROUPS_MAX];
    size_t options_size;  /* of the struct that `groups` fill */
    const void *defaults; /* its first value; NULL for all zero */
    bool prints_json;     /* takes --json */
    bool uses_history;    /* takes --db and --project */
    bool reads_history;   /* and is given it open */
    bool takes_program;   /* words after `--` are a program; else they are more operands */
    bool passes_status;   /* its own error is EXIT_WRAPPER_ERROR */
    bool hidden;          /* in no help, manual or completion */
    size_t operands_min, operands_max;

    /* Returns an exit status, or a negative errno with `err` set, for main to print. */
    int (*main)(const struct invocation *call, const void *options, struct error *err);
};

/* A verb with its command line parsed. */
struct verb_call {
    const struct verb *verb;
    struct invocation invocation;
    _Alignas(max_align_t) unsigned char options[];
};

/* The verb's groups, then those that all verbs share, then `{0}`. Offsets are into a verb_call. */
void verb_groups(const struct verb *verb, struct option_group out[static VERB_ALL_GROUPS_MAX]);

int verb_call_parse(const struct verb *verb, const struct strlist *arguments,
                    struct verb_call **out, struct error *err);
void verb_call_free(struct verb_call *call);
DEFINE_SCOPED(verb_call);

extern const struct verb verb_check, verb_run, verb_wrap, verb_suite, verb_import, verb_show,
    verb_history, verb_compare, verb_verify, verb_bisect, verb_baseline, verb_rename, verb_report,
    verb_tui, verb_explain, verb_snapshot, verb_counters, verb_events, verb_query, verb_export,
    verb_merge, verb_prune, verb_cache, verb_tune, verb_lock, verb_daemon, verb_hold;

/* In the order of the overview, ending with NULL. */
extern const struct verb *const verbs[];
