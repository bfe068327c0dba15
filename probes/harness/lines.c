#include "probes/harness/lines.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/harness/limits.h"

struct lines *lines_new(int fd, enum line_style style, stop_test *stop)
{
    struct lines *lines = xmalloc(sizeof *lines + LIMIT_LINE_BYTES + 1);

    *lines = (struct lines){.fd = fd, .stop = stop, .style = style, .ends = true};
    return lines;
}

static void refill(struct lines *lines)
{
    lines->filled -= lines->next;
    memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
    lines->next = 0;
    if (lines->offset > LIMIT_UNSTOPPED_BYTES && lines->stop && lines->stop()) {
        lines->failure = EINTR;
        lines->exhausted = true;
        return;
    }

    ssize_t got = TEMP_FAILURE_RETRY(pread(lines->fd, lines->buffer + lines->filled,
                                           LIMIT_LINE_BYTES - lines->filled, lines->offset));
    if (got <= 0) {
        lines->failure = got < 0 ? errno : 0;
        lines->exhausted = true;
        return;
    }
    lines->filled += (size_t)got;
    lines->offset += got;
}

/* Whether ESC [ K or ESC [ 2 K follows a carriage return, as in a progress line. */
static bool is_erased(const char *at, const char *end)
{
    return end - at >= 4 && at[0] == '\033' && at[1] == '[' && (at[2] == 'K' || at[3] == 'K');
}

static char *find_line_end(struct lines *lines)
{
    char *at = lines->buffer + lines->next, *end = lines->buffer + lines->filled;

    if (lines->style == LINES_CONSOLE)
        return memchr(at, '\n', (size_t)(end - at));
    if (lines->after_return && at < end) {
        /* A terminal doubles the return of a Windows line end. */
        at += end - at > 1 && at[0] == '\r' && at[1] == '\n';
        at += *at == '\n';
        lines->after_return = false;
        lines->next = (size_t)(at - lines->buffer);
    }

    char *feed = memchr(at, '\n', (size_t)(end - at));
    for (; (at = memchr(at, '\r', (size_t)((feed ? feed : end) - at))); at++)
        if (!is_erased(at + 1, end))
            return at;
    return feed;
}

/* `at` follows an ESC. The forms are those of ECMA-48. */
static const char *skip_escape(const char *at, const char *end)
{
    if (at < end && (*at == ']' || *at == '_' || *at == 'P')) {
        while (at < end && *at != '\a' && *at != '\033')
            at++;
        return at + (at < end && *at == '\a');
    }

    bool control_sequence = at < end && *at == '[';
    for (at += control_sequence; at < end && *at >= ' ' && *at <= (control_sequence ? '?' : '/');)
        at++;
    return at + (at < end);
}

/* Rewrites the text in place. A NUL byte would hide the rest of the line, so it becomes "?". */
static void clean(struct lines *lines, char *text, const char *end)
{
    char *out = text;
    bool returned = false;

    for (const char *at = text; at < end;) {
        char c = *at++;

        if (c == '\033') {
            at = skip_escape(at, end);
            out = returned && at[-1] == 'K' ? text : out; /* erases the line */
        } else if (c == '\xc2' && at < end && *at == '\xa0' && lines->style == LINES_LOG) {
            *out++ = ' '; /* a no-break space, in a log that was copied from a web page */
            at++;
        } else if (c == '\r') {
            returned = true;
        } else {
            if (returned) {
                out = text;
                returned = false;
                lines->starts = true;
            }
            *out++ = c ? c : '?';
        }
    }
    *out = '\0';
}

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
    const size_t length = strlen("[info]");

    if (*text != '[' || !TEXT_ANY(text_starts, text, "[info]", "[INFO]"))
        return text;
    return text + length + (text[length] == ' ');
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

/* The bytes that CI systems and build tools put first. Sets `stamp_ns` if they hold a date. */
static size_t prefix_length(const char *line, int64_t *stamp_ns)
{
    const char *rest = after_timestamp(line, stamp_ns);

    if (!rest)
        rest = after_job_and_step(line, stamp_ns);
    return (size_t)(after_level(after_container(rest ? rest : line)) - line);
}

static char *skip_mark(char *text)
{
    return *text == *BYTE_ORDER_MARK && text_starts(text, BYTE_ORDER_MARK)
               ? text + strlen(BYTE_ORDER_MARK)
               : text;
}

/* `ctest -V` puts "7: " before each line of a test. On a line by itself, that is part of a name. */
static char *skip_test_number(struct lines *lines, char *text)
{
    const size_t length = strspn(text, "0123456789") + 1;
    const struct label previous = lines->test_number;
    const size_t left = lines->filled - lines->next;

    lines->test_number.text[0] = '\0';
    if (length < 2 || length > 8 || text[length - 1] != ':' ||
        (text[length] && text[length] != ' '))
        return text;
    *(char *)mempcpy(lines->test_number.text, text, length) = '\0';

    const bool repeated =
        text_equal(previous.text, lines->test_number.text) ||
        memmem(lines->buffer + lines->next, left > length ? length + 1 : left, text, length);
    return repeated ? text + length + (text[length] == ' ') : text;
}

static void drop_end_blanks(char *text)
{
    for (size_t end = strlen(text); end && (text[end - 1] == ' ' || text[end - 1] == '\t');)
        text[--end] = '\0';
}

char *lines_next(struct lines *lines)
{
    char *end;

    while (!(end = find_line_end(lines)) && !lines->exhausted &&
           lines->filled - lines->next < LIMIT_LINE_BYTES)
        refill(lines);
    if (!end && lines->next == lines->filled)
        return NULL;

    char *text = lines->buffer + lines->next;
    lines->starts = lines->ends;
    lines->number += lines->starts;
    lines->ends = end || lines->exhausted;
    lines->cut = !end && lines->exhausted;
    lines->after_return = end && *end == '\r';
    lines->next = end ? (size_t)(end + 1 - lines->buffer) : lines->filled;
    clean(lines, text, end ? end : lines->buffer + lines->filled);
    if (lines->ends && lines->style != LINES_CONSOLE)
        drop_end_blanks(text);
    if (!lines->starts)
        return text;

    text = skip_mark(text);
    if (lines->style == LINES_LOG)
        text = skip_test_number(lines, skip_mark(text + prefix_length(text, &lines->stamp_ns)));
    return text;
}
