#include "cli/gate.h"

#include "cli/message.h"

enum exit_status gate_status(const struct gate *gate)
{
    static const enum exit_status statuses[GATE_OUTCOME_COUNT] = {
        [GATE_PASS] = EXIT_DONE, [GATE_FAIL] = EXIT_NEGATIVE, [GATE_UNDECIDED] = EXIT_NO_VERDICT};

    return statuses[gate->outcome];
}

enum exit_status gate_announce(const struct gate *gate)
{
    message("gate: %s; %s", gate_outcome_names[gate->outcome], gate->reason);
    return gate_status(gate);
}
