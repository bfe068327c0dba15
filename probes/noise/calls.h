/* What a call costs on this machine, which is where mitigations show. */
#pragma once

enum call_kind {
    CALL_DIRECT,
    CALL_INDIRECT, /* through a pointer whose target never changes */
    CALL_SYSTEM,   /* getppid, which does next to nothing in the kernel */
    CALL_KIND_COUNT,
};

/* One turn of a loop that makes the call, at its best. Takes about 30 ms. */
double call_cost_ns(enum call_kind kind);
