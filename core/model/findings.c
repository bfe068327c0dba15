#include "core/model/findings.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

const char *const finding_status_names[] = {"pass", "info", "unknown", "warn", "fail"};

struct finding *findings_add(struct findings *findings, const char *id, enum finding_status status,
                             const char *summary, const char *why, const char *fix)
{
    struct finding *added = ARRAY_PUSH(findings->items, findings->count);

    *added = (struct finding){.id = xstrdup(id),
                              .status = status,
                              .summary = xstrdup(summary),
                              .why = xstrdup(why),
                              .fix = xstrdup(fix)};
    return added;
}

void findings_put(struct findings *findings, const struct finding *finding)
{
    struct finding *added = findings_add(findings, finding->id, finding->status, finding->summary,
                                         finding->why, finding->fix);

    added->benchmark = xstrdup(finding->benchmark);
}

const struct finding *findings_find(const struct findings *findings, const char *id)
{
    const struct finding *worst = NULL;

    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];

        if (text_equal(finding->id, id) && (!worst || finding->status > worst->status))
            worst = finding;
    }
    return worst;
}

size_t findings_count(const struct findings *findings, enum finding_status status)
{
    size_t count = 0;

    for (size_t i = 0; i < findings->count; i++)
        count += findings->items[i].status == status;
    return count;
}

enum finding_status findings_worst(const struct findings *findings)
{
    enum finding_status worst = FINDING_PASS;

    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].status > worst)
            worst = findings->items[i].status;
    return worst;
}

void findings_sort(struct findings *findings)
{
    AUTO_FREE struct finding *sorted = xcalloc(findings->count, sizeof *sorted);
    size_t count = 0;

    for (int status = FINDING_FAIL; status >= FINDING_PASS; status--)
        for (size_t i = 0; i < findings->count; i++)
            if ((int)findings->items[i].status == status)
                sorted[count++] = findings->items[i];
    if (count)
        memcpy(findings->items, sorted, count * sizeof *sorted);
}

char *findings_tally(const struct findings *findings)
{
    struct strbuf tally = {0};

    for (int status = FINDING_STATUS_COUNT - 1; status >= 0; status--) {
        const size_t count = findings_count(findings, (enum finding_status)status);

        if (count)
            strbuf_item(&tally, ", ", "%zu %s", count, finding_status_names[status]);
    }
    return strbuf_take(&tally);
}

void findings_remove(struct findings *findings, size_t index)
{
    struct finding *finding = &findings->items[index];

    free(finding->id);
    free(finding->summary);
    free(finding->why);
    free(finding->fix);
    free(finding->benchmark);
    memmove(finding, finding + 1, (--findings->count - index) * sizeof *finding);
}

void findings_clear(struct findings *findings)
{
    while (findings->count)
        findings_remove(findings, findings->count - 1);
    free(TAKE(findings->items));
}
