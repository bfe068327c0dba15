/* --lock-timeout and --no-lock, for the verbs that take the machine's lock. */
#pragma once

#include "auditor/experiment/lock/lock.h"
#include "core/base/options.h"

/* `{0}` is the default. */
struct lock_options {
    bool no_lock;
    bool timeout_given;
    int64_t timeout_ns;
};

/* Both options; and --lock-timeout alone. */
extern const struct option_row lock_option_rows[];
extern const struct option_row lock_timeout_rows[];

/* Takes the lock. Under --no-lock, `*out` becomes NULL. */
int lock_options_take(const struct lock_options *options, bool shared, lock_listener *notify,
                      void *context, struct lock **out, struct error *err);
