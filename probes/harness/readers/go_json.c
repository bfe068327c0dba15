/* Go, `go test -json`: an event a line. The Output of each Package, joined, is Go's text. */
#include <stdlib.h>
#include <string.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/go.h"

enum {
    OPEN_PACKAGES_MAX = 1024
};

struct package {
    char *name;
    struct go_log log;
    struct strbuf line; /* as far as it has come */
};

/* Those that have not finished. Their events may be mixed. */
struct packages {
    struct package *items[OPEN_PACKAGES_MAX];
    size_t count;
};

static void close_package(struct packages *packages, size_t index)
{
    struct package *package = packages->items[index];

    free(package->name);
    go_log_clear(&package->log);
    strbuf_clear(&package->line);
    free(package);
    packages->items[index] = packages->items[--packages->count];
}

static void packages_clear(struct packages *packages)
{
    while (packages->count)
        close_package(packages, packages->count - 1);
}

static size_t open_package(struct packages *packages, const char *name)
{
    for (size_t i = 0; i < packages->count; i++)
        if (text_equal(packages->items[i]->name, name))
            return i;
    if (packages->count == OPEN_PACKAGES_MAX)
        close_package(packages, 0);

    struct package *package = xcalloc(1, sizeof *package);
    package->name = xstrdup(name);
    package->log.package = *name ? xstrdup(name) : NULL;
    packages->items[packages->count] = package;
    return packages->count++;
}

static void add_output(struct reading *reading, struct package *package, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\r\n");

        if (package->line.length < LIMIT_LINE_BYTES)
            strbuf_add_bytes(&package->line, text, length);
        text += length;
        if (*text && *text++ == '\n') {
            go_log_line(&package->log, reading, strbuf_text(&package->line));
            strbuf_truncate(&package->line, 0);
        }
    }
}

static void read_event(struct reading *reading, struct packages *packages, const json_t *event)
{
    const size_t index = open_package(packages, member_text_or(event, "Package", ""));
    const char *action = member_text_or(event, "Action", "");

    reading_date(reading, member_text(event, "Time"));
    if (text_equal(action, "output"))
        add_output(reading, packages->items[index], member_text_or(event, "Output", ""));
    else if (!member_text(event, "Test") && TEXT_ANY(text_equal, action, "pass", "fail", "skip")) {
        packages->items[index]->log.open = false;
        go_log_end(&packages->items[index]->log, reading);
        close_package(packages, index);
    }
}

static bool marks_go_json(const char *line)
{
    return *skip_blanks(line) == '{' && strstr(line, "\"Action\"") && strstr(line, "\"Output\"");
}

static void read_go_json(struct reading *reading)
{
    AUTO(packages) struct packages packages = {0};

    for (const char *line; (line = reading_line(reading));) {
        if (*skip_blanks(line) != '{')
            continue;

        json_auto_t *event = json_loads(line, JSON_ALLOW_NUL, NULL);
        if (event)
            read_event(reading, &packages, event);
        else if (reading->lines->cut)
            reading_refuse_line(reading, "this go-json JSON is cut off; remove the line to import "
                                         "the results before it");
        else if (marks_go_json(line))
            reading_expect_utf8(reading, reading->lines->number, line);
    }
    for (size_t i = 0; i < packages.count; i++)
        go_log_end(&packages.items[i]->log, reading);
}

const struct reader reader_go_json = {
    .name = "go-json",
    .marks = marks_go_json,
    .read_log = read_go_json,
    .filter = filter_go,
};
