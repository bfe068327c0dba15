/* Options that name a moment, into an int64_t of nanoseconds since 1970 that is never 0. */
#pragma once

#include "core/base/options.h"

/* A date, perhaps with a time, local unless it has a zone; or an age with its unit: "2h", "30d". */
option_parser option_moment;

/* The same for the end of a span: a date alone means the end of that day. */
option_parser option_moment_end;
