/* The memory that benchvet shares with the counting library in every process of the command. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define TALLY_LIBRARY "libbenchvet-allocations.so"
#define TALLY_VARIABLE "BENCHVET_TALLY" /* the path of the file to map */

struct tally {
    _Atomic uint64_t allocations;
    _Atomic uint64_t bytes;
    _Atomic uint64_t peak_live_bytes;  /* of the largest process */
    _Atomic uint64_t programs_started; /* by counted programs */
    _Atomic uint64_t programs_counted;
    _Atomic bool peak_is_partial; /* a process had no memory left to remember sizes in */
};
