/* Mitigations, in the kernel's own words. */
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

static void probe_own(struct machine *machine, enum fact_id id, const char *field)
{
    AUTO_FREE char *value = field_text(machine->status, field);

    probe_set(machine, id, value, NOT_IN_PROC);
}

void probe_mitigations(struct machine *machine)
{
    AUTO(strlist) struct strlist names = {0};

    /* The one that everybody asks for is named even where it is unknown. */
    facts_mark_member(machine->facts, FACT_MITIGATION, "spectre_v2", FACT_ABSENT, NOT_IN_SYS);
    sysroot_list(machine->root, &names, SYS_CPU "/vulnerabilities");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *state =
            sysroot_text(machine->root, SYS_CPU "/vulnerabilities/%s", names.items[i]);

        if (state && *state)
            facts_set_member(machine->facts, FACT_MITIGATION, names.items[i], state);
        else if (!state && errno == EACCES)
            facts_mark_member(machine->facts, FACT_MITIGATION, names.items[i], FACT_DENIED,
                              NOT_PERMITTED);
    }
    probe_own(machine, FACT_PROCESS_STORE_BYPASS, "Speculation_Store_Bypass");
    probe_own(machine, FACT_PROCESS_INDIRECT_BRANCH, "SpeculationIndirectBranch");
}
