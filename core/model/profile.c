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

static void changes_free(struct function_change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(changes[i].function);
        free(changes[i].file);
        free(changes[i].source);
        free(changes[i].stack);
    }
    free(changes);
}

void profiles_clear(struct profiles *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct profile *profile = &list->items[i];

        changes_free(profile->functions, profile->function_count);
        changes_free(profile->causes, profile->cause_count);
        changes_free(profile->frames, profile->frame_count);
        free(profile->base);
        free(profile->candidate);
        free(profile->metric);
        free(profile->note);
    }
    free(list->items);
    *list = (struct profiles){0};
}
