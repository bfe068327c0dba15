#include "daemon/protocol.h"

#include <string.h>

static const char *const lines[] = {[REQUEST_STATUS] = "status\n", [REQUEST_SYNC] = "sync\n"};

const char *request_line(enum request request)
{
    return lines[request];
}

enum request request_parse(const char *bytes, size_t length)
{
    bool partial = false;

    for (enum request request = 0; request < ARRAY_LEN(lines); request++) {
        const size_t whole = strlen(lines[request]);

        if (memcmp(bytes, lines[request], length < whole ? length : whole) != 0)
            continue;
        if (length >= whole)
            return request;
        partial = true;
    }
    return partial ? REQUEST_PARTIAL : REQUEST_GARBLED;
}

json_t *reply_parse(const char *bytes, size_t length)
{
    json_t *reply = json_loadb(bytes, length, 0, NULL);

    if (json_integer_value(json_object_get(reply, "schema")) == JSON_SCHEMA &&
        json_is_true(json_object_get(reply, "running")))
        return reply;
    json_decref(reply);
    return NULL;
}
