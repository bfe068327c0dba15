#include "auditor/experiment/process/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "auditor/experiment/process/interrupt.h"
#include "core/base/files.h"
#include "core/base/mask.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/secrets.h"

enum {
    OWNED_MAX = 12,
    CHUNK_BYTES = 1 << 16,
    SAMPLED_BYTES = 16 << 20,
    PATIENCE_MS = 500,  /* with a reader that has stalled, once we are told to end */
    DRAIN_CHUNKS = 512, /* more than any pipe holds, yet an end to a stray that keeps writing */
    TAIL_BYTES = 800,   /* what an error has room for */
    TAIL_LINES = 6,
    ERRORS_KEPT_BYTES = 1 << 20,
};

/* Carries what a command writes on to a screen or file, and into a copy. Each may be -1. */
struct relay {
    int source, echo, copy;       /* the relay closes none */
    struct output_sample *sample; /* may be NULL */
    bool through_terminal;
    int echo_errno; /* why the echo ended; 0 if only its reader left, as in `| head` */
    int copy_errno; /* why the copy is not whole */
};

#define RELAY_IDLE ((struct relay){.source = -1, .echo = -1, .copy = -1})

struct streams {
    int command[LAUNCH_STREAMS];
    struct relay relays[STREAMS_RELAYS];
    int errors; /* the file that stderr ends up in, or -1 */
    int owned[OWNED_MAX];
    size_t owned_count;
};

/* Returns whether that changed anything. */
static bool copy_size(int from, int to)
{
    struct winsize wanted, current;

    return ioctl(from, TIOCGWINSZ, &wanted) == 0 && ioctl(to, TIOCGWINSZ, &current) == 0 &&
           memcmp(&wanted, &current, sizeof wanted) != 0 && ioctl(to, TIOCSWINSZ, &wanted) == 0;
}

/* Passes bytes unchanged, as the real terminal will translate them. Returns 0 or -1. */
static int open_terminal_like(int real, int ends[static 2])
{
    struct termios modes;
    char name[64];
    AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

    if (master < 0 || unlockpt(master) < 0 || ptsname_r(master, name, sizeof name) != 0 ||
        (ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
        return -1;
    if (tcgetattr(real, &modes) == 0) {
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(ends[1], TCSANOW, &modes);
    }
    copy_size(real, master);
    ends[0] = descriptor_take(&master);
    return 0;
}

/* Opens `source`, as a terminal if `echo` is one. Returns the command's end, or -1. */
static int relay_open(struct relay *relay, int echo)
{
    int ends[2];

    relay->through_terminal = isatty(echo) && open_terminal_like(echo, ends) == 0;
    if (!relay->through_terminal && pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    relay->source = ends[0];
    relay->echo = echo;
    fcntl(relay->source, F_SETFL, O_NONBLOCK);
    return ends[1];
}

/* Waits in poll and not in write: `fd` may be non-blocking, and an interrupt must get through. */
static int echo_all(int fd, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const int ready = poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, PATIENCE_MS);
        const ssize_t wrote = ready > 0 ? write(fd, bytes + done, length - done) : 0;

        if (ready == 0 && interrupt_signal())
            return -EPIPE;
        if (wrote < 0 && errno != EINTR && errno != EAGAIN)
            return -errno;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return 0;
}

/* Adds to the copy alone. */
static void relay_keep(struct relay *relay, const char *bytes, size_t length)
{
    if (relay->copy >= 0 && !relay->copy_errno)
        relay->copy_errno = -fd_write_all(relay->copy, bytes, length);
}

/* Carries one chunk, without waiting for it. Returns whether anything came. */
static bool relay_pass(struct relay *relay)
{
    char chunk[CHUNK_BYTES];
    const ssize_t length = relay->source < 0 ? 0 : read(relay->source, chunk, sizeof chunk);

    if (length <= 0)
        return false;
    const int rc = relay->echo < 0 ? 0 : echo_all(relay->echo, chunk, (size_t)length);
    if (rc < 0) {
        relay->echo = -1;
        relay->echo_errno = rc == -EPIPE ? 0 : -rc;
    }
    relay_keep(relay, chunk, (size_t)length);
    if (relay->sample) {
        const size_t room = SAMPLED_BYTES - relay->sample->start.length;

        strbuf_add_bytes(&relay->sample->start, chunk,
                         room < (size_t)length ? room : (size_t)length);
        relay->sample->bytes += (uint64_t)length;
    }
    return true;
}

/* The real terminal has told the job of its new size already, but before the command's had it. */
static void relay_follow_size(const struct relay *relay)
{
    if (relay->through_terminal && copy_size(relay->echo, relay->source) &&
        tcgetpgrp(relay->echo) == getpgrp())
        kill(0, SIGWINCH);
}

void output_sample_clear(struct output_sample *sample)
{
    strbuf_clear(&sample->start);
    free(sample->complaint);
}

static int own(struct streams *streams, int fd)
{
    if (fd >= 0)
        streams->owned[streams->owned_count++] = fd;
    return fd;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

static int open_temporary(const char *folder)
{
    AUTO_FREE char *path = xasprintf("%s/benchvet-output-XXXXXX", folder);
    const int fd = mkostemp(path, O_CLOEXEC | O_APPEND);

    if (fd >= 0)
        unlink(path);
    return fd;
}

/* Returns the command's end, or -1. */
static int open_relay(struct streams *streams, struct relay *relay, int echo, bool copy)
{
    if (copy && (relay->copy = own(streams, open_temporary(temporary_folder()))) < 0)
        return -1;
    const int end = own(streams, relay_open(relay, echo));
    own(streams, relay->source);
    return end;
}

static bool same_terminal(int a, int b)
{
    struct stat first, second;

    return isatty(a) && fstat(a, &first) == 0 && fstat(b, &second) == 0 &&
           first.st_rdev == second.st_rdev;
}

/* On one terminal both outputs share a relay, which keeps their order. */
static void route_captured(struct streams *streams, int destination, bool shown)
{
    const bool shared = shown && same_terminal(destination, STDERR_FILENO);
    struct relay *relays = streams->relays;

    streams->command[1] = open_relay(streams, &relays[0], destination, true);
    streams->command[2] = shared
                              ? streams->command[1]
                              : open_relay(streams, &relays[1], shown ? STDERR_FILENO : -1, true);
    streams->errors = relays[shared ? 0 : 1].copy;
}

/* stderr goes to a file and not a pipe, so that writing to it wakes nobody. */
static void route_direct(struct streams *streams, const struct streams_request *request,
                         int destination, bool shown)
{
    streams->command[1] = text_equal(request->output, "pipe")
                              ? open_relay(streams, &streams->relays[0], -1, false)
                              : destination;
    if (!shown && request->lasting)
        streams->errors = own(streams, open_temporary(temporary_folder()));
    if (!shown && streams->errors < 0)
        streams->errors = own(streams, memfd_create("stderr", MFD_CLOEXEC));
    streams->command[2] = shown ? STDERR_FILENO : streams->errors;
    if (request->merged)
        streams->command[1] = streams->command[2];
}

static int open_named(struct streams *streams, const char *name, int inherited, int flags)
{
    const bool null = !name || text_equal(name, "null") || (flags && text_equal(name, "pipe"));

    if (text_equal(name, "inherit"))
        return inherited;
    return own(streams, open(null ? "/dev/null" : name, flags | O_CLOEXEC | O_NOCTTY, 0666));
}

/* Two writers would mix their output, so the second gets a file that costs as much to write. */
static int open_output(struct streams *streams, const struct streams_request *request)
{
    const char *name = request->output;
    struct stat file;

    if (!name || !request->taken || TEXT_ANY(text_equal, name, "null", "pipe", "inherit") ||
        !file_is_same(name, request->taken) || stat(name, &file) < 0 || !S_ISREG(file.st_mode))
        return open_named(streams, name, request->shown_fd, O_WRONLY | O_CREAT | O_TRUNC);

    AUTO_FREE char *real = path_resolved(name);
    AUTO_FREE char *folder = path_folder(real);
    return own(streams, open_temporary(folder));
}

int streams_open(const struct streams_request *request, struct streams **out, struct error *err)
{
    const bool shown = text_equal(request->output, "inherit");
    SCOPED(streams) streams = xmalloc(sizeof *streams);

    *streams = (struct streams){.relays = {RELAY_IDLE, RELAY_IDLE}, .errors = -1};
    streams->relays[0].sample = request->sample;
    streams->command[0] = open_named(streams, request->input, STDIN_FILENO, O_RDONLY);
    if (streams->command[0] < 0)
        return error_errno(err, "cannot read the --input %s", request->input);
    const int destination = open_output(streams, request);
    if (destination < 0)
        return error_errno(err, "cannot write the --output %s", request->output);

    if (request->capture)
        route_captured(streams, destination, shown);
    else
        route_direct(streams, request, destination, shown);
    if (streams->command[1] < 0 || streams->command[2] < 0)
        return error_errno(err,
                           "cannot keep the command's output in %s (TMPDIR chooses the folder)",
                           temporary_folder());
    *out = TAKE(streams);
    return 0;
}

void streams_free(struct streams *streams)
{
    for (size_t i = 0; streams && i < streams->owned_count; i++)
        close(streams->owned[i]);
    free(streams);
}

void streams_for_command(const struct streams *streams, int out[static LAUNCH_STREAMS])
{
    memcpy(out, streams->command, sizeof streams->command);
}

void streams_watch(const struct streams *streams, struct pollfd out[static STREAMS_RELAYS])
{
    for (size_t i = 0; i < STREAMS_RELAYS; i++)
        out[i] = (struct pollfd){.fd = streams->relays[i].source, .events = POLLIN};
}

void streams_pump(struct streams *streams)
{
    const bool captured = streams_captured(streams) >= 0;
    struct stat errors;

    for (size_t i = 0; i < STREAMS_RELAYS; i++) {
        relay_follow_size(&streams->relays[i]);
        relay_pass(&streams->relays[i]);
    }
    if (!captured && streams->errors >= 0 && fstat(streams->errors, &errors) == 0 &&
        errors.st_blocks > ERRORS_KEPT_BYTES / 512)
        fallocate(streams->errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  errors.st_size - TAIL_BYTES);
}

int streams_finish(struct streams *streams, struct error *err)
{
    struct relay *relays = streams->relays;
    char chunk[CHUNK_BYTES];
    ssize_t length;

    for (size_t i = 0; i < STREAMS_RELAYS; i++)
        for (int left = DRAIN_CHUNKS; left && relay_pass(&relays[i]);)
            left--;
    for (off_t at = 0;
         relays[1].copy >= 0 && (length = pread(relays[1].copy, chunk, sizeof chunk, at)) > 0;
         at += length) {
        relay_keep(&relays[0], "\n", at == 0);
        relay_keep(&relays[0], chunk, (size_t)length);
    }
    if (relays[0].sample)
        relays[0].sample->complaint = streams_tail(streams, 1);
    const int code = relays[0].copy_errno ? relays[0].copy_errno : relays[1].copy_errno;
    if (code)
        return error_set(
            err, code,
            "cannot keep the command's output in %s: %s; set TMPDIR to a folder with room",
            temporary_folder(), strerror(code));
    return 0;
}

bool streams_request_is_quiet(const struct streams_request *request)
{
    return !request->input && !request->output && !request->capture && !request->lasting;
}

bool streams_untouched(const struct streams *streams)
{
    return lseek(streams->errors, 0, SEEK_END) == 0;
}

int streams_lost(const struct streams *streams)
{
    return streams->relays[0].echo_errno;
}

int streams_captured(const struct streams *streams)
{
    return streams->relays[0].copy;
}

char *streams_error_tail(const struct streams *streams)
{
    return streams_tail(streams, TAIL_LINES);
}

char *streams_tail(const struct streams *streams, int most_lines)
{
    char tail[TAIL_BYTES + 1] = "";
    struct stat status = {0};

    if (streams->errors >= 0 && fstat(streams->errors, &status) == 0) {
        const off_t from = status.st_size > TAIL_BYTES ? status.st_size - TAIL_BYTES : 0;

        for (ssize_t at = pread(streams->errors, tail, TAIL_BYTES, from); at-- > 0;)
            if (!tail[at] || tail[at] == '\r') /* a line that is redrawn counts as a new one */
                tail[at] = tail[at] && tail[at + 1] != '\n' ? '\n' : ' ';
    }

    /* The cut may have left the end of a secret that is too short to be known. */
    AUTO_FREE char *masked = secrets_mask_output(tail);
    const size_t unsure = status.st_size > TAIL_BYTES ? strcspn(masked, "{") : 0;
    const char *text = text_trim(masked + (unsure < SECRET_BYTES_MIN ? unsure : SECRET_BYTES_MIN));
    const char *start = text + strlen(text);
    for (int lines = 1; start > text && (start[-1] != '\n' || lines++ < most_lines);)
        start--;
    return xstrdup(start);
}
