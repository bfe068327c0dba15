#include "probes/counters/pfm.h"

#include <dlfcn.h>
#include <string.h>

const struct event generic_events[] = {
    {"cycles", "clock cycles at the current frequency", .is_default = true},
    {"instructions", "instructions completed", .is_default = true},
    {"cache-references", "cache accesses, mostly of the last level", .is_default = true},
    {"cache-misses", "cache accesses that missed", .is_default = true},
    {"branches", "branch instructions completed", .is_default = true},
    {"branch-misses", "mispredicted branches", .is_default = true},
    {"ref-cycles", "cycles of a clock that frequency scaling leaves alone", .is_default = false},
    {"bus-cycles", "cycles of the bus", .is_default = false},
    {"stalled-cycles-frontend", "cycles spent waiting for instructions", .is_default = false},
    {"stalled-cycles-backend", "cycles spent waiting for data or execution units",
     .is_default = false},
    {"L1-dcache-loads", "reads of the first-level data cache", .is_default = false},
    {"L1-dcache-load-misses", "reads that missed the first-level data cache", .is_default = false},
    {"L1-dcache-stores", "writes to the first-level data cache", .is_default = false},
    {"L1-icache-load-misses", "fetches that missed the instruction cache", .is_default = false},
    {"LLC-loads", "reads of the last-level cache", .is_default = false},
    {"LLC-load-misses", "reads that missed the last-level cache", .is_default = false},
    {"LLC-stores", "writes to the last-level cache", .is_default = false},
    {"LLC-store-misses", "writes that missed the last-level cache", .is_default = false},
    {"dTLB-loads", "translations of addresses read", .is_default = false},
    {"dTLB-load-misses", "reads that missed the data TLB", .is_default = false},
    {"iTLB-load-misses", "fetches that missed the instruction TLB", .is_default = false},
    {"task-clock", "time spent on a CPU", .is_default = false},
    {"page-faults", "page faults", .is_default = false},
    {"minor-faults", "page faults served from memory", .is_default = false},
    {"major-faults", "page faults that waited for a disk", .is_default = false},
    {"context-switches", "times that a thread left its CPU", .is_default = false},
    {"cpu-migrations", "times that a thread moved to another CPU", .is_default = false},
    {0},
};

#define PFM_SONAME "libpfm.so.4"

static struct {
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_strerror) *strerror;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_event_next) *get_event_next;
    bool ready;
} pfm;

static bool find_function(void *library, void *pointer, const char *name)
{
    void *function = dlsym(library, name);

    memcpy(pointer, &function, sizeof(function));
    return function != NULL;
}

#define FIND(library, name) find_function((library), &pfm.name, "pfm_" #name)

int pfm_load(struct error *err)
{
    if (pfm.ready)
        return 0;
    void *library = dlopen(PFM_SONAME, RTLD_NOW);
    if (!library || !FIND(library, initialize) || !FIND(library, strerror) ||
        !FIND(library, get_os_event_encoding) || !FIND(library, get_pmu_info) ||
        !FIND(library, get_event_info) || !FIND(library, get_event_attr_info) ||
        !FIND(library, get_event_next))
        return error_set(err, ELIBACC, "counters need libpfm4 (%s); install that package",
                         dlerror());
    const int rc = pfm.initialize();
    if (rc != PFM_SUCCESS)
        return error_set(err, ELIBACC, "libpfm4 does not start: %s", pfm.strerror(rc));
    pfm.ready = true;
    return 0;
}

static int encode(const char *name, struct perf_event_attr *out)
{
    pfm_perf_encode_arg_t encoding = {.attr = out, .size = sizeof(encoding)};

    *out = (struct perf_event_attr){0};
    return pfm.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
}

int pfm_encode(const char *name, struct perf_event_attr *out, struct error *err)
{
    /* Names ignore case, and a model's own event would win over the generic one of that name. */
    AUTO_FREE char *generic = xasprintf("perf::%s", name);
    int rc = pfm_load(err);

    if (rc < 0)
        return rc;
    if (encode(generic, out) != PFM_SUCCESS && (rc = encode(name, out)) != PFM_SUCCESS)
        return error_set(err, rc == PFM_ERR_NOTFOUND ? ENOENT : EINVAL, "%s", pfm.strerror(rc));
    out->size = sizeof(*out);
    return 0;
}

/* An event with unit masks counts once for each of them. */
static void add_event(const char *pmu, int index, struct event **events, size_t *count)
{
    pfm_event_info_t event = {.size = sizeof(event)};
    const size_t before = *count;

    if (pfm.get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};

        if (pfm.get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            *ARRAY_PUSH(*events, *count) =
                (struct event){event.name, mask.desc, .pmu = pmu, .mask = mask.name};
    }
    if (*count == before)
        *ARRAY_PUSH(*events, *count) = (struct event){event.name, event.desc, .pmu = pmu};
}

int pfm_native_events(struct event **events, size_t *count, struct error *err)
{
    const int rc = pfm_load(err);

    if (rc < 0)
        return rc;
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

        if (pfm.get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = pmu.first_event; index >= 0; index = pfm.get_event_next(index))
            add_event(pmu.name, index, events, count);
    }
    return 0;
}
