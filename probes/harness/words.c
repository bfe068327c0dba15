#include "probes/harness/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"

#define BLANKS " \t"

struct words *words_split(struct words *words, const char *line)
{
    strbuf_truncate(&words->copy, 0);
    strbuf_add(&words->copy, line);
    words->line = line;
    words->count = 0;
    for (size_t at = strspn(line, BLANKS); line[at] && words->count < WORDS_MAX;) {
        words->starts[words->count++] = (uint32_t)at;
        at += strcspn(line + at, BLANKS);
        words->copy.data[at] = '\0';
        at += strspn(line + at, BLANKS);
    }
    return words;
}

const char *word_at(const struct words *words, size_t index)
{
    return index < words->count ? words->copy.data + words->starts[index] : "";
}

const char *word_last(const struct words *words)
{
    return word_at(words, words->count - 1);
}

bool word_is(const struct words *words, size_t index, const char *text)
{
    return text_equal(word_at(words, index), text);
}

double word_value(const struct words *words, size_t index)
{
    double value;

    return parse_double(word_at(words, index), &value) ? value : NAN;
}

bool word_is_count(const struct words *words, size_t index)
{
    return parse_u64(word_at(words, index), &(uint64_t){0});
}

char *words_before(const struct words *words, size_t index)
{
    if (index == 0 || index > words->count)
        return xstrdup("");

    size_t end = words->starts[index - 1] + strlen(word_at(words, index - 1));
    return xstrndup(words->line + words->starts[0], end - words->starts[0]);
}

void words_clear(struct words *words)
{
    strbuf_clear(&words->copy);
}

const char *term_for(bool (*test)(const char *, const char *), const char *text,
                     const struct term *term)
{
    while (term->theirs && !test(text, term->theirs))
        term++;
    return term->ours;
}

const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

const char *after_label(const char *line, const char *label)
{
    line = skip_blanks(line);

    const char *rest = *line == *label ? text_after(line, label) : NULL;
    return rest ? skip_blanks(rest) : NULL;
}

uint64_t count_after(const char *line, const char *label)
{
    const char *found = strstr(line, label);
    long long count = found ? strtoll(found + strlen(label), NULL, 10) : 0;

    return count > 0 ? (uint64_t)count : 0;
}
