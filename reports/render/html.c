/* A document as one HTML page. */
#include "reports/render/render.h"

#include <string.h>

#include "core/base/text.h"
#include "core/base/version.h"
#include "reports/render/prose.h"
#include "reports/render/style.h"
#include "reports/render/svg.h"

#define INLINE_WIDTH "96"
#define INTERVAL_WIDTH "200"

enum {
    AXIS_HEIGHT = 23,
    AXIS_BASELINE = 16,
    STACKED_COLUMNS_MIN = 4, /* in a narrow window, the rows of such a table become cards */
};

static const char *const tone_classes[TONE_COUNT] = {
    [TONE_PLAIN] = "",    [TONE_STRONG] = "strong", [TONE_DIM] = "dim",       [TONE_GOOD] = "good",
    [TONE_WARN] = "warn", [TONE_BAD] = "bad",       [TONE_ACCENT] = "accent", [TONE_NAME] = "name",
};

static void put_code(struct strbuf *out, const char *text)
{
    markup_put(out, "<code>", text, "</code>");
}

static void put_span(struct strbuf *out, enum tone tone, const char *text, bool prose)
{
    if (tone != TONE_PLAIN)
        strbuf_printf(out, "<span class=\"%s\">", tone_classes[tone]);
    if (prose && tone != TONE_NAME)
        prose_split(out, text, markup_text, put_code);
    else
        markup_text(out, text);
    strbuf_add(out, tone != TONE_PLAIN ? "</span>" : "");
}

static void put_spans(struct strbuf *out, const char *tag, const struct block *block, bool prose)
{
    strbuf_printf(out, "<%s>", tag);
    for (size_t i = 0; i < block->span_count; i++) {
        if (block->spans[i].link)
            markup_put(out, "<a href=\"", block->spans[i].link, "\">");
        put_span(out, block->spans[i].tone, block->spans[i].text, prose);
        strbuf_add(out, block->spans[i].link ? "</a>" : "");
    }
    strbuf_printf(out, "</%s>", tag);
}

static const char *column_class(const struct column *column)
{
    if (column->flags & COLUMN_RIGHT)
        return "number";
    return column->flags & (COLUMN_SHORTEN | COLUMN_WRAP) ? "long" : "short";
}

static void put_cell(struct strbuf *out, const struct column *column, const struct cell *cell)
{
    strbuf_printf(out, "<td class=\"%s %s\"", column_class(column), tone_classes[cell->tone]);
    markup_put(out, " data-label=\"", column->title, "\">");
    if (cell->link)
        markup_put(out, "<a href=\"", cell->link, "\">");
    if (cell->plot) {
        AUTO(canvas) struct canvas canvas = {0};

        svg_draw_inline(&canvas, cell->plot);
        canvas_put(&canvas, cell->plot->kind == PLOT_INTERVAL ? INTERVAL_WIDTH : INLINE_WIDTH, NULL,
                   out);
    } else {
        markup_text(out, cell->text);
    }
    strbuf_add(out, cell->link ? "</a></td>" : "</td>");
}

/* The scale that heads a column of intervals. */
static void put_interval_axis(struct strbuf *out, const struct plot *plot)
{
    AUTO(canvas) struct canvas canvas = {.height = AXIS_HEIGHT};

    canvas_text(&canvas, "", 0, AXIS_BASELINE, format_change(plot->range.low).text, NULL);
    canvas_text(&canvas, "middle", CANVAS_WIDTH / 2.0, AXIS_BASELINE, "no change", NULL);
    canvas_text(&canvas, "end", CANVAS_WIDTH, AXIS_BASELINE, format_change(plot->range.high).text,
                NULL);
    canvas_put(&canvas, INTERVAL_WIDTH, NULL, out);
}

static void put_table(struct strbuf *out, const struct block *block)
{
    const struct table *table = block->table;
    AUTO_FREE bool *shown = xcalloc(table->column_count, sizeof *shown);
    bool header = table_has_header(table);

    strbuf_printf(out, "<div class=\"table%s\"><table>%s",
                  table->column_count >= STACKED_COLUMNS_MIN ? " stacked" : "",
                  header ? "<thead><tr>" : "");
    for (size_t i = 0; i < table->column_count; i++) {
        shown[i] = table_shows_column(table, i);
        if (!shown[i] || !header)
            continue;
        strbuf_printf(out, "<th scope=\"col\" class=\"%s\">", column_class(&table->columns[i]));
        markup_text(out, table->columns[i].title);
        if (table_interval(table, i))
            put_interval_axis(out, table_interval(table, i));
        strbuf_add(out, "</th>");
    }
    strbuf_add(out, header ? "</tr></thead><tbody>" : "<tbody>");
    for (size_t row = 0; row < table_row_count(table); row++) {
        strbuf_add(out, "\n<tr>");
        for (size_t i = 0; i < table->column_count; i++)
            if (shown[i])
                put_cell(out, &table->columns[i], table_at(table, row, i));
        strbuf_add(out, "</tr>");
    }
    strbuf_add(out, "</tbody></table></div>");
}

static void put_finding(struct strbuf *out, const struct block *block)
{
    const struct finding *finding = block->finding.items;
    AUTO_FREE char *summary = prose_finding_summary(finding);

    strbuf_printf(out, "<li><span class=\"status %s\">%s</span><div><p>",
                  tone_classes[finding_tone(finding->status)],
                  finding_status_names[finding->status]);
    put_span(out, TONE_PLAIN, summary, true);
    markup_put(out, " <span class=\"rule\">", finding->id, "</span></p>");
    if (finding->why) {
        strbuf_add(out, "<p>");
        put_span(out, TONE_DIM, finding->why, true);
        strbuf_add(out, "</p>");
    }
    if (finding->fix) {
        strbuf_add(out, "<p><span class=\"dim\">fix:</span> ");
        if (prose_is_command(finding->fix))
            put_code(out, finding->fix);
        else
            put_span(out, TONE_PLAIN, finding->fix, true);
        strbuf_add(out, "</p>");
    }
    strbuf_add(out, "</div></li>");
}

static void put_field(struct strbuf *out, const struct block *block)
{
    markup_put(out, "<dt>", block->key, "</dt>");
    put_spans(out, "dd", block, true);
}

static void put_lines(struct strbuf *out, const struct block *block)
{
    AUTO_FREE char *copy = xstrdup(block->spans->text);

    for (char *rest = copy; rest && *rest;)
        markup_put(out, "", strsep(&rest, "\n"), "\n");
}

static void put_plot(struct strbuf *out, const struct block *block)
{
    const struct plot *plot = block->plot;
    const char *caption = block->spans->text;
    const bool stretches = svg_stretches(plot);
    AUTO_FREE char *description = stretches ? plot_caption(plot, caption) : xstrdup(caption);
    AUTO(canvas) struct canvas canvas = {0};

    strbuf_printf(out, "\n<figure%s><figcaption><b>", stretches ? "" : " class=\"main\"");
    markup_text(out, caption);
    if (stretches && *svg_scale(plot).suffix.text)
        markup_put(out, " (", svg_scale(plot).suffix.text, ")");
    strbuf_add(out, "</b>");
    if (stretches)
        svg_legend(out, plot);
    strbuf_printf(out, "</figcaption><div%s>",
                  stretches && plot->kind != PLOT_HISTOGRAM ? " class=\"scaled\"" : "");
    svg_draw(&canvas, plot);
    canvas_put(&canvas,
               stretches || plot->kind == PLOT_FLAME ? "100%"
                                                     : label_printf("%d", CANVAS_WIDTH).text,
               description, out);
    strbuf_add(out, "</div></figure>");
}

/* `open` and `close` go around neighbouring blocks of a kind; each is one `tag`, or is `put`. */
static const struct markup {
    const char *open, *close, *tag;
    bool prose;
    void (*put)(struct strbuf *out, const struct block *block);
} markups[BLOCK_KIND_COUNT] = {
    [BLOCK_TITLE] = {.tag = "h1"},
    [BLOCK_HEADING] = {.tag = "h2"},
    [BLOCK_SUBHEADING] = {.tag = "h3"},
    [BLOCK_VERDICT] = {"<div class=\"verdict\">", "</div>", .tag = "p", .prose = true},
    [BLOCK_PARAGRAPH] = {.tag = "p", .prose = true},
    [BLOCK_LINE] = {"<div class=\"notes\">", "</div>", .tag = "p", .prose = true},
    [BLOCK_FIELD] = {"<dl>", "</dl>", .put = put_field},
    [BLOCK_FINDING] = {"<ul class=\"findings\">", "</ul>", .put = put_finding},
    [BLOCK_CODE] = {"<pre>", "</pre>", .put = put_lines},
    [BLOCK_TABLE] = {.put = put_table},
    [BLOCK_PLOT] = {"<div class=\"plots\">", "</div>", .put = put_plot},
    [BLOCK_FOLD] = {.open = "<details>", .tag = "summary"},
    [BLOCK_FOLD_END] = {.close = "</details>"},
};

static void put_head(struct strbuf *out, const struct document *document)
{
    bool titled = document->count && document->blocks->kind == BLOCK_TITLE;

    strbuf_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    markup_put(out, "<title>", titled ? document->blocks->spans->text : "benchvet", "</title>\n");
    strbuf_add(out, "<style>\n");
    style_page(out);
    strbuf_add(out, "</style>\n</head>\n");
}

void render_html(const struct document *document, struct strbuf *out)
{
    put_head(out, document);
    strbuf_add(out, "<body>\n<main>\n");
    for (size_t i = 0; i < document->count;) {
        const struct markup *markup = &markups[document->blocks[i].kind];

        strbuf_add(out, markup->open ? markup->open : "");
        for (size_t end = prose_group_end(document, i); i < end; i++) {
            if (markup->put)
                markup->put(out, &document->blocks[i]);
            else if (markup->tag)
                put_spans(out, markup->tag, &document->blocks[i], markup->prose);
        }
        strbuf_printf(out, "%s\n", markup->close ? markup->close : "");
    }
    strbuf_add(out, "</main>\n" HTML_SIGNATURE BENCHVET_VERSION "</footer>\n"
                    "</body>\n</html>\n");
}
