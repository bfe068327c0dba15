#include "probes/program/git.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/capture.h"

enum {
    FILE_MAX_BYTES = 256 << 20, /* packed-refs can be large */
    SYMBOLIC_DEPTH_MAX = 5,     /* git's own limit */
    SHA1_DIGITS = 40,
    SHA256_DIGITS = 64,
};

/* The trimmed text of a regular file, or NULL. */
static char *read_text(const char *folder, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
    AUTO(strbuf) struct strbuf text = {0};
    struct stat info;

    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode) ||
        file_read(path, FILE_MAX_BYTES, &text, NULL) < 0 || !text.data)
        return NULL;
    return xstrdup(text_trim(text.data));
}

static char *resolve(const char *folder, const char *path)
{
    AUTO_FREE char *joined = path_from(folder, path);

    return realpath(joined, NULL);
}

/* `.git` is git's folder or, in a worktree or a submodule, a file that points to it. */
static char *git_folder_of(const char *root)
{
    AUTO_FREE char *pointer = read_text(root, ".git");
    const char *target = pointer ? text_after(pointer, "gitdir: ") : ".git";
    AUTO_FREE char *folder = target ? resolve(root, target) : NULL;
    AUTO_FREE char *head = folder ? read_text(folder, "HEAD") : NULL;

    return head ? TAKE(folder) : NULL;
}

/* The object id at the start of `text`, or NULL. */
static char *object_id(const char *text)
{
    size_t digits = strspn(text, "0123456789abcdef");

    return digits == SHA1_DIGITS || digits == SHA256_DIGITS ? xstrndup(text, digits) : NULL;
}

static char *read_packed_reference(const char *common, const char *name)
{
    AUTO_FREE char *packed = read_text(common, "packed-refs");

    for (char *rest = packed; rest;) {
        const char *line = strsep(&rest, "\n");
        const char *space = strchr(line, ' ');

        if (space && text_equal(space + 1, name))
            return object_id(line);
    }
    return NULL;
}

static char *read_commit(const char *folder, const char *common)
{
    AUTO_FREE char *value = read_text(folder, "HEAD");

    for (int depth = 0; value && depth < SYMBOLIC_DEPTH_MAX; depth++) {
        const char *name = text_after(value, "ref: ");

        if (!name)
            return object_id(value);
        AUTO_FREE char *loose = read_text(common, name);
        if (!loose)
            return read_packed_reference(common, name);
        text_set(&value, loose);
    }
    return NULL;
}

/* "x/.git", "x/.bare" and "x.git" all belong to x. */
static char *repository_name(const char *path)
{
    const char *name = path_name(path);
    AUTO_FREE char *parent = path_folder(path);

    if (text_equal(name, ".git") || text_equal(name, ".bare"))
        name = path_name(parent);
    size_t length = strlen(name) - (text_ends(name, ".git") ? strlen(".git") : 0);
    return length > 0 ? xstrndup(name, length) : NULL;
}

static struct git_state read_state(const char *root, const char *folder)
{
    AUTO_FREE char *pointer = read_text(folder, "commondir");
    AUTO_FREE char *common = pointer ? resolve(folder, pointer) : NULL;

    return (struct git_state){
        .name = repository_name(common ? common : root),
        .root = xstrdup(root),
        .commit = read_commit(folder, common ? common : folder),
    };
}

struct git_state git_observe(const char *folder)
{
    AUTO_FREE char *root = realpath(folder, NULL);

    while (root) {
        AUTO_FREE char *git_folder = git_folder_of(root);

        if (git_folder)
            return read_state(root, git_folder);
        if (text_equal(root, "/"))
            break;
        AUTO_FREE char *parent = path_folder(root);
        text_set(&root, parent);
    }
    return (struct git_state){0};
}

void git_observe_dirty(struct git_state *state)
{
    /* It must write no index, and leave no file monitor running beside the benchmark. */
    const char *const argv[] = {"git",
                                "--no-optional-locks",
                                "-c",
                                "core.fsmonitor=",
                                "status",
                                "--branch",
                                "--porcelain=v2",
                                "--untracked-files=no",
                                NULL};
    const struct capture_request request = {argv, environ, .folder = state->root};
    AUTO(strbuf) struct strbuf output = {0};

    if (!state->root || capture_output(&request, &output) != 0)
        return;
    state->dirty = TRISTATE_NO;
    for (char *rest = output.data; rest;) {
        const char *line = strsep(&rest, "\n");
        const char *commit = text_after(line, "# branch.oid ");

        if (commit && !state->commit)
            state->commit = object_id(commit);
        else if (line[0] != '#' && line[0] != '\0')
            state->dirty = TRISTATE_YES;
    }
}

void git_state_clear(struct git_state *state)
{
    free(state->name);
    free(state->root);
    free(state->commit);
    *state = (struct git_state){0};
}
