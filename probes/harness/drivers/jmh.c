/* JMH starts a process for each benchmark by itself, and knows how long a JVM needs. */
#include <string.h>

#include "probes/harness/driver.h"

/* It selects by "PACKAGE.CLASS.METHOD", and its table shortens the package. */
static void filter(struct strbuf *out, const char *name)
{
    const char *end = name + strcspn(name, ":"), *start = end;

    for (int dots = 0; start > name && (dots += start[-1] == '.') < 2;)
        start--;
    strbuf_add(out, "\\b");
    filter_add_literal(out, start, (size_t)(end - start));
    strbuf_add_char(out, '$');
}

const struct driver driver_jmh = {.name = "jmh", .title = "JMH", .filter = filter};
