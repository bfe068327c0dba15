#include "auditor/revisions/build.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "auditor/revisions/checkout.h"
#include "auditor/revisions/places.h"
#include "core/base/clock.h"
#include "core/base/strbuf.h"

#define CLAIM_PAUSE_NS (50 * NS_PER_MS)

/* A build made under other values of these would make the revisions differ by more than their code.
 */
static const char *const compiler_variables[] = {
    "CC",        "CXX",       "FC",      "CFLAGS",  "CXXFLAGS",         "CPPFLAGS",
    "FFLAGS",    "LDFLAGS",   "GOFLAGS", "GOAMD64", "CMAKE_BUILD_TYPE", "RUSTUP_TOOLCHAIN",
    "JAVA_HOME", "RUSTFLAGS",
};

static char *key_of(const struct revision *revision, const char *command)
{
    AUTO(strbuf) struct strbuf key = {0};
    struct utsname system = {0};

    uname(&system);
    strbuf_printf(&key, "build %s %s\n", revision_id(revision), system.machine);
    for (size_t i = 0; command && i < ARRAY_LEN(compiler_variables); i++) {
        const char *value = getenv(compiler_variables[i]);

        if (value)
            strbuf_printf(&key, "%s=%s\n", compiler_variables[i], value);
    }
    strbuf_printf(&key, "\n%s", command ? command : "");
    return strbuf_take(&key);
}

int build_hold(const struct revision *revision, const char *command, const char *here,
               struct build **out, struct error *err)
{
    SCOPED(build) build = xcalloc(1, sizeof *build);

    build->command = places_fill(&(struct places){.here = here}, command, true);

    AUTO_FREE char *key = key_of(revision, build->command);
    const int rc = cache_hold(key, &build->entry, err);
    if (rc < 0)
        return rc;
    build->tree = xasprintf("%s/tree", build->entry->folder);
    *out = TAKE(build);
    return 0;
}

void build_free(struct build *build)
{
    if (!build)
        return;
    cache_entry_free(build->entry);
    free(build->tree);
    free(build->command);
    free(build);
}

bool build_is_ready(const struct build *build)
{
    return cache_is_complete(build->entry);
}

static int fill(const struct build *build, const struct repository *repository,
                const struct revision *revision, const struct build_watch *watch, struct error *err)
{
    AUTO_FREE char *command =
        places_fill(&(struct places){.tree = build->tree}, build->command, true);
    AUTO_FREE char *content = xasprintf("%s%s", revision->edits ? "(with edits) " : "",
                                        command ? build->command : "(checkout only)");
    int rc = cache_empty(build->entry, err);

    if (rc == 0)
        rc = checkout_make(repository, revision, build->tree, err);
    if (rc == 0 && command && (rc = build_command_run(command, build->tree, watch, err)) < 0)
        error_prefix(err, "the build of %s failed", revision->name);
    if (rc == 0)
        rc = cache_complete(build->entry, revision->commit, content, err);
    if (rc < 0)
        cache_discard(build->entry);
    return rc;
}

int build_make(const struct build *build, const struct repository *repository,
               const struct revision *revision, const struct build_watch *watch, struct error *err)
{
    const int64_t started_ns = clock_monotonic_ns();

    while (!cache_claim(build->entry)) {
        if (!watch->proceed(watch->context, clock_monotonic_ns() - started_ns,
                            "waiting for another benchvet that builds it"))
            return error_set(err, EINTR, "interrupted while waiting for the build of %s",
                             revision->name);
        clock_sleep_ns(CLAIM_PAUSE_NS);
    }
    const int rc = build_is_ready(build) ? 0 : fill(build, repository, revision, watch, err);

    cache_unclaim(build->entry);
    return rc;
}
