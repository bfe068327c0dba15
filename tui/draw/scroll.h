/* Moving through more lines than there is room for. */
#pragma once

#include "core/base/strbuf.h"
#include "tui/draw/lines.h"

/* A list with a selected row. `{0}` is at its start. */
struct scroll {
    int cursor, top;
    int rows; /* as many as were last shown */
};

/* These move among `count` rows. The first ignores an input that is no movement. */
void scroll_input(struct scroll *scroll, int input, int count);
void scroll_fit(struct scroll *scroll, int rows, int count);

/* Lines that are laid out once, and then only scrolled. `{0}` is empty. */
struct pager {
    struct strbuf heading;
    struct lines content;
    int top;
    bool current;      /* false has the content laid out again */
    unsigned revision; /* of what it was laid out from */
};

/* Whether the content is due, to fill the rest of `out`; if so, it has been emptied and sized. */
bool pager_begin(struct pager *pager, const struct lines *out);

/* Adds the visible part, with a scroll bar if there is more. */
void pager_draw(struct pager *pager, struct lines *out);

void pager_input(struct pager *pager, int input);

/* Back to the top of new content. */
void pager_reset(struct pager *pager);
