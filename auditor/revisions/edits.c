#include "auditor/revisions/edits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auditor/revisions/git.h"
#include "auditor/revisions/inventory.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"

#define CONTENT "(uncommitted edits)"

#define UNTRACKED "untracked" /* their inventory, in the entry */

enum {
    INDEX_MAX_BYTES = 1 << 30,
    LARGE_BYTES = 1 << 20,
};

/* Such an untracked file goes around git, which would hash and pack it in every run. */
static bool is_large(struct stamp stamp)
{
    return S_ISREG(stamp.mode) && stamp.bytes >= LARGE_BYTES;
}

/* Links the cache's copy of it, if there is one. The user's file is only ever copied. */
static int fetch_large(const char *top, const struct item *file, const struct cache_items *cached,
                       const char *tree, struct error *err)
{
    AUTO_FREE char *to = path_from(tree, file->path);
    AUTO_FREE char *folder = path_folder(to);
    const int rc = folder_make(folder, 0777, err);

    for (size_t i = 0; rc == 0 && i < cached->count; i++) {
        AUTO_FREE char *from =
            xasprintf("%s/" CACHE_TREE "/%s", cached->items[i].folder, file->path);

        if (stamp_equal(stamp_in(NULL, from), file->stamp) && link(from, to) == 0)
            return 0;
    }
    return rc < 0 ? rc : files_copy(top, &(struct strlist){(char **)&file->path, 1}, tree, err);
}

/* Lists the untracked files, and puts the large ones into the draft. */
static int gather_untracked(const struct repository *repository, const char *draft,
                            struct inventory *out, struct error *err)
{
    AUTO_FREE char *tree = path_from(draft, CACHE_TREE);
    AUTO(strlist) struct strlist paths = {0};
    AUTO(cache_items) struct cache_items cached = {0};
    int rc = git_list(GIT_IN(repository->top),
                      GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"), &paths, err);

    cache_list(&cached);
    for (size_t i = 0; rc == 0 && i < paths.count; i++) {
        struct item file = {.path = paths.items[i],
                            .role = ITEM_CHECKED_OUT,
                            .stamp = stamp_in(repository->top, paths.items[i])};

        if (is_large(file.stamp) &&
            (rc = fetch_large(repository->top, &file, &cached, tree, err)) == 0)
            file.stamp = stamp_in(tree, file.path);
        inventory_add(out, file);
    }
    return rc < 0 ? rc : inventory_save(out, draft, UNTRACKED, err);
}

int edits_complete_checkout(const struct edits *edits, const struct repository *repository,
                            const char *tree, struct error *err)
{
    AUTO(inventory) struct inventory untracked = {0};
    AUTO(cache_items) struct cache_items cached = {0};
    int rc = 0;

    inventory_load(&untracked, edits->entry->folder, UNTRACKED);
    cache_list(&cached);
    for (size_t i = 0; rc == 0 && i < untracked.count; i++) {
        const struct item *file = &untracked.items[i];

        /* With a new date, an old object file that git does not ignore would seem up to date. */
        if (!is_large(file->stamp))
            stamp_date(tree, file->path, file->stamp);
        else if ((rc = fetch_large(repository->top, file, &cached, tree, err)) == 0 &&
                 !stamp_equal(stamp_in(tree, file->path), file->stamp))
            rc = error_set(err, ESTALE,
                           "the build cache no longer has %s as it was; measure the working tree "
                           "anew, as the revision '.'",
                           file->path);
    }
    return rc;
}

/* With its date, by which git knows which files may have changed just after it was written. */
static int copy_index(const char *from, const char *to, struct error *err)
{
    AUTO(strbuf) struct strbuf bytes = {0};
    const struct stamp stamp = stamp_in(NULL, from);
    int rc = file_read(from, INDEX_MAX_BYTES, &bytes, err);

    if (rc == 0 && (rc = file_replace(to, bytes.data, bytes.length, err)) == 0)
        stamp_date(NULL, to, stamp);
    return rc == -ENOENT && !stamp.mode ? 0 : rc;
}

/* Git reads the repository's objects and writes to `objects`, and no id depends on who or when. */
static void redirect(const struct repository *repository, const char *objects, const char *index,
                     struct pairs *out)
{
    AUTO(strbuf) struct strbuf own = {0};

    /* In quotes, since a colon would part two folders. */
    strbuf_add_char(&own, '"');
    for (const char *c = repository->common; *c; c++)
        strbuf_printf(&own, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
    strbuf_add(&own, "/objects\"");
    pairs_set(out, "GIT_ALTERNATE_OBJECT_DIRECTORIES", own.data);
    pairs_set(out, "GIT_OBJECT_DIRECTORY", objects);
    pairs_set(out, "GIT_INDEX_FILE", index);
    pairs_set(out, "GIT_AUTHOR_NAME", "benchvet");
    pairs_set(out, "GIT_AUTHOR_EMAIL", "");
    pairs_set(out, "GIT_AUTHOR_DATE", "@0 +0000");
    pairs_set(out, "GIT_COMMITTER_NAME", "benchvet");
    pairs_set(out, "GIT_COMMITTER_EMAIL", "");
    pairs_set(out, "GIT_COMMITTER_DATE", "@0 +0000");
}

/* A file that is to be skipped and is missing belongs to a sparse checkout, and was not deleted. */
static int look_at_every_file(const struct git_place *place, struct error *err)
{
    AUTO(strlist) struct strlist listing = {0}, overlooked = {0};
    const struct git_place with_paths = {place->folder, place->variables, &overlooked};
    int rc = git_list(place, GIT_WORDS("ls-files", "-z", "-v"), &listing, err);

    /* "TAG PATH", where S is for skip-worktree, and lower case for assume-unchanged. */
    for (size_t i = 0; i < listing.count; i++) {
        const char tag = listing.items[i][0], *path = listing.items[i] + 2;

        if (tag == 'h' || (strchr("Ss", tag) && stamp_in(place->folder, path).mode))
            strlist_add(&overlooked, path);
    }
    if (rc == 0 && overlooked.count)
        rc =
            git_run(&with_paths,
                    GIT_WORDS("update-index", "--no-assume-unchanged", "-z", "--stdin"), NULL, err);
    if (rc == 0 && overlooked.count)
        rc = git_run(&with_paths, GIT_WORDS("update-index", "--no-skip-worktree", "-z", "--stdin"),
                     NULL, err);
    return rc;
}

/*
 * Git refuses to add a nested repository that has no commit. It takes a folder for an ordinary one
 * if the index has a file in it, and adding drops that entry again, as there is no such file.
 */
static int open_up_nested(const struct git_place *place, const char *head, struct error *err)
{
    AUTO(strlist) struct strlist paths = {0};
    int rc =
        git_list(place, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"), &paths, err);
    bool opened = false;

    for (size_t i = 0; rc == 0 && i < paths.count; i++) {
        AUTO_FREE char *folder = path_from(place->folder, paths.items[i]);
        AUTO_FREE char *file = xasprintf("%s.benchvet", paths.items[i]);

        if (!text_ends(folder, "/") ||
            git_run(GIT_IN(folder), GIT_WORDS("rev-parse", "--verify", "HEAD"), NULL, NULL) == 0)
            continue;
        rc = git_run(place, GIT_WORDS("update-index", "--add", "--cacheinfo", "100644", head, file),
                     NULL, err);
        opened = true;
    }
    return rc == 0 && opened ? open_up_nested(place, head, err) : rc;
}

/* The large files are left out, and `out_message` gets what stands for them in the commit. */
static int stage(const struct git_place *place, const struct inventory *untracked,
                 struct strbuf *out_message, struct error *err)
{
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf large = {0};
    const int rc = look_at_every_file(place, err);

    strlist_split(&words, "add --all .", " ");
    for (size_t i = 0; i < untracked->count; i++) {
        const struct item *file = &untracked->items[i];

        if (!is_large(file->stamp))
            continue;
        strlist_add_owned(&words, xasprintf(":(exclude,literal)%s", file->path));
        strbuf_printf(&large, "%o %" PRId64 " %" PRId64 " %s\n", file->stamp.mode,
                      file->stamp.bytes, file->stamp.date_ns, file->path);
    }
    strbuf_printf(out_message, CONTENT "%s",
                  large.data ? digest_bytes(large.data, large.length).hex : "");
    return rc < 0 ? rc : git_run(place, (const char *const *)words.items, NULL, err);
}

static int commit_edits(const struct repository *repository, const char *head, const char *objects,
                        const struct inventory *untracked, char **out, struct error *err);

static int stage_submodule(const struct repository *repository, const struct git_place *place,
                           const struct pair *link, const char *objects, struct error *err)
{
    AUTO(repository) struct repository submodule = {0};
    AUTO_FREE char *commit = NULL;
    int rc = repository_open_submodule(repository, link->key, &submodule, err);

    /* One that git refuses to open, as for its owner, may have edits. */
    if (rc < 0)
        return rc == -ENOENT ? 0 : rc;
    rc = commit_edits(&submodule, link->value, objects, &(struct inventory){0}, &commit, err);
    if (rc < 0 || text_equal(commit, link->value))
        return rc;
    return git_run(place, GIT_WORDS("update-index", "--cacheinfo", "160000", commit, link->key),
                   NULL, err);
}

/* Gives `head` itself if the working tree does not differ from it. */
static int commit_edits(const struct repository *repository, const char *head, const char *objects,
                        const struct inventory *untracked, char **out, struct error *err)
{
    AUTO(strbuf) struct strbuf message = {0};
    AUTO_FREE char *index = xasprintf("%s-index-%" PRIx64, objects, random_entropy());
    AUTO_FREE char *of_head = xasprintf("%s^{tree}", head);
    AUTO_FREE char *tree = NULL;
    AUTO_FREE char *head_tree = NULL;
    AUTO(pairs) struct pairs variables = {0};
    AUTO(pairs) struct pairs links = {0};
    const struct git_place place = {.folder = repository->top, .variables = &variables};
    int rc = copy_index(repository->index, index, err);

    redirect(repository, objects, index, &variables);
    if (rc == 0)
        rc = open_up_nested(&place, head, err);
    if (rc == 0)
        rc = stage(&place, untracked, &message, err);
    if (rc == 0)
        rc = repository_submodules(&place, &links, err);
    for (size_t i = 0; rc == 0 && i < links.count; i++)
        rc = stage_submodule(repository, &place, &links.items[i], objects, err);
    if (rc == 0)
        rc = git_line(&place, GIT_WORDS("write-tree"), &tree, err);
    if (rc == 0)
        rc = git_line(&place, GIT_WORDS("rev-parse", of_head), &head_tree, err);
    if (rc < 0)
        return rc;
    if (!text_equal(tree, head_tree) || !text_equal(message.data, CONTENT))
        return git_line(
            &place, GIT_WORDS("commit-tree", "--no-gpg-sign", "-m", message.data, "-p", head, tree),
            out, err);
    *out = xstrdup(head);
    return 0;
}

static int hold(const char *commit, struct edits **out, struct error *err)
{
    AUTO_FREE char *key = xasprintf("edits %s", commit);
    SCOPED(edits) edits = xcalloc(1, sizeof *edits);
    const int rc = cache_hold(key, &edits->entry, err);

    if (rc < 0)
        return rc;
    edits->commit = xstrdup(commit);
    edits->objects = xasprintf("%s/objects", edits->entry->folder);
    *out = TAKE(edits);
    return 0;
}

static int keep(const struct edits *edits, const char *draft, struct error *err)
{
    int rc = 0;

    while (!cache_claim(edits->entry))
        clock_sleep_ns(NS_PER_MS);
    if (!cache_is_complete(edits->entry)) {
        rc = cache_empty(edits->entry, err);
        if (rc == 0 && rename(draft, edits->entry->folder) < 0)
            rc = error_errno(err, "cannot create %s", edits->entry->folder);
        if (rc == 0)
            rc = cache_complete(edits->entry, edits->parent, CONTENT, err);
    }
    cache_unclaim(edits->entry);
    return rc;
}

/* Their place in the cache follows from their commit, so they are gathered in a draft first. */
static int save_through(const struct repository *repository, const struct cache_entry *draft,
                        struct edits **out, struct error *err)
{
    AUTO_FREE char *objects = xasprintf("%s/objects", draft->folder);
    AUTO_FREE char *head = NULL;
    AUTO_FREE char *commit = NULL;
    AUTO(inventory) struct inventory untracked = {0};
    SCOPED(edits) edits = NULL;
    int rc = repository_commit(repository, "HEAD", &head, err);

    if (rc == 0)
        rc = folder_make(objects, 0700, err);
    if (rc == 0)
        rc = gather_untracked(repository, draft->folder, &untracked, err);
    if (rc == 0)
        rc = commit_edits(repository, head, objects, &untracked, &commit, err);
    if (rc == 0 && !text_equal(commit, head) && (rc = hold(commit, &edits, err)) == 0) {
        edits->parent = TAKE(head);
        rc = keep(edits, draft->folder, err);
    }
    if (rc == 0)
        *out = TAKE(edits);
    return rc;
}

int edits_save(const struct repository *repository, struct edits **out, struct error *err)
{
    AUTO_FREE char *key = xasprintf("draft %" PRIx64, random_entropy());
    SCOPED(cache_entry) draft = NULL;
    int rc = cache_hold(key, &draft, err);

    if (rc < 0)
        return rc;
    rc = save_through(repository, draft, out, err);
    if (rc < 0)
        error_prefix(err, "cannot copy the working tree");
    cache_discard(draft);
    return rc;
}

struct edits *edits_find(const char *commit)
{
    SCOPED(edits) edits = NULL;
    AUTO(cache_items) struct cache_items list = {0};

    if (hold(commit, &edits, NULL) < 0)
        return NULL;
    cache_list(&list);
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i].folder, edits->entry->folder))
            text_set(&edits->parent, list.items[i].commit);
    return edits->parent ? TAKE(edits) : NULL;
}

void edits_free(struct edits *edits)
{
    if (!edits)
        return;
    cache_entry_free(edits->entry);
    free(edits->commit);
    free(edits->parent);
    free(edits->objects);
    free(edits);
}
