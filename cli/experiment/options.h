/* The options of `run` and `wrap`. Most are shared; each table says whose it is. */
#pragma once

#include "auditor/experiment/experiment.h"
#include "cli/options/audit_options.h"
#include "cli/options/gate_options.h"
#include "cli/options/lock_options.h"
#include "reports/export/hyperfine_export.h"

/* The choices of each enum are in the order of its option's. */
enum order_choice {
    ORDER_CHOICE_INTERLEAVED,
    ORDER_CHOICE_SEQUENTIAL,
};

enum aslr_choice {
    ASLR_CHOICE_ON,
    ASLR_CHOICE_OFF,
};

enum style_choice {
    STYLE_AUTO,
    STYLE_BASIC,
    STYLE_FULL,
    STYLE_NOCOLOR,
    STYLE_COLOR,
    STYLE_NONE,
};

enum sort_choice {
    SORT_AUTO,
    SORT_COMMAND,
    SORT_MEAN_TIME,
};

/* Numbers are -1 unless given. */
struct sampling_options {
    int64_t warmups, runs, min_runs, max_runs;
    int64_t max_time_ns, timeout_ns;
    double precision;
    enum order_choice order;
    const char *seed;
};

struct experiment_options {
    struct sampling_options sampling;
    struct plan_request plan;
    struct audit_options audit;
    struct gate_options gate;
    struct lock_options lock;

    struct accepted_exits accepted;
    const char *input;
    bool show_output;
    bool keep_strays;
    enum aslr_choice aslr;
    bool tune;

    struct strlist metrics;
    struct strlist counters;
    bool count_allocations;
    const char *results;
    const char *format;

    const char *baseline;
    struct pairs tags;
    const char *note;
    bool no_store;

    enum style_choice style;
    enum sort_choice sort;
    double time_unit_ns;
    const char *exports[EXPORT_FORMAT_COUNT];
};

extern const struct experiment_options experiment_defaults;

/* Each fills a `struct experiment_options`. */
extern const struct option_row count_rows[], variant_rows[], hook_rows[], condition_rows[];
extern const struct option_row measure_rows[], baseline_rows[], keeping_rows[], display_rows[];
extern const struct option_row run_budget_rows[], run_command_rows[], run_export_rows[];
extern const struct option_row wrap_harness_rows[];

/* The groups that both verbs end with. */
#define EXPERIMENT_SHARED_GROUPS                                                               \
    {"Variants", variant_rows, 0}, {"Hooks, which always go through the shell", hook_rows, 0}, \
        {"What to measure", measure_rows, 0}, {"Conditions", condition_rows, 0},               \
        {"Conditions", audit_option_rows, offsetof(struct experiment_options, audit)},         \
        {"Conditions", lock_option_rows, offsetof(struct experiment_options, lock)},           \
        {"Verdict", criteria_option_rows, offsetof(struct experiment_options, gate)},          \
        {"Verdict", gate_option_rows, offsetof(struct experiment_options, gate)},              \
        {"Verdict", baseline_rows, 0},                                                         \
        {"Verdict", allow_option_rows, offsetof(struct experiment_options, gate)},             \
        {"Keeping the result", keeping_rows, 0},                                               \
    {                                                                                          \
        "Display", display_rows, 0                                                             \
    }
