#include "core/model/benchmark.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/unicode.h"

const char *const warmup_verdict_names[] = {"unknown", "adequate", "inadequate", "unsteady"};

struct benchmark *benchmark_new(const char *name)
{
    struct benchmark *benchmark = xmalloc(sizeof *benchmark);

    *benchmark = (struct benchmark){
        .name = xstrdup(name),
        .workload = facts_new(),
        .warmup = {.steady_from = -1, .needed = -1, .bias = NAN, .declared_iterations = -1},
    };
    return benchmark;
}

void benchmark_free(struct benchmark *benchmark)
{
    if (!benchmark)
        return;
    for (size_t i = 0; i < benchmark->metric_count; i++)
        metric_free(benchmark->metrics[i]);
    free(benchmark->metrics);
    free(benchmark->executions);
    facts_free(benchmark->workload);
    pairs_clear(&benchmark->parameters);
    free(benchmark->name);
    free(benchmark->own_name);
    free(benchmark->failure);
    free(benchmark->obstacle);
    free(benchmark->judged_by);
    free(benchmark);
}

static bool is_space(uint32_t code)
{
    return code == ' ' || code == '\t' || code == 0xa0 || (code >= 0x2000 && code <= 0x200a) ||
           code == 0x202f || code == 0x205f || code == 0x3000;
}

/* The two joiners shape emoji and some scripts, but no ASCII. */
static bool is_invisible(uint32_t code, bool after_ascii)
{
    return code == 0xad || code == 0x2060 || code == 0xfeff || (code >= 0x202a && code <= 0x202e) ||
           (code >= 0x200b && code <= 0x200f &&
            (after_ascii || (code != 0x200c && code != 0x200d)));
}

char *benchmark_plain_name(const char *name)
{
    AUTO(strbuf) struct strbuf plain = {0};
    bool spaced = false, after_ascii = true, all_ascii = true;

    for (size_t length; *name; name += length) {
        const char *id =
            *name == '-' && plain.length >= 5 && text_equal(plain.data + plain.length - 5, ": Job")
                ? name + 1
                : NULL;
        uint32_t code;

        if (id && strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 6 && id[6] == '(')
            name = id + 6;
        if (!(length = text_character(name, &code)))
            length = 1, code = '?';
        if (is_space(code) || is_invisible(code, after_ascii)) {
            spaced |= plain.length && is_space(code);
            continue;
        }
        strbuf_add(&plain, spaced ? " " : "");
        strbuf_add_bytes(&plain, name, length);
        spaced = false;
        after_ascii = length == 1;
        all_ascii &= after_ascii;
    }
    return all_ascii ? strbuf_take(&plain) : text_composed(plain.data);
}

const char *benchmark_bare_name(const char *name)
{
    const char *in_go = text_starts(name, "Benchmark") ? NULL : strstr(name, ":Benchmark");

    if (in_go)
        return in_go + 1;
    if (strstr(name, ".py::"))
        return strstr(name, ".py::") + strlen(".py::");
    return text_matches(name, "*.?([cm])[jt]s?(x) > *") ? strstr(name, " > ") + strlen(" > ")
                                                        : name;
}

const char *benchmark_name_processors(const char *name)
{
    const char *dash = strrchr(name, '-');

    return dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789")] ? dash : NULL;
}

struct metric *benchmark_primary(const struct benchmark *benchmark)
{
    return benchmark->metric_count ? benchmark->metrics[0] : NULL;
}

struct metric *benchmark_find_metric(const struct benchmark *benchmark, const char *name)
{
    for (size_t i = 0; i < benchmark->metric_count; i++)
        if (text_equal(benchmark->metrics[i]->name, name))
            return benchmark->metrics[i];
    return NULL;
}

const struct metric *benchmark_size(const struct benchmark *benchmark)
{
    const struct metric *size = benchmark_find_metric(benchmark, METRIC_SIZE);

    /* A harness or --metric can give one of that name, with a sample for each execution. */
    return size && benchmark->variant && size != benchmark_primary(benchmark) && size->count <= 1 &&
                   unit_quantity(size->unit) == QUANTITY_SIZE
               ? size
               : NULL;
}

struct metric *benchmark_metric(struct benchmark *benchmark, const char *name, const char *unit,
                                bool higher_is_better)
{
    struct metric *metric = benchmark_find_metric(benchmark, name);

    if (!metric) {
        metric = metric_new(name, unit, higher_is_better);
        *ARRAY_PUSH(benchmark->metrics, benchmark->metric_count) = metric;
    }
    return metric;
}

bool benchmark_was_driven(const struct benchmark *benchmark)
{
    return benchmark->execution_count && benchmark->executions->conduct != CONDUCT_UNKNOWN;
}

uint32_t benchmark_round(const struct benchmark *benchmark, uint32_t process)
{
    return process < benchmark->execution_count ? benchmark->executions[process].round : process;
}

void benchmark_flag_rounds(struct benchmark *benchmark, uint32_t first, uint32_t end,
                           enum sample_flag flag)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        struct metric *metric = benchmark->metrics[i];

        for (size_t at = metric->count; at-- > 0;) {
            const uint32_t round = benchmark_round(benchmark, metric->samples[at].process);

            if (round < first)
                break;
            metric->samples[at].flags |= round < end ? flag : 0;
        }
    }
}
