#include "auditor/experiment/setup/builds.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/experiment/plan/parameters.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/environment.h"
#include "auditor/revisions/git.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"
#include "probes/program/git.h"

enum {
    TAIL_LINES = 15,
    TICK_MS = 100,
};

static int open_revisions(const struct spec *spec, struct builds *builds, struct error *err)
{
    const struct strlist *given = &spec->plan.revisions;
    struct revisions *revisions = &builds->revisions;
    int rc = repository_open(builds->here, &builds->repository, err);

    for (size_t i = 0; rc == 0 && i < given->count; i++)
        rc = revisions_add(revisions, &builds->repository, given->items[i], err);
    builds->items = xcalloc(revisions->count, sizeof *builds->items);
    for (size_t i = 0; rc == 0 && i < revisions->count; i++) {
        strlist_add(&builds->names, revisions->items[i].name);
        strlist_add_owned(&builds->pinned, revision_pinned(&revisions->items[i]));
    }
    for (size_t i = 0; rc == 0 && i < revisions->count; i++)
        rc = build_hold(&builds->repository, &revisions->items[i], builds->command, builds->here,
                        &builds->items[i], err);
    return rc;
}

int builds_open(const struct spec *spec, struct builds **out, struct error *err)
{
    SCOPED(builds) builds = xcalloc(1, sizeof *builds);
    AUTO(git_state) struct git_state git = git_observe(".");
    AUTO_FREE char *here = getcwd(NULL, 0);

    builds->here = xstrdup(here ? here : ".");
    builds->top = xstrdup(git.root ? git.root : builds->here);
    builds->input = places_fill(&(struct places){.here = builds->here}, spec->input, false);
    builds->driver = harness_driver(spec->drive);
    /* A driver's part changes what is built, so it belongs in the cache's key. */
    builds->command = spec->build && builds->driver
                          ? xasprintf("%s # --drive %s", spec->build, spec->drive)
                          : xstrdup(spec->build);
    if (spec->plan.revisions.count || spec->build)
        git_forget_local_variables();

    const int rc = spec->plan.revisions.count ? open_revisions(spec, builds, err) : 0;
    if (rc == 0)
        *out = TAKE(builds);
    return rc;
}

void builds_free(struct builds *builds)
{
    if (!builds)
        return;
    for (size_t i = 0; i < builds->revisions.count; i++)
        build_free(builds->items[i]);
    free(builds->items);
    revisions_clear(&builds->revisions);
    repository_clear(&builds->repository);
    strlist_clear(&builds->names);
    strlist_clear(&builds->pinned);
    free(builds->here);
    free(builds->top);
    free(builds->command);
    free(builds->input);
    free(builds);
}

/* Its place among the revisions; -1 without --revisions. */
static int revision_of(const struct builds *builds, const struct variant *variant)
{
    return text_index(variant_value(variant, AXIS_REVISION),
                      (const char *const *)builds->names.items, builds->names.count);
}

static void place_variant(const struct builds *builds, const struct spec *spec,
                          struct command *command)
{
    struct variant *variant = command->variant;
    const int index = revision_of(builds, variant);
    AUTO_FREE char *given = parameters_substitute(spec->directory, &variant->parameters);

    command->places = (struct places){builds->top, builds->here};
    if (index >= 0) {
        const struct revision *revision = &builds->revisions.items[index];
        const char *prefix = builds->repository.prefix;

        command->places.tree = builds->items[index]->tree;
        variant->commit = xstrdup(revision->commit);
        variant->dirty = revision->edits ? TRISTATE_YES : TRISTATE_NO;
        variant->directory = xasprintf("%s/%s", command->places.tree, prefix);
        variant->directory[strlen(variant->directory) - 1] = '\0';
    }
    if (given) {
        AUTO_FREE char *path = places_fill(&command->places, given, false);
        AUTO_FREE char *start =
            variant->directory ? TAKE(variant->directory) : xstrdup(builds->here);

        variant->directory = path_from(start, path);
    }
}

static void fill(const struct places *places, char **text, bool shell)
{
    AUTO_FREE char *written = *text;

    *text = places_fill(places, written, shell);
}

int builds_place(const struct builds *builds, const struct spec *spec, struct plan *plan,
                 struct error *err)
{
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < plan->count; i++) {
        struct command *command = &plan->commands[i];

        place_variant(builds, spec, command);
        for (int hook = 0; hook < HOOK_COUNT; hook++)
            fill(&command->places, &command->hooks[hook], true);
        fill(&command->places, &command->output, false);
        for (size_t j = 0; j < command->given_variables.count; j++)
            fill(&command->places, &command->given_variables.items[j].value, false);
        if (command->variant->commit)
            environment_confine(builds->repository.top, command->places.tree,
                                &command->given_variables);

        AUTO_FREE char *text = places_fill(&command->places, command->variant->command, true);
        command_words_clear(&command->words);
        rc = command_words_split(text, &command->words, err);
    }
    return rc;
}

/* The builds of one experiment, while they are made. */
struct builder {
    const struct builds *builds;
    const struct observer *observer;
    const struct lock_options *lock_options; /* NULL if the machine is ours already */
    struct lock *lock;
    struct pairs variables;
    char *label; /* of the present build */
};

static void builder_clear(struct builder *builder)
{
    lock_free(builder->lock);
    pairs_clear(&builder->variables);
    free(builder->label);
}

/* Gives whether to go on. */
static bool show(const struct builder *builder, int64_t elapsed_ns, const char *line)
{
    const struct observer *observer = builder->observer;

    if (observer->building)
        observer->building(observer->context, builder->label, elapsed_ns, line);
    return !interrupt_signal();
}

static bool keep_waiting(void *context, int64_t elapsed_ns)
{
    return show(context, elapsed_ns, "waiting for another benchvet that uses it");
}

static int follow(const struct builder *builder, struct launcher *launcher, struct error *err)
{
    const int64_t started_ns = clock_monotonic_ns();
    struct launched launched;

    for (bool goes_on = true; goes_on && !launcher_has_ended(launcher, TICK_MS);) {
        AUTO_FREE char *line = streams_tail(launcher_streams(launcher), 1);

        goes_on = show(builder, clock_monotonic_ns() - started_ns, line);
    }

    const int rc = launcher_finish(launcher, &launched, err);
    if (rc < 0 || launched.cut_short)
        return rc < 0 ? rc : error_set(err, EINTR, "it was interrupted");

    AUTO_FREE char *end = process_failure(&launched.result, launched.streams, NULL);
    AUTO_FREE char *tail = streams_tail(launched.streams, TAIL_LINES);
    if (!end)
        return 0;
    return error_set(err, -BUILD_FAILED, "it %.*s, and %s%s", (int)strcspn(end, "\n"), end,
                     *tail ? "its output ends:\n" : "printed nothing", tail);
}

/* Its folder ignores itself, as a build in place makes it in the user's working tree. */
static int open_for_driver(const struct driver *driver, const char *tree, const char *folder,
                           struct pairs *variables, struct error *err)
{
    AUTO_FREE char *ignored = path_from(folder, ".gitignore");
    int rc = folder_make(folder, 0777, err);

    if (rc == 0)
        rc = file_replace(ignored, "*\n", strlen("*\n"), err);
    return rc == 0 && driver->before_build ? driver->before_build(tree, folder, variables, err)
                                           : rc;
}

/* The launcher ends all that a build has started, also when benchvet is killed. */
static int run_build(void *context, const char *command, const char *tree,
                     const struct file_watch *watch, struct error *err)
{
    const struct builder *builder = context;
    const char *words[] = {"/bin/sh", "-c", command};
    AUTO(pairs) struct pairs variables = {0};
    AUTO(strlist) struct strlist environment = {0};
    SCOPED(launcher) launcher = NULL;
    const struct launch launch = {.path = words[0],
                                  .directory = tree,
                                  .arguments = &(struct strlist){(char **)words, ARRAY_LEN(words)},
                                  .environment = &environment,
                                  .streams = {.merged = true, .lasting = true},
                                  .watch = watch};

    pairs_extend(&variables, &builder->variables);
    pairs_set(&variables, "PWD", tree);
    if (builder->builds->revisions.count)
        environment_confine(builder->builds->repository.top, tree, &variables);
    interrupt_catch();

    const struct driver *driver = builder->builds->driver;
    AUTO_FREE char *folder = path_from(tree, DRIVE_BUILD_FOLDER);
    int rc = driver ? open_for_driver(driver, tree, folder, &variables, err) : 0;
    process_environment(&variables, &environment);
    if (rc == 0)
        rc = launcher_start(NULL, false, &launcher, err);
    if (rc == 0)
        rc = launcher_begin(launcher, &launch, err);
    if (rc == 0)
        rc = follow(builder, launcher, err);
    return rc == 0 && driver && driver->after_build ? driver->after_build(folder, err) : rc;
}

/* Takes the lock at the first build, so that nobody waits for it while all is cached. */
static int begin_build(struct builder *builder, const char *label, struct error *err)
{
    const struct observer *observer = builder->observer;

    if (builder->lock_options && !builder->lock) {
        const int rc = lock_take(builder->lock_options, true, observer->notice, observer->context,
                                 &builder->lock, err);

        if (rc < 0)
            return rc;
        lock_environment(builder->lock, &builder->variables);
    }
    text_set(&builder->label, label);
    show(builder, 0, NULL);
    return 0;
}

static int make_revision(struct build *build, struct builder *builder, struct error *err)
{
    const struct revision *revision = build->revision;
    AUTO(strbuf) struct strbuf label = {0};
    AUTO_FREE char *why = NULL;

    if (build_is_ready(build, &why))
        return 0;
    strbuf_printf(&label, "%s %s", build->command ? "building" : "checking out",
                  text_equal(revision->name, REVISION_WORKING_TREE) ? "the working tree"
                                                                    : revision->name);
    if (!revision->edits && !text_starts(revision->commit, revision->name))
        strbuf_printf(&label, " (%.*s)", COMMIT_SHORT, revision->commit);
    if (why)
        strbuf_printf(&label, " again, as %s", why);

    const int rc = begin_build(builder, label.data, err);
    return rc < 0
               ? rc
               : build_make(build, &(struct build_runner){builder, keep_waiting, run_build}, err);
}

static int make_in_place(const char *written, struct builder *builder, struct error *err)
{
    const struct builds *builds = builder->builds;
    AUTO_FREE char *command =
        places_fill(&(struct places){builds->top, builds->here}, written, true);
    int rc = begin_build(builder, "building", err);

    if (rc == 0 && (rc = run_build(builder, command, builds->top, NULL, err)) < 0)
        error_prefix(err, "the build failed");
    return rc;
}

static int check_directory(const struct variant *variant, struct error *err)
{
    AUTO_FREE char *inside = variant->directory ? xasprintf("%s/.", variant->directory) : NULL;

    if (!inside || access(inside, X_OK) == 0)
        return 0;
    return error_set(err, -BUILD_FAILED, "`%s` cannot run in %s: %s%s", variant->name,
                     variant->directory, strerror(errno),
                     variant->commit
                         ? "; start from a folder that every revision has, or give --directory"
                         : "");
}

int builds_make(const struct builds *builds, const struct spec *spec, const struct plan *plan,
                const struct observer *observer, char **out_broken, struct error *err)
{
    AUTO(builder)
    struct builder builder = {.builds = builds, .observer = observer, .lock_options = &spec->lock};
    const char *name = NULL;
    int rc = spec->build && !builds->revisions.count && !spec->built
                 ? make_in_place(spec->build, &builder, err)
                 : 0;

    /* The last is the newest work, and the likeliest to fail. */
    for (size_t i = builds->revisions.count; rc == 0 && i-- > 0;) {
        name = builds->names.items[i];
        rc = make_revision(builds->items[i], &builder, err);
    }
    for (size_t i = 0; rc == 0 && i < plan->count; i++) {
        name = variant_value(plan->commands[i].variant, AXIS_REVISION);
        rc = check_directory(plan->commands[i].variant, err);
    }
    if (rc == BUILD_FAILED)
        *out_broken = xstrdup(name);
    return rc;
}

int builds_begin_use(const struct builds *builds, const struct observer *observer,
                     const struct pairs *variables, struct error *err)
{
    AUTO(builder) struct builder builder = {.builds = builds, .observer = observer};
    int rc = 0;

    pairs_extend(&builder.variables, variables);
    for (size_t i = 0; rc == 0 && i < builds->revisions.count; i++)
        if (!build_begin_use(builds->items[i]) &&
            (rc = make_revision(builds->items[i], &builder, err)) == 0)
            build_begin_use(builds->items[i]);
    return rc;
}

void builds_end_use(const struct builds *builds)
{
    for (size_t i = 0; i < builds->revisions.count; i++)
        cache_unclaim(builds->items[i]->entry);
}

const struct build *builds_of(const struct builds *builds, const struct variant *variant)
{
    return builds->items[revision_of(builds, variant)];
}

char *builds_explain(const struct builds *builds, const struct command *command,
                     const char *failure)
{
    AUTO_FREE char *tool =
        command->variant->commit
            ? environment_find_installed(builds->repository.top, command->places.tree,
                                         command->variant->directory, failure)
            : NULL;
    const char *rest = tool ? path_within(tool, builds->here) : NULL;
    const int line = (int)strcspn(failure, "\n");

    return tool
               ? xasprintf("%.*s; a checkout has no ignored files, so write %s%s for yours, or "
                           "install one in each with --build%s",
                           line, failure, rest ? "{here}/" : "", rest ? rest : tool, failure + line)
               : NULL;
}
