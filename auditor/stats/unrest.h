/* What is known against a machine. */
#pragma once

/* From harmless to worst. */
enum unrest {
    UNREST_NONE,     /* also where nothing is known of it */
    UNREST_LIKELY,   /* it is virtual, or had other work */
    UNREST_SPOILING, /* noise was seen to spoil a run */
};
