#include "probes/program/target.h"

#include <fcntl.h>
#include <stdio.h>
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

/* Programs whose job is to start the one that their arguments name. */
enum starter_kind {
    STARTER_WRAPPER, /* executes the rest of its command line: taskset */
    STARTER_ENV,     /* likewise, after changing the environment */
    STARTER_SHELL,   /* with -c */
};

struct starter {
    const char *name;
    enum starter_kind kind;
    const char *valued; /* its options that take a value, each with a space on both sides */
    unsigned operands;  /* how many words stand between its options and the command */
};

static const struct starter starters[] = {
    {"env", STARTER_ENV, .valued = " -u -C -S -a --unset --chdir --split-string --argv0 "},
    {"chrt", .valued = " -T -P -D --sched-runtime --sched-period --sched-deadline ", .operands = 1},
    {"ionice", .valued = " -c -n --class --classdata "},
    {"nice", .valued = " -n --adjustment "},
    {.name = "nohup"},
    {"numactl", .valued = " -C -N -P -i -m -p --physcpubind --cpunodebind --interleave --membind "
                          "--preferred --preferred-many "},
    {.name = "prlimit"},
    {"setarch", .operands = 1},
    {.name = "setsid"},
    {"stdbuf", .valued = " -i -o -e --input --output --error "},
    {"taskset", .operands = 1},
    {"time", .valued = " -f -o --format --output "},
    {"timeout", .valued = " -k -s --kill-after --signal ", .operands = 1},

    {"ash", .kind = STARTER_SHELL},
    {"bash", STARTER_SHELL, .valued = " -o -O --rcfile "},
    {"dash", STARTER_SHELL, .valued = " -o "},
    {"ksh", STARTER_SHELL, .valued = " -o "},
    {"sh", STARTER_SHELL, .valued = " -o "},
    {"zsh", STARTER_SHELL, .valued = " -o "},
};

/* These decide for themselves what to start. */
static const char *const launchers[] = {
    "bundle", "cabal",  "cargo",  "cmake", "ctest", "dune",  "go",   "gradle", "just",   "make",
    "meson",  "mpirun", "mvn",    "ninja", "npm",   "npx",   "perf", "pnpm",   "poetry", "rustup",
    "sbt",    "stack",  "strace", "tox",   "uv",    "xargs", "yarn", NULL};

/* So do these, and they do not pass a preload on. */
static const char *const barriers[] = {"bazel", "doas", "docker",      "kubectl",  "podman",
                                       "ssh",   "sudo", "systemd-run", "valgrind", NULL};

/* These run the code that their arguments name. A version may follow the name. */
static const char *const interpreters[] = {
    "R",         "Rscript", "awk",    "bun",      "busybox", "deno",     "dotnet", "fish",
    "gawk",      "guile",   "java",   "julia",    "lua",     "luajit",   "mawk",   "mono",
    "mono-sgen", "node",    "nodejs", "ocamlrun", "perl",    "php",      "pypy",   "python",
    "qjs",       "racket",  "ruby",   "tclsh",    "wasmer",  "wasmtime", "wine",   NULL};

const char *target_installed_name(const char *path)
{
    AUTO_FREE char *folder = path_folder(path);

    return text_ends(folder, "bin") ? path_name(path) : "";
}

static const struct starter *find_starter(const char *path)
{
    const char *name = target_installed_name(path);

    for (size_t i = 0; i < ARRAY_LEN(starters); i++)
        if (text_equal(starters[i].name, name))
            return &starters[i];
    return NULL;
}

static bool takes_value(const struct starter *starter, const char *option)
{
    AUTO_FREE char *spaced = xasprintf(" %s ", option);

    return starter->valued && strstr(starter->valued, spaced);
}

struct starter_option {
    char name[32];     /* "-n", "--adjustment" */
    const char *value; /* NULL unless it takes one */
};

/* Reads the option at `words[0]`. Returns how many words it took: 0 if it is none. */
static size_t read_option(const struct starter *starter, char *const *words,
                          struct starter_option *out)
{
    const char *word = words[0];

    if (!word || word[0] != '-')
        return 0;
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : strnlen(word, 2);

    snprintf(out->name, sizeof(out->name), "%.*s", (int)length, word);
    out->value = NULL;
    if (!takes_value(starter, out->name))
        return 1;
    out->value = word[length] ? word + length + is_long : words[1];
    return word[length] || !words[1] ? 1 : 2;
}

static char *const *skip_options(const struct starter *starter, char *const *words)
{
    struct starter_option option;

    for (size_t taken; (taken = read_option(starter, words, &option)) > 0;)
        words += taken;
    return words;
}

/* The command that a wrapper executes, given the words after its name. May be empty. */
static char *const *skip_arguments(const struct starter *starter, char *const *words)
{
    /* setarch's operand stands before its options, and may be left out. */
    if (text_equal(starter->name, "setarch"))
        return skip_options(starter, words + (words[0] && words[0][0] != '-'));
    words = skip_options(starter, words);
    for (unsigned i = 0; i < starter->operands && words[0]; i++)
        words++;
    return words;
}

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

    for (size_t taken; (taken = read_option(env, words, &option)) > 0; words += taken) {
        if (TEXT_ANY(text_equal, option.name, "--ignore-environment", "-i", "-")) {
            pairs_clear(&context->environment);
        } else if (!option.value) {
            continue;
        } else if (TEXT_ANY(text_equal, option.name, "--unset", "-u")) {
            pairs_set(&context->environment, option.value, NULL);
        } else if (TEXT_ANY(text_equal, option.name, "--chdir", "-C")) {
            context_enter(context, option.value);
        } else if (TEXT_ANY(text_equal, option.name, "--split-string", "-S")) {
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

/* A word that may stand before a command's name. */
static bool is_prefix(const char *word)
{
    return TEXT_ANY(text_equal, word, "!", "{", "command", "do", "elif", "else", "exec", "if",
                    "then", "until", "while");
}

/* A first word that starts no program. */
static bool is_builtin(const char *word)
{
    return TEXT_ANY(text_equal, word, ".", ":", "[", "[[", "}", "break", "case", "cd", "continue",
                    "done", "echo", "esac", "eval", "exit", "export", "false", "fi", "for", "kill",
                    "printf", "pwd", "read", "set", "shift", "source", "test", "trap", "true",
                    "ulimit", "umask", "unset", "wait");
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
    if (TEXT_ANY(text_equal, path_name(name), "cat", "cp", "cut", "date", "grep", "head", "mkdir",
                 "mv", "rm", "seq", "sleep", "sync", "tail", "tee", "touch", "tr", "wc", "yes"))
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
        while (word && *word && (is_prefix(*word) || context_assign(&own, *word)))
            word++;
        if (!word || !*word)
            continue;
        if (is_builtin(*word)) {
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
    while (text) {
        AUTO(strlist) struct strlist words = {0};

        text = shell_read_command(text, environment, &words);
        if (words.count == 0 || TEXT_ANY(text_equal, words.items[0], "cd", "echo", "exec", "exit",
                                         "export", "set", "unset"))
            continue;
        if (is_builtin(words.items[0]) || is_prefix(words.items[0]) ||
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

    for (size_t taken; (taken = read_option(shell, words, &option)) > 0; words += taken)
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

static void note_launcher(const char *name, char *const *arguments, struct target *target)
{
    if (!text_any(text_equal, name, launchers) && !text_any(text_equal, name, barriers))
        return;
    text_set(&target->launcher, name);
    target->drops_preload = text_any(text_equal, name, barriers);
    add_words(&target->arguments, arguments);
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
    const struct starter *starter = find_starter(path);
    if (!starter)
        note_launcher(target_installed_name(path), words + 1, target);
    else if (starter->kind == STARTER_ENV)
        look_through_env(starter, words + 1, &target->context, next);
    else if (starter->kind == STARTER_SHELL)
        look_through_shell(starter, words + 1, target, next);
    else
        add_words(next, skip_arguments(starter, words + 1));
    if (starter && next->count > 0) {
        strlist_add_once(&target->route, starter->name);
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
    free(target->launcher);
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

static bool is_interpreter(const char *path)
{
    AUTO_FREE char *real = path_resolved(path);
    const char *name = target_installed_name(real);
    AUTO_FREE char *stem = xstrndup(name, strcspn(name, "0123456789"));

    return text_any(text_equal, stem, interpreters) || text_starts(name, "qemu-") ||
           text_starts(path_name(real), "ld-");
}

char *target_doubt(const struct target *target)
{
    if (!target->path)
        return xstrdup(target->reason);
    if (target->others)
        return xasprintf("the command starts %zu programs", target->others + 1);
    if (target->launcher || find_starter(target->path))
        return xasprintf("%s hides which program runs", path_name(target->path));
    if ((target->script && !target->started_by_script) || is_interpreter(target->path))
        return xasprintf("%s is an interpreter", path_name(target->path));
    return NULL;
}

char *target_describe(const struct target *target)
{
    AUTO_FREE char *route = strlist_join(&target->route, ", ");
    const struct starter *starter = find_starter(target->path);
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
