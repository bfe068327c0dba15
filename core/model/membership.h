/* What a run knows of the suite that it is a section of, so that the whole can be judged later. */
#pragma once

#include "core/base/digest.h"
#include "core/base/strlist.h"

/* What a section is held against. */
enum section_base {
    SECTION_BASE_VARIANT, /* the base among its own variants */
    SECTION_BASE_EARLIER, /* earlier runs, so only the gate that it stored tells how it fared */
    SECTION_BASE_NONE,    /* it is new, and the base revision cannot run it */
    SECTION_BASE_COUNT,
};

extern const char *const section_base_names[SECTION_BASE_COUNT];

/* `{0}` is that of a run outside any suite. */
struct membership {
    char *section;
    enum section_base base;
    struct digest id;        /* equal for the sections of one suite, also across its shards */
    struct strlist sections; /* all that its gate covers, in the file's order */
    struct strlist words;    /* after `benchvet suite`, they measure it again as a whole */
};

/* `out` must be empty. */
void membership_copy(const struct membership *membership, struct membership *out);
void membership_clear(struct membership *membership);
