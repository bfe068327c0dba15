#include "cli/session.h"

#include <signal.h>
#include <stdlib.h>

#include "auditor/analysis/history/select.h"
#include "core/base/files.h"
#include "probes/program/git.h"

char *session_path(const struct invocation *call)
{
    const char *named = getenv("BENCHVET_DB");

    if (call->db || (named && *named))
        return xstrdup(call->db ? call->db : named);
    return path_xdg("XDG_DATA_HOME", ".local/share", "benchvet/history.db");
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
