/* Any bytes are either a sound policy, or refused with a line number. */
#include <stdlib.h>

#include "auditor/rules/policy.h"
#include "core/base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(policy) struct policy policy = {0};
    struct error err;

    if (policy_parse((const char *)data, size, "file", &policy, &err) < 0) {
        const char *line = text_after(err.message, "file:");

        if (!line || *line < '1' || *line > '9')
            abort();
    }
    if (!(policy.threshold >= 0 && policy.threshold < 1))
        abort();
    return 0;
}
