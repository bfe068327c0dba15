/* A result while it is written, and the sections that its views are lists of. For this folder. */
#pragma once

#include "core/model/reason.h"
#include "reports/documents/result/naming.h"
#include "reports/documents/result/result.h"
#include "reports/documents/wording.h"

struct page {
    struct document *document;
    const struct result *result;
    struct runs runs;
    const struct run *run; /* the first of them; NULL in a suite that has none */
    const struct judgement *judgement;
    const struct naming *naming;
    double time_unit_ns;
    bool led;   /* rankings or scaling are the answer, and not each variant against its base */
    bool brief; /* it follows a measurement */
    bool full;
    bool every_metric; /* in the comparisons, and not only those that changed */
};

/* Each adds what it has to say, which may be nothing. */
typedef void section(const struct page *page);

/* answer.c: the sentences of whichever is the answer, its tables, and what else the run tells. */
section answer_headline, answer_tables, answer_comparisons, answer_extras;
bool answer_leads(const struct naming *naming);

/* card.c and figures.c: the benchmarks' own figures. */
section figures_all, figures_lone, figures_table, figures_failures, figures_secondary,
    figures_shown, figures_notes, figures_chosen;
void card_heading(struct document *document, const struct run *run,
                  const struct benchmark *benchmark);
void card_failures(struct document *document, const struct run *run);
void card_add(const struct page *page, const struct benchmark *benchmark);

/* comment.c: what a suite or a gated run comes to. */
section comment_count, comment_rows, comment_notes, comment_absent, comment_figures,
    comment_failures, comment_command, comment_folds;

/* differences.c: the two sides, and what else than their numbers differs. */
section differences_sides, differences_remarks, differences_warning, differences_facts;

/* distribution.c and picture.c: plots. */
section distributions_of_run, distributions_of_sides, picture_scaling, picture_main;
void distribution_plots(struct document *document, const struct benchmark *benchmark,
                        const struct plot_range *range, const char *whose);

/* headline.c: comparisons as sentences. */
section headline_verdicts, headline_geomean, headline_gate;

/* Whether a primary comparison has no figure at all, as when a side failed. */
bool verdict_is_blank(const struct comparison *comparison);

/* Whether the headline tells of the blank ones, with their reasons, so that they need no rows. */
bool verdicts_blanks_in_words(const struct comparisons *comparisons);

/* profile_view.c: the functions that account for a change, or the hint to ask for them. */
section profile_sections, profile_suggest;

/* servers_view.c: what the load generator saw, beside what each server used. */
section servers_table;
bool run_has_servers(const struct run *run);

/* verdicts.c: comparisons as a table, under a heading that names their base, and their reasons. */
section verdicts_heading, verdicts_all;
void verdicts_table(const struct page *page, const struct comparisons *rows);
void verdicts_reasons(const struct page *page, const struct comparisons *rows);
