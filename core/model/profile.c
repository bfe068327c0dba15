#include "core/model/profile.h"

#include <math.h>
#include <stdlib.h>

const char *const profile_tool_names[] = {"perf", "valgrind"};

struct profile *profiles_add(struct profiles *list, const char *base, const char *candidate)
{
    struct profile *profile = ARRAY_PUSH(list->items, list->count);

    profile->base = xstrdup(base);
    profile->candidate = xstrdup(candidate);
    profile->change = profile->unexplained = NAN;
    return profile;
}

void profile_note(struct profile *profile, const char *text)
{
    AUTO_FREE char *before = profile->note;

    profile->note = before ? xasprintf("%s; %s", before, text) : xstrdup(text);
}

void profiles_clear(struct profiles *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct profile *profile = &list->items[i];

        for (size_t j = 0; j < profile->function_count; j++) {
            free(profile->functions[j].function);
            free(profile->functions[j].file);
        }
        free(profile->functions);
        free(profile->base);
        free(profile->candidate);
        free(profile->metric);
        free(profile->note);
    }
    free(list->items);
    *list = (struct profiles){0};
}
