#include "auditor/tune/request.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

const char *const tune_topic_names[TUNE_TOPIC_COUNT] = {
    [TUNE_TURBO] = "turbo", [TUNE_GOVERNOR] = "governor",
    [TUNE_EPP] = "epp",     [TUNE_FREQUENCY] = "frequency",
    [TUNE_IRQ] = "irq",     [TUNE_WATCHDOG] = "watchdog",
    [TUNE_IDLE] = "idle",   [TUNE_THP] = "thp",
    [TUNE_ASLR] = "aslr",   [TUNE_SMT] = "smt",
};

static const char *const on_or_off[] = {"on", "off", NULL};
static const char *const governors[] = {"performance", "powersave",    "schedutil",
                                        "ondemand",    "conservative", NULL};

const char *const *const tune_topic_values[TUNE_TOPIC_COUNT] = {
    [TUNE_TURBO] = on_or_off, [TUNE_GOVERNOR] = governors, [TUNE_SMT] = on_or_off};

static bool has(unsigned topics, enum tune_topic topic)
{
    return topics & 1U << topic;
}

bool tune_request_wants(const struct tune_request *request, enum tune_topic topic)
{
    if (has(request->without | request->vary, topic))
        return false;
    if (has(request->with, topic))
        return true;
    /* Either would override a governor, and the base frequency would take turbo away. */
    if ((topic == TUNE_FREQUENCY || topic == TUNE_EPP) && has(request->vary, TUNE_GOVERNOR))
        return false;
    if (topic == TUNE_FREQUENCY)
        return !has(request->without | request->vary, TUNE_TURBO);
    return topic < TUNE_IDLE;
}

static int option_topics(const struct option_row *row, const char *text, void *field,
                         struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    AUTO_FREE char *known = tune_topics_format(~0U);
    unsigned *topics = field;

    strlist_split(&names, text, ",");
    for (size_t i = 0; i < names.count; i++) {
        const int topic = text_index(names.items[i], tune_topic_names, TUNE_TOPIC_COUNT);

        if (topic < 0)
            return error_set(err, EINVAL, "--%s: there is no setting '%s' to tune; choose from %s",
                             row->name, names.items[i], known);
        *topics |= 1U << topic;
    }
    return 0;
}

#define FIELD(name) .offset = offsetof(struct tune_request, name)

const struct option_row tune_option_rows[] = {
    {.name = "cpus",
     .value = "LIST",
     .help = "the benchmark's CPUs: tune their cores, and move IRQs off them (default: tune all)",
     .parse = option_cpus,
     FIELD(cpus)},
    {.name = "with",
     .value = "LIST",
     .help = "also turn these off: smt, thp, aslr, idle",
     .parse = option_topics,
     FIELD(with)},
    {.name = "without",
     .value = "LIST",
     .help = "leave these alone: turbo, governor, epp, frequency, irq, watchdog",
     .parse = option_topics,
     FIELD(without)},
    {0},
};

const struct option_row hold_option_rows[] = {
    {.name = "shield",
     .help = "keep other tasks off --cpus, and move the benchvet that started this onto them",
     .parse = option_switch,
     FIELD(shield)},
    {.name = "vary",
     .value = "LIST",
     .help = "switch these when standard input says so: turbo, governor, smt",
     .parse = option_topics,
     FIELD(vary)},
    {0},
};

char *tune_topics_format(unsigned topics)
{
    struct strbuf text = {0};

    for (enum tune_topic topic = 0; topic < TUNE_TOPIC_COUNT; topic++)
        if (has(topics, topic))
            strbuf_item(&text, ",", "%s", tune_topic_names[topic]);
    return strbuf_take(&text);
}

static const char *known_value(enum tune_topic topic, const char *text)
{
    for (const char *const *value = tune_topic_values[topic]; value && *value; value++) {
        if (text_equal(*value, text))
            return *value;
    }
    return NULL;
}

int tune_switches_parse(const char *text, const struct tune_request *held, struct tune_request *out,
                        struct error *err)
{
    struct tune_request request = {.cpus = held->cpus, .without = ~0U};
    AUTO(strlist) struct strlist words = {0};

    strlist_split(&words, text, " ");
    for (size_t i = 0; i < words.count; i++) {
        char *value = words.items[i];
        const int topic = text_index(strsep(&value, "="), tune_topic_names, TUNE_TOPIC_COUNT);

        if (topic < 0 || !has(held->vary, topic) ||
            !(request.values[topic] = known_value(topic, value)))
            return error_set(err, EINVAL, "this run may not make the switch '%s'", text);
        request.with |= 1U << topic;
    }
    request.without &= ~request.with;
    *out = request;
    return 0;
}
