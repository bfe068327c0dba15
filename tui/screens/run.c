/* One run, a benchmark at a time. */
#include "auditor/analysis/history/select.h"
#include "core/base/text.h"
#include "reports/documents/result/answer_view.h"
#include "reports/documents/result/distribution.h"
#include "reports/documents/result/hygiene.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/profile_view.h"
#include "reports/documents/result/results.h"
#include "tui/draw/layout.h"
#include "tui/screen.h"

struct run_state {
    struct run *run;      /* NULL if it could not be loaded */
    struct naming naming; /* of `run` */
    struct error error;
    struct events events;
    unsigned revision;
    size_t index; /* of the benchmark */
    struct pager pager;
};

static void load(struct run_state *state, const struct board *board)
{
    SCOPED(history) history = NULL;

    naming_clear(&state->naming);
    run_free(TAKE(state->run));
    events_clear(&state->events);
    state->revision = board->revision;
    state->pager.current = false;
    state->index = 0;
    if (board_open_history(board, &history, &state->error) < 0 ||
        select_id(history, board->choice.id, &state->run, &state->error) < 0)
        return;
    if (timeline_events_during(history, state->run, &state->events, &state->error) < 0)
        run_free(TAKE(state->run));
    if (state->run)
        state->naming = naming_of(state->run);
    for (size_t i = 0; state->run && i < state->run->benchmark_count; i++)
        if (text_equal(state->run->benchmarks[i]->name, board->choice.benchmark))
            state->index = i;
}

static void run_open(void *raw, struct board *board)
{
    struct run_state *state = raw;

    if (!state->run || !text_equal(state->run->id, board->choice.id))
        pager_reset(&state->pager);
    load(state, board);
}

static void run_tick(void *raw, struct board *board)
{
    struct run_state *state = raw;

    if (state->revision != board->revision && (!state->run || state->run->status == RUN_RUNNING))
        load(state, board);
}

static void run_input(void *raw, struct board *board, int input)
{
    struct run_state *state = raw;
    const size_t count = state->run ? state->run->benchmark_count : 0;

    if (count && (input == INPUT_LEFT || input == INPUT_RIGHT)) {
        state->index = (state->index + (input == INPUT_RIGHT ? 1 : count - 1)) % count;
        state->pager.current = false;
        board_choose(board, state->run, state->run->benchmarks[state->index]->name);
    }
    screen_input_on_run(board, input);
    pager_input(&state->pager, input);
}

static void add_benchmark(struct document *document, const struct run *run,
                          const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    results_card(document, run, benchmark, &(struct run_view_options){0});
    if (primary && primary->count > 1)
        distribution_plots(document, benchmark, NULL, "");
    if (benchmark->metric_count > 1)
        results_metrics(document, benchmark, 0);
    document_section_end(document);
}

static void add_facts(struct document *document, const char *whose, const struct facts *facts)
{
    if (!facts->count)
        return;
    document_heading(document, "facts of %s", whose);
    origin_facts(document, facts);
}

static void lay_out(struct lines *out, const struct run_state *state)
{
    const struct run *run = state->run;
    const struct benchmark *benchmark = run->benchmark_count ? run->benchmarks[state->index] : NULL;
    SCOPED(document) document = document_new();

    hygiene_status(document, run);
    answer_headline(document, &state->naming);
    if (benchmark)
        add_benchmark(document, run, benchmark);
    if (answer_leads(&state->naming))
        answer_tables(document, &state->naming, true, 0);
    answer_comparisons(document, &state->naming, (struct verdicts_options){.values = true});
    if (!answer_leads(&state->naming))
        answer_extras(document, &state->naming, true, 0);
    profile_sections(document, run, false);
    origin_events(document, &state->events);
    if (run->findings.count) {
        document_heading(document, "findings");
        hygiene_findings(document, run, DETAIL_FIX, true);
    }
    document_heading(document, "measured on");
    origin_conditions(document, run);
    origin_fields(document, run, true);
    if (benchmark)
        add_facts(document, benchmark->name, benchmark->workload);
    add_facts(document, "the machine", run->facts);
    if (answer_leads(&state->naming))
        naming_shorten(document, 0, &state->naming);
    layout_document(out, document);
}

static void draw_title(struct lines *out, const struct run_state *state)
{
    AUTO_FREE char *summary = origin_summary(state->run);
    AUTO(strbuf) struct strbuf title = {0};

    strbuf_printf(&title, "run %s", summary);
    if (state->run->benchmark_count > 1)
        strbuf_printf(&title, ": %zu of %zu", state->index + 1, state->run->benchmark_count);
    lines_rule(out, title.data);
}

static void run_draw(void *raw, struct board *board, struct lines *out)
{
    struct run_state *state = raw;

    (void)board;
    if (state->run)
        draw_title(out, state);
    if (pager_begin(&state->pager, out)) {
        if (state->run)
            lay_out(&state->pager.content, state);
        else
            screen_say(&state->pager.content, TONE_BAD, "%s", state->error.message);
    }
    pager_draw(&state->pager, out);
}

static void run_clear(void *raw)
{
    struct run_state *state = raw;

    naming_clear(&state->naming);
    run_free(state->run);
    events_clear(&state->events);
    pager_clear(&state->pager);
}

const struct screen screen_run = {
    .title = "A run",
    .keys = {{"h/l", "benchmark", "show the previous or the next benchmark"},
             {"j/k", "scroll", "scroll to the counters, verdicts, findings and facts"},
             {"c", "compare", "mark this benchmark, then another, for Compare"},
             {"b", "baseline", "name the run as a baseline"},
             {"t", "trend", "open the benchmark's trend"},
             {"m", "mark", "mark the run for Compare"}},
    .legend = "Under the samples, w is warmup, ! waited for a CPU, u came before the series had "
              "settled, and x failed.",
    .state_size = sizeof(struct run_state),
    .open = run_open,
    .tick = run_tick,
    .input = run_input,
    .draw = run_draw,
    .clear = run_clear,
};
