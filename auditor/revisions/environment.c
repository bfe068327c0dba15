#include "auditor/revisions/environment.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/revisions/git.h"
#include "auditor/revisions/inventory.h"
#include "core/base/files.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

#define BESIDE_PROGRAMS "../lib{,64}{,/node_modules,/python*/*-packages}"

/* They tell one terminal, login or CI job from another. Any other variable may change a build. */
static const char *const incidental[] = {
    "@(_|PWD|OLDPWD|SHLVL|MAKELEVEL|HOSTNAME|MAIL|TMPDIR|EDITOR|VISUAL|PAGER|LESS?(OPEN|CLOSE))",
    "@(PS[0-4]|PROMPT?(_COMMAND)|HIST@(FILE|SIZE|FILESIZE|CONTROL)|DIRENV_*|SUDO_COMMAND)",
    "@(TERM|TERM_*|COLORTERM|COLUMNS|LINES|LS_COLORS|NO_COLOR|TMUX*|STY|WINDOWID|*_TTY)",
    "@(ALACRITTY|GHOSTTY|GNOME|ITERM|KITTY|KONSOLE|VSCODE|VTE|WEZTERM|ZELLIJ|ATUIN|STARSHIP)_*",
    "@(SSH_*|DISPLAY|WAYLAND_*|XAUTHORITY|DBUS_*|XDG_@(SESSION_*|SEAT|VTNR|ACTIVATION_*))",
    "@(WSL_INTEROP|WT_SESSION|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MEMORY_PRESSURE_*)",
    "@(GITHUB|ACTIONS|RUNNER|CI|GITLAB|BUILDKITE|CIRCLE|TRAVIS|JENKINS|HUDSON|SLURM|SLURMD)_*",
    "@(@(BUILD|JOB)_@(ID|NUMBER|TAG|*URL|*NAME)|RUN_*_URL|EXECUTOR_NUMBER|NODE_NAME)",
    "@(GIT_@(AUTHOR_DATE|BRANCH|?(PREVIOUS_*)COMMIT)|BENCHVET_*|HYPERFINE_*)",
    "*_@(TOKEN|SECRET|PASSWORD|ACCESS_KEY|ACCESS_KEY_ID)",
    NULL,
};

static const char *const search_paths[] = {
    "PATH",           "LD_LIBRARY_PATH",    "LIBRARY_PATH",    "CPATH",
    "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH",
    "PYTHONPATH",     "NODE_PATH",          "CLASSPATH",       "PERL5LIB",
    "RUBYLIB",        "JULIA_LOAD_PATH",
};

/* Where what is compiled goes, and the folder of a checkout that takes a shared one's place. */
static const struct build_folder {
    const char *name, *own;
    const char *setting; /* that does the same in the user's configuration of Cargo */
} build_folders[] = {
    {"CARGO_TARGET_DIR", "target", "target-dir"},
    {"CARGO_BUILD_TARGET_DIR", "target", NULL},
    {"CARGO_BUILD_BUILD_DIR", "target", "build-dir"},
    {"PYTHONPYCACHEPREFIX", "__pycache__", NULL},
};

enum {
    CONFIG_MAX_BYTES = 1 << 20
};

void environment_of_build(const char *command, struct strlist *out)
{
    AUTO(strlist) struct strlist all = {0};

    git_environment(&all);
    for (size_t i = 0; i < all.count; i++) {
        AUTO_FREE char *name = xstrndup(all.items[i], strcspn(all.items[i], "="));
        AUTO_FREE char *mention = xasprintf("*$?({)%s?([!A-Z_0-9]*)", name);

        /* The shell sets PWD anew. */
        if (!text_any(text_matches, name, incidental) ||
            (!text_equal(name, "PWD") && text_matches(command, mention)))
            strlist_add(out, all.items[i]);
    }
    strlist_sort_unique(out);
}

bool environment_is_search_path(const char *name)
{
    return text_index(name, search_paths, ARRAY_LEN(search_paths)) >= 0;
}

static const char *value_of(const struct pairs *variables, const char *name)
{
    const char *given = pairs_get(variables, name);

    return given ? given : getenv(name);
}

void environment_code_folders(const char *program, const struct pairs *variables,
                              struct strlist *out)
{
    AUTO(strlist) struct strlist folders = {0};

    strlist_add_owned(&folders, path_folder(program));
    strlist_add_owned(&folders, path_xdg("PYTHONUSERBASE", ".local", "lib"));
    for (size_t i = 0; i < ARRAY_LEN(search_paths); i++) {
        const char *list = value_of(variables, search_paths[i]);

        strlist_split(&folders, list ? list : "", ":");
    }
    for (size_t i = 0; i < folders.count; i++) {
        AUTO_FREE char *pattern = path_from(folders.items[i], BESIDE_PROGRAMS);
        glob_t found = {0};

        if (*pattern != '/')
            continue;
        strlist_add(out, folders.items[i]);
        glob(pattern, GLOB_BRACE, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++)
            strlist_add_owned(out, path_resolved(found.gl_pathv[j]));
        globfree(&found);
    }
    strlist_sort_unique(out);
}

/* The place in `tree` that matches a path into the working tree; else NULL. */
static char *counterpart(const char *top, const char *tree, const char *path)
{
    AUTO_FREE char *real = *path == '/' && !path_within(path, tree) ? realpath(path, NULL) : NULL;
    const char *rest = path_within(path, tree) ? NULL : path_within(real ? real : path, top);

    return rest ? xasprintf("%s%s%s", tree, *rest ? "/" : "", rest) : NULL;
}

/* The old entry stays behind the new one, as it may hold tools that git does not track. */
static char *lead_into(const char *top, const char *tree, const char *list)
{
    AUTO_FREE char *entries = xstrdup(list);
    struct strbuf led = {0};

    for (char *rest = entries, *entry; (entry = strsep(&rest, ":"));) {
        AUTO_FREE char *own = counterpart(top, tree, entry);

        strbuf_printf(&led, "%s%s%s%s", own ? own : "", own ? ":" : "", entry, rest ? ":" : "");
    }
    return strbuf_take(&led);
}

char *environment_cargo_config(void)
{
    return path_xdg("CARGO_HOME", ".cargo", "config.toml");
}

static bool is_shared(const struct build_folder *folder)
{
    const char *value = getenv(folder->name);
    AUTO_FREE char *config = environment_cargo_config();
    AUTO(strbuf) struct strbuf text = {0};
    AUTO(strlist) struct strlist words = {0};

    if (value || !folder->setting)
        return value && *value == '/';
    file_read(config, CONFIG_MAX_BYTES, &text, NULL);
    strlist_split(&words, strbuf_text(&text), "=.\n");
    return strlist_contains(&words, folder->setting);
}

void environment_confine(const char *top, const char *tree, struct pairs *variables)
{
    for (size_t i = 0; i < ARRAY_LEN(search_paths); i++) {
        const char *list = value_of(variables, search_paths[i]);
        AUTO_FREE char *led = list ? lead_into(top, tree, list) : NULL;

        if (!text_equal(led, list))
            pairs_set(variables, search_paths[i], led);
    }
    for (size_t i = 0; i < ARRAY_LEN(build_folders); i++) {
        if (!is_shared(&build_folders[i]) || pairs_get(variables, build_folders[i].name))
            continue;

        AUTO_FREE char *own = xasprintf("%s/%s", tree, build_folders[i].own);
        pairs_set(variables, build_folders[i].name, own);
    }
}

static bool is_installed(const char *path)
{
    AUTO_FREE char *folder = path_folder(path);

    return stamp_of(path).mode &&
           (TEXT_ANY(text_has, path, "/node_modules/", "/vendor/bin/") ||
            stamp_in(folder, "../pyvenv.cfg").mode || stamp_in(folder, "../conda-meta").mode);
}

char *environment_find_installed(const char *top, const char *tree, const char *folder,
                                 const char *complaint)
{
    AUTO(strlist) struct strlist words = {0};

    strlist_split(&words, complaint, " \n:'\"`");
    for (size_t i = 0; i < words.count; i++) {
        AUTO_FREE char *missing = path_from(folder, words.items[i]);
        const char *rest = path_within(missing, tree);
        AUTO_FREE char *users = rest ? path_from(top, rest) : NULL;

        if (users && !stamp_of(missing).mode && is_installed(users))
            return TAKE(users);
    }
    return NULL;
}
