/* A number for each name, kept in a JSON object: that is the hash table at hand. */
#pragma once

#include <jansson.h>

/* 0 for a name that has none. */
size_t names_get(const json_t *names, const char *name);
void names_set(json_t *names, const char *name, size_t number);

/* Counts how often `name` has come, this time included. */
size_t names_count(json_t *names, const char *name);
