#include "auditor/experiment/launcher/helper/execute.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/experiment/launcher/helper/proc.h"
#include "core/base/clock.h"

#define ANY_CHILD (-1)
#define TICK_US 10000
#define COMMAND_GRACE_NS (2 * NS_PER_S)
#define STOP_GRACE_MS 2000
#define LOOK_NS (STOP_GRACE_MS * NS_PER_MS)
#define LOOK_MAX_NS (60 * NS_PER_S)
#define IDLE_LOOKS_MAX 6
#define WORKING_TICKS 10 /* between two looks: 5% of a CPU, more than it takes to poll */
#define STRAY_GRACE_NS (100 * NS_PER_MS)

struct looks {
    struct activity last;
    int idle; /* how many in a row found a descendant stopped, and the others idle */
    int64_t next_ns;
};

static volatile sig_atomic_t abort_value;
static volatile sig_atomic_t giving_up;

/* The timer repeats, so that a signal which comes just before the wait still interrupts it. */
static void set_timer(int64_t delay_ns)
{
    const int64_t delay_us = (delay_ns + NS_PER_US - 1) / NS_PER_US;
    const struct itimerval timer = {{0, TICK_US}, {delay_us / 1000000, delay_us % 1000000}};

    setitimer(ITIMER_REAL, &timer, NULL);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    const int saved_errno = errno;

    (void)context;
    if (signal == LAUNCHER_ABORT_SIGNAL && info->si_code == SI_QUEUE)
        abort_value = info->si_value.sival_int;
    if (signal == GIVE_UP_SIGNAL)
        giving_up = 1;
    if (signal == LAUNCHER_ABORT_SIGNAL || signal == GIVE_UP_SIGNAL)
        set_timer(TICK_US * NS_PER_US);
    errno = saved_errno;
}

/*
 * The terminal's signals are benchvet's to act on. Handling them, unlike ignoring or blocking
 * them, is undone by exec, so the child has nothing to reset inside the timed span.
 */
void execute_prepare(void)
{
    static const int own[] = {LAUNCHER_ABORT_SIGNAL, GIVE_UP_SIGNAL, SIGALRM};
    static const int outside[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    const struct sigaction handle = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    struct sigaction before;
    sigset_t none;

    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        sigaction(own[i], &handle, NULL);
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        if (sigaction(outside[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(outside[i], &handle, NULL);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, GIVE_UP_SIGNAL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Reaps `which`, or with ANY_CHILD all that have ended. Returns whether more of them are left. */
static bool reap(pid_t which, pid_t command, struct launch_result *result)
{
    struct rusage usage;
    int status;
    pid_t pid;

    while ((pid = wait4(which, &status, WNOHANG, &usage)) > 0) {
        if (pid == command) {
            result->wait_status = status;
            result->usage = usage;
        } else {
            result->orphan_cpu_ns += clock_cpu_ns(&usage);
        }
    }
    return pid == 0;
}

/* Gives up on what KILL does not end either: another user's process, or one stuck in a driver. */
static void end_tree(int signal, int64_t grace_ns, pid_t command, struct launch_result *result)
{
    const int64_t kill_at_ns = clock_monotonic_ns() + grace_ns;
    char name[16];

    proc_signal_descendants(signal, name);
    while (reap(ANY_CHILD, command, result) &&
           clock_monotonic_ns() < kill_at_ns + COMMAND_GRACE_NS) {
        if (clock_monotonic_ns() >= kill_at_ns)
            proc_signal_descendants(SIGKILL, name);
        clock_sleep_ns(NS_PER_MS);
    }
}

/* Not inlined, so that the caller's variables are safe from the child that borrows the stack. */
__attribute__((noinline)) static pid_t spawn(const char *path, char *const *arguments,
                                             char *const *variables, volatile int32_t *exec_errno)
{
    /* posix_spawn would reset every signal in the child, inside the timed span. */
    // NOLINTBEGIN(clang-analyzer-unix.Vfork)
    pid_t child = vfork();

    if (child == 0) {
        execve(path, arguments, variables);
        *exec_errno = errno;
        _exit(127);
    }
    // NOLINTEND(clang-analyzer-unix.Vfork)
    if (child < 0)
        *exec_errno = errno;
    return child;
}

/*
 * Another process may be about to continue it. Ctrl-Z stops the launcher along with it, so the
 * grace is counted in naps and not by the clock.
 */
static bool stays_stopped(pid_t child)
{
    for (int naps = 0; naps < STOP_GRACE_MS; naps++) {
        siginfo_t info = {0};

        if (waitid(P_PID, (id_t)child, &info, WSTOPPED | WNOHANG | WNOWAIT) < 0 || !info.si_pid)
            return false;
        clock_sleep_ns(NS_PER_MS);
    }
    return true;
}

/* Wakes the launcher for its next look, or at the timeout if that comes first. */
static void set_wakeup(const struct launch_request *request, int64_t elapsed_ns, int64_t look_ns)
{
    const bool times_out = request->timeout_ns && request->timeout_ns < look_ns;

    set_timer((times_out ? request->timeout_ns : look_ns) - elapsed_ns + NS_PER_MS);
}

/*
 * Only its parent is told that a process has stopped, so the launcher looks, ever more rarely while
 * none has. It may be meant to stay stopped while others work, or until one wakes to continue it.
 */
static bool is_stuck(struct looks *looks, int64_t elapsed_ns)
{
    const struct activity before = looks->last, now = looks->last = proc_read_activity();
    const bool idle = !now.works && now.ticks - before.ticks < WORKING_TICKS;

    looks->idle = before.stopped && now.stopped && idle ? looks->idle + 1 : 0;
    looks->next_ns = elapsed_ns + (now.stopped ? LOOK_NS : MIN(elapsed_ns, LOOK_MAX_NS));
    return looks->idle >= (before.may_wake || now.may_wake ? IDLE_LOOKS_MAX : 1);
}

/*
 * Leaves the child a zombie, so that its scheduler figures can still be read. An orphan is reaped
 * at once, as init would: the command may be waiting for it to be gone.
 */
static void await(const struct launch_request *request, pid_t child, int64_t start_ns,
                  struct launch_result *result)
{
    struct looks looks = {.next_ns = LOOK_NS};
    siginfo_t info;

    for (;;) {
        result->aborted = giving_up || (uint32_t)abort_value >> LAUNCH_SIGNAL_BITS ==
                                           (request->serial & LAUNCH_SERIAL_MASK);
        if (result->aborted)
            return;
        if (waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WNOWAIT) < 0) {
            if (errno != EINTR)
                return;
        } else if (info.si_pid == child) {
            result->stopped = info.si_code == CLD_STOPPED && stays_stopped(child);
            if (result->stopped || info.si_code != CLD_STOPPED)
                return;
        } else if (info.si_code == CLD_STOPPED || info.si_code == CLD_TRAPPED) {
            waitid(P_PID, (id_t)info.si_pid, &info, WSTOPPED | WNOHANG);
        } else {
            reap(info.si_pid, child, result);
        }

        const int64_t elapsed_ns = clock_monotonic_ns() - start_ns;
        result->timed_out = request->timeout_ns && elapsed_ns >= request->timeout_ns;
        if (result->timed_out)
            return;
        if (elapsed_ns < looks.next_ns)
            continue;
        result->stopped = is_stuck(&looks, elapsed_ns);
        if (result->stopped)
            return;
        set_wakeup(request, elapsed_ns, looks.next_ns);
    }
}

struct launch_result execute(const struct launch_request *request, const char *path,
                             char *const *arguments, char *const *variables)
{
    struct launch_result result = {.runqueue_wait_ns = -1, .main_cpu_ns = -1, .migrations = -1};

    if (giving_up)
        return (struct launch_result){.aborted = true};
    set_wakeup(request, 0, LOOK_NS);

    const int64_t start_ns = clock_monotonic_ns();
    const pid_t child = spawn(path, arguments, variables, &result.exec_errno);
    const int64_t queued_ns = request->times_wakeup ? proc_queued_ns(getpid(), &(int64_t){0}) : 0;
    if (child > 0)
        await(request, child, start_ns, &result);
    result.wall_ns = clock_monotonic_ns() - start_ns;
    if (request->times_wakeup)
        result.wakeup_ns = proc_queued_ns(getpid(), &(int64_t){0}) - queued_ns;

    set_timer(0);
    if (result.stopped) {
        end_tree(SIGKILL, 0, child, &result);
        return result;
    }
    if (result.aborted || result.timed_out) {
        const int forwarded = abort_value & ((1 << LAUNCH_SIGNAL_BITS) - 1);

        end_tree(result.timed_out || giving_up ? SIGTERM : forwarded, COMMAND_GRACE_NS, child,
                 &result);
        return result;
    }
    proc_read_scheduling(child, &result);
    if (reap(ANY_CHILD, child, &result)) {
        result.strays = proc_signal_descendants(0, result.stray_name);
        if (!request->keep_strays)
            end_tree(SIGTERM, STRAY_GRACE_NS, child, &result);
    }
    return result;
}

int64_t execute_tend_strays(int socket)
{
    struct launch_result reaped = {0};
    sigset_t child_ended, usual;

    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, &usual);
    sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    while (reap(ANY_CHILD, 0, &reaped) &&
           ppoll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, NULL, &usual) < 0 &&
           errno == EINTR)
        continue;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return reaped.orphan_cpu_ns;
}
