#include "auditor/revisions/past.h"

#include <string.h>

#include "auditor/revisions/git.h"
#include "core/base/text.h"

int git_lineage(const char *revision, struct lineage *out, struct error *err)
{
    AUTO(strbuf) struct strbuf output = {0};
    AUTO(strlist) struct strlist commits = {0};
    struct error cause = {0};

    if (git_run(GIT_IN("."),
                GIT_WORDS("rev-list", "--first-parent", "--end-of-options", revision, "--"),
                &output, &cause) == 0)
        strlist_split(&commits, strbuf_text(&output), "\n");
    if (!commits.count)
        return error_set(err, EINVAL,
                         "there are no commits for '%s' here; run this in the repository, and name "
                         "a branch, a tag or HEAD%s%s",
                         revision, *cause.message ? ": " : "", cause.message);
    *out = lineage_from(&commits);
    return 0;
}

char *git_commit_url(void)
{
    AUTO_FREE char *remote = NULL;

    if (git_line(GIT_IN("."), GIT_WORDS("config", "--get", "remote.origin.url"), &remote, NULL) < 0)
        return NULL;

    /* SCHEME://[USER@]HOST[:PORT]/PATH, or [USER@]HOST:PATH. */
    char *host = strstr(remote, "://");
    const bool web = text_starts(remote, "https://") || text_starts(remote, "http://");
    char *path = host ? strchr(host + strlen("://"), '/') : strpbrk(remote, ":/");
    if (!path || (!host && *path == '/'))
        return NULL;
    *path++ = '\0';
    host = host ? host + strlen("://") : remote;
    if (strrchr(host, '@'))
        host = strrchr(host, '@') + 1;
    if (!web)
        host[strcspn(host, ":")] = '\0';
    path[strcspn(path, "?#")] = '\0';

    size_t length = strlen(path) - text_ends(path, "/");
    path[length] = '\0';
    length -= text_ends(path, ".git") ? strlen(".git") : 0;
    /* With these, a password or a query has been taken for the host and the path. */
    if (!*host || !length || strchr(path, '@') || strpbrk(host, "?#"))
        return NULL;
    return xasprintf("%s://%s/%.*s/%s/{commit}", text_starts(remote, "http://") ? "http" : "https",
                     host, (int)length, path,
                     text_equal(host, "bitbucket.org") ? "commits" : "commit");
}
