/* A document on a terminal. */
#include "reports/render/render.h"

#include <string.h>

#include "reports/render/prose.h"
#include "reports/render/terminal.h"

enum {
    INDENT = 2,
    GAP = 2,
    PROSE_WIDTH_MAX = 100, /* longer lines are hard to read, however wide the terminal */
    PROSE_WIDTH_MIN = 20,
    KEY_WIDTH_MAX = 30,
    PLOT_WIDTH = 60,
};

struct page {
    const struct text_style *style;
    struct strbuf *out;
    size_t indent;
};

/* Printable text, with the tone of each of its bytes. */
struct toned {
    struct strbuf text, tones;
};

static void toned_clear(struct toned *toned)
{
    strbuf_clear(&toned->text);
    strbuf_clear(&toned->tones);
}

static void toned_add(struct toned *toned, const struct page *page, enum tone tone,
                      const char *text)
{
    AUTO_FREE char *safe = terminal_text(text, page->style->unicode);

    strbuf_add(&toned->text, safe);
    while (toned->tones.length < toned->text.length)
        strbuf_add_char(&toned->tones, (char)tone);
}

static void put_toned(const struct page *page, const struct toned *toned, size_t from, size_t to)
{
    const char *tones = strbuf_text(&toned->tones);

    for (size_t end = from; from < to; from = end) {
        const char *color = terminal_color((enum tone)tones[from], page->style);

        while (end < to && tones[end] == tones[from])
            end++;
        strbuf_add(page->out, color ? color : "");
        strbuf_add_bytes(page->out, strbuf_text(&toned->text) + from, end - from);
        strbuf_add(page->out, color ? "\033[0m" : "");
    }
}

/* The columns left for text that starts at column `margin`; 0 if there is no limit. */
static size_t room_after(const struct page *page, size_t margin)
{
    size_t width = page->style->width < PROSE_WIDTH_MAX ? page->style->width : PROSE_WIDTH_MAX;

    if (!width)
        return 0;
    return width > margin + PROSE_WIDTH_MIN ? width - margin : PROSE_WIDTH_MIN;
}

/* Finishes a line that has reached column `margin`, to which further lines are indented. */
static void put_wrapped(const struct page *page, const struct toned *toned, size_t margin,
                        size_t room)
{
    const char *text = strbuf_text(&toned->text);

    for (size_t at = 0; text[at];) {
        size_t end = at + terminal_break(text + at, room, false);

        if (at) {
            strbuf_add_char(page->out, '\n');
            strbuf_repeat(page->out, " ", margin);
        }
        put_toned(page, toned, at, end);
        at = end + strspn(text + end, " ");
    }
    strbuf_add_char(page->out, '\n');
}

/* Starts a line with `key`, padded to `width`. Gives the column at which its value starts. */
static size_t put_key(const struct page *page, size_t indent, enum tone tone, const char *key,
                      size_t width)
{
    AUTO(toned) struct toned toned = {0};

    toned_add(&toned, page, tone, key);
    strbuf_repeat(page->out, " ", indent);
    put_toned(page, &toned, 0, toned.text.length);

    size_t used = terminal_width(strbuf_text(&toned.text));
    if (used > width) {
        strbuf_add_char(page->out, '\n');
        strbuf_repeat(page->out, " ", indent + width);
    } else {
        strbuf_repeat(page->out, " ", width - used);
    }
    return indent + width;
}

static void put_spans(const struct page *page, const struct block *block, enum tone plain,
                      size_t margin)
{
    AUTO(toned) struct toned toned = {0};

    for (size_t i = 0; i < block->span_count; i++) {
        const struct cell *span = &block->spans[i];

        toned_add(&toned, page, span->tone == TONE_PLAIN ? plain : span->tone, span->text);
    }
    put_wrapped(page, &toned, margin, room_after(page, margin));
}

static void put_prose(const struct page *page, const struct block *block, enum tone plain)
{
    strbuf_repeat(page->out, " ", page->indent);
    put_spans(page, block, plain, page->indent);
}

static void put_fields(const struct page *page, const struct block *blocks, size_t count)
{
    size_t width = 0;

    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *key = terminal_text(blocks[i].key, page->style->unicode);
        size_t own = terminal_width(key);

        width = own > width && own <= KEY_WIDTH_MAX ? own : width;
    }
    for (size_t i = 0; i < count; i++) {
        size_t margin = put_key(page, page->indent, TONE_DIM, blocks[i].key, width) + GAP;

        strbuf_repeat(page->out, " ", GAP);
        put_spans(page, &blocks[i], TONE_PLAIN, margin);
    }
}

static void put_finding_part(const struct page *page, size_t indent, const char *key,
                             enum tone tone, const char *text)
{
    AUTO(toned) struct toned toned = {0};

    if (!text)
        return;

    size_t margin = put_key(page, indent, TONE_DIM, key, strlen(key) + 1);
    toned_add(&toned, page, tone, text);
    put_wrapped(page, &toned, margin, prose_is_command(text) ? 0 : room_after(page, margin));
}

static void put_findings(const struct page *page, const struct block *blocks, size_t count)
{
    size_t width = 0;

    for (size_t i = 0; i < count; i++) {
        size_t own = strlen(finding_status_names[blocks[i].finding.items->status]) + GAP;

        width = own > width ? own : width;
    }
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = blocks[i].finding.items;
        AUTO_FREE char *summary = prose_finding_summary(finding);
        AUTO_FREE char *id = xasprintf(" [%s]", finding->id);
        AUTO(toned) struct toned toned = {0};
        size_t margin = put_key(page, page->indent, finding_tone(finding->status),
                                finding_status_names[finding->status], width);

        toned_add(&toned, page, TONE_PLAIN, summary);
        toned_add(&toned, page, TONE_DIM, *finding->id ? id : "");
        put_wrapped(page, &toned, margin, room_after(page, margin));
        put_finding_part(page, margin, "why:", TONE_PLAIN, finding->why);
        put_finding_part(page, margin, "fix:", TONE_ACCENT, finding->fix);
    }
}

static void put_code(const struct page *page, const struct block *block)
{
    AUTO_FREE char *copy = xstrdup(block->spans->text);

    for (char *rest = copy; rest && *rest;) {
        AUTO_FREE char *line = terminal_text(strsep(&rest, "\n"), page->style->unicode);

        strbuf_printf(page->out, "%*s%s\n", *line ? (int)page->indent + INDENT : 0, "", line);
    }
}

static void put_plot(const struct page *page, const struct block *block)
{
    const struct plot *plot = block->plot;
    size_t room = room_after(page, page->indent);
    AUTO_FREE char *blocks = plot_text(plot, room && room < PLOT_WIDTH ? room : PLOT_WIDTH);
    AUTO_FREE char *drawn = terminal_text(blocks, page->style->unicode);
    AUTO(toned) struct toned caption = {0};
    AUTO_FREE char *words = plot_caption(plot, block->spans->text);

    strbuf_printf(page->out, "%*s%s\n%*s", (int)page->indent, "", drawn, (int)page->indent, "");
    toned_add(&caption, page, TONE_DIM, words);
    put_wrapped(page, &caption, page->indent, room);
}

static bool is_heading(enum block_kind kind)
{
    return kind == BLOCK_HEADING || kind == BLOCK_SUBHEADING || kind == BLOCK_FOLD;
}

static bool needs_gap(enum block_kind before, enum block_kind kind)
{
    if (is_heading(kind))
        return true;
    if (kind == BLOCK_LINE || kind == BLOCK_CODE || is_heading(before))
        return false;
    return !(kind == BLOCK_FIELD && before == BLOCK_TITLE) &&
           !(kind == BLOCK_VERDICT && before == BLOCK_VERDICT);
}

/* Gives the number of blocks that it wrote. */
static size_t put_blocks(struct page *page, const struct document *document, size_t first)
{
    const struct block *block = &document->blocks[first];
    bool listed = block->kind == BLOCK_FIELD || block->kind == BLOCK_FINDING;
    size_t count = listed ? prose_group_end(document, first) - first : 1;

    if (block->kind == BLOCK_FIELD) {
        put_fields(page, block, count);
    } else if (block->kind == BLOCK_FINDING) {
        put_findings(page, block, count);
    } else if (block->kind == BLOCK_TABLE) {
        terminal_table(block->table, page->style, page->indent, page->out);
    } else if (block->kind == BLOCK_PLOT) {
        put_plot(page, block);
    } else if (block->kind == BLOCK_CODE) {
        put_code(page, block);
    } else if (block->kind == BLOCK_LINE) {
        put_prose(page, block, TONE_PLAIN);
    } else if (block->kind == BLOCK_PARAGRAPH) {
        if (!first || !is_heading(block[-1].kind))
            page->indent = 0;
        put_prose(page, block, TONE_PLAIN);
    } else {
        page->indent = 0;
        put_prose(page, block,
                  block->kind == BLOCK_VERDICT && block->span_count > 1 ? TONE_PLAIN : TONE_STRONG);
        page->indent = is_heading(block->kind) ? INDENT : 0;
    }
    return count;
}

void render_text(const struct document *document, const struct text_style *style,
                 struct strbuf *out)
{
    struct page page = {.style = style, .out = out};

    for (size_t i = 0; i < document->count;) {
        enum block_kind kind = document->blocks[i].kind;

        if (kind == BLOCK_FOLD_END || kind == BLOCK_SECTION_END) {
            page.indent = 0;
            i++;
            continue;
        }
        if (i && needs_gap(document->blocks[i - 1].kind, kind))
            strbuf_add_char(out, '\n');
        i += put_blocks(&page, document, i);
    }
}
