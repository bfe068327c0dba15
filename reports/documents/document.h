/*
 * A document: what a verb has to say, before it becomes text, Markdown or HTML
 * (reports/render/render.h).
 *
 * Pass any bytes, unescaped: each renderer makes them inert. Write µ ± × → … · freely, as the text
 * renderer spells them in ASCII where it must. Words between `backticks` are code: in Markdown
 * everywhere, and in HTML in paragraphs, lines, verdicts, fields and findings. See also TONE_NAME.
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

/* A piece of a block's text, or a table's cell. */
struct cell {
    enum tone tone;
    char *text;
    struct plot *plot; /* only in a table, where it is drawn one line high in place of the text */
    char *link;        /* only HTML shows it; may be NULL */
};

enum column_flag {
    COLUMN_RIGHT = 1 << 0,
    /* Where a table is wider than the terminal: */
    COLUMN_OPTIONAL = 1 << 1, /* left out, the rightmost first */
    COLUMN_SHORTEN = 1 << 2,  /* its longest cells lose what does not tell them apart */
    COLUMN_WRAP = 1 << 3,     /* continues on further lines */

    COLUMN_EXTRA = COLUMN_RIGHT | COLUMN_OPTIONAL, /* a figure that can be spared */
};

struct column {
    char *title;
    unsigned flags;
};

struct table {
    struct column *columns;
    size_t column_count;
    struct cell *cells; /* row by row */
    size_t cell_count;
    bool has_columns; /* all of them, as a row was ended */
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
    struct cell *spans; /* its text; of a plot, the caption */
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

/* Starts a block, and lends its text. Each kind has a name for this below. */
PRINTF_LIKE(4, 5)
struct cell *document_add(struct document *document, enum block_kind kind, enum tone tone,
                          const char *format, ...);

/* On a terminal, what follows a heading or a subheading is indented, up to the next paragraph. */
#define document_title(to, ...) document_add(to, BLOCK_TITLE, TONE_PLAIN, __VA_ARGS__)
#define document_heading(to, ...) document_add(to, BLOCK_HEADING, TONE_PLAIN, __VA_ARGS__)
#define document_subheading(to, ...) document_add(to, BLOCK_SUBHEADING, TONE_PLAIN, __VA_ARGS__)

/* What follows is no longer under the last heading. */
#define document_section_end(to) document_add(to, BLOCK_SECTION_END, TONE_PLAIN, "%s", "")

/* Set off by empty lines, and wrapped to the terminal. A verdict is a paragraph that stands out. */
#define document_paragraph(to, tone, ...) document_add(to, BLOCK_PARAGRAPH, tone, __VA_ARGS__)
#define document_verdict(to, tone, ...) document_add(to, BLOCK_VERDICT, tone, __VA_ARGS__)

/* Follows whatever came before it without an empty line. */
#define document_line(to, tone, ...) document_add(to, BLOCK_LINE, tone, __VA_ARGS__)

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

/* Continues it with the words `before`, and a user's name. */
void document_name(struct document *document, const char *before, const char *name);

/* Neighbouring findings form one aligned list. */
void document_finding(struct document *document, const struct finding *finding,
                      enum finding_detail detail);

/* A line in such a list that stands for several findings. `ids` may be empty. */
PRINTF_LIKE(4, 5)
void document_findings(struct document *document, enum finding_status status, const char *ids,
                       const char *format, ...);

/* Lines to copy, never wrapped. Only here does a newline start a line. */
#define document_code(to, text) document_add(to, BLOCK_CODE, TONE_PLAIN, "%s", text)

/* Takes the plot, and ignores NULL. Neighbouring plots stand side by side on a wide page. */
void document_plot(struct document *document, struct plot *plot, const char *caption);

/* Markdown and HTML fold away what lies between these two. Folds do not nest; an empty one goes. */
#define document_fold(to, ...) document_add(to, BLOCK_FOLD, TONE_PLAIN, __VA_ARGS__)
void document_fold_end(struct document *document);

/*
 * The table belongs to the document. Cells go from left to right, row after row. Declare all
 * columns first; or name each before its cell and end each row, so that the first row declares them
 * and a later one may skip some. With only empty titles it has no header. A column of empty cells
 * that is COLUMN_OPTIONAL is never shown.
 */
struct table *document_table(struct document *document);
void table_column(struct table *table, const char *title, unsigned flags);
PRINTF_LIKE(3, 4) void table_cell(struct table *table, enum tone tone, const char *format, ...);
void table_text(struct table *table, enum tone tone, const char *text); /* NULL is empty */
void table_end_row(struct table *table);

/* These name a column, and add its cell. table_put lends it. table_plot takes a plot, or NULL. */
struct cell *table_put(struct table *table, const char *title, unsigned flags, enum tone tone,
                       const char *text);
PRINTF_LIKE(5, 6)
void table_format(struct table *table, const char *title, unsigned flags, enum tone tone,
                  const char *format, ...);
void table_plot(struct table *table, const char *title, enum tone tone, struct plot *plot);

/* For renderers. A last row that is not full ends in empty cells. */
size_t table_row_count(const struct table *table);
const struct cell *table_at(const struct table *table, size_t row, size_t column);
bool table_has_header(const struct table *table);
bool table_shows_column(const struct table *table, size_t column);

/* The first interval that is plotted in the column, or NULL. */
const struct plot *table_interval(const struct table *table, size_t column);

enum tone finding_tone(enum finding_status status);
