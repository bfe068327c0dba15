/*
 * The secrets that this process knows, and text without them. A mask reads {secret:NAME}. All text
 * is masked where it is made printable, turned into JSON or stored, so others need to mask only
 * what they cut short or identify something by. probes/program/secrets.h finds the secrets.
 */
#pragma once

#include "core/base/memory.h"

#define MASK_START "{secret:"

enum {
    SECRET_BYTES_MIN = 8
};

/*
 * Masks `value` from now on, unless it is short or a number. No two values share a mask: the second
 * of a name is NAME_2. A value that is known keeps its mask, unless it is `renamed`.
 */
void mask_add(const char *name, const char *value, bool renamed);

/* What occurs in `text` is never masked. */
void mask_spare(const char *text);

/* How many values there are, and forgetting all but that many. */
size_t mask_count(void);
void mask_keep(size_t count);

/* What a mask stands for: the value without the blanks and quotation marks at its ends. */
char *mask_core(const char *value);

/* A copy with each secret masked, however a shell would have it quoted. NULL gives NULL. */
char *mask_text(const char *text);

/* The same, and any SECRET_BYTES_MIN in a row of a secret too. */
char *mask_pieces(const char *text);
