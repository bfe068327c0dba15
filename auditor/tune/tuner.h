/* Tuning that always comes back: plans, journals and writes, with other tuners kept out. */
#pragma once

#include <sys/types.h>

#include "auditor/tune/journal.h"
#include "auditor/tune/request.h"
#include "auditor/tune/steps.h"

struct tuner {
    struct tune_target target;
    struct journal journal;
    size_t switched_from; /* while holding: the first entry that a switch has journalled */
};

/* The root of `target` must outlive the tuner. Clear it also after a failure. */
int tuner_open(struct tuner *tuner, const struct tune_target *target, struct error *err);
void tuner_clear(struct tuner *tuner);

/*
 * These fill `steps`, which must be empty, also when they fail. Tuning fails if the kernel refuses
 * everything; restoring, if it refuses anything, and then keeps those entries for another try.
 */
int tuner_tune(struct tuner *tuner, const struct tune_request *request, struct tune_steps *steps,
               struct error *err);
int tuner_restore(struct tuner *tuner, struct tune_steps *steps, struct error *err);

/*
 * The same for one run: releasing goes back to how holding found the machine, tuned or not. If the
 * request has a shield, the process `caller` is moved into it.
 */
int tuner_hold(struct tuner *tuner, const struct tune_request *request, pid_t caller,
               struct tune_steps *steps, struct error *err);
int tuner_release(struct tuner *tuner, struct tune_steps *steps, struct error *err);

/* While holding: undoes the last switch, and makes this one. Fails unless all takes effect. */
int tuner_switch(struct tuner *tuner, const struct tune_request *switches, struct error *err);
