/* Both directions of the daemon's socket: the input as a request, and as a reply to be shown. */
#include <stdlib.h>

#include "daemon/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    json_t *reply = reply_parse(bytes, size);

    /* Otherwise a client could fill the daemon's buffer and still be waited for. */
    if (size >= REQUEST_SIZE && request_parse(bytes, size) == REQUEST_PARTIAL)
        abort();
    if (reply) {
        SCOPED(document) document = document_new();

        status_view(document, reply);
        json_decref(reply);
    }
    return 0;
}
