#include "cli/help.h"

#include <curses.h>
#include <jansson.h>
#include <libsmartcols.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#ifdef HAVE_LIBCPUID
#include <libcpuid.h>
#endif

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "probes/counters/pfm.h"

enum {
    PAGE_WIDTH = 80,
    OPTION_WIDTH = 30,
};

/* Up to the next space, or through the next bar of a list of choices that no line can hold. */
static int piece_length(const char *text, int room)
{
    const int word = (int)strcspn(text, " \n");
    const int choice = (int)strcspn(text, "|") + 1;

    return word > room && choice < word ? choice : word;
}

/* Prints `text` from `column` on, breaking it at spaces and starting new lines at `indent`. */
static void print_wrapped(const char *text, int column, int indent)
{
    for (const char *start = text; *text;) {
        const bool joined = text > start && text[-1] == '|';
        const int length = piece_length(text, joined ? 0 : PAGE_WIDTH - indent);

        if (text > start && column + !joined + length > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (column > indent && !joined)
            column += printf(" ");
        column += printf("%.*s", length, text);
        for (text += length; *text == ' ' || *text == '\n'; text++)
            if (*text == '\n')
                column = printf("\n%*s", indent, "") - 1;
    }
    putchar('\n');
}

void help_print_overview(void)
{
    puts("benchvet tells you whether a benchmark result can be believed.\n\n"
         "Usage: benchvet VERB [OPTION]... [OPERAND]...\n");
    for (const struct verb *const *verb = verbs; *verb; verb++)
        if (!(*verb)->hidden)
            printf("  %-10s %s\n", (*verb)->name, (*verb)->summary);
    puts("\nStart with:\n"
         "  benchvet check                          is this machine fit to measure?\n"
         "  benchvet run 'sleep 0.1' 'sleep 0.2'    race two commands\n"
         "  benchvet wrap -- cargo bench            keep a harness's own numbers\n\n"
         "`benchvet VERB --help` has options and examples, and `man benchvet` the rest.");
}

static void print_option(const struct option_row *row)
{
    AUTO(strbuf) struct strbuf help = {0};
    int column = row->letter ? printf("  -%c, --%s", row->letter, row->name)
                             : printf("      --%s", row->name);

    if (row->value)
        column += row->optional ? printf("[=%s]", row->value) : printf(" %s", row->value);
    if (column > OPTION_WIDTH - 2)
        column = printf("\n") - 1;
    printf("%*s", OPTION_WIDTH - column, "");
    strbuf_add(&help, row->help);
    AUTO(strlist) struct strlist choices = {0};
    option_choices(row, &choices);
    for (size_t i = 0; i < choices.count; i++)
        strbuf_printf(&help, "%s%s%s", i ? "|" : " [", choices.items[i],
                      i + 1 < choices.count ? "" : "]");
    print_wrapped(help.data, OPTION_WIDTH, OPTION_WIDTH);
}

void help_print_verb(const struct verb *verb)
{
    struct option_group groups[VERB_ALL_GROUPS_MAX];

    for (size_t i = 0; i < VERB_USAGES_MAX && verb->usages[i]; i++)
        printf("%s benchvet %s %s\n", i ? "      " : "Usage:", verb->name, verb->usages[i]);
    putchar('\n');
    print_wrapped(verb->description, 0, 0);

    verb_groups(verb, groups);
    for (const struct option_group *group = groups; group->rows; group++) {
        if (group == groups || !text_equal(group->title, group[-1].title))
            printf("\n%s:\n", group->title);
        for (const struct option_row *row = group->rows; row->name; row++)
            print_option(row);
    }
    for (size_t i = 0; i < VERB_EXAMPLES_MAX && verb->examples[i].command; i++) {
        printf("%s  %s\n      ", i ? "" : "\nExamples:\n", verb->examples[i].command);
        print_wrapped(verb->examples[i].meaning, 6, 6);
    }
}

/* `version` is empty if the library does not tell. */
static void print_library(const char *name, const char *version, const char *use)
{
    printf("  %-13s %-13s %s\n", name, version, use);
}

void help_print_version(void)
{
    const char *ncurses = text_after(curses_version(), "ncurses "), *smartcols = "";
    struct error ignored;

    scols_get_library_version(&smartcols);
    puts("benchvet " BENCHVET_VERSION);
    print_library("SQLite", sqlite3_libversion(), "the history");
#ifdef HAVE_LIBCPUID
    print_library("libcpuid", cpuid_lib_version(), "CPU identity");
#else
    print_library("libcpuid", "not built in", "CPU identity");
#endif
    print_library("libpfm4", pfm_load(&ignored) == 0 ? "" : "missing", "counters");
    print_library("ncursesw", ncurses ? ncurses : curses_version(), "the dashboard");
    print_library("libsmartcols", smartcols, "tables");
    print_library("jansson", jansson_version_str(), "JSON");
    print_library("zlib", zlibVersion(), "gzipped input");
    print_library("libcsv", "", "CSV input");
    print_library("libunistring", "", "UTF-8 text");
    print_library("libelf", "", "inspecting programs");
    print_library("libmd", "", "fingerprints");
    print_library("inih", "", "the policy file");
}
