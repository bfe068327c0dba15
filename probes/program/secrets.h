/* Finds the secrets to mask (core/base/mask.h), and puts them back into a stored command. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/* Whether the name of a variable says that its value is secret. */
bool secret_is_named(const char *name);

void secrets_find_in_environment(void);

/*
 * In the words of a benchvet command line: NAME=value wherever it stands, and the login of a URL.
 * It spares the values of parameters and the revisions.
 */
void secrets_find_in_words(const struct strlist *words);

/* What a program printed, without the secrets that are known or that it names, or URLs' queries. */
char *secrets_mask_output(const char *output);

/* Appends `text` with each mask replaced by the variable of its name. Fails if one is not set. */
int secrets_restore(const char *text, struct strlist *out, struct error *err);

/* The same for the words of a benchvet command line, escaped where a shell would read them. */
int secrets_restore_words(const struct strlist *words, struct strlist *out, struct error *err);
