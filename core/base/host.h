/* The machine that benchvet runs on. */
#pragma once

#include "core/base/units.h"

/* As runs and events record it. */
struct label host_name(void);
