#include "auditor/experiment/setup/preload.h"

#include <stdlib.h>

#include "core/base/files.h"
#include "core/base/text.h"

static int check_effect(const char *library, const struct strlist *argv, const struct pairs *env,
                        struct error *err)
{
    AUTO(target) struct target target = target_resolve(argv, env);
    AUTO(allocator) struct allocator found = {0};
    int rc = allocator_of_target(&target, &found, err);

    if (rc < 0)
        return rc;
    if (found.obstacle)
        return error_set(err, ENOTSUP, "%s", found.obstacle);
    if (found.preload_failure)
        return error_set(err, text_starts(found.preload_failure, library) ? ELIBACC : EINVAL, "%s",
                         found.preload_failure);
    if (found.preloaded && text_equal(path_name(found.preloaded), path_name(library)))
        return 0;
    const char *preload = pairs_get(&target.context.environment, "LD_PRELOAD");
    if (!preload || !text_starts(preload, library))
        return error_set(err, EINVAL, "the command sets or clears LD_PRELOAD itself");
    return error_set(err, EINVAL, "%s would not serve %s: %s", library, target.path,
                     found.evidence);
}

int preload_allocator(const char *library, const struct strlist *argv, struct pairs *env,
                      struct error *err)
{
    const char *own = pairs_get(env, "LD_PRELOAD");
    const char *others = own ? own : getenv("LD_PRELOAD");
    AUTO_FREE char *value =
        others && others[0] ? xasprintf("%s:%s", library, others) : xstrdup(library);
    AUTO(pairs) struct pairs trial = {0};

    pairs_extend(&trial, env);
    pairs_set(&trial, "LD_PRELOAD", value);
    int rc = check_effect(library, argv, &trial, err);
    if (rc == 0 || rc == -ENOENT)
        pairs_set(env, "LD_PRELOAD", value);
    return rc;
}
