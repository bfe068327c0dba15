/* benchmarks.ini as text: its sections, and their keys as the option tables know them. */
#pragma once

#include "auditor/campaign/settings.h"

#define SUITE_FILE_NAME "benchmarks.ini"

enum {
    SUITE_SECTIONS_MAX = 500
};

struct section {
    char *name;
    enum run_kind kind;
    int line;
    struct settings settings;
};

/* `{0}` is empty. */
struct suite_file {
    struct settings defaults; /* [suite] */
    struct strlist limits;    /* [limits], as --limit takes them */
    struct section *sections;
    size_t count;
};

/*
 * Checks every key and value. An error starts with `name` and the line, and is -ENOENT where there
 * is no section. Clear `out` either way.
 */
int suite_file_parse(const char *text, size_t length, const char *name, struct suite_file *out,
                     struct error *err);
int suite_file_read(const char *path, struct suite_file *out, struct error *err);
void suite_file_clear(struct suite_file *file);

/* NULL if there is none. */
const struct section *suite_file_section(const struct suite_file *file, const char *name);

/*
 * The section over [suite], and `given` over both. `out` borrows from all three, and takes
 * section_spec_clear either way.
 */
int suite_file_spec(const struct suite_file *file, const struct section *section,
                    const struct settings *given, struct spec *out, struct error *err);
