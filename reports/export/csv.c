#include "reports/export/csv.h"

#include <math.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/base/units.h"

static void start_field(struct csv *csv)
{
    if (csv->within_row)
        strbuf_add_char(csv->out, ',');
    csv->within_row = true;
}

static bool starts_formula(const char *text)
{
    double number;

    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text) && !parse_double(text, &number);
}

void csv_text(struct csv *csv, const char *text)
{
    AUTO_FREE char *safe = text_printable(text ? text : "");
    bool quoted = strpbrk(safe, ",;\"") != NULL;

    start_field(csv);
    strbuf_add(csv->out, quoted ? "\"" : "");
    for (const char *at = safe; *at; at++) {
        /* Where the decimal mark is a comma, a spreadsheet starts a cell at each semicolon. */
        if ((at == safe || at[-1] == ';') && starts_formula(at))
            strbuf_add_char(csv->out, '\'');
        strbuf_add_bytes(csv->out, at, 1);
        if (*at == '"')
            strbuf_add_char(csv->out, '"');
    }
    strbuf_add(csv->out, quoted ? "\"" : "");
}

void csv_number(struct csv *csv, double value)
{
    start_field(csv);
    if (isfinite(value))
        strbuf_add(csv->out, format_exact(value).text);
}

void csv_end_row(struct csv *csv)
{
    strbuf_add_char(csv->out, '\n');
    csv->within_row = false;
}
