#include "auditor/analysis/profile/causes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/stats/distributions.h"
#include "core/base/text.h"

enum {
    CAUSES_MAX = 8
};

#define FRAME_SHARE_MIN 0.003 /* a narrower frame cannot be seen */
#define TRUNK_SHARE (2.0 / 3) /* of the project's time in the base */
#define MOST 0.5
#define CLEARLY_MORE 1.25

/*
 * A stack as it is shown: the project's frames from the outermost, and then what the last of them
 * called. Recursion goes back to the first call, so that a function occurs once.
 */
struct path {
    struct stack stack;
    const struct cost **frames;
    size_t count, own_count;
    const struct part *cause; /* that it was put down to; or NULL */
};

struct paths {
    struct path *items;
    size_t count;
    struct strlist trunk; /* functions such as main, under which most of the program runs */
};

static void paths_clear(struct paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i].frames);
    free(paths->items);
    strlist_clear(&paths->trunk);
}

static void follow(struct path *path, const struct cost *frame)
{
    if (!frame)
        return;
    follow(path, frame->caller);
    if (frame->frame.inlined && !frame->own)
        return;

    const size_t end = frame->own ? path->own_count : path->count;
    size_t at = frame->own ? 0 : path->own_count;

    while (at < end && strcmp(path->frames[at]->function, frame->function) != 0)
        at++;
    path->count = at + 1;
    path->frames = xreallocarray(path->frames, path->count, sizeof *path->frames);
    path->frames[at] = frame;
    path->own_count = frame->own ? path->count : path->own_count;
}

/* Sums by callers, of all paths or of those of a cause. A part's cost is its line that changed. */
static struct parts tree_of(const struct stacks *stacks, const struct paths *paths,
                            const struct part *cause)
{
    struct parts tree = {.stacks = stacks};
    AUTO(parts) struct parts lines = {.stacks = stacks};

    for (const struct path *path = paths->items; path < paths->items + paths->count; path++) {
        struct part *part = NULL;

        for (size_t i = 0; i < path->count && (!cause || path->cause == cause); i++) {
            const struct cost *frame = path->frames[i];

            part = parts_add(&tree, part, frame->function, &path->stack, frame);
            if (frame->statement && frame->frame.line)
                parts_add(&lines, part, frame->statement, &path->stack, frame);
        }
    }
    for (size_t i = 0; i < lines.count; i++) {
        const struct part *line = lines.items[i];
        const double held = part_change(&lines, line) / part_change(&tree, line->parent);

        if (held > line->parent->score) {
            line->parent->score = held;
            line->parent->cost = line->cost;
        }
    }
    return tree;
}

/* Whether most of what one side spends in `wrapped` is what it no longer spends in `direct`. */
static bool took_over(const struct parts *tree, const struct part *wrapped,
                      const struct part *direct)
{
    return -part_change(tree, direct) / part_change(tree, wrapped) > MOST &&
           verdict_is_change(part_figures(tree, direct, ALPHA).verdict);
}

/*
 * Leaves out the frames that only the path's side has, where the other side makes the same call
 * directly. A new wrapper would otherwise be a loss, and the function that it calls a gain.
 */
static void skip_wrappers(const struct parts *tree, struct path *path)
{
    const bool other_side = path->stack.round < tree->stacks->base_rounds;
    struct part *part = NULL, *shared = NULL;
    size_t shared_count = 0; /* of the first frames, which both sides have; `shared` is the last */

    for (size_t i = 0; i < path->count && i <= path->own_count; i++) {
        struct part *direct = parts_find(tree, shared, path->frames[i]->function);
        const size_t skipped = i - shared_count;

        part = parts_find(tree, part, path->frames[i]->function);
        if (!direct || !(direct->sums[other_side] > 0) ||
            (skipped && !took_over(tree, part, direct)))
            continue;
        memmove(path->frames + shared_count, path->frames + i,
                (path->count - i) * sizeof *path->frames);
        path->count -= skipped;
        path->own_count -= skipped;
        shared = direct;
        i = shared_count++;
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct part *const *)left)->key, (*(struct part *const *)right)->key);
}

static void add_frames(const struct parts *tree, const struct part *parent, size_t depth,
                       double alpha, struct profile *profile)
{
    const double *sums = tree->stacks->sums;

    for (size_t i = 0; i < tree->count; i++) {
        const struct part *part = tree->items[i];

        if (part->parent != parent ||
            fmax(part->sums[0] / sums[0], part->sums[1] / sums[1]) < FRAME_SHARE_MIN)
            continue;
        struct function_change *frame = ARRAY_PUSH(profile->frames.items, profile->frames.count);

        *frame = part_row(tree, part, alpha);
        frame->depth = depth;
        add_frames(tree, part, depth + 1, alpha, profile);
    }
}

/* Every change lies under the trunk, so its functions answer only for what they do themselves. */
static bool answers_for(const struct paths *paths, const struct path *path, size_t depth)
{
    return depth + 1 == path->own_count ||
           !strlist_contains(&paths->trunk, path->frames[depth]->function);
}

/* Adds the path to each function that answers for it; with a `sign` of -1, takes it back. */
static void charge(struct parts *functions, const struct paths *paths, const struct path *path,
                   double sign)
{
    const struct stack stack = {path->stack.leaf, sign * path->stack.amount, path->stack.round};

    for (size_t i = 0; i < path->own_count; i++)
        if (answers_for(paths, path, i))
            parts_add(functions, NULL, path->frames[i]->function, &stack, path->frames[i])->score +=
                stack.amount * (double)i;
}

static void find_trunk(const struct stacks *stacks, struct paths *paths)
{
    AUTO(parts) struct parts functions = {.stacks = stacks};
    double own = 0;

    for (const struct path *path = paths->items; path < paths->items + paths->count; path++) {
        charge(&functions, paths, path, 1);
        own += path->own_count && path->stack.round < stacks->base_rounds ? path->stack.amount : 0;
    }
    for (size_t i = 0; i < functions.count; i++)
        if (functions.items[i]->sums[0] > TRUNK_SHARE * own)
            strlist_add(&paths->trunk, functions.items[i]->key);
}

/* By the mean depth that charge adds up. */
static int deepest_first(const void *left, const void *right)
{
    const struct part *a = *(struct part *const *)left, *b = *(struct part *const *)right;
    const double x = a->score / fmax(1, a->sums[0] + a->sums[1]);
    const double y = b->score / fmax(1, b->sums[0] + b->sums[1]);

    return x < y || x > y ? (x < y) - (x > y) : by_name(left, right);
}

/* With `proven`, it is 0 unless its interval supports it. */
static double change_of(const struct parts *functions, const struct part *part, double alpha,
                        bool proven)
{
    const double change = part_change(functions, part);

    return !proven || (fabs(change) > functions->stacks->whole->threshold &&
                       verdict_is_change(part_figures(functions, part, alpha).verdict))
               ? change
               : 0;
}

/*
 * The deepest function that holds most of the largest change. One above it is preferred if it grew
 * clearly more for its size, as the caller of a helper that has other callers does.
 */
static const struct part *next_cause(struct parts *functions, double alpha, bool proven)
{
    const struct part *best = NULL;
    double largest = 0, best_growth = 0;

    parts_sort(functions, deepest_first);
    for (size_t i = 0; i < functions->count; i++) {
        const double change = change_of(functions, functions->items[i], alpha, proven);

        largest = fabs(change) > fabs(largest) ? change : largest;
    }
    for (size_t i = 0; i < functions->count && fabs(largest) >= FRAME_SHARE_MIN; i++) {
        const struct part *part = functions->items[i];
        const double change = change_of(functions, part, alpha, proven);
        const double growth = fabs(change) / part_size(functions, part);

        if (change / largest > MOST && growth > CLEARLY_MORE * best_growth) {
            best = part;
            best_growth = growth;
        }
    }
    return best;
}

/* Gives the cause the callers and the line that hold most of its change. */
static void place_cause(const struct parts *tree, struct function_change *cause)
{
    const struct part *best = NULL;

    for (size_t i = 0; i < tree->count; i++)
        if (text_equal(tree->items[i]->key, cause->function) &&
            (!best || part_change(tree, tree->items[i]) / cause->change.center >
                          part_change(tree, best) / cause->change.center))
            best = tree->items[i];
    if (!best)
        return;
    text_set(&cause->source, best->cost->source);
    cause->line = cause->source ? best->cost->frame.line : 0;
    for (const struct part *part = best; part; part = part->parent) {
        AUTO_FREE char *below = cause->stack;

        cause->stack = below ? xasprintf("%s\n%s", part->key, below) : xstrdup(part->key);
    }
}

static int largest_first(const void *left, const void *right)
{
    const double a = fabs(((const struct function_change *)left)->change.center);
    const double b = fabs(((const struct function_change *)right)->change.center);

    return (a < b) - (a > b);
}

/* Each takes its paths from the functions that remain, so the causes add up. */
static void add_causes(const struct stacks *stacks, struct paths *paths, struct profile *profile)
{
    AUTO(parts) struct parts functions = {.stacks = stacks};

    for (size_t i = 0; i < paths->count; i++)
        charge(&functions, paths, &paths->items[i], 1);

    const double alpha = parts_alpha(&functions);
    while (profile->causes.count < CAUSES_MAX) {
        const struct part *cause = next_cause(&functions, alpha, true);

        if (!cause && !(cause = next_cause(&functions, alpha, false)))
            break;
        struct function_change *row = ARRAY_PUSH(profile->causes.items, profile->causes.count);

        *row = part_row(&functions, cause, alpha);
        for (struct path *path = paths->items; path < paths->items + paths->count; path++) {
            for (size_t i = 0; i < path->own_count && !path->cause; i++)
                if (text_equal(path->frames[i]->function, cause->key) &&
                    answers_for(paths, path, i))
                    path->cause = cause;
            if (path->cause == cause)
                charge(&functions, paths, path, -1);
        }
        AUTO(parts) struct parts tree = tree_of(stacks, paths, cause);

        place_cause(&tree, row);
    }
    if (profile->causes.count)
        qsort(profile->causes.items, profile->causes.count, sizeof *profile->causes.items,
              largest_first);
}

void causes_find(const struct stacks *stacks, struct profile *profile)
{
    AUTO(paths)
    struct paths paths = {.items = xcalloc(stacks->count, sizeof *paths.items),
                          .count = stacks->count};

    for (size_t i = 0; i < stacks->count; i++) {
        paths.items[i].stack = stacks->items[i];
        follow(&paths.items[i], stacks->items[i].leaf);
    }
    AUTO(parts) struct parts recorded = tree_of(stacks, &paths, NULL);

    for (size_t i = 0; i < paths.count; i++)
        skip_wrappers(&recorded, &paths.items[i]);

    AUTO(parts) struct parts tree = tree_of(stacks, &paths, NULL);

    parts_sort(&tree, by_name);
    add_frames(&tree, NULL, 0, parts_alpha(&tree), profile);
    find_trunk(stacks, &paths);
    add_causes(stacks, &paths, profile);
}
