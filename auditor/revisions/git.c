#include "auditor/revisions/git.h"

#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/program/capture.h"

/* Git sets these for its hooks and aliases. */
static const char *const locating_variables[] = {
    "GIT_DIR=",          "GIT_WORK_TREE=",
    "GIT_COMMON_DIR=",   "GIT_INDEX_FILE=",
    "GIT_PREFIX=",       "GIT_OBJECT_DIRECTORY=",
    "GIT_SHALLOW_FILE=", "GIT_ALTERNATE_OBJECT_DIRECTORIES=",
};

static const char *const settings[] = {
    "core.fsmonitor=", "core.hooksPath=/dev/null", "core.splitIndex=false",
    "gc.auto=0",       "maintenance.auto=false",   "submodule.recurse=false",
};

void git_environment(struct strlist *out)
{
    for (char **entry = environ; *entry; entry++) {
        bool locates = false;

        for (size_t i = 0; i < ARRAY_LEN(locating_variables); i++)
            locates |= text_starts(*entry, locating_variables[i]);
        if (!locates)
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
                                                    .with_stderr = with_stderr},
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
    /* An answer is kept free of warnings, so a question that failed is asked again for its cause.
     */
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
