#include "core/model/profile.h"

#include <math.h>
#include <stdlib.h>

const char *const profile_tool_names[] = {"perf", "valgrind"};

struct profile *profiles_add(struct profiles *list, const char *base, const char *candidate)
{
    struct profile *profile = ARRAY_PUSH(list->items, list->count);

    profile->base = xstrdup(base);
    profile->candidate = xstrdup(candidate);
    profile->change = profile->unexplained = profile->allocator = NAN;
    return profile;
}

void profile_note(struct profile *profile, const char *text)
{
    AUTO_FREE char *before = profile->note;

    profile->note = before ? xasprintf("%s; %s", before, text) : xstrdup(text);
}

static void changes_clear(struct function_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        free(changes->items[i].function);
        free(changes->items[i].file);
        free(changes->items[i].source);
        free(changes->items[i].stack);
    }
    free(changes->items);
}

void profiles_clear(struct profiles *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct profile *profile = &list->items[i];

        changes_clear(&profile->functions);
        changes_clear(&profile->causes);
        changes_clear(&profile->frames);
        free(profile->base);
        free(profile->candidate);
        free(profile->metric);
        free(profile->note);
    }
    free(list->items);
    *list = (struct profiles){0};
}
