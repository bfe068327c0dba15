/* A document as Markdown. */
#include "reports/render/render.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "reports/render/prose.h"

enum {
    PLOT_WIDTH = 60,
    CELL_PLOT_WIDTH = 16,
};

static size_t longest_backticks(const char *text)
{
    size_t longest = 0;

    while ((text = strchr(text, '`'))) {
        size_t length = strspn(text, "`");

        longest = length > longest ? length : longest;
        text += length;
    }
    return longest;
}

void markdown_code(struct strbuf *out, const char *text)
{
    size_t fence = longest_backticks(text) + 1;
    const char *padding = fence > 1 ? " " : "";

    if (!*text)
        return;
    /* Two code spans that touch would read as one longer fence. */
    if (out->length && out->data[out->length - 1] == '`')
        strbuf_add_char(out, ' ');
    strbuf_repeat(out, "`", fence);
    strbuf_printf(out, "%s%s%s", padding, text, padding);
    strbuf_repeat(out, "`", fence);
}

/* Forges turn these into links and notifications even when escaped, but never within code. */
static bool becomes_link(const char *word)
{
    const char *hash = strchr(word, '#');

    return strchr(word, '@') || strstr(word, "://") || strcasestr(word, "www.") ||
           (hash && isdigit((unsigned char)hash[1]));
}

/* Whether `*at`, within the first word of a line, could start a list, a quote or a rule. */
static bool starts_block(const char *word, const char *at)
{
    size_t digits = strspn(word, "0123456789");

    if (digits)
        return at == word + digits && strchr(".)", *at) && !at[1];
    return at == word && strchr("+-=", *at) && !isalnum((unsigned char)at[1]);
}

static void put_word(struct strbuf *out, const char *word, bool first)
{
    if (becomes_link(word)) {
        markdown_code(out, word);
        return;
    }
    for (const char *at = word; *at; at++) {
        bool inner = at > word && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);

        if (strchr("<>&", *at)) {
            strbuf_add(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*[]~#$", *at) || (*at == '_' && !inner) || (first && starts_block(word, at)))
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, *at);
    }
}

static void put_plain(struct strbuf *out, const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);

    for (char *rest = copy; rest;) {
        bool first = !out->length || out->data[out->length - 1] == '\n';

        put_word(out, strsep(&rest, " "), first);
        if (rest && out->length && !strchr(" \n", out->data[out->length - 1]))
            strbuf_add_char(out, ' ');
    }
}

static void put_text(struct strbuf *out, enum tone tone, const char *text)
{
    AUTO_FREE char *name = tone == TONE_NAME ? text_printable(text) : NULL;

    if (name)
        markdown_code(out, name);
    else
        prose_split(out, text, put_plain, markdown_code);
}

static void put_span(struct strbuf *out, enum tone tone, const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    const char *core = text_trim(copy);

    if (!*core || (tone != TONE_STRONG && tone != TONE_BAD)) {
        put_text(out, tone, text);
        return;
    }
    put_plain(out, *text == ' ' ? " " : "");
    strbuf_add(out, "**");
    put_text(out, tone, core);
    strbuf_add(out, text_ends(text, " ") ? "** " : "**");
}

static void put_spans(struct strbuf *out, const struct block *block)
{
    for (size_t i = 0; i < block->span_count; i++)
        put_span(out, block->spans[i].tone, block->spans[i].text);
}

static void put_cell(struct strbuf *out, const struct cell *cell)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (cell->plot) {
        AUTO_FREE char *drawn = plot_text(cell->plot, CELL_PLOT_WIDTH);

        markdown_code(&text, drawn);
    } else {
        put_span(&text, cell->tone, cell->text);
    }
    strbuf_add_char(out, ' ');
    for (const char *at = strbuf_text(&text); *at; at++) {
        /* Parsers differ on a backslash before an escaped bar, so the two never touch. */
        if (*at == '|')
            strbuf_add(out, at > text.data && at[-1] == '\\' ? " \\" : "\\");
        strbuf_add_char(out, *at);
    }
    strbuf_add(out, " |");
}

static void put_table(struct strbuf *out, const struct table *table)
{
    AUTO_FREE bool *shown = xcalloc(table->column_count, sizeof *shown);
    AUTO(strbuf) struct strbuf rule = {0};

    strbuf_add_char(out, '|');
    for (size_t i = 0; i < table->column_count; i++) {
        /* An interval is drawn with spaces, which a page collapses. */
        shown[i] = table_shows_column(table, i) && !table_interval(table, i);
        if (!shown[i])
            continue;
        put_cell(out, &(struct cell){.text = table->columns[i].title});
        strbuf_add(&rule, table->columns[i].flags & COLUMN_RIGHT ? "--:|" : ":--|");
    }
    strbuf_printf(out, "\n|%s", strbuf_text(&rule));
    for (size_t row = 0; row < table_row_count(table); row++) {
        strbuf_add(out, "\n|");
        for (size_t i = 0; i < table->column_count; i++)
            if (shown[i])
                put_cell(out, table_at(table, row, i));
    }
}

static void put_finding(struct strbuf *out, const struct finding *finding)
{
    AUTO_FREE char *summary = prose_finding_summary(finding);

    strbuf_printf(out, "- **%s** ", finding_status_names[finding->status]);
    put_text(out, TONE_NAME, finding->id);
    strbuf_add(out, *finding->id ? ": " : "");
    put_text(out, TONE_PLAIN, summary);
    if (finding->why) {
        strbuf_add(out, "\n  - why: ");
        put_text(out, TONE_PLAIN, finding->why);
    }
    if (finding->fix) {
        strbuf_add(out, "\n  - fix: ");
        put_text(out, prose_is_command(finding->fix) ? TONE_NAME : TONE_PLAIN, finding->fix);
    }
}

static void put_fenced(struct strbuf *out, const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    size_t longest = longest_backticks(text), fence = longest < 3 ? 3 : longest + 1;

    strbuf_repeat(out, "`", fence);
    for (char *rest = copy; rest && *rest;) {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));

        strbuf_printf(out, "\n%s", line);
    }
    strbuf_add_char(out, '\n');
    strbuf_repeat(out, "`", fence);
}

static void put_block(struct strbuf *out, const struct block *block)
{
    static const char *const leads[BLOCK_KIND_COUNT] = {
        [BLOCK_TITLE] = "## ",           [BLOCK_HEADING] = "### ",
        [BLOCK_SUBHEADING] = "#### ",    [BLOCK_FOLD] = "<details><summary>\n\n",
        [BLOCK_FOLD_END] = "</details>",
    };

    if (leads[block->kind]) {
        strbuf_add(out, leads[block->kind]);
        put_spans(out, block);
        strbuf_add(out, block->kind == BLOCK_FOLD ? "\n\n</summary>" : "");
    } else if (block->kind == BLOCK_FIELD) {
        strbuf_add(out, "- **");
        put_text(out, TONE_PLAIN, block->key);
        strbuf_add(out, "**: ");
        put_spans(out, block);
    } else if (block->kind == BLOCK_FINDING) {
        put_finding(out, block->finding.items);
    } else if (block->kind == BLOCK_TABLE) {
        put_table(out, block->table);
    } else if (block->kind == BLOCK_CODE) {
        put_fenced(out, block->spans->text);
    } else if (block->kind == BLOCK_PLOT) {
        AUTO_FREE char *drawn = plot_text(block->plot, PLOT_WIDTH);
        AUTO_FREE char *caption = plot_caption(block->plot, block->spans->text);
        AUTO_FREE char *both = xasprintf("%s\n%s", drawn, caption);

        put_fenced(out, both);
    } else {
        AUTO(strbuf) struct strbuf line = {0};

        put_spans(&line, block);
        strbuf_printf(out, "%s%s", block->kind == BLOCK_VERDICT ? "> " : "", strbuf_text(&line));
    }
}

void render_markdown(const struct document *document, struct strbuf *out)
{
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        bool listed = block->kind == BLOCK_FIELD || block->kind == BLOCK_FINDING;

        if (block->kind == BLOCK_SECTION_END)
            continue;
        if (i && block->kind == BLOCK_VERDICT && block[-1].kind == BLOCK_VERDICT)
            strbuf_add(out, ">\n");
        else if (i && !(listed && block[-1].kind == block->kind))
            strbuf_add_char(out, '\n');
        put_block(out, block);
        strbuf_add_char(out, '\n');
    }
}
