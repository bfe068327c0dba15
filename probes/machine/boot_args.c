#include "probes/machine/boot_args.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

#define SPACES " \t\n\v\f\r"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const struct {
    enum boot_topic topic;
    const char *patterns;
} topic_names[] = {
    {BOOT_TOPIC_ISOLATION, "isolcpus nohz_full rcu_nocbs"},
    {BOOT_TOPIC_MITIGATION,
     "mitigations spectre_* nospectre_* spec_* nospec_* pti nopti kpti ssbd l1tf l1d_flush mds tsx "
     "tsx_async_abort mmio_stale_data retbleed srbds gather_data_sampling reg_file_data_sampling "
     "indirect_target_selection tsa vmscape noibrs noibpb"},
    {BOOT_TOPIC_TUNING,
     "nohz rcu_nocb_poll irqaffinity skew_tick threadirqs preempt nosmt maxcpus nr_cpus idle "
     "cpuidle.* *.max_cstate intel_pstate amd_pstate cpufreq.* clocksource tsc nmi_watchdog "
     "nowatchdog nosoftlockup transparent_hugepage *hugepages *hugepagesz numa numa_balancing mem "
     "nokaslr norandmaps init_on_alloc init_on_free iommu iommu.* *_iommu audit selinux apparmor "
     "split_lock_detect clearcpuid slub_debug slab_debug debug_pagealloc page_poison page_owner "
     "kmemleak"},
};

static void add_argument(const char *word, size_t length, struct boot_args *out)
{
    const bool quoted = *word == '"';
    char *name = xstrndup(word + quoted, length - quoted);
    char *value = name;

    strsep(&value, "=");
    const bool value_quoted = value && *value == '"';
    value = value_quoted ? value + 1 : value;

    char *tail = value ? value : name;
    if ((quoted || value_quoted) && text_ends(tail, "\""))
        tail[strlen(tail) - 1] = '\0';
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    *ARRAY_PUSH(out->items, out->count) = (struct boot_arg){name, xstrdup(value)};
}

void boot_args_parse(const char *line, struct boot_args *out)
{
    while (*(line += strspn(line, SPACES))) {
        size_t length = 0;

        for (bool quoted = false; line[length] && (quoted || !strchr(SPACES, line[length]));
             length++)
            quoted ^= line[length] == '"';
        if (length == 2 && text_starts(line, "--"))
            return;
        add_argument(line, length, out);
        line += length;
    }
}

const struct boot_arg *boot_args_find(const struct boot_args *args, const char *name)
{
    for (size_t i = args->count; i--;)
        if (text_equal(args->items[i].name, name))
            return &args->items[i];
    return NULL;
}

char *boot_args_format(const struct boot_args *args, enum boot_topic topics)
{
    AUTO(strlist) struct strlist patterns = {0};
    struct strbuf line = {0};

    for (size_t i = 0; i < ARRAY_LEN(topic_names); i++)
        if (topic_names[i].topic & topics)
            strlist_split(&patterns, topic_names[i].patterns, " ");
    for (size_t i = 0; i < args->count; i++) {
        const struct boot_arg *arg = &args->items[i];

        /* No real argument has these, and they could not be written back. */
        if (strpbrk(arg->name, "\"" SPACES) || (arg->value && strchr(arg->value, '"')) ||
            !text_any(text_matches, arg->name, (const char *const *)patterns.items))
            continue;
        strbuf_item(&line, " ", "%s", arg->name);
        if (arg->value)
            strbuf_printf(&line, strpbrk(arg->value, SPACES) ? "=\"%s\"" : "=%s", arg->value);
    }
    return strbuf_take(&line);
}

void boot_args_clear(struct boot_args *args)
{
    for (size_t i = 0; i < args->count; i++) {
        free(args->items[i].name);
        free(args->items[i].value);
    }
    free(args->items);
    *args = (struct boot_args){0};
}

bool isolcpus_parse(const char *value, int last_cpu, struct strlist *flags, struct cpuset *cpus)
{
    AUTO(strlist) struct strlist found = {0};
    struct cpuset listed;

    /* Whatever starts with a letter is a flag, even "all" and "N". Unknown ones are skipped. */
    while (strspn(value, LETTERS)) {
        const size_t length = strspn(value, LETTERS "_");
        AUTO_FREE char *flag = xstrndup(value, length);

        if (value[length] != ',')
            return false;
        if (TEXT_ANY(text_equal, flag, "domain", "nohz", "managed_irq"))
            strlist_add(&found, flag);
        value += length + 1;
    }
    if (!cpuset_parse(value, last_cpu, &listed))
        return false;
    if (!found.count)
        strlist_add(&found, "domain");
    strlist_extend(flags, &found);
    *cpus = listed;
    return true;
}
