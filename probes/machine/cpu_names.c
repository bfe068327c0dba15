#include "probes/machine/cpu_names.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBCPUID
#include <libcpuid.h>
#endif

#include "core/base/strlist.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"

#define X86_SIGNATURE "family %lld model %lld stepping %lld"

/* Brand strings are padded with spaces, inside too. */
static char *squeezed(const char *text)
{
    AUTO(strlist) struct strlist words = {0};

    strlist_split(&words, text ? text : "", " \t");
    return words.count ? strlist_join(&words, " ") : NULL;
}

bool cpu_names_from_cpuid(struct cpu_names *out)
{
#ifdef HAVE_LIBCPUID
    struct cpu_raw_data_t raw;
    struct cpu_id_t id;

    /* Not the calls for all CPUs, which leave the caller pinned to the last one. */
    if (!cpuid_present() || cpuid_get_raw_data(&raw) < 0 || cpu_identify(&raw, &id) < 0 ||
        !*id.brand_str)
        return false;
    /* Not the code name either, which is wrong for CPUs newer than the library. */
    out->vendor = squeezed(id.vendor_str);
    out->model = squeezed(id.brand_str);
    out->signature = xasprintf(X86_SIGNATURE, (long long)id.ext_family, (long long)id.ext_model,
                               (long long)id.stepping);
    return true;
#else
    (void)out;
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
static void arm_names(const char *cpuinfo, const char *implementer, struct cpu_names *out)
{
    AUTO(strlist) struct strlist parts = {0};
    AUTO_FREE char *variant = field_text(cpuinfo, "CPU variant");
    AUTO_FREE char *revision = field_text(cpuinfo, "CPU revision");

    out->vendor = xstrdup(name_of(implementer, arm_implementers));
    for (const char *line = cpuinfo; line; line = line_next(line)) {
        AUTO_FREE char *part = field_on_line(line, "CPU part");

        if (part)
            strlist_add(&parts, text_equal(out->vendor, "Arm") ? name_of(part, arm_parts) : part);
    }
    strlist_sort_unique(&parts);

    AUTO_FREE char *designs = strlist_join(&parts, " + ");
    out->model = xasprintf("%s %s", out->vendor, designs);
    if (variant && revision)
        out->signature = xasprintf("r%lup%s", strtoul(variant, NULL, 16), revision);
}

static char *first_field(const char *cpuinfo, const char *const *names)
{
    for (; *names; names++) {
        AUTO_FREE char *value = field_text(cpuinfo, *names);

        if (value && *value)
            return squeezed(value);
    }
    return NULL;
}

void cpu_names_from_cpuinfo(const char *cpuinfo, struct cpu_names *out)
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
        arm_names(cpuinfo, implementer, out);
        return;
    }
    out->vendor = first_field(cpuinfo, vendors);
    out->model = mainframe ? xasprintf("IBM Z %.4s", text_after(mainframe, "machine = "))
                           : first_field(cpuinfo, models);
    if (field_integer(cpuinfo, "cpu family", &family) && field_integer(cpuinfo, "model", &model) &&
        field_integer(cpuinfo, "stepping", &stepping))
        out->signature =
            xasprintf(X86_SIGNATURE, (long long)family, (long long)model, (long long)stepping);
    else
        out->signature = first_field(cpuinfo, revisions);
}

const char *cpu_arch_from_cpuinfo(const char *cpuinfo)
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

void cpu_names_clear(struct cpu_names *names)
{
    free(names->vendor);
    free(names->model);
    free(names->signature);
    *names = (struct cpu_names){0};
}
