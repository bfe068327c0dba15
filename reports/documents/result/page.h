/* A result while it is written, and the sections that its views are lists of. For this folder. */
#pragma once

#include "auditor/analysis/comparison/measure.h"
#include "core/model/reason.h"
#include "reports/documents/result/naming.h"
#include "reports/documents/result/result.h"
#include "reports/documents/wording.h"

/* Neighbouring rankings across one axis. */
struct ranking_span {
    const struct ranking *items;
    size_t count;
    const struct axis *across;
};

struct page {
    struct document *document;
    const struct result *result;
    struct runs runs;
    const struct run *run; /* the first of them; NULL in a suite that has none */
    const struct judgement *judgement;
    const struct naming *naming;
    struct ranking_span ranked;  /* the first of a run; may be empty */
    const struct axis *compared; /* on which the sides of all its comparisons differ; or NULL */
    double time_unit_ns;
    bool led;   /* rankings or scaling are the answer, and not each variant against its base */
    bool brief; /* it follows a measurement */
    bool full;
    bool sized;        /* the run's programs differ, so their sizes are shown */
    bool every_metric; /* in the comparisons, and not only those that changed */
};

/* Each adds what it has to say, which may be nothing. */
typedef void section(const struct page *page);

/* answer.c: the sentences of whichever is the answer, its tables, and what else the run tells. */
section answer_headline, answer_tables, answer_comparisons, answer_extras;
void answer_choose(struct page *page); /* of a run: sets `ranked`, `compared` and `led` */

/* card.c and figures.c: the benchmarks' own figures. */
section figures_all, figures_lone, figures_bare, figures_table, figures_secondary, figures_shown,
    figures_notes, figures_chosen;
bool figures_programs_differ(const struct run *run);
bool figure_is_shown(const struct page *page, const struct benchmark *benchmark,
                     const struct metric *metric);
/* Where the programs differ: cells for memory, allocations and size, other than `shown`. */
void figures_costs(const struct page *page, struct table *table, const struct benchmark *benchmark,
                   const struct metric *shown);
void card_heading(struct document *document, const struct run *run,
                  const struct benchmark *benchmark);
void card_failures(struct document *document, const struct run *run);
void card_add(const struct page *page, const struct benchmark *benchmark);

/* comment.c: what a suite or a gated run comes to. */
section comment_count, comment_rows, comment_ranked, comment_notes, comment_absent, comment_figures,
    comment_failures, comment_command, comment_folds;

/* differences.c: the two sides, and what else than their numbers differs. */
section differences_sides, differences_remarks, differences_warning, differences_facts;

/* doubts.c: a line for each reason to distrust a verdict; the sections whose code is identical. */
section doubts_all, doubts_identical;

/* hygiene.c: whether a run's numbers can be believed. */
void hygiene_incidents(struct document *document, const struct run *run); /* not the machine's */
void hygiene_machine(struct document *document, const struct run *run);   /* a field */
void hygiene_warmup(struct document *document, const struct run *run);    /* a field */
void hygiene_status(struct document *document, const struct run *run); /* unless it is complete */

/* A paragraph if it has warnings or failures, for beside a verdict. `listed`: findings follow. */
void hygiene_caveat(struct document *document, const struct run *run, bool listed);

/* Every finding, worst first. Only `local` adds the notes on each program, which give its path. */
void hygiene_findings(struct document *document, const struct run *run, enum finding_detail detail,
                      bool local);

/* origin.c: every fact, where that was asked for; what the daemon saw meanwhile. */
section origin_facts, origin_events;

/* plots.c: of samples, and of the answer. */
section distributions_of_run, distributions_of_sides, picture_main;
void picture_add(const struct page *page, struct plot *plot, size_t position, size_t left_out);
bool picture_is_like(const struct metric *metric, const struct metric *first);
void distribution_plots(struct document *document, const struct benchmark *benchmark,
                        const struct plot_range *range, const char *whose);

/* profile_view.c: the functions that account for a change, or the hint to ask for them. */
section profile_sections, profile_suggest, profile_flames;

/* The cause, or else the function, that accounts for most of a change; NULL if none is proven. */
const struct function_change *profile_lead(const struct profile *profile);

/* Continues the last block with that, which must exist, and with its line and callers. */
void profile_append_cause(struct document *document, const struct run *run,
                          const struct profile *profile, bool with_benchmark);

/* rankings.c: who wins, and whether that changes with another axis; a row for each benchmark. */
void rankings_headline(const struct page *page, struct ranking_span span);
void rankings_table(const struct page *page, struct ranking_span span);
struct ranking_span ranking_span_from(const struct page *page, const struct ranking *first);
struct measure ranked_measure(const struct page *page, size_t position);

/* "best", "tied", "worse", "failed". */
const char *standing_words(const struct run *run, const struct ranking *ranking,
                           const struct standing *standing);

/* scaling.c: the exponents and the first few crossings; a row for each series; their lines. */
section scaling_headline, scaling_table, scaling_picture;

/* servers_view.c: what the load generator saw, beside what each server used. */
section servers_table;
bool run_has_servers(const struct run *run);

/* verdicts.c: comparisons as sentences; as a table, under a heading that names their base. */
section headline_verdicts, headline_geomean, headline_gate, verdicts_chosen, verdicts_heading,
    verdicts_all;
void verdicts_table(const struct page *page, const struct comparisons *all);
void verdicts_reasons(const struct page *page, const struct comparisons *all);

/* Whether a primary comparison has no figure at all, as when a side failed. */
bool verdict_is_blank(const struct comparison *comparison);
