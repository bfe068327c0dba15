#include "core/model/reason.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/model/catalogue/metrics.h"

enum {
    METRICS_NAMED = 3,
    NAME_MAX_BYTES = 120, /* keeps a long name from crowding out the rest of a reason */
};

static const char *const evidence_words[EVIDENCE_COUNT] = {
    [EVIDENCE_NONE] = "",
    [EVIDENCE_ROUNDS] = "{count} interleaved rounds",
    [EVIDENCE_BLOCKS] = "{count} shuffled blocks",
    [EVIDENCE_TOGETHER] = "{count} rounds together on one CPU, by CPU time",
    [EVIDENCE_SAMPLES] = "{count} interleaved samples",
    [EVIDENCE_RUNS] = "{counts} runs{each}",
    [EVIDENCE_PEERS] = "the spread of {base_count} other runs like the base",
    [EVIDENCE_PROCESSES] = "{counts} processes{each}",
    [EVIDENCE_CONSTANT] = "a count that did not vary",
    [EVIDENCE_FLOOR] = "too few processes to show their spread, so a change counts from {floor}",
    [EVIDENCE_SPOILT] = "too few processes to show their spread, and noise spoilt a run",
    [EVIDENCE_SINGLE] = "too few samples to tell a change from an outlier",
};

static const char *const obstacle_words[OBSTACLE_KIND_COUNT] = {
    [OBSTACLE_NONE] = "",
    [OBSTACLE_FAILED] = "the {side} failed, and a failure is never ranked",
    [OBSTACLE_OWN] = "the {side} ",
    [OBSTACLE_NO_METRIC] = "the {side} lacks this metric",
    [OBSTACLE_NO_SAMPLES] = "the {side} has no samples of this metric",
    [OBSTACLE_COUNTED_ONCE] =
        "the {side} is a harness, which picks how much work it does, and was counted only once",
    [OBSTACLE_OTHER_UNIT] = "the {side} is measured in another unit",
    [OBSTACLE_OTHER_DIRECTION] = "the {side} disagrees on whether higher is better",
    [OBSTACLE_OTHER_EXITS] = "they ended with different exit statuses, so they did different work",
    [OBSTACLE_NOT_RERUN] = "the rerun lacks it",
    [OBSTACLE_RECORDED] = "",
    [OBSTACLE_FEW_SAMPLES] = "too few samples",
    [OBSTACLE_UPPER_BOUNDS] = "both are too small to be read exactly",
    [OBSTACLE_WALL_ASKED] = "--by asks for the wall time",
    [OBSTACLE_NO_FILTER] = "only --drive or {filter} can start one benchmark at a time",
    [OBSTACLE_NO_CPU_TIME] = "the {side} reports no CPU time",
    [OBSTACLE_RARE_CPU_TIME] = "the {side} reports its CPU time only now and then",
    [OBSTACLE_WAITS] = "the {side} waits for {share} of its time",
    [OBSTACLE_WAITS_MORE] = "the {side} spends more of its time off the CPU",
    [OBSTACLE_PARALLEL] = "the {side} uses more than one CPU",
    [OBSTACLE_THREADS] =
        "the {side} works in other threads or processes, or under a shell without `exec`",
    [OBSTACLE_CLASH] = "the {side} failed beside the other, as over a file or a port",
    [OBSTACLE_SLOWED] = "sharing a CPU makes the {side} {factor} times slower",
    [OBSTACLE_SLOWED_MORE] = "sharing a CPU slows one more than the other",
    [OBSTACLE_FEW_TOGETHER] = "too few were together",
    [OBSTACLE_CONTRADICTED] =
        "the times in turn contradict the {change} that was measured together",
};

static const char *const remedy_words[REMEDY_KIND_COUNT] = {
    [REMEDY_NONE] = "",
    [REMEDY_TAIL] = "; a percentile needs samples beyond it, as p99 needs 100",
    [REMEDY_DIGITS] = ("; the figures are printed with too few digits; choose a finer unit in the "
                       "harness, or read its JSON with `--results`"),
    [REMEDY_QUIET] = "; to settle it, measure again when the machine is quiet",
    [REMEDY_ALTERNATE] =
        "; to settle it, interleave both in one run, or alternate several runs a side",
    [REMEDY_INTERLEAVE] =
        "; to settle it, interleave both in one run, or compare several runs a side",
    [REMEDY_SHARED_SETUP] =
        "; to settle it, build the variants side by side and share one `--setup`",
    [REMEDY_SOME_ROUNDS] = "; more rounds may settle it (`-r`)",
    [REMEDY_ROUNDS] = "; about {n} would settle it (`-r {n}`)",
    [REMEDY_ROUNDS_TOGETHER] = "; about {n} would settle it (`--max-time`)",
    [REMEDY_LAYOUTS] =
        "; about {n} layouts would settle it (`--layouts {n}`, with enough `--max-time`)",
    [REMEDY_RUNS] = "; about {n} runs a side would settle it, or interleaving both in one run",
    [REMEDY_PROCESSES] = "; to settle it, measure {n} processes a side (`-r {n}`) or several runs",
    [REMEDY_REPEAT_HARNESS] = "; for a narrower interval, repeat the harness (`wrap -r {n}`)",
    [REMEDY_SECOND_MODE] = ("; among so many comparisons a second mode could explain it; to settle "
                            "it, measure {n} {units} a side"),
    [REMEDY_THRESHOLD] = "; more will hardly settle it, but `--threshold {n}` calls it the same",
};

static const struct {
    enum remark remark;
    bool closes; /* it follows the remedy */
    const char *words;
} remark_words[] = {
    {REMARK_AVERAGED, false, " (the values are geometric means)"},
    {REMARK_MEDIANS_DISAGREE, false,
     " (judged round by round; the medians alone lean the other way)"},
    {REMARK_WAITS_ADDED, false, ", and widened for the waits that were seen"},
    {REMARK_FROM_ZERO, false, "; a change from 0 has no ratio"},
    {REMARK_SAME_CODE, true, "; the code is identical, so any difference is noise"},
    {REMARK_PLACEMENT, true,
     "; as built it reads {as_built}, but that is placement, which a gate does not count"},
    {REMARK_OWN_ORDER, true, "; the harness ran them in its own order, which can favour one"},
    {REMARK_TWO_FILES, true,
     "; it is about these two files, as the place of their code alone can make such a difference"},
    {REMARK_SUITS_TOGETHER, true, "; if they can run at once, `--order together` is quicker"},
    {REMARK_SAME_INSTRUCTIONS, true,
     "; {slower}, with the same instructions: look at the layout of code and data, caches, the "
     "kernel or waiting"},
};

static const char *const cause_words[GATE_CAUSE_COUNT] = {
    [CAUSE_NONE] = "",
    [CAUSE_OTHER_SUITES] = ("run {name} and the first are of different suites: of another file, "
                            "other revisions or options, or another occasion"),
    [CAUSE_INCOMPLETE] = "run {name} is incomplete",
    [CAUSE_CHANGE] = "{name} is {verdict}: {metric} {change}{more}",
    [CAUSE_REMOVED] = ("the section {name}{more} is removed or renamed; if that is intended, add "
                       "`{name} = ignore` under [limits]"),
    [CAUSE_NO_SECTION] = "there is no run of the section {name}{more}",
    [CAUSE_CONDITIONS] = ("the runs differ in {name}{more}; if that is intended, add "
                          "`--allow {name}`"),
    [CAUSE_UNREAD] = ("{name}{more} " UNREAD_WORDS),
    [CAUSE_NO_EARLIER_RUN] = "there is no earlier run of this command to compare with",
    [CAUSE_MISSING] = "the candidate lacks {name}{more}",
    [CAUSE_NO_VERDICT] = "no verdict on {name}{more}: {reason}",
    [CAUSE_FAILURE] = "something failed in run {name}",
    [CAUSE_OPEN] = "a loss beyond {tolerance} cannot be ruled out for {name}{more}",
    [CAUSE_NOTHING] = "there is nothing to compare",
    [CAUSE_CLEAR] = "",
    [CAUSE_EXEMPT] = "there is nothing to gate",
};

/* Where those do not suit a reproduction. */
static const char *const rerun_words[GATE_CAUSE_COUNT] = {
    [CAUSE_INCOMPLETE] = "the rerun is incomplete",
    [CAUSE_MISSING] = "the rerun lacks {name}{more}",
    [CAUSE_FAILURE] = "the rerun failed",
    [CAUSE_OPEN] = "{name} moved {change}{more}, which is beyond {threshold} but may be noise",
    [CAUSE_CLEAR] = "every {rows} is within {threshold}",
};

/* Adds `words`, with each {KEY} replaced. `blanks` are keys and values in turn, up to a NULL. */
static void fill_in(struct strbuf *out, const char *words, const char *const *blanks)
{
    while (*words) {
        const char *const *blank = blanks;

        while (*blank && !text_starts(words, *blank))
            blank += 2;
        if (*blank)
            strbuf_add(out, blank[1]);
        else
            strbuf_add_char(out, *words);
        words += *blank ? strlen(*blank) : 1;
    }
}

#define BLANKS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void add_obstacle(struct strbuf *out, const struct obstacle *obstacle)
{
    fill_in(out, obstacle_words[obstacle->kind],
            BLANKS("{side}", obstacle->of_base ? "base" : "candidate", "{share}",
                   label_printf("%.0f%%", 100 * obstacle->figure).text, "{factor}",
                   label_printf("%.1f", obstacle->figure).text, "{change}",
                   format_change(obstacle->figure).text));
}

char *obstacle_reason(const struct obstacle *obstacle)
{
    struct strbuf text = {0};

    add_obstacle(&text, obstacle);
    return strbuf_take(&text);
}

static void add_evidence(struct strbuf *out, const struct comparison *one)
{
    const struct label base = label_printf("%zu", one->base_count);
    const struct label candidate = label_printf("%zu", one->candidate_count);
    const struct label floor = format_percent(round(one->floor * 100) / 100);
    const bool equal = one->base_count == one->candidate_count;

    if (one->layouts)
        strbuf_printf(out, "%zu layouts in ", one->layouts);
    fill_in(out, evidence_words[one->evidence],
            BLANKS("{count}", candidate.text, "{base_count}", base.text, "{counts}",
                   equal ? base.text : label_printf("%s and %s", base.text, candidate.text).text,
                   "{each}", equal ? " a side" : "", "{floor}", floor.text));
}

static void add_drift(struct strbuf *out, const struct comparison *one)
{
    if (evidence_kind(one->evidence) == EVIDENCE_FLOOR)
        return;
    if (one->floor > 0)
        strbuf_printf(out, ", and a machine of unknown drift, so a change counts from %s",
                      format_percent(round(one->floor * 100) / 100).text);
    else if (one->drift > 0)
        strbuf_printf(out, ", and the drift of %s in the machine's history",
                      format_percent(one->drift).text);
}

static void add_remarks(struct strbuf *out, const struct comparison *one, bool closing)
{
    for (size_t i = 0; i < ARRAY_LEN(remark_words); i++)
        if (one->remarks & remark_words[i].remark && remark_words[i].closes == closing)
            fill_in(out, remark_words[i].words,
                    BLANKS("{slower}", one->ratio.center > 1 ? "slower" : "faster", "{as_built}",
                           format_change(one->as_built.center).text));
}

char *comparison_reason(const struct comparison *one)
{
    struct strbuf text = {0};

    if (one->recorded)
        return xstrdup(one->words ? one->words : "");
    if (one->remarks & REMARK_OF_RATIOS)
        return xstrdup("the intervals of both runs");
    if (one->apart.kind != OBSTACLE_NONE && comparison_was_measured(one)) {
        strbuf_add(&text, "the ordinary rounds decide, as ");
        add_obstacle(&text, &one->apart);
        strbuf_add(&text, ": ");
    }
    add_obstacle(&text, &one->obstacle);
    strbuf_add(&text, one->words ? one->words : "");
    add_evidence(&text, one);
    add_remarks(&text, one, false);
    add_drift(&text, one);
    fill_in(&text, remedy_words[one->remedy.kind],
            BLANKS("{n}", label_printf("%.12g", one->remedy.amount).text, "{units}",
                   evidence_kind(one->evidence) == EVIDENCE_RUNS ? "runs"
                   : one->evidence == EVIDENCE_BLOCKS            ? "blocks"
                                                                 : "processes"));
    add_remarks(&text, one, true);
    return strbuf_take(&text);
}

static struct label more_than_one(size_t count)
{
    return count > 1 ? label_printf(" (and %zu more)", count - 1) : (struct label){""};
}

static struct label change_of(const struct comparison *one)
{
    return isnan(one->ratio.center) ? (struct label){"from 0"} : format_change(one->ratio.center);
}

/*
 * The bound is one-sided and is not widened for the number of rows, so a row's interval can reach
 * beyond it. Where the intervals alone would pass the gate, their reach is what is said.
 */
static void add_loss(struct strbuf *out, const struct comparisons *rows)
{
    double bound = 0, reach = 0;
    bool reach_passes = true, identical = true;

    for (const struct comparison *one = rows->items; one < rows->items + rows->count; one++) {
        if (!comparison_is_gated(one) || one->remarks & (REMARK_SAME_CODE | REMARK_ACCEPTED))
            continue;
        identical = false;
        bound = fmax(bound, one->loss_bound);
        reach = fmax(reach, ratio_loss(one->ratio, one->higher_is_better));
        reach_passes &= !(ratio_loss(one->ratio, one->higher_is_better) > one->tolerance);
    }

    const double loss = reach_passes ? fmax(bound, reach) : bound;
    if (loss > 0)
        strbuf_printf(out, "a loss beyond %s is ruled out",
                      format_percent(ceil(loss * 1000 - 1e-9) / 1000).text);
    else
        strbuf_add(out, identical ? "the code is identical" : "any loss is ruled out");
    if (!reach_passes)
        strbuf_add(out, " by a one-sided bound, which is closer than the two-sided interval");
}

static bool is_accepted_loss(const struct comparison *one)
{
    return one->remarks & REMARK_ACCEPTED && one->verdict == VERDICT_WORSE;
}

static void add_losses(struct strbuf *out, const char *before, const struct comparison *first,
                       size_t count)
{
    if (count)
        strbuf_printf(out, "%s %s %s of %.*s%s", before, metric_words(first->metric),
                      change_of(first).text, NAME_MAX_BYTES, first->candidate,
                      more_than_one(count).text);
}

/* It says what it judged, what that rules out, and what is worse although it passes. */
static void add_pass(struct strbuf *out, const struct comparisons *rows)
{
    AUTO(strlist) struct strlist metrics = {0};
    const struct comparison *unjudged = NULL;
    size_t count = 0, first = 0;
    const size_t accepted = comparisons_find(rows, is_accepted_loss, &first);

    for (const struct comparison *one = rows->items; one < rows->items + rows->count; one++) {
        if (!comparison_is_gated(one))
            unjudged = one->verdict == VERDICT_WORSE && !count++ ? one : unjudged;
        else if (!(one->remarks & REMARK_ACCEPTED) && metrics.count <= METRICS_NAMED &&
                 !strlist_contains(&metrics, metric_words(one->metric)))
            strlist_add(&metrics, metric_words(one->metric));
    }

    AUTO_FREE char *named = strlist_join(&metrics, " and ");
    add_losses(out, "a commit accepts", rows->items + first, accepted);
    if (metrics.count) {
        strbuf_printf(out, "%sby %s, nothing%s is worse, and ", accepted ? "; " : "",
                      metrics.count > METRICS_NAMED ? "their main metrics" : named,
                      accepted ? " else" : "");
        add_loss(out, rows);
    } else if (!accepted) {
        strbuf_add(out, "a commit accepts any loss");
    }
    add_losses(out, "; not judged, but worse:", unjudged, count);
}

const struct comparison *gate_row(const struct judgement *judgement)
{
    const struct gate *gate = &judgement->gate;
    const struct comparisons *rows = judgement_rows(judgement);

    return gate->count && !gate->subject && gate->row < rows->count ? &rows->items[gate->row]
                                                                    : NULL;
}

char *gate_reason(const struct judgement *judgement, const char *name)
{
    const struct gate *gate = &judgement->gate;
    const bool reproduces = judgement->question == QUESTION_REPRODUCTION;
    const char *other = reproduces ? rerun_words[gate->cause] : NULL;
    AUTO(comparison) struct comparison none = comparison_make("", "", "", "", "");
    const struct comparison *row = gate_row(judgement) ? gate_row(judgement) : &none;
    AUTO_FREE char *reason = comparison_reason(row);
    AUTO_FREE char *subject = xstrndup(gate->subject ? gate->subject
                                       : name        ? name
                                                     : row->candidate,
                                       NAME_MAX_BYTES);
    struct strbuf text = {0};

    if (gate->section)
        strbuf_printf(&text, "section %.*s: ", NAME_MAX_BYTES, gate->section);
    if (gate->recorded)
        strbuf_add(&text, gate->recorded);
    else if (gate->cause == CAUSE_CLEAR && !reproduces)
        add_pass(&text, &judgement->comparisons);
    else
        fill_in(&text, other ? other : cause_words[gate->cause],
                BLANKS("{name}", subject, "{more}", more_than_one(gate->count).text, "{verdict}",
                       verdict_names[row->verdict], "{metric}", metric_words(row->metric),
                       "{change}", change_of(row).text, "{reason}", reason, "{tolerance}",
                       format_percent(row->tolerance).text, "{threshold}",
                       format_percent(judgement->threshold).text, "{rows}",
                       judgement->ratios.count ? "ratio between the variants" : "result"));
    if (judgement->shard_sections && gate_outcome(gate) == GATE_PASS)
        strbuf_printf(&text, "; this shard has %zu of the %zu sections", judgement->shard_sections,
                      judgement->suite_sections);
    if (reproduces && isnan(judgement_resolution(judgement)))
        strbuf_add(&text, "; there is no telling how small a change it could have seen");
    else if (reproduces)
        strbuf_printf(&text, "; the smallest change that it could have seen is %s",
                      format_percent(judgement_resolution(judgement)).text);
    return strbuf_take(&text);
}
