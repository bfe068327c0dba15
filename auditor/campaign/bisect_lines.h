/* The command lines that lead to a bisection, and on from one, ready for a shell. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "auditor/experiment/spec.h"

/* Gives each change of the trend at which the commit changed its `bisect`. `by` may be NULL. */
int bisect_lines_for_trend(struct history *history, struct trend *trend, const char *by,
                           struct error *err);

/* Races a culprit against its parent under --profile. */
char *bisect_line_to_profile(const struct spec *spec, const char *parent, const char *culprit);
