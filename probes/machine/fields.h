/* The lines of /proc's text files, such as "MemTotal:  16 kB". A NULL text has none. */
#pragma once

#include "core/base/memory.h"

/* The start of the line after the one that `line` is in; NULL after the last. */
const char *line_next(const char *line);

/* The value on this line, for the caller to free, if the line is `name`'s; else NULL. */
char *field_on_line(const char *line, const char *name);

/* The value on the first line of that name, or NULL. */
char *field_text(const char *text, const char *name);

/* The same as a whole number that is not negative. A unit after it is ignored. */
bool field_integer(const char *text, const char *name, int64_t *out);

/* The same for a size in kB, as bytes; `otherwise` if there is none. */
int64_t field_bytes(const char *text, const char *name, int64_t otherwise);

/* `scale` times the number on the line "NAME NUMBER", which has no colon; or -1. */
int64_t field_count(const char *text, const char *name, int64_t scale);

/* The count at the start of `text`, times `scale`, and where it ends; NULL if there is none. */
const char *count_read(const char *text, int64_t scale, int64_t *out);

/* Whether `word` stands in `text` between white space. */
bool has_word(const char *text, const char *word);
