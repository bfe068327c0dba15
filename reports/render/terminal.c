#include "reports/render/terminal.h"

#include <string.h>
#include <wchar.h>

#include "core/base/text.h"

enum {
    RAGGED_BYTES_MAX = 16 /* a line may end this much early, to break after a comma */
};

static const struct {
    const char *symbol, *ascii;
} spellings[] = {
    {"µ", "u"}, {"μ", "u"}, {"±", "+/-"}, {"×", "x"},  {"→", "->"}, {"←", "<-"}, {"…", "..."},
    {"·", "|"}, {"–", "-"}, {"—", "-"},   {"≤", "<="}, {"≥", ">="}, {"°", ""},   {"≈", "~"},
    {"▁", "_"}, {"▂", "."}, {"▃", ","},   {"▄", ":"},  {"▅", "="},  {"▆", "o"},  {"▇", "O"},
    {"█", "#"}, {"│", "|"}, {"⋯", "~"},   {"↳", " -"},
};

static void add_ascii(struct strbuf *out, const char *character, uint32_t code)
{
    if (code < 0x80) {
        strbuf_add_char(out, *character);
        return;
    }
    for (size_t i = 0; i < ARRAY_LEN(spellings); i++) {
        if (text_starts(character, spellings[i].symbol)) {
            strbuf_add(out, spellings[i].ascii);
            return;
        }
    }
    strbuf_printf(out, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
}

char *terminal_text(const char *text, bool unicode)
{
    AUTO_FREE char *printable = text_printable(text);
    struct strbuf ascii = {0};
    uint32_t code;

    if (unicode)
        return TAKE(printable);
    for (const char *at = printable; *at;) {
        size_t length = text_character(at, &code);

        add_ascii(&ascii, at, code);
        at += length;
    }
    return strbuf_take(&ascii);
}

/* Steps over one character, and gives its width. */
static size_t advance(const char **at)
{
    uint32_t code;
    const size_t length = text_character(*at, &code);
    const int width = length ? wcwidth((wchar_t)code) : 1;

    *at += length ? length : 1;
    return width < 0 ? 1 : (size_t)width;
}

size_t terminal_width(const char *text)
{
    size_t width = 0;

    while (*text)
        width += advance(&text);
    return width;
}

/* The end of the longest beginning that fits. */
static const char *fitting(const char *text, size_t width)
{
    size_t used = 0;

    for (const char *next = text; *next && (used += advance(&next)) <= width;)
        text = next;
    return text;
}

char *terminal_shorten(const char *text, size_t width, bool unicode)
{
    const char *ellipsis = unicode ? "…" : "...", *tail = text;
    size_t left = terminal_width(text), mark = terminal_width(ellipsis);

    if (left <= width || width <= mark)
        return xstrdup(text);

    size_t head = (width - mark) * 2 / 5;
    while (left > width - mark - head)
        left -= advance(&tail);
    return xasprintf("%.*s%s%s", (int)(fitting(text, head) - text), text, ellipsis, tail);
}

size_t terminal_break(const char *text, size_t width, bool split_words)
{
    const char *end = width ? fitting(text, width) : strchr(text, '\0');
    size_t any_space = 0, free_space = 0, clause = 0;
    bool quoted = false;

    if (!*end)
        return (size_t)(end - text);
    for (const char *at = text; at <= end; at++) {
        quoted ^= *at == '`';
        if (*at == ' ' && at > text && at[-1] != ' ') {
            any_space = (size_t)(at - text);
            free_space = quoted ? free_space : any_space;
            if (!quoted && strchr(",;", at[-1]) && end - at <= RAGGED_BYTES_MAX)
                clause = any_space;
        }
    }
    if (clause)
        return clause;
    if (any_space)
        return free_space ? free_space : any_space;
    if (split_words && end > text)
        return (size_t)(end - text);
    advance(&end);
    return (size_t)(end - text) + strcspn(end, " ");
}

const char *terminal_color(enum tone tone, const struct text_style *style)
{
    static const char *const colors[TONE_COUNT] = {
        [TONE_STRONG] = "\033[1m", [TONE_DIM] = "\033[2m",    [TONE_GOOD] = "\033[32m",
        [TONE_WARN] = "\033[33m",  [TONE_BAD] = "\033[1;31m", [TONE_ACCENT] = "\033[36m",
        [TONE_NAME] = "\033[1m",
    };

    return style->color ? colors[tone] : NULL;
}
