/* A stored run as a spec again. */
#pragma once

#include "cli/experiment/options.h"

/*
 * Parses the spec that is stored with `run`; of a format-1 run, its arguments. Refuses one that
 * came from elsewhere unless it is `trusted`, and shows what it would execute. Its secrets come
 * from the environment.
 */
int replay_parse(const struct run *run, bool trusted, struct verb_call **out, struct error *err);

/* It borrows from both. */
struct spec replay_spec(const struct run *run, const struct verb_call *parsed);

/* Changes to the folder that it ran in. If that is gone, it says so and stays. */
void replay_enter_directory(const struct run *run);
