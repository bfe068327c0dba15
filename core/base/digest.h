/* SHA-256, as lower-case hexadecimal. */
#pragma once

#include <stddef.h>

enum {
    DIGEST_SHORT = 12 /* the digits shown to people */
};

struct digest {
    char hex[65]; /* empty when there is none */
};

struct digest digest_bytes(const void *bytes, size_t length);
