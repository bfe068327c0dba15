#include "probes/noise/processes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/strset.h"
#include "core/base/text.h"

enum {
    ANCESTORS_MAX = 256, /* the table is not read in one instant, so parents can form a loop */
    DESCRIBED_MAX = 4,
};

static int by_pid(const void *a, const void *b)
{
    const struct task_stat *x = a, *y = b;

    return (x->pid > y->pid) - (x->pid < y->pid);
}

struct process_table process_table_read(const struct sysroot *root)
{
    struct process_table table = {.self = !root->captured ? getpid() : 0};
    AUTO(strlist) struct strlist names = {0};

    sysroot_list(root, &names, "proc");
    for (size_t i = 0; i < names.count; i++) {
        uint64_t pid;

        if (!parse_u64(names.items[i], &pid))
            continue;

        const struct task_stat task = task_stat_read(root, (int)pid);
        if (task.pid)
            *ARRAY_PUSH(table.items, table.count) = task;
    }
    if (table.count)
        qsort(table.items, table.count, sizeof *table.items, by_pid);
    return table;
}

void process_table_clear(struct process_table *table)
{
    free(table->items);
    *table = (struct process_table){0};
}

static const struct task_stat *find(const struct process_table *table, int pid)
{
    const struct task_stat key = {.pid = pid};

    return table->count ? bsearch(&key, table->items, table->count, sizeof key, by_pid) : NULL;
}

/* The same process in another table, or NULL. */
static const struct task_stat *twin(const struct process_table *table,
                                    const struct task_stat *entry)
{
    const struct task_stat *found = find(table, entry->pid);

    return found && found->started == entry->started ? found : NULL;
}

bool process_is_within(const struct process_table *table, const struct task_stat *entry, int top)
{
    for (int depth = 0; entry && depth < ANCESTORS_MAX; depth++) {
        if (entry->pid == top)
            return true;
        entry = find(table, entry->parent);
    }
    return false;
}

/* The nearest ancestor of a process that has ended, as it is in `after`; or NULL. */
static const struct task_stat *heir(const struct process_table *before,
                                    const struct process_table *after,
                                    const struct task_stat *ended)
{
    const struct task_stat *ancestor = find(before, ended->parent);

    for (int depth = 0; ancestor && depth < ANCESTORS_MAX; depth++) {
        const struct task_stat *alive = twin(after, ancestor);

        if (alive)
            return alive;
        ancestor = find(before, ancestor->parent);
    }
    return NULL;
}

/*
 * For each process of `after`, the time of its children that ended in between. The kernel adds a
 * child's whole life when it is waited for, so what it had used beforehand is taken off again.
 */
static int64_t *children_times_ns(const struct process_table *before,
                                  const struct process_table *after)
{
    int64_t *times_ns = xcalloc(after->count + 1, sizeof *times_ns);

    for (size_t i = 0; i < after->count; i++)
        times_ns[i] = after->items[i].children_ns;
    for (size_t i = 0; i < before->count; i++) {
        const struct task_stat *old = &before->items[i], *now = twin(after, old);

        if (now)
            times_ns[now - after->items] -= old->children_ns;
        else if ((now = heir(before, after, old)))
            times_ns[now - after->items] -= old->cpu_ns + old->children_ns;
    }
    return times_ns;
}

static int busiest_first(const void *a, const void *b)
{
    const struct busy_process *x = a, *y = b;
    const int order = (x->cpu_ns < y->cpu_ns) - (x->cpu_ns > y->cpu_ns);

    return order ? order : strcmp(x->name, y->name);
}

struct process_usage process_usage_between(const struct process_table *before,
                                           const struct process_table *after,
                                           const struct cpuset *cpus)
{
    AUTO_FREE int64_t *children_ns = children_times_ns(before, after);
    AUTO_FREE struct busy_process *busy = xcalloc(after->count, sizeof *busy);
    AUTO(strset) struct strset names = {0};
    struct process_usage usage = {0};

    for (size_t i = 0; i < after->count; i++) {
        const struct task_stat *now = &after->items[i], *old = twin(before, now);
        const int64_t earlier_ns = old ? old->cpu_ns : 0;
        const int64_t itself_ns = now->cpu_ns > earlier_ns ? now->cpu_ns - earlier_ns : 0;
        const int64_t used_ns = itself_ns + (children_ns[i] > 0 ? children_ns[i] : 0);

        if (!used_ns || (cpus && !cpuset_has(cpus, now->cpu)))
            continue;
        if (process_is_within(after, now, after->self)) {
            usage.own_ns += itself_ns;
            continue;
        }
        struct busy_process *named = &busy[strset_add(&names, now->name)];

        memcpy(named->name, now->name, sizeof named->name);
        named->cpu_ns += used_ns;
        usage.others_ns += used_ns;
    }
    qsort(busy, names.list.count, sizeof *busy, busiest_first);
    usage.count = names.list.count < BUSIEST_MAX ? names.list.count : BUSIEST_MAX;
    memcpy(usage.busiest, busy, usage.count * sizeof *busy);
    return usage;
}

char *process_usage_describe(const struct process_usage *usage, int64_t span_ns)
{
    struct strbuf text = {0};

    for (size_t i = 0; span_ns > 0 && i < usage->count && i < DESCRIBED_MAX; i++) {
        /* Rounded down, so that the shares never add up to more than their total. */
        const int percent = (int)(100 * usage->busiest[i].cpu_ns / span_ns);
        AUTO_FREE char *name = text_printable(usage->busiest[i].name);

        if (percent < 1)
            break;
        strbuf_item(&text, ", ", "%s %d%%", name, percent);
    }
    return strbuf_take(&text);
}
