#include "db/races.h"

#include "db/record.h"
#include "db/renames.h"

static const struct record side_record = {
    .table = "stored_run r CROSS JOIN stored_benchmark b ON b.run = r.key AND +b.name = ?2"
             " LEFT JOIN stored_comparison c ON c.run = r.key AND c.list = 'variants'"
             " AND ?2 IN (c.base, c.candidate) AND c.unit = ?4 AND c.obstacle IS NULL"
             " AND ifnull(?3 IN (c.metric, c.metric || ':median'), c.is_primary)",
    .fields =
        (const struct field[]){
            INTERVAL_OF(race_side, comparison.ratio, "c.ratio", "c.ci_low", "c.ci_high"),
            FIELD_OF(race_side, comparison.confidence, "c.confidence", REAL),
            FIELD_OF(race_side, comparison.freedom, "c.freedom", REAL),
            FIELD_OF(race_side, comparison.remarks, "c.remarks", SMALL),
            FIELD_OF(race_side, is_base, "c.base = ?2", BOOL),
            FIELD_OF(race_side, is_last, "r.git_commit IS " COMMIT_OF("b"), BOOL),
            {0},
        },
};

int history_race_side(struct history *history, const char *id, const char *benchmark,
                      const char *metric, const char *unit, struct race_side *out,
                      struct error *err)
{
    sql_begin(history, READING);
    {
        SCOPED(rows) rows = record_query(
            history, &side_record, "WHERE r.id = ?1",
            VALUES(sql_text(id), sql_text(benchmark), sql_text(metric), sql_text(unit)));

        *out = (struct race_side){.comparison.ratio = INTERVAL_UNKNOWN, .is_last = true};
        if (rows_next(rows))
            record_read(rows, &side_record, out);
    }
    return sql_end(history, err);
}
