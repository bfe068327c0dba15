#include "cli/version.h"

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

#include "core/base/memory.h"
#include "core/base/version.h"
#include "probes/counters/pfm.h"

static const char *cpuid_version(void)
{
#ifdef HAVE_LIBCPUID
    return cpuid_lib_version();
#else
    return "not built in";
#endif
}

static const char *pfm_version(void)
{
    struct error ignored;

    return pfm_load(&ignored) == 0 ? "" : "missing";
}

static const char *ncurses_version(void)
{
    const char *space = strchr(curses_version(), ' ');

    return space ? space + 1 : curses_version();
}

static const char *smartcols_version(void)
{
    const char *version = "";

    scols_get_library_version(&version);
    return version;
}

static const struct library {
    const char *name;
    const char *use;
    const char *(*version)(void); /* NULL if the library does not tell */
} libraries[] = {
    {.name = "SQLite", .use = "the history", .version = sqlite3_libversion},
    {.name = "libcpuid", .use = "CPU identity", .version = cpuid_version},
    {.name = "libpfm4", .use = "counters", .version = pfm_version},
    {.name = "ncursesw", .use = "the dashboard", .version = ncurses_version},
    {.name = "libsmartcols", .use = "tables", .version = smartcols_version},
    {.name = "jansson", .use = "JSON", .version = jansson_version_str},
    {.name = "zlib", .use = "gzipped input", .version = zlibVersion},
    {.name = "libcsv", .use = "CSV input"},
    {.name = "libelf", .use = "inspecting programs"},
    {.name = "libmd", .use = "fingerprints"},
    {.name = "inih", .use = "the policy file"},
};

void version_print(void)
{
    puts("benchvet " BENCHVET_VERSION);
    for (size_t i = 0; i < ARRAY_LEN(libraries); i++)
        printf("  %-13s %-13s %s\n", libraries[i].name,
               libraries[i].version ? libraries[i].version() : "", libraries[i].use);
}
