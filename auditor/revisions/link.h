/* A link that a build made, as it was recorded then. It can be made again without the compiler. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/* `{0}` is empty. */
struct link {
    struct strlist words, variables;
    char *record;
    char *folder;        /* that it ran in */
    struct pairs inputs; /* from the linker's name for each that the build made, to its copy */
    struct strlist outputs;
};

/* `record` is one of the folders that a watching launcher has filled. False if it is no link. */
bool link_load(const char *record, struct link *out);
void link_clear(struct link *link);

/* The path of the file that it made. */
char *link_output(const struct link *link);

/*
 * Makes it again as `output`, with symbols and without debugging data, in a layout from 1. Layout 0
 * is the one that it had. `like` is a program for the same CPU. It writes only beside `output`.
 */
int link_again(const struct link *link, uint32_t layout, const char *like, const char *output,
               struct error *err);
