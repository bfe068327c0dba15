#include "db/judgements.h"

#include "core/base/text.h"
#include "core/model/reason.h"
#include "db/record.h"

static const char *const question_names[] = {"variants", "runs"};

static const struct record judgement_record = {
    .table = "stored_judgement",
    .keys = "run, position",
    .fields =
        (const struct field[]){
            ENUM_OF(judgement, question, "question", question_names),
            FIELD_OF(judgement, threshold, "threshold", REAL),
            FIELD_OF(judgement, comparable, "comparable", TRISTATE),
            FIELD_OF(judgement, geomean.count, "geomean_count", SIZE),
            INTERVAL_OF(judgement, geomean.ratio, "geomean", "geomean_low", "geomean_high"),
            FIELD_OF(judgement, geomean.higher_is_better, "geomean_higher_is_better", BOOL),
            ENUM_OF(judgement, geomean.verdict, "geomean_verdict", verdict_names),
            ENUM_OF(judgement, gate.cause, "gate_cause", gate_cause_names),
            FIELD_OF(judgement, gate.count, "gate_count", SIZE),
            FIELD_OF(judgement, gate.row, "gate_row", SIZE),
            FIELD_OF(judgement, gate.subject, "gate_subject", TEXT),
            FIELD_OF(judgement, gate.recorded, "gate_recorded", TEXT),
            {0},
        },
};

enum {
    COMPARISON_LIST = 2,
    COMPARISON_ACROSS, /* of the first of a ranking */
    COMPARISON_RANKED,
    COMPARISON_PLACE,
};

/* `evidence` and `reason` are only for the views. */
static const struct record comparison_record = {
    .table = "stored_comparison",
    .keys = "run, position, list, across, ranked, place, evidence, reason",
    .fields =
        (const struct field[]){
            FIELD_OF(comparison, benchmark, "benchmark", NAME),
            FIELD_OF(comparison, base, "base", NAME),
            FIELD_OF(comparison, candidate, "candidate", NAME),
            FIELD_OF(comparison, metric, "metric", TEXT),
            FIELD_OF(comparison, unit, "unit", TEXT),
            FIELD_OF(comparison, higher_is_better, "higher_is_better", BOOL),
            FIELD_OF(comparison, primary, "is_primary", BOOL),
            FIELD_OF(comparison, ignored, "ignored", BOOL),
            FIELD_OF(comparison, threshold, "threshold", REAL),
            FIELD_OF(comparison, tolerance, "tolerance", REAL),
            FIELD_OF(comparison, base_value, "base_value", REAL),
            FIELD_OF(comparison, candidate_value, "candidate_value", REAL),
            INTERVAL_OF(comparison, ratio, "ratio", "ci_low", "ci_high"),
            FIELD_OF(comparison, confidence, "confidence", REAL),
            FIELD_OF(comparison, error, "error", REAL),
            FIELD_OF(comparison, freedom, "freedom", REAL),
            FIELD_OF(comparison, loss_bound, "loss_bound", REAL),
            ENUM_OF(comparison, evidence, "fine_evidence", evidence_names),
            FIELD_OF(comparison, base_count, "base_count", SIZE),
            FIELD_OF(comparison, candidate_count, "candidate_count", SIZE),
            FIELD_OF(comparison, layouts, "layouts", SIZE),
            INTERVAL_OF(comparison, as_built, "as_built", "as_built_low", "as_built_high"),
            FIELD_OF(comparison, floor, "floor", REAL),
            FIELD_OF(comparison, drift, "drift", REAL),
            FIELD_OF(comparison, remarks, "remarks", SMALL),
            ENUM_OF(comparison, verdict, "verdict", verdict_names),
            ENUM_OF(comparison, obstacle.kind, "obstacle", obstacle_names),
            FIELD_OF(comparison, obstacle.of_base, "obstacle_of_base", BOOL),
            ENUM_OF(comparison, apart.kind, "apart", obstacle_names),
            FIELD_OF(comparison, apart.of_base, "apart_of_base", BOOL),
            FIELD_OF(comparison, apart.figure, "apart_figure", REAL),
            ENUM_OF(comparison, remedy.kind, "remedy", remedy_names),
            FIELD_OF(comparison, remedy.amount, "remedy_amount", REAL),
            FIELD_OF(comparison, words, "words", TEXT),
            FIELD_OF(comparison, recorded, "recorded", BOOL),
            {0},
        },
};

static const struct record difference_record = {
    .table = "stored_difference",
    .keys = "run, position",
    .fields =
        (const struct field[]){
            FIELD_OF(fact_change, key, "fact", NAME),
            FIELD_OF(fact_change, benchmark, "benchmark", TEXT),
            ENUM_OF(fact_change, class, "class", fact_class_names),
            ENUM_OF(fact_change, type, "type", fact_type_names),
            FIELD_OF(fact_change, base, "base", TEXT),
            FIELD_OF(fact_change, candidate, "candidate", TEXT),
            FIELD_OF(fact_change, changed_at_ns, "changed_ns", INTEGER),
            FIELD_OF(fact_change, allowed, "allowed", BOOL),
            {0},
        },
};

static const struct record crossing_record = {
    .table = "stored_crossing",
    .keys = "run, position",
    .fields =
        (const struct field[]){
            FIELD_OF(crossing, parameter, "parameter", NAME),
            FIELD_OF(crossing, better_below, "better_below", SIZE),
            FIELD_OF(crossing, better_above, "better_above", SIZE),
            FIELD_OF(crossing, high, "high", SIZE),
            FIELD_OF(crossing, size, "size", REAL),
            FIELD_OF(crossing, value, "value", REAL),
            {0},
        },
};

#define LIST_VARIANTS "variants"
#define LIST_EARLIER "earlier"
#define LIST_RANKINGS "rankings"

struct writer {
    struct history *history;
    int64_t run, position;
};

static void write_comparison(struct writer *writer, const char *list, const char *across,
                             const struct standing *standing)
{
    const struct comparison *comparison = &standing->comparison;
    AUTO_FREE char *reason = text_equal(list, LIST_RANKINGS) ? NULL : comparison_reason(comparison);

    record_write(writer->history, &comparison_record, comparison,
                 VALUES(sql_integer(writer->run), sql_integer(writer->position++), sql_text(list),
                        sql_text(across), sql_size(standing->position), sql_size(standing->place),
                        sql_text(comparison_evidence(comparison)), sql_masked(reason)));
}

static void write_list(struct writer *writer, const char *list, const struct comparisons *all)
{
    for (size_t i = 0; i < all->count; i++)
        write_comparison(writer, list, NULL, &(struct standing){.comparison = all->items[i]});
}

#define LEAD_OF_RUN                                               \
    "FROM stored_run r JOIN stored_comparison c ON" DECIDING_ROWS \
    " WHERE r.key = ?1 ORDER BY" LEAD_FIRST " LIMIT 1"

/* A scan or a grid asks how its points rank or scale, and not how each differs from the first. */
static bool is_survey(const struct run *run)
{
    if (run->criteria.gated || run->criteria.across || run->against.base_runs.count ||
        run->variant_count < 3 || run->judgement.ranking_count == 1)
        return false;

    const struct pairs *axes = &run->variants[run->variant_count - 1]->parameters;
    return axes->count && !pairs_get(axes, AXIS_REVISION);
}

void judgements_store(struct history *history, int64_t key, const struct run *run)
{
    const struct value owner = sql_integer(key);
    const struct fact_diff *environment = &run->against.environment;
    const struct fact_diff *workload = &run->against.workload;
    struct writer writer = {history, key, 0};

    record_write(history, &judgement_record, &run->judgement, VALUES(owner, sql_size(0)));
    if (run->against.base_runs.count)
        record_write(history, &judgement_record, &run->against, VALUES(owner, sql_size(1)));
    write_list(&writer, LIST_VARIANTS, &run->judgement.comparisons);
    write_list(&writer, LIST_EARLIER, &run->against.comparisons);
    for (size_t i = 0; i < run->judgement.ranking_count; i++) {
        const struct ranking *ranking = &run->judgement.rankings[i];

        for (size_t j = 0; j < ranking->count; j++)
            write_comparison(&writer, LIST_RANKINGS, j ? NULL : ranking->across,
                             &ranking->order[j]);
    }
    for (size_t i = 0; i < run->judgement.crossing_count; i++)
        record_write(history, &crossing_record, &run->judgement.crossings[i],
                     VALUES(owner, sql_size(i)));
    for (size_t i = 0; i < environment->count + workload->count; i++)
        record_write(history, &difference_record,
                     i < environment->count ? &environment->items[i]
                                            : &workload->items[i - environment->count],
                     VALUES(owner, sql_size(i)));
    if (!is_survey(run))
        sql_run(history,
                "UPDATE stored_run SET verdict = (SELECT c.verdict " LEAD_OF_RUN ") WHERE key = ?1",
                VALUES(owner));
}

void judgements_load_lead(struct history *history, int64_t key, struct comparison *out)
{
    struct rows rows =
        record_query(history, &comparison_record,
                     "WHERE run = ?1 AND position = (SELECT c.position " LEAD_OF_RUN ")",
                     VALUES(sql_integer(key)));

    if (rows_next(rows))
        record_read(rows, &comparison_record, out);
}

/* A new, empty comparison in the list that the current row names. */
static struct comparison *place_for(struct rows rows, struct run *run)
{
    struct judgement *judgement = &run->judgement;
    const char *list = rows_text(rows, COMPARISON_LIST);

    if (!text_equal(list, LIST_RANKINGS))
        return comparisons_add(text_equal(list, LIST_EARLIER) ? &run->against.comparisons
                                                              : &judgement->comparisons,
                               (struct comparison){0});
    if (rows_text(rows, COMPARISON_ACROSS) || !judgement->ranking_count)
        ARRAY_PUSH(judgement->rankings, judgement->ranking_count)->across =
            xstrdup(rows_text(rows, COMPARISON_ACROSS));

    struct ranking *ranking = &judgement->rankings[judgement->ranking_count - 1];
    struct standing *standing = ARRAY_PUSH(ranking->order, ranking->count);
    standing->position = (size_t)rows_integer(rows, COMPARISON_RANKED);
    standing->place = (size_t)rows_integer(rows, COMPARISON_PLACE);
    return &standing->comparison;
}

void judgements_load(struct history *history, int64_t key, struct run *run)
{
    struct judgement *const both[] = {&run->judgement, &run->against};
    const struct value *owner = VALUES(sql_integer(key));
    struct rows heads = record_query(history, &judgement_record, OF_RUN, owner);
    struct rows rows = record_query(history, &comparison_record, OF_RUN, owner);

    for (size_t i = 0; i < ARRAY_LEN(both) && rows_next(heads); i++) {
        record_read(heads, &judgement_record, both[i]);
        strlist_add(&both[i]->candidate_runs, run->id);
    }
    strlist_add(&run->judgement.base_runs, run->id);
    while (rows_next(rows))
        record_read(rows, &comparison_record, place_for(rows, run));
    RECORDS_READ(history, &crossing_record, OF_RUN, owner, run->judgement.crossings,
                 run->judgement.crossing_count);
    RECORDS_READ(history, &difference_record,
                 "WHERE run = ? AND benchmark IS NULL ORDER BY position", owner,
                 run->against.environment.items, run->against.environment.count);
    RECORDS_READ(history, &difference_record,
                 "WHERE run = ? AND benchmark NOT NULL ORDER BY position", owner,
                 run->against.workload.items, run->against.workload.count);
}

static bool summary_fits(const struct metric *metric)
{
    const struct summary *summary = &metric->summary;
    size_t n = 0, below = 0, above = 0;
    double min = INFINITY, max = -INFINITY;

    for (size_t i = 0; i < metric->count; i++) {
        double value = metric->samples[i].value;

        if (!sample_is_measured(&metric->samples[i]))
            continue;
        n++;
        below += value < summary->median;
        above += value > summary->median;
        min = fmin(min, value);
        max = fmax(max, value);
    }
    if (n == 0)
        return summary->n == 0 && isnan(summary->median);
    return summary->n == n && summary->min == min && summary->max == max &&
           !isnan(summary->median) && below <= n / 2 && above <= n / 2;
}

static bool benchmark_fits(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    for (size_t i = 0; i < benchmark->metric_count; i++)
        if (!summary_fits(benchmark->metrics[i]))
            return false;
    return benchmark->warmup.steady_from <= (primary ? (int64_t)primary->summary.n : 0);
}

/* Against earlier runs, the base is none of its own benchmarks. */
static bool comparisons_fit(const struct run *run, const struct comparisons *all, bool own_base)
{
    for (const struct comparison *one = all->items; one < all->items + all->count; one++) {
        const struct benchmark *candidate = run_find_benchmark(run, one->candidate);
        const struct benchmark *base = own_base ? run_find_benchmark(run, one->base) : candidate;

        if (!base || !candidate || !one->metric || !one->unit ||
            (own_base && !base->variant != !candidate->variant) ||
            (one->verdict != VERDICT_INCONCLUSIVE && (base->failed || candidate->failed)))
            return false;
    }
    return true;
}

static bool ranking_fits(const struct run *run, const struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->count; i++)
        if (ranking->order[i].position >= run->benchmark_count ||
            !ranking->order[i].comparison.metric || !ranking->order[i].comparison.unit)
            return false;
    return ranking->across && ranking->count > 1 && ranking->order->place == 1;
}

bool judgements_fit(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (!benchmark_fits(run->benchmarks[i]))
            return false;
    for (size_t i = 0; i < run->judgement.ranking_count; i++)
        if (!ranking_fits(run, &run->judgement.rankings[i]))
            return false;
    return run->analysis <= ANALYSIS_WHOLE && run->judgement.candidate_runs.count &&
           comparisons_fit(run, &run->judgement.comparisons, true) &&
           comparisons_fit(run, &run->against.comparisons, false);
}
