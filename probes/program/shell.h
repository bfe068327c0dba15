/* Just enough of the shell's grammar to see which programs a command line starts. */
#pragma once

#include "core/strlist.h"

/* Stands within a word for what only running the shell would tell: "$(...)", "$1", "*". */
#define SHELL_UNKNOWN "\001"

/*
 * Appends the words of the simple command at the start of `text`, unquoted, without redirections,
 * and with variables taken from `environment`. Returns where the next one starts; NULL at the end.
 */
const char *shell_read_command(const char *text, const struct pairs *environment,
                               struct strlist *words);

/* The length of the variable name at the start of `text`; 0 if there is none. */
size_t shell_name_length(const char *text);

/* A word that may stand before a command's name: "if", "do", "!", "exec". */
bool shell_is_prefix(const char *word);

/* A first word that starts no program: "cd", "echo", "for", "done". */
bool shell_is_builtin(const char *word);
