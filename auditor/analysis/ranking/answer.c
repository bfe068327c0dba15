#include "auditor/analysis/ranking/answer.h"

enum {
    NAMESAKES_MAX = 8 /* a harness with more names than this measures unrelated things */
};

/* Without a ranking, a few names such as BM_Quick/N and BM_Merge/N are most likely rivals. */
static const struct axis *rivals_in(const struct answer *answer)
{
    const struct axis *first = answer->grid.count ? answer->grid.axes : NULL;

    if (answer->rankings.count)
        return answer->rankings.items[0].across;
    return first && first->kind == AXIS_OF_GROUPS && first->values.list.count <= NAMESAKES_MAX
               ? first
               : NULL;
}

struct answer answer_of(const struct run *run)
{
    struct answer answer = {.grid = grid_of(run)};

    answer.rankings = rankings_of(&answer.grid);
    answer.scalings = scalings_of(&answer.grid, rivals_in(&answer));
    return answer;
}

void answer_clear(struct answer *answer)
{
    scalings_clear(&answer->scalings);
    rankings_clear(&answer->rankings);
    grid_clear(&answer->grid);
}
