#include "auditor/revisions/git.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/program/capture.h"

/*
 * What `git rev-parse --local-env-vars` lists, and what else git sets for its hooks and aliases.
 * Only the settings of GIT_CONFIG_COUNT stay: git never makes those itself, and CI services use
 * them for safe.directory and for the credentials of a fetch.
 */
static const char *const local_variables[] = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
};

static const char *const settings[] = {
    "core.fsmonitor=",           "core.hooksPath=/dev/null",
    "core.splitIndex=false",     "gc.auto=0",
    "maintenance.auto=false",    "submodule.recurse=false",
    "core.sparseCheckout=false", "core.ignoreStat=false",
    "core.looseCompression=0",   "core.safecrlf=false",
};

void git_forget_local_variables(void)
{
    for (size_t i = 0; i < ARRAY_LEN(local_variables); i++)
        unsetenv(local_variables[i]);
}

void git_environment(struct strlist *out)
{
    for (char **entry = environ; *entry; entry++) {
        AUTO_FREE char *name = xstrndup(*entry, strcspn(*entry, "="));

        if (text_index(name, local_variables, ARRAY_LEN(local_variables)) < 0)
            strlist_add(out, *entry);
    }
}

static int capture(const struct git_place *place, const char *const *words, bool with_stderr,
                   struct strbuf *out)
{
    AUTO(strlist) struct strlist argv = {0};
    AUTO(strlist) struct strlist environment = {0};

    strlist_add(&argv, "git");
    for (size_t i = 0; i < ARRAY_LEN(settings); i++) {
        strlist_add(&argv, "-c");
        strlist_add(&argv, settings[i]);
    }
    for (; *words; words++)
        strlist_add(&argv, *words);

    /* Of two settings of a variable, the first counts. */
    strlist_add(&environment, "GIT_OPTIONAL_LOCKS=0");
    if (place->variables)
        pairs_list(place->variables, &environment);
    git_environment(&environment);
    return capture_output(&(struct capture_request){.argv = (const char *const *)argv.items,
                                                    .environment = environment.items,
                                                    .folder = place->folder,
                                                    .with_stderr = with_stderr,
                                                    .input = place->input},
                          out);
}

int git_run(const struct git_place *place, const char *const *words, struct strbuf *out,
            struct error *err)
{
    AUTO(strbuf) struct strbuf said = {0};
    const int status = capture(place, words, !out, out ? out : &said);

    if (status == 0)
        return 0;
    if (status < 0)
        return error_set(err, ENOEXEC,
                         "`git %s` did not run to its end; revisions need git in PATH", words[0]);
    /* An answer is kept free of warnings, so a failed question is asked again for its cause. */
    if (out && err)
        capture(place, words, true, &said);
    return error_set(err, EIO, "`git %s` failed: %s", words[0],
                     said.data ? text_trim(said.data) : "it gave no reason");
}

int git_line(const struct git_place *place, const char *const *words, char **out, struct error *err)
{
    AUTO(strbuf) struct strbuf answer = {0};
    const int rc = git_run(place, words, &answer, err);

    if (rc == 0)
        *out = xstrndup(strbuf_text(&answer), strcspn(strbuf_text(&answer), "\n"));
    return rc;
}

int git_list(const struct git_place *place, const char *const *words, struct strlist *out,
             struct error *err)
{
    AUTO(strbuf) struct strbuf answer = {0};
    const int rc = git_run(place, words, &answer, err);

    for (size_t at = 0; rc == 0 && at < answer.length; at += strlen(answer.data + at) + 1)
        strlist_add(out, answer.data + at);
    return rc;
}
