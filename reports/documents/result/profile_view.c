#include "reports/documents/result/profile_view.h"

#include <math.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "reports/documents/metric_group.h"
#include "reports/documents/wording.h"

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
    return (struct interval){1 + row->change, 1 + row->ci_low, 1 + row->ci_high};
}

static struct label share_words(double share)
{
    return share > 0 ? format_percent(share) : (struct label){"none"};
}

/* Without the "-0.0%" that a sum's rounding leaves. */
static struct label change_words(double change)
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

    table_text(table, TONE_NAME, name);
    table_cell(table, TONE_PLAIN, "%s → %s", share_words(row->base_share).text,
               share_words(row->candidate_share).text);
    table_text(table, TONE_PLAIN, change_words(row->change).text);
    if (isfinite(row->ci_low))
        table_cell(table, TONE_PLAIN, "%s to %s", change_words(row->ci_low).text,
                   change_words(row->ci_high).text);
    else
        table_text(table, TONE_PLAIN, "n/a");
    table_plot(table, tone, plot_interval(as_ratio(row), threshold, reach));
    table_text(table, tone, verdict_names[row->verdict]);
    table_text(table, TONE_DIM,
               row->function[0] != '[' && (full || strstr(row->file, ".so")) ? row->file : NULL);
}

static void add_table(struct document *document, const struct profile *profile, double threshold,
                      bool full)
{
    struct table *table = document_table(document);
    double reach = 1;

    table_column(table, "function", COLUMN_SHORTEN);
    table_column(table, "share", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "change", COLUMN_RIGHT);
    table_column(table, "95% interval", COLUMN_RIGHT);
    table_column(table, "", COLUMN_OPTIONAL);
    table_column(table, "verdict", 0);
    table_column(table, "file", COLUMN_OPTIONAL);
    for (size_t i = 0; i < profile->function_count; i++)
        if (is_shown(profile, i, full))
            reach = plot_interval_reach(reach, as_ratio(&profile->functions[i]), threshold);
    for (size_t i = 0; i < profile->function_count; i++)
        if (is_shown(profile, i, full))
            add_row(table, &profile->functions[i], threshold, reach, full);
}

static void add_largest(struct document *document, const struct function_change *row)
{
    AUTO_FREE char *name = readable_name(row->function);

    if (verdict_is_change(row->verdict) && strlen(name) > NAME_UNCUT_MAX)
        document_field(document, "largest", TONE_NAME, "%s", name);
}

static void add_balance(struct document *document, const struct profile *profile, double threshold,
                        bool full)
{
    double listed = 0;

    for (size_t i = 0; i < profile->function_count; i++)
        if (is_shown(profile, i, full))
            listed += profile->functions[i].change;
    document_field(document, "in all", TONE_PLAIN, "%s in %s: %s in these, %s in other functions",
                   change_words(profile->change).text, metric_words(profile->metric),
                   change_words(listed).text,
                   change_words(profile->change - profile->unexplained - listed).text);
    if (fabs(profile->unexplained) > threshold)
        document_append(
            document, TONE_WARN, ", and %s unexplained: %s",
            change_words(profile->unexplained).text,
            profile->tool == PROFILE_PERF
                ? "waiting, parallelism or noise"
                : "caches, the kernel, waiting or noise, which instructions do not show");
}

static void add_cancelling(struct document *document, const struct profile *profile)
{
    double gains = 0, losses = 0;

    for (size_t i = 0; i < profile->function_count; i++)
        if (verdict_is_change(profile->functions[i].verdict))
            *(profile->functions[i].change > 0 ? &losses : &gains) +=
                fabs(profile->functions[i].change);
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
    document_heading(document, "functions of ");
    document_append(document, TONE_NAME, "%s", profile->candidate);
    document_append(document, TONE_PLAIN, " against ");
    document_append(document, TONE_NAME, "%s", profile->base);
    if (!profile->function_count) {
        document_line(document, TONE_WARN, "no profile: %s", profile->note ? profile->note : "");
        return;
    }
    add_table(document, profile, threshold, full);
    add_largest(document, &profile->functions[0]);
    add_balance(document, profile, threshold, full);
    add_cancelling(document, profile);
    add_stripped(document, profile);
    document_field(document, "evidence", TONE_PLAIN, "%s in %zu untimed rounds%s%s",
                   profile->tool == PROFILE_PERF ? "perf's samples of CPU time"
                                                 : "Valgrind's counts of instructions",
                   profile->rounds, profile->note ? "; " : "", profile->note ? profile->note : "");
}

void profile_sections(struct document *document, const struct run *run, bool full)
{
    for (size_t i = 0; i < run->profiles.count; i++)
        add_section(document, &run->profiles.items[i], run->threshold, full);
    if (run->profiles.count)
        document_section_end(document);
}

void profile_suggest(struct document *document, const struct run *run)
{
    if (run->kind == KIND_IMPORT || run->profiles.count)
        return;
    for (size_t i = 0; i < run->comparisons.count; i++) {
        const struct comparison *comparison = &run->comparisons.items[i];

        if (comparison->primary && comparison->verdict == VERDICT_WORSE &&
            profile_explains(comparison)) {
            document_line(document, TONE_DIM,
                          "`--profile` finds the functions that account for it");
            return;
        }
    }
}
