/* POSIX extended regular expressions, with the few habits from Perl that people bring. */
#pragma once

#include <regex.h>

#include "core/base/error.h"

/* `{0}` is empty. */
struct expression {
    regex_t regex;
    bool compiled;
    size_t group; /* the first that captures; 0, the whole match, if there is none */
};

/* Also takes \d, \D and \t, \d, \s and \w in brackets, (?:...), named groups and a leading (?i). */
int expression_compile(struct expression *expression, const char *text, struct error *err);

/* `{0}` is before the first. */
struct expression_match {
    size_t start, length; /* of the group */
    size_t next;
};

bool expression_next(const struct expression *expression, const char *line,
                     struct expression_match *match);

void expression_clear(struct expression *expression);
