#include "probes/machine/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"

const char *line_next(const char *line)
{
    const char *end = strchr(line, '\n');

    return end && end[1] ? end + 1 : NULL;
}

char *field_on_line(const char *line, const char *name)
{
    const char *rest = text_after(line, name);

    if (!rest)
        return NULL;
    rest += strspn(rest, " \t");
    if (*rest++ != ':')
        return NULL;
    rest += strspn(rest, " \t");

    size_t length = strcspn(rest, "\n");
    while (length && isspace((unsigned char)rest[length - 1]))
        length--;
    return xstrndup(rest, length);
}

char *field_text(const char *text, const char *name)
{
    char *value = NULL;

    for (const char *line = text; line && !value; line = line_next(line))
        value = field_on_line(line, name);
    return value;
}

bool field_integer(const char *text, const char *name, int64_t *out)
{
    AUTO_FREE char *value = field_text(text, name);

    if (!value || !isdigit((unsigned char)*value))
        return false;
    value[strcspn(value, " \t")] = '\0';
    return parse_i64(value, out);
}

int64_t field_bytes(const char *text, const char *name, int64_t otherwise)
{
    int64_t kib;

    return field_integer(text, name, &kib) && kib <= INT64_MAX / 2048 ? kib * 1024 : otherwise;
}

const char *count_read(const char *text, int64_t scale, int64_t *out)
{
    const int64_t limit = INT64_MAX / 8; /* so that a line of /proc/stat adds up */
    char *end;

    text += strspn(text, " ");
    if (!isdigit((unsigned char)*text))
        return NULL;
    int64_t count = strtoll(text, &end, 10);
    if (count > limit / scale)
        return NULL;
    *out = count * scale;
    return end;
}

int64_t field_count(const char *text, const char *name, int64_t scale)
{
    for (const char *line = text; line; line = line_next(line)) {
        const char *rest = text_after(line, name);
        int64_t value;

        if (rest && *rest == ' ' && count_read(rest, scale, &value))
            return value;
    }
    return -1;
}

bool has_word(const char *text, const char *word)
{
    const size_t length = strlen(word);

    for (const char *at = text; at && (at = strstr(at, word)); at++)
        if ((at == text || isspace((unsigned char)at[-1])) &&
            (!at[length] || isspace((unsigned char)at[length])))
            return true;
    return false;
}
