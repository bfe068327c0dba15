/* What the kernel runs on and in: the machine's model, a hypervisor, a container. */
#include <string.h>

#include "core/base/text.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

struct sign {
    const char *text, *name;
};

static const char *first_sign(const char *text, const struct sign *signs)
{
    for (; text && signs->text; signs++)
        if (strstr(text, signs->text))
            return signs->name;
    return NULL;
}

/* These two are readable by all, and name a product, not one machine. */
static char *read_dmi(const struct sysroot *root, const char *name)
{
    char *value = sysroot_text(root, "sys/class/dmi/id/%s", name);

    return value ? value : sysroot_text(root, "sys/devices/virtual/dmi/id/%s", name);
}

static void probe_model(struct machine *machine)
{
    AUTO_FREE char *vendor = read_dmi(machine->root, "sys_vendor");
    AUTO_FREE char *product = read_dmi(machine->root, "product_name");
    AUTO_FREE char *model = NULL;

    if (!product)
        model = sysroot_text(machine->root, "sys/firmware/devicetree/base/model");
    else if (vendor && !text_starts(product, vendor))
        model = xasprintf("%s %s", vendor, product);
    else
        model = TAKE(product);
    probe_set(machine, FACT_SYSTEM_MODEL, model, NOT_IN_SYS);
}

static const char *hypervisor_name(const struct machine *machine)
{
    static const struct sign models[] = {
        {"VMware", "vmware"},
        {"VirtualBox", "virtualbox"},
        {"Parallels", "parallels"},
        {"Apple Virtualization", "apple"},
        {"Microsoft Corporation Virtual Machine", "hyper-v"},
        {"BHYVE", "bhyve"},
        {"Xen", "xen"},
        {"KVM", "kvm"},
        {"OpenStack", "kvm"},
        {"Google Compute Engine", "kvm"},
        {"Alibaba Cloud ECS", "kvm"},
        {"DigitalOcean Droplet", "kvm"},
        {"Hetzner vServer", "kvm"},
        {"QEMU", "qemu"},
        {"by qemu", "qemu"},
        {"dummy-virt", "qemu"},
        {0},
    };
    static const struct sign clocks[] = {
        {"kvm-clock", "kvm"}, {"hyperv", "hyper-v"}, {"xen", "xen"}, {0}};
    const char *model = facts_text(machine->facts, FACT_SYSTEM_MODEL);
    const char *by_model = first_sign(model, models);
    const char *by_clock = first_sign(facts_text(machine->facts, FACT_KERNEL_CLOCKSOURCES), clocks);

    if (model && text_starts(model, "Amazon EC2") && !strstr(model, "metal") && !by_clock)
        return "kvm";
    /* QEMU supplies the devices for several hypervisors, whose clock tells them apart. */
    return by_model && !(by_clock && text_equal(by_model, "qemu")) ? by_model : by_clock;
}

/* From files alone, so that a snapshot tells the same as the machine. */
static void probe_hypervisor(struct machine *machine)
{
    AUTO_FREE char *flags = field_text(machine->cpuinfo, "flags");
    AUTO_FREE char *declared = sysroot_text(machine->root, "sys/hypervisor/type");
    const char *name = declared && *declared ? declared : hypervisor_name(machine);

    /* A cloud's bare metal has the product name of its guests. */
    const bool bare = flags ? !name || text_equal(name, "kvm")
                            : !name && facts_text(machine->facts, FACT_SYSTEM_MODEL);

    if (has_word(flags, "hypervisor"))
        name = name ? name : "other";
    else if (!name && text_equal(facts_text(machine->facts, FACT_CPU_ARCH), "s390x"))
        name = "pr/sm"; /* Linux on Z always runs in a partition at least */
    else if (bare)
        name = "none";
    probe_set(machine, FACT_SYSTEM_HYPERVISOR, name, NOT_IN_SYS);
}

static void probe_container(struct machine *machine)
{
    static const struct sign groups[] = {
        {"kubepods", "kubernetes"},
        {"/docker/", "docker"},
        {"/docker-", "docker"},
        {"libpod-", "podman"},
        {"/lxc/", "lxc"},
        {"/lxc.payload", "lxc"},
        {0},
    };
    static const struct sign files[] = {
        {"run/secrets/kubernetes.io", "kubernetes"},
        {"run/.containerenv", "podman"},
        {".dockerenv", "docker"},
        {0},
    };
    AUTO_FREE char *declared = sysroot_text(machine->root, "run/systemd/container");
    AUTO_FREE char *cgroup = sysroot_text(machine->root, "proc/self/cgroup");
    const char *name = declared ? declared : first_sign(cgroup, groups);

    for (const struct sign *file = files; !name && file->text; file++)
        if (sysroot_exists(machine->root, "%s", file->text))
            name = file->name;
    probe_set(machine, FACT_SYSTEM_CONTAINER, name ? name : cgroup ? "none" : NULL, NOT_IN_PROC);
}

void probe_platform(struct machine *machine)
{
    probe_model(machine);
    probe_hypervisor(machine);
    probe_container(machine);
}
