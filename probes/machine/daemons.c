#include "probes/machine/daemons.h"

#include "core/base/text.h"

const struct power_manager power_managers[] = {
    {.name = "thermald",
     .process = "thermald",
     .changes = "turbo and the speed limit",
     .stop = "sudo systemctl stop thermald"},
    {.name = "TLP",
     .process = "tlp",
     .folder = "run/tlp",
     .changes = "the governor, turbo and the limits",
     .stop = "echo TLP_ENABLE=0 | sudo tee -a /etc/tlp.conf"},
    {.name = "power-profiles-daemon",
     .process = "power-profiles-",
     .changes = "the governor and the energy preference",
     .stop = "sudo systemctl mask --runtime --now power-profiles-daemon"},
    {.name = "auto-cpufreq",
     .process = "auto-cpufreq",
     .changes = "the governor and turbo",
     .stop = "sudo systemctl stop auto-cpufreq"},
    {0},
};

bool power_manager_is_active(const struct facts *facts, const struct power_manager *manager)
{
    AUTO(strlist) struct strlist active = {0};

    facts_list(facts, FACT_POWER_MANAGERS, &active);
    return strlist_contains(&active, manager->name);
}

bool daemon_is_watched(const char *process)
{
    for (const struct power_manager *row = power_managers; row->name; row++) {
        if (text_equal(process, row->process))
            return true;
    }
    return text_equal(process, IRQBALANCE);
}
