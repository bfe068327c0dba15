#include "auditor/revisions/revision.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

/* Stands before the id of saved edits, which the repository does not know. */
#define EDITS_MARK "edits:"

static void revision_clear(struct revision *revision)
{
    free(revision->name);
    free(revision->commit);
    edits_free(revision->edits);
}

static int resolve(const struct repository *repository, const char *text, struct revision *out,
                   struct error *err)
{
    const char *saved = text_after(text, EDITS_MARK);

    if (text_equal(text, REVISION_WORKING_TREE)) {
        const int rc = edits_save(repository, &out->edits, err);

        if (rc < 0)
            return rc;
        text = "HEAD";
    } else if (saved && !(out->edits = edits_find(saved))) {
        return error_set(err, ENOENT,
                         "the uncommitted edits %.*s are not in the build cache; "
                         "measure the working tree anew, as the revision '.'",
                         COMMIT_SHORT, saved);
    }
    return repository_commit(repository, out->edits ? out->edits->parent : text, &out->commit, err);
}

/* Takes what `revision` holds. A revision may race itself, under a second name. */
static void append(struct revisions *revisions, const char *name, struct revision *revision)
{
    const int length = text_equal(name, revision->commit) ? COMMIT_SHORT : (int)strlen(name);
    size_t uses = 1;

    revision->name = xstrndup(name, (size_t)length);
    for (size_t i = 0; i < revisions->count; i++) {
        if (text_equal(revisions->items[i].name, revision->name)) {
            free(revision->name);
            revision->name = xasprintf("%.*s #%zu", length, name, ++uses);
        }
    }
    *ARRAY_PUSH(revisions->items, revisions->count) = *revision;
    *revision = (struct revision){0};
}

static int add_range(struct revisions *revisions, const struct repository *repository,
                     const char *text, const char *dots, struct error *err)
{
    /* In "main...." the last dot is the working tree. */
    const bool from_fork = dots[2] == '.';
    const char *after = dots + (from_fork ? 3 : 2);
    const char *last = *after ? after : "HEAD";
    AUTO_FREE char *first = dots > text ? xstrndup(text, (size_t)(dots - text)) : xstrdup("HEAD");
    AUTO(revision) struct revision from = {0};
    AUTO(revision) struct revision to = {0};
    int rc = resolve(repository, first, &from, err);

    if (rc == 0)
        rc = resolve(repository, last, &to, err);
    if (rc == 0 && from_fork) {
        AUTO_FREE char *tip = TAKE(from.commit);

        rc = repository_merge_base(repository, tip, to.commit, &from.commit, err);
    }
    if (rc < 0)
        return rc;
    append(revisions, from_fork ? "merge-base" : first, &from);
    append(revisions, last, &to);
    return 0;
}

int revisions_add(struct revisions *revisions, const struct repository *repository,
                  const char *text, struct error *err)
{
    const char *equals = strrchr(text, '=');
    const char *dots = strstr(text, "..");
    AUTO(revision) struct revision revision = {0};
    AUTO_FREE char *name = xstrdup(text);

    /* Git's reading comes first: a branch may have "=" in its name. */
    if ((equals || dots) && repository_commit(repository, text, &revision.commit, NULL) == 0) {
        append(revisions, name, &revision);
        return 0;
    }
    if (equals && equals > text && (!dots || equals < dots)) {
        name[equals - text] = '\0';
        text = equals + 1;
    } else if (dots) {
        return add_range(revisions, repository, text, dots, err);
    }
    const int rc = resolve(repository, text, &revision, err);
    if (rc == 0)
        append(revisions, name, &revision);
    return rc;
}

void revisions_clear(struct revisions *revisions)
{
    for (size_t i = 0; i < revisions->count; i++)
        revision_clear(&revisions->items[i]);
    free(revisions->items);
    *revisions = (struct revisions){0};
}

const char *revision_id(const struct revision *revision)
{
    return revision->edits ? revision->edits->commit : revision->commit;
}

char *revision_pinned(const struct revision *revision)
{
    return xasprintf("%s=%s%s", revision->name, revision->edits ? EDITS_MARK : "",
                     revision_id(revision));
}
