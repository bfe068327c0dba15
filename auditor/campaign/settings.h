/* The options of a suite, from its file or the command line, before they fill a spec. */
#pragma once

#include "auditor/experiment/spec.h"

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
