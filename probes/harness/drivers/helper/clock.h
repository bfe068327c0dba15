/* What benchvet and the library that replaces a program's clock agree on. */
#pragma once

#define CLOCK_LIBRARY "libbenchvet-clock.so"
#define CLOCK_VARIABLE "BENCHVET_CLOCK_MARK" /* a file that it creates, to show that it is used */

enum {
    CLOCK_SPEED = 50 /* a second passes in 20 ms of CPU time */
};
