#include "auditor/revisions/repository.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/revisions/git.h"
#include "core/base/files.h"
#include "core/base/text.h"

#define SHALLOW_REMEDY                                                                       \
    "this clone is shallow: run `git fetch --unshallow`, or clone with `fetch-depth: 0` in " \
    "GitHub Actions and `GIT_DEPTH: 0` in GitLab CI"
#define COMMIT_FORMAT "--format=%H %P%n%s"

int repository_open(const char *folder, struct repository *out, struct error *err)
{
    enum {
        TOP,
        PREFIX,
        COMMON,
        INDEX,
        SHALLOW,
        ANSWER_COUNT
    };
    AUTO_FREE char *real = realpath(folder, NULL);
    AUTO(strbuf) struct strbuf text = {0};
    const char *answers[ANSWER_COUNT];

    if (!real)
        return error_errno(err, "cannot enter %s", folder);
    const int rc =
        git_run(GIT_IN(real),
                GIT_WORDS("rev-parse", "--show-toplevel", "--show-prefix", "--git-common-dir",
                          "--git-path", "index", "--is-shallow-repository"),
                &text, err);
    if (rc < 0) {
        error_prefix(err, "cannot find revisions from %s", real);
        return rc;
    }
    char *rest = text.data;
    for (size_t i = 0; i < ANSWER_COUNT; i++)
        answers[i] = strsep(&rest, "\n");
    if (!text_equal(rest, ""))
        return error_set(err, EINVAL, "git cannot name the folders of %s in one line each", real);
    *out = (struct repository){
        .top = xstrdup(answers[TOP]),
        .prefix = xstrdup(answers[PREFIX]),
        .common = path_from(real, answers[COMMON]),
        .index = path_from(real, answers[INDEX]),
        .shallow = text_equal(answers[SHALLOW], "true"),
    };
    return 0;
}

void repository_clear(struct repository *repository)
{
    free(repository->top);
    free(repository->prefix);
    free(repository->common);
    free(repository->index);
    *repository = (struct repository){0};
}

/* In two steps, since ":/words" would take the suffix for part of its pattern. */
static int find_commit(const struct repository *repository, const char *name, char **out,
                       struct error *err)
{
    const struct git_place place = {.folder = repository->top};
    AUTO_FREE char *object = NULL;

    if (name[0] == '-' || name[0] == '^')
        return -EIO;
    const int rc = git_line(&place, GIT_WORDS("rev-parse", "-q", "--verify", name), &object, err);
    if (rc < 0)
        return rc;
    AUTO_FREE char *peeled = xasprintf("%s^{commit}", object);
    return git_line(&place, GIT_WORDS("rev-parse", "-q", "--verify", peeled), out, err);
}

int repository_commit(const struct repository *repository, const char *name, char **out,
                      struct error *err)
{
    AUTO_FREE char *remote = xasprintf("origin/%s", name);
    AUTO_FREE char *fetched = NULL;
    const int rc = find_commit(repository, name, out, err);

    if (rc != -EIO)
        return rc;
    if (find_commit(repository, remote, &fetched, NULL) == 0)
        return error_set(err, ENOENT, "there is no revision '%s'; did you mean '%s'?", name,
                         remote);
    return error_set(err, ENOENT, "there is no revision '%s'; %s", name,
                     repository->shallow ? SHALLOW_REMEDY : "check its spelling, or fetch it");
}

int repository_merge_base(const struct repository *repository, const char *one, const char *other,
                          char **out, struct error *err)
{
    const int rc = git_line(GIT_IN(repository->top), GIT_WORDS("merge-base", one, other), out, err);

    if (rc != -EIO)
        return rc;
    return error_set(err, ENOENT, "%.*s and %.*s have no ancestor in common%s", COMMIT_SHORT, one,
                     COMMIT_SHORT, other, repository->shallow ? "; " SHALLOW_REMEDY : "");
}

/* Appends what `git log` lists. */
static int read_log(const struct repository *repository, const char *option, const char *range,
                    struct commits *out, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    const int rc = git_run(
        GIT_IN(repository->top),
        GIT_WORDS("log", "--no-show-signature", "--topo-order", COMMIT_FORMAT, option, range, "--"),
        &text, err);

    for (char *rest = rc == 0 ? text.data : NULL; rest && *rest;) {
        char *ids = strsep(&rest, "\n");
        struct commit *commit = ARRAY_PUSH(out->items, out->count);

        commit->id = xstrdup(strsep(&ids, " "));
        commit->subject = xstrdup(rest ? strsep(&rest, "\n") : "");
        strlist_split(&commit->parents, ids ? ids : "", " ");
    }
    return rc;
}

int repository_trailers(const struct repository *repository, const char *from, const char *to,
                        const char *key, struct strlist *out, struct error *err)
{
    AUTO_FREE char *format = xasprintf("--format=%%(trailers:key=%s,valueonly,unfold)", key);
    AUTO_FREE char *range = xasprintf("%s..%s", from, to);
    AUTO_FREE char *fork = NULL;
    AUTO(strbuf) struct strbuf text = {0};

    /* Where the history is cut off, older commits would seem to lie between the two. */
    if (repository->shallow && repository_merge_base(repository, from, to, &fork, NULL) < 0)
        return 0;

    const int rc =
        git_run(GIT_IN(repository->top),
                GIT_WORDS("log", "--no-show-signature", format, range, "--"), &text, err);
    strlist_split(out, strbuf_text(&text), "\n");
    return rc;
}

/* The place of the first of its parents that is listed, always after it; else the list's end. */
static size_t find_parent(const struct commits *listed, size_t child)
{
    const struct strlist *parents = &listed->items[child].parents;

    for (size_t i = 0; i < parents->count; i++)
        for (size_t at = child + 1; at < listed->count; at++)
            if (text_equal(listed->items[at].id, parents->items[i]))
                return at;
    return listed->count;
}

static int refuse_path(const struct repository *repository, const char *from, const char *to,
                       struct error *err)
{
    AUTO_FREE char *base = NULL;
    const int rc = repository_merge_base(repository, from, to, &base, err);

    if (rc < 0)
        return rc;
    if (text_equal(base, to))
        return error_set(err, EINVAL, "%.*s comes after %.*s; give the older revision first",
                         COMMIT_SHORT, from, COMMIT_SHORT, to);
    return error_set(err, EINVAL, "%.*s is no ancestor of %.*s; start from their merge base, %.*s",
                     COMMIT_SHORT, from, COMMIT_SHORT, to, COMMIT_SHORT, base);
}

int repository_path(const struct repository *repository, const char *from, const char *to,
                    struct commits *out, struct error *err)
{
    AUTO_FREE char *range = xasprintf("%s..%s", from, to);
    AUTO(commits) struct commits listed = {0};
    AUTO_FREE size_t *places = NULL;
    size_t count = 0;
    int rc = read_log(repository, "--ancestry-path", range, &listed, err);

    if (rc == 0 && !listed.count && !text_equal(from, to))
        return refuse_path(repository, from, to, err);
    if (rc == 0)
        rc = read_log(repository, "-1", from, &listed, err);
    if (rc < 0)
        return rc;
    for (size_t at = 0; at < listed.count; at = find_parent(&listed, at))
        *ARRAY_PUSH(places, count) = at;
    while (count--) {
        *ARRAY_PUSH(out->items, out->count) = listed.items[places[count]];
        listed.items[places[count]] = (struct commit){0};
    }
    return 0;
}

void commits_clear(struct commits *commits)
{
    for (size_t i = 0; i < commits->count; i++) {
        free(commits->items[i].id);
        free(commits->items[i].subject);
        strlist_clear(&commits->items[i].parents);
    }
    free(commits->items);
    *commits = (struct commits){0};
}

int repository_submodules(const struct git_place *place, struct pairs *out, struct error *err)
{
    AUTO(strlist) struct strlist listing = {0};
    const int rc = git_list(place, GIT_WORDS("ls-files", "--stage", "-z"), &listing, err);

    /* "MODE ID STAGE\tPATH" */
    for (size_t i = 0; i < listing.count; i++) {
        const char *id = text_after(listing.items[i], "160000 ");
        const char *tab = id ? strchr(id, '\t') : NULL;
        AUTO_FREE char *commit = tab ? xstrndup(id, strcspn(id, " ")) : NULL;

        if (tab)
            pairs_set(out, tab + 1, commit);
    }
    return rc;
}

int repository_open_submodule(const struct repository *repository, const char *path,
                              struct repository *out, struct error *err)
{
    AUTO_FREE char *folder = xasprintf("%s/%s", repository->top, path);
    AUTO_FREE char *mark = xasprintf("%s/.git", folder);

    return access(mark, F_OK) == 0 ? repository_open(folder, out, err) : -ENOENT;
}
