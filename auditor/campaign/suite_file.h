/* benchmarks.ini as text: its sections, and their keys as the option tables know them. */
#pragma once

#include "auditor/experiment/spec.h"

#define SUITE_FILE_NAME "benchmarks.ini"
#define SUITE_KEY_COMMAND "command"

/* One use of an option, or a command. */
struct setting {
    const char *name;      /* the option's long name, or SUITE_KEY_COMMAND */
    struct strlist values; /* none for a switch */
    bool off;              /* it only takes back a default */
    int line;              /* 0 on the command line */
};

/* `{0}` is empty. */
struct settings {
    struct setting *items;
    size_t count;
};

/* The options that a section of that kind takes. They fill a `struct spec`. */
const struct option_group *section_groups(enum run_kind kind);

/* Does nothing if the spec's kind has no such option. The spec borrows from the setting. */
int setting_apply(const struct setting *setting, struct spec *spec, struct error *err);

/* Frees what setting_apply made. */
void section_spec_clear(struct spec *spec);

/* The first with that name, or NULL. */
const struct setting *settings_find(const struct settings *settings, const char *name);
void settings_clear(struct settings *settings);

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

/* A broken link does too. */
bool suite_file_exists(const char *path);

/* NULL if there is none. */
const struct section *suite_file_section(const struct suite_file *file, const char *name);

/*
 * The section over [suite], and `given` over both. `out` borrows from all three, and takes
 * section_spec_clear either way.
 */
int suite_file_spec(const struct suite_file *file, const struct section *section,
                    const struct settings *given, struct spec *out, struct error *err);
