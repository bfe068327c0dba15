#include "probes/harness/direction.h"

#include <ctype.h>
#include <math.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/harness/quantity.h"

static enum direction direction_in(const char *text)
{
    const bool higher = TEXT_ANY(text_like, text, "high", "more", "max", "maximize", "maximise") ||
                        TEXT_ANY(text_has_like, text, "higher", "bigger", "larger", "greater",
                                 "more is", "more_is");
    const bool lower =
        TEXT_ANY(text_like, text, "low", "less", "min", "minimize", "minimise") ||
        (TEXT_ANY(text_has_like, text, "lower", "smaller", "fewer", "less is", "less_is") &&
         !text_has_like(text, "slower"));

    return higher == lower ? DIRECTION_UNSTATED : higher ? DIRECTION_HIGHER : DIRECTION_LOWER;
}

enum direction direction_stated(const char *key, const char *value)
{
    if (TEXT_ANY(text_like, key, "better", "direction"))
        return direction_in(value);

    const enum direction said =
        text_has_like(key, "better") ? direction_in(key) : DIRECTION_UNSTATED;
    const double number = said ? number_whole(value, DECIMAL_AUTO) : NAN;
    if (said && (number == 0 || TEXT_ANY(text_like, value, "false", "no", "f", "n")))
        return said == DIRECTION_HIGHER ? DIRECTION_LOWER : DIRECTION_HIGHER;
    return number == 1 || TEXT_ANY(text_like, value, "", "true", "yes", "t", "y", "x")
               ? said
               : DIRECTION_UNSTATED;
}

static bool is_in_word(unsigned char c)
{
    return isalnum(c) || c == '%' || !isascii(c);
}

/* "hitRate_%" gives " hit rate % ", so that a pattern can ask for whole words. */
static char *spaced_words(const char *text)
{
    struct strbuf words = {0};

    strbuf_add_char(&words, ' ');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (!is_in_word(*at))
            continue;
        strbuf_add_char(&words, (char)*at);
        if (!is_in_word(at[1]) || (islower(*at) && isupper(at[1])))
            strbuf_add_char(&words, ' ');
    }
    return text_lower(strbuf_take(&words));
}

/* Patterns for `spaced_words`, of which the first that matches decides. */
static const struct {
    const char *pattern;
    enum direction direction;
} meanings[] = {
    {"* @(error?(s)|failure?(s)|failed|drops|dropped|timeouts|retries|loss|miss?(es)|penalty) *",
     DIRECTION_LOWER},
    {"* @(time|latency|duration|seconds|[num]s) *", DIRECTION_LOWER},
    {"* @(score?(s)|throughput|goodput|bandwidth|speedup|efficiency|accuracy|recall|f1|auc) *",
     DIRECTION_HIGHER},
    {"* @(hit|success|frame) @(rate|ratio|%) *", DIRECTION_HIGHER},
    {" @(b|bytes|ops|flops|instructions) ?(per )cycle ", DIRECTION_HIGHER},
    /* Within a longer name these are costs as often: "disk ops", "collision rate". */
    {" ?([kmg]?( ))@(ops|points|pts|marks|rate|speed|precision|ipc|elo) ", DIRECTION_HIGHER},
    {"* @(op|iter|cycles|ticks|instructions|allocs|allocations|calls|faults) *", DIRECTION_LOWER},
    {"* @(?([mu]|micro|milli)@(j|joules|w|watts)|?([kmgt])?(i)@(b|byte|bytes)) *", DIRECTION_LOWER},
};

static enum direction direction_named(const char *text)
{
    AUTO_FREE char *words = spaced_words(label_printf("%s", text).text);

    for (size_t i = 0; i < ARRAY_LEN(meanings); i++)
        if (text_matches(words, meanings[i].pattern))
            return meanings[i].direction;
    return DIRECTION_UNSTATED;
}

/* Only its first words tell, as "lookups with misses" are work done. */
static bool counts_failures(const char *text)
{
    AUTO_FREE char *words = spaced_words(label_printf("%s", text).text);

    return text_matches(words,
                        " @(errors|failures|drops|timeouts|retries|@(error|failure) rate) *");
}

enum direction direction_implied(const char *name, const char *unit)
{
    const struct unit stored = unit_normal(unit);

    if (stored.is_time || text_equal(stored.name, UNIT_BYTE))
        return DIRECTION_LOWER;
    if (stored.is_rate || unit_normal(name).is_rate)
        return counts_failures(unit) || counts_failures(name) ? DIRECTION_LOWER : DIRECTION_HIGHER;

    const enum direction named = direction_named(stored.known ? name : unit);
    if (named)
        return named;
    return stored.known ? DIRECTION_LOWER : direction_named(name);
}
