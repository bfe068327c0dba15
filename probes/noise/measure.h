/* Measures the live machine by running on it. */
#pragma once

#include "core/model/facts.h"

/*
 * Sets the measure.* facts, in about a second. It visits `cpus` (NULL or empty: our own affinity)
 * one by one, or eight spread over them, and then returns to its own.
 */
void measure_machine(const struct cpuset *cpus, struct facts *out);
