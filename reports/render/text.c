/* A document on a terminal. */
#include "reports/render/render.h"

#include <string.h>

#include "reports/render/prose.h"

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

static void put_toned(const struct page *page, enum tone tone, const char *text, size_t length)
{
    const char *color = length ? terminal_color(tone, page->style) : NULL;

    strbuf_add(page->out, color ? color : "");
    strbuf_add_bytes(page->out, text, length);
    strbuf_add(page->out, color ? "\033[0m" : "");
}

/* The columns left for text that starts at column `margin`; 0 if there is no limit. */
static size_t room_after(const struct page *page, size_t margin)
{
    size_t width = page->style->width < PROSE_WIDTH_MAX ? page->style->width : PROSE_WIDTH_MAX;

    if (!width)
        return 0;
    return width > margin + PROSE_WIDTH_MIN ? width - margin : PROSE_WIDTH_MIN;
}

/*
 * Finishes a line that has reached column `margin`, to which further lines are indented. Spans
 * without a tone get `plain`. With no `room`, nothing is wrapped.
 */
static void put_wrapped(const struct page *page, const struct cell *spans, size_t count,
                        enum tone plain, size_t margin, size_t room)
{
    AUTO(strbuf) struct strbuf joined = {0}, tones = {0}; /* a tone for each byte */

    for (const struct cell *span = spans; span < spans + count; span++) {
        AUTO_FREE char *safe = terminal_text(span->text, page->style->unicode);

        strbuf_add(&joined, safe);
        while (tones.length < joined.length)
            strbuf_add_char(&tones, (char)(span->tone == TONE_PLAIN ? plain : span->tone));
    }

    const char *text = strbuf_text(&joined), *tone = strbuf_text(&tones);
    for (size_t at = 0; text[at]; at += strspn(text + at, " ")) {
        const size_t end = at + terminal_break(text + at, room, false);

        if (at)
            strbuf_printf(page->out, "\n%*s", (int)margin, "");
        for (size_t from = at; from < end; from = at) {
            while (at < end && tone[at] == tone[from])
                at++;
            put_toned(page, (enum tone)tone[from], text + from, at - from);
        }
    }
    strbuf_add_char(page->out, '\n');
}

/* Starts a line with `key`, padded to `width`. Gives the column at which its value starts. */
static size_t put_key(const struct page *page, enum tone tone, const char *key, size_t width)
{
    AUTO_FREE char *safe = terminal_text(key, page->style->unicode);
    const size_t used = terminal_width(safe), indent = page->indent;

    strbuf_repeat(page->out, " ", indent);
    put_toned(page, tone, safe, strlen(safe));
    strbuf_add(page->out, used > width ? "\n" : "");
    strbuf_repeat(page->out, " ", GAP + (used > width ? indent + width : width - used));
    return indent + width + GAP;
}

static void put_prose(const struct page *page, const struct cell *spans, size_t count,
                      enum tone plain)
{
    strbuf_repeat(page->out, " ", page->indent);
    put_wrapped(page, spans, count, plain, page->indent, room_after(page, page->indent));
}

static void put_advice(const struct page *page, size_t indent, const char *key, enum tone tone,
                       char *text)
{
    const size_t margin = indent + strlen(key) + 1;

    if (!text)
        return;
    strbuf_repeat(page->out, " ", indent);
    put_toned(page, TONE_DIM, key, strlen(key));
    strbuf_add_char(page->out, ' ');
    put_wrapped(page, &(struct cell){.text = text}, 1, tone, margin,
                prose_is_command(text) ? 0 : room_after(page, margin));
}

static void put_finding(const struct page *page, const struct finding *finding, size_t margin)
{
    AUTO_FREE char *summary = prose_finding_summary(finding);
    AUTO_FREE char *id = xasprintf(" [%s]", finding->id);
    const struct cell spans[] = {{.text = summary}, {.tone = TONE_DIM, .text = id}};

    put_wrapped(page, spans, *finding->id ? 2 : 1, TONE_PLAIN, margin, room_after(page, margin));
    put_advice(page, margin, "why:", TONE_PLAIN, finding->why);
    put_advice(page, margin, "fix:", TONE_ACCENT, finding->fix);
}

static const char *key_of(const struct block *block)
{
    return block->key ? block->key : finding_status_names[block->finding.items->status];
}

/* Fields, or findings by their status. */
static void put_list(const struct page *page, const struct block *blocks, size_t count)
{
    size_t width = 0;

    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *key = terminal_text(key_of(&blocks[i]), page->style->unicode);
        size_t own = terminal_width(key);

        width = own > width && own <= KEY_WIDTH_MAX ? own : width;
    }
    for (const struct block *at = blocks; at < blocks + count; at++) {
        const struct finding *finding = at->finding.items;
        const size_t margin =
            put_key(page, finding ? finding_tone(finding->status) : TONE_DIM, key_of(at), width);

        if (finding)
            put_finding(page, finding, margin);
        else
            put_wrapped(page, at->spans, at->span_count, TONE_PLAIN, margin,
                        room_after(page, margin));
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
    AUTO_FREE char *words = plot_caption(plot, block->spans->text);

    strbuf_printf(page->out, "%*s%s\n", (int)page->indent, "", drawn);
    put_prose(page, &(struct cell){.text = words}, 1, TONE_DIM);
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

void render_text(const struct document *document, const struct text_style *style,
                 struct strbuf *out)
{
    struct page page = {.style = style, .out = out};

    for (size_t i = 0, end; i < document->count; i = end) {
        const struct block *block = &document->blocks[i];
        const enum block_kind kind = block->kind;
        const bool listed = kind == BLOCK_FIELD || kind == BLOCK_FINDING;
        const bool ends = kind == BLOCK_FOLD_END || kind == BLOCK_SECTION_END;
        const bool stands_out = is_heading(kind) || kind == BLOCK_TITLE || kind == BLOCK_VERDICT;

        end = listed ? prose_group_end(document, i) : i + 1;
        if (ends || stands_out || (kind == BLOCK_PARAGRAPH && !(i && is_heading(block[-1].kind))))
            page.indent = 0;
        if (ends)
            continue;
        if (i && needs_gap(block[-1].kind, kind))
            strbuf_add_char(out, '\n');
        if (listed)
            put_list(&page, block, end - i);
        else if (kind == BLOCK_TABLE)
            terminal_table(block->table, style, page.indent, out);
        else if (kind == BLOCK_PLOT)
            put_plot(&page, block);
        else if (kind == BLOCK_CODE)
            put_code(&page, block);
        else
            put_prose(&page, block->spans, block->span_count,
                      stands_out && !(kind == BLOCK_VERDICT && block->span_count > 1) ? TONE_STRONG
                                                                                      : TONE_PLAIN);
        if (is_heading(kind))
            page.indent = INDENT;
    }
}
