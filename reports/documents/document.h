/*
 * A document: what a verb has to say, before it becomes text, Markdown or HTML
 * (reports/render/render.h).
 *
 * Pass any bytes, unescaped: each renderer makes them inert. Write µ ± × → … · freely, as the text
 * renderer spells them in ASCII where it must. Words between `backticks` are code: in Markdown
 * everywhere, and in HTML in paragraphs, lines, verdicts and findings. See also TONE_NAME.
 */
#pragma once

#include "core/base/strlist.h"
#include "core/model/findings.h"
#include "reports/documents/plot.h"

/* A tone only underlines what the words say: it is lost without colour. */
enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_DIM,
    TONE_GOOD,
    TONE_WARN,
    TONE_BAD,
    TONE_ACCENT,
    TONE_NAME, /* a user's name or command: emphasised, and shown with its own backticks */
    TONE_COUNT,
};

struct span {
    enum tone tone;
    char *text;
    char *link; /* may be NULL */
};

enum column_flag {
    COLUMN_RIGHT = 1 << 0,
    /* Where a table is wider than the terminal: */
    COLUMN_OPTIONAL = 1 << 1, /* left out, the rightmost first */
    COLUMN_SHORTEN = 1 << 2,  /* its longest cells lose what does not tell them apart */
    COLUMN_WRAP = 1 << 3,     /* continues on further lines */
};

struct column {
    char *title;
    unsigned flags;
};

struct cell {
    enum tone tone;
    char *text;        /* NULL if it holds a plot */
    struct plot *plot; /* drawn one line high */
    char *link;        /* may be NULL */
};

struct table {
    struct column *columns;
    size_t column_count;
    struct cell *cells; /* row by row */
    size_t cell_count;
};

enum block_kind {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_VERDICT,
    BLOCK_PARAGRAPH,
    BLOCK_LINE,
    BLOCK_FIELD,
    BLOCK_FINDING,
    BLOCK_CODE,
    BLOCK_TABLE,
    BLOCK_PLOT,
    BLOCK_SECTION_END,
    BLOCK_FOLD,
    BLOCK_FOLD_END,
    BLOCK_KIND_COUNT,
};

/* What a finding shows beside its status, id and summary. */
enum finding_detail {
    DETAIL_SUMMARY,
    DETAIL_FIX,
    DETAIL_WHY_AND_FIX,
};

struct block {
    enum block_kind kind;
    struct span *spans; /* its text; of a plot, the caption */
    size_t span_count;
    char *key;               /* of a field */
    struct findings finding; /* one, without the parts that are not shown */
    struct table *table;
    struct plot *plot;
};

struct document {
    struct block *blocks;
    size_t count;
};

struct document *document_new(void);
void document_free(struct document *document);
DEFINE_SCOPED(document);

/* On a terminal, what follows a heading or a subheading is indented, up to the next paragraph. */
PRINTF_LIKE(2, 3) void document_title(struct document *document, const char *format, ...);
PRINTF_LIKE(2, 3) void document_heading(struct document *document, const char *format, ...);
PRINTF_LIKE(2, 3) void document_subheading(struct document *document, const char *format, ...);

/* What follows is no longer under the last heading. */
void document_section_end(struct document *document);

/* Set off by empty lines, and wrapped to the terminal. A verdict is a paragraph that stands out. */
PRINTF_LIKE(3, 4)
void document_paragraph(struct document *document, enum tone tone, const char *format, ...);
PRINTF_LIKE(3, 4)
void document_verdict(struct document *document, enum tone tone, const char *format, ...);

/* Follows whatever came before it without an empty line. */
PRINTF_LIKE(3, 4)
void document_line(struct document *document, enum tone tone, const char *format, ...);

/* A key and its value. Neighbouring fields form one aligned list. */
PRINTF_LIKE(4, 5)
void document_field(struct document *document, const char *key, enum tone tone, const char *format,
                    ...);

/* A field of up to `most` names, then "and 3 more"; nothing if there is no name. */
void document_names(struct document *document, const char *key, const struct strlist *names,
                    size_t most);

/* Continues the text of the last block, in another tone. */
PRINTF_LIKE(3, 4)
void document_append(struct document *document, enum tone tone, const char *format, ...);

/* Make a link of the text or the cell that was added last. Only HTML shows it. */
void document_link(struct document *document, const char *url);
void table_link(struct table *table, const char *url);

/* Neighbouring findings form one aligned list. */
void document_finding(struct document *document, const struct finding *finding,
                      enum finding_detail detail);

/* Lines to copy, never wrapped. Only here does a newline start a line. */
void document_code(struct document *document, const char *text);

/* Takes the plot, and ignores NULL. Neighbouring plots stand side by side on a wide page. */
void document_plot(struct document *document, struct plot *plot, const char *caption);

/* What lies between these two is folded away in Markdown and HTML. Folds do not nest. */
PRINTF_LIKE(2, 3) void document_fold(struct document *document, const char *format, ...);
void document_fold_end(struct document *document);

/*
 * The table belongs to the document. Declare its columns, then add cells from left to right, row
 * after row. With only empty titles it has no header. A column of empty cells that is
 * COLUMN_OPTIONAL is never shown.
 */
struct table *document_table(struct document *document);
void table_column(struct table *table, const char *title, unsigned flags);
PRINTF_LIKE(3, 4) void table_cell(struct table *table, enum tone tone, const char *format, ...);
void table_text(struct table *table, enum tone tone, const char *text);  /* NULL is empty */
void table_plot(struct table *table, enum tone tone, struct plot *plot); /* takes it; may be NULL */

/* For renderers. A last row that is not full ends in empty cells. */
size_t table_row_count(const struct table *table);
const struct cell *table_at(const struct table *table, size_t row, size_t column);
bool table_has_header(const struct table *table);
bool table_shows_column(const struct table *table, size_t column);

/* The first interval that is plotted in the column, or NULL. */
const struct plot *table_interval(const struct table *table, size_t column);

enum tone finding_tone(enum finding_status status);
