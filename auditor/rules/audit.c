#include "auditor/rules/audit.h"

#include "auditor/rules/rule.h"

int audit_machine(const char *sysroot, const struct machine_request *request, struct facts *facts,
                  struct findings *findings, struct error *err)
{
    AUTO(sysroot) struct sysroot root = {0};
    int rc = sysroot_open(sysroot, &root, err);

    if (rc == 0)
        rc = machine_observe(&root, request, facts, err);
    for (const struct rule_topic *topic = rule_topics; rc == 0 && findings && topic->title; topic++)
        if (topic->machine)
            rules_apply(topic->rules, facts, NULL, findings);
    return rc;
}
