#include "auditor/revisions/checkout.h"

#include <string.h>
#include <unistd.h>

#include "auditor/revisions/git.h"
#include "core/base/files.h"

/* Follows the user's configuration, to undo what it says of their own working tree. */
#define OWN_SETTINGS "[core]\n\tbare = false\n\tworktree = ..\n\tsparseCheckout = false\n"

enum {
    SHA1_DIGITS = 40,
    GIT_FILE_MAX_BYTES = 64 << 20,
};

static int append_to_git_file(const char *folder, const char *name, const char *text,
                              struct error *err)
{
    AUTO_FREE char *path = xasprintf("%s/.git/%s", folder, name);
    AUTO(strbuf) struct strbuf content = {0};
    const int rc = file_read(path, GIT_FILE_MAX_BYTES, &content, err);

    strbuf_add(&content, text);
    return rc < 0 && rc != -ENOENT ? rc : file_replace(path, content.data, content.length, err);
}

/* `git clone --shared` would not do: from a shallow clone it takes only what the branches hold. */
static int borrow(const struct repository *source, const char *commit, const struct edits *edits,
                  const char *folder, struct error *err)
{
    AUTO_FREE char *config = xasprintf("%s/config", source->common);
    AUTO_FREE char *shallow = xasprintf("%s/shallow", source->common);
    AUTO_FREE char *objects =
        xasprintf("%s/objects\n%s\n", source->common, edits ? edits->objects : "");
    AUTO(strbuf) struct strbuf boundary = {0};
    const char *format = strlen(commit) > SHA1_DIGITS ? "--object-format=sha256" : NULL;
    int rc = folder_make(folder, 0777, err);

    if (rc == 0)
        rc = git_run(GIT_IN(folder), GIT_WORDS("init", "-q", "--template=", format), NULL, err);
    /* For the remotes and filters that submodules, partial clones and Git LFS need. */
    if (rc == 0)
        rc = git_run(GIT_IN(folder), GIT_WORDS("config", "include.path", config), NULL, err);
    if (rc == 0)
        rc = append_to_git_file(folder, "config", OWN_SETTINGS, err);
    if (rc == 0)
        rc = append_to_git_file(folder, "objects/info/alternates", objects, err);
    if (rc == 0 && source->shallow &&
        (rc = file_read(shallow, GIT_FILE_MAX_BYTES, &boundary, err)) == 0)
        rc = append_to_git_file(folder, "shallow", strbuf_text(&boundary), err);
    /* For `git describe`. It fails where there are no tags. */
    if (rc == 0)
        git_run(GIT_IN(folder), GIT_WORDS("fetch", "-q", source->common, "refs/tags/*:refs/tags/*"),
                NULL, NULL);
    return rc;
}

static bool has_commit(const struct repository *source, const char *commit,
                       const struct edits *edits)
{
    AUTO_FREE char *loose =
        edits ? xasprintf("%s/%.2s/%s", edits->objects, commit, commit + 2) : NULL;

    return (loose && access(loose, F_OK) == 0) ||
           git_run(GIT_IN(source->top), GIT_WORDS("cat-file", "-e", commit), NULL, NULL) == 0;
}

static int check_out(const struct repository *source, const char *commit, const struct edits *edits,
                     const char *folder, struct error *err);

/* From the user's copy of it if that has the commit, which needs no network. */
static int check_out_submodule(const struct repository *source, const struct pair *link,
                               const struct edits *edits, const char *folder, struct error *err)
{
    AUTO(repository) struct repository submodule = {0};
    AUTO_FREE char *inner = xasprintf("%s/%s", folder, link->key);
    AUTO_FREE char *list = xasprintf("%s/.gitmodules", folder);
    int rc = 0;

    if (repository_open_submodule(source, link->key, &submodule) &&
        has_commit(&submodule, link->value, edits))
        rc = check_out(&submodule, link->value, edits, inner, err);
    else if (access(list, F_OK) == 0)
        rc = git_run(
            GIT_IN(folder),
            GIT_WORDS("submodule", "-q", "update", "--init", "--recursive", "--", link->key), NULL,
            err);
    if (rc < 0)
        error_prefix(err, "the submodule %s needs its commit %.*s", link->key, COMMIT_SHORT,
                     link->value);
    return rc;
}

static int check_out(const struct repository *source, const char *commit, const struct edits *edits,
                     const char *folder, struct error *err)
{
    AUTO(pairs) struct pairs links = {0};
    int rc = borrow(source, commit, edits, folder, err);

    /* Unlike `git checkout`, it fails if a file cannot be read or written. */
    if (rc == 0)
        rc = git_run(GIT_IN(folder), GIT_WORDS("read-tree", "--reset", "-u", commit), NULL, err);
    if (rc == 0)
        rc = git_run(GIT_IN(folder), GIT_WORDS("update-ref", "--no-deref", "HEAD", commit), NULL,
                     err);
    if (rc == 0)
        rc = repository_submodules(GIT_IN(folder), &links, err);
    for (size_t i = 0; rc == 0 && i < links.count; i++)
        rc = check_out_submodule(source, &links.items[i], edits, folder, err);
    return rc;
}

int checkout_make(const struct repository *repository, const struct revision *revision,
                  const char *folder, struct error *err)
{
    int rc = check_out(repository, revision_id(revision), revision->edits, folder, err);

    /* HEAD goes back to the parent, so that the build sees the edits as uncommitted. */
    if (rc == 0 && revision->edits)
        rc = git_run(GIT_IN(folder), GIT_WORDS("update-ref", "HEAD", revision->commit), NULL, err);
    if (rc == 0 && revision->edits)
        rc = edits_complete_checkout(revision->edits, repository, folder, err);
    if (rc < 0)
        error_prefix(err, "cannot check out %s", revision->name);
    return rc;
}

int checkout_settle(const struct revision *revision, const char *folder, struct error *err)
{
    if (!revision->edits)
        return 0;
    return git_run(GIT_IN(folder), GIT_WORDS("update-ref", "HEAD", revision_id(revision)), NULL,
                   err);
}
