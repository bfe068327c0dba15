#include "auditor/experiment/plan/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    DECIMALS_MAX = 9
};

static struct strlist *add(struct parameters *parameters, const char *name, struct error *err)
{
    for (size_t i = 0; i < parameters->count; i++) {
        if (text_equal(parameters->items[i].name, name)) {
            error_format(err, "the parameter '%s' is given twice; rename one", name);
            return NULL;
        }
    }
    struct parameter *parameter = ARRAY_PUSH(parameters->items, parameters->count);
    parameter->name = xstrdup(name);
    return &parameter->values;
}

int parameters_add_list(struct parameters *parameters, const char *name, const char *list,
                        struct error *err)
{
    AUTO(strbuf) struct strbuf value = {0};
    struct strlist *values = add(parameters, name, err);

    if (!values)
        return -EINVAL;
    for (const char *at = list;; at++) {
        if (*at == '\\' && (at[1] == ',' || at[1] == '\\')) {
            strbuf_add_char(&value, *++at);
        } else if (*at && *at != ',') {
            strbuf_add_char(&value, *at);
        } else {
            strlist_add(values, strbuf_text(&value));
            strbuf_truncate(&value, 0);
            if (!*at)
                return 0;
        }
    }
}

static int decimals_of(const char *number)
{
    const char *point = strchr(number, '.');

    return point ? (int)strlen(point + 1) : 0;
}

/* The number as a whole multiple of 10^-decimals, small enough to be exact as a double. */
static bool read_scaled(const char *text, int decimals, int64_t *out)
{
    double value;

    if (decimals > DECIMALS_MAX || strpbrk(text, "eE") || !parse_double(text, &value) ||
        fabs(value * pow(10, decimals)) > 1e15)
        return false;
    *out = llround(value * pow(10, decimals));
    return true;
}

int parameters_add_scan(struct parameters *parameters, const char *name, const char *min,
                        const char *max, const char *step, struct error *err)
{
    const char *by_text = step ? step : "1";
    const int shown = (int)fmax(decimals_of(min), decimals_of(by_text));
    const int decimals = (int)fmax(shown, decimals_of(max));
    int64_t from, to, by;

    if (!read_scaled(min, decimals, &from) || !read_scaled(max, decimals, &to) ||
        !read_scaled(by_text, decimals, &by))
        return error_set(err, EINVAL,
                         "--parameter-scan takes plain decimal numbers, not %s to %s by %s; for "
                         "other values use --parameter-list",
                         min, max, by_text);
    if (decimals && !step)
        return error_set(err, EINVAL, "a scan from %s to %s needs --parameter-step-size", min, max);
    if (by <= 0 || from > to)
        return error_set(err, EINVAL, "a scan goes up, by a step above 0: not %s to %s by %s", min,
                         max, by_text);

    struct strlist *values = add(parameters, name, err);
    if (!values)
        return -EINVAL;
    /* As in hyperfine, whose users name files by them, the first keeps its own decimals. */
    for (int64_t at = from; at <= to && values->count <= VARIANTS_MAX; at += by)
        strlist_add_owned(values, xasprintf("%.*f", at == from ? decimals_of(min) : shown,
                                            (double)at / pow(10, decimals)));
    return 0;
}

size_t parameters_combinations(const struct parameters *parameters)
{
    size_t product = 1;

    for (size_t i = 0; i < parameters->count && product <= VARIANTS_MAX; i++)
        product *= parameters->items[i].values.count;
    return product;
}

void parameters_combination(const struct parameters *parameters, size_t index, struct pairs *out)
{
    for (size_t i = 0; i < parameters->count; i++) {
        const struct parameter *parameter = &parameters->items[i];

        pairs_set(out, parameter->name, parameter->values.items[index % parameter->values.count]);
        index /= parameter->values.count;
    }
}

char *parameters_substitute(const char *text, const struct pairs *values)
{
    AUTO(strbuf) struct strbuf result = {0};

    if (!text)
        return NULL;
    while (*text) {
        const char *end = *text == '{' ? strchr(text, '}') : NULL;
        AUTO_FREE char *name = end ? xstrndup(text + 1, (size_t)(end - text - 1)) : NULL;
        const char *value = name ? pairs_get(values, name) : NULL;

        if (value)
            strbuf_add(&result, value);
        else
            strbuf_add_char(&result, *text);
        text = value ? end + 1 : text + 1;
    }
    return xstrdup(strbuf_text(&result));
}

void parameters_clear(struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) {
        free(parameters->items[i].name);
        strlist_clear(&parameters->items[i].values);
    }
    free(parameters->items);
    *parameters = (struct parameters){0};
}
