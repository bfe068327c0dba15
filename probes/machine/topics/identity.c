/* Which processor this is. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#ifdef HAVE_LIBCPUID
#include <libcpuid.h>
#endif

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

/* Brand strings are padded with spaces, inside too. `text` may be NULL. */
static void set_name(struct machine *machine, enum fact_id id, const char *text)
{
    AUTO(strlist) struct strlist words = {0};

    strlist_split(&words, text ? text : "", " \t");

    AUTO_FREE char *name = strlist_join(&words, " ");
    probe_set(machine, id, name, NOT_IN_PROC);
}

static void set_x86_signature(struct machine *machine, long long family, long long model,
                              long long stepping)
{
    set_name(machine, FACT_CPU_SIGNATURE,
             label_printf("family %lld model %lld stepping %lld", family, model, stepping).text);
}

/* False on other architectures than x86, or without libcpuid. */
static bool names_from_cpuid(struct machine *machine)
{
#ifdef HAVE_LIBCPUID
    struct cpu_raw_data_t raw;
    struct cpu_id_t id;

    /* Not the calls for all CPUs, which leave the caller pinned to the last one. */
    if (!cpuid_present() || cpuid_get_raw_data(&raw) < 0 || cpu_identify(&raw, &id) < 0 ||
        !*id.brand_str)
        return false;
    /* Not the code name either, which is wrong for CPUs newer than the library. */
    set_name(machine, FACT_CPU_VENDOR, id.vendor_str);
    set_name(machine, FACT_CPU_MODEL, id.brand_str);
    set_x86_signature(machine, id.ext_family, id.ext_model, id.stepping);
    return true;
#else
    (void)machine;
    return false;
#endif
}

struct named_number {
    unsigned long number;
    const char *name;
};

static const struct named_number arm_implementers[] = {
    {0x41, "Arm"},       {0x42, "Broadcom"},
    {0x43, "Cavium"},    {0x46, "Fujitsu"},
    {0x48, "HiSilicon"}, {0x4e, "NVIDIA"},
    {0x50, "APM"},       {0x51, "Qualcomm"},
    {0x53, "Samsung"},   {0x61, "Apple"},
    {0x6d, "Microsoft"}, {0x70, "Phytium"},
    {0xc0, "Ampere"},    {0},
};

/* Those of implementer 0x41. */
static const struct named_number arm_parts[] = {
    {0xc07, "Cortex-A7"},   {0xc09, "Cortex-A9"},   {0xc0f, "Cortex-A15"},  {0xd03, "Cortex-A53"},
    {0xd04, "Cortex-A35"},  {0xd05, "Cortex-A55"},  {0xd07, "Cortex-A57"},  {0xd08, "Cortex-A72"},
    {0xd09, "Cortex-A73"},  {0xd0a, "Cortex-A75"},  {0xd0b, "Cortex-A76"},  {0xd0c, "Neoverse-N1"},
    {0xd0d, "Cortex-A77"},  {0xd40, "Neoverse-V1"}, {0xd41, "Cortex-A78"},  {0xd42, "Cortex-A78AE"},
    {0xd44, "Cortex-X1"},   {0xd46, "Cortex-A510"}, {0xd47, "Cortex-A710"}, {0xd48, "Cortex-X2"},
    {0xd49, "Neoverse-N2"}, {0xd4d, "Cortex-A715"}, {0xd4e, "Cortex-X3"},   {0xd4f, "Neoverse-V2"},
    {0xd80, "Cortex-A520"}, {0xd81, "Cortex-A720"}, {0xd82, "Cortex-X4"},   {0xd84, "Neoverse-V3"},
    {0xd85, "Cortex-X925"}, {0xd87, "Cortex-A725"}, {0xd8e, "Neoverse-N3"}, {0},
};

/* `number` itself if the table lacks it. */
static const char *name_of(const char *number, const struct named_number *table)
{
    for (; table->name; table++)
        if (table->number == strtoul(number, NULL, 16))
            return table->name;
    return number;
}

/* Each core names its own design, and a chip may mix several. */
static void arm_names(struct machine *machine, const char *cpuinfo, const char *implementer)
{
    const char *vendor = name_of(implementer, arm_implementers);
    AUTO(strlist) struct strlist parts = {0};
    AUTO_FREE char *variant = field_text(cpuinfo, "CPU variant");
    AUTO_FREE char *revision = field_text(cpuinfo, "CPU revision");

    for (const char *line = cpuinfo; line; line = line_next(line)) {
        AUTO_FREE char *part = field_on_line(line, "CPU part");

        if (part)
            strlist_add(&parts, text_equal(vendor, "Arm") ? name_of(part, arm_parts) : part);
    }
    strlist_sort_unique(&parts);

    AUTO_FREE char *designs = strlist_join(&parts, " + ");
    AUTO_FREE char *model = xasprintf("%s %s", vendor, designs);
    set_name(machine, FACT_CPU_VENDOR, vendor);
    facts_set_text(machine->facts, FACT_CPU_MODEL, model);
    set_name(machine, FACT_CPU_SIGNATURE,
             variant && revision
                 ? label_printf("r%lup%s", strtoul(variant, NULL, 16), revision).text
                 : NULL);
}

static void set_first_field(struct machine *machine, enum fact_id id, const char *cpuinfo,
                            const char *const *names)
{
    for (; *names && !facts_text(machine->facts, id); names++) {
        AUTO_FREE char *value = field_text(cpuinfo, *names);

        set_name(machine, id, value);
    }
}

static void names_from_cpuinfo(struct machine *machine, const char *cpuinfo)
{
    /* As x86, LoongArch, MIPS, POWER and RISC-V put it. */
    static const char *const models[] = {"model name", "Model Name", "cpu model", "cpu",
                                         "uarch",      "isa",        NULL};
    static const char *const vendors[] = {"vendor_id", "mvendorid", NULL};
    static const char *const revisions[] = {"revision", "CPU Revision", "marchid", NULL};
    AUTO_FREE char *implementer = field_text(cpuinfo, "CPU implementer");
    const char *mainframe = strstr(cpuinfo, "machine = ");
    int64_t family, model, stepping;

    if (implementer) {
        arm_names(machine, cpuinfo, implementer);
        return;
    }
    set_first_field(machine, FACT_CPU_VENDOR, cpuinfo, vendors);
    if (mainframe)
        set_name(machine, FACT_CPU_MODEL,
                 label_printf("IBM Z %.4s", text_after(mainframe, "machine = ")).text);
    else
        set_first_field(machine, FACT_CPU_MODEL, cpuinfo, models);
    if (field_integer(cpuinfo, "cpu family", &family) && field_integer(cpuinfo, "model", &model) &&
        field_integer(cpuinfo, "stepping", &stepping))
        set_x86_signature(machine, family, model, stepping);
    else
        set_first_field(machine, FACT_CPU_SIGNATURE, cpuinfo, revisions);
}

/* As uname calls it, or NULL. */
static const char *arch_from_cpuinfo(const char *cpuinfo)
{
    static const struct {
        const char *field, *part, *arch;
    } signs[] = {
        {"flags", " lm", "x86_64"},
        {"flags", "fpu", "i686"},
        {"Features", "asimd", "aarch64"},
        {"CPU architecture", "7", "armv7l"},
        {"isa", "rv64", "riscv64"},
        {"vendor_id", "S390", "s390x"},
        {"ISA", "loongarch64", "loongarch64"},
    };

    for (size_t i = 0; i < ARRAY_LEN(signs); i++) {
        AUTO_FREE char *value = field_text(cpuinfo, signs[i].field);

        if (value && strstr(value, signs[i].part))
            return signs[i].arch;
    }
    return NULL;
}

static void probe_names(struct machine *machine)
{
    const char *first = machine->cpuinfo ? machine->cpuinfo : "";

    if (!machine->root->captured && names_from_cpuid(machine))
        return;

    /* On x86 the first paragraph is enough. */
    AUTO_FREE char *whole =
        strstr(first, "cpu family") ? NULL : sysroot_text(machine->root, "proc/cpuinfo");
    names_from_cpuinfo(machine, whole ? whole : first);
}

static void probe_arch(struct machine *machine)
{
    AUTO_FREE char *stated = sysroot_text(machine->root, "proc/sys/kernel/arch");
    const char *arch = stated ? stated : arch_from_cpuinfo(machine->cpuinfo);
    struct utsname system;

    if (!stated && !machine->root->captured && uname(&system) == 0)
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
        strbuf_item(&caches, ", ", "L%s%s %s", level,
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
