/* JSON objects. Each getter takes anything, NULL included, in place of the object. */
#pragma once

#include <jansson.h>

#include "core/base/strlist.h"
#include "core/base/units.h"

/* `path` is a key, or several with "/" between them. NULL if there is none. */
json_t *member(const json_t *object, const char *path);

/* NaN unless it is a number, which may be in quotes. */
double number_of(const json_t *value);
double member_number(const json_t *object, const char *path);

/* NULL, or `otherwise`, unless it is a string. */
const char *member_text(const json_t *object, const char *path);
const char *member_text_or(const json_t *object, const char *path, const char *otherwise);

/* Adds the members that are strings, numbers or booleans, also as {"value": X}, as text. */
void members_to_pairs(json_t *object, struct pairs *out);

/* An object is also the hash table at hand, with a number for each name: 0 if it has none. */
size_t names_get(const json_t *names, const char *name);
void names_set(json_t *names, const char *name, size_t number);

/* Counts how often `name` has come, this time included. */
size_t names_count(json_t *names, const char *name);
