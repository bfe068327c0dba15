#include "probes/program/context.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/program/shell.h"

#define PATH_DEFAULT "/bin:/usr/bin"

struct context context_new(const struct pairs *env)
{
    struct context context = {0};

    for (char **entry = environ; entry && *entry; entry++)
        context_assign(&context, *entry);
    if (env)
        pairs_extend(&context.environment, env);
    return context;
}

struct context context_copy(const struct context *context)
{
    struct context copy = {.folder = xstrdup(context->folder)};

    pairs_extend(&copy.environment, &context->environment);
    return copy;
}

void context_clear(struct context *context)
{
    pairs_clear(&context->environment);
    text_set(&context->folder, NULL);
}

bool context_assign(struct context *context, const char *word)
{
    const size_t length = shell_assigned_length(word);

    if (length == 0)
        return false;
    AUTO_FREE char *name = xstrndup(word, length);
    pairs_set(&context->environment, name, word + length + 1);
    return true;
}

void context_enter(struct context *context, const char *folder)
{
    AUTO_FREE char *path = context_path(context, folder);

    text_set(&context->folder, path);
}

char *context_path(const struct context *context, const char *path)
{
    const char *relative = text_after(path, "./");

    if (!context->folder || path[0] == '/')
        return xstrdup(path);
    return xasprintf("%s/%s", context->folder, relative ? relative : path);
}

/* 0, or what exec would fail with. */
static int exec_errno(const char *path)
{
    struct stat info;

    if (stat(path, &info) < 0)
        return ENOENT;
    return S_ISREG(info.st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

static void list_candidates(const struct context *context, const char *name, struct strlist *out)
{
    const char *search = pairs_get(&context->environment, "PATH");
    AUTO_FREE char *folders = xstrdup(search ? search : PATH_DEFAULT);

    if (strchr(name, '/')) {
        strlist_add_owned(out, context_path(context, name));
        return;
    }
    for (char *rest = folders; rest && name[0];) {
        const char *folder = strsep(&rest, ":");
        AUTO_FREE char *path = xasprintf("%s/%s", folder[0] ? folder : ".", name);

        strlist_add_owned(out, context_path(context, path));
    }
}

int context_find_program(const struct context *context, const char *name, char **out_path,
                         struct error *err)
{
    AUTO(strlist) struct strlist candidates = {0};
    const char *refused = NULL;

    list_candidates(context, name, &candidates);
    for (size_t i = 0; i < candidates.count; i++) {
        const int code = exec_errno(candidates.items[i]);

        if (code == 0) {
            *out_path = xstrdup(candidates.items[i]);
            return 0;
        }
        if (code == EACCES && !refused)
            refused = candidates.items[i];
    }
    if (refused)
        return error_set(err, EACCES, "%s is not an executable file", refused);
    AUTO_FREE char *local = context_path(context, name);
    if (strchr(name, '/'))
        return error_set(err, ENOENT, "%s does not exist", local);
    if (exec_errno(local) == 0)
        return error_set(err, ENOENT, "%s is not in PATH; for the one here, write ./%s", name,
                         name);
    return error_set(err, ENOENT, "%s is not in PATH", name);
}
