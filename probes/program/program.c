#include "probes/program/program.h"

#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/allocator.h"
#include "probes/program/build.h"
#include "probes/program/variables.h"

enum {
    SCRIPT_READ_MAX_BYTES = 256 << 20,
    TIMESTAMP_GRAIN_S = 2, /* a file this fresh could change again and keep its date */
};

int program_find(const char *name, const struct pairs *env, char **out_path, struct error *err)
{
    AUTO(context) struct context context = context_new(env);

    return context_find_program(&context, name, out_path, err);
}

static void observe_script(const char *path, struct facts *out)
{
    AUTO(strbuf) struct strbuf text = {0};
    struct error err;

    if (file_read(path, SCRIPT_READ_MAX_BYTES, &text, &err) < 0)
        facts_mark(out, FACT_PROGRAM_SCRIPT_SHA256, FACT_ABSENT, err.message);
    else
        facts_set_text(out, FACT_PROGRAM_SCRIPT_SHA256, digest_bytes(text.data, text.length).hex);
}

static void observe_hash(const struct binary *binary, struct pairs *hashes, struct facts *out)
{
    const struct stat *status = &binary->status;
    const bool settled = time(NULL) - status->st_ctime > TIMESTAMP_GRAIN_S;
    AUTO_FREE char *key = xasprintf("%ju %ju %jd", (uintmax_t)status->st_dev,
                                    (uintmax_t)status->st_ino, (intmax_t)status->st_ctime);
    const char *known = hashes ? pairs_get(hashes, key) : NULL;

    if (known) {
        facts_set_text(out, FACT_PROGRAM_SHA256, known);
        return;
    }
    const struct digest digest = digest_bytes(binary->file.data, binary->file.length);
    facts_set_text(out, FACT_PROGRAM_SHA256, digest.hex);
    if (hashes && settled)
        pairs_set(hashes, key, digest.hex);
}

static void observe_build(const struct target *target, const struct binary *binary,
                          struct facts *out)
{
    AUTO_FREE char *debug_evidence = build_debug_evidence(target, binary);
    AUTO(strlist) struct strlist sanitizers = {0};

    facts_set_text(out, FACT_PROGRAM_PATH, target->path);
    facts_set_integer(out, FACT_PROGRAM_SIZE, (int64_t)binary->file.length);
    facts_set_bool(out, FACT_PROGRAM_STATIC, !binary->interpreter);
    build_sanitizers(binary, &sanitizers);
    facts_set_list(out, FACT_PROGRAM_SANITIZERS, &sanitizers);
    if (debug_evidence) {
        facts_set_bool(out, FACT_PROGRAM_DEBUG_BUILD, true);
        facts_set_text(out, FACT_PROGRAM_DEBUG_EVIDENCE, debug_evidence);
    } else {
        facts_mark(out, FACT_PROGRAM_DEBUG_BUILD, FACT_ABSENT, "it shows no sign of one");
    }
}

/* jemalloc reads options from the target of this link. */
static void observe_malloc_conf(struct facts *out)
{
    char options[PATH_MAX] = "";

    if (readlink("/etc/malloc.conf", options, sizeof(options) - 1) > 0)
        facts_set_text(out, FACT_PROGRAM_MALLOC_CONF, options);
}

static void observe_allocator(const struct target *target, const struct binary *binary,
                              struct facts *out)
{
    AUTO(allocator) struct allocator allocator = allocator_identify(target, binary);
    AUTO_FREE char *inspected = target_describe(target);
    AUTO_FREE char *evidence = xasprintf("%s; inspected %s", allocator.evidence, inspected);
    const char *problem =
        allocator.preload_failure ? allocator.preload_failure : allocator.preload_ignored;

    if (allocator.name) {
        facts_set_text(out, FACT_PROGRAM_ALLOCATOR, allocator.name);
        facts_set_text(out, FACT_PROGRAM_ALLOCATOR_EVIDENCE, evidence);
    } else {
        facts_mark(out, FACT_PROGRAM_ALLOCATOR, FACT_ABSENT, evidence);
    }
    if (problem)
        facts_set_text(out, FACT_PROGRAM_PRELOAD_PROBLEM, problem);
    if (text_equal(allocator.name, "jemalloc"))
        observe_malloc_conf(out);
}

void program_observe(const struct strlist *argv, const struct pairs *env, struct pairs *hashes,
                     struct facts *out)
{
    AUTO(target) struct target target = target_resolve(argv, env);
    SCOPED(binary) binary = NULL;
    struct error err;

    variables_observe(&target.context.environment, out);
    if (target.script)
        observe_script(target.script, out);
    int rc = target_open(&target, &binary, &err);
    if (rc < 0) {
        facts_mark(out, FACT_PROGRAM_ALLOCATOR, rc == -EACCES ? FACT_DENIED : FACT_ABSENT,
                   err.message);
        return;
    }
    observe_hash(binary, hashes, out);
    observe_build(&target, binary, out);
    observe_allocator(&target, binary, out);
}
