#include "core/base/digest.h"

#include <sha2.h>

struct digest digest_bytes(const void *bytes, size_t length)
{
    struct digest digest;

    SHA256Data(bytes, length, digest.hex);
    return digest;
}
