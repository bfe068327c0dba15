/* Splitting a command into words, with a POSIX shell's quoting and nothing else of it. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/* `{0}` is empty. */
struct command_words {
    struct strlist all;
    size_t assignments; /* how many of them, from the first, are NAME=value */
    size_t plain;       /* how many come before the first that only a shell would understand */
};

/* EINVAL for a quote that is never closed. */
int command_words_split(const char *text, struct command_words *out, struct error *err);

/* Whether a shell would do more with it than to run one program. */
bool command_words_need_shell(const struct command_words *words);

void command_words_clear(struct command_words *words);
