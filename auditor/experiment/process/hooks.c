#include "auditor/experiment/process/hooks.h"

#include "probes/program/program.h"

int hooks_run(struct hooks *hooks, const char *script, const char *directory,
              const struct pairs *variables, char **out_failure, struct error *err)
{
    AUTO(strlist) struct strlist arguments = {0};
    AUTO(strlist) struct strlist environment = {0};
    struct launched launched = {0};
    AUTO_FREE char *path = NULL;
    int rc = program_find(hooks->shell->items[0], NULL, &path, err);

    strlist_extend(&arguments, hooks->shell);
    strlist_add(&arguments, script);
    process_environment(variables, &environment);
    if (rc == 0 && !hooks->launcher)
        rc = launcher_start(NULL, false, &hooks->launcher, err);

    const struct launch launch = {.path = path,
                                  .directory = directory,
                                  .arguments = &arguments,
                                  .environment = &environment,
                                  .streams = {.output = hooks->shown ? "inherit" : NULL,
                                              .shown_fd = hooks->shown_fd,
                                              .lasting = true},
                                  .keep_strays = true};
    if (rc == 0)
        rc = launcher_execute(hooks->launcher, &launch, &launched, err);
    if (rc < 0) {
        hooks_clear(hooks); /* its launcher may be gone, and --cleanup needs one */
        return rc;
    }
    hooks->cpu_ns += process_cpu_ns(&launched.result);
    *out_failure = process_failure(&launched.result, launched.streams, NULL);
    return 0;
}

void hooks_clear(struct hooks *hooks)
{
    launcher_free(hooks->launcher);
    hooks->launcher = NULL;
}
