/* The programs that change the kernel's settings on their own, and so undo tuning. */
#pragma once

#include "core/model/facts.h"

#define IRQBALANCE "irqbalance"

struct power_manager {
    const char *name;
    const char *process; /* as the kernel keeps it, cut to 15 bytes */
    const char *folder;  /* for one that runs only at events: what it leaves once it has run */
    const char *changes;
    const char *stop; /* a command */
};

/* Ends with `{0}`. */
extern const struct power_manager power_managers[];

bool power_manager_is_active(const struct facts *facts, const struct power_manager *manager);

/* Whether the audit looks for a process of that name. */
bool daemon_is_watched(const char *process);
