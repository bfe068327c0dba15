/* The plots of a run's answer. */
#pragma once

#include "reports/documents/result/naming.h"

/* Each adds a plot and what it shows. False if there is nothing to draw. */
bool picture_scaling(struct document *document, const struct naming *naming);
bool picture_bars(struct document *document, const struct naming *naming);

/* The main plot alone, between the answer and the conditions. `title` may be NULL. */
bool picture_page(struct document *document, const struct run *run, const char *title);
