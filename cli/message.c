#include "cli/message.h"

#include <stdio.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

void message(const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);

    const char *lead = "benchvet: ";
    for (char *rest = text.data; rest; lead = "  ") {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));

        fprintf(stderr, "%s%s\n", lead, line);
    }
}
