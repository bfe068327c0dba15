/* Samples of CPU time, by `perf record`. Its software clock needs no hardware counters. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/profile/profiler.h"
#include "probes/program/capture.h"
#include "probes/program/program.h"

enum {
    /* Not round, so that it falls out of step with the kernel's tick and the program's timers. */
    PERIOD_MIN_NS = 99991,
    SAMPLES_WANTED = 4000, /* of one execution; each takes 16 kB of the file */
    SCRIPT_MAX_BYTES = 1 << 30,
    EMPTY_ONE_IN = 10, /* with more samples than that without a frame, perf cannot unwind */
};

#define DATA_FILE "%s/perf.data"
#define EVENT "cpu-clock"
#define INLINED " (inlined)"

/* By default, perf gives up on the lines of a large program after a second. */
#define CONFIGURATION "[core]\naddr2line-timeout = 60000\n"

/* The user's configuration could change the columns, and debuginfod would use the network. */
static int ask_perf(const char *folder, const struct strlist *words, bool with_stderr,
                    struct strbuf *out)
{
    AUTO(strlist) struct strlist environment = {0};
    AUTO_FREE char *configuration = path_from(folder, "perfconfig");

    file_replace(configuration, CONFIGURATION, strlen(CONFIGURATION), NULL);
    strlist_add_owned(&environment, xasprintf("PERF_CONFIG=%s", configuration));
    strlist_add(&environment, "LC_ALL=C");
    if (getenv("PATH"))
        strlist_add_owned(&environment, xasprintf("PATH=%s", getenv("PATH")));
    return capture_output(&(struct capture_request){.argv = (const char *const *)words->items,
                                                    .environment = environment.items,
                                                    .with_stderr = with_stderr,
                                                    .output_max_bytes = SCRIPT_MAX_BYTES},
                          out);
}

static void perf_prefix(const struct recording *recording, struct strlist *words)
{
    const int64_t period_ns = recording->busy_ns / SAMPLES_WANTED;

    /*
     * The kernel's callers need privilege. Watching for BPF programs costs a second, and the cache
     * would copy binaries to ~/.debug.
     */
    strlist_split(words,
                  "perf record --quiet --event=" EVENT " --user-callchains --no-bpf-event "
                  "--no-buildid --no-buildid-cache",
                  " ");
    strlist_add(words, recording->frame_pointers ? "--call-graph=fp" : "--call-graph=dwarf,16384");
    strlist_add_owned(words, xasprintf("--count=%" PRId64,
                                       period_ns > PERIOD_MIN_NS ? period_ns : PERIOD_MIN_NS));
    strlist_add_owned(words, xasprintf("--output=" DATA_FILE, recording->folder));
    strlist_add(words, "--");
}

/* Ubuntu's `perf` is a script, which names the package that has the one for this kernel. */
static int refusal(const char *said, struct error *err)
{
    AUTO(strlist) struct strlist lines = {0};
    const char *package = strstr(said, "linux-tools-");
    const char *line = "";

    strlist_split(&lines, said, "\n");
    for (size_t i = lines.count; i-- > 0;)
        line = text_ends(lines.items[i], ":") ? line : lines.items[i];
    if (package)
        return error_set(err, ENOENT, "perf says \"%.200s\" (install `%.*s`)", line,
                         (int)strcspn(package, " \n"), package);
    return error_set(err, EACCES, "perf cannot record here, and says \"%.200s\"%s", line,
                     TEXT_ANY(text_has_like, said, "paranoid", "permi")
                         ? " (it needs `kernel.perf_event_paranoid` at 2 or less, and in a "
                           "container permission to call perf_event_open)"
                         : "");
}

static int perf_check(struct error *err)
{
    AUTO(temporary) struct temporary folder = {0};
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf said = {0};
    AUTO_FREE char *path = NULL;
    const int rc = temporary_make(&folder, err);

    if (rc < 0)
        return rc;
    if (program_find("perf", NULL, &path, NULL) < 0)
        return error_set(err, ENOENT, "perf is not installed (the package `linux-perf` or `perf`)");
    perf_prefix(&(struct recording){.folder = folder.path}, &words);
    strlist_add(&words, path);
    strlist_add(&words, "--version");
    return ask_perf(folder.path, &words, true, &said) == 0 ? 0 : refusal(strbuf_text(&said), err);
}

/* The innermost frame is first. Its text points into the script. */
struct sample {
    struct entry {
        uint64_t address;
        struct frame frame;
    } * entries;
    size_t count;
    bool in_kernel, with_kernel;
};

static void sample_clear(struct sample *sample)
{
    free(sample->entries);
}

/* "11d8 render (/usr/bin/app)". Names and paths may hold parentheses. */
static void read_frame(char *text, struct sample *sample)
{
    const uint64_t address = strtoull(text, &text, 16);
    char *path = strstr(text, " (/") ? strstr(text, " (/") : strstr(text, " ([");
    struct frame frame = {.path = "unknown", .source = ""};

    if (path && text_ends(path, ")")) {
        const bool pseudo = path[2] == '['; /* the vDSO, the kernel, or unknown */

        path[strlen(path) - 1 - pseudo] = '\0';
        *path = '\0';
        frame.path = path + 2 + pseudo;
    }
    if (address >> 63) /* the kernel's, or the end of a stack that could not be unwound */
        return;
    if (TEXT_ANY(text_starts, frame.path, "/tmp/perf-", "//anon"))
        frame.path = "generated code";
    frame.symbol = text_trim(text);
    if (TEXT_ANY(text_equal, frame.symbol, "[unknown]", "??", ""))
        frame.symbol = "0x0";
    *ARRAY_PUSH(sample->entries, sample->count) = (struct entry){address, frame};
}

/* "src/app.c:5"; where there is none, "??:0", ":0" or "app[11d8]". */
static void read_source(char *text, struct frame *frame)
{
    char *colon = strrchr(text, ':');

    frame->line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (frame->line) {
        *colon = '\0';
        frame->source = text;
    }
}

/* After the processor's mode, which is K in the kernel; NULL if no sample starts there. */
static char *event_of(char *text)
{
    text += strspn(text, "KUHGg ");
    return text_starts(text, EVENT ":") ? text : NULL;
}

/* The event, and then its frames on lines that start with a tab, or else one on the same line. */
static bool read_sample(char **rest, struct sample *sample)
{
    if (!*rest || !event_of(*rest))
        return false;
    sample->in_kernel = **rest == 'K';

    char *line = text_trim(event_of(strsep(rest, "\n")));
    /* Where the kernel may not be sampled, perf falls back to 'cpu-clock:u'. */
    sample->with_kernel = !text_starts(line, EVENT ":u");
    if (strchr(line, ' '))
        read_frame(strchr(line, ' '), sample);
    for (size_t before = 0; *rest && !event_of(*rest);) {
        line = strsep(rest, "\n");
        if (text_ends(line, INLINED))
            line[strlen(line) - strlen(INLINED)] = '\0';
        if (*line == '\t') {
            before = sample->count;
            read_frame(line, sample);
        } else if (*line == ' ' && sample->count > before) {
            read_source(text_trim(line), &sample->entries[before].frame);
        }
    }
    return true;
}

/*
 * perf calls a function inlined also where its symbol has another name than its source, and then
 * tells no program. So functions are those of `plain`, and `detailed` adds what has their address.
 */
static void add_sample(const struct sample *plain, const struct sample *detailed, struct costs *out)
{
    const struct cost *stack = NULL;
    size_t left = detailed->count;

    for (size_t i = plain->count; i-- > 0;) {
        const struct entry *entry = &plain->entries[i];
        struct frame frame = entry->frame;

        /* Recursion repeats an address. */
        if (i && plain->entries[i - 1].address == entry->address)
            continue;
        if (!left || detailed->entries[left - 1].address != entry->address)
            stack = costs_add(out, stack, &frame, 0);
        for (; left && detailed->entries[left - 1].address == entry->address; left--) {
            const struct frame *detail = &detailed->entries[left - 1].frame;

            frame.symbol = frame.inlined ? detail->symbol : frame.symbol;
            frame.source = detail->source;
            frame.line = detail->line;
            stack = costs_add(out, stack, &frame, 0);
            frame.inlined = true;
        }
    }
    if (plain->in_kernel)
        costs_add(out, stack, &(struct frame)FRAME_KERNEL, 1);
    else if (stack)
        costs_add(out, stack->caller, &stack->frame, 1);
    out->with_kernel |= plain->with_kernel;
}

int perf_parse_script(char *programs, char *sources, struct costs *out, struct error *err)
{
    for (size_t empty = 0;;) {
        AUTO(sample) struct sample plain = {0};
        AUTO(sample) struct sample detailed = {0};

        if (read_sample(&programs, &plain)) {
            read_sample(&sources, &detailed);
            add_sample(&plain, &detailed, out);
            empty += !plain.count && !plain.in_kernel;
        } else if (programs && *programs) {
            return error_set(err, EPROTO, "`perf script` printed a line of an unknown form: %.200s",
                             strsep(&programs, "\n"));
        } else {
            return (double)empty * EMPTY_ONE_IN > out->total
                       ? error_set(err, ENODATA, "perf's samples name no function")
                       : 0;
        }
    }
}

static int ask_script(const char *folder, const char *options, struct strbuf *out,
                      struct error *err)
{
    AUTO(strlist) struct strlist words = {0};

    /* Reading the kernel's symbols would take most of the time. */
    strlist_split(&words, "perf script --kallsyms=/dev/null", " ");
    strlist_split(&words, options, " ");
    strlist_add_owned(&words, xasprintf("--input=" DATA_FILE, folder));
    if (ask_perf(folder, &words, false, out) != 0)
        return error_set(err, EIO, "`perf script` cannot read what perf recorded; is %s full?",
                         folder);
    return 0;
}

static int perf_read(const char *folder, struct costs *out, struct error *err)
{
    AUTO(strbuf) struct strbuf programs = {0};
    AUTO(strbuf) struct strbuf sources = {0};
    int rc = ask_script(folder, "--fields=misc,event,ip,sym,dso --no-inline", &programs, err);

    if (rc == 0)
        rc = ask_script(folder, "--fields=misc,event,ip,sym,srcline --inline --full-source-path",
                        &sources, err);
    if (rc == 0 && perf_parse_script(programs.data, sources.data, out, err) == 0)
        return 0;
    costs_clear(out);
    strbuf_clear(&programs);
    rc = ask_script(folder, "--fields=misc,event,ip,sym,dso --hide-call-graph", &programs, err);
    return rc < 0 ? rc : perf_parse_script(programs.data, NULL, out, err);
}

const struct profiler profiler_perf = {
    .tool = PROFILE_PERF,
    .name = "perf",
    .check = perf_check,
    .prefix = perf_prefix,
    .read = perf_read,
};
