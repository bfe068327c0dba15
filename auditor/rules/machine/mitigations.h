/* Who pays for the mitigations of a machine. */
#pragma once

#include "core/model/facts.h"

enum payer {
    PAYER_PROGRAM,      /* every program, in its own code */
    PAYER_INSTRUCTIONS, /* only the few that a microcode fix concerns */
    PAYER_KERNEL,       /* system calls, faults and interrupts */
    PAYER_SWITCH,       /* context switches */
    PAYER_OPT_IN,       /* only programs that ask for it */
    PAYER_GUEST,        /* only virtual machines that run here */
    PAYER_UNKNOWN,      /* a mitigation that is newer than this table */
    PAYER_COUNT,
};

/* "system calls", "context switches". */
extern const char *const payer_names[PAYER_COUNT];

/* `{0}` is empty. */
struct mitigation_bill {
    struct strlist items[PAYER_COUNT]; /* short names of mechanisms: "retpolines", "PTI" */
    size_t known;                      /* vulnerabilities that the kernel reports on */
    size_t open;                       /* of those, how many it calls vulnerable */
    size_t undecided;                  /* and of how many it cannot tell */
};

void mitigation_bill_make(const struct facts *facts, struct mitigation_bill *out);
void mitigation_bill_clear(struct mitigation_bill *bill);
