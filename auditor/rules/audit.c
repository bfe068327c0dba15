#include "auditor/rules/audit.h"

#include "auditor/rules/registry.h"
#include "probes/machine/machine.h"

int audit_machine(const struct audit_request *request, struct facts *facts,
                  struct findings *findings, struct error *err)
{
    const struct machine_request wanted = {.cpus = request->cpus, .aslr_off = request->aslr_off};
    SCOPED(sysroot) root = NULL;
    int rc = sysroot_open(request->sysroot, &root, err);

    if (rc == 0)
        rc = machine_observe(root, &wanted, facts, err);
    for (const struct rule_topic *topic = rule_topics; rc == 0 && findings && topic->title; topic++)
        if (topic->machine)
            rules_apply(topic->rules, facts, NULL, findings);
    return rc;
}
