#include "reports/documents/document.h"

#include <stdlib.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

struct document *document_new(void)
{
    return xcalloc(1, sizeof(struct document));
}

static void cells_free(struct cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(cells[i].text);
        free(cells[i].link);
        plot_free(cells[i].plot);
    }
    free(cells);
}

static void block_clear(struct block *block)
{
    struct table *table = block->table;

    cells_free(block->spans, block->span_count);
    free(block->key);
    findings_clear(&block->finding);
    plot_free(block->plot);
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        free(table->columns[i].title);
    free(table->columns);
    cells_free(table->cells, table->cell_count);
    free(table);
}

void document_free(struct document *document)
{
    if (!document)
        return;
    for (size_t i = 0; i < document->count; i++)
        block_clear(&document->blocks[i]);
    free(document->blocks);
    free(document);
}

static struct block *add_block(struct document *document, enum block_kind kind)
{
    struct block *block = ARRAY_PUSH(document->blocks, document->count);

    block->kind = kind;
    return block;
}

static struct cell *add_span(struct block *block, enum tone tone, struct strbuf *text)
{
    struct cell *span = ARRAY_PUSH(block->spans, block->span_count);

    *span = (struct cell){.tone = tone, .text = strbuf_take(text)};
    return span;
}

struct cell *document_add(struct document *document, enum block_kind kind, enum tone tone,
                          const char *format, ...)
{
    struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    return add_span(add_block(document, kind), tone, &text);
}

void document_field(struct document *document, const char *key, enum tone tone, const char *format,
                    ...)
{
    struct block *block = add_block(document, BLOCK_FIELD);
    struct strbuf text = {0};

    block->key = xstrdup(key);
    STRBUF_ADD_ARGUMENTS(&text, format);
    add_span(block, tone, &text);
}

void document_names(struct document *document, const char *key, const struct strlist *names,
                    size_t most)
{
    if (!names->count)
        return;
    document_field(document, key, TONE_NAME, "%s", names->items[0]);
    for (size_t i = 1; i < names->count && i < most; i++)
        document_name(document, ", ", names->items[i]);
    if (names->count > most)
        document_append(document, TONE_PLAIN, " and %zu more", names->count - most);
}

void document_append(struct document *document, enum tone tone, const char *format, ...)
{
    struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    add_span(&document->blocks[document->count - 1], tone, &text);
}

void document_name(struct document *document, const char *before, const char *name)
{
    document_append(document, TONE_PLAIN, "%s", before);
    document_append(document, TONE_NAME, "%s", name);
}

void document_finding(struct document *document, const struct finding *finding,
                      enum finding_detail detail)
{
    struct finding shown = *finding;

    if (detail < DETAIL_WHY_AND_FIX)
        shown.why = NULL;
    if (detail < DETAIL_FIX)
        shown.fix = NULL;
    findings_put(&add_block(document, BLOCK_FINDING)->finding, &shown);
}

void document_findings(struct document *document, enum finding_status status, const char *ids,
                       const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    findings_add(&add_block(document, BLOCK_FINDING)->finding, ids, status, text.data, NULL, NULL);
}

void document_fold_end(struct document *document)
{
    if (document->blocks[document->count - 1].kind == BLOCK_FOLD)
        block_clear(&document->blocks[--document->count]);
    else
        document_add(document, BLOCK_FOLD_END, TONE_PLAIN, "%s", "");
}

void document_plot(struct document *document, struct plot *plot, const char *caption)
{
    if (!plot)
        return;
    document_add(document, BLOCK_PLOT, TONE_PLAIN, "%s", caption);
    document->blocks[document->count - 1].plot = plot;
}

struct table *document_table(struct document *document)
{
    return add_block(document, BLOCK_TABLE)->table = xcalloc(1, sizeof(struct table));
}

void table_column(struct table *table, const char *title, unsigned flags)
{
    if (table->has_columns) {
        for (size_t at = table->cell_count % table->column_count;
             at + 1 < table->column_count && !text_equal(table->columns[at].title, title); at++)
            table_text(table, TONE_PLAIN, NULL);
        return;
    }
    while (table->cell_count && table->cell_count < table->column_count)
        table_text(table, TONE_PLAIN, NULL);
    *ARRAY_PUSH(table->columns, table->column_count) = (struct column){xstrdup(title), flags};
}

void table_end_row(struct table *table)
{
    table->has_columns = true;
    while (table->cell_count % table->column_count)
        table_text(table, TONE_PLAIN, NULL);
}

void table_cell(struct table *table, enum tone tone, const char *format, ...)
{
    struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    *ARRAY_PUSH(table->cells, table->cell_count) =
        (struct cell){.tone = tone, .text = strbuf_take(&text)};
}

void table_text(struct table *table, enum tone tone, const char *text)
{
    table_cell(table, tone, "%s", text ? text : "");
}

struct cell *table_put(struct table *table, const char *title, unsigned flags, enum tone tone,
                       const char *text)
{
    table_column(table, title, flags);
    table_text(table, tone, text);
    return &table->cells[table->cell_count - 1];
}

void table_format(struct table *table, const char *title, unsigned flags, enum tone tone,
                  const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    table_put(table, title, flags, tone, text.data);
}

void table_plot(struct table *table, const char *title, enum tone tone, struct plot *plot)
{
    table_put(table, title, COLUMN_OPTIONAL, tone, NULL)->plot = plot;
}

size_t table_row_count(const struct table *table)
{
    return table->column_count ? (table->cell_count + table->column_count - 1) / table->column_count
                               : 0;
}

const struct cell *table_at(const struct table *table, size_t row, size_t column)
{
    static char nothing[] = "";
    static const struct cell empty = {.text = nothing};
    size_t index = row * table->column_count + column;

    return index < table->cell_count ? &table->cells[index] : &empty;
}

bool table_has_header(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (*table->columns[i].title)
            return true;
    return false;
}

bool table_shows_column(const struct table *table, size_t column)
{
    if (!(table->columns[column].flags & COLUMN_OPTIONAL))
        return true;
    for (size_t row = 0; row < table_row_count(table); row++)
        if (table_at(table, row, column)->plot || *table_at(table, row, column)->text)
            return true;
    return false;
}

const struct plot *table_interval(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct plot *plot = table_at(table, row, column)->plot;

        if (plot && plot->kind == PLOT_INTERVAL)
            return plot;
    }
    return NULL;
}

enum tone finding_tone(enum finding_status status)
{
    static const enum tone tones[FINDING_STATUS_COUNT] = {
        [FINDING_PASS] = TONE_GOOD, [FINDING_INFO] = TONE_ACCENT, [FINDING_UNKNOWN] = TONE_DIM,
        [FINDING_WARN] = TONE_WARN, [FINDING_FAIL] = TONE_BAD,
    };

    return tones[status];
}
