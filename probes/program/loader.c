#include "probes/program/loader.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/capture.h"
#include "probes/program/shell.h"

#define PRELOAD_SEPARATORS " :\n"

enum {
    PRELOAD_FILE_MAX_BYTES = 1 << 16
};

static bool is_musl(const struct binary *binary)
{
    return binary->interpreter && text_starts(path_name(binary->interpreter), "ld-musl");
}

/* A file can name any program as its interpreter, and inspecting it must not execute that one. */
static bool is_system_loader(const char *path)
{
    return text_starts(path_name(path), "ld") && !strstr(path, "..") &&
           TEXT_ANY(text_starts, path, "/lib/", "/lib32/", "/lib64/", "/usr/lib", "/nix/store/",
                    "/gnu/store/");
}

/* The program's own loader or, in place of a private copy of glibc's, ours. NULL if neither. */
static char *choose_loader(const struct binary *binary)
{
    SCOPED(binary) self = NULL;

    if (is_system_loader(binary->interpreter))
        return access(binary->interpreter, X_OK) == 0 ? xstrdup(binary->interpreter) : NULL;
    if (binary_open("/proc/self/exe", &self, NULL) < 0 || self->machine != binary->machine ||
        is_musl(self) != is_musl(binary))
        return NULL;
    return xstrdup(self->interpreter);
}

static int run_loader(const char *loader, const struct target *target, struct strbuf *out)
{
    /* Only these: others, such as LD_AUDIT, would make the loader run foreign code. */
    static const char *const variables[] = {"LD_PRELOAD", "LD_LIBRARY_PATH"};
    AUTO_FREE char *program = realpath(target->path, NULL); /* for $ORIGIN */
    const char *const argv[] = {loader, "--list", program, NULL};
    AUTO(strlist) struct strlist environment = {0};

    strlist_add(&environment, "LC_ALL=C");
    for (size_t i = 0; i < ARRAY_LEN(variables); i++) {
        const char *value = pairs_get(&target->context.environment, variables[i]);

        if (value)
            strlist_add_owned(&environment, xasprintf("%s=%s", variables[i], value));
    }
    const struct capture_request request = {argv, environment.items, target->context.folder,
                                            .with_stderr = true};
    return capture_output(&request, out);
}

/* The entry that stands for the same file name as `name`, or NULL. */
static const char *find_entry(const struct strlist *entries, const char *name)
{
    for (size_t i = 0; i < entries->count; i++)
        if (text_equal(path_name(entries->items[i]), path_name(name)))
            return entries->items[i];
    return NULL;
}

/* `line` is "NAME => PATH (0x...)" or "PATH (0x...)". */
static void add_library(struct libraries *list, char *line, const struct target *target,
                        const struct strlist *preloads)
{
    char *address = strstr(line, " (0x");
    const char *arrow = strstr(line, " => ");
    const char *path = arrow ? arrow + strlen(" => ") : line;

    if (!address)
        return;
    *address = '\0';
    if (strchr(path, '/'))
        *ARRAY_PUSH(list->items, list->count) = (struct library){
            context_path(&target->context, path), find_entry(preloads, path) != NULL};
}

static void fail_preload(struct libraries *list, const char *entry, const char *cause)
{
    if (!list->preload_failure)
        list->preload_failure = xasprintf("%s cannot be preloaded: %s", entry, cause);
}

/* glibc skips a bad preload with "object 'X' from LD_PRELOAD cannot be preloaded (CAUSE): ...". */
static void add_complaint(struct libraries *list, const char *line, bool fatal,
                          const struct strlist *entries)
{
    static const char skipped[] = "cannot be preloaded (";
    const char *found = strstr(line, skipped);
    const char *start = found ? found + strlen(skipped) : line;
    AUTO_FREE char *cause = xstrndup(start, strcspn(start, found ? ")" : ""));

    if (!found && !fatal)
        return;
    if (!found && !list->failure)
        list->failure = xstrdup(line);
    for (size_t i = 0; i < entries->count; i++)
        if (strstr(line, entries->items[i]))
            fail_preload(list, entries->items[i],
                         text_starts(cause, "cannot open shared") ? "it was not found" : cause);
}

/* musl skips a missing preload without a word. */
static void check_all_loaded(struct libraries *list, const struct strlist *entries)
{
    AUTO(strlist) struct strlist paths = {0};

    for (size_t i = 0; i < list->count; i++)
        strlist_add(&paths, list->items[i].path);
    for (size_t i = 0; i < entries->count; i++)
        if (!find_entry(&paths, entries->items[i]))
            fail_preload(list, entries->items[i], "musl's loader did not find it");
}

struct libraries libraries_list(const struct target *target, const struct binary *binary)
{
    const char *preload = pairs_get(&target->context.environment, "LD_PRELOAD");
    AUTO_FREE char *loader = choose_loader(binary);
    AUTO(strlist) struct strlist entries = {0};
    AUTO(strlist) struct strlist preloads = {0};
    AUTO(strbuf) struct strbuf system_preloads = {0};
    AUTO(strbuf) struct strbuf output = {0};
    struct libraries list = {0};

    if (!loader) {
        list.failure = xasprintf("its loader %s is not this system's", binary->interpreter);
        return list;
    }
    if (preload && strstr(preload, SHELL_UNKNOWN)) {
        list.failure = xstrdup("only running the shell would tell what LD_PRELOAD holds");
        return list;
    }
    strlist_split(&entries, preload ? preload : "", PRELOAD_SEPARATORS);
    strlist_extend(&preloads, &entries);
    if (file_read("/etc/ld.so.preload", PRELOAD_FILE_MAX_BYTES, &system_preloads, NULL) == 0)
        strlist_split(&preloads, strbuf_text(&system_preloads), PRELOAD_SEPARATORS);

    const bool failed = run_loader(loader, target, &output) != 0;
    for (char *rest = output.data; rest;) {
        char *line = strsep(&rest, "\n");

        /* musl lists itself first, and again in its true place. */
        if (line[0] == '\t' && text_starts(line + 1, loader))
            continue;
        if (line[0] == '\t')
            add_library(&list, line + 1, target, &preloads);
        else if (line[0])
            add_complaint(&list, line, failed, &entries);
    }
    if (failed && !list.failure)
        list.failure = xasprintf("%s could not list its libraries", loader);
    if (is_musl(binary) && !failed)
        check_all_loaded(&list, &entries);
    return list;
}

void libraries_clear(struct libraries *libraries)
{
    for (size_t i = 0; i < libraries->count; i++)
        free(libraries->items[i].path);
    free(libraries->items);
    free(libraries->failure);
    free(libraries->preload_failure);
    *libraries = (struct libraries){0};
}
