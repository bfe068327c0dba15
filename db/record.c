#include "db/record.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

struct value field_value(const struct field *field, const void *object)
{
    const void *at = (const char *)object + field->offset;

    switch (field->type) {
    case FIELD_TEXT:
        return sql_masked(*(char *const *)at);
    case FIELD_NAME:
        return sql_masked(*(char *const *)at ? *(char *const *)at : "");
    case FIELD_ID:
    case FIELD_DIGEST:
        return sql_text(*(const char *)at ? at : NULL);
    case FIELD_ENUM:
        return sql_text(field->names[*(const unsigned *)at]);
    case FIELD_BOOL:
        return sql_integer(*(const bool *)at);
    case FIELD_TRISTATE:
        return *(const enum tristate *)at == TRISTATE_UNKNOWN
                   ? sql_text(NULL)
                   : sql_integer(*(const enum tristate *)at == TRISTATE_YES);
    case FIELD_OPTIONAL:
        return *(const int64_t *)at < 0 ? sql_text(NULL) : sql_integer(*(const int64_t *)at);
    case FIELD_SIZE:
        return sql_size(*(const size_t *)at);
    case FIELD_SMALL:
        return sql_integer(*(const unsigned *)at);
    case FIELD_REAL:
        return sql_real(*(const double *)at);
    default:
        return sql_integer(*(const int64_t *)at);
    }
}

static char *column_list(const struct record *record)
{
    struct strbuf text = {0};

    strbuf_add(&text, record->keys ? record->keys : "");
    for (const struct field *field = record->fields; field->column; field++) {
        strbuf_separate(&text, ", ");
        strbuf_add(&text, field->column);
    }
    return strbuf_take(&text);
}

void record_write(struct history *history, const struct record *record, const void *object,
                  const struct value *keys)
{
    AUTO_FREE char *columns = column_list(record);
    AUTO(clauses) struct clauses row = {0};

    strbuf_printf(&row.text, "REPLACE INTO %s (%s) VALUES (", record->table, columns);
    for (; keys && keys->type; keys++)
        clauses_add(&row, "$,", *keys);
    for (const struct field *field = record->fields; field->column; field++)
        clauses_add(&row, field[1].column ? "$," : "$)", field_value(field, object));
    sql_run(history, row.text.data, row.values);
}

struct rows record_query(struct history *history, const struct record *record, const char *rest,
                         const struct value *values)
{
    AUTO_FREE char *columns = column_list(record);
    AUTO_FREE char *text = xasprintf("SELECT %s FROM %s %s", columns, record->table, rest);

    return sql_query(history, text, values);
}

static bool read_hex(const char *text, size_t digits, char *out)
{
    bool valid = text && strlen(text) == digits && strspn(text, "0123456789abcdef") == digits;

    if (valid)
        memcpy(out, text, digits + 1);
    return valid;
}

static bool read_enum(const char *text, const struct field *field, unsigned *out)
{
    for (unsigned i = 0; i < field->name_count; i++)
        if (text_equal(text, field->names[i])) {
            *out = i;
            return true;
        }
    return false;
}

static bool read_field(struct rows rows, int column, const struct field *field, void *at)
{
    int type = sqlite3_column_type(rows.statement, column);
    bool null = type == SQLITE_NULL, whole = type == SQLITE_INTEGER;
    int64_t integer = whole ? rows_integer(rows, column) : 0;
    double real =
        whole || type == SQLITE_FLOAT ? sqlite3_column_double(rows.statement, column) : NAN;

    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_NAME:
        text_set(at, rows_text(rows, column));
        return *(char **)at || field->type == FIELD_TEXT;
    case FIELD_ID:
        return read_hex(rows_text(rows, column), RUN_ID_LENGTH, at);
    case FIELD_DIGEST:
        *(struct digest *)at = (struct digest){""};
        return null || read_hex(rows_text(rows, column), sizeof(struct digest) - 1, at);
    case FIELD_ENUM:
        return read_enum(rows_text(rows, column), field, at);
    case FIELD_BOOL:
        *(bool *)at = integer != 0;
        return whole || null;
    case FIELD_TRISTATE:
        *(enum tristate *)at = null ? TRISTATE_UNKNOWN : integer ? TRISTATE_YES : TRISTATE_NO;
        return whole || null;
    case FIELD_OPTIONAL:
        *(int64_t *)at = null ? -1 : integer;
        return null || (whole && integer >= 0);
    case FIELD_SIZE:
        *(size_t *)at = (size_t)integer;
        return null || (whole && integer >= 0);
    case FIELD_SMALL:
        *(unsigned *)at = (unsigned)integer;
        return null || (whole && integer >= 0 && integer <= INT32_MAX);
    case FIELD_REAL:
        *(double *)at = isfinite(real) ? real : NAN;
        return null || !isnan(real);
    default:
        *(int64_t *)at = integer;
        return whole;
    }
}

bool record_read(struct rows rows, const struct record *record, void *object)
{
    int column = sqlite3_column_count(rows.statement);

    for (const struct field *field = record->fields; field->column; field++)
        column--;
    for (const struct field *field = record->fields; field->column; field++, column++)
        if (!read_field(rows, column, field, (char *)object + field->offset)) {
            sql_fail_damaged(rows.history, "an invalid %s in %.*s", field->column,
                             (int)strcspn(record->table, " "), record->table);
            return false;
        }
    return true;
}

void *records_read(struct rows rows, const struct record *record, void *items, size_t *count,
                   size_t size)
{
    for (; rows_next(rows); ++*count) {
        items = array_grow(items, *count, size);
        record_read(rows, record, (char *)items + *count * size);
    }
    return items;
}

void record_release(const struct record *record, void *object)
{
    for (const struct field *field = record->fields; field->column; field++)
        if (field->type == FIELD_TEXT || field->type == FIELD_NAME)
            text_set((void *)((char *)object + field->offset), NULL);
}
