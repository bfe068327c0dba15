/* The style sheets, for a light and a dark theme. */
#pragma once

#include "core/base/strbuf.h"

enum {
    STYLE_COLORS = 10 /* of series: the classes c0, c1 and so on */
};

/* The colours, and the rules for what is drawn on a canvas. */
void style_drawing(struct strbuf *out);

/* The same, and the rules for an HTML page. */
void style_page(struct strbuf *out);
