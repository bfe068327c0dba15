/* Samples of CPU time, by `perf record`. Its software clock needs no hardware counters. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/profile/profiler.h"
#include "probes/program/capture.h"
#include "probes/program/program.h"

enum {
    /* Not round, so that it falls out of step with the kernel's tick and the program's timers. */
    PERIOD_MIN_NS = 99991,
    SAMPLES_WANTED = 10000, /* of one execution; more only make a larger file */
};

#define DATA_FILE "%s/perf.data"

/* The user's configuration could change the columns, and debuginfod would use the network. */
static int ask_perf(const char *const *argv, bool with_stderr, struct strbuf *out)
{
    AUTO(strlist) struct strlist environment = {0};

    strlist_add(&environment, "PERF_CONFIG=/dev/null");
    strlist_add(&environment, "LC_ALL=C");
    if (getenv("PATH"))
        strlist_add_owned(&environment, xasprintf("PATH=%s", getenv("PATH")));
    return capture_output(&(struct capture_request){.argv = argv,
                                                    .environment = environment.items,
                                                    .with_stderr = with_stderr},
                          out);
}

static void perf_prefix(const struct recording *recording, struct strlist *words)
{
    const int64_t period_ns = recording->wall_ns / SAMPLES_WANTED;

    /* Watching for BPF programs costs a second, and the cache would copy binaries to ~/.debug. */
    strlist_split(words,
                  "perf record --quiet --event=cpu-clock --no-bpf-event --no-buildid "
                  "--no-buildid-cache",
                  " ");
    strlist_add_owned(words, xasprintf("--count=%" PRId64,
                                       period_ns > PERIOD_MIN_NS ? period_ns : PERIOD_MIN_NS));
    strlist_add_owned(words, xasprintf("--output=" DATA_FILE, recording->folder));
    strlist_add(words, "--");
}

static int perf_check(const char *folder, struct error *err)
{
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf said = {0};
    AUTO_FREE char *path = NULL;

    if (program_find("perf", NULL, &path, NULL) < 0)
        return error_set(err, ENOENT, "perf is not installed (the package `linux-perf` or `perf`)");
    perf_prefix(&(struct recording){.folder = folder}, &words);
    strlist_extend(&words, &(struct strlist){(char *[]){path, (char *)"--version"}, 2});
    if (ask_perf((const char *const *)words.items, true, &said) != 0)
        return error_set(err, EACCES,
                         "perf cannot record here (it needs `kernel.perf_event_paranoid` at 2 or "
                         "less, and in a container leave to call perf_event_open)");
    return 0;
}

static void add_row(char mode, const char *symbol, char *file, double samples, struct costs *out)
{
    if (strspn(symbol, "0") == strlen(symbol))
        symbol = "0x0";
    if (mode == 'k') {
        costs_add(out, FUNCTION_KERNEL, "kernel", samples);
    } else if (text_starts(file, "[JIT]")) { /* followed by a pid */
        costs_add(out, symbol, "generated code", samples);
    } else if (file[0] == '[' && text_ends(file, "]")) { /* the vDSO, or unknown */
        file[strlen(file) - 1] = '\0';
        costs_add(out, symbol, file + 1, samples);
    } else {
        costs_add(out, symbol, file, samples);
    }
}

/* " 85 <tab>libc.so.6 <tab>[.] malloc", where `k` for the point marks the kernel. */
static bool parse_row(char *row, struct costs *out)
{
    char *count = strsep(&row, "\t"), *file = strsep(&row, "\t");
    uint64_t samples;

    if (!row || !parse_u64(text_trim(count), &samples) || strlen(row) < strlen("[.] x") ||
        row[0] != '[' || row[2] != ']')
        return false;
    add_row(row[1], text_trim(row + strlen("[.]")), text_trim(file), (double)samples, out);
    return true;
}

int perf_parse_report(const char *report, struct costs *out, struct error *err)
{
    AUTO(strlist) struct strlist lines = {0};

    strlist_split(&lines, report, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *row = xstrdup(lines.items[i]);

        /* Where the kernel may not be sampled, perf falls back to 'cpu-clock:u'. */
        if (row[0] == '#')
            out->with_kernel |= strstr(row, "of event 'cpu-clock'") != NULL;
        else if (!parse_row(row, out))
            return error_set(err, EPROTO, "`perf report` printed a line of an unknown form: %.200s",
                             lines.items[i]);
    }
    costs_merge(out);
    return 0;
}

static int perf_read(const char *folder, struct costs *out, struct error *err)
{
    AUTO_FREE char *input = xasprintf("--input=" DATA_FILE, folder);
    /* Reading the kernel's symbols would take most of the time. */
    const char *const argv[] = {"perf",
                                "report",
                                input,
                                "--stdio",
                                "--fields=sample,dso,sym",
                                "--field-separator=\t",
                                "--kallsyms=/dev/null",
                                NULL};
    AUTO(strbuf) struct strbuf report = {0};

    if (ask_perf(argv, false, &report) != 0)
        return error_set(err, EIO, "`perf report` cannot read what perf recorded; is %s full?",
                         folder);
    return perf_parse_report(strbuf_text(&report), out, err);
}

const struct profiler profiler_perf = {
    .tool = PROFILE_PERF,
    .name = "perf",
    .check = perf_check,
    .prefix = perf_prefix,
    .read = perf_read,
};
