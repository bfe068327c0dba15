/* Which functions account for a change. */
#include "reports/documents/result/page.h"

#include <math.h>
#include <string.h>

#include "core/base/files.h"

enum {
    BRIEF_ROWS_MIN = 3,
    BRIEF_ROWS_MAX = 8, /* and in full, the most that did not change */
    CALLERS_MAX = 6,
    NAME_WHOLE_MAX = 60,
};

/* A function that is less of both sides is not worth a row of its own. */
#define SHARE_SHOWN_MIN 0.001

/* Gains and losses cancel if the smaller sum is this much of the larger. */
#define CANCELLING_PART 0.5

static bool is_shown(struct function_changes rows, size_t index, bool full)
{
    const struct function_change *row = &rows.items[index];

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

static struct label interval_of(const struct function_change *row)
{
    return isfinite(row->change.low) ? label_printf("%s to %s", percent_of(row->change.low).text,
                                                    percent_of(row->change.high).text)
                                     : (struct label){"n/a"};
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

/* "src/node.c:41"; NULL if unknown. */
static char *place_of(const struct function_change *row)
{
    return row->line ? xasprintf("%s:%u", row->source, row->line) : xstrdup(row->source);
}

/* Those of a cause, readable and the nearest first. */
static struct strlist callers_of(const struct function_change *row)
{
    AUTO(strlist) struct strlist stack = {0};
    struct strlist callers = {0};

    strlist_split(&stack, row->stack ? row->stack : "", "\n");
    for (size_t up = 1; up < stack.count; up++)
        strlist_add_owned(&callers, readable_name(stack.items[stack.count - 1 - up]));
    return callers;
}

static void add_row(struct table *table, const struct function_change *row, double threshold,
                    double reach, bool full)
{
    const enum tone tone = verdict_tone(row->verdict);
    AUTO_FREE char *name = readable_name(row->function);
    AUTO_FREE char *place = row->stack ? place_of(row) : NULL;
    AUTO(strlist) struct strlist callers = callers_of(row);

    table_put(table, row->stack ? "own function" : "function", COLUMN_SHORTEN, TONE_NAME, name);
    table_put(table, "line", COLUMN_OPTIONAL, TONE_PLAIN, place);
    table_put(table, "called from", COLUMN_OPTIONAL | COLUMN_SHORTEN, TONE_NAME,
              callers.count ? callers.items[0] : NULL);
    if (!row->stack)
        table_format(table, "share", COLUMN_EXTRA, TONE_PLAIN, "%s → %s",
                     share_words(row->base_share).text, share_words(row->candidate_share).text);
    table_put(table, "change", COLUMN_RIGHT, TONE_PLAIN, percent_of(row->change.center).text);
    table_put(table, "95% interval", COLUMN_RIGHT, TONE_PLAIN, interval_of(row).text);
    table_plot(table, "", tone, plot_interval(as_ratio(row), threshold, reach));
    table_put(table, "verdict", 0, tone, verdict_names[row->verdict]);
    table_put(table, "file", COLUMN_OPTIONAL, TONE_DIM,
              !row->stack && row->function[0] != '[' && (full || strstr(row->file, ".so"))
                  ? row->file
                  : NULL);
    table_end_row(table);
}

/* Gives the change in all that it lists. */
static double add_table(struct document *document, struct function_changes rows, double threshold,
                        bool full)
{
    struct table *table = document_table(document);
    double reach = 1, listed = 0;

    for (size_t i = 0; i < rows.count; i++) {
        if (is_shown(rows, i, full)) {
            reach = plot_interval_reach(reach, as_ratio(&rows.items[i]), threshold);
            listed += rows.items[i].change.center;
        }
    }
    for (size_t i = 0; i < rows.count; i++)
        if (is_shown(rows, i, full))
            add_row(table, &rows.items[i], threshold, reach, full);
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

static void add_cancelling(struct document *document, struct function_changes rows)
{
    double gains = 0, losses = 0;

    for (const struct function_change *row = rows.items; row < rows.items + rows.count; row++)
        if (verdict_is_change(row->verdict))
            *(row->change.center > 0 ? &losses : &gains) += fabs(row->change.center);
    if (fmin(gains, losses) > CANCELLING_PART * fmax(gains, losses))
        document_field(document, "moved", TONE_PLAIN,
                       "gains and losses of %s cancel, as when a function is inlined or renamed",
                       format_percent(fmin(gains, losses)).text);
}

static void add_stripped(struct document *document, const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function_change *row = &profile->functions.items[i];

        if (row->unnamed && (verdict_is_change(row->verdict) || i == 0)) {
            document_field(document, "no symbols", TONE_NAME, "%s", row->file);
            document_append(document, TONE_PLAIN,
                            " counts as a whole; to see its functions, build it without `-s` or "
                            "`strip`, or install its debug symbols");
            return;
        }
    }
}

static double least_change(const struct function_change *row)
{
    return fmin(fabs(row->change.low), fabs(row->change.high));
}

/* By the interval's near end: after few rounds, the largest estimate is often a noisy one. */
static const struct function_change *surest(struct function_changes rows, enum verdict verdict)
{
    const struct function_change *best = NULL;

    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].verdict == verdict &&
            (!best || least_change(&rows.items[i]) > least_change(best)))
            best = &rows.items[i];
    return best;
}

/* Time that has no caller in the project, such as the loader's, can outweigh every cause. */
const struct function_change *profile_lead(const struct profile *profile)
{
    const enum verdict verdict = profile->change > 0 ? VERDICT_WORSE : VERDICT_BETTER;
    const struct function_change *cause = surest(profile->causes, verdict);
    const struct function_change *function = surest(profile->functions, verdict);
    double explained = 0;

    for (size_t i = 0; i < profile->causes.count; i++)
        explained += profile->causes.items[i].change.center;
    return cause && (!function || fmax(fabs(explained), fabs(cause->change.center)) >
                                      fabs(function->change.center) / 2)
               ? cause
               : function;
}

/* The list that has the lead. */
static struct function_changes led_rows(const struct profile *profile)
{
    const struct function_change *lead = profile_lead(profile);

    return lead && lead->stack ? profile->causes : profile->functions;
}

static void append_allocations(struct document *document, const struct run *run,
                               const struct profile *profile)
{
    const char *const names[] = {profile->base, profile->candidate};
    double counts[2];

    document_append(document, TONE_PLAIN, "; in all, %s is in the allocator",
                    percent_of(profile->allocator).text);
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const struct benchmark *side = run_find_benchmark(run, names[i]);
        const struct metric *metric = side ? benchmark_find_metric(side, METRIC_ALLOCATIONS) : NULL;

        if (!metric || !metric->summary.n)
            return;
        counts[i] = metric->summary.median;
    }
    document_append(document, TONE_PLAIN, ", with %s → %s allocations",
                    format_value(counts[0], UNIT_COUNT).text,
                    format_value(counts[1], UNIT_COUNT).text);
}

static void append_change(struct document *document, const struct function_change *row)
{
    document_append(document, TONE_PLAIN, " %s %s", row->change.center > 0 ? "adds" : "saves",
                    format_percent(fabs(row->change.center)).text);
}

void profile_append_cause(struct document *document, const struct run *run,
                          const struct profile *profile, bool with_benchmark)
{
    const struct function_change *lead = profile_lead(profile);
    const struct function_changes rows = led_rows(profile);
    AUTO_FREE char *name = readable_name(lead->function);
    AUTO_FREE char *place = lead->stack ? place_of(lead) : NULL;
    AUTO(strlist) struct strlist callers = callers_of(lead);

    document_name(document, "", name);
    if (place)
        document_name(document, " at ", place);
    append_change(document, lead);
    if (with_benchmark)
        document_name(document, lead->change.center > 0 ? " to " : " of ", profile->candidate);
    for (size_t i = 0; i < callers.count && i < CALLERS_MAX; i++)
        document_name(document, i ? " < " : ", called from ", callers.items[i]);
    if (callers.count > CALLERS_MAX)
        document_append(document, TONE_PLAIN, " < …");
    /* A change may have several causes, and renamed or inlined code is a loss and a gain. */
    for (size_t i = 0; i < rows.count && i < BRIEF_ROWS_MIN; i++) {
        const struct function_change *row = &rows.items[i];
        AUTO_FREE char *other = readable_name(row->function);

        if (row != lead && verdict_is_change(row->verdict) &&
            fabs(row->change.center / lead->change.center) > CANCELLING_PART) {
            document_name(document, "; ", other);
            append_change(document, row);
        }
    }
    if (isfinite(profile->allocator))
        append_allocations(document, run, profile);
}

static bool is_cause(const struct profile *profile, const struct function_change *frame)
{
    for (size_t i = 0; i < profile->causes.count; i++)
        if (verdict_is_change(frame->verdict) &&
            profile->causes.items[i].verdict == frame->verdict &&
            text_equal(profile->causes.items[i].function, frame->function))
            return true;
    return false;
}

static void add_frame(struct plot_series *row, const struct profile *profile,
                      const struct function_change *frame, double start, double end)
{
    const double change = frame->change.center;
    const bool changed = verdict_is_change(frame->verdict);
    AUTO_FREE char *name = readable_name(frame->function);
    AUTO_FREE char *place = changed ? place_of(frame) : xstrdup(frame->source);
    AUTO(strbuf) struct strbuf label = {0}, remark = {0};

    strbuf_add(&label, name);
    if (changed)
        strbuf_printf(&label, " %s %s", percent_of(change).text, place ? path_name(place) : "");
    strbuf_printf(&remark, "%s (%s): %s → %s, %s", frame->function, place ? place : frame->file,
                  share_words(frame->base_share).text, share_words(frame->candidate_share).text,
                  verdict_names[frame->verdict]);
    if (isfinite(frame->change.low))
        strbuf_printf(&remark, ", %s", interval_of(frame).text);
    plot_add_point(
        row,
        (struct interval){changed ? change / (frame->base_share + fmax(change, 0)) : 0, start, end},
        label.data, remark.data)
        ->marks = (is_cause(profile, frame) ? MARK_CHANGE : 0) | (frame->own ? 0 : MARK_FOREIGN);
}

/* Of the slower side, which has the code that was added or removed. */
static void add_flame(const struct page *page, const struct profile *profile)
{
    const bool of_base = profile->change < profile->unexplained;
    struct plot *plot = plot_new(PLOT_FLAME, UNIT_RATIO, profile->frames.count);
    AUTO_FREE double *starts = xcalloc(profile->frames.count + 1, sizeof *starts);
    AUTO_FREE char *caption = xasprintf(
        "Width is %s in %s. Red grew and blue shrank, as far as the intervals show. Causes are "
        "outlined, and libraries in italics.",
        profile->tool == PROFILE_PERF ? "CPU time" : "instructions",
        naming_short(page->naming, of_base ? profile->base : profile->candidate));

    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct function_change *frame = &profile->frames.items[i];
        const double share = of_base ? frame->base_share : frame->candidate_share;
        const size_t depth = frame->depth;

        if (!(share >= SHARE_SHOWN_MIN) || depth > plot->count)
            continue;
        if (depth == plot->count)
            plot_add_series(plot, NULL, NULL);
        starts[depth + 1] = starts[depth];
        starts[depth] += share;
        add_frame(&plot->series[depth], profile, frame, starts[depth + 1], starts[depth]);
    }
    document_plot(page->document, plot, caption);
}

static void add_evidence(struct document *document, const struct profile *profile)
{
    document_field(document, "evidence", TONE_PLAIN, "%s in %zu untimed rounds%s%s",
                   profile->tool == PROFILE_PERF ? "perf's samples of CPU time"
                                                 : "Valgrind's counts of instructions",
                   profile->rounds, profile->note ? "; " : "", profile->note ? profile->note : "");
}

static void add_section(const struct page *page, const struct run *run,
                        const struct profile *profile)
{
    struct document *document = page->document;
    const double threshold = run->criteria.threshold;
    const struct function_change *lead = profile_lead(profile);
    const bool by_cause = lead && lead->stack;
    const struct function_changes rows = led_rows(profile);

    document_heading(document, "functions");
    document_name(document, " of ", profile->candidate);
    document_name(document, " against ", profile->base);
    if (!profile->functions.count) {
        document_line(document, TONE_WARN, "no profile: %s", profile->note ? profile->note : "");
        return;
    }
    if (lead) {
        document_field(document, "cause", TONE_PLAIN, "%s", "");
        profile_append_cause(document, run, profile, false);
    }
    if (page->result->full && profile->frames.count)
        add_flame(page, profile);

    const double listed = add_table(document, rows, threshold, page->full);
    add_balance(document, profile, threshold, listed);
    add_cancelling(document, rows);
    add_stripped(document, profile);
    if (by_cause && !lead->source)
        document_field(document, "no lines", TONE_PLAIN,
                       "build with `-g` to see files, lines and inlined functions");
    add_evidence(document, profile);
    if (by_cause && page->full) {
        document_line(document, TONE_DIM, "without callees, unless inlined, and in libraries too:");
        add_table(document, profile->functions, threshold, true);
    }
    if (page->brief && page->result->stored && profile->frames.count)
        document_line(document, TONE_DIM, "`benchvet report --flame -o flame.svg` draws it");
}

/* Unless it is full, each lists only the few functions that matter. */
void profile_sections(const struct page *page)
{
    for (size_t r = 0; r < page->runs.count && page->judgement->question == QUESTION_VARIANTS;
         r++) {
        const struct run *run = page->runs.items[r];

        for (size_t i = 0; i < run->profiles.count; i++)
            add_section(page, run, &run->profiles.items[i]);
        if (run->profiles.count)
            document_section_end(page->document);
    }
}

void profile_flames(const struct page *page)
{
    for (size_t i = 0; i < page->run->profiles.count; i++) {
        const struct profile *profile = &page->run->profiles.items[i];

        if (!profile->frames.count)
            continue;
        if (profile_lead(profile)) {
            document_verdict(page->document, TONE_PLAIN, "%s", "");
            profile_append_cause(page->document, page->run, profile, true);
        }
        add_flame(page, profile);
        add_evidence(page->document, profile);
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
