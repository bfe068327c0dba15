/* The audit: observes a machine, and judges it by the machine rules. */
#pragma once

#include "core/model/findings.h"
#include "probes/machine/machine.h"

/*
 * Adds the machine's facts, and one finding for each rule that applies, in the order of the rules.
 * `sysroot` is NULL for the live machine, and `findings` may be NULL. It never sleeps. It fails
 * only if the sysroot cannot be opened, or if the request names a CPU that is not online.
 */
int audit_machine(const char *sysroot, const struct machine_request *request, struct facts *facts,
                  struct findings *findings, struct error *err);
