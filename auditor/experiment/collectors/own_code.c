/*
 * --revisions: each checkout starts as its build left it, and each command's first execution is
 * watched, to see that it runs its own revision's code. Two sides have the same code while neither
 * can tell their checkouts apart.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/differences.h"
#include "auditor/revisions/environment.h"
#include "auditor/revisions/git.h"
#include "auditor/revisions/provenance.h"
#include "auditor/rules/rule.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"

struct watched {
    bool done;
    bool whole; /* all that was used of its checkout is known */
    char *gap;  /* why it may have run foreign code unseen, to follow "as"; else NULL */
    struct provenance provenance;
    struct file_watch *checkout; /* for what hooks, daemons and containers open there */

    /* Of a candidate, with its base. */
    bool identical;                 /* the files that they have used so far are equal */
    const char *visible;            /* a difference that they may have seen without opening it */
    struct file_watch *differences; /* on the unequal files; benchvet's own uses are skipped */
};

struct own_code {
    struct watched *commands; /* one a variant */
    size_t count;
    struct strset tracked;
    struct strlist trees;
    struct pairs written;
    struct strset outputs;    /* the files that the commands so far have written */
    struct command *present;  /* the one that is being watched */
    struct file_watch *watch; /* of that */
    int64_t began_ns;
};

static bool wanted(const struct spec *spec)
{
    return spec->plan.revisions.count > 0;
}

static void close_own_code(void *state)
{
    struct own_code *own = state;

    for (size_t i = 0; i < own->count; i++) {
        free(own->commands[i].gap);
        provenance_clear(&own->commands[i].provenance);
        file_watch_free(own->commands[i].checkout);
        file_watch_free(own->commands[i].differences);
    }
    free(own->commands);
    strset_clear(&own->tracked);
    strlist_clear(&own->trees);
    pairs_clear(&own->written);
    strset_clear(&own->outputs);
}

static bool has_hook_before(const struct command *command)
{
    return command->hooks[HOOK_SETUP] || command->hooks[HOOK_PREPARE];
}

/* `files` are those of `top`. */
static void watch_folders(struct file_watch *watch, const char *top, const struct inventory *files)
{
    file_watch_add(watch, top);
    for (const struct item *item = files->items; item < files->items + files->count; item++) {
        AUTO_FREE char *path = path_from(top, item->path);

        if (S_ISDIR(item->stamp.mode) && !path_within(item->path, ".git"))
            file_watch_add(watch, path);
    }
}

static struct file_watch *watch_checkout(const struct build *build)
{
    struct file_watch *watch = file_watch_new();

    watch_folders(watch, build->tree, &build->files);
    return watch;
}

/* The folder itself, and the packages in it that have one of those names. */
static void watch_installed(struct file_watch *watch, const char *folder,
                            const struct strset *names)
{
    AUTO(strlist) struct strlist packages = {0};

    file_watch_add(watch, folder);
    folder_list(folder, &packages, NULL);
    for (size_t i = 0; i < packages.count; i++) {
        AUTO_FREE char *package = path_from(folder, packages.items[i]);
        AUTO(inventory) struct inventory files = {0};

        if (!strset_find(names, packages.items[i], NULL))
            continue;
        inventory_add_folder(&files, package, ITEM_INPUT);
        watch_folders(watch, package, &files);
    }
}

/* Foreign code is mostly beside the tracked files, or installed under their folders' names. */
static void watch_elsewhere(const struct own_code *own, const struct command *command)
{
    AUTO(strlist) struct strlist folders = {0}, installed = {0};
    AUTO(strset) struct strset names = {0};

    for (size_t i = 0; i < own->tracked.list.count; i++) {
        AUTO_FREE char *path = path_from(own->trees.items[0], own->tracked.list.items[i]);
        char *folder = path_folder(path);

        strlist_add_owned(&folders, folder);
        strlist_add_owned(&folders, path_from(folder, "__pycache__"));
    }
    strlist_sort_unique(&folders);
    for (size_t i = 0; i < folders.count; i++) {
        file_watch_add(own->watch, folders.items[i]);
        strset_add(&names, path_name(folders.items[i]));
    }
    environment_code_folders(command_measured(command)->path, &command->given_variables,
                             &installed);
    for (size_t i = 0; i < installed.count; i++)
        watch_installed(own->watch, installed.items[i], &names);
}

static int begin(void *state, struct experiment *experiment, struct error *err)
{
    struct own_code *own = state;
    const struct builds *builds = experiment->builds;
    AUTO(strlist) struct strlist tracked = {0};
    int rc = builds_begin_use(builds, experiment->observer, &experiment->variables, err);

    if (rc == 0)
        rc = git_list(GIT_IN(builds->repository.top),
                      GIT_WORDS("ls-files", "-z", "--recurse-submodules"), &tracked, err);
    for (size_t i = 0; i < tracked.count; i++)
        strset_add(&own->tracked, tracked.items[i]);
    own->count = experiment->plan.count;
    own->commands = xcalloc(own->count, sizeof *own->commands);
    strlist_add(&own->trees, builds->repository.top);
    for (size_t i = 0; i < builds->revisions.count; i++)
        strlist_add(&own->trees, builds->items[i]->tree);
    for (size_t i = 0; i < own->count; i++) {
        const struct command *command = &experiment->plan.commands[i];

        if (has_hook_before(command))
            own->commands[i].checkout = watch_checkout(builds_of(builds, command->variant));
    }
    own->began_ns = stamp_now_ns();
    return rc;
}

/* Where the launcher could not watch it, its folders are watched, which costs it no time. */
static int enter(void *state, struct experiment *experiment, struct command *command,
                 struct error *err)
{
    struct own_code *own = state;
    struct watched *watched = &own->commands[command->variant->position];
    const struct build *build = builds_of(experiment->builds, command->variant);

    (void)err;
    if (watched->done)
        return 0;
    own->present = command;
    own->watch = watched->gap ? watch_checkout(build) : file_watch_new();
    if (!watched->checkout)
        watched->checkout = watch_checkout(build);
    if (watched->gap) {
        watch_elsewhere(own, command);
    } else {
        command->watch = own->watch;
        command->trial = TRIAL_OPEN;
    }
    return 0;
}

/* It is said again at the end, for the benchmarks that a harness has reported since. */
static void withhold_verdict(struct run *run, const struct variant *variant,
                             const struct provenance *found)
{
    for (size_t i = 0; found->foreign && i < run->benchmark_count; i++) {
        if (run->benchmarks[i]->variant != variant)
            continue;
        free(run->benchmarks[i]->obstacle);
        run->benchmarks[i]->obstacle = xasprintf("%s; %s", found->foreign, found->remedy);
    }
}

/* All that the user wrote, in which files may be named. */
static char *text_of(const struct command *command)
{
    AUTO(strlist) struct strlist variables = {0};

    pairs_list(&command->given_variables, &variables);

    AUTO_FREE char *assignments = strlist_shell_line(&variables);
    return xasprintf("%s\n%s\n%s", command->variant->command,
                     command->server ? command->server_text : "", assignments);
}

static bool says(const struct command *command, const char *mark)
{
    return strstr(command->variant->command, mark) ||
           (command->server && strstr(command->server_text, mark));
}

/* A hook may have started a server from the checkout, or a container may have been given it. */
static void judge_idle(const struct command *command, struct watched *watched)
{
    if ((!watched->whole && has_hook_before(command)) || watched->provenance.own.list.count ||
        says(command, "{tree}")) {
        watched->whole = false;
        text_set(&watched->gap, "it opened no file of its checkout itself");
    } else if (!says(command, "{here}")) {
        watched->provenance.foreign =
            xasprintf("ran %s and used no file of its checkout", command_measured(command)->path);
        watched->provenance.remedy = xstrdup("give the program's path from the checkout, such as "
                                             "build/app, and make it with --build");
    }
}

/* Whether it used nothing but files that `other` has too. */
static bool has_only_shared(const struct watched *side, const struct build *build,
                            const struct build *other)
{
    const struct strlist *files = &side->provenance.own.list;
    bool shared = side->whole && !side->provenance.foreign && !side->provenance.uses_product;

    for (size_t i = 0; shared && i < files->count; i++)
        shared = builds_have_alike(build, other, files->items[i]);
    return shared;
}

/*
 * As soon as both sides have been watched, so that a gate need not measure for long. Watching the
 * files that differ costs an execution nothing unless it opens one.
 */
static void mark_identical(const struct own_code *own, const struct experiment *experiment,
                           const struct command *latest)
{
    const char *directory = experiment->spec->directory;
    const bool own_folders = directory && strstr(directory, "{" AXIS_REVISION "}");

    for (size_t i = 0; i < own->count; i++) {
        struct command *candidate = &experiment->plan.commands[i];
        const struct command *base = plan_base_revision(&experiment->plan, candidate);
        const struct watched *before = &own->commands[base->variant->position];
        struct watched *after = &own->commands[i];
        const struct build *old = builds_of(experiment->builds, base->variant);
        const struct build *new = builds_of(experiment->builds, candidate->variant);
        const bool one_tree = text_equal(old->tree, new->tree);

        if (base == candidate || (latest != base && latest != candidate))
            continue;
        after->identical =
            one_tree || (has_only_shared(before, old, new) && has_only_shared(after, new, old));
        if (!after->identical || own_folders ||
            (after->visible = builds_visible_difference(old, new)))
            continue;
        if (!one_tree) {
            candidate->differences = after->differences = file_watch_new();
            builds_watch_differences(old, new, after->differences);
        }
        text_set(&candidate->variant->same_code_as, base->variant->name);
    }
}

/* Such as one that is packed or weighed. A library is always just read. */
static bool only_read_program(const struct file_watch *watch, const struct build *build,
                              const char *name)
{
    AUTO_FREE char *path = path_from(build->tree, name);
    SCOPED(binary) binary = NULL;

    if (binary_open(path, &binary, NULL) < 0 || binary_is_library(binary))
        return false;
    for (size_t i = 0; i < watch->count; i++)
        if (watch->uses[i].kind == WATCH_EXECUTE && text_equal(watch->uses[i].real, path))
            return false;
    return true;
}

static void find_contention(struct own_code *own, const struct file_watch *watch, const char *gap,
                            char **out)
{
    if (gap && !*out)
        *out = xstrdup("their files could not be watched");
    for (size_t i = 0; i < watch->written.list.count; i++) {
        const char *path = watch->written.list.items[i];
        const size_t known = own->outputs.list.count;
        /* Not a device, nor the folder of a file without a name. It may be gone again. */
        const bool is_file = S_ISREG(stamp_of(path).mode) || !stamp_of(path).mode;

        if (strset_add(&own->outputs, path) < known && is_file && !path_within(path, "/proc") &&
            !path_within(path, "/dev/fd") && !text_starts(path, "/dev/std") && !*out)
            *out = xasprintf("they both write %s", path);
    }
}

static void leave(void *state, struct experiment *experiment)
{
    struct own_code *own = state;
    struct command *command = TAKE(own->present);

    if (!command)
        return;

    const struct build *build = builds_of(experiment->builds, command->variant);
    struct watched *watched = &own->commands[command->variant->position];
    struct provenance *found = &watched->provenance;
    SCOPED(file_watch) watch = TAKE(own->watch);
    AUTO_FREE char *text = text_of(command);

    command->watch = NULL;
    file_watch_read(watch);
    if (watch->refused) {
        watched->gap = xasprintf("%s, so only its checkout, your working tree and the usual places "
                                 "of installed code were watched",
                                 watch->gap);
        return;
    }

    SCOPED(file_watch) checkout = TAKE(watched->checkout);
    const char *gap =
        command->trial == TRIAL_FAILED ? "it failed while it was watched" : watch->gap;
    file_watch_read(checkout);
    if (gap)
        text_set(&watched->gap, gap);
    watched->done = true;
    find_contention(own, watch, watched->gap, &experiment->contention);
    watched->whole = !gap && !checkout->gap;
    provenance_find(&(struct side){build, watch, text, &own->tracked, &own->trees, &own->written,
                                   own->began_ns},
                    found);

    for (size_t i = 0; i < found->own.list.count; i++)
        if (gap || !only_read_program(watch, build, found->own.list.items[i]))
            strlist_add(&command->own_files, found->own.list.items[i]);

    const bool idle = !gap && !found->foreign && !found->own.list.count && !found->uses_product;
    provenance_add_own(build, checkout, &found->own);
    if (idle && (experiment->builds->revisions.count > 1 || experiment->spec->baseline) &&
        !command->benchmark->failed && !interrupt_signal())
        judge_idle(command, watched);
    withhold_verdict(experiment->run, command->variant, found);
    mark_identical(own, experiment, command);
    for (size_t i = 0; i < own->count; i++)
        file_watch_skip(own->commands[i].differences);
}

/* A later execution or hook may open a file that the first did not. */
static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    const struct own_code *own = state;

    (void)ended, (void)err;
    for (size_t i = 0; i < own->count; i++) {
        struct watched *watched = &own->commands[i];
        struct command *command = &experiment->plan.commands[i];

        if (!watched->differences)
            continue;
        file_watch_read(watched->differences);
        if (watched->differences->count || watched->differences->gap) {
            watched->identical = false;
            text_set(&command->variant->same_code_as, NULL);
            file_watch_free(TAKE(watched->differences));
            command->differences = NULL;
        }
    }
    return 0;
}

static void report_identity(const struct own_code *own, const struct experiment *experiment,
                            const struct command *candidate)
{
    const struct command *base = plan_base_revision(&experiment->plan, candidate);
    const struct watched *before = &own->commands[base->variant->position];
    const struct build *old = builds_of(experiment->builds, base->variant);
    const struct build *new = builds_of(experiment->builds, candidate->variant);
    const char *first = old->revision->name, *second = new->revision->name;
    const struct strlist *files = &before->provenance.own.list;
    const struct watched *after = &own->commands[candidate->variant->position];
    struct findings *findings = &experiment->run->findings;
    AUTO(strbuf) struct strbuf more = {0};

    if (!after->identical)
        return;
    if (files->count > 1)
        strbuf_printf(&more, " and %zu more file%s", files->count - 1,
                      text_plural(files->count - 1));
    if (after->visible)
        strbuf_printf(&more, "; the samples decide, as they may notice a change to `%s`",
                      after->visible);
    if (text_equal(old->tree, new->tree))
        rule_report("run.same_program", FINDING_INFO, NULL, findings,
                    "`%s` and `%s` are the same commit, so their programs are identical", first,
                    second);
    else if (!files->count)
        rule_report("run.same_program", FINDING_WARN, candidate->variant->name, findings,
                    "`%s` and `%s` used no file of their checkouts, so they ran identical code",
                    first, second);
    else
        rule_report("run.same_program", FINDING_INFO, NULL, findings,
                    "the code is identical in `%s` and `%s`, shared libraries included: `%s`%s",
                    first, second, files->items[0], strbuf_text(&more));
}

static void conclude(void *state, struct experiment *experiment)
{
    const struct own_code *own = state;
    struct run *run = experiment->run;

    for (size_t i = 0; i < own->count; i++) {
        const struct command *command = &experiment->plan.commands[i];
        const struct watched *watched = &own->commands[i];
        const struct provenance *found = &watched->provenance;
        const char *name = command->variant->name;

        withhold_verdict(run, command->variant, found);
        if (found->foreign)
            text_set(&rule_report("run.foreign_code", FINDING_FAIL, name, &run->findings, "it %s",
                                  found->foreign)
                          ->fix,
                     found->remedy);
        else if (watched->gap && !command->benchmark->failed && !interrupt_signal())
            rule_report("run.foreign_code", FINDING_WARN, name, &run->findings,
                        "it may have run another revision's code unseen, as %s", watched->gap);
        report_identity(own, experiment, command);
    }
    builds_end_use(experiment->builds);
}

const struct collector collector_own_code = {.wanted = wanted,
                                             .state_size = sizeof(struct own_code),
                                             .close = close_own_code,
                                             .begin = begin,
                                             .enter = enter,
                                             .leave = leave,
                                             .collect = collect,
                                             .conclude = conclude,
                                             .takes_together = true};
