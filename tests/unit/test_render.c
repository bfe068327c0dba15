#include "core/base/unicode.h"
#include "tests/unit/support/unit.h"

#include <locale.h>

#include "core/base/random.h"
#include "core/base/text.h"
#include "reports/export/csv.h"
#include "reports/render/render.h"

static const struct text_style pipe_style = {.unicode = true};

static char *as_text(const struct document *document, struct text_style style)
{
    struct strbuf out = {0};

    render_text(document, &style, &out);
    return strbuf_take(&out);
}

static char *as(void render(const struct document *, struct strbuf *),
                const struct document *document)
{
    struct strbuf out = {0};

    render(document, &out);
    return strbuf_take(&out);
}

static void assert_text(const struct document *document, struct text_style style,
                        const char *expected)
{
    AUTO_FREE char *text = as_text(document, style);

    assert_string_equal(text, expected);
}

/* `text` in every place that takes any. */
static struct document *everywhere(const char *text)
{
    struct document *document = document_new();
    AUTO_FREE char *copy = xstrdup(text);
    struct plot *plot = plot_new(PLOT_TREND, text, 2);

    document_title(document, "%s", text);
    document_heading(document, "%s", text);
    document_verdict(document, TONE_NAME, "%s", text);
    document_paragraph(document, TONE_BAD, "%s", text);
    document_line(document, TONE_PLAIN, "%s", text);
    document_field(document, text, TONE_PLAIN, "%s", text);
    document_finding(document, &(struct finding){copy, FINDING_WARN, copy, copy, copy, copy},
                     DETAIL_WHY_AND_FIX);
    document_code(document, text);
    plot_add_line(plot, text, 2);
    text_set(&plot_put(plot, 0, 1)->label, text);
    text_set(&plot_put(plot, 1, 2)->label, text);
    document_plot(document, plot, text);
    document_fold(document, "%s", text);

    struct table *table = document_table(document);
    table_column(table, text, COLUMN_SHORTEN);
    table_column(table, text, COLUMN_WRAP);
    table_text(table, TONE_NAME, text);
    table_text(table, TONE_PLAIN, text);
    document_fold_end(document);
    return document;
}

TEST(columns_align_by_what_the_terminal_shows)
{
    SCOPED(document) document = document_new();
    struct table *table = document_table(document);

    table_column(table, "name", 0);
    table_column(table, "time", COLUMN_RIGHT);
    table_column(table, "never filled", COLUMN_OPTIONAL);
    table_text(table, TONE_PLAIN, "日本語");
    table_text(table, TONE_PLAIN, "1 µs");
    table_text(table, TONE_PLAIN, NULL);
    table_text(table, TONE_PLAIN, "a");
    table_text(table, TONE_PLAIN, "10 ms");
    assert_text(document, pipe_style, "name     time\n日本語   1 µs\na       10 ms\n");
}

TEST(a_cell_finds_its_column_by_the_title)
{
    SCOPED(document) document = document_new();
    struct table *table = document_table(document);

    table_put(table, "n", 0, TONE_PLAIN, "a");
    table_column(table, "gap", 0);
    table_put(table, "n", 0, TONE_PLAIN, "b");
    table_put(table, "last", 0, TONE_PLAIN, "c");
    table_end_row(table);
    table_put(table, "gap", 0, TONE_PLAIN, "d");
    table_end_row(table);
    table_put(table, "n", 0, TONE_PLAIN, "e");
    table_put(table, "n", 0, TONE_PLAIN, "f");
    table_end_row(table);
    assert_text(document, pipe_style, "n  gap  n  last\na       b  c\n   d\ne       f\n");
}

TEST(a_wide_table_loses_optional_columns_and_then_the_middle_of_names)
{
    SCOPED(document) document = document_new();
    struct table *table = document_table(document);

    table_column(table, "", COLUMN_SHORTEN);
    table_column(table, "", COLUMN_OPTIONAL);
    table_column(table, "", 0);
    table_text(table, TONE_PLAIN, "suite/parser/large/1024");
    table_text(table, TONE_PLAIN, "extra");
    table_text(table, TONE_PLAIN, "5 ms");
    assert_text(document, pipe_style, "suite/parser/large/1024  extra  5 ms\n");
    assert_text(document, (struct text_style){30, true, false}, "suite/parser/large/1024  5 ms\n");
    assert_text(document, (struct text_style){20, true, false}, "suite…rge/1024  5 ms\n");
}

TEST(prose_wraps_under_itself_but_commands_stay_whole)
{
    SCOPED(document) document = document_new();
    AUTO(findings) struct findings findings = {0};

    document_field(document, "key", TONE_PLAIN, "one two three, see `benchvet check` for more");
    document_finding(document,
                     findings_add(&findings, "a.b", FINDING_WARN, "slow", "not shown",
                                  "sudo benchvet tune --cpus 1-3 --smt off"),
                     DETAIL_FIX);
    assert_text(document, (struct text_style){34, true, false},
                "key  one two three,\n"
                "     see `benchvet check` for more\n\n"
                "warn  slow [a.b]\n"
                "      fix: sudo benchvet tune --cpus 1-3 --smt off\n");
}

TEST(without_unicode_symbols_are_spelt_out)
{
    SCOPED(document) document = document_new();

    document_line(document, TONE_PLAIN, "1 µs ± 2× → é");
    assert_text(document, (struct text_style){0}, "1 us +/- 2x -> \\u00e9\n");
}

TEST(colour_changes_nothing_but_colour)
{
    SCOPED(document) document = everywhere("some words of text");
    AUTO_FREE char *coloured = as_text(document, (struct text_style){30, true, true});
    AUTO(strbuf) struct strbuf stripped = {0};

    assert_contains(coloured, "\033[");
    for (const char *at = coloured; *at; at++) {
        if (*at == '\033')
            at += strcspn(at, "m");
        else
            strbuf_add_char(&stripped, *at);
    }
    assert_text(document, (struct text_style){30, true, false}, strbuf_text(&stripped));
}

static void assert_printable(char *rendered, bool ascii)
{
    AUTO_FREE char *text = rendered, *valid = text_utf8(text);

    assert_string_equal(text, valid);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        assert_true(*at == '\n' || (*at >= ' ' && *at != 0x7f && (!ascii || *at < 0x80)));
}

TEST(any_bytes_at_any_width_stay_printable)
{
    static const char *const pieces[] = {"\033[2J", "\xff", "\n", "\r", " ",  "  ",       "`",
                                         "日",      "é",    "|",  "\\", "<b", "\xe2\x82", "word"};
    struct random random = {7};

    for (int round = 0; round < 300; round++) {
        AUTO(strbuf) struct strbuf text = {0};
        size_t width = random_below(&random, 50);

        for (uint64_t left = random_below(&random, 20); left; left--)
            strbuf_add(&text, pieces[random_below(&random, ARRAY_LEN(pieces))]);

        SCOPED(document) document = everywhere(strbuf_text(&text));
        assert_printable(as_text(document, (struct text_style){.width = width}), true);
        assert_printable(as_text(document, (struct text_style){width, true, false}), false);
        assert_printable(as(render_markdown, document), false);
        assert_printable(as(render_html, document), false);
    }
}

/* The names are separated by semicolons. */
static void assert_shortened(const char *given, size_t width, const char *expected)
{
    AUTO(strlist) struct strlist names = {0};

    strlist_split(&names, given, ";");
    terminal_shorten(&names, width, true);

    AUTO_FREE char *text = strlist_join(&names, ";");
    assert_string_equal(text, expected);
}

TEST(shortening_counts_columns_and_not_bytes)
{
    assert_shortened("日本語日本語日本語", 10, "日…日本語");
}

TEST(a_name_keeps_the_part_that_tells_it_apart)
{
    assert_shortened("github.com/x/y/pkg.BenchmarkParse/size=10-2;"
                     "github.com/x/y/pkg.BenchmarkParse/size=100-2",
                     14, "gi…e/size=10-2;gi…/size=100-2");
    assert_shortened("./compress --input corpus.tar --level=1 --output /tmp/out.bin --quiet;"
                     "./compress --input corpus.tar --level=9 --output /tmp/out.bin --quiet",
                     26, "./co… --level=1 --…--quiet;./co… --level=9 --…--quiet");
    assert_shortened("the tool, with --mode=a and then a while later n=1 to end with;"
                     "the tool, with --mode=a and then a while later n=2 to end with;"
                     "the tool, with --mode=b and then a while later n=1 to end with",
                     24, "th…-mode=a … n=1 …ith;th…-mode=a … n=2 …ith;the … --mode=b an…d with");
    assert_shortened("xxxxxxxxxxxxxxxxxxxx;xxxxxxxxxxxxxxxxxxxxx", 8,
                     "…xxxxxxx;xxxxxxxxxxxxxxxxxxxxx");
}

TEST(the_rows_of_a_narrow_table_are_equal_only_if_their_names_are)
{
    static const char *const pieces[] = {"a", "aaaaaaaaa", "/size=1", "0", "日本", "日曜", "…"};
    struct random random = {11};

    for (int round = 0; round < 200; round++) {
        SCOPED(document) document = document_new();
        struct table *table = document_table(document);
        AUTO(strlist) struct strlist rows = {0};

        table_column(table, "", COLUMN_SHORTEN);
        for (int row = 0; row < 12; row++) {
            AUTO(strbuf) struct strbuf name = {0};

            for (uint64_t left = 1 + random_below(&random, 4); left; left--)
                strbuf_printf(&name, "%s-the-same-",
                              pieces[random_below(&random, ARRAY_LEN(pieces))]);
            table_text(table, TONE_PLAIN, name.data);
        }

        AUTO_FREE char *text = as_text(
            document, (struct text_style){12 + random_below(&random, 20), round % 2, false});
        strlist_split(&rows, text, "\n");
        assert_int_equal(rows.count, table->cell_count);
        for (size_t i = 0; i < rows.count; i++)
            for (size_t j = 0; j < i; j++)
                assert_int_equal(text_equal(rows.items[i], rows.items[j]),
                                 text_equal(table->cells[i].text, table->cells[j].text));
    }
}

TEST(html_has_no_markup_from_its_text)
{
    SCOPED(document) document = everywhere("\"><img src=x>&amp;`<img>`");
    AUTO_FREE char *page = as(render_html, document);

    assert_null(strstr(page, "<img"));
    assert_contains(page, "<h1>&quot;&gt;&lt;img src=x&gt;&amp;amp;`&lt;img&gt;`</h1>");
    assert_contains(page, "&amp;amp;<code>&lt;img&gt;</code></dd>");
    assert_contains(page, "data-label=\"&quot;&gt;&lt;img");
}

TEST(an_empty_quotation_does_not_spoil_the_next)
{
    SCOPED(document) document = document_new();

    document_field(document, "output differs", TONE_PLAIN, "it prints ``, and the base `a`");

    AUTO_FREE char *page = as(render_html, document);
    assert_contains(page, "and the base <code>a</code></dd>");
}

TEST(a_fold_with_nothing_in_it_is_left_out)
{
    SCOPED(document) document = document_new();

    document_line(document, TONE_PLAIN, "before");
    document_fold(document, "nothing");
    document_fold_end(document);
    assert_text(document, pipe_style, "before\n");
}

TEST(markdown_has_no_markup_from_its_text)
{
    static const char *const cases[][2] = {
        {"<b> *x* [a](b) &lt;", "&lt;b&gt; \\*x\\* \\[a\\](b) &amp;lt;\n"},
        {"_x_ snake_case $1 ~y~", "\\_x\\_ snake_case \\$1 \\~y\\~\n"},
        {"- item", "\\- item\n"},
        {"1. item", "1\\. item\n"},
        {"    # code", "\\# code\n"},
        {"ask @someone about #12", "ask `@someone` about `#12`\n"},
        {"see `benchvet check` or `", "see `benchvet check` or \\`\n"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(document) document = document_new();

        document_paragraph(document, TONE_PLAIN, "%s", cases[i][0]);

        AUTO_FREE char *text = as(render_markdown, document);
        assert_string_equal(text, cases[i][1]);
    }
}

TEST(markdown_keeps_code_as_code_in_every_place)
{
    SCOPED(document) document = everywhere("use `a_* <b> [c]|` *now*");
    AUTO_FREE char *text = as(render_markdown, document);

    assert_null(strstr(text, "\\`"));
    assert_contains(text, "### use `a_* <b> [c]|` \\*now\\*\n");
    assert_contains(text, "**: use `a_* <b> [c]|` \\*now\\*\n");
    assert_contains(text, "  - fix: use `a_* <b> [c]|` \\*now\\*\n");
    assert_contains(text,
                    "| `` use `a_* <b> [c]\\|` *now* `` | use `a_* <b> [c]\\|` \\*now\\* |\n");
}

TEST(markdown_cells_and_fences_cannot_be_left)
{
    SCOPED(document) document = document_new();
    struct table *table = document_table(document);

    table_column(table, "name", 0);
    table_text(table, TONE_NAME, "a | `b`");
    document_code(document, "```\n<b>");

    AUTO_FREE char *text = as(render_markdown, document);
    assert_string_equal(text, "| name |\n|:--|\n| `` a \\| `b` `` |\n\n````\n```\n<b>\n````\n");
}

TEST(csv_has_no_formulas_and_keeps_numbers)
{
    static const char *const fields[] = {"=1+1", " @a",         "-1.5", "-x",
                                         "a;=b", "say \"a,b\"", "\t=c"};
    AUTO(strbuf) struct strbuf out = {0};
    struct csv csv = {.out = &out};

    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        csv_text(&csv, fields[i]);
    csv_end_row(&csv);
    csv_text(&csv, NULL);
    csv_number(&csv, NAN);
    csv_number(&csv, -0.1);
    assert_string_equal(out.data,
                        "'=1+1,' @a,-1.5,'-x,\"a;'=b\",\"say \"\"a,b\"\"\",\\t=c\n,,-0.1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_align_by_what_the_terminal_shows),
        cmocka_unit_test(a_cell_finds_its_column_by_the_title),
        cmocka_unit_test(a_wide_table_loses_optional_columns_and_then_the_middle_of_names),
        cmocka_unit_test(prose_wraps_under_itself_but_commands_stay_whole),
        cmocka_unit_test(without_unicode_symbols_are_spelt_out),
        cmocka_unit_test(colour_changes_nothing_but_colour),
        cmocka_unit_test(any_bytes_at_any_width_stay_printable),
        cmocka_unit_test(shortening_counts_columns_and_not_bytes),
        cmocka_unit_test(a_name_keeps_the_part_that_tells_it_apart),
        cmocka_unit_test(the_rows_of_a_narrow_table_are_equal_only_if_their_names_are),
        cmocka_unit_test(html_has_no_markup_from_its_text),
        cmocka_unit_test(an_empty_quotation_does_not_spoil_the_next),
        cmocka_unit_test(a_fold_with_nothing_in_it_is_left_out),
        cmocka_unit_test(markdown_has_no_markup_from_its_text),
        cmocka_unit_test(markdown_keeps_code_as_code_in_every_place),
        cmocka_unit_test(markdown_cells_and_fences_cannot_be_left),
        cmocka_unit_test(csv_has_no_formulas_and_keeps_numbers),
    };

    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
