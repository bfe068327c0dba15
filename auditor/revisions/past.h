/* What git knows about the past of the repository around the working directory. */
#pragma once

#include "auditor/analysis/history/trend.h"

/* The first-parent history of a revision, or of a range such as v1..main. */
int git_lineage(const char *revision, struct lineage *out, struct error *err);

/*
 * Where the web shows a commit of the remote `origin`: "https://HOST/PATH/commit/{commit}", without
 * any user, password, query or fragment. NULL if there is no such remote, or it is a folder.
 */
char *git_commit_url(void);

/* Gives the points whose commits are known here their tags, subjects and dates. */
void git_describe_points(struct trend *trend);
