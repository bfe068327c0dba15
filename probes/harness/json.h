/* Members of JSON objects. Each takes anything, NULL included, in place of the object. */
#pragma once

#include <jansson.h>

#include "core/strlist.h"
#include "core/units.h"

/* NaN unless it is a number. */
double number_of(const json_t *value);
double member_number(const json_t *object, const char *key);

/* NULL, or `otherwise`, unless it is a string. */
const char *member_text(const json_t *object, const char *key);
const char *member_text_or(const json_t *object, const char *key, const char *otherwise);

/* A number as text; empty if it is none. */
struct label member_label(const json_t *object, const char *key);

/* Adds the members that are strings, numbers or booleans, as text. */
void members_to_pairs(json_t *object, struct pairs *out);

/* A tally is an object that counts how often each name has come. Adding gives the new count. */
size_t tally_add(json_t *tally, const char *name);
size_t tally_get(const json_t *tally, const char *name);

/* Counts `name`, and gives it as it is the first time, then as "NAME #2" and so on. */
char *tally_distinct(json_t *tally, const char *name);
