#include "reports/render/terminal.h"

#include <ctype.h>
#include <string.h>
#include <wchar.h>

#include "core/base/strset.h"
#include "core/base/text.h"
#include "core/base/unicode.h"

enum {
    RAGGED_BYTES_MAX = 16, /* a line may end this much early, to break after a comma */
    WORD_REACH = 8,        /* the bytes of a word that are kept on each side of where names part */
    CONTEXT_REACH = 3,     /* and those around that word, if there is room */
};

static const struct {
    const char *symbol, *ascii;
} spellings[] = {
    {"µ", "u"}, {"μ", "u"}, {"±", "+/-"}, {"×", "x"},  {"→", "->"}, {"←", "<-"}, {"…", "..."},
    {"·", "|"}, {"–", "-"}, {"—", "-"},   {"≤", "<="}, {"≥", ">="}, {"°", ""},   {"≈", "~"},
    {"▁", "_"}, {"▂", "."}, {"▃", ","},   {"▄", ":"},  {"▅", "="},  {"▆", "o"},  {"▇", "O"},
    {"█", "#"}, {"│", "|"}, {"⋯", "~"},   {"↳", " -"}, {"●", "o"},  {"─", "-"},  {"┼", "+"},
    {"┴", "+"}, {"└", "+"}, {"┤", "|"},   {"▲", "^"},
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

/* The beginnings after which some of the names go different ways. */
static void find_stems(const struct strlist *names, struct strset *out)
{
    AUTO(strlist) struct strlist sorted = {0};

    strlist_extend(&sorted, names);
    strlist_sort_unique(&sorted);
    for (size_t i = 1; i < sorted.count; i++) {
        char *stem = sorted.items[i - 1];
        size_t length = 0;
        uint32_t code;

        if (!*stem)
            continue;
        while (stem[length] == sorted.items[i][length])
            length++;
        while (length && !text_character(sorted.items[i] + length, &code))
            length--;
        stem[length] = '\0';
        strset_add(out, stem);
    }
}

/* A capital starts a word, and "size=10" is one. */
static bool continues_word(const char *at)
{
    const unsigned char before = (unsigned char)at[-1], own = (unsigned char)*at;

    return (isalnum(before) || before == '=' || before >= 0x80) &&
           (islower(own) || isdigit(own) || own == '=' || own >= 0x80);
}

/* Puts the word at `fork` before all else, from there outwards; `step` is 1 or -1. */
static void rank_word(const char *name, long length, long fork, long step, long *ranks)
{
    long rank = -WORD_REACH;

    for (long at = fork; at >= 0 && at < length && rank <= 3L * CONTEXT_REACH; at += step) {
        const long joint = step > 0 ? at + 1 : at;

        ranks[at] = rank < ranks[at] ? rank : ranks[at];
        if (rank < 0 && joint && continues_word(name + joint))
            rank++;
        else
            rank = (rank < 0 ? 0 : rank) + 3;
    }
}

/*
 * For the first byte of each character, when its turn to be kept comes. The ends grow by one column
 * a rank, two in five of them at the beginning: names often differ only at their end.
 */
static long *rank_characters(const char *name, const struct strset *stems)
{
    const long length = (long)strlen(name), width = (long)terminal_width(name);
    long *ranks = xcalloc((size_t)length, sizeof *ranks), column = 0;
    AUTO_FREE char *stem = xstrdup(name);

    for (const char *at = name; *at;) {
        long *rank = &ranks[at - name];
        const long by_end = 5 * (width - column - 1) / 3 + 1;

        column += (long)advance(&at);
        *rank = (5 * column + 1) / 2 < by_end ? (5 * column + 1) / 2 : by_end;
    }
    for (long fork = length; fork >= 0; fork--) {
        stem[fork] = '\0';
        if (strset_find(stems, stem, NULL)) {
            rank_word(name, length, fork, 1, ranks);
            /* "10" parts from "100" just after its word. */
            rank_word(name, length, fork - !isalnum((unsigned char)name[fork]), -1, ranks);
        }
    }
    return ranks;
}

static char *keep_up_to(const char *name, const long *ranks, long limit, const char *ellipsis)
{
    struct strbuf out = {0};

    for (const char *at = name; *at;) {
        const char *start = at;
        const bool kept = ranks[at - name] <= limit;
        size_t width = 0;

        while (*at && (ranks[at - name] <= limit) == kept)
            width += advance(&at);
        if (kept || width <= terminal_width(ellipsis))
            strbuf_add_bytes(&out, start, (size_t)(at - start));
        else
            strbuf_add(&out, ellipsis);
    }
    return strbuf_take(&out);
}

/* Wider than asked if not even the places where it parts from the others fit. */
static char *shortened(const char *name, const struct strset *stems, size_t width, bool unicode)
{
    AUTO_FREE long *ranks = rank_characters(name, stems);

    for (long limit = (long)width;; limit--) {
        AUTO_FREE char *text = keep_up_to(name, ranks, limit, unicode ? "…" : "...");

        if (terminal_width(text) <= width || limit == -WORD_REACH)
            return TAKE(text);
    }
}

void terminal_shorten(struct strlist *names, size_t width, bool unicode)
{
    AUTO(strset) struct strset stems = {0}, whole = {0};
    AUTO(strset) struct strset shown = {0}; /* numbered as in `whole` */

    for (size_t i = 0; i < names->count; i++)
        strset_add(&whole, names->items[i]);
    find_stems(&whole.list, &stems);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const size_t number = strset_add(&whole, name);

        if (number >= shown.list.count) {
            AUTO_FREE char *cut =
                terminal_width(name) > width ? shortened(name, &stems, width, unicode) : NULL;

            strset_add(&shown,
                       cut && !strset_find(&whole, cut, NULL) && !strset_find(&shown, cut, NULL)
                           ? cut
                           : name);
        }
        text_set(&names->items[i], shown.list.items[number]);
    }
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
