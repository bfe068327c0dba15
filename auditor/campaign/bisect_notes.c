#include "auditor/campaign/bisect_notes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "auditor/revisions/cache.h"
#include "core/base/files.h"
#include "core/base/text.h"

/* A line a step: its commits, a colon, and these. */
#define WRITTEN " %zu %d %zu %" PRId64 " %a %a %a %a %a %a %s\n"
#define READ " %zu %d %zu %" SCNd64 " %la %la %la %la %la %la %24s"

enum {
    FIELDS_MIN = 10, /* a step need not have a run */
    NOTES_MAX_BYTES = 16 << 20,
};

struct bisect_notes {
    struct cache_entry *entry;
    char *path;
    struct strbuf text;
    struct strlist earlier; /* a line is emptied when it is given out */
};

struct bisect_notes *bisect_notes_open(const char *key, bool afresh)
{
    SCOPED(bisect_notes) notes = xcalloc(1, sizeof *notes);

    if (cache_hold(key, &notes->entry, NULL) < 0 || !cache_claim(notes->entry))
        return NULL;
    notes->path = xasprintf("%s/steps", notes->entry->folder);
    if ((afresh || !cache_is_complete(notes->entry)) &&
        (cache_empty(notes->entry, NULL) < 0 ||
         cache_complete(notes->entry, "", "(steps of an unfinished bisection)", NULL) < 0))
        return NULL;
    file_read(notes->path, NOTES_MAX_BYTES, &notes->text, NULL);
    strlist_split(&notes->earlier, strbuf_text(&notes->text), "\n");
    return TAKE(notes);
}

void bisect_notes_free(struct bisect_notes *notes)
{
    if (!notes)
        return;
    cache_entry_free(notes->entry);
    free(notes->path);
    strbuf_clear(&notes->text);
    strlist_clear(&notes->earlier);
    free(notes);
}

static char *heading_of(const struct bisect_step *step)
{
    AUTO_FREE char *commits = strlist_join(&step->commits, ",");

    return xasprintf("%s:", commits);
}

static bool read_step(const char *fields, struct bisect_step *step)
{
    struct race race = step->race;
    struct difference *costs = race.against_base;
    int timed_out;

    if (sscanf(fields, READ, &race.rounds, &timed_out, &race.at_fault, &race.elapsed_ns,
               &costs[0].center, &costs[0].error, &costs[0].layout_freedom, &costs[1].center,
               &costs[1].error, &costs[1].layout_freedom, step->run_id) < FIELDS_MIN ||
        !race.rounds || race.at_fault >= step->commits.count)
        return false;
    race.ending = timed_out ? RACE_TIMED_OUT : RACE_MEASURED;
    step->race = race;
    step->resumed = true;
    return true;
}

bool bisect_notes_recall(struct bisect_notes *notes, struct bisect_step *step)
{
    AUTO_FREE char *heading = heading_of(step);

    for (size_t i = 0; notes && i < notes->earlier.count; i++) {
        const char *fields = text_after(notes->earlier.items[i], heading);

        if (fields && read_step(fields, step)) {
            notes->earlier.items[i][0] = '\0';
            return true;
        }
    }
    return false;
}

/* A step that cannot be noted is only measured again. */
void bisect_notes_add(struct bisect_notes *notes, const struct bisect_step *step)
{
    const struct race *race = &step->race;
    const struct difference *costs = race->against_base;
    AUTO_FREE char *heading = heading_of(step);

    if (!notes || race->ending == RACE_BROKEN)
        return;
    strbuf_printf(&notes->text, "%s" WRITTEN, heading, race->rounds, race->ending == RACE_TIMED_OUT,
                  race->at_fault, race->elapsed_ns, costs[0].center, costs[0].error,
                  costs[0].layout_freedom, costs[1].center, costs[1].error, costs[1].layout_freedom,
                  step->run_id);
    file_replace(notes->path, notes->text.data, notes->text.length, NULL);
}

void bisect_notes_discard(const struct bisect_notes *notes)
{
    if (notes)
        cache_discard(notes->entry);
}
