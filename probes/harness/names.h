/* A number for each name, kept in a JSON object: that is the hash table at hand. */
#pragma once

#include <jansson.h>

/* 0 for a name that has none. */
size_t names_get(const json_t *names, const char *name);
void names_set(json_t *names, const char *name, size_t number);

/* Counts how often `name` has come, this time included. */
size_t names_count(json_t *names, const char *name);

/* Counts `name`, and gives it as it is the first time, then as "NAME #2" and so on. */
char *names_distinct(json_t *names, const char *name);

/* Numbers the names from 0, in the order in which they first come. */
size_t names_index(json_t *names, const char *name);
