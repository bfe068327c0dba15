#include "auditor/revisions/past.h"

#include <stdlib.h>
#include <string.h>

#include "auditor/revisions/git.h"
#include "core/base/clock.h"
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

/* From "TIME\tDECORATIONS\tSUBJECT". */
static void describe(const char *line, struct trend_point *point)
{
    const char *references = line + strcspn(line, "\t");
    const char *subject = *references ? strchr(references + 1, '\t') : NULL;
    const char *tag = strstr(references, "tag: ");

    if (tag && (!subject || tag < subject))
        point->tag = xstrndup(tag + strlen("tag: "), strcspn(tag, ",\t") - strlen("tag: "));
    point->subject = subject ? xstrdup(subject + 1) : NULL;
    if (__builtin_mul_overflow(strtoll(line, NULL, 10), NS_PER_S, &point->committed_ns))
        point->committed_ns = 0;
}

void git_describe_points(struct trend *trend)
{
    AUTO(strbuf) struct strbuf asked = {0}, output = {0};
    AUTO(strlist) struct strlist lines = {0}, commits = {0};

    /* An import's "commit" may be any text. */
    for (size_t i = 0; i < trend->runs.count; i++) {
        const char *commit = trend->runs.items[i].run->commit;

        if (commit && *commit && !commit[strspn(commit, "0123456789abcdefABCDEF")])
            strbuf_printf(&asked, "%s\n", commit);
    }
    /* --missing keeps a partial clone from asking its remote. */
    if (!asked.length ||
        git_run(&(struct git_place){.folder = ".", .input = &(struct strlist){&asked.data, 1}},
                GIT_WORDS("rev-list", "--no-walk", "--missing=allow-any", "--ignore-missing",
                          "--format=%ct%x09%D%x09%s", "--stdin"),
                &output, NULL) < 0)
        return;
    strlist_split(&lines, strbuf_text(&output), "\n");
    /* Each has two lines, of which the first is "commit HASH". */
    for (size_t i = lines.count / 2; i-- > 0;)
        strlist_add(&commits, lines.items[2 * i] + strlen("commit "));

    AUTO(lineage) struct lineage found = lineage_from(&commits);
    for (size_t i = 0; i < trend->runs.count; i++) {
        const int64_t place = lineage_place(&found, trend->runs.items[i].run->commit);

        if (place >= 0)
            describe(lines.items[2 * place + 1], &trend->points[i]);
    }
}
