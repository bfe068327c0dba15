/* A policy as an INI file; docs/audit.md describes it. */
#pragma once

#include "auditor/rules/policy.h"

#define POLICY_FILE_NAME ".benchvet.ini"

/* The nearest one from `folder` up to the top of its repository, else up to the root; or NULL. */
char *policy_file_find(const char *folder);

/* Errors start with the path and the line. */
int policy_file_read(const char *path, struct policy *out, struct error *err);

/* The same from memory. `name` is for errors. */
int policy_parse(const char *text, size_t length, const char *name, struct policy *out,
                 struct error *err);
