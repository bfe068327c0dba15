#include "core/model/criteria.h"

#include <stdlib.h>

void criteria_set(struct criteria *owned, const struct criteria *criteria)
{
    struct criteria copy = *criteria;

    copy.by = xstrdup(criteria->by);
    copy.across = xstrdup(criteria->across);
    copy.limits = copy.allow = copy.accepted = (struct strlist){0};
    strlist_extend(&copy.limits, &criteria->limits);
    strlist_extend(&copy.allow, &criteria->allow);
    strlist_extend(&copy.accepted, &criteria->accepted);
    criteria_clear(owned);
    *owned = copy;
}

void criteria_clear(struct criteria *owned)
{
    free(owned->by);
    free(owned->across);
    strlist_clear(&owned->limits);
    strlist_clear(&owned->allow);
    strlist_clear(&owned->accepted);
}
