#include "auditor/revisions/provenance.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "auditor/revisions/outside.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"

/* Where other people's programs are installed, within the system and within a tree. */
#define SYSTEM_PROGRAMS "?(/usr)/?(s)bin/*"
#define PACKAGE_FOLDERS \
    "?(*/)@(.!(libs|build|*/*)|node_modules|site-packages|vendor|*env|*conda*)/*"

/* What interpreters load. Only the rules that go beyond tracked files need to tell it from data. */
#define JAVASCRIPT "*.@(?([cm])[jt]s|node)"
#define PYTHON "*.@(py|cpython-*.so|abi3.so)"
#define MODULES "@(" JAVASCRIPT "|" PYTHON "|*.@(rb|pm|lua|php|class|jar|wasm))"

#define SHARE_REMEDY "or name it by {here} if all revisions are to share it"

enum {
    COMPARED_MAX_BYTES = 1 << 20, /* by lines */
};

struct search {
    const struct side *side;
    const char *top, *tree;
    char *cache;
    struct strlist asked;       /* what the command names as {here}/PATH */
    struct strlist build_asked; /* what the build does */
    struct strlist mentioned;   /* what the command names in the working tree in other ways */
    struct pairs made;          /* the unused programs and libraries of its build, by plain names */
    bool ran_own_build;         /* it used one of the others */
    struct strset unnamed;      /* the files outside that it used, and that nobody asked for */
    struct provenance *found;
};

static void search_clear(struct search *search)
{
    free(search->cache);
    strlist_clear(&search->asked);
    strlist_clear(&search->build_asked);
    strlist_clear(&search->mentioned);
    pairs_clear(&search->made);
    strset_clear(&search->unnamed);
}

static void add_named(const char *text, const char *mark, const char *folder, struct strlist *out)
{
    AUTO(strlist) struct strlist paths = {0};

    places_named(text, mark, folder, &paths);
    for (size_t i = 0; i < paths.count; i++)
        strlist_add_owned(out, path_resolved(paths.items[i]));
}

static bool is_among(const char *path, const struct strlist *named)
{
    for (size_t i = 0; i < named->count; i++)
        if (path_within(path, named->items[i]))
            return true;
    return false;
}

static bool is_beside(const char *path, const struct strlist *named)
{
    AUTO_FREE char *folder = path_folder(path);

    for (size_t i = 0; i < named->count; i++)
        if (text_equal(path_within(named->items[i], folder), path_name(named->items[i])))
            return true;
    return false;
}

/* Without a library's version. */
static char *plain_name(const char *path)
{
    const char *name = path_name(path), *version = strstr(name, ".so.");

    return xstrndup(name, version ? (size_t)(version - name) + strlen(".so") : strlen(name));
}

static bool differs_from_own(const struct search *search, const char *path, const char *relative)
{
    AUTO_FREE char *own = path_from(search->tree, relative);

    return !binary_files_alike(path, own, "", "");
}

/* Takes both texts. The first that is found is the one that is told. */
static void blame(const struct search *search, char *foreign, char *remedy)
{
    if (search->found->foreign) {
        free(foreign);
        free(remedy);
        return;
    }
    search->found->foreign = foreign;
    search->found->remedy = remedy;
}

/* How to have the checkout's file `relative` found. */
static char *remedy_for(const struct search *search, const char *relative)
{
    AUTO_FREE char *folder = path_from(search->top, relative);

    if (text_matches(relative, JAVASCRIPT))
        return xstrdup("have it use the checkout's own packages, as after `--build 'npm ci'`");
    if (!text_matches(relative, PYTHON))
        return xasprintf("have it use {tree}/%s", relative);
    do
        *strrchr(folder, '/') = '\0';
    while (!text_equal(folder, search->top) && stamp_in(folder, "__init__.py").mode);
    return xasprintf("have it import from the checkout, with `--env PYTHONPATH={tree}%s`",
                     folder + strlen(search->top));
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

    if ((strset_find(search->side->tracked, relative, NULL) ||
         stamp_in(search->tree, relative).mode) &&
        differs_from_own(search, path, relative)) {
        AUTO_FREE char *remedy = remedy_for(search, relative);

        blame(search, xasprintf("%s %s, which is different at its revision", who, path),
              xasprintf("%s, " SHARE_REMEDY, remedy));
    }
}

/* Gives whether its build made the file, outside the checkout. */
static bool check_product(const struct search *search, const char *path)
{
    const struct item *item = inventory_find(&search->side->build->outside, path);

    if (!item || item->role != ITEM_PRODUCT)
        return false;
    if (outside_has_changed(item) && stamp_of(path).date_ns < search->side->began_ns)
        blame(search, xasprintf("used %s, which its build made and another has overwritten", path),
              xstrdup("have --build write only into its checkout, {tree}, and run it from there"));
    search->found->uses_product = true;
    return true;
}

/* Beside a program of its own, a tool of the system or one named by {here} is just a tool. */
static void check_namesake(const struct search *search, const struct file_use *use)
{
    AUTO_FREE char *name = plain_name(use->path);
    const char *made = pairs_get(&search->made, name);

    if (made && differs_from_own(search, use->real, made) &&
        !(search->ran_own_build &&
          (is_among(use->real, &search->asked) || text_matches(use->real, SYSTEM_PROGRAMS))))
        blame(search, xasprintf("ran %s in place of the %s that its build made", use->path, made),
              remedy_for(search, made));
}

/* Whether it is a tool that a script named by {here} spells out, and applies to the checkout. */
static bool is_shared_tool(const struct search *search, const char *path)
{
    for (size_t i = 0; search->found->own.list.count && i < search->asked.count; i++) {
        AUTO(strbuf) struct strbuf script = {0};

        if (is_beside(path, &(struct strlist){&search->asked.items[i], 1}) &&
            file_read(search->asked.items[i], COMPARED_MAX_BYTES, &script, NULL) == 0 &&
            strstr(strbuf_text(&script), path))
            return true;
    }
    return false;
}

/* What the user has built by hand: in the working tree, or installed under the project's name. */
static bool is_built_by_hand(const struct search *search, const char *path, bool runs)
{
    const char *relative = path_within(path, search->top);
    const bool untracked = relative && !strset_find(search->side->tracked, relative, NULL) &&
                           !text_matches(relative, PACKAGE_FOLDERS) &&
                           !stamp_in(search->tree, relative).mode &&
                           !is_among(path, &search->build_asked);
    const bool installed = !relative && text_like(path_name(path), path_name(search->top)) &&
                           !text_matches(path, SYSTEM_PROGRAMS);
    SCOPED(binary) binary = NULL;

    if (text_matches(path, MODULES))
        return untracked && !is_beside(path, &search->asked);
    return runs && !search->side->build->command && (untracked || installed) &&
           binary_open(path, &binary, NULL) == 0 && !is_shared_tool(search, path);
}

/* `after_own`: it has used a file of its checkout before, so what it merely mentions is data. */
static void check_use(struct search *search, const struct file_use *use, bool after_own)
{
    AUTO_FREE char *path = file_source(use->real);
    const char *cached = path_within(path, search->cache);
    const char *writer = pairs_get(search->side->written, path);
    const char *relative = path_within(path, search->top);

    search->found->uses_product |= path_within(path, search->side->build->entry->folder) != NULL;
    if (cached && fnmatch("*/" CACHE_TREE, cached, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
        blame(search, xasprintf("used %s, which is of another revision's checkout", path),
              xstrdup("have --build install and link nothing outside its checkout, {tree}"));
    if (!cached && use->kind == WATCH_EXECUTE && writer && !text_equal(writer, search->tree))
        blame(search, xasprintf("ran %s, which another revision's command has made", path),
              xstrdup("make it with --build, within the checkout, {tree}"));
    if (cached || check_product(search, path))
        return;
    if (use->runs)
        check_namesake(search, use);
    if (is_among(path, &search->asked) ||
        (after_own && use->kind != WATCH_EXECUTE && is_among(path, &search->mentioned)))
        return;
    if (is_built_by_hand(search, path, use->runs)) {
        AUTO_FREE char *remedy =
            relative ? remedy_for(search, relative) : xstrdup("run it from the checkout");

        blame(search, xasprintf("ran %s, which was not built from its revision", path),
              xasprintf("make it with --build and %s, " SHARE_REMEDY, remedy));
    }
    if (!relative || text_matches(relative, PACKAGE_FOLDERS))
        strset_add(&search->unnamed, path);
    if (relative &&
        !(is_above_checkout(search, path) && strset_find(&search->found->own, relative, NULL)))
        check_working_file(search, "used", path);
}

/* Whether the files are equal, or most of the text of the longer one is in lines that both have. */
static bool resembles(const char *one, const char *other)
{
    AUTO(strbuf) struct strbuf first = {0}, second = {0};
    AUTO(strset) struct strset lines = {0};
    size_t shared_bytes = 0;

    if (binary_files_alike(one, other, "", ""))
        return stamp_of(one).bytes > 0;
    if (file_read(one, COMPARED_MAX_BYTES, &first, NULL) < 0 ||
        file_read(other, COMPARED_MAX_BYTES, &second, NULL) < 0)
        return false;
    for (char *rest = first.data, *line; (line = strsep(&rest, "\n"));)
        strset_add(&lines, line);
    for (char *rest = second.data, *line; (line = strsep(&rest, "\n"));)
        shared_bytes += strset_find(&lines, line, NULL) ? strlen(line) + 1 : 0;
    return 4 * shared_bytes > 3 * (first.length > second.length ? first.length : second.length);
}

/* `version` is another revision's text of the checkout's file `relative`, which it did not use. */
static void check_copies_of(const struct search *search, const char *relative, const char *version)
{
    for (size_t i = 0; i < search->unnamed.list.count && !search->found->foreign; i++) {
        const char *path = search->unnamed.list.items[i];

        if (text_equal(path_name(path), path_name(relative)) && resembles(path, version) &&
            differs_from_own(search, path, relative))
            blame(search, xasprintf("used %s, a copy of %s from another revision", path, relative),
                  remedy_for(search, relative));
    }
}

/* Such as the project's own package, installed at some time. Only a file that differs matters. */
static void check_copies(const struct search *search)
{
    const struct inventory *files = &search->side->build->files;
    const struct strlist *trees = search->side->trees;
    AUTO(strset) struct strset names = {0};

    for (size_t i = 0; i < search->unnamed.list.count; i++)
        strset_add(&names, path_name(search->unnamed.list.items[i]));
    for (const struct item *item = files->items; item < files->items + files->count; item++) {
        if (!strset_find(&names, path_name(item->path), NULL) ||
            strset_find(&search->found->own, item->path, NULL) ||
            text_matches(item->path, PACKAGE_FOLDERS))
            continue;
        for (size_t i = 0; i < trees->count; i++) {
            AUTO_FREE char *version = path_from(trees->items[i], item->path);

            if (differs_from_own(search, version, item->path))
                check_copies_of(search, item->path, version);
        }
    }
}

/* A build may take its sources from the working tree too, as through a linked node_modules. */
static void check_build(const struct search *search)
{
    const struct inventory *outside = &search->side->build->outside;

    for (const struct item *item = outside->items; item < outside->items + outside->count; item++) {
        /* One without content was not seen to be read. */
        if (item->role != ITEM_INPUT || !S_ISREG(item->stamp.mode) || !*item->content.hex)
            continue;

        AUTO_FREE char *real = path_resolved(item->path);
        AUTO_FREE char *path = file_source(real);
        if (path_within(path, search->top) && !is_among(path, &search->build_asked) &&
            !is_above_checkout(search, path))
            check_working_file(search, "was built from", path);
    }
}

/* Whether it is a file of its checkout, and not just what the command itself wrote there. */
static bool is_own(const struct build *build, const struct file_watch *watch,
                   const struct file_use *use)
{
    const char *relative = use->exists ? path_within(use->real, build->tree) : NULL;

    return relative && !strstr(use->real + strlen(build->tree), "/.git/") &&
           use->kind != WATCH_CREATE &&
           (inventory_find(&build->files, relative) ||
            !strset_find(&watch->written, use->real, NULL));
}

void provenance_add_own(const struct build *build, const struct file_watch *watch,
                        struct strset *out)
{
    for (const struct file_use *use = watch->uses; use < watch->uses + watch->count; use++) {
        AUTO_FREE char *source = is_own(build, watch, use) ? file_source(use->real) : NULL;

        if (source)
            strset_add(out, path_within(source, build->tree));
    }
}

/* A program that it has run from its checkout is not one that it lacks. */
static void find_made(struct search *search)
{
    const struct inventory *files = &search->side->build->files;
    const struct strset *own = &search->found->own;
    AUTO(strset) struct strset ran = {0};

    for (size_t i = 0; i < own->list.count; i++) {
        const struct item *item = inventory_find(files, own->list.items[i]);
        AUTO_FREE char *name = plain_name(own->list.items[i]);

        strset_add(&ran, name);
        search->ran_own_build |=
            item && item->role == ITEM_BUILT && file_runs(item->path, item->stamp.mode);
    }
    for (const struct item *item = files->items; item < files->items + files->count; item++) {
        AUTO_FREE char *name = plain_name(item->path);

        if (item->role == ITEM_BUILT && file_runs(item->path, item->stamp.mode) &&
            !strset_find(&ran, name, NULL) && !text_matches(item->path, PACKAGE_FOLDERS))
            pairs_set(&search->made, name, item->path);
    }
}

void provenance_find(const struct side *side, struct provenance *out)
{
    const struct file_watch *watch = side->watch;
    const struct build *build = side->build;
    AUTO(search)
    struct search search = {.side = side,
                            .top = build->repository->top,
                            .tree = build->tree,
                            .cache = cache_folder(),
                            .found = out};
    bool after_own = false;

    add_named(side->text, "{here}/", build->here, &search.asked);
    add_named(build->command ? build->command : "", "{here}/", build->here, &search.build_asked);
    add_named(side->text, "{here}", build->here, &search.mentioned);
    add_named(side->text, search.top, search.top, &search.mentioned);
    provenance_add_own(build, watch, &out->own);
    find_made(&search);
    for (const struct file_use *use = watch->uses;
         use < watch->uses + watch->count && !out->foreign; use++) {
        after_own |= is_own(build, watch, use);
        if (!use->exists || path_within(use->real, search.tree) || outside_is_stored_by_a_tool(use))
            continue;
        if (!strset_find(&watch->written, use->real, NULL))
            check_use(&search, use, after_own);
        else if (use->runs)
            pairs_set(side->written, use->real, search.tree);
    }
    check_copies(&search);
    check_build(&search);
}

void provenance_clear(struct provenance *provenance)
{
    strset_clear(&provenance->own);
    free(provenance->foreign);
    free(provenance->remedy);
    *provenance = (struct provenance){0};
}
