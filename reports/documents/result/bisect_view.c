#include "reports/documents/result/bisect_view.h"

#include <math.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/wording.h"

enum {
    HEIGHTS = 8,
    FITTING_PASSES = 2000,
    STEP_CELLS = 32,
    ANSWER_CELLS = 52,
    STEP_COMMIT_SHOWN = 7,
    CANDIDATES_SHOWN = 10,
};

/* Less than this is not drawn at full height, or noise would look like a step. */
#define SPAN_MIN 0.04
/* No race counts as more exact than this. */
#define ERROR_MIN 0.001

#define NOISE_REMEDY "a longer `--max-time`, `--order together` or a quieter machine may settle it"

static const struct glyphs {
    const char *untried, *broken, *heights[HEIGHTS];
} ascii = {".", "x", {"_", "_", "-", "-", "=", "=", "#", "#"}},
  blocks = {"·", "×", {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};

/* The mean of what its races say of a commit's cost, given those of its rivals; NaN without any. */
static double refit(const struct bisect_range *range, const double *costs, size_t place)
{
    double sum = 0, weights = 0;

    for (size_t i = 0; i < range->race_count; i++) {
        const struct race *race = &range->races[i];

        for (size_t j = 0; race->ending == RACE_MEASURED && j < race->other_count; j++) {
            const struct difference *difference = &race->against_base[j];
            const double weight = pow(fmax(difference->error, ERROR_MIN), -2);
            const double said = place == race->base ? costs[race->others[j]] - difference->center
                                : place == race->others[j] ? costs[race->base] + difference->center
                                                           : NAN;

            if (isfinite(said) && isfinite(difference->error)) {
                sum += weight * said;
                weights += weight;
            }
        }
    }
    return weights > 0 ? sum / weights : NAN;
}

/* Races give only differences, so the costs are those that fit them all best, by least squares. */
static double *fit_costs(const struct bisect_range *range)
{
    double *costs = xcalloc(range->commits.count, sizeof *costs);
    AUTO_FREE size_t *measured = NULL;
    size_t count = 0;

    for (size_t i = 0; i < range->commits.count; i++)
        if (!isnan(refit(range, costs, i)))
            *ARRAY_PUSH(measured, count) = i;
    for (int pass = 0; pass < FITTING_PASSES; pass++)
        for (size_t i = 0; i < count; i++)
            costs[measured[i]] = refit(range, costs, measured[i]);
    return costs;
}

static size_t cell_of(const struct bisect_range *range, size_t width, size_t place)
{
    return range->commits.count <= width ? place : place * width / range->commits.count;
}

/* One line, oldest first: the higher a bar, the worse. Outside `from` to `to` it stays blank. */
static void draw_range(const struct bisect_range *range, size_t width, size_t from, size_t to,
                       bool unicode, struct strbuf *out)
{
    const struct glyphs *glyphs = unicode ? &blocks : &ascii;
    const enum commit_state *states = range->search.states;
    const size_t cells = cell_of(range, width, range->commits.count - 1) + 1;
    AUTO_FREE const char **drawn = xcalloc(cells, sizeof *drawn);
    AUTO_FREE double *costs = fit_costs(range);
    double low = INFINITY, high = -INFINITY;

    for (size_t i = 0; i < range->commits.count; i++) {
        low = states[i] == COMMIT_RUNS ? fmin(low, costs[i]) : low;
        high = states[i] == COMMIT_RUNS ? fmax(high, costs[i]) : high;
    }
    for (size_t i = from; i <= to; i++) {
        const char **cell = &drawn[cell_of(range, width, i)];

        if (states[i] == COMMIT_TIMES_OUT)
            *cell = "!";
        else if (states[i] == COMMIT_RUNS)
            *cell = glyphs->heights[lround((HEIGHTS - 1) * (costs[i] - low) /
                                           fmax(high - low, SPAN_MIN))];
        else if (!*cell || *cell == glyphs->untried)
            *cell = states[i] == COMMIT_BROKEN ? glyphs->broken : glyphs->untried;
    }
    for (size_t i = 0; i < cells; i++)
        strbuf_add(out, drawn[i] ? drawn[i] : " ");
}

static struct label change_of(const struct bisection *bisection, double cost)
{
    const double ratio = bisection_ratio(bisection, cost);

    return isnan(ratio) ? label_printf("%s", isnan(cost) ? "n/a"
                                             : cost > 0  ? "worse"
                                                         : "better")
                        : label_printf("%+.1f%%", 100 * (ratio - 1));
}

static void tell_step(const struct bisection *bisection, const struct bisect_step *step,
                      struct strbuf *out)
{
    const struct race *race = &step->race;
    char *const *commits = step->commits.items;

    if (race->ending != RACE_MEASURED) {
        strbuf_printf(out, "%.*s %s", STEP_COMMIT_SHOWN, commits[race->at_fault],
                      race->ending == RACE_TIMED_OUT ? "times out"
                      : step->unbuilt                ? "does not build"
                                                     : "cannot be measured");
        return;
    }
    if (race->other_count == 0)
        strbuf_printf(out, "%.*s ends in time", STEP_COMMIT_SHOWN, commits[0]);
    else if (race->other_count == 2)
        strbuf_printf(out, "%s up to %.*s, %s after",
                      change_of(bisection, -race->against_base[0].center).text, STEP_COMMIT_SHOWN,
                      commits[0], change_of(bisection, race->against_base[1].center).text);
    else
        strbuf_printf(out, "%s from %.*s to %.*s",
                      change_of(bisection, race->against_base[0].center).text, STEP_COMMIT_SHOWN,
                      commits[0], STEP_COMMIT_SHOWN, commits[1]);
    strbuf_printf(out, step->resumed ? " (resumed)" : " (%zu rounds)", race->rounds);
}

char *bisect_view_step(const struct bisection *bisection, const struct bisect_range *range,
                       bool unicode)
{
    struct strbuf line = {0};

    draw_range(range, STEP_CELLS, range->search.from, range->search.to, unicode, &line);
    strbuf_add(&line, "  ");
    tell_step(bisection, &bisection->steps[bisection->step_count - 1], &line);
    return strbuf_take(&line);
}

static void add_picture(struct document *document, const struct bisection *bisection,
                        const struct bisect_range *range, bool unicode)
{
    const struct commits *commits = &range->commits;
    AUTO(strbuf) struct strbuf text = {0}, marks = {0};

    strbuf_printf(&text, "%.*s ", COMMIT_SHORT, commits->items[0].id);
    draw_range(range, ANSWER_CELLS, 0, commits->count - 1, unicode, &text);
    strbuf_printf(&text, " %.*s", COMMIT_SHORT, commits->items[commits->count - 1].id);
    for (size_t i = 0; i < range->search.change_count; i++) {
        const struct change *change = &range->search.changes[i];

        for (size_t place = change->from + 1; place <= change->to; place++) {
            const size_t column = COMMIT_SHORT + 1 + cell_of(range, ANSWER_CELLS, place);

            if (marks.length <= column)
                strbuf_repeat(&marks, " ", column + 1 - marks.length);
            marks.data[column] = change->kind == CHANGE_CULPRIT ? '^' : '?';
        }
    }
    if (marks.length)
        strbuf_printf(&text, "\n%s", marks.data);
    if (range->merge)
        document_paragraph(document, TONE_PLAIN, "the branch that %.*s merged:", COMMIT_SHORT,
                           range->merge->id);
    if (!range->merge && bisection->tracked.benchmark) {
        document_paragraph(document, TONE_NAME, "%s", bisection->tracked.benchmark);
        document_append(document, TONE_PLAIN, ": %s over %zu commits",
                        metric_words(bisection->tracked.metric), commits->count);
    }
    document_code(document, text.data);
}

/* Continues the last block with " made it 5.1% slower (+4.2% to +6.0%)". */
static void append_change(struct document *document, const struct bisection *bisection,
                          const struct suspects *suspects)
{
    const struct tracked *tracked = &bisection->tracked;
    const struct interval *ratio = &suspects->ratio;
    const enum tone tone = verdict_tone(suspects->verdict);
    const bool worse = suspects->verdict == VERDICT_WORSE;

    document_append(document, TONE_STRONG, " %s %s ",
                    suspects->verdict == VERDICT_INCONCLUSIVE ? "may have made" : "made",
                    suspects->timed_out || unit_quantity(tracked->unit) == QUANTITY_TIME
                        ? "it"
                        : metric_words(tracked->metric));
    if (suspects->timed_out)
        document_append(document, tone, "%s",
                        worse ? "too slow for --timeout" : "fast enough for --timeout");
    else if (isnan(ratio->center) || isnan(ratio->low))
        document_append(document, tone, "%s", verdict_names[suspects->verdict]);
    else
        document_append(
            document, tone, "%s",
            wording_difference(ratio->center, tracked->unit, tracked->higher_is_better).text);
    if (!suspects->timed_out && !isnan(ratio->low))
        document_append(document, TONE_PLAIN, " (%s)", wording_difference_interval(*ratio).text);
}

void bisect_view_culprit(struct document *document, const struct bisection *bisection,
                         const struct suspects *culprit)
{
    const struct commit *commit = &culprit->range->commits.items[culprit->to];

    document_verdict(document, TONE_STRONG, "%.*s", COMMIT_SHORT, commit->id);
    append_change(document, bisection, culprit);
    document_line(document, TONE_NAME, "%s", commit->subject);
}

static void add_culprit(struct document *document, const struct bisection *bisection,
                        const struct suspects *suspects)
{
    const struct bisect_range *branch =
        bisection_branch(bisection, &suspects->range->commits.items[suspects->to]);

    bisect_view_culprit(document, bisection, suspects);
    document_line(document, TONE_DIM, "confirmed against its parent");
    if (!suspects->timed_out)
        document_append(document, TONE_DIM, " in %zu fresh rounds", suspects->rounds);
    if (branch && branch->search.stopped)
        document_line(document, TONE_PLAIN,
                      "it is a merge, and the search of its branch did not end");
    else if (branch)
        document_line(document, TONE_PLAIN, "its branch did not show the change before the merge");
    else if (bisect_range_side(suspects->range, suspects->to))
        document_line(document, TONE_PLAIN, "it is a merge; `--into-merges` searches its branch");
    if (suspects->profile_line) {
        document_line(document, TONE_DIM, "to see which functions changed:");
        document_code(document, suspects->profile_line);
    }
}

static void add_candidates(struct document *document, const struct bisection *bisection,
                           const struct suspects *suspects)
{
    static const char *const remedies[] = {
        [CHANGE_HIDDEN] =
            "to tell them apart, give a `--build` and a command that work on all of them",
        [CHANGE_GRADUAL] =
            "neither half of them passes the threshold; a lower `--threshold` goes on",
        [CHANGE_NOISY] = ("noise hides the rest; " NOISE_REMEDY),
        [CHANGE_UNFINISHED] = "not confirmed yet",
    };
    const struct bisect_range *range = suspects->range;
    const size_t count = suspects->to - suspects->from;

    document_verdict(document, TONE_STRONG, count > 1 ? "one or more of %zu commits" : "%zu commit",
                     count);
    append_change(document, bisection, suspects);
    for (size_t i = suspects->from + 1; i <= suspects->to; i++) {
        const struct commit *commit = &range->commits.items[i];

        if (i < suspects->from + CANDIDATES_SHOWN || i == suspects->to) {
            document_field(document, label_printf("%.*s", COMMIT_SHORT, commit->id).text, TONE_NAME,
                           "%s", commit->subject);
            document_append(document, TONE_DIM, "%s",
                            range->search.states[i] == COMMIT_BROKEN ? " (broken)" : "");
        } else if (i == suspects->to - 1) {
            document_field(document, "…", TONE_DIM, "%zu more", count - CANDIDATES_SHOWN);
        }
    }
    document_line(document, TONE_PLAIN, "%s", remedies[suspects->kind]);
}

static void add_ends(struct document *document, const struct bisection *bisection)
{
    const struct suspects *ends = &bisection->ends;
    const bool same = bisection->outcome == SEARCH_SAME;

    if (bisection->stop) {
        document_verdict(document, TONE_WARN, "it is not known yet whether the ends differ");
        return;
    }
    if (ends->timed_out) {
        document_verdict(document, TONE_WARN, "both ends time out; give a longer `--timeout`");
        return;
    }
    document_verdict(document, same ? TONE_STRONG : TONE_WARN, "%s",
                     same ? "the two ends are the same"
                          : "too noisy to tell whether the ends differ");
    document_append(document, TONE_PLAIN, ": %s after %zu rounds",
                    wording_estimate(ends->ratio).interval.text, ends->rounds);
    if (!same)
        document_line(document, TONE_PLAIN, NOISE_REMEDY);
}

static void add_effort(struct document *document, const struct bisection *bisection)
{
    AUTO(strlist) struct strlist tried = {0};
    size_t rounds = 0;

    for (size_t i = 0; i < bisection->step_count; i++) {
        const struct bisect_step *step = &bisection->steps[i];

        strlist_extend(&tried, &step->commits);
        rounds += step->race.ending == RACE_MEASURED ? step->race.rounds : 0;
    }
    strlist_sort_unique(&tried);
    document_paragraph(document, TONE_DIM, "tried %zu commits, in %zu step%s of %zu rounds in all",
                       tried.count, bisection->step_count, text_plural(bisection->step_count),
                       rounds);
    if (bisection->unseen > 0 && isfinite(bisection->unseen))
        document_line(document, TONE_DIM, "each stretch of other commits changed it by at most %s",
                      format_percent(ceil(bisection->unseen * 1000) / 1000).text);
    else if (bisection->unseen > 0 && bisection->stop)
        document_line(document, TONE_DIM, "other commits may have changed it too");
}

void bisect_view(struct document *document, const struct bisection *bisection, bool unicode)
{
    for (size_t i = 0; i < bisection->range_count; i++)
        add_picture(document, bisection, bisection->ranges[i], unicode);
    if (bisection->outcome == SEARCH_SAME || bisection->outcome == SEARCH_UNSURE) {
        add_ends(document, bisection);
        return;
    }
    for (size_t i = 0; i < bisection->found_count; i++) {
        const struct suspects *suspects = &bisection->found[i];

        (suspects->kind == CHANGE_CULPRIT ? add_culprit : add_candidates)(document, bisection,
                                                                          suspects);
    }
    add_effort(document, bisection);
}
