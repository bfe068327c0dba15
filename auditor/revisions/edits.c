#include "auditor/revisions/edits.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auditor/revisions/git.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"

#define CONTENT "(uncommitted edits)"

enum {
    INDEX_MAX_BYTES = 1 << 30
};

/* With its date, by which git knows which files may have changed just after it was written. */
static int copy_index(const char *from, const char *to, struct error *err)
{
    AUTO(strbuf) struct strbuf bytes = {0};
    struct stat status;

    if (stat(from, &status) < 0)
        return errno == ENOENT ? 0 : error_errno(err, "cannot read %s", from);
    int rc = file_read(from, INDEX_MAX_BYTES, &bytes, err);
    if (rc == 0)
        rc = file_replace(to, bytes.data, bytes.length, err);
    if (rc == 0 &&
        utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim}, 0) < 0)
        rc = error_errno(err, "cannot write %s", to);
    return rc;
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

static int commit_edits(const struct repository *repository, const char *head, const char *objects,
                        char **out, struct error *err);

static int stage_submodule(const struct repository *repository, const struct git_place *place,
                           const struct pair *link, const char *objects, struct error *err)
{
    AUTO(repository) struct repository submodule = {0};
    AUTO_FREE char *commit = NULL;

    if (!repository_open_submodule(repository, link->key, &submodule))
        return 0;
    const int rc = commit_edits(&submodule, link->value, objects, &commit, err);
    if (rc < 0 || text_equal(commit, link->value))
        return rc;
    return git_run(place, GIT_WORDS("update-index", "--cacheinfo", "160000", commit, link->key),
                   NULL, err);
}

/* Gives `head` itself if the working tree does not differ from it. */
static int commit_edits(const struct repository *repository, const char *head, const char *objects,
                        char **out, struct error *err)
{
    AUTO_FREE char *index = xasprintf("%s-index-%" PRIx64, objects, random_entropy());
    AUTO_FREE char *of_head = xasprintf("%s^{tree}", head);
    AUTO_FREE char *tree = NULL;
    AUTO_FREE char *head_tree = NULL;
    AUTO(pairs) struct pairs variables = {0};
    AUTO(pairs) struct pairs links = {0};
    const struct git_place place = {repository->top, &variables};
    int rc = copy_index(repository->index, index, err);

    redirect(repository, objects, index, &variables);
    if (rc == 0)
        rc = git_run(&place, GIT_WORDS("add", "--all"), NULL, err);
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
    if (!text_equal(tree, head_tree))
        return git_line(&place,
                        GIT_WORDS("commit-tree", "--no-gpg-sign", "-m", CONTENT, "-p", head, tree),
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

static int keep(const struct edits *edits, const char *objects, struct error *err)
{
    int rc = 0;

    while (!cache_claim(edits->entry))
        clock_sleep_ns(NS_PER_MS);
    if (!cache_is_complete(edits->entry)) {
        rc = cache_empty(edits->entry, err);
        if (rc == 0 && rename(objects, edits->objects) < 0)
            rc = error_errno(err, "cannot create %s", edits->objects);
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
    SCOPED(edits) edits = NULL;
    int rc = repository_commit(repository, "HEAD", &head, err);

    if (rc == 0)
        rc = folder_make(objects, 0700, err);
    if (rc == 0)
        rc = commit_edits(repository, head, objects, &commit, err);
    if (rc == 0 && !text_equal(commit, head) && (rc = hold(commit, &edits, err)) == 0) {
        edits->parent = TAKE(head);
        rc = keep(edits, objects, err);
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
