/* A spec: an experiment as data. Options, a suite's section, `verify` and `bisect` all make one. */
#pragma once

#include "auditor/analysis/comparison/criteria.h"
#include "auditor/experiment/lock.h"
#include "auditor/experiment/plan/plan.h"
#include "auditor/experiment/process/process.h"
#include "auditor/rules/policy.h"

/* The choices of each enum are in the order of its option's. */
enum order_choice {
    ORDER_CHOICE_USUAL = -1, /* together where --drive allows, else interleaved */
    ORDER_CHOICE_INTERLEAVED,
    ORDER_CHOICE_SEQUENTIAL,
    ORDER_CHOICE_TOGETHER,
};

enum aslr_choice {
    ASLR_CHOICE_ON,
    ASLR_CHOICE_OFF,
};

/* Numbers are -1 unless given. */
struct sampling {
    int64_t warmups, runs, min_runs, max_runs;
    int64_t max_time_ns, timeout_ns;
    double precision;
    enum order_choice order;
    const char *seed;
};

/* It owns nothing, so a copy may be changed field by field. Start from SPEC_DEFAULTS. */
struct spec {
    enum run_kind kind; /* KIND_WRAP keeps the numbers that a harness prints */
    struct operands commands;
    struct sampling sampling;
    struct plan_request plan;
    struct audit_options audit;
    struct gate_options gate;
    const char *baseline;
    const char *build;
    int64_t layouts; /* at most; 0 unless given */
    const char *directory;

    struct accepted_exits accepted;
    const char *input;
    bool show_output;
    bool keep_strays;
    enum aslr_choice aslr;
    bool tune, shield;

    struct strlist metrics;
    struct strlist counters;
    bool count_allocations;
    bool count_instructions;
    bool profile;
    const char *drive; /* the name of a driver */
    const char *results;
    const char *format;
    const char *encoding;
    const char *column;
    int64_t port; /* of the servers; 0 unless given */
    struct cpuset server_cpus;

    /* These concern one occasion, and are not part of the spec that is stored with the run. */
    struct lock_options lock;
    const char *project;
    struct strlist arguments; /* the command line, for the record */
    struct pairs tags;
    const char *note;
    const struct membership *suite; /* NULL unless it is a section of one */
    bool no_store;
    bool built; /* without --revisions: an earlier experiment has run this --build already */
    bool hides_harness; /* under KIND_WRAP: it gets no input, and its output is only read */
    const char *filter; /* what {filter} is at first, if not "." */
    const char *only;   /* under --drive: the own name of the one benchmark to measure; or NULL */
    bool stdout_taken;  /* the commands' output is shown on stderr instead */
};

#define SPEC_DEFAULTS                    \
    {                                    \
        .sampling = {                    \
            .warmups = -1,               \
            .runs = -1,                  \
            .min_runs = -1,              \
            .max_runs = -1,              \
            .max_time_ns = -1,           \
            .timeout_ns = -1,            \
            .order = ORDER_CHOICE_USUAL, \
            .precision = -1              \
        }                                \
    }

/* Each fills a `struct spec`. */
extern const struct option_row sampling_rows[], variant_rows[], revision_rows[], build_rows[],
    hook_rows[], condition_rows[];
extern const struct option_row measure_rows[], baseline_rows[], keeping_rows[];
extern const struct option_row run_sampling_rows[], failure_rows[], run_command_rows[],
    wrap_harness_rows[], server_rows[];

/* The option groups of a `struct spec` that lies at the start of what they fill. */
#define SPEC_SHARED_GROUPS                                                                         \
    {"Variants", variant_rows, 0}, {"Revisions", revision_rows, 0}, {"Revisions", build_rows, 0},  \
        {"Hooks, which always go through the shell", hook_rows, 0},                                \
        {"What to measure", measure_rows, 0}, {"Conditions", condition_rows, 0},                   \
        {"Conditions", audit_option_rows, offsetof(struct spec, audit)},                           \
        {"Verdict", criteria_option_rows, offsetof(struct spec, gate)},                            \
        {"Verdict", gate_option_rows, offsetof(struct spec, gate)}, {"Verdict", baseline_rows, 0}, \
    {                                                                                              \
        "Verdict", allow_option_rows, offsetof(struct spec, gate)                                  \
    }
#define SPEC_RUN_GROUPS                                                           \
    {"Sampling", sampling_rows, 0}, {"Sampling", run_sampling_rows, 0},           \
        {"The commands", failure_rows, 0}, {"The commands", run_command_rows, 0}, \
        SPEC_SHARED_GROUPS
#define SPEC_WRAP_GROUPS                                                           \
    {"Sampling", sampling_rows, 0}, {"The harness", wrap_harness_rows, 0},         \
        {"The harness", failure_rows, 0}, {"A server under load", server_rows, 0}, \
        SPEC_SHARED_GROUPS
#define SPEC_OCCASION_GROUPS                                     \
    {"This run", lock_option_rows, offsetof(struct spec, lock)}, \
    {                                                            \
        "This run", keeping_rows, 0                              \
    }

/* The groups of the options that are stored with a run of that kind, ending with `{0}`. */
const struct option_group *spec_groups(enum run_kind kind);

/* Adds the words that, after `benchvet run` or `benchvet wrap`, make this spec again. */
void spec_write(const struct spec *spec, struct strlist *out);
