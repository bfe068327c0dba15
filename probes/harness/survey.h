/* One pass over the input: it reads the JSON documents, and notes which logs there are. */
#pragma once

#include "probes/harness/reader.h"

struct survey {
    const struct reader *matched; /* the latest that found a result in a document */
    const char *flaw;             /* why a document that starts the input was not read; or NULL */
    bool passed_over;             /* a document found no reader */
    bool has_text, has_figure;
    bool marked[READERS_MAX]; /* by a line of that reader's log */
};

/* With `last_resort`, the documents go to those readers instead of the others. */
struct survey survey_input(struct reading *reading, bool last_resort);
