/* Any text splits or is refused, and its words survive being quoted and split again. */
#include <stdlib.h>

#include "auditor/experiment/plan/command_words.h"
#include "core/base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    AUTO(command_words) struct command_words words = {0};

    if (command_words_split(text, &words, NULL) < 0)
        return 0;
    for (size_t i = 0; i < words.all.count; i++) {
        AUTO_FREE char *quoted = text_shell_quote(words.all.items[i]);
        AUTO(command_words) struct command_words again = {0};

        if (command_words_split(quoted, &again, NULL) < 0 || again.all.count != 1 ||
            !text_equal(again.all.items[0], words.all.items[i]))
            abort();
    }
    return 0;
}
