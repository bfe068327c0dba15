#include "probes/harness/readers/cargo.h"

#include <stdlib.h>
#include <string.h>

/* "Running benches/x.rs (target/release/deps/x-0af5)", or in older releases the path alone. */
bool cargo_note_program(struct reading *reading, const char *line)
{
    const char *path = after_label(line, "Running ");

    if (!path || !strstr(path, "deps"))
        return false;

    const char *bracket = text_ends(path, ")") ? strstr(path, " (") : NULL;
    free(reading->program);
    reading->program = bracket ? xstrndup(bracket + 2, strlen(bracket + 2) - 1) : xstrdup(path);
    return true;
}
