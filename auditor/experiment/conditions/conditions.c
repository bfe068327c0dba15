#include "auditor/experiment/conditions/conditions.h"

#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"

#define NO_OPT_IN(argument)                                                                       \
    "a process cannot choose it, as the CPU is not affected, a sandbox forces it, or the kernel " \
    "was not booted with `" argument "=prctl`"

static const char *on_if(bool on)
{
    return on ? "on" : "off";
}

static const char *thp_value(const char *text)
{
    return on_if(!text_equal(text, "off") && !text_equal(text, "never"));
}

static const char *ssbd_value(const char *text)
{
    return on_if(text_ends(text, "mitigated") || text_ends(text, "Bypass disabled"));
}

/* Of a process, "disabled" is said of the speculation; of the machine, of the mitigation. */
static const char *stibp_value(const char *text)
{
    return on_if(strstr(text, "STIBP: forced") || strstr(text, "STIBP: always-on") ||
                 (!strstr(text, "STIBP") && !strstr(text, "IBPB") && text_ends(text, "disabled")));
}

static const char *thp_obstacle(const struct facts *facts)
{
    return fact_is(facts, FACT_MEMORY_THP, "never")
               ? "huge pages are off for the whole machine, in "
                 "/sys/kernel/mm/transparent_hugepage/enabled"
               : NULL;
}

/* Where STIBP is not in use, the same request only flushes the predictor at context switches. */
static const char *stibp_obstacle(const struct facts *facts)
{
    const struct fact *line = facts_find(facts, "mitigation.spectre_v2");

    return line && line->value && strstr(line->value, "STIBP: conditional")
               ? NULL
               : "the kernel does not offer STIBP by process: it is always on, or not used, as "
                 "without SMT or with enhanced IBRS";
}

static const char *clock_obstacle(const struct facts *facts)
{
    const struct cpuset fixed = fact_cpus(facts, FACT_CPU_FREQ_FIXED);

    return cpuset_count(&fixed) > 0 && !fact_is(facts, FACT_CPU_FREQ_GOVERNORS, "userspace")
               ? "equal limits hold the clock; if `tune` set them, run `sudo benchvet tune "
                 "--restore` first"
               : NULL;
}

static const struct condition table[] = {
    {.name = "cpus",
     .kind = CONDITION_AFFINITY,
     .fact = FACT_PROCESS_AFFINITY,
     .otherwise = "a CPU is offline, or outside this process's cpuset"},
    {.name = "aslr",
     .kind = CONDITION_SWITCH,
     .launch_switch = LAUNCH_ASLR,
     .fact = FACT_PROCESS_ASLR,
     .otherwise = "kernel.randomize_va_space is 0, or a container's seccomp profile forbids it"},
    {.name = "thp",
     .kind = CONDITION_SWITCH,
     .launch_switch = LAUNCH_THP,
     .fact = FACT_PROCESS_THP,
     .wider_key = "memory.thp",
     .value_of = thp_value,
     .otherwise = "this kernel has no transparent huge pages, or is older than Linux 5.0",
     .obstacle = thp_obstacle},
    {.name = "ssbd",
     .kind = CONDITION_SWITCH,
     .launch_switch = LAUNCH_SSBD,
     .fact = FACT_PROCESS_STORE_BYPASS,
     .wider_key = "mitigation.spec_store_bypass",
     .value_of = ssbd_value,
     .otherwise = NO_OPT_IN("spec_store_bypass_disable")},
    {.name = "stibp",
     .kind = CONDITION_SWITCH,
     .launch_switch = LAUNCH_STIBP,
     .fact = FACT_PROCESS_INDIRECT_BRANCH,
     .wider_key = "mitigation.spectre_v2",
     .value_of = stibp_value,
     .otherwise = NO_OPT_IN("spectre_v2_user"),
     .obstacle = stibp_obstacle},
    {.name = "turbo",
     .kind = CONDITION_TUNED,
     .topic = TUNE_TURBO,
     .fact = FACT_CPU_TURBO,
     .by_cpu = FACT_CPU_TURBO_BY_CPU,
     .otherwise = "no frequency driver offers a switch for it, as in a virtual machine",
     .obstacle = clock_obstacle},
    {.name = "governor",
     .kind = CONDITION_TUNED,
     .topic = TUNE_GOVERNOR,
     .fact = FACT_CPU_FREQ_GOVERNORS,
     .by_cpu = FACT_CPU_FREQ_GOVERNOR_BY_CPU,
     .otherwise = "no frequency driver takes it, as in a virtual machine",
     .obstacle = clock_obstacle},
    {.name = "smt",
     .kind = CONDITION_TUNED,
     .topic = TUNE_SMT,
     .fact = FACT_CPU_SMT,
     .otherwise = "the machine has to start with SMT on, and with a switch for it in "
                  "/sys/devices/system/cpu/smt/control"},
};

const struct condition *condition_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (text_equal(table[i].name, name))
            return &table[i];
    }
    return NULL;
}

const struct condition *condition_of_fact(const char *key)
{
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (text_equal(fact_catalogue[table[i].fact].key, key) ||
            text_equal(table[i].wider_key, key))
            return &table[i];
    }
    return NULL;
}

/* Ends with NULL. */
static const char *const *choices(const struct condition *condition)
{
    static const char *const on_or_off[] = {"on", "off", NULL};

    return condition->kind == CONDITION_TUNED ? tune_topic_values[condition->topic] : on_or_off;
}

/* `word` in its one spelling; NULL if it is no value of the condition. */
static char *spell(const struct condition *condition, const char *word)
{
    struct cpuset cpus;

    if (condition->kind == CONDITION_AFFINITY) {
        AUTO_FREE char *list = cpuset_parse(word, -1, &cpus) ? cpuset_format(&cpus) : NULL;

        return list && *list && !strchr(list, ',') ? TAKE(list) : NULL;
    }
    for (const char *const *choice = choices(condition); *choice; choice++) {
        if (strcasecmp(*choice, word) == 0)
            return xstrdup(*choice);
    }
    return NULL;
}

char *condition_value(const struct condition *condition, const char *text)
{
    return text ? spell(condition, condition->value_of ? condition->value_of(text) : text) : NULL;
}

static int refuse_name(const char *name, struct error *err)
{
    AUTO(strbuf) struct strbuf names = {0};

    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        strbuf_item(&names, ", ", "%s", table[i].name);
    return error_set(err, EINVAL, "--vary has no condition '%s'; choose from %s", name, names.data);
}

static int refuse_value(const struct condition *condition, const char *word, struct error *err)
{
    AUTO(strbuf) struct strbuf values = {0};

    for (const char *const *choice = choices(condition); *choice; choice++)
        strbuf_item(&values, ",", "%s", *choice);
    return error_set(err, EINVAL, "--vary %s takes %s, not '%s'", condition->name,
                     condition->kind == CONDITION_AFFINITY ? "CPUs or ranges, as in cpus=0,2-3"
                                                           : values.data,
                     word);
}

int conditions_add_axis(struct parameters *axes, const char *request, struct error *err)
{
    AUTO_FREE char *copy = xstrdup(request);
    AUTO(strlist) struct strlist words = {0};
    char *list = copy, *name = text_lower(text_trim(strsep(&list, "=")));
    const struct condition *condition = condition_find(name);

    if (!condition)
        return refuse_name(name, err);
    for (size_t i = 0; i < axes->count; i++) {
        if (text_equal(axes->items[i].name, name))
            return error_set(err, EINVAL, "--vary %s is given twice; list its values in one", name);
    }
    strlist_split(&words, list ? list : "", ",");
    if (words.count == 0)
        return refuse_value(condition, "", err);

    struct parameter *axis = ARRAY_PUSH(axes->items, axes->count);
    axis->name = xstrdup(name);
    for (size_t i = 0; i < words.count; i++) {
        AUTO_FREE char *value = spell(condition, words.items[i]);

        if (!value)
            return refuse_value(condition, words.items[i], err);
        if (strlist_contains(&axis->values, value))
            return error_set(err, EINVAL, "--vary %s has %s twice; leave one out", name, value);
        strlist_add(&axis->values, value);
    }
    return 0;
}

struct launch_conditions conditions_of_launch(const struct pairs *conditions)
{
    struct launch_conditions out = {0};

    for (size_t i = 0; i < conditions->count; i++) {
        const struct condition *condition = condition_find(conditions->items[i].key);
        const char *value = conditions->items[i].value;
        struct cpuset cpus;

        if (condition->kind == CONDITION_SWITCH) {
            out.set[condition->launch_switch] = true;
            out.on[condition->launch_switch] = text_equal(value, "on");
        } else if (condition->kind == CONDITION_AFFINITY && cpuset_parse(value, -1, &cpus)) {
            out.first_cpu = (uint32_t)cpuset_next(&cpus, -1);
            out.cpu_count = (uint32_t)cpuset_count(&cpus);
        }
    }
    return out;
}

unsigned conditions_of_holder(const struct pairs *conditions, struct strbuf *switches)
{
    unsigned topics = 0;

    for (size_t i = 0; i < conditions->count; i++) {
        const struct condition *condition = condition_find(conditions->items[i].key);

        if (condition->kind != CONDITION_TUNED)
            continue;
        topics |= 1U << condition->topic;
        if (switches)
            strbuf_printf(switches, "%s=%s ", tune_topic_names[condition->topic],
                          conditions->items[i].value);
    }
    return topics;
}

/* The holder sets a clock only on the benchmark's cores, so the others' may differ. */
static char *text_for_benchmark(const struct condition *condition, const struct facts *seen)
{
    AUTO(cpu_map) struct cpu_map values = {0};

    if (!condition->by_cpu)
        return xstrdup(facts_text(seen, condition->fact));
    if (!chosen_values(seen, condition->fact, condition->by_cpu, &values))
        return NULL;
    return values.count == 1 ? xstrdup(values.groups[0].value) : format_cpu_map(&values);
}

int condition_confirm(const struct pair *asked, const struct facts *seen, bool refused,
                      struct facts *out, struct error *err)
{
    const struct condition *condition = condition_find(asked->key);
    AUTO_FREE char *text = text_for_benchmark(condition, seen);
    AUTO_FREE char *value = condition_value(condition, text);
    const char *cause = refused || !text_equal(value, asked->value) ? condition->otherwise
                        : condition->obstacle                       ? condition->obstacle(seen)
                                                                    : NULL;

    if (cause)
        return error_set(err, ENOTSUP, "--vary %s=%s cannot take effect here: %s (%s: %s)",
                         asked->key, asked->value, cause, fact_catalogue[condition->fact].label,
                         text ? text : "unknown");
    facts_set_text(out, condition->fact, text);
    return 0;
}
