#include "probes/program/starters.h"

#include <stdio.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"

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

    {"bundle", .kind = STARTER_LAUNCHER},
    {"cabal", .kind = STARTER_LAUNCHER},
    {"cargo", .kind = STARTER_LAUNCHER},
    {"cmake", .kind = STARTER_LAUNCHER},
    {"ctest", .kind = STARTER_LAUNCHER},
    {"dune", .kind = STARTER_LAUNCHER},
    {"go", .kind = STARTER_LAUNCHER},
    {"gradle", .kind = STARTER_LAUNCHER},
    {"just", .kind = STARTER_LAUNCHER},
    {"make", .kind = STARTER_LAUNCHER},
    {"meson", .kind = STARTER_LAUNCHER},
    {"mpirun", .kind = STARTER_LAUNCHER},
    {"mvn", .kind = STARTER_LAUNCHER},
    {"ninja", .kind = STARTER_LAUNCHER},
    {"npm", .kind = STARTER_LAUNCHER},
    {"npx", .kind = STARTER_LAUNCHER},
    {"perf", .kind = STARTER_LAUNCHER},
    {"pnpm", .kind = STARTER_LAUNCHER},
    {"poetry", .kind = STARTER_LAUNCHER},
    {"rustup", .kind = STARTER_LAUNCHER},
    {"sbt", .kind = STARTER_LAUNCHER},
    {"stack", .kind = STARTER_LAUNCHER},
    {"strace", .kind = STARTER_LAUNCHER},
    {"tox", .kind = STARTER_LAUNCHER},
    {"uv", .kind = STARTER_LAUNCHER},
    {"xargs", .kind = STARTER_LAUNCHER},
    {"yarn", .kind = STARTER_LAUNCHER},

    {"bazel", .kind = STARTER_BARRIER},
    {"doas", .kind = STARTER_BARRIER},
    {"docker", .kind = STARTER_BARRIER},
    {"kubectl", .kind = STARTER_BARRIER},
    {"podman", .kind = STARTER_BARRIER},
    {"ssh", .kind = STARTER_BARRIER},
    {"sudo", .kind = STARTER_BARRIER},
    {"systemd-run", .kind = STARTER_BARRIER},
    {"valgrind", .kind = STARTER_BARRIER},
};

const struct starter *starter_find(const char *path)
{
    AUTO_FREE char *folder = path_folder(path);

    if (!text_ends(folder, "bin"))
        return NULL;
    for (size_t i = 0; i < ARRAY_LEN(starters); i++)
        if (text_equal(starters[i].name, path_name(path)))
            return &starters[i];
    return NULL;
}

static bool takes_value(const struct starter *starter, const char *option)
{
    AUTO_FREE char *spaced = xasprintf(" %s ", option);

    return starter->valued && strstr(starter->valued, spaced);
}

size_t starter_read_option(const struct starter *starter, char *const *words,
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

    for (size_t taken; (taken = starter_read_option(starter, words, &option)) > 0;)
        words += taken;
    return words;
}

char *const *starter_skip_arguments(const struct starter *starter, char *const *words)
{
    /* setarch's operand stands before its options, and may be left out. */
    if (text_equal(starter->name, "setarch"))
        return skip_options(starter, words + (words[0] && words[0][0] != '-'));
    words = skip_options(starter, words);
    for (unsigned i = 0; i < starter->operands && words[0]; i++)
        words++;
    return words;
}
