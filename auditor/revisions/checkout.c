#include "auditor/revisions/checkout.h"

#include <string.h>
#include <unistd.h>

#include "auditor/revisions/git.h"
#include "core/base/files.h"
#include "core/base/text.h"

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

static int copy_git_file(const struct repository *source, const char *folder, const char *name,
                         struct error *err)
{
    AUTO_FREE char *path = path_from(source->common, name);
    AUTO(strbuf) struct strbuf content = {0};
    const int rc = file_read(path, GIT_FILE_MAX_BYTES, &content, err);

    if (rc < 0)
        return rc == -ENOENT ? 0 : rc;
    return append_to_git_file(folder, name, strbuf_text(&content), err);
}

/* Adds the files that git's settings come from in `folder`, in their order. */
static int list_settings_files(const char *folder, struct strlist *out, struct error *err)
{
    AUTO(strlist) struct strlist listing = {0};
    const int rc = git_list(GIT_IN(folder),
                            GIT_WORDS("config", "--list", "--show-origin", "--name-only", "-z"),
                            &listing, err);

    for (size_t i = 0; i < listing.count; i++) {
        const char *origin = text_after(listing.items[i], "file:");
        AUTO_FREE char *path = origin ? path_from(folder, origin) : NULL;

        if (path)
            strlist_add_once(out, path);
    }
    return rc;
}

/*
 * For the remotes and filters that submodules, partial clones and Git LFS need. Beside the
 * repository's own file, there are those that `includeIf` gives only to the user's folder.
 */
static int include_settings(const struct repository *source, const char *folder, struct error *err)
{
    AUTO(strlist) struct strlist theirs = {0}, ours = {0};
    int rc = list_settings_files(source->top, &theirs, err);

    for (size_t i = 0; rc == 0 && i < theirs.count; i++) {
        bool known = false;

        rc = list_settings_files(folder, &ours, err);
        for (size_t j = 0; j < ours.count; j++)
            known |= file_is_same(ours.items[j], theirs.items[i]);
        if (rc == 0 && !known)
            rc = git_run(GIT_IN(folder),
                         GIT_WORDS("config", "--add", "include.path", theirs.items[i]), NULL, err);
    }
    return rc < 0 ? rc : append_to_git_file(folder, "config", OWN_SETTINGS, err);
}

/* For `git describe`. A fetch would be refused where the repository has another owner. */
static int copy_tags(const struct repository *source, const char *folder, struct error *err)
{
    AUTO(strbuf) struct strbuf tags = {0};

    /* A broken tag is no reason to stop. */
    git_run(GIT_IN(source->top),
            GIT_WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"), &tags,
            NULL);
    return tags.length ? append_to_git_file(folder, "packed-refs", tags.data, err) : 0;
}

/* `git clone --shared` would not do: from a shallow clone it takes only what the branches hold. */
static int borrow(const struct repository *source, const char *commit, const struct edits *edits,
                  const char *folder, struct error *err)
{
    AUTO_FREE char *info = xasprintf("%s/.git/info", folder);
    AUTO_FREE char *objects =
        xasprintf("%s/objects\n%s\n", source->common, edits ? edits->objects : "");
    AUTO(pairs) struct pairs formats = {0};
    int rc = folder_make(info, 0777, err);

    /* Unlike the options for them, these are harmless to an older git. */
    pairs_set(&formats, "GIT_DEFAULT_HASH", strlen(commit) > SHA1_DIGITS ? "sha256" : "sha1");
    pairs_set(&formats, "GIT_DEFAULT_REF_FORMAT", "files");
    if (rc == 0)
        rc = git_run(&(struct git_place){.folder = folder, .variables = &formats},
                     GIT_WORDS("init", "-q", "--template="), NULL, err);
    if (rc == 0)
        rc = include_settings(source, folder, err);
    if (rc == 0)
        rc = append_to_git_file(folder, "objects/info/alternates", objects, err);
    if (rc == 0)
        rc = copy_git_file(source, folder, "shallow", err);
    /* Else a filter that it names would clean the user's edits, and never restore them. */
    if (rc == 0)
        rc = copy_git_file(source, folder, "info/attributes", err);
    return rc < 0 ? rc : copy_tags(source, folder, err);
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
                     const char *folder, struct strlist *out_missing, struct error *err);

/* From the user's copy of it if that has the commit, which needs no network. */
static int check_out_submodule(const struct repository *source, const struct pair *link,
                               const struct edits *edits, const char *folder,
                               struct strlist *out_missing, struct error *err)
{
    AUTO(repository) struct repository submodule = {0};
    AUTO_FREE char *inner = xasprintf("%s/%s", folder, link->key);
    AUTO_FREE char *list = xasprintf("%s/.gitmodules", folder);
    AUTO_FREE char *users = xasprintf("%s/%s/.git", source->top, link->key);
    AUTO(pairs) struct pairs variables = {0};
    const bool initialised = access(users, F_OK) == 0;
    int rc = 0;

    /* The user does without it, so it is worth no question, and no failure. */
    if (!initialised)
        pairs_set(&variables, "GIT_TERMINAL_PROMPT", "0");
    if (repository_open_submodule(source, link->key, &submodule, NULL) == 0 &&
        has_commit(&submodule, link->value, edits))
        rc = check_out(&submodule, link->value, edits, inner, out_missing, err);
    else if (access(list, F_OK) == 0)
        rc = git_run(
            &(struct git_place){.folder = folder, .variables = &variables},
            GIT_WORDS("submodule", "-q", "update", "--init", "--recursive", "--", link->key), NULL,
            err);
    if (rc == -EIO && !initialised) {
        strlist_add_owned(out_missing, TAKE(users));
        rc = folder_remove(inner, err);
        return rc < 0 ? rc : folder_make(inner, 0777, err);
    }
    if (rc < 0)
        error_prefix(err, "the submodule %s needs its commit %.*s", link->key, COMMIT_SHORT,
                     link->value);
    return rc;
}

static int check_out(const struct repository *source, const char *commit, const struct edits *edits,
                     const char *folder, struct strlist *out_missing, struct error *err)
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
        rc = check_out_submodule(source, &links.items[i], edits, folder, out_missing, err);
    return rc;
}

int checkout_make(const struct repository *repository, const struct revision *revision,
                  const char *folder, struct strlist *out_missing, struct error *err)
{
    int rc =
        check_out(repository, revision_id(revision), revision->edits, folder, out_missing, err);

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
