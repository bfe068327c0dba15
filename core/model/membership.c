#include "core/model/membership.h"

#include <stdlib.h>

const char *const section_base_names[SECTION_BASE_COUNT] = {
    [SECTION_BASE_VARIANT] = "variant",
    [SECTION_BASE_EARLIER] = "earlier",
    [SECTION_BASE_NONE] = "none",
};

void membership_copy(const struct membership *membership, struct membership *out)
{
    out->section = xstrdup(membership->section);
    out->base = membership->base;
    out->id = membership->id;
    strlist_extend(&out->sections, &membership->sections);
    strlist_extend(&out->words, &membership->words);
}

void membership_clear(struct membership *membership)
{
    free(membership->section);
    strlist_clear(&membership->sections);
    strlist_clear(&membership->words);
    *membership = (struct membership){0};
}
