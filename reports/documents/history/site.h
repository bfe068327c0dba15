/* A history as linked pages: an index, and a page for each benchmark. */
#pragma once

#include "auditor/analysis/history/machines.h"
#include "reports/documents/history/history_view.h"

#define SITE_INDEX "index.html"
#define SITE_FOLDER "benchmarks"

/* What the index tells of one step. */
struct site_step {
    size_t benchmark, machine;
    int64_t place; /* of its first run, as in a run_entry */
    struct label difference, date;
    enum tone tone;
    char *commit, *tag, *subject; /* may be NULL */
    char *cause;
};

/* What the index tells of one benchmark, so that only one trend is in memory at a time. */
struct site_benchmark {
    char *name;
    char *file;             /* within SITE_FOLDER */
    struct plot *sparkline; /* of the machine with the last run; may be NULL */
    struct label latest;
    struct interval total; /* see trend_total */
    bool failed;           /* in its last run */
    size_t run_count;
    const struct site_step *last; /* set by site_index; NULL if it has none */
};

struct site {
    /* Given by the caller: */
    const char *title;
    const char *commit_url; /* with {commit}; NULL for no links */
    bool name_hosts;
    struct machines machines;

    /* Gathered by site_add: */
    struct site_benchmark *benchmarks;
    size_t benchmark_count;
    struct site_step *steps;
    size_t step_count;
};

/* Adds a benchmark to the index, and gives the name of its page's file. `trends` is not empty. */
const char *site_add(struct site *site, const char *name, const struct machine_trends *trends);

/* Whether site_add could have given this name. */
bool site_owns_file(const char *file);

void site_page(struct document *document, const struct site *site, const char *name,
               const struct machine_trends *trends);

/* Takes the sparklines. */
void site_index(struct document *document, struct site *site);

/* What follows the index for each machine, given its newest run. */
void site_machine(struct document *document, const struct site *site, size_t machine,
                  const struct run *newest);

void site_clear(struct site *site);
