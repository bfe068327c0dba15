#include "probes/harness/prefix.h"

#include <ctype.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"

#define DIGITS "0123456789"

/* What follows `shape` in `text`, or NULL. A "9" in it stands for any digit. */
static const char *after_shape(const char *text, const char *shape)
{
    for (; *shape; text++, shape++)
        if (*shape == '9' ? *text < '0' || *text > '9' : *text != *shape)
            return NULL;
    return text;
}

static const char *after_clock(const char *text)
{
    text = after_shape(text, "99:99:99");
    if (text && (*text == '.' || *text == ','))
        text += 1 + strspn(text + 1, DIGITS);
    return text;
}

static const char *after_date_and_clock(const char *text, int64_t *stamp_ns)
{
    const char *at = after_shape(text, "9999-99-99");
    char stamp[48] = "";

    if (!at || (*at != 'T' && *at != ' ') || !(at = after_clock(at + 1)))
        return NULL;
    if (*at == '+' || *at == '-')
        at += 1 + strspn(at + 1, DIGITS ":");
    else
        at += *at == 'Z';
    if ((size_t)(at - text) < sizeof stamp) {
        memcpy(stamp, text, (size_t)(at - text));
        parse_time(stamp, stamp_ns);
    }
    return at;
}

/* "2026-03-01T12:00:00.1234567Z ", "12:00:00 ", or either in brackets. */
static const char *after_timestamp(const char *text, int64_t *stamp_ns)
{
    const bool bracketed = *text == '[';
    const char *at = after_date_and_clock(text + bracketed, stamp_ns);

    if (!at)
        at = after_clock(text + bracketed);
    if (!at || (bracketed && *at++ != ']') || (*at && *at != ' '))
        return NULL;
    at += *at == ' ';

    /* GitLab goes on with the number and kind of the stream, and "+" if the line is continued. */
    const char *kind = after_shape(at, "99");
    if (kind && (*kind == 'O' || *kind == 'E') && (kind[1] == ' ' || kind[1] == '+'))
        at += strlen("01O ");
    return at;
}

/* `gh run view --log` starts with the job and the step, each followed by a tab. */
static const char *after_job_and_step(const char *text, int64_t *stamp_ns)
{
    const char *tab = strchr(text, '\t');

    tab = tab ? strchr(tab + 1, '\t') : NULL;
    return tab && after_shape(tab + 1, "9999-") ? after_timestamp(tab + 1, stamp_ns) : NULL;
}

/* sbt and Maven. */
static const char *after_level(const char *text)
{
    static const char *const levels[] = {"[info]", "[INFO]"};

    for (size_t i = 0; *text == '[' && i < ARRAY_LEN(levels); i++) {
        const char *rest = text_after(text, levels[i]);

        if (rest)
            return rest + (*rest == ' ');
    }
    return text;
}

/* "#12 0.345 " of `docker build`, and "bench-1  | " of `docker compose`. */
static const char *after_container(const char *text)
{
    const char *at = text;

    while (isalnum((unsigned char)*at) || *at == '_' || *at == '-')
        at++;
    if (after_shape(text, "#9")) {
        at = after_shape(text + 1 + strspn(text + 1, DIGITS), " 9");
        at = at ? after_shape(at + strspn(at, DIGITS), ".9") : NULL;
        at = at ? at + strspn(at, DIGITS) : NULL;
    } else if (at - text > 2 && (after_shape(at - 2, "-9 ") || after_shape(at - 2, "_9 "))) {
        at = after_shape(at + strspn(at, " "), "|");
    } else {
        return text;
    }
    return at && (!*at || *at == ' ') ? at + (*at == ' ') : text;
}

size_t prefix_length(const char *line, int64_t *stamp_ns)
{
    const char *rest = after_timestamp(line, stamp_ns);

    if (!rest)
        rest = after_job_and_step(line, stamp_ns);
    return (size_t)(after_level(after_container(rest ? rest : line)) - line);
}
