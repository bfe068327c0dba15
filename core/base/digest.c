#include "core/base/digest.h"

#include <sha2.h>

struct digest digest_bytes(const void *bytes, size_t length)
{
    struct digest digest;

    SHA256Data(bytes, length, digest.hex);
    return digest;
}

struct digest digest_file(const char *path)
{
    struct digest digest;

    return SHA256File(path, digest.hex) ? digest : (struct digest){0};
}
