#include "auditor/run/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "core/memory.h"

static volatile sig_atomic_t first_signal;
static int pending[2] = {-1, -1};

static void note(int signal, siginfo_t *info, void *context)
{
    const unsigned char forward = signal == SIGINT && info->si_code == SI_KERNEL ? 0 : signal;
    const int saved_errno = errno;

    (void)context;
    if (signal == SIGPIPE)
        return;
    if (!first_signal)
        first_signal = signal;
    if (write(pending[1], &forward, 1) < 0)
        errno = saved_errno;
}

void interrupt_catch(void)
{
    /* PIPE is handled and not ignored, because commands would inherit the ignoring. */
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction handle = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;

    if (pending[0] >= 0 || pipe2(pending, O_CLOEXEC | O_NONBLOCK) < 0)
        return;
    for (size_t i = 0; i < ARRAY_LEN(signals); i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &handle, NULL);
}

int interrupt_signal(void)
{
    return first_signal;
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
