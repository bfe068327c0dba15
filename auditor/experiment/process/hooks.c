#include "auditor/experiment/process/hooks.h"

#include "probes/program/program.h"

int hooks_run(struct hooks *hooks, const char *script, const struct pairs *variables,
              char **out_failure, struct error *err)
{
    const struct streams_request request = {
        .output = hooks->shown ? "inherit" : NULL, .shown_fd = hooks->shown_fd, .lasting = true};
    AUTO(strlist) struct strlist arguments = {0};
    AUTO(strlist) struct strlist environment = {0};
    SCOPED(streams) streams = NULL;
    AUTO_FREE char *path = NULL;
    int rc = program_find(hooks->shell->items[0], NULL, &path, err);

    strlist_extend(&arguments, hooks->shell);
    strlist_add(&arguments, script);
    process_environment(variables, &environment);
    if (rc == 0 && !hooks->launcher)
        rc = launcher_start(NULL, false, &hooks->launcher, err);
    if (rc == 0)
        rc = streams_open(&request, &streams, err);
    if (rc == 0) {
        launcher_add(hooks->launcher, path, &arguments, &environment);
        rc = process_run(hooks->launcher, (struct launch){.keep_strays = true}, streams, err);
    }
    if (rc < 0) {
        hooks_clear(hooks); /* its launcher may be gone, and --cleanup needs one */
        return rc;
    }
    const struct launch_result result = launcher_take_result(hooks->launcher);

    hooks->cpu_ns += process_cpu_ns(&result);
    *out_failure = process_failure(&result, streams, NULL);
    return 0;
}

void hooks_clear(struct hooks *hooks)
{
    launcher_free(hooks->launcher);
    hooks->launcher = NULL;
}
