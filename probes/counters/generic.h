/* The events that have one name on every CPU. libpfm4 knows more spellings of them. */
#pragma once

#include <stdbool.h>

struct generic_event {
    const char *name;
    const char *description;
    bool is_default; /* part of `--counters default` */
};

/* Ends with `{0}`. */
extern const struct generic_event generic_events[];
