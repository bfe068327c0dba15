/* Any bytes are either a suite whose sections have commands, or refused under the file's name. */
#include <stdlib.h>

#include "auditor/campaign/suite_file.h"
#include "core/base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(suite_file) struct suite_file file = {0};
    struct error err;

    if (suite_file_parse((const char *)data, size, "file", &file, &err) < 0) {
        if (!text_starts(err.message, "file"))
            abort();
        return 0;
    }
    for (size_t i = 0; i < file.count; i++)
        if (!settings_find(&file.sections[i].settings, SUITE_KEY_COMMAND))
            abort();
    return 0;
}
