#include "probes/program/git_history.h"

#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/program/capture.h"

int git_lineage(const char *revision, struct lineage *out, struct error *err)
{
    const char *const argv[] = {"git", "rev-list", "--first-parent", "--end-of-options", revision,
                                "--",  NULL};
    AUTO(strbuf) struct strbuf output = {0};
    AUTO(strlist) struct strlist commits = {0};
    int status =
        capture_output(&(struct capture_request){.argv = argv, .environment = environ}, &output);

    if (status < 0)
        return error_set(err, ENOENT, "the order of commits needs git; install it");
    strlist_split(&commits, strbuf_text(&output), "\n");
    if (status != 0 || !commits.count)
        return error_set(err, EINVAL,
                         "git finds no commits for '%s' here; run this in the repository, and name "
                         "a branch, a tag or HEAD",
                         revision);
    *out = lineage_from(&commits);
    return 0;
}

char *git_commit_url(void)
{
    const char *const argv[] = {"git", "config", "--get", "remote.origin.url", NULL};
    AUTO(strbuf) struct strbuf output = {0};

    if (capture_output(&(struct capture_request){.argv = argv, .environment = environ}, &output) !=
            0 ||
        !output.data)
        return NULL;

    /* SCHEME://[USER@]HOST[:PORT]/PATH, or [USER@]HOST:PATH. */
    char *remote = text_trim(output.data), *host = strstr(remote, "://");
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

    size_t length = strlen(path) - text_ends(path, "/");
    path[length] = '\0';
    length -= text_ends(path, ".git") ? strlen(".git") : 0;
    if (!*host || !length)
        return NULL;
    return xasprintf("%s://%s/%.*s/%s/{commit}", text_starts(remote, "http://") ? "http" : "https",
                     host, (int)length, path,
                     text_equal(host, "bitbucket.org") ? "commits" : "commit");
}
