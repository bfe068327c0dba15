/* Just enough of the shell's grammar to see which programs a command line starts. */
#pragma once

#include "core/base/strlist.h"

/* Stands within a word for what only running the shell would tell: "$(...)", "$1", "*". */
#define SHELL_UNKNOWN "\001"

/* A place in a command line. Start it with `at` alone. */
struct shell_cursor {
    const char *at;
    char quote; /* the one that is open there, or 0 */
};

enum shell_quoting {
    SHELL_BARE,
    SHELL_DOUBLE_QUOTED, /* only "$" and "`" mean something */
    SHELL_LITERAL,
};

/*
 * Moves past quotation marks and escapes to the next character that counts, or to the end, and says
 * how that is quoted. The caller takes it from `at`, and steps on.
 */
enum shell_quoting shell_seek(struct shell_cursor *cursor);

/*
 * Appends the words of the simple command at the start of `text`, unquoted, without redirections,
 * and with variables taken from `environment`. Returns where the next one starts; NULL at the end.
 */
const char *shell_read_command(const char *text, const struct pairs *environment,
                               struct strlist *words);

/* The length of the NAME in a word that starts with NAME=; else 0. */
size_t shell_assigned_length(const char *word);
