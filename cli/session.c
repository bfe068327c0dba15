#include "cli/session.h"

#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "auditor/analysis/select.h"
#include "probes/program/git.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static const char *home_folder(void)
{
    const char *home = variable("HOME");
    const struct passwd *user = home ? NULL : getpwuid(getuid());

    return home ? home : user ? user->pw_dir : ".";
}

char *session_path(const struct invocation *call)
{
    const char *named = call->db ? call->db : variable("BENCHVET_DB");
    const char *data = variable("XDG_DATA_HOME");

    if (named)
        return xstrdup(named);
    /* The XDG specification says to ignore a relative path. */
    if (data && data[0] == '/')
        return xasprintf("%s/benchvet/history.db", data);
    return xasprintf("%s/.local/share/benchvet/history.db", home_folder());
}

char *session_project(const struct invocation *call)
{
    if (call->project && *call->project)
        return xstrdup(call->project);

    AUTO(git_state) struct git_state git = git_observe(".");
    return xstrdup(git.name ? git.name : PROJECT_DEFAULT);
}

static void carry_on(__attribute__((unused)) int signal)
{
}

/*
 * A write beyond `ulimit -f` is to fail like one to a full disk, not kill us with the result. It is
 * handled rather than ignored, as a benchmarked command would inherit the ignoring.
 */
static void survive_file_size_limit(void)
{
    struct sigaction before;

    if (sigaction(SIGXFSZ, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = carry_on}, NULL);
}

int session_open(const struct invocation *call, enum history_mode mode, struct history **out,
                 struct error *err)
{
    AUTO_FREE char *path = session_path(call);

    survive_file_size_limit();

    int rc = history_open(path, mode, out, err);
    if (rc == 0)
        select_settle_abandoned(*out);
    return rc;
}
