#include "core/base/cpuset.h"

#include <sched.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    WORD_BITS = 8 * sizeof(unsigned long),
    WORDS = CPUSET_MAX / WORD_BITS,
};

static bool in_range(int cpu)
{
    return cpu >= 0 && cpu < CPUSET_MAX;
}

void cpuset_add(struct cpuset *set, int cpu)
{
    if (in_range(cpu))
        set->words[cpu / WORD_BITS] |= 1UL << cpu % WORD_BITS;
}

void cpuset_remove(struct cpuset *set, int cpu)
{
    if (in_range(cpu))
        set->words[cpu / WORD_BITS] &= ~(1UL << cpu % WORD_BITS);
}

bool cpuset_has(const struct cpuset *set, int cpu)
{
    return in_range(cpu) && (set->words[cpu / WORD_BITS] >> cpu % WORD_BITS & 1);
}

int cpuset_count(const struct cpuset *set)
{
    return CPU_COUNT_S(sizeof set->words, (const cpu_set_t *)set->words);
}

int cpuset_next(const struct cpuset *set, int after)
{
    for (int cpu = after + 1; in_range(cpu); cpu += WORD_BITS - cpu % WORD_BITS) {
        unsigned long rest = set->words[cpu / WORD_BITS] >> cpu % WORD_BITS;

        if (rest)
            return cpu + __builtin_ctzl(rest);
    }
    return -1;
}

int cpuset_last(const struct cpuset *set)
{
    for (int i = WORDS - 1; i >= 0; i--)
        if (set->words[i])
            return (i + 1) * WORD_BITS - 1 - __builtin_clzl(set->words[i]);
    return -1;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
    return memcmp(a->words, b->words, sizeof a->words) == 0;
}

bool cpuset_overlap(const struct cpuset *a, const struct cpuset *b)
{
    const struct cpuset both = cpuset_and(a, b);

    return cpuset_next(&both, -1) >= 0;
}

bool cpuset_within(const struct cpuset *part, const struct cpuset *whole)
{
    const struct cpuset both = cpuset_and(part, whole);

    return cpuset_equal(&both, part);
}

struct cpuset cpuset_and(const struct cpuset *a, const struct cpuset *b)
{
    struct cpuset both;

    for (int i = 0; i < WORDS; i++)
        both.words[i] = a->words[i] & b->words[i];
    return both;
}

struct cpuset cpuset_or(const struct cpuset *a, const struct cpuset *b)
{
    struct cpuset either;

    for (int i = 0; i < WORDS; i++)
        either.words[i] = a->words[i] | b->words[i];
    return either;
}

struct cpuset cpuset_minus(const struct cpuset *a, const struct cpuset *b)
{
    struct cpuset rest;

    for (int i = 0; i < WORDS; i++)
        rest.words[i] = a->words[i] & ~b->words[i];
    return rest;
}

static bool consume(const char **text, const char *word)
{
    const char *rest = text_after(*text, word);

    if (rest)
        *text = rest;
    return rest != NULL;
}

static bool number(const char **text, int last_cpu, int *out)
{
    const char *start = *text;

    if (consume(text, "N")) {
        *out = last_cpu;
        return last_cpu >= 0;
    }
    for (*out = 0; **text >= '0' && **text <= '9' && *out <= CPUSET_MAX; (*text)++)
        *out = *out * 10 + (**text - '0');
    return *text > start && *out <= CPUSET_MAX;
}

static bool add_range(const char **text, int last_cpu, struct cpuset *set)
{
    int first = 0, last = last_cpu, used = 1, group = 1;

    if (!consume(text, "all")) {
        if (!number(text, last_cpu, &first))
            return false;
        last = first;
        if (consume(text, "-") && !number(text, last_cpu, &last))
            return false;
    }
    if (consume(text, ":") &&
        !(number(text, last_cpu, &used) && consume(text, "/") && number(text, last_cpu, &group)))
        return false;
    if (first > last || !in_range(last) || (last_cpu >= 0 && last > last_cpu) || !group ||
        used > group)
        return false;
    for (int cpu = first; cpu <= last; cpu++)
        if ((cpu - first) % group < used)
            cpuset_add(set, cpu);
    return true;
}

bool cpuset_parse(const char *text, int last_cpu, struct cpuset *out)
{
    static const char separators[] = ", \t\n";
    struct cpuset set = {0};

    while (*(text += strspn(text, separators)))
        if (!add_range(&text, last_cpu, &set) || (*text && !strchr(separators, *text)))
            return false;
    *out = set;
    return true;
}

bool cpuset_parse_mask(const char *text, struct cpuset *out)
{
    static const char digits[] = "0123456789abcdef";
    struct cpuset set = {0};
    int group_start = 0, cpu = 0;

    for (size_t at = strlen(text); at-- && cpu <= CPUSET_MAX;) {
        const char *digit = strchr(digits, text[at]);

        if (text[at] == ',') {
            cpu = group_start += 32;
            continue;
        }
        if (!digit)
            return false;
        for (int bit = 0; bit < 4; bit++, cpu++)
            if ((digit - digits) >> bit & 1)
                cpuset_add(&set, cpu);
    }
    if (!cpu)
        return false;
    *out = set;
    return true;
}

char *cpuset_format(const struct cpuset *set)
{
    struct strbuf list = {0};

    for (int first = cpuset_next(set, -1), last; first >= 0; first = cpuset_next(set, last)) {
        for (last = first; cpuset_has(set, last + 1);)
            last++;
        strbuf_item(&list, ",", "%d", first);
        if (last > first)
            strbuf_printf(&list, "-%d", last);
    }
    return strbuf_take(&list);
}

bool cpuset_get_affinity(struct cpuset *out)
{
    return sched_getaffinity(0, sizeof out->words, (cpu_set_t *)out->words) == 0;
}

bool cpuset_set_affinity(const struct cpuset *set)
{
    return sched_setaffinity(0, sizeof set->words, (const cpu_set_t *)set->words) == 0;
}
