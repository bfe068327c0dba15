#include "auditor/experiment/setup/allocators.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/allocator.h"

#define REBUILD "to compare allocators, make a build with each"

/* A program that is not there yet will fail by itself if it never comes. */
static int unless_missing(int rc)
{
    return rc == -ENOENT ? 0 : rc;
}

static int check_effect(const char *library, const struct strlist *argv, const struct pairs *env,
                        struct error *err)
{
    AUTO(target) struct target target = target_resolve(argv, env);
    AUTO(allocator) struct allocator found = {0};
    int rc = allocator_of_target(&target, &found, err);

    if (rc < 0)
        return unless_missing(rc);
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
    const int rc = check_effect(library, argv, &trial, err);
    if (rc == 0)
        pairs_set(env, "LD_PRELOAD", value);
    return rc;
}

/* The C library's allocator is the one left when nothing is preloaded or linked before it. */
static int select_libc(const char *name, const struct strlist *argv, const struct pairs *env,
                       struct error *err)
{
    AUTO(target) struct target target = target_resolve(argv, env);
    AUTO(allocator) struct allocator found = {0};
    int rc = allocator_of_target(&target, &found, err);

    if (rc < 0)
        return unless_missing(rc);
    if (found.preload_failure)
        return error_set(err, EINVAL, "%s", found.preload_failure);
    if (text_equal(found.name, name) || (!found.name && target.launcher))
        return 0;
    if (!found.name)
        return error_set(err, EINVAL, "the allocator of %s is unknown: %s", target.path,
                         found.evidence);
    return error_set(err, EINVAL, "%s uses %s (%s); %s", target.path, found.name, found.evidence,
                     found.preloaded ? "take that out of LD_PRELOAD" : REBUILD);
}

static int select_known(const struct known_allocator *known, const struct strlist *argv,
                        struct pairs *env, struct error *err)
{
    for (const char *const *soname = known->sonames; *soname; soname++) {
        int rc = preload_allocator(*soname, argv, env, err);

        if (rc != -ELIBACC)
            return rc;
    }
    return error_set(err, ELIBACC,
                     "the program's loader finds no lib%s; install it (Debian: `apt install %s`), "
                     "or give the library's path",
                     known->name, known->package);
}

static int select_path(const char *path, const struct strlist *argv, struct pairs *env,
                       struct error *err)
{
    SCOPED(binary) library = NULL;
    int rc = binary_open(path, &library, err);

    if (rc < 0)
        return rc;
    if (!binary_exports(library, "malloc"))
        return error_set(err, EINVAL, "it exports no malloc, so it is no allocator");
    AUTO_FREE char *absolute = realpath(path, NULL);
    if (!absolute)
        return error_errno(err, "cannot resolve %s", path);
    if (strpbrk(absolute, PRELOAD_SEPARATORS))
        return error_set(err, EINVAL,
                         "LD_PRELOAD cannot hold the space or colon in %s; copy it elsewhere",
                         absolute);
    return preload_allocator(absolute, argv, env, err);
}

static int refuse_name(const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    AUTO(strbuf) struct strbuf names = {0};

    suggestion_offer(&suggestion, ALLOCATOR_GLIBC);
    for (const struct known_allocator *known = known_allocators; known->name; known++) {
        suggestion_offer(&suggestion, known->name);
        strbuf_printf(&names, ", %s", known->name);
    }
    if (suggestion.best)
        return error_set(err, EINVAL, "--allocator %s: no such allocator; did you mean %s?", name,
                         suggestion.best);
    return error_set(
        err, EINVAL,
        "--allocator %s: no such allocator; use %s, %s%s, or a path such as ./lib%s.so", name,
        ALLOCATOR_GLIBC, ALLOCATOR_MUSL, strbuf_text(&names), name);
}

static bool names_libc(const char *name)
{
    return text_equal(name, ALLOCATOR_GLIBC) || text_equal(name, ALLOCATOR_MUSL);
}

static const struct known_allocator *find_known(const char *name)
{
    for (const struct known_allocator *known = known_allocators; known->name; known++)
        if (text_equal(name, known->name))
            return known;
    return NULL;
}

int allocators_check_names(const struct strlist *names, struct error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];

        if (!names_libc(name) && !find_known(name) && !strchr(name, '/') && !strstr(name, ".so"))
            return refuse_name(name, err);
    }
    return 0;
}

int allocators_select(const char *allocator, const struct strlist *argv, struct pairs *env,
                      struct error *err)
{
    const struct known_allocator *known = find_known(allocator);
    const int rc = names_libc(allocator)    ? select_libc(allocator, argv, env, err)
                   : known                  ? select_known(known, argv, env, err)
                   : strchr(allocator, '/') ? select_path(allocator, argv, env, err)
                                            : preload_allocator(allocator, argv, env, err);

    if (rc == -ENOTSUP && err) {
        const struct error cause = *err;

        error_format(err, "no preload can take effect: %s; " REBUILD, cause.message);
    }
    if (rc < 0)
        error_prefix(err, "--allocator %s", allocator);
    return rc;
}

int allocators_check_preload(const struct strlist *argv, const struct pairs *env, struct error *err)
{
    AUTO(target) struct target target = target_resolve(argv, env);
    AUTO(allocator) struct allocator found = {0};
    const char *preload = pairs_get(&target.context.environment, "LD_PRELOAD");

    if (!preload || allocator_of_target(&target, &found, NULL) < 0)
        return 0;
    if (found.preload_failure)
        return error_set(err, ELIBACC, "%s; correct LD_PRELOAD", found.preload_failure);
    /* What the user's session preloads into everything is no variant: a finding is enough. */
    if (found.preload_ignored && !text_equal(preload, getenv("LD_PRELOAD")))
        return error_set(err, EINVAL, "%s; " REBUILD, found.preload_ignored);
    return 0;
}
