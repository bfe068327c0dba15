/* Tuning that always comes back: plans, journals and writes, with other tuners kept out. */
#pragma once

#include <sys/types.h>

#include "auditor/tune/apply.h"
#include "auditor/tune/request.h"

struct tuner;

/* `target` is copied; its root must outlive the tuner. */
int tuner_open(const struct tune_target *target, struct tuner **out, struct error *err);
void tuner_free(struct tuner *tuner);
DEFINE_SCOPED(tuner);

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

/* While holding: undoes the last switch, and makes this one. Fails unless all of it takes effect.
 */
int tuner_switch(struct tuner *tuner, const struct tune_request *switches, struct error *err);
