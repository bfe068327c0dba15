#include "probes/program/target.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

enum {
    STEPS_MAX = 16,          /* ends a script that names itself */
    SHEBANG_MAX_BYTES = 256, /* the kernel's limit */
    SCRIPT_MAX_BYTES = 1 << 20,
};

static void add_words(struct strlist *list, char *const *words)
{
    for (; words && *words; words++)
        strlist_add(list, *words);
}

/* Each look_through function gives the next command in `next`, or leaves it empty. */
static void look_through_env(const struct starter *env, char *const *words, struct context *context,
                             struct strlist *next)
{
    struct starter_option option;

    for (size_t taken; (taken = starter_read_option(env, words, &option)) > 0; words += taken) {
        const bool is_long = option.name[1] == '-';

        if (text_equal(option.name, is_long ? "--ignore-environment" : "-i") ||
            text_equal(option.name, "-")) {
            pairs_clear(&context->environment);
        } else if (!option.value) {
            continue;
        } else if (text_equal(option.name, is_long ? "--unset" : "-u")) {
            pairs_set(&context->environment, option.value, NULL);
        } else if (text_equal(option.name, is_long ? "--chdir" : "-C")) {
            context_enter(context, option.value);
        } else if (text_equal(option.name, is_long ? "--split-string" : "-S")) {
            strlist_add(next, "/usr/bin/env");
            shell_read_command(option.value, &context->environment, next);
            add_words(next, words + taken);
            return;
        }
    }
    for (; *words && strchr(*words, '='); words++)
        context_assign(context, *words);
    add_words(next, words);
}

static void apply_builtin(char *const *words, struct context *context)
{
    if (text_equal(words[0], "cd"))
        context_enter(context, words[1] ? words[1] : SHELL_UNKNOWN);
    for (char *const *word = words + 1; *word; word++) {
        if (text_equal(words[0], "export"))
            context_assign(context, *word);
        else if (text_equal(words[0], "unset"))
            pairs_set(&context->environment, *word, NULL);
    }
}

/* How likely a program in a pipeline or list is the one that the user means to measure. */
static int interest(const char *name)
{
    static const char *const plumbing[] = {"cat",   "cp",  "cut",   "date", "grep",  "head",
                                           "mkdir", "mv",  "rm",    "seq",  "sleep", "sync",
                                           "tail",  "tee", "touch", "tr",   "wc",    "yes"};

    if (text_index(path_name(name), plumbing, ARRAY_LEN(plumbing)) >= 0)
        return 1;
    return strchr(name, '/') && !text_starts(name, "/usr/") && !text_starts(name, "/bin/") ? 3 : 2;
}

static void look_through_text(const char *text, struct target *target, struct strlist *next)
{
    AUTO(context) struct context shell = context_copy(&target->context);
    int best = 0;

    while (text) {
        AUTO(context) struct context own = context_copy(&shell);
        AUTO(strlist) struct strlist words = {0};

        text = shell_read_command(text, &shell.environment, &words);
        char *const *word = words.items;
        while (word && *word && (shell_is_prefix(*word) || context_assign(&own, *word)))
            word++;
        if (!word || !*word)
            continue;
        if (shell_is_builtin(*word)) {
            apply_builtin(word, &shell);
            continue;
        }
        target->others += best > 0;
        if (interest(*word) <= best)
            continue;
        best = interest(*word);
        strlist_clear(next);
        add_words(next, word);
        context_clear(&target->context);
        target->context = context_copy(&own);
    }
}

/* Whether every command is one that look_through_text follows exactly: no branch, no variable. */
static bool is_straight_line(const char *text, const struct pairs *environment)
{
    static const char *const followed[] = {"cd", "echo", "exec", "exit", "export", "set", "unset"};

    while (text) {
        AUTO(strlist) struct strlist words = {0};

        text = shell_read_command(text, environment, &words);
        if (words.count == 0 || text_index(words.items[0], followed, ARRAY_LEN(followed)) >= 0)
            continue;
        if (shell_is_builtin(words.items[0]) || shell_is_prefix(words.items[0]) ||
            (words.count == 1 && strchr(words.items[0], '=')))
            return false;
    }
    return true;
}

/* Follows a shell script that does nothing but start one program. */
static void look_through_script(const char *name, struct target *target, struct strlist *next)
{
    AUTO_FREE char *path =
        text_equal(name, target->script) ? xstrdup(name) : context_path(&target->context, name);
    AUTO(target) struct target trial = {.context = context_copy(&target->context)};
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf text = {0};
    AUTO_FREE char *program = NULL;
    struct stat info;

    /* Reading a pipe would take the script away from the shell. */
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode) ||
        file_read(path, SCRIPT_MAX_BYTES, &text, NULL) < 0)
        return;
    if (!target->script)
        target->script = TAKE(path);
    if (!is_straight_line(text.data, &trial.context.environment))
        return;
    look_through_text(text.data, &trial, &words);
    if (words.count == 0 || trial.others > 0 ||
        context_find_program(&trial.context, words.items[0], &program, NULL) < 0)
        return;
    target->started_by_script = true;
    look_through_text(text.data, target, next);
}

static void look_through_shell(const struct starter *shell, char *const *words,
                               struct target *target, struct strlist *next)
{
    struct starter_option option;
    bool has_text = false;

    for (size_t taken; (taken = starter_read_option(shell, words, &option)) > 0; words += taken)
        has_text |= option.name[1] != '-' && strchr(words[0], 'c');
    if (has_text)
        look_through_text(words[0], target, next);
    else if (words[0])
        look_through_script(words[0], target, next);
}

static void look_through_shebang(const char *path, char *const *arguments, struct strlist *next)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char line[SHEBANG_MAX_BYTES + 1] = "";

    if (fd < 0 || read(fd, line, SHEBANG_MAX_BYTES) < 2 || !text_starts(line, "#!"))
        return;
    line[strcspn(line, "\n")] = '\0';
    char *rest = text_trim(line + 2);
    const char *interpreter = strsep(&rest, " \t");

    /* The kernel searches no PATH, and passes the rest of the line as one word. */
    strlist_add_owned(next, xasprintf("%s%s", strchr(interpreter, '/') ? "" : "./", interpreter));
    if (rest)
        strlist_add(next, text_trim(rest));
    strlist_add(next, path);
    add_words(next, arguments);
}

static void look_through_starter(const struct starter *starter, char *const *arguments,
                                 struct target *target, struct strlist *next)
{
    switch (starter->kind) {
    case STARTER_WRAPPER:
        add_words(next, starter_skip_arguments(starter, arguments));
        break;
    case STARTER_ENV:
        look_through_env(starter, arguments, &target->context, next);
        break;
    case STARTER_SHELL:
        look_through_shell(starter, arguments, target, next);
        break;
    case STARTER_LAUNCHER:
    case STARTER_BARRIER:
        target->launcher = starter;
        add_words(&target->arguments, arguments);
        break;
    }
}

/* Sets the target's path or reason, or else gives the command that `words` leads to. */
static void step(char *const *words, struct target *target, struct strlist *next)
{
    AUTO_FREE char *spelt = context_path(&target->context, words[0]);
    AUTO_FREE char *path = NULL;
    struct error err;

    if (strstr(spelt, SHELL_UNKNOWN)) {
        target->reason = xstrdup("only running the shell would tell which program it starts");
        return;
    }
    if (context_find_program(&target->context, words[0], &path, &err) < 0) {
        target->reason = xstrdup(err.message);
        return;
    }
    const struct starter *starter = starter_find(path);
    if (starter)
        look_through_starter(starter, words + 1, target, next);
    if (starter && next->count > 0) {
        if (!strlist_contains(&target->route, starter->name))
            strlist_add(&target->route, starter->name);
        return;
    }
    look_through_shebang(path, words + 1, next);
    if (next->count == 0)
        target->path = TAKE(path);
    else if (!target->script)
        target->script = TAKE(path);
}

struct target target_resolve(const struct strlist *argv, const struct pairs *env)
{
    struct target target = {.context = context_new(env)};
    AUTO(strlist) struct strlist words = {0};

    strlist_extend(&words, argv);
    for (int steps = 0; words.count > 0 && steps < STEPS_MAX; steps++) {
        struct strlist next = {0};

        step(words.items, &target, &next);
        strlist_clear(&words);
        words = next;
    }
    if (!target.path && !target.reason)
        target.reason = xstrdup("the command leads to no program");
    return target;
}

void target_clear(struct target *target)
{
    free(target->path);
    free(target->reason);
    free(target->script);
    strlist_clear(&target->arguments);
    strlist_clear(&target->route);
    context_clear(&target->context);
    *target = (struct target){0};
}

int target_open(const struct target *target, struct binary **out, struct error *err)
{
    if (!target->path)
        return error_set(err, ENOENT, "%s", target->reason);
    return binary_open(target->path, out, err);
}

char *target_describe(const struct target *target)
{
    AUTO_FREE char *route = strlist_join(&target->route, ", ");
    const struct starter *starter = starter_find(target->path);
    struct strbuf text = {0};

    strbuf_add(&text, target->path);
    if (target->script)
        strbuf_printf(&text, ", %s %s",
                      target->started_by_script ? "started by" : "the interpreter of",
                      target->script);
    else if (target->route.count > 0)
        strbuf_printf(&text, ", behind %s", route);
    if (target->others > 0)
        strbuf_printf(&text, ", one of %zu programs in the command", target->others + 1);
    if (target->launcher || (starter && starter->kind == STARTER_SHELL))
        strbuf_add(&text, ", and not the programs that it starts");
    return strbuf_take(&text);
}
