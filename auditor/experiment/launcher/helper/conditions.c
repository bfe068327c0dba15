#include "auditor/experiment/launcher/helper/conditions.h"

#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>

enum {
    CPUS_MAX = 8192 /* the kernel's largest NR_CPUS */
};

static int set_cpus(uint32_t first, uint32_t count)
{
    cpu_set_t mask[CPUS_MAX / CPU_SETSIZE] = {0};

    for (uint32_t i = 0; i < count; i++)
        CPU_SET_S(first + i, sizeof mask, mask);
    return sched_setaffinity(0, sizeof mask, mask);
}

static int set_switch(enum launch_switch which, bool on)
{
    if (which == LAUNCH_ASLR) {
        const unsigned long randomised =
            (unsigned long)personality(0xffffffff) & ~(unsigned long)ADDR_NO_RANDOMIZE;

        return personality(on ? randomised : randomised | ADDR_NO_RANDOMIZE);
    }
    if (which == LAUNCH_THP)
        return prctl(PR_SET_THP_DISABLE, on ? 0UL : 1UL, 0UL, 0UL, 0UL);
    /* A mitigation is on when the speculation is disabled. */
    return prctl(PR_SET_SPECULATION_CTRL,
                 which == LAUNCH_SSBD ? PR_SPEC_STORE_BYPASS : PR_SPEC_INDIRECT_BRANCH,
                 on ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0UL, 0UL);
}

bool conditions_adopt(const struct launch_conditions *conditions)
{
    for (enum launch_switch which = 0; which < LAUNCH_SWITCH_COUNT; which++) {
        if (conditions->set[which] && set_switch(which, conditions->on[which]) < 0)
            return false;
    }
    return conditions->cpu_count == 0 ||
           set_cpus(conditions->first_cpu, conditions->cpu_count) == 0;
}
