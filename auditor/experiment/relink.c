#include "auditor/experiment/relink.h"

#include <stdlib.h>

#include "auditor/experiment/collectors/profiled.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/cache.h"
#include "auditor/revisions/differences.h"
#include "auditor/revisions/layouts.h"
#include "auditor/rules/rule.h"
#include "core/base/text.h"
#include "core/base/units.h"

/* Without --layouts, linking may take this share of the time to build and measure, or a second. */
#define TIME_SHARE 0.4
#define TIME_FREE_NS NS_PER_S

enum {
    LAYOUTS_MAX = 256,
    BUILD_MAX_BYTES = 256 << 20, /* for a build's layouts, beyond the first two sets */
};

bool relink_begin(struct experiment *experiment)
{
    const struct spec *spec = experiment->spec;
    const enum run_order order = experiment->run->order;
    const char *obstacle =
        order == ORDER_BLOCKS || order == ORDER_SEQUENTIAL ? "they do not take turns round by round"
        : experiment->schedule.limits.max_runs <= LAYOUT_SET ? "layouts need at least five rounds"
                                                             : NULL;

    if (!spec->build || !spec->plan.revisions.count || order == ORDER_NONE ||
        (spec->layouts && spec->layouts < LAYOUT_SET) || instructions_replace_time(spec) ||
        metric_has(spec->gate.by, TRAIT_EXACT))
        return false;
    if (obstacle)
        rule_report("run.one_layout", FINDING_INFO, NULL, &experiment->run->findings,
                    "the revisions were measured only as built, since %s", obstacle);
    return !obstacle;
}

void relink_end(struct experiment *experiment)
{
    struct relinking *relinking = &experiment->relinking;

    for (size_t i = 0; i < relinking->count; i++)
        layouts_clear(&relinking->builds[i]);
    free(TAKE(relinking->builds));
    relinking->count = relinking->sets = 0;
    relinking->ended = true;
}

/* It goes on with the files that can be moved, if there are any. */
static void report(struct experiment *experiment, const struct build *build, const char *why,
                   bool goes_on)
{
    struct findings *findings = &experiment->run->findings;

    if (!interrupt_signal() && !(goes_on && findings_find(findings, "run.one_layout")))
        rule_report("run.one_layout", FINDING_INFO, NULL, findings,
                    "%s measured only as built, since in `%s` %s",
                    goes_on ? "some code was" : "the revisions were", build->revision->name, why);
    if (!goes_on)
        relink_end(experiment);
}

static bool is_alike_in_all(const struct builds *builds, const char *name)
{
    for (size_t i = 1; i < builds->revisions.count; i++)
        if (!builds_have_alike(builds->items[0], builds->items[i], name))
            return false;
    return true;
}

/* Code that stays put and differs would keep its luck, under a verdict that claims to have none. */
static void add_files(struct experiment *experiment, struct layouts *layouts,
                      const struct strlist *used)
{
    struct error why = {.message = "it runs no program that --build has linked"};
    bool goes_on = cache_claim(layouts->build->entry), whole = true;

    if (!goes_on)
        error_set(&why, EBUSY, "another benchvet is using its build");
    for (size_t i = 0; goes_on && i < used->count; i++) {
        if (layouts_add_file(layouts, used->items[i], &why) == 0)
            continue;
        whole = false;
        goes_on = is_alike_in_all(experiment->builds, used->items[i]);
    }
    if (!whole || !layouts->count)
        report(experiment, layouts->build, why.message, goes_on && layouts->count);
}

/* Revisions that are the same commit share one build. */
static void open_build(struct experiment *experiment, const struct build *build)
{
    struct relinking *relinking = &experiment->relinking;
    AUTO(strlist) struct strlist used = {0};

    for (size_t i = 0; i < relinking->count; i++)
        if (text_equal(relinking->builds[i].build->tree, build->tree))
            return;
    for (size_t i = 0; i < experiment->plan.count; i++) {
        const struct command *command = &experiment->plan.commands[i];

        if (text_equal(command->places.tree, build->tree) && !command->benchmark->failed)
            strlist_extend(&used, &command->own_files);
    }
    strlist_sort_unique(&used);

    struct layouts *layouts = ARRAY_PUSH(relinking->builds, relinking->count);
    layouts->build = build;
    add_files(experiment, layouts, &used);
    for (size_t i = 0; !relinking->ended && i < experiment->plan.count; i++) {
        struct command *command = &experiment->plan.commands[i];

        if (text_equal(command->places.tree, build->tree))
            command->moved = layouts_move(layouts, &command->own_files);
    }
}

static bool can_afford_set(const struct experiment *experiment)
{
    const struct relinking *relinking = &experiment->relinking;
    const int64_t asked = experiment->spec->layouts, then = (relinking->sets + 1LL) * LAYOUT_SET;
    const int64_t other_ns = clock_monotonic_ns() - relinking->begun_ns - relinking->spent_ns;

    if (asked || !relinking->sets)
        return !asked || then <= asked;
    for (size_t i = 0; i < relinking->count && relinking->sets >= 2; i++)
        if ((uint64_t)then * layouts_bytes(&relinking->builds[i]) > BUILD_MAX_BYTES)
            return false;
    return then <= LAYOUTS_MAX && (double)(relinking->spent_ns + relinking->latest_set_ns) <=
                                      fmax(TIME_FREE_NS, TIME_SHARE * (double)other_ns);
}

static void make_set(struct experiment *experiment)
{
    struct relinking *relinking = &experiment->relinking;
    const uint32_t first = relinking->sets * LAYOUT_SET + 1;
    const int64_t started_ns = clock_monotonic_ns();
    struct progress progress = experiment->progress;
    struct error why;

    progress.links = true;
    for (uint32_t layout = first; layout < first + LAYOUT_SET; layout++) {
        progress.layouts = layout;
        experiment->observer->progress(experiment->observer->context, &progress);
        for (size_t i = 0; i < relinking->count; i++) {
            if (interrupt_signal())
                return;
            if (layouts_make(&relinking->builds[i], layout, &why) == 0)
                continue;
            /* Those that there are will do, as when the disk is full. */
            relinking->latest_set_ns = INT64_MAX / 2;
            if (!relinking->sets)
                report(experiment, relinking->builds[i].build, why.message, false);
            return;
        }
    }
    relinking->sets += !relinking->ended;
    relinking->latest_set_ns = clock_monotonic_ns() - started_ns;
}

/* The place of code changes no size but that of its own file, which must be the one that ships. */
static bool judges_a_size(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *primary = benchmark_primary(run->benchmarks[i]);

        if (primary && text_equal(primary->unit, UNIT_BYTE))
            return true;
    }
    return false;
}

uint32_t relink_add_set(struct experiment *experiment)
{
    struct relinking *relinking = &experiment->relinking;
    const struct builds *builds = experiment->builds;
    const int64_t started_ns = clock_monotonic_ns();

    if (!relinking->ended && !relinking->sets && judges_a_size(experiment->run))
        report(experiment, builds->items[0], "a size is measured, which linking would change",
               false);
    if (relinking->ended || !can_afford_set(experiment))
        return relinking->sets;
    for (size_t i = 0; !relinking->sets && !relinking->ended && i < builds->revisions.count; i++)
        open_build(experiment, builds->items[i]);
    if (!relinking->ended)
        make_set(experiment);
    for (size_t i = 0; i < experiment->plan.count; i++)
        file_watch_skip(experiment->plan.commands[i].differences);
    relinking->spent_ns += clock_monotonic_ns() - started_ns;
    return relinking->sets;
}

/* What replaces a layout may have done so before each execution, so none of them counts as one. */
uint32_t relink_place(struct experiment *experiment, uint32_t layout)
{
    struct relinking *relinking = &experiment->relinking;
    const struct run *run = experiment->run;
    struct error why;

    for (size_t i = 0; i < relinking->count; i++) {
        if (layouts_place(&relinking->builds[i], layout, &why) == 0)
            continue;
        report(experiment, relinking->builds[i].build, why.message, false);
        for (size_t b = 0; b < run->benchmark_count; b++)
            for (size_t e = 0; e < run->benchmarks[b]->execution_count; e++)
                run->benchmarks[b]->executions[e].layout = 0;
        experiment->revised = true;
    }
    return relinking->ended ? 0 : layout;
}
