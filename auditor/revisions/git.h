/* Running git. It takes no optional lock, runs no hook, and leaves nothing running behind. */
#pragma once

#include "core/base/error.h"
#include "core/base/strbuf.h"
#include "core/base/strlist.h"

/* Where git runs. The repository is always the one around `folder`, also inside a git hook. */
struct git_place {
    const char *folder;
    const struct pairs *variables; /* added to the environment; may be NULL */
    const struct strlist *input;   /* for `-z --stdin`; may be NULL */
};

#define GIT_IN(path) (&(const struct git_place){.folder = (path)})
#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Appends its standard output to `out`, which may be NULL. An error quotes git's own words. */
int git_run(const struct git_place *place, const char *const *words, struct strbuf *out,
            struct error *err);

/* The same for an answer of one line, which is given without its newline. */
int git_line(const struct git_place *place, const char *const *words, char **out,
             struct error *err);

/* The same for an answer of `-z`, whose items are added to `out`. */
int git_list(const struct git_place *place, const char *const *words, struct strlist *out,
             struct error *err);

/* Our environment, as NAME=value, without what would point git at the user's repository. */
void git_environment(struct strlist *out);

/* Takes that out of our own environment, so that nothing that runs in a checkout inherits it. */
void git_forget_local_variables(void);
