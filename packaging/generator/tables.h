/* Walks over what the manual and the completions show of the verb and option tables. */
#pragma once

#include "cli/verb.h"
#include "core/base/strbuf.h"

typedef void verb_writer(struct strbuf *out, const struct verb *verb);
typedef void option_writer(struct strbuf *out, const struct verb *verb,
                           const struct option_row *row);

/* Leaves the hidden ones out. */
void each_verb(struct strbuf *out, verb_writer *write);

/* Includes those that verbs share. */
void each_option(struct strbuf *out, const struct verb *verb, option_writer *write);

/* Adds `text` with a backslash before each of its characters that is in `special`. */
void add_escaped(struct strbuf *out, const char *text, const char *special);
