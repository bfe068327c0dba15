#include "probes/harness/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/harness/limits.h"
#include "probes/harness/prefix.h"

struct lines *lines_new(int fd, enum line_style style, stop_test *stop)
{
    struct lines *lines = xmalloc(sizeof *lines + LIMIT_LINE_BYTES + 1);

    *lines = (struct lines){.fd = fd, .stop = stop, .style = style, .ends = true};
    return lines;
}

void lines_free(struct lines *lines)
{
    free(lines);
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
