#include "auditor/campaign/bisect_step.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/build.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/model/reason.h"
#include "probes/harness/harness.h"

/* The notes have a line a step: its commits, a colon, and these. */
#define WRITTEN " %zu %d %zu %" PRId64 " %a %a %a %a %a %a %s\n"
#define READ " %zu %d %zu %" SCNd64 " %la %la %la %la %la %la %24s"

enum {
    NAMES_SHOWN = 8,
    FIELDS_MIN = 10, /* a step need not have a run */
    NOTES_MAX_BYTES = 16 << 20,
};

void bisect_step_clear(struct bisect_step *step)
{
    strlist_clear(&step->commits);
    free(step->reason);
}

void tracked_clear(struct tracked *tracked)
{
    free(tracked->benchmark);
    free(tracked->metric);
    free(tracked->unit);
    free(tracked->filter);
}

static void blame(struct bisect_step *step, size_t place, const char *reason)
{
    step->race.ending = RACE_BROKEN;
    step->race.at_fault = place;
    step->reason = xstrdup(reason);
}

static void blame_build(struct bisect_step *step, const char *revision, const char *reason)
{
    for (size_t i = 0; i < step->commits.count && !step->reason; i++)
        if (text_starts(step->commits.items[i], revision))
            blame(step, i, reason);
    step->unbuilt = true;
}

/* If the ends fail too, it is not the middle's fault. Of a pair, the older one is named. */
static size_t blame_order(const struct bisect_step *step, const struct benchmark *benchmark)
{
    const size_t place = benchmark->variant->position;
    const bool is_middle = place == 0 && step->race.other_count == RACE_OTHERS_MAX;

    /* The command's own failure says more than that of a benchmark which it reported. */
    return 2 * (is_middle ? step->commits.count : place) + (benchmark->own_name != NULL);
}

/* A harness's other benchmarks may fail, as long as the command and the tracked one do not. */
static bool blame_failure(struct bisect_step *step, const struct run *run, const char *tracked)
{
    const struct benchmark *first = NULL;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];

        if (!benchmark->failed ||
            (benchmark->own_name && !text_equal(benchmark->own_name, tracked)))
            continue;
        if (!first || blame_order(step, benchmark) < blame_order(step, first))
            first = benchmark;
    }
    if (!first)
        return false;
    blame(step, first->variant->position, first->failure ? first->failure : "reported failures");
    if (first->timed_out)
        step->race.ending = RACE_TIMED_OUT;
    return true;
}

/* The names of what a gate would judge: those that hold `part`, or just the one that is it. */
static void list_benchmarks(const struct run *run, const char *part, struct strlist *out)
{
    for (size_t i = 0; i < run->judgement.comparisons.count; i++) {
        const struct comparison *one = &run->judgement.comparisons.items[i];

        if (one->primary && text_equal(one->benchmark, part)) {
            strlist_clear(out);
            strlist_add(out, part);
            return;
        }
        if (one->primary && !one->ignored && strstr(one->benchmark, part))
            strlist_add_once(out, one->benchmark);
    }
}

static int choose_benchmark(const struct stepper *stepper, const struct run *run, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};

    list_benchmarks(run, stepper->benchmark ? stepper->benchmark : "", &names);
    /* All benchmarks of one program have its size. */
    if (names.count == 1 || (names.count && metric_has(run->criteria.by, TRAIT_OF_PROGRAM))) {
        stepper->tracked->benchmark = xstrdup(names.items[0]);
        if (run->format)
            stepper->tracked->filter = harness_filter(run->format, &names);
        return 0;
    }
    const bool ambiguous = names.count > 1;
    if (!ambiguous)
        list_benchmarks(run, "", &names);
    if (!names.count)
        return error_set(err, EINVAL, "the two ends have no benchmark in common");

    AUTO_FREE char *some = strlist_join(
        &(struct strlist){names.items, names.count < NAMES_SHOWN ? names.count : NAMES_SHOWN},
        ", ");
    return error_set(err, EINVAL, "%s; give --benchmark one of: %s%s",
                     ambiguous ? "there are several benchmarks"
                               : "no benchmark of both ends has that name",
                     some, names.count > NAMES_SHOWN ? ", ..." : "");
}

/* The verdict on the tracked benchmark for the commit at `place`, or NULL. */
static const struct comparison *find_comparison(const struct run *run, const char *name,
                                                size_t place)
{
    for (size_t i = 0; i < run->judgement.comparisons.count; i++) {
        const struct comparison *one = &run->judgement.comparisons.items[i];

        if (one->primary && text_equal(one->benchmark, name) &&
            run_find_benchmark(run, one->candidate)->variant->position == place)
            return one;
    }
    return NULL;
}

static struct difference cost_of(const struct comparison *one)
{
    if (one->remarks & REMARK_SAME_CODE)
        return (struct difference){0};
    if (!(one->ratio.center > 0) && verdict_is_change(one->verdict))
        return (struct difference){one->verdict == VERDICT_WORSE ? INFINITY : -INFINITY, 0, 0};
    return (struct difference){log(one->ratio.center) * (one->higher_is_better ? -1 : 1),
                               one->error, one->layouts ? one->freedom : 0};
}

static void read_costs(struct tracked *tracked, const struct run *run, struct bisect_step *step)
{
    for (size_t i = 1; i < step->commits.count; i++) {
        const struct comparison *one = find_comparison(run, tracked->benchmark, i);

        if (!one || !comparison_was_measured(one)) {
            AUTO_FREE char *reason = one ? comparison_reason(one) : NULL;

            blame(step, 0, reason ? reason : "does not report the benchmark");
            return;
        }
        step->race.against_base[i - 1] = cost_of(one);
        step->race.higher_is_better = one->higher_is_better;
        text_set(&tracked->metric, one->metric);
        text_set(&tracked->unit, one->unit);
        tracked->higher_is_better = one->higher_is_better;
    }
}

static struct spec spec_of(const struct stepper *stepper, const struct bisect_step *step)
{
    struct spec spec = *stepper->spec;

    spec.plan.revisions = step->commits;
    spec.sampling.runs = (int64_t)step->race.rounds;
    spec.sampling.min_runs = spec.sampling.max_runs = spec.sampling.max_time_ns = -1;
    spec.filter = stepper->tracked->filter;
    spec.only = stepper->tracked->benchmark;
    return spec;
}

static int perform_step(const struct stepper *stepper, struct bisect_step *step, struct error *err)
{
    const struct spec spec = spec_of(stepper, step);
    struct tracked *tracked = stepper->tracked;
    AUTO(outcome) struct outcome outcome = {0};
    int rc = interrupt_signal()
                 ? -EINTR
                 : experiment_perform(&spec, stepper->observer, stepper->history, &outcome, err);

    if (!outcome.run || interrupt_signal())
        return error_set(err, EINTR, "interrupted");
    if (rc == BUILD_FAILED && outcome.broken_revision) {
        blame_build(step, outcome.broken_revision, err->message);
        return 0;
    }
    if (outcome.refusals.count)
        return error_set(err, EAGAIN, "the audit reached --fail-on: %s",
                         outcome.refusals.items[0].summary);
    if (outcome.stored)
        memcpy(step->run_id, outcome.run->id, sizeof step->run_id);
    step->race.elapsed_ns = outcome.run->duration_ns;
    if (blame_failure(step, outcome.run, tracked->benchmark))
        return 0;
    if (rc == 0 && outcome.error_rc)
        rc = error_set(err, -outcome.error_rc, "%s", outcome.error.message);
    if (rc < 0 || step->commits.count == 1)
        return rc;

    /* That is the command's fault and no commit's, so stepping around would not help. */
    const struct finding *foreign = findings_find(&outcome.run->findings, "run.foreign_code");
    if (foreign && foreign->status == FINDING_FAIL)
        return error_set(err, EINVAL, "`%s`: %s; %s", foreign->benchmark, foreign->summary,
                         foreign->fix);
    if (outcome.run->judgement.comparisons.count &&
        outcome.run->judgement.comparisons.items->remarks & REMARK_UNREAD)
        return error_set(err, EINVAL, "the command " UNREAD_WORDS);
    if (!tracked->benchmark && (rc = choose_benchmark(stepper, outcome.run, err)) < 0)
        return rc;
    read_costs(tracked, outcome.run, step);
    return 0;
}

void bisect_notes_open(struct bisect_notes *notes, const char *key, bool afresh)
{
    SCOPED(cache_entry) entry = NULL;

    if (cache_hold(key, &entry, NULL) < 0 || !cache_claim(entry))
        return;
    if ((afresh || !cache_is_complete(entry)) &&
        (cache_empty(entry, NULL) < 0 ||
         cache_complete(entry, "", "(steps of an unfinished bisection)", NULL) < 0))
        return;
    notes->path = xasprintf("%s/steps", entry->folder);
    notes->entry = TAKE(entry);
    file_read(notes->path, NOTES_MAX_BYTES, &notes->text, NULL);
    strlist_split(&notes->earlier, strbuf_text(&notes->text), "\n");
}

void bisect_notes_clear(struct bisect_notes *notes)
{
    cache_entry_free(notes->entry);
    free(notes->path);
    strbuf_clear(&notes->text);
    strlist_clear(&notes->earlier);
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

/* Fills in a step that an earlier search made. Each is given out once. */
static bool recall_step(struct bisect_notes *notes, struct bisect_step *step)
{
    AUTO_FREE char *heading = heading_of(step);

    for (size_t i = 0; i < notes->earlier.count; i++) {
        const char *fields = text_after(notes->earlier.items[i], heading);

        if (fields && read_step(fields, step)) {
            notes->earlier.items[i][0] = '\0';
            return true;
        }
    }
    return false;
}

/* A step that cannot be noted is only measured again. */
static void note_step(struct bisect_notes *notes, const struct bisect_step *step)
{
    const struct race *race = &step->race;
    const struct difference *costs = race->against_base;
    AUTO_FREE char *heading = heading_of(step);

    if (!notes->entry || race->ending == RACE_BROKEN)
        return;
    strbuf_printf(&notes->text, "%s" WRITTEN, heading, race->rounds, race->ending == RACE_TIMED_OUT,
                  race->at_fault, race->elapsed_ns, costs[0].center, costs[0].error,
                  costs[0].layout_freedom, costs[1].center, costs[1].error, costs[1].layout_freedom,
                  step->run_id);
    file_replace(notes->path, notes->text.data, notes->text.length, NULL);
}

int bisect_step_take(struct stepper *stepper, struct bisect_step *step, struct error *err)
{
    /* The first race is always held, to learn what is measured. */
    if (stepper->tracked->metric && recall_step(&stepper->notes, step))
        return 0;

    const int rc = perform_step(stepper, step, err);
    if (rc == 0)
        note_step(&stepper->notes, step);
    return rc;
}
