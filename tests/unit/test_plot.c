#include "tests/unit/support/unit.h"

#include <float.h>

#include "core/base/random.h"
#include "core/base/units.h"
#include "reports/render/render.h"
#include "reports/render/svg.h"
#include "tui/draw/plots.h"

static struct metric *metric_of(const double *values, size_t count)
{
    struct metric *metric = metric_new("wall", UNIT_NS, false);

    for (size_t i = 0; i < count; i++)
        metric_add(metric, values[i], (uint32_t)i, 0);
    return metric;
}

static void add_svg(struct strbuf *out, const struct plot *plot)
{
    AUTO(canvas) struct canvas canvas = {0};

    svg_draw(&canvas, plot);
    canvas_put(&canvas, "100%", NULL, out);
}

static void assert_drawn(const struct plot *plot, size_t width, bool unicode, const char *expected)
{
    assert_non_null(plot);

    AUTO_FREE char *drawn = plot_text(plot, width);
    AUTO_FREE char *text = terminal_text(drawn, unicode);
    assert_string_equal(text, expected);
}

TEST(a_histogram_counts_only_measured_samples)
{
    SCOPED(metric) metric = metric_of((const double[]){0, 1, 1, 1, 8}, 5);

    metric_add(metric, 100, 5, SAMPLE_WARMUP);
    metric_add(metric, 100, 6, SAMPLE_FAILED);

    SCOPED(plot) plot = plot_histogram(metric, 4, NULL);
    assert_drawn(plot, 80, true, "█  ▃");
    assert_drawn(plot, 80, false, "#  ,");
    assert_int_equal(plot->total, 5);
}

TEST(one_stall_is_set_apart_and_flattens_nothing)
{
    SCOPED(metric) metric = metric_new("wall", UNIT_NS, false);

    for (uint32_t i = 0; i < 100; i++)
        metric_add(metric, i == 50 ? 1e6 : 100 + i % 10, i, 0);

    SCOPED(plot) histogram = plot_histogram(metric, 3, NULL);
    SCOPED(plot) samples = plot_samples(metric, NULL, 100);
    assert_drawn(histogram, 80, true, "█▇▂⋯▁");
    assert_true(samples->range.high < 200);
    assert_int_equal(samples->above, 1);
}

TEST(there_is_no_plot_of_nothing)
{
    SCOPED(metric) empty = metric_of(NULL, 0);
    SCOPED(metric) constant = metric_of((const double[]){5, 5, 5}, 3);

    assert_null(plot_histogram(empty, 10, NULL));
    assert_null(plot_histogram(constant, 10, NULL));
    assert_null(plot_samples(empty, NULL, 10));
    assert_null(plot_sparkline((const double[]){NAN}, 1, UNIT_NS));
    assert_null(plot_interval((struct interval){NAN, NAN, NAN}, 0.01, 2));
}

TEST(each_process_has_its_own_warmup_marked)
{
    static const unsigned expected[] = {MARK_WARMUP, MARK_UNSETTLED, 0, MARK_DISTURBED};
    const struct warmup warmup = {.verdict = WARMUP_INADEQUATE, .steady_from = 1};
    SCOPED(metric) metric = metric_new("time", UNIT_NS, false);

    for (uint32_t i = 0; i < 8; i++)
        metric_add(metric, 1, i / 4,
                   i % 4 == 0   ? SAMPLE_WARMUP
                   : i % 4 == 3 ? SAMPLE_DISTURBED
                                : 0);

    SCOPED(plot) plot = plot_samples(metric, &warmup, PLOT_POINTS_MAX);
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(plot->series->points[i].marks, expected[i % 4]);
}

TEST(a_million_samples_make_a_small_picture_that_keeps_their_extremes)
{
    SCOPED(metric) metric = metric_new("wall", UNIT_NS, false);
    AUTO(strbuf) struct strbuf svg = {0};
    struct random random = {1};

    for (uint32_t i = 0; i < 1000000; i++)
        metric_add(metric, i == 500000 ? 7 : 1 + random_unit(&random), 0, 0);

    SCOPED(plot) plot = plot_samples(metric, NULL, PLOT_POINTS_MAX);
    assert_close(plot->series->points[PLOT_POINTS_MAX / 2].level.high, 7, 0);
    assert_close(plot->series->points[0].level.center, 1.5, 0.03);
    add_svg(&svg, plot);
    assert_true(svg.length < 20000);
}

TEST(a_trend_shows_its_gaps_and_changes)
{
    static const double values[] = {1, NAN, 1, 2, 2};
    SCOPED(plot) plot = plot_new(PLOT_TREND, UNIT_NS, ARRAY_LEN(values));

    plot_add_line(plot, NULL, PLOT_POINTS_MAX);
    for (size_t i = 0; i < ARRAY_LEN(values); i++)
        plot_put(plot, i, values[i])->marks = i == 3 ? MARK_CHANGE : 0;
    assert_drawn(plot, 20, true, "▁ ▁│██");
}

TEST(an_interval_shows_whether_it_crosses_no_change)
{
    SCOPED(plot) apart = plot_interval((struct interval){2, 1.4, 2.8}, 0.01, 4);
    SCOPED(plot) across = plot_interval((struct interval){0.7, 0.5, 1.4}, 0.01, 4);

    assert_drawn(apart, 9, false, "    |-o- ");
    assert_drawn(across, 9, false, "  -o+-   ");
}

TEST(extreme_values_give_finite_coordinates)
{
    static const double cases[][3] = {{-DBL_MAX, 0, DBL_MAX},
                                      {0, 0, 0},
                                      {0, DBL_TRUE_MIN, 0},
                                      {1e17, 1e17 + 16, 1e17},
                                      {-3, -2, -1}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(metric) metric = metric_of(cases[i], 3);
        SCOPED(plot) samples = plot_samples(metric, NULL, 2);
        SCOPED(plot) histogram = plot_histogram(metric, 10, NULL);
        AUTO(strbuf) struct strbuf svg = {0};

        add_svg(&svg, samples);
        if (histogram)
            add_svg(&svg, histogram);
        assert_null(strstr(svg.data, "nan"));
        assert_null(strstr(svg.data, "inf"));
    }
}

TEST(a_picture_holds_any_plot_and_tells_its_bars_apart)
{
    SCOPED(metric) metric = metric_of((const double[]){1, 2, 4}, 3);
    SCOPED(document) document = document_new();
    struct plot *bars = plot_new(PLOT_BARS, UNIT_NS, 0);
    struct plot_series *series = plot_add_series(bars, "", NULL);
    AUTO(strbuf) struct strbuf svg = {0};

    plot_add_point(series, (struct interval){0, NAN, NAN},
                   "./compress --input corpus.tar --level=1 --output /tmp/out.bin --quiet", NULL);
    plot_add_point(series, (struct interval){NAN, NAN, NAN},
                   "./compress --input corpus.tar --level=9 --output /tmp/out.bin --quiet",
                   "failed");
    document_plot(document, bars, "bars");
    document_plot(document, plot_samples(metric, NULL, 3), "samples");
    render_picture(document, &svg);
    assert_contains(svg.data, "--level=1");
    assert_contains(svg.data, "--level=9");
    assert_contains(svg.data, "class=\"dots few\"");
    assert_null(strstr(svg.data, "corpus"));
    assert_null(strstr(svg.data, "nan"));
}

TEST(the_dashboard_tells_its_intervals_apart)
{
    static const char *const levels[] = {"level=1", "level=9"};
    SCOPED(document) document = document_new();
    struct table *table = document_table(document);
    AUTO(lines) struct lines out = {.width = 80, .height = 24, .unicode = true};

    for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
        table_format(table, "name", 0, TONE_NAME,
                     "./compress --input corpus.tar --%s --output /tmp/out.bin", levels[i]);
        table_plot(table, "", TONE_BAD, plot_interval((struct interval){2, 1.4, 2.8}, 0.01, 4));
        table_put(table, "verdict", 0, TONE_BAD, "worse");
        table_end_row(table);
    }
    plots_intervals(&out, table, 1);
    for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
        AUTO(strbuf) struct strbuf row = {0};

        for (size_t k = 0; k < out.items[i].count; k++)
            strbuf_add_char(
                &row, out.items[i].glyphs[k].code < 0x80 ? (char)out.items[i].glyphs[k].code : '?');
        assert_contains(strbuf_text(&row), levels[i]);
        assert_true(out.items[i].width <= out.width);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_histogram_counts_only_measured_samples),
        cmocka_unit_test(one_stall_is_set_apart_and_flattens_nothing),
        cmocka_unit_test(there_is_no_plot_of_nothing),
        cmocka_unit_test(each_process_has_its_own_warmup_marked),
        cmocka_unit_test(a_million_samples_make_a_small_picture_that_keeps_their_extremes),
        cmocka_unit_test(a_trend_shows_its_gaps_and_changes),
        cmocka_unit_test(an_interval_shows_whether_it_crosses_no_change),
        cmocka_unit_test(extreme_values_give_finite_coordinates),
        cmocka_unit_test(a_picture_holds_any_plot_and_tells_its_bars_apart),
        cmocka_unit_test(the_dashboard_tells_its_intervals_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
