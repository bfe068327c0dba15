/* The audit: observes a machine, and judges it by the machine rules. */
#pragma once

#include "core/base/error.h"
#include "core/model/facts.h"
#include "core/model/findings.h"

struct audit_request {
    const char *sysroot; /* NULL: the live machine */
    struct cpuset cpus;  /* where the benchmark will run; empty: wherever this process may */
    bool aslr_off;       /* the benchmark will be started without address randomisation */
};

/*
 * Adds the machine's facts, and one finding for each rule that applies, in the order of the rules.
 * `findings` may be NULL. It never sleeps. It fails only if the sysroot cannot be opened, or if
 * `cpus` names a CPU that is not online.
 */
int audit_machine(const struct audit_request *request, struct facts *facts,
                  struct findings *findings, struct error *err);
