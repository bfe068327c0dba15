/* --cpus, --with and --without, which fill a `struct tune_request`. */
#pragma once

#include "auditor/tune/request.h"
#include "core/base/options.h"

extern const struct option_row tune_option_rows[];
extern const struct option_row hold_option_rows[]; /* what only one run can ask for */
