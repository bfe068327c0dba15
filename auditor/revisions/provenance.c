#include "auditor/revisions/provenance.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "auditor/revisions/outside.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"

/* Where other people's programs are installed, within the system and within a working tree. */
#define SYSTEM_PROGRAMS "?(/usr)/?(s)bin/*"
#define PACKAGE_FOLDERS "?(*/)@(.*|node_modules|site-packages|vendor|*env|*conda*)/*"

struct search {
    const struct side *side;
    const char *top;
    char *tree, *cache;       /* without links */
    struct strlist asked;     /* what the command names as {here}/PATH */
    struct strlist mentioned; /* what it names in the working tree in other ways */
    struct strset tracked;
    struct strset tracked_names;
    struct pairs made; /* the programs and libraries of its build, by their plain names */
    struct provenance *found;
};

static void search_clear(struct search *search)
{
    free(search->tree);
    free(search->cache);
    strlist_clear(&search->asked);
    strlist_clear(&search->mentioned);
    strset_clear(&search->tracked);
    strset_clear(&search->tracked_names);
    pairs_clear(&search->made);
}

static void add_named(const char *text, const char *mark, const char *folder, struct strlist *out)
{
    AUTO(strlist) struct strlist paths = {0};

    places_named(text, mark, folder, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        char *real = realpath(paths.items[i], NULL);

        if (real)
            strlist_add_owned(out, real);
    }
}

static bool is_among(const char *path, const struct strlist *named)
{
    for (size_t i = 0; i < named->count; i++)
        if (path_within(path, named->items[i]))
            return true;
    return false;
}

/* Without a library's version. */
static char *plain_name(const char *path)
{
    const char *name = path_name(path), *version = strstr(name, ".so.");

    return xstrndup(name, version ? (size_t)(version - name) + strlen(".so") : strlen(name));
}

/* Python opens DIR/__pycache__/NAME.TAG.pyc, and only looks at the date of DIR/NAME.py. */
static char *source_of(const char *path)
{
    const char *name = path_name(path);
    AUTO_FREE char *cache = path_folder(path);
    AUTO_FREE char *folder = path_folder(cache);

    return text_ends(cache, "/__pycache__") && text_ends(name, ".pyc")
               ? xasprintf("%s/%.*s.py", folder, (int)strcspn(name, "."), name)
               : xstrdup(path);
}

static bool differs_from_own(const struct search *search, const char *path, const char *relative)
{
    AUTO_FREE char *own = path_from(search->tree, relative);

    return !binary_files_alike(path, own, "", "");
}

/* Takes both texts. */
static void blame(const struct search *search, char *foreign, char *remedy)
{
    AUTO_FREE char *unused_foreign = search->found->foreign ? foreign : NULL;
    AUTO_FREE char *unused_remedy = search->found->foreign ? remedy : NULL;

    if (search->found->foreign)
        return;
    search->found->foreign = foreign;
    search->found->remedy = remedy;
}

/* How to have the checkout's file `relative` found. */
static char *remedy_for(const struct search *search, const char *relative)
{
    AUTO_FREE char *folder = path_from(search->top, relative);

    if (fnmatch("*.@(?([cm])[jt]s|node)", relative, FNM_EXTMATCH) == 0)
        return xstrdup("install its packages in each checkout, as with `--build 'npm ci'`");
    if (fnmatch("*.@(py|cpython-*.so|abi3.so)", relative, FNM_EXTMATCH) != 0)
        return xasprintf("have it use {tree}/%s", relative);
    do
        *strrchr(folder, '/') = '\0';
    while (!text_equal(folder, search->top) && stamp_in(folder, "__init__.py").mode);
    return xasprintf("add `--env PYTHONPATH={tree}%s`", folder + strlen(search->top));
}

/*
 * Where the cache lies within the working tree, tools that walk up from their folder to find a
 * project's settings also read those of the working tree.
 */
static bool is_above_checkout(const struct search *search, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);

    return path_within(search->tree, folder);
}

/* `who` read the file `path` of the working tree. */
static void check_working_file(const struct search *search, const char *who, const char *path)
{
    const char *relative = path_within(path, search->top);

    if ((strset_find(&search->tracked, relative, NULL) || stamp_in(search->tree, relative).mode) &&
        differs_from_own(search, path, relative)) {
        AUTO_FREE char *remedy = remedy_for(search, relative);

        blame(search, xasprintf("%s %s, which is different at its revision", who, path),
              xasprintf("%s, or name the file by {here} if all revisions are to share it", remedy));
    }
}

/* Such as the project's own package, installed from the working tree. */
static void check_copy(const struct search *search, const char *path)
{
    const struct strlist *tracked = search->side->tracked;
    const int64_t bytes = stamp_of(path).bytes;

    if (!bytes || !strset_find(&search->tracked_names, path_name(path), NULL))
        return;
    for (size_t i = 0; i < tracked->count; i++) {
        const char *relative = tracked->items[i];

        if (!text_equal(path_name(relative), path_name(path)) ||
            strset_find(&search->found->own, relative, NULL))
            continue;

        AUTO_FREE char *working = path_from(search->top, relative);
        if (!text_equal(working, path) && stamp_in(search->tree, relative).mode &&
            binary_files_alike(path, working, "", "") && differs_from_own(search, path, relative))
            blame(search,
                  xasprintf("used %s, a copy of your %s, which is different at its revision", path,
                            relative),
                  remedy_for(search, relative));
    }
}

/* Gives whether its build made the file, outside the checkout. */
static bool check_product(const struct search *search, const char *path)
{
    const struct item *item = inventory_find(&search->side->build->outside, path);
    struct stat status;

    if (!item || item->role != ITEM_PRODUCT || stat(path, &status) < 0)
        return false;
    if (outside_has_changed(item) &&
        status.st_ctim.tv_sec * NS_PER_S + status.st_ctim.tv_nsec < search->side->began_ns)
        blame(search, xasprintf("used %s, which its build made and another has overwritten", path),
              xstrdup("have --build write only into its checkout, {tree}, and run it from there"));
    search->found->uses_product = true;
    return true;
}

/* Beside a program of its own, a tool of the system or one named by {here} is just a tool. */
static void check_program(const struct search *search, const struct file_use *use)
{
    AUTO_FREE char *name = plain_name(use->path);
    const char *made = pairs_get(&search->made, name);
    const char *relative = path_within(use->real, search->top);
    const bool asked = is_among(use->real, &search->asked);
    SCOPED(binary) binary = NULL;

    if (made && !(search->found->ran_own_build &&
                  (asked || fnmatch(SYSTEM_PROGRAMS, use->real, FNM_EXTMATCH) == 0)))
        blame(search, xasprintf("ran %s in place of the %s that its build made", use->path, made),
              remedy_for(search, made));
    else if (!search->side->build->command && relative && !asked &&
             !strset_find(&search->tracked, relative, NULL) &&
             fnmatch(PACKAGE_FOLDERS, relative, FNM_EXTMATCH) != 0 &&
             binary_open(use->real, &binary, NULL) == 0)
        blame(search, xasprintf("ran %s, which was not built from its revision", use->real),
              xstrdup("make it with --build and give its path from the checkout, or name it by "
                      "{here} if all revisions are to share it"));
}

/* `after_own`: it has used a file of its checkout before, so what it merely mentions is data. */
static void check_use(const struct search *search, const struct file_use *use, bool after_own)
{
    AUTO_FREE char *path = source_of(use->real);
    const char *cached = path_within(path, search->cache);
    const char *relative = path_within(path, search->top);

    if (cached && fnmatch("*/" CACHE_TREE, cached, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
        blame(search, xasprintf("used %s, which is of another revision's checkout", path),
              xstrdup("have --build install and link nothing outside its checkout, {tree}"));
    if (cached || check_product(search, path))
        return;
    if (use->runs)
        check_program(search, use);
    if (is_among(path, &search->asked) || (after_own && is_among(path, &search->mentioned)))
        return;
    if (relative &&
        !(is_above_checkout(search, path) && strset_find(&search->found->own, relative, NULL)))
        check_working_file(search, "used", path);
    check_copy(search, path);
}

/* Its path within the checkout, if the use counts as one of the side's own files. */
static const char *own_path(const struct search *search, const struct file_use *use)
{
    const char *relative = use->exists ? path_within(use->real, search->tree) : NULL;

    if (!relative || strstr(use->real, "/.git/") || use->kind == WATCH_CREATE)
        return NULL;
    return inventory_find(&search->side->build->files, relative) ||
                   !strset_find(&search->side->watch->written, use->real, NULL)
               ? relative
               : NULL;
}

/* A program that it has run from its checkout is not one that it lacks. */
static void find_own(struct search *search)
{
    const struct file_watch *watch = search->side->watch;
    const struct inventory *files = &search->side->build->files;
    AUTO(strset) struct strset ran = {0};

    for (const struct file_use *use = watch->uses; use < watch->uses + watch->count; use++) {
        if (!own_path(search, use))
            continue;

        const struct item *item = inventory_find(files, own_path(search, use));
        AUTO_FREE char *source = source_of(use->real);
        AUTO_FREE char *name = plain_name(use->real);
        strset_add(&search->found->own, path_within(source, search->tree));
        strset_add(&ran, name);
        search->found->ran_own_build |= use->runs && item && item->role == ITEM_BUILT;
    }
    for (const struct item *item = files->items; item < files->items + files->count; item++) {
        AUTO_FREE char *name = plain_name(item->path);

        if (item->role == ITEM_BUILT && file_runs(item->path, item->stamp.mode) &&
            !strset_find(&ran, name, NULL) &&
            (fnmatch(PACKAGE_FOLDERS, item->path, FNM_EXTMATCH) != 0 || text_ends(name, ".so")))
            pairs_set(&search->made, name, item->path);
    }
}

/* A build may take its sources from the working tree too, as through a linked node_modules. */
static void check_build(const struct search *search)
{
    const struct build *build = search->side->build;
    AUTO(strlist) struct strlist asked = {0};

    add_named(build->command ? build->command : "", "{here}/", build->here, &asked);
    for (size_t i = 0; i < build->outside.count; i++) {
        const struct item *item = &build->outside.items[i];
        AUTO_FREE char *real = item->role == ITEM_INPUT && S_ISREG(item->stamp.mode)
                                   ? realpath(item->path, NULL)
                                   : NULL;
        AUTO_FREE char *path = real ? source_of(real) : NULL;

        if (path && path_within(path, search->top) && !is_among(path, &asked) &&
            !is_above_checkout(search, path))
            check_working_file(search, "was built from", path);
    }
}

void provenance_find(const struct side *side, struct provenance *out)
{
    const struct file_watch *watch = side->watch;
    const struct build *build = side->build;
    char *tree = realpath(build->tree, NULL);
    AUTO(search)
    struct search search = {.side = side,
                            .top = build->repository->top,
                            .tree = tree ? tree : xstrdup(build->tree),
                            .cache = cache_real_folder(),
                            .found = out};
    bool after_own = false;

    add_named(side->text, "{here}/", build->here, &search.asked);
    add_named(side->text, "{here}", build->here, &search.mentioned);
    add_named(side->text, search.top, search.top, &search.mentioned);
    for (size_t i = 0; i < side->tracked->count; i++) {
        strset_add(&search.tracked, side->tracked->items[i]);
        strset_add(&search.tracked_names, path_name(side->tracked->items[i]));
    }
    find_own(&search);
    for (const struct file_use *use = watch->uses;
         use < watch->uses + watch->count && !out->foreign; use++) {
        after_own |= own_path(&search, use) != NULL;
        if (use->exists && use->kind != WATCH_READ_BY_GIT && !path_within(use->real, search.tree) &&
            !strstr(use->real, "/.git/") && !strset_find(&watch->written, use->real, NULL))
            check_use(&search, use, after_own);
    }
    check_build(&search);
}

void provenance_clear(struct provenance *provenance)
{
    strset_clear(&provenance->own);
    free(provenance->foreign);
    free(provenance->remedy);
    *provenance = (struct provenance){0};
}

bool builds_have_alike(const struct build *one, const struct build *other, const char *path)
{
    AUTO_FREE char *first = path_from(one->tree, path);
    AUTO_FREE char *second = path_from(other->tree, path);

    return binary_files_alike(first, second, path_name(one->entry->folder),
                              path_name(other->entry->folder));
}
