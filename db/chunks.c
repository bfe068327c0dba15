#include "db/chunks.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/units.h"

enum {
    CHUNK_MAX = 1024,
    FLAGS_MASK = 0x7f, /* a byte a sample, which the views read as one ASCII character */
    EXECUTION_FIELDS = 8,
};

#define OWNER(owner) sql_integer((owner).run), sql_size((owner).benchmark)

/*
 * How many of these samples fit one chunk. In a chunk, every process has `per_process` samples and
 * the next number, so that no process number needs storing but the first.
 */
static size_t chunk_length(const struct sample *samples, size_t count, size_t *out_per_process)
{
    size_t limit = count < CHUNK_MAX ? count : CHUNK_MAX, length = 1;

    while (length < limit && samples[length].process == samples[0].process)
        length++;

    size_t per_process = length;
    while (length < limit &&
           samples[length].process == (uint64_t)samples[0].process + length / per_process)
        length++;
    *out_per_process = per_process;
    return length;
}

void chunks_store_samples(struct history *history, struct chunk_owner owner,
                          const struct metric *metric, size_t stored)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t first = stored, length; first < metric->count && history->rc == 0;
         first += length) {
        const struct sample *samples = metric->samples + first;
        unsigned char flags[CHUNK_MAX];
        size_t per_process, flagged = 0;

        length = chunk_length(samples, metric->count - first, &per_process);
        strbuf_truncate(&text, 0);
        for (size_t i = 0; i < length; i++) {
            strbuf_add_char(&text, i ? ',' : '[');
            strbuf_add(&text, format_exact(samples[i].value).text);
            flags[i] = samples[i].flags & FLAGS_MASK;
            flagged = flags[i] ? i + 1 : flagged;
        }
        strbuf_add_char(&text, ']');
        sql_run(history,
                "INSERT INTO stored_samples (run, benchmark, metric, first, process, per_process,"
                " flags, items) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                VALUES(OWNER(owner), sql_size(owner.metric), sql_size(first),
                       sql_integer(samples[0].process), sql_size(per_process),
                       sql_blob(flags, flagged), sql_text(text.data)));
    }
}

/* Reads the number after the "[" or "," at `*at`, and moves on to the next mark. */
static bool next_number(const char **at, size_t index, double *out)
{
    char *end;

    if (**at != (index ? ',' : '['))
        return false;
    *out = strtod(*at + 1, &end);
    if (end == *at + 1 || !isfinite(*out))
        return false;
    *at = end;
    return true;
}

static bool is_end(const char *at)
{
    return at[0] == ']' && !at[1];
}

static bool unpack_samples(struct rows rows, struct metric *metric)
{
    int64_t process = rows_integer(rows, 1), per_process = rows_integer(rows, 2);
    const unsigned char *flags = sqlite3_column_blob(rows.statement, 3);
    size_t flagged = (size_t)sqlite3_column_bytes(rows.statement, 3);
    const char *at = rows_text(rows, 4);
    double value;

    if (!at || rows_integer(rows, 0) != (int64_t)metric->count || process < 0 ||
        process > UINT32_MAX || per_process < 1)
        return false;
    for (size_t i = 0; next_number(&at, i, &value); i++)
        metric_add(metric, value, (uint32_t)(process + (int64_t)i / per_process),
                   i < flagged ? flags[i] & FLAGS_MASK : 0);
    return is_end(at);
}

void chunks_load_samples(struct history *history, struct chunk_owner owner, struct metric *metric)
{
    struct rows rows =
        sql_query(history,
                  "SELECT first, process, per_process, flags, items FROM stored_samples"
                  " WHERE run = ? AND benchmark = ? AND metric = ? ORDER BY first",
                  VALUES(OWNER(owner), sql_size(owner.metric)));

    while (rows_next(rows))
        if (!unpack_samples(rows, metric))
            sql_fail_damaged(history, "the samples of '%s' are unreadable", metric->name);
}

/* "[sequence,block,exit code,signal,round - process,waited,layout,conduct]", less closing zeros. */
static void pack_execution(struct strbuf *text, const struct execution *execution, size_t process)
{
    const long long fields[EXECUTION_FIELDS] = {execution->sequence,
                                                execution->block,
                                                execution->exit_code,
                                                execution->signal,
                                                (long long)execution->round - (long long)process,
                                                execution->waited_ppm,
                                                execution->layout,
                                                execution->conduct};
    size_t count = EXECUTION_FIELDS;

    while (count > 1 && fields[count - 1] == 0)
        count--;
    for (size_t i = 0; i < count; i++)
        strbuf_printf(text, "%c%lld", i ? ',' : '[', fields[i]);
    strbuf_add_char(text, ']');
}

void chunks_store_executions(struct history *history, struct chunk_owner owner,
                             const struct benchmark *benchmark)
{
    AUTO(strbuf) struct strbuf text = {0};
    size_t next = (size_t)sql_run(history,
                                  "SELECT first + count FROM stored_executions WHERE run = ?"
                                  " AND benchmark = ? ORDER BY first DESC LIMIT 1",
                                  VALUES(OWNER(owner)));

    while (next < benchmark->execution_count && history->rc == 0) {
        size_t first = next;

        strbuf_truncate(&text, 0);
        for (; next < benchmark->execution_count && next - first < CHUNK_MAX; next++) {
            strbuf_add_char(&text, next > first ? ',' : '[');
            pack_execution(&text, &benchmark->executions[next], next);
        }
        strbuf_add_char(&text, ']');
        sql_run(history,
                "INSERT INTO stored_executions (run, benchmark, first, count, items)"
                " VALUES (?, ?, ?, ?, ?)",
                VALUES(OWNER(owner), sql_size(first), sql_size(next - first), sql_text(text.data)));
    }
}

static bool unpack_execution(const char **at, struct benchmark *benchmark)
{
    double fields[EXECUTION_FIELDS] = {0};

    for (size_t i = 0; i < EXECUTION_FIELDS && next_number(at, i, &fields[i]); i++)
        if (fields[i] < (i < 2 ? 0.0 : INT32_MIN) ||
            fields[i] > (i < 2 ? (double)UINT32_MAX : INT32_MAX))
            return false;

    const double round = fields[4] + (double)benchmark->execution_count;
    if (**at != ']' || round < 0 || round > (double)UINT32_MAX)
        return false;
    ++*at;
    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
        (struct execution){.sequence = (uint32_t)fields[0],
                           .block = (uint32_t)fields[1],
                           .exit_code = (int32_t)fields[2],
                           .signal = (int32_t)fields[3],
                           .round = (uint32_t)round,
                           .waited_ppm = (uint32_t)fmax(fields[5], 0),
                           .layout = (uint32_t)fmax(fields[6], 0),
                           .conduct = (enum conduct)fmin(fmax(fields[7], 0), CONDUCT_CLASH)};
    return true;
}

static bool unpack_executions(struct rows rows, struct benchmark *benchmark)
{
    const char *at = rows_text(rows, 1);

    if (!at || rows_integer(rows, 0) != (int64_t)benchmark->execution_count)
        return false;
    for (char mark = '['; *at == mark; mark = ',') {
        at++;
        if (!unpack_execution(&at, benchmark))
            return false;
    }
    return is_end(at);
}

void chunks_load_executions(struct history *history, struct chunk_owner owner,
                            struct benchmark *benchmark)
{
    struct rows rows = sql_query(
        history,
        "SELECT first, items FROM stored_executions WHERE run = ? AND benchmark = ? ORDER BY first",
        VALUES(OWNER(owner)));

    while (rows_next(rows))
        if (!unpack_executions(rows, benchmark))
            sql_fail_damaged(history, "the executions of '%s' are unreadable", benchmark->name);
}
