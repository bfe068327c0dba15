/* Which functions account for a change. */
#include "reports/documents/result/page.h"

#include <math.h>
#include <string.h>

#include "core/base/strbuf.h"

enum {
    BRIEF_ROWS_MIN = 3,
    BRIEF_ROWS_MAX = 8, /* and in full, the most that did not change */
    NAME_WHOLE_MAX = 60,
    NAME_UNCUT_MAX = 22, /* a terminal may shorten a longer name in the table */
};

/* A function that is less of both sides is not worth a row of its own. */
#define SHARE_SHOWN_MIN 0.001

/* Gains and losses cancel if the smaller sum is this much of the larger. */
#define CANCELLING_PART 0.5

static bool is_shown(const struct profile *profile, size_t index, bool full)
{
    const struct function_change *row = &profile->functions[index];

    if (verdict_is_change(row->verdict))
        return full || index < BRIEF_ROWS_MAX;
    return index < (full ? BRIEF_ROWS_MAX : BRIEF_ROWS_MIN) &&
           fmax(row->base_share, row->candidate_share) >= SHARE_SHOWN_MIN;
}

/* As a change of the whole, which is how the plots take it. */
static struct interval as_ratio(const struct function_change *row)
{
    return (struct interval){1 + row->change.center, 1 + row->change.low, 1 + row->change.high};
}

static struct label share_words(double share)
{
    return share > 0 ? format_percent(share) : (struct label){"none"};
}

/* Without the "-0.0%" that a sum's rounding leaves. */
static struct label percent_of(double change)
{
    return format_change(1 + round(change * 1000) / 1000);
}

/* A long name without its template's arguments. Rust's leading `<T as Trait>` is not one. */
static char *readable_name(const char *name)
{
    struct strbuf kept = {0};
    size_t depth = 0;

    if (strlen(name) <= NAME_WHOLE_MAX)
        return xstrdup(name);
    for (const char *c = name; *c; c++) {
        if (*c == '<' && c > name) {
            strbuf_add(&kept, depth++ ? "" : "<…>");
        } else if (!depth) {
            strbuf_add_char(&kept, *c);
        } else if (*c == '>' && c[-1] != '-') {
            depth--;
        }
    }
    if (!depth)
        return strbuf_take(&kept);
    strbuf_clear(&kept);
    return xstrdup(name);
}

static void add_row(struct table *table, const struct function_change *row, double threshold,
                    double reach, bool full)
{
    const enum tone tone = verdict_tone(row->verdict);
    AUTO_FREE char *name = readable_name(row->function);

    table_put(table, "function", COLUMN_SHORTEN, TONE_NAME, name);
    table_column(table, "share", COLUMN_EXTRA);
    table_cell(table, TONE_PLAIN, "%s → %s", share_words(row->base_share).text,
               share_words(row->candidate_share).text);
    table_put(table, "change", COLUMN_RIGHT, TONE_PLAIN, percent_of(row->change.center).text);
    table_column(table, "95% interval", COLUMN_RIGHT);
    if (isfinite(row->change.low))
        table_cell(table, TONE_PLAIN, "%s to %s", percent_of(row->change.low).text,
                   percent_of(row->change.high).text);
    else
        table_text(table, TONE_PLAIN, "n/a");
    table_column(table, "", COLUMN_OPTIONAL);
    table_plot(table, tone, plot_interval(as_ratio(row), threshold, reach));
    table_put(table, "verdict", 0, tone, verdict_names[row->verdict]);
    table_put(table, "file", COLUMN_OPTIONAL, TONE_DIM,
              row->function[0] != '[' && (full || strstr(row->file, ".so")) ? row->file : NULL);
    table_end_row(table);
}

/* Gives the change in all that it lists. */
static double add_table(struct document *document, const struct profile *profile, double threshold,
                        bool full)
{
    struct table *table = document_table(document);
    double reach = 1, listed = 0;

    for (size_t i = 0; i < profile->function_count; i++) {
        if (is_shown(profile, i, full)) {
            reach = plot_interval_reach(reach, as_ratio(&profile->functions[i]), threshold);
            listed += profile->functions[i].change.center;
        }
    }
    for (size_t i = 0; i < profile->function_count; i++)
        if (is_shown(profile, i, full))
            add_row(table, &profile->functions[i], threshold, reach, full);
    return listed;
}

static void add_balance(struct document *document, const struct profile *profile, double threshold,
                        double listed)
{
    document_field(document, "in all", TONE_PLAIN, "%s in %s: %s in these, %s in other functions",
                   percent_of(profile->change).text, metric_words(profile->metric),
                   percent_of(listed).text,
                   percent_of(profile->change - profile->unexplained - listed).text);
    if (fabs(profile->unexplained) > threshold)
        document_append(
            document, TONE_WARN, ", and %s unexplained: %s", percent_of(profile->unexplained).text,
            profile->tool == PROFILE_PERF
                ? "waiting, parallelism or noise"
                : "caches, the kernel, waiting or noise, which instructions do not show");
}

static void add_cancelling(struct document *document, const struct profile *profile)
{
    double gains = 0, losses = 0;

    for (size_t i = 0; i < profile->function_count; i++)
        if (verdict_is_change(profile->functions[i].verdict))
            *(profile->functions[i].change.center > 0 ? &losses : &gains) +=
                fabs(profile->functions[i].change.center);
    if (fmin(gains, losses) > CANCELLING_PART * fmax(gains, losses))
        document_field(document, "moved", TONE_PLAIN,
                       "gains and losses of %s cancel, as when a function is inlined or renamed",
                       format_percent(fmin(gains, losses)).text);
}

static void add_stripped(struct document *document, const struct profile *profile)
{
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct function_change *row = &profile->functions[i];

        if (row->unnamed && (verdict_is_change(row->verdict) || i == 0)) {
            document_field(document, "no symbols", TONE_NAME, "%s", row->file);
            document_append(document, TONE_PLAIN,
                            " counts as a whole; to see its functions, build it without `-s` or "
                            "`strip`, or install its debug symbols");
            return;
        }
    }
}

static void add_section(struct document *document, const struct profile *profile, double threshold,
                        bool full)
{
    document_heading(document, "functions");
    document_name(document, " of ", profile->candidate);
    document_name(document, " against ", profile->base);
    if (!profile->function_count) {
        document_line(document, TONE_WARN, "no profile: %s", profile->note ? profile->note : "");
        return;
    }

    const double listed = add_table(document, profile, threshold, full);
    AUTO_FREE char *largest = readable_name(profile->functions->function);
    if (verdict_is_change(profile->functions->verdict) && strlen(largest) > NAME_UNCUT_MAX)
        document_field(document, "largest", TONE_NAME, "%s", largest);
    add_balance(document, profile, threshold, listed);
    add_cancelling(document, profile);
    add_stripped(document, profile);
    document_field(document, "evidence", TONE_PLAIN, "%s in %zu untimed rounds%s%s",
                   profile->tool == PROFILE_PERF ? "perf's samples of CPU time"
                                                 : "Valgrind's counts of instructions",
                   profile->rounds, profile->note ? "; " : "", profile->note ? profile->note : "");
}

/* Unless it is full, each lists only the few functions that matter. */
void profile_sections(const struct page *page)
{
    for (size_t r = 0; r < page->runs.count && page->judgement->question == QUESTION_VARIANTS;
         r++) {
        const struct run *run = page->runs.items[r];

        for (size_t i = 0; i < run->profiles.count; i++)
            add_section(page->document, &run->profiles.items[i], run->criteria.threshold,
                        page->full);
        if (run->profiles.count)
            document_section_end(page->document);
    }
}

void profile_suggest(const struct page *page)
{
    const struct comparisons *all = &page->judgement->comparisons;

    if (page->run->kind == KIND_IMPORT || page->run->profiles.count)
        return;
    for (const struct comparison *one = all->items; one < all->items + all->count; one++) {
        if (one->primary && one->verdict == VERDICT_WORSE && one->ratio.center > 0 &&
            metric_is_profiled(one->metric, one->unit)) {
            document_line(page->document, TONE_DIM,
                          "`--profile` finds the functions that account for it");
            return;
        }
    }
}
