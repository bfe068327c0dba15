/* Lists of stored runs, without their samples. A page costs the same in a history of any size. */
#pragma once

#include "core/model/lineage.h"
#include "db/history.h"

enum {
    ENTRY_RESULTS_MAX = 8
};

/* What a run's row can say: the verdict that matters most, or the outcome of its gate. */
enum answer {
    ANSWER_ANY,
    ANSWER_WORSE,
    ANSWER_BETTER,
    ANSWER_INCONCLUSIVE,
    ANSWER_SAME,
    ANSWER_FAIL, /* from here on, of a gate */
    ANSWER_UNDECIDED,
    ANSWER_PASS,
    ANSWER_COUNT,
};

extern const char *const answer_names[ANSWER_COUNT];

/* `{0}` lets everything through. */
struct run_filter {
    const char *project;
    const char *benchmark; /* its trend: by its exact name, former names and trend name */
    const char *metric;    /* with `benchmark`: this one instead of what each run was judged by */
    const struct strlist *ids; /* whole ones */
    struct pairs tags;         /* all of them */
    const char *commit;        /* a prefix */
    const char *host;
    const char *fingerprint; /* a prefix of any of the three */
    const char *search; /* part of a benchmark's name, note, tag, baseline, commit, host or id */
    int64_t since_ns, until_ns;  /* of its start; both inclusive. 0 is no limit */
    bool all_revisions;          /* by date, also those of a run but its last */
    const struct lineage *along; /* for history_list: only runs of these commits, in their order */
    enum answer answer;
    bool running;

    /* For history_list, without `benchmark`. */
    bool leads;           /* read each entry's `lead` */
    bool folded;          /* one entry stands for a campaign; needs `leads` */
    const char *unfolded; /* a campaign whose runs follow that entry */
};

/* One metric of one benchmark. */
struct result_entry {
    char *benchmark;
    char *trend_name; /* NULL where that is its name */
    struct digest workload;
    uint64_t failed;
    bool rejected; /* its run would not judge by these samples */
    enum warmup_verdict warmup;
    char *metric; /* NULL, like the unit, if the benchmark has none */
    char *unit;
    bool higher_is_better;
    struct summary summary; /* empty while the run is unanalysed */
};

struct run_entry {
    /* Without facts, findings, arguments, benchmarks or comparisons; with its tags. Under
     * filter->benchmark, its commit is that of the benchmark's variant. */
    struct run *run;
    int64_t place; /* what lists are ordered by: its commit's place in `along`, or its start */
    struct strlist baselines;      /* those that name it */
    size_t fail_count, warn_count; /* of its findings */
    enum gate_outcome gate;
    struct comparison lead; /* the one that matters most; if there is none, `benchmark` is NULL */
    char *campaign;         /* equal for the runs of one suite or bisection; else NULL */
    /* The runs that it stands for, or 0. It then has the gate and the latest start of them all, and
     * is otherwise the one that matters most. */
    size_t members;
    size_t benchmark_count;
    /* The primary metrics of its first ENTRY_RESULTS_MAX benchmarks; or the one filtered for; or in
     * a folded list, the lead's candidate. */
    struct result_entry *results;
    size_t result_count;
};

/* `{0}` is empty. */
struct run_list {
    struct run_entry *items; /* the latest first */
    size_t count;
    size_t skipped; /* less than the offset, if the list ends before that */
    bool more;      /* older runs match too */
    /*
     * Matches without a place in the order. Along commits: theirs is unknown or off the line. By
     * date: the revisions of a run but its last, whose date says nothing of their code's age.
     */
    size_t astray;
    bool by_commit;
};

/* Fills `out` with up to `limit` runs (SIZE_MAX: all), after skipping `offset` matches. */
int history_list(struct history *history, const struct run_filter *filter, size_t offset,
                 size_t limit, struct run_list *out, struct error *err);

/* Adds only the ids of all runs that match, the earliest started first. */
int history_match(struct history *history, const struct run_filter *filter, struct strlist *out_ids,
                  struct error *err);

void run_list_clear(struct run_list *list);

/* Adds up to `limit` names of trends that contain `part`, sorted. `project` may be NULL. */
int history_benchmark_names(struct history *history, const char *project, const char *part,
                            size_t limit, struct strlist *out, struct error *err);

/* Adds the names of the projects that have runs, sorted. */
int history_projects(struct history *history, struct strlist *out, struct error *err);
