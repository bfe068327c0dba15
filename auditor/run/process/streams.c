#include "auditor/run/process/streams.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "core/files.h"
#include "core/text.h"

enum {
    OWNED_MAX = 12,
    CHUNK_BYTES = 1 << 16,
    DRAIN_CHUNKS = 512, /* more than any pipe holds, yet an end to a stray that keeps writing */
    TAIL_BYTES = 1024,
    TAIL_LINES = 6,
    ERRORS_KEPT_BYTES = 1 << 20,
};

/* Carries what the command writes on to a screen or file, and into a copy. Each may be -1. */
struct relay {
    int source, echo, copy;
};

struct streams {
    int command[LAUNCH_STREAMS];
    struct relay relays[STREAMS_RELAYS];
    int errors; /* the file that stderr ends up in, or -1 */
    int copy_errno;
    int owned[OWNED_MAX];
    size_t owned_count;
};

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

static int open_temporary(void)
{
    AUTO_FREE char *path = xasprintf("%s/benchvet-output-XXXXXX", temporary_folder());
    const int fd = mkostemp(path, O_CLOEXEC | O_APPEND);

    if (fd >= 0)
        unlink(path);
    return fd;
}

/* Passes bytes unchanged, as the real terminal will translate them. Returns 0 or -1. */
static int open_terminal_like(int real, int ends[static 2])
{
    struct termios modes;
    struct winsize size;
    char name[64];
    AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

    if (master < 0 || unlockpt(master) < 0 || ptsname_r(master, name, sizeof name) != 0 ||
        (ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
        return -1;
    if (tcgetattr(real, &modes) == 0) {
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(ends[1], TCSANOW, &modes);
    }
    if (ioctl(real, TIOCGWINSZ, &size) == 0)
        ioctl(master, TIOCSWINSZ, &size);
    ends[0] = descriptor_take(&master);
    return 0;
}

/* Returns the command's end, or -1. */
static int open_relay(struct streams *streams, struct relay *relay, int echo, bool copy)
{
    int ends[2];

    if (copy && (relay->copy = own(streams, open_temporary())) < 0)
        return -1;
    if (!(isatty(echo) && open_terminal_like(echo, ends) == 0) && pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    relay->source = own(streams, ends[0]);
    relay->echo = echo;
    fcntl(relay->source, F_SETFL, O_NONBLOCK);
    return own(streams, ends[1]);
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
        streams->errors = own(streams, open_temporary());
    if (!shown && streams->errors < 0)
        streams->errors = own(streams, memfd_create("stderr", MFD_CLOEXEC));
    streams->command[2] = shown ? STDERR_FILENO : streams->errors;
}

static int open_named(struct streams *streams, const char *name, int inherited, int flags)
{
    const bool null = !name || text_equal(name, "null") || (flags && text_equal(name, "pipe"));

    if (text_equal(name, "inherit"))
        return inherited;
    return own(streams, open(null ? "/dev/null" : name, flags | O_CLOEXEC | O_NOCTTY, 0666));
}

int streams_open(const struct streams_request *request, struct streams **out, struct error *err)
{
    const bool shown = text_equal(request->output, "inherit");
    SCOPED(streams) streams = xmalloc(sizeof *streams);

    *streams = (struct streams){.relays = {{-1, -1, -1}, {-1, -1, -1}}, .errors = -1};
    streams->command[0] = open_named(streams, request->input, STDIN_FILENO, O_RDONLY);
    if (streams->command[0] < 0)
        return error_errno(err, "cannot read the --input %s", request->input);
    const int destination =
        open_named(streams, request->output, request->shown_fd, O_WRONLY | O_CREAT | O_TRUNC);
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

static void keep(struct streams *streams, int copy, const char *bytes, size_t length)
{
    if (copy >= 0 && !streams->copy_errno)
        streams->copy_errno = -fd_write_all(copy, bytes, length);
}

/* A reader that has gone, as in `| head`, ends the echo only. Returns whether anything came. */
static bool relay_chunk(struct streams *streams, struct relay *relay)
{
    char chunk[CHUNK_BYTES];
    const ssize_t length = relay->source < 0 ? 0 : read(relay->source, chunk, sizeof chunk);

    if (length <= 0)
        return false;
    if (relay->echo >= 0 && fd_write_all(relay->echo, chunk, (size_t)length) < 0)
        relay->echo = -1;
    keep(streams, relay->copy, chunk, (size_t)length);
    return true;
}

void streams_pump(struct streams *streams)
{
    const bool captured = streams_captured(streams) >= 0;
    struct stat errors;

    for (size_t i = 0; i < STREAMS_RELAYS; i++)
        relay_chunk(streams, &streams->relays[i]);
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
        for (int left = DRAIN_CHUNKS; left && relay_chunk(streams, &relays[i]);)
            left--;
    for (off_t at = 0;
         relays[1].copy >= 0 && (length = pread(relays[1].copy, chunk, sizeof chunk, at)) > 0;
         at += length) {
        keep(streams, relays[0].copy, "\n", at == 0);
        keep(streams, relays[0].copy, chunk, (size_t)length);
    }
    if (streams->copy_errno)
        return error_set(
            err, streams->copy_errno,
            "cannot keep the command's output in %s: %s; set TMPDIR to a folder with room",
            temporary_folder(), strerror(streams->copy_errno));
    return 0;
}

int streams_captured(const struct streams *streams)
{
    return streams->relays[0].copy;
}

char *streams_error_tail(const struct streams *streams)
{
    char tail[TAIL_BYTES + 1] = "";
    struct stat status;

    if (streams->errors >= 0 && fstat(streams->errors, &status) == 0) {
        const off_t from = status.st_size > TAIL_BYTES ? status.st_size - TAIL_BYTES : 0;

        for (ssize_t at = pread(streams->errors, tail, TAIL_BYTES, from); at-- > 0;)
            tail[at] = tail[at] ? tail[at] : ' ';
    }
    const char *text = text_trim(tail), *start = text + strlen(text);
    for (int lines = 1; start > text && (start[-1] != '\n' || lines++ < TAIL_LINES);)
        start--;
    return xstrdup(start);
}
