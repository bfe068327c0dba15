#include "auditor/campaign/bisection.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "auditor/campaign/bisect_lines.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/rules/policy.h"
#include "core/base/clock.h"
#include "core/base/text.h"

#define QUESTION_TIME_NS (120 * NS_PER_S)

enum {
    FIRST_ROUNDS = 10,
    FIRST_HARNESS_ROUNDS = 5, /* each is a mean of many iterations, and may take minutes */
    ASSURED_RACES = 3,
    MAX_ROUNDS = 1280,
};

struct bisector {
    const struct bisect_request *request;
    struct bisection *bisection;
    struct repository repository;
    struct search_limits limits;
    struct stepper stepper;
    struct bisect_range *range; /* that is being searched */
};

static void bisector_clear(struct bisector *bisector)
{
    bisect_notes_clear(&bisector->stepper.notes);
    repository_clear(&bisector->repository);
}

static int design_limits(const struct spec *spec, struct search_limits *out, struct error *err)
{
    const struct sampling *given = &spec->sampling;
    const int64_t usual = spec->kind == KIND_WRAP ? FIRST_HARNESS_ROUNDS : FIRST_ROUNDS;
    const int64_t least = given->runs >= 0 ? given->runs : given->min_runs;
    const int64_t most = given->runs >= 0       ? given->runs
                         : given->max_runs >= 0 ? given->max_runs
                         : least > MAX_ROUNDS   ? least
                                                : MAX_ROUNDS;
    const int64_t first = least >= 0 ? least : usual < most ? usual : most;
    AUTO(policy) struct policy policy = {0};
    const int rc = audit_options_policy(&spec->audit, &policy, err);

    if (rc < 0)
        return rc;
    if (first < 2)
        return error_set(err, EINVAL, "one round shows no spread, so a step needs at least 2");
    *out = (struct search_limits){
        .threshold = criteria_given(criteria_of_policy(&policy), &spec->gate).threshold,
        .first_rounds = (size_t)first,
        .max_rounds = (size_t)most,
        .assured_rounds = given->max_time_ns >= 0 ? 0 : ASSURED_RACES * (size_t)first,
        .max_time_ns = given->max_time_ns >= 0 ? given->max_time_ns
                       : given->max_runs >= 0  ? INT64_MAX
                                               : QUESTION_TIME_NS,
    };
    return 0;
}

static int take_step(void *context, struct race *race, struct error *err)
{
    struct bisector *bisector = context;
    struct bisection *bisection = bisector->bisection;
    struct bisect_range *range = bisector->range;
    AUTO(bisect_step) struct bisect_step step = {.race = *race};

    strlist_add(&step.commits, range->commits.items[race->base].id);
    for (size_t i = 0; i < race->other_count; i++)
        strlist_add(&step.commits, range->commits.items[race->others[i]].id);

    const int rc = bisect_step_take(&bisector->stepper, &step, err);
    if (rc < 0)
        return rc;
    *race = step.race;
    *ARRAY_PUSH(range->races, range->race_count) = *race;
    *ARRAY_PUSH(bisection->steps, bisection->step_count) = step;
    step = (struct bisect_step){0};
    return 0;
}

static void show_step(void *context)
{
    const struct bisector *bisector = context;
    const struct bisect_request *request = bisector->request;

    request->stepped(request->observer->context, bisector->bisection, bisector->range);
}

double bisection_ratio(const struct bisection *bisection, double cost)
{
    return isfinite(cost) ? exp(bisection->tracked.higher_is_better ? -cost : cost) : NAN;
}

static struct suspects suspects_of(const struct bisection *bisection,
                                   const struct bisect_range *range, const struct change *change)
{
    const enum commit_state *states = range->search.states;
    const double one = bisection_ratio(bisection, change->cost.low);
    const double other = bisection_ratio(bisection, change->cost.high);

    return (struct suspects){
        .kind = change->kind,
        .range = range,
        .from = change->from,
        .to = change->to,
        .ratio = {change->rounds ? bisection_ratio(bisection, change->cost.center) : NAN,
                  change->rounds ? fmin(one, other) : NAN, change->rounds ? fmax(one, other) : NAN},
        .verdict = !change->certain          ? VERDICT_INCONCLUSIVE
                   : change->cost.center > 0 ? VERDICT_WORSE
                                             : VERDICT_BETTER,
        .timed_out =
            states[change->from] == COMMIT_TIMES_OUT || states[change->to] == COMMIT_TIMES_OUT,
        .rounds = change->rounds,
    };
}

const char *bisect_range_side(const struct bisect_range *range, size_t place)
{
    const struct strlist *parents = &range->commits.items[place].parents;

    /* Of an octopus, no one branch stands for the merge. */
    if (parents->count != 2)
        return NULL;
    return parents->items[text_equal(parents->items[0], range->commits.items[place - 1].id)];
}

static int search_between(struct bisector *bisector, const char *from, const char *to,
                          const struct commit *merge, struct error *err);

/* On the step that confirmed it, for lists of runs. The answer does not depend on that. */
static void tag_culprit(const struct bisector *bisector, const struct commit *commit)
{
    const struct bisection *bisection = bisector->bisection;
    const char *id = bisection->steps[bisection->step_count - 1].run_id;
    AUTO_FREE char *words = xasprintf("%.*s %s", COMMIT_SHORT, commit->id, commit->subject);

    if (*id && bisector->stepper.history)
        history_amend(bisector->stepper.history, id, TAG_CULPRIT, words, NULL);
}

/* Tells of a culprit, and goes on into its branch if it is a merge. */
static int follow_culprit(void *context, const struct change *change, struct error *err)
{
    struct bisector *bisector = context;
    const struct bisect_request *request = bisector->request;
    const struct commit *commits = bisector->range->commits.items;
    const struct suspects culprit = suspects_of(bisector->bisection, bisector->range, change);
    const char *side = bisect_range_side(bisector->range, change->to);
    AUTO_FREE char *fork = NULL;

    tag_culprit(bisector, &commits[change->to]);
    request->confirmed(request->observer->context, bisector->bisection, &culprit);
    if (!request->into_merges || !side ||
        repository_merge_base(&bisector->repository, commits[change->from].id, side, &fork, NULL) <
            0 ||
        text_equal(fork, side))
        return 0;

    const int rc = search_between(bisector, fork, side, &commits[change->to], err);
    return rc == SEARCH_BROKEN ? 0 : rc;
}

static int search_between(struct bisector *bisector, const char *from, const char *to,
                          const struct commit *merge, struct error *err)
{
    struct bisection *bisection = bisector->bisection;
    struct bisect_range *outer = bisector->range;
    AUTO(commits) struct commits commits = {0};
    int rc = repository_path(&bisector->repository, from, to, &commits, err);

    if (rc < 0)
        return rc;

    struct bisect_range *range = xmalloc(sizeof *range);
    *range = (struct bisect_range){.commits = commits, .merge = merge};
    commits = (struct commits){0};
    *ARRAY_PUSH(bisection->ranges, bisection->range_count) = bisector->range = range;
    rc = search_run(range->commits.count, &bisector->limits,
                    &(struct racer){bisector, take_step, show_step, follow_culprit}, &range->search,
                    err);
    bisector->range = outer;
    bisection->unseen = fmax(bisection->unseen, expm1(range->search.unseen_cost));
    return rc;
}

const struct bisect_range *bisection_branch(const struct bisection *bisection,
                                            const struct commit *merge)
{
    for (size_t i = 0; i < bisection->range_count; i++)
        if (bisection->ranges[i]->merge == merge)
            return bisection->ranges[i];
    return NULL;
}

/* Whether it says more than that its merge made the change. */
static bool explains_merge(const struct bisect_range *branch)
{
    for (size_t i = 0; branch && i < branch->search.change_count; i++)
        if (!branch->search.stopped || branch->search.changes[i].kind == CHANGE_CULPRIT)
            return true;
    return false;
}

static void add_found(struct bisection *bisection, const struct bisect_range *range)
{
    for (size_t i = 0; i < range->search.change_count; i++) {
        const struct change *change = &range->search.changes[i];
        const struct bisect_range *branch =
            bisection_branch(bisection, &range->commits.items[change->to]);

        if (explains_merge(branch))
            add_found(bisection, branch);
        else
            *ARRAY_PUSH(bisection->found, bisection->found_count) =
                suspects_of(bisection, range, change);
    }
}

static char *notes_key(const struct bisect_request *request, const char *good, const char *bad)
{
    AUTO(strlist) struct strlist words = {0};
    AUTO_FREE char *here = getcwd(NULL, 0);

    strlist_add_owned(&words, xasprintf("bisect %s %s %s %s", good, bad, host_name().text,
                                        run_kind_names[request->spec->kind]));
    strlist_add(&words, here ? here : "");
    strlist_add(&words, request->benchmark ? request->benchmark : "");
    spec_write(request->spec, &words);
    return strlist_join(&words, "\n");
}

static int check_spec(const struct spec *spec, struct error *err)
{
    size_t variants = 0;

    if (spec->profile)
        return error_set(
            err, EINVAL,
            "leave out --profile; the answer ends with a line that profiles the culprit");

    const int rc = spec_check(spec, &variants, err);
    if (rc == 0 && variants != 1)
        return error_set(err, EINVAL,
                         "a bisection follows one command, and these options make %zu variants",
                         variants);
    return rc;
}

static int explain_broken(const struct bisection *bisection, struct error *err)
{
    const struct bisect_step *step = &bisection->steps[bisection->step_count - 1];

    if (step->unbuilt)
        return error_set(err, -SEARCH_BROKEN, "%s", step->reason);
    return error_set(err, -SEARCH_BROKEN, "the search needs %.*s, but cannot measure it: %s",
                     COMMIT_SHORT, step->commits.items[step->race.at_fault], step->reason);
}

static void conclude(const struct bisector *bisector)
{
    struct bisection *bisection = bisector->bisection;
    const struct bisect_range *range = bisection->ranges[0];

    add_found(bisection, range);
    bisection->ends = suspects_of(bisection, range, &range->search.ends);
    bisection->outcome = range->search.outcome;
    for (size_t i = 0; i < bisection->found_count; i++) {
        struct suspects *found = &bisection->found[i];
        const struct commit *commits = found->range->commits.items;

        if (found->kind == CHANGE_CULPRIT && !found->timed_out &&
            metric_is_profiled(bisection->tracked.metric, bisection->tracked.unit))
            found->profile_line = bisect_line_to_profile(
                bisector->request->spec, commits[found->from].id, commits[found->to].id);
    }
    if (bisection->outcome == SEARCH_SAME)
        bisection->ends.verdict = VERDICT_SAME;
    if (bisection->outcome == SEARCH_UNSURE)
        *ARRAY_PUSH(bisection->found, bisection->found_count) = bisection->ends;
    else if (bisection_culprit_count(bisection) < bisection->found_count)
        bisection->outcome = SEARCH_NARROWED;
}

int bisection_run(const struct bisect_request *request, struct history *history,
                  struct bisection *out, struct error *err)
{
    struct spec spec = *request->spec;
    AUTO(pairs) struct pairs tags = {0};
    AUTO_FREE char *good = NULL;
    AUTO_FREE char *bad = NULL;
    AUTO(bisector)
    struct bisector bisector = {
        .request = request,
        .bisection = out,
        .stepper = {&spec, request->benchmark, request->observer, history, &out->tracked, {0}}};
    int rc = check_spec(&spec, err);

    if (rc == 0 && request->budget_ns >= 0)
        rc = interrupt_after(request->budget_ns, err);
    if (rc == 0)
        rc = design_limits(&spec, &bisector.limits, err);
    if (rc == 0)
        rc = repository_open(".", &bisector.repository, err);
    if (rc == 0)
        rc = repository_commit(&bisector.repository, request->good, &good, err);
    if (rc == 0)
        rc = repository_commit(&bisector.repository, request->bad, &bad, err);
    if (rc != 0)
        return rc;
    if (text_equal(good, bad))
        return error_set(err, EINVAL, "'%s' and '%s' are the same commit", request->good,
                         request->bad);

    AUTO_FREE char *key = notes_key(request, good, bad);
    AUTO_FREE char *name = xasprintf("%.*s..%.*s", COMMIT_SHORT, good, COMMIT_SHORT, bad);
    pairs_extend(&tags, &spec.tags);
    pairs_set(&tags, TAG_BISECT, name);
    spec.tags = tags;
    bisect_notes_open(&bisector.stepper.notes, key, request->afresh);
    interrupt_catch();
    rc = search_between(&bisector, good, bad, NULL, err);
    /* After a search that has ended, the next one is to measure anew. */
    if (bisector.stepper.notes.entry &&
        (rc == 0 || (out->step_count <= 1 && !bisector.stepper.notes.earlier.count)))
        cache_discard(bisector.stepper.notes.entry);
    if (rc < 0 && interrupt_signal() && out->range_count) {
        out->stop = interrupt_is_deadline() ? STOP_BUDGET : STOP_INTERRUPTION;
        rc = 0;
    }
    if (rc == 0)
        conclude(&bisector);
    return rc == SEARCH_BROKEN ? explain_broken(out, err) : rc;
}

size_t bisection_culprit_count(const struct bisection *bisection)
{
    size_t count = 0;

    for (size_t i = 0; i < bisection->found_count; i++)
        count += bisection->found[i].kind == CHANGE_CULPRIT;
    return count;
}

void bisection_clear(struct bisection *bisection)
{
    for (size_t i = 0; i < bisection->range_count; i++) {
        commits_clear(&bisection->ranges[i]->commits);
        search_clear(&bisection->ranges[i]->search);
        free(bisection->ranges[i]->races);
        free(bisection->ranges[i]);
    }
    for (size_t i = 0; i < bisection->step_count; i++)
        bisect_step_clear(&bisection->steps[i]);
    for (size_t i = 0; i < bisection->found_count; i++)
        free(bisection->found[i].profile_line);
    free(bisection->ranges);
    free(bisection->steps);
    free(bisection->found);
    tracked_clear(&bisection->tracked);
    *bisection = (struct bisection){0};
}
