#include "auditor/experiment/process/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "auditor/experiment/process/interrupt.h"
#include "core/base/files.h"

enum {
    CHUNK_BYTES = 1 << 16,
    SAMPLED_BYTES = 16 << 20,
    PATIENCE_MS = 500, /* with a reader that has stalled, once we are told to end */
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

int relay_open(struct relay *relay, int echo)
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

bool relay_pass(struct relay *relay)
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

void relay_keep(struct relay *relay, const char *bytes, size_t length)
{
    if (relay->copy >= 0 && !relay->copy_errno)
        relay->copy_errno = -fd_write_all(relay->copy, bytes, length);
}

/* The real terminal has told the job already, but before the command could see the new size. */
void relay_follow_size(const struct relay *relay)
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
