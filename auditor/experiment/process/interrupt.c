#include "auditor/experiment/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

#define PATIENCE_NS (500 * NS_PER_MS)
/* Not SIGALRM, with which the lock times its waits. */
#define DEADLINE_SIGNAL SIGVTALRM

static const int ending[] = {SIGINT, SIGTERM, SIGHUP, DEADLINE_SIGNAL};
static volatile sig_atomic_t first_signal;
static volatile sig_atomic_t resumed, spared;
static int pending[2] = {-1, -1};

static void note_end(int signal, siginfo_t *info, void *context)
{
    const unsigned char forward = signal == DEADLINE_SIGNAL                        ? SIGTERM
                                  : signal == SIGINT && info->si_code == SI_KERNEL ? 0
                                                                                   : signal;
    const int saved_errno = errno;

    (void)context;
    if (!first_signal)
        first_signal = signal;
    if (!(spared && signal == DEADLINE_SIGNAL) && write(pending[1], &forward, 1) < 0)
        errno = saved_errno;
}

static void note_other(int signal)
{
    if (signal == SIGCONT)
        resumed = 1;
}

static void handle(const int *signals, size_t count, const struct sigaction *action)
{
    struct sigaction before;

    for (size_t i = 0; i < count; i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], action, NULL);
}

void interrupt_end_waits(bool on)
{
    if (pending[0] >= 0)
        handle(ending, ARRAY_LEN(ending),
               &(struct sigaction){.sa_sigaction = note_end,
                                   .sa_flags = SA_SIGINFO | (on ? 0 : SA_RESTART)});
}

void interrupt_catch(void)
{
    /*
     * PIPE and XFSZ are handled and not ignored, because commands would inherit the ignoring.
     * WINCH only has to end a poll.
     */
    static const int others[] = {SIGPIPE, SIGXFSZ, SIGWINCH, SIGCONT};

    if (pending[0] >= 0 || pipe2(pending, O_CLOEXEC | O_NONBLOCK) < 0)
        return;
    interrupt_end_waits(false);
    handle(others, ARRAY_LEN(others),
           &(struct sigaction){.sa_handler = note_other, .sa_flags = SA_RESTART});
}

int interrupt_after(int64_t duration_ns, struct error *err)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = DEADLINE_SIGNAL};
    const struct itimerspec once = {.it_value = {duration_ns / NS_PER_S, duration_ns % NS_PER_S}};
    timer_t timer;

    interrupt_catch();
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) < 0 ||
        timer_settime(timer, 0, &once, NULL) < 0)
        return error_errno(err, "cannot set a timer");
    return 0;
}

bool interrupt_is_deadline(void)
{
    return first_signal == DEADLINE_SIGNAL;
}

void interrupt_spare(bool on)
{
    spared = on;
}

int interrupt_signal(void)
{
    return first_signal;
}

bool interrupt_is_overdue(void)
{
    static int64_t noticed_ns;

    if (first_signal && !noticed_ns)
        noticed_ns = clock_monotonic_ns();
    return first_signal && clock_monotonic_ns() - noticed_ns > PATIENCE_NS;
}

int interrupt_fd(void)
{
    return pending[0];
}

bool interrupt_take(int *out_forward)
{
    unsigned char forward;

    if (read(pending[0], &forward, 1) != 1)
        return false;
    *out_forward = forward;
    return true;
}

void interrupt_drain(void)
{
    int forward;

    while (interrupt_take(&forward))
        continue;
}

bool interrupt_take_resumption(void)
{
    const bool came = resumed;

    resumed = 0;
    return came;
}
