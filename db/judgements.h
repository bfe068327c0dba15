/* The rows of a run's judgements. Their lists of words are among the run's: see word_lists. */
#pragma once

#include "db/sql.h"

/* clang-format off */
/* Joins the runs `r` to the comparisons `c` that their answers rest on. */
#define DECIDING_ROWS                                                                  \
    " c.run = r.key AND c.is_primary AND c.list = CASE WHEN EXISTS (SELECT 1"          \
    " FROM stored_judgement WHERE run = r.key AND position = 1) THEN 'earlier' ELSE 'variants' END"

/* Their order: what holds the gate, then a loss, a gain, an open question, each by its size. */
#define MAY_HOLD_GATE " c.ignored IS NOT 1 AND ifnull(c.remarks & 2048, 0) = 0"
#define LEAD_FIRST                                                                               \
    " c.verdict = 'worse' AND" MAY_HOLD_GATE " DESC, r.gate IS 'undecided' AND" MAY_HOLD_GATE    \
    " AND (c.loss_bound <= c.tolerance) IS NOT 1 DESC, c.ignored IS 1 AND c.verdict <> 'worse'," \
    " instr('worse better inconclusive same', c.verdict), c.ratio IS 0 DESC,"                    \
    " max(c.ratio, 1 / c.ratio) DESC, c.position"
/* clang-format on */
_Static_assert(REMARK_ACCEPTED == 2048, "as in MAY_HOLD_GATE");

void judgements_store(struct history *history, int64_t key, const struct run *run);
void judgements_load(struct history *history, int64_t key, struct run *run);

/* Reads the comparison that matters most into an empty one; leaves that so if there is none. */
void judgements_load_lead(struct history *history, int64_t key, struct comparison *out);

/* Whether a loaded run's summaries and judgements can be those of its samples and benchmarks. */
bool judgements_fit(const struct run *run);
