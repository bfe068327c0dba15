/* Which processor this is. */
#include <string.h>
#include <sys/utsname.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/machine/cpu_names.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

static void probe_names(struct machine *machine)
{
    AUTO(cpu_names) struct cpu_names names = {0};

    if (!(sysroot_is_live(machine->root) && cpu_names_from_cpuid(&names)) && machine->cpuinfo) {
        const bool x86 = strstr(machine->cpuinfo, "cpu family");
        AUTO_FREE char *whole = x86 ? NULL : sysroot_text(machine->root, "proc/cpuinfo");

        cpu_names_from_cpuinfo(whole ? whole : machine->cpuinfo, &names);
    }
    probe_set(machine, FACT_CPU_VENDOR, names.vendor, NOT_IN_PROC);
    probe_set(machine, FACT_CPU_MODEL, names.model, NOT_IN_PROC);
    probe_set(machine, FACT_CPU_SIGNATURE, names.signature, NOT_IN_PROC);
}

static void probe_arch(struct machine *machine)
{
    AUTO_FREE char *stated = sysroot_text(machine->root, "proc/sys/kernel/arch");
    const char *arch = stated ? stated : cpu_arch_from_cpuinfo(machine->cpuinfo);
    struct utsname system;

    if (!stated && sysroot_is_live(machine->root) && uname(&system) == 0)
        arch = system.machine;
    probe_set(machine, FACT_CPU_ARCH, arch, NOT_IN_PROC);
}

/* "L1d 48K, L1i 32K, L2 1024K", as the first CPU sees them. */
static void probe_caches(struct machine *machine)
{
    const int cpu = cpuset_next(&machine->online, -1);
    AUTO(strbuf) struct strbuf caches = {0};

    for (int index = 0;; index++) {
        AUTO_FREE char *folder = xasprintf(SYS_CPU "/cpu%d/cache/index%d", cpu, index);
        AUTO_FREE char *level = sysroot_text(machine->root, "%s/level", folder);

        if (!level)
            break;

        AUTO_FREE char *type = sysroot_text(machine->root, "%s/type", folder);
        AUTO_FREE char *size = sysroot_text(machine->root, "%s/size", folder);
        if (!size)
            continue;
        strbuf_separate(&caches, ", ");
        strbuf_printf(&caches, "L%s%s %s", level,
                      text_equal(type, "Data")          ? "d"
                      : text_equal(type, "Instruction") ? "i"
                                                        : "",
                      size);
    }
    probe_set(machine, FACT_CPU_CACHES, caches.data, NOT_IN_SYS);
}

void probe_identity(struct machine *machine)
{
    AUTO_FREE char *microcode = field_text(machine->cpuinfo, "microcode");

    probe_names(machine);
    probe_arch(machine);
    probe_caches(machine);
    probe_set(machine, FACT_CPU_MICROCODE, microcode, NOT_IN_PROC);
}
