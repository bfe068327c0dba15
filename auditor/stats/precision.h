/* How tight an estimate is: half the width of its interval, as a fraction of it; or INFINITY. */
#pragma once

#include "auditor/stats/processes.h"

double precision_of(double center, double low, double high);

/* By its 95% interval, for independent values. */
double precision_of_statistic(struct statistic statistic, const double *values, size_t count);
