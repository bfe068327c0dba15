/*
 * The dialects in which harnesses select benchmarks. Each adds one alternative of a regular
 * expression, for a name as its readers store it.
 */
#include <string.h>

#include "probes/harness/harness.h"
#include "probes/harness/readers/gbench.h"

enum {
    FILTER_BYTES_MAX = 16 << 10 /* well within an argument's limit, and that of C++'s std::regex */
};

/* A lone "]" or "}" is literal in all four dialects, and POSIX does not define their escapes. */
static void add_literal(struct strbuf *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\.[{()*+?^$|", text[i]))
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, text[i]);
    }
}

/* Before " #2", " (program)" or " [command]", which may have been added to tell namesakes apart. */
static size_t own_length(const char *name)
{
    size_t length = 0;

    while (name[length] && !(name[length] == ' ' && strspn(name + length + 1, "#([")))
        length++;
    return length;
}

/* Go matches each part between slashes by itself, and before it adds "-GOMAXPROCS". */
static void filter_go(struct strbuf *out, const char *name)
{
    const char *package_end = text_starts(name, "Benchmark") ? NULL : strstr(name, ":Benchmark");
    const char *start = package_end ? package_end + 1 : name;
    AUTO_FREE char *own = xstrndup(start, own_length(start));
    char *dash = strrchr(own, '-');
    const char *processors = dash && !dash[1 + strspn(dash + 1, "0123456789")] ? dash + 1 : NULL;

    if (processors)
        *dash = '\0';
    for (char *rest = own; rest;) {
        const char *part = strsep(&rest, "/");

        strbuf_add_char(out, '^');
        add_literal(out, part, strlen(part));
        /* With one processor nothing is added, and the number is part of the name. */
        if (!rest && processors)
            strbuf_printf(out, "(-%s)?", processors);
        strbuf_add(out, rest ? "$/" : "$");
    }
}

static void filter_gbench(struct strbuf *out, const char *name)
{
    AUTO_FREE char *own = xstrndup(name, own_length(name));
    const size_t stem = gbench_aggregate_stem(own);

    strbuf_add_char(out, '^');
    add_literal(out, own, stem ? stem : strlen(own));
    if (stem)
        strbuf_printf(out, "(%s)?", own + stem);
    strbuf_add(out, name[strlen(own)] ? "( .*)?$" : "$");
}

/* The console cuts a long name, and ends it with dots. */
static void filter_criterion(struct strbuf *out, const char *name)
{
    AUTO_FREE char *own = xstrndup(name, own_length(name));
    const bool cut = text_ends(own, "...");

    strbuf_add_char(out, '^');
    add_literal(out, own, strlen(own) - (cut ? strlen("...") : 0));
    if (!cut)
        strbuf_add(out, name[strlen(own)] ? "( .*)?$" : "$");
}

/* JMH selects by "PACKAGE.CLASS.METHOD", and its table shortens the package. */
static void filter_jmh(struct strbuf *out, const char *name)
{
    const char *end = name + strcspn(name, ":"), *start = end;

    for (int dots = 0; start > name && (dots += start[-1] == '.') < 2;)
        start--;
    add_literal(out, start, (size_t)(end - start));
    strbuf_add_char(out, '$');
}

static const struct dialect {
    const char *formats; /* how their names start */
    void (*add)(struct strbuf *out, const char *name);
} dialects[] = {
    {"go-", filter_go},
    {"gbench-", filter_gbench},
    {"criterion-", filter_criterion},
    {"jmh-", filter_jmh},
    {0},
};

char *harness_filter(const char *format, const struct strlist *names)
{
    const struct dialect *dialect = dialects;
    AUTO(strlist) struct strlist alternatives = {0};

    while (dialect->formats && !(format && text_starts(format, dialect->formats)))
        dialect++;
    if (!dialect->formats)
        return NULL;
    for (size_t i = 0; i < names->count; i++) {
        struct strbuf alternative = {0};

        dialect->add(&alternative, names->items[i]);
        strlist_add_owned(&alternatives, strbuf_take(&alternative));
    }
    strlist_sort_unique(&alternatives);

    AUTO_FREE char *filter = strlist_join(&alternatives, "|");
    return *filter && strlen(filter) <= FILTER_BYTES_MAX ? TAKE(filter) : xstrdup(".");
}
