/* Command-line options as tables. Parsing, --help, the man pages and the completions read them. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

struct option_row;

/* Stores `text` (NULL for a switch) in `field`. `text` lives as long as the options do. */
typedef int option_parser(const struct option_row *row, const char *text, void *field,
                          struct error *err);

/* The reverse: adds the values that give `field` again, or "" for a switch that is on. */
typedef void option_unparser(const struct option_row *row, const void *field, struct strlist *out);

/* A table ends with `{0}`. */
struct option_row {
    const char *name;    /* without the dashes */
    char letter;         /* 0 if it has no short form */
    const char *value;   /* "N", "FILE", "DIR"; NULL for a switch; "VAR LIST" takes two words */
    bool optional;       /* the value may be left out, and is given as --name=VALUE */
    const char *choices; /* "auto|always|never": for option_choice, and for completions */
    void (*list_choices)(struct strlist *out); /* instead, where another table has them */
    const char *help;                          /* starts in lower case, and has no full stop */
    option_parser *parse;
    option_unparser *write; /* for options_write, where `parse` is none of those below */
    size_t offset;          /* of its field, within the struct that the table fills */
};

/* Adds the values that the option takes, if it takes only some. */
void option_choices(const struct option_row *row, struct strlist *out);

struct optional_fraction {
    bool given;
    double value;
};

/* The parsers, by the type of their field. */
option_parser option_switch;           /* bool */
option_parser option_text;             /* const char * */
option_parser option_list;             /* struct strlist: repeatable */
option_parser option_words;            /* struct strlist: repeatable, and split at commas */
option_parser option_pair;             /* struct pairs: repeatable KEY=VALUE */
option_parser option_count;            /* int64_t, from 0 */
option_parser option_positive;         /* int64_t, from 1 */
option_parser option_duration;         /* int64_t nanoseconds */
option_parser option_percent;          /* double: "5" and "5%" give 0.05 */
option_parser option_optional_percent; /* struct optional_fraction */
option_parser option_choice;           /* an enum: the place of the value in `choices` */
option_parser option_cpus;             /* struct cpuset, not empty */

/*
 * int64_t nanoseconds since 1970, never 0: a date, perhaps with a time, local unless it has a zone;
 * or an age with its unit, such as "30d". At the end of a span, a date alone means that day's end.
 */
option_parser option_moment, option_moment_end;

/* A table, and where its struct lies within a verb's options. A list of them ends with `{0}`. */
struct option_group {
    const char *title; /* its heading in the help */
    const struct option_row *rows;
    size_t offset;
};

/* What a command line holds beside its options. */
struct operands {
    struct strlist words;   /* those before `--` */
    struct strlist program; /* those after it */
};

/* Fills `options` from `arguments`, which must outlive it. Options and operands may mix. */
int options_parse(const struct option_group *groups, const struct strlist *arguments, void *options,
                  struct operands *out, struct error *err);

/* Told of each value of an option; NULL if it has none. `first` starts a use of the option. */
typedef void option_visitor(void *context, const struct option_row *row, const char *value,
                            bool first);

/* Goes through the options in `arguments`, which options_parse has accepted, and fills nothing. */
void options_visit(const struct option_group *groups, const struct strlist *arguments,
                   option_visitor *visit, void *context);

/* NULL if there is none. `out_offset`, which may be NULL, is of its field within the options. */
const struct option_row *options_find(const struct option_group *groups, const char *name,
                                      size_t *out_offset);

/* Adds the words that turn `defaults` into `options`, each option by its long name. */
void options_write(const struct option_group *groups, const void *options, const void *defaults,
                   struct strlist *out);

/* Frees the lists that parsing made, also after a failure. */
void options_release(const struct option_group *groups, void *options);

void operands_clear(struct operands *operands);
