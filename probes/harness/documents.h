/* Finds the JSON documents among the lines of a log, and hands each to its reader. */
#pragma once

#include "core/base/strbuf.h"
#include "probes/harness/reader.h"

/* `{0}` is ready. */
struct documents {
    const struct reader *matched; /* the latest that found a result in one */
    const char *flaw;             /* why a document that starts the input was not; or NULL */
    bool last_resort;             /* set it to ask those readers instead of the others */
    bool passed_over;             /* a document found no reader */

    /* The open document. */
    struct strbuf text;
    const struct reader *reader;
    size_t first_line, depth, values, containers;
    size_t bare_length; /* of the number or word that `text` ends with */
    bool in_string, escaped, follows_text;
};

/* Takes the current line, or piece of one, of the reading. */
void documents_feed(struct documents *documents, struct reading *reading, const char *piece);

/* Refuses a harness's document that is still open. */
void documents_end(struct documents *documents, struct reading *reading);

void documents_clear(struct documents *documents);
