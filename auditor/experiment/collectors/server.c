/* --server: started for each execution on a launcher of its own, which ends its whole tree. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/experiment/conditions/conditions.h"
#include "auditor/experiment/execute.h"
#include "auditor/experiment/process/interrupt.h"
#include "core/base/text.h"
#include "probes/server/server.h"

#define START_TIMEOUT_NS (30 * NS_PER_S)
/* The tables are not read in one instant, and sockets close after their process has ended. */
#define SETTLE_NS NS_PER_S

enum {
    POLL_MS = 10,
    PORT_MAX = 65535,
};

enum listener {
    LISTENER_NONE,
    LISTENER_OURS,
    LISTENER_FOREIGN, /* at least one of them */
};

struct server {
    unsigned port;
    struct launcher *launcher;
    bool on_watched_cpus; /* so that its time would otherwise count as noise */
    bool running;
    int64_t cpu_before_ns;
};

static const char *option_of_the_client(const struct spec *spec)
{
    return collector_counters.wanted(spec)       ? "--counters"
           : collector_allocations.wanted(spec)  ? "--count-allocations"
           : spec->profile                       ? "--profile"
           : collector_instructions.wanted(spec) ? "--count-instructions"
                                                 : NULL;
}

int server_check_options(const struct spec *spec, struct error *err)
{
    if (!spec->plan.servers.count && (spec->port || cpuset_count(&spec->server_cpus)))
        return error_set(err, EINVAL, "%s needs --server", spec->port ? "--port" : "--server-cpus");
    if (!spec->plan.servers.count)
        return 0;
    if (spec->port < 1 || spec->port > PORT_MAX)
        return error_set(err, EINVAL,
                         "--server needs --port, the one from 1 to %d that it listens on",
                         PORT_MAX);
    if (spec->sampling.order == ORDER_CHOICE_TOGETHER)
        return error_set(err, EINVAL,
                         "under --order together the servers would need one port at once; leave "
                         "out --order");
    if (option_of_the_client(spec))
        return error_set(err, EINVAL,
                         "%s would measure the load generator and not the --server; leave it out",
                         option_of_the_client(spec));
    return 0;
}

static bool wanted(const struct spec *spec)
{
    return spec->plan.servers.count > 0;
}

static int open_server(void *state, struct experiment *experiment, struct error *err)
{
    struct server *server = state;

    server->port = (unsigned)experiment->spec->port;
    if (cpuset_count(&experiment->spec->server_cpus) &&
        pairs_get(&experiment->plan.commands[0].conditions, "cpus"))
        return error_set(err, EINVAL,
                         "--vary cpus and --server-cpus both place the server; leave one out");
    return 0;
}

static void close_server(void *state)
{
    launcher_free(((struct server *)state)->launcher);
}

static void declare(void *state, struct benchmark *benchmark)
{
    (void)state;
    benchmark_metric(benchmark, METRIC_SERVER_MAX_RSS, UNIT_BYTE, false);
    benchmark_metric(benchmark, METRIC_SERVER_CPU, UNIT_NS, false);
}

/* The commands get a new launcher: the one so far has taken on the conditions of --vary. */
static int begin(void *state, struct experiment *experiment, struct error *err)
{
    struct server *server = state;
    const struct cpuset *given = &experiment->spec->server_cpus;
    const bool aslr_off = experiment->spec->aslr == ASLR_CHOICE_OFF;
    struct cpuset all = experiment->policy.cpus;

    if (!cpuset_count(&all))
        cpuset_get_affinity(&all);

    const struct cpuset others = cpuset_minus(&all, given);
    int rc = launcher_start(cpuset_count(given) ? given : &all, aslr_off, &server->launcher, err);
    if (rc < 0) {
        error_prefix(err, "--server-cpus");
        return rc;
    }
    server->on_watched_cpus = !cpuset_count(given) || !cpuset_equal(&others, &all);
    if (!cpuset_count(&others))
        experiment_notice(experiment, "--server-cpus leaves no CPU over, so the load generator "
                                      "shares the server's");
    launcher_free(TAKE(experiment->launcher));
    return launcher_start(cpuset_count(&others) ? &others : &all, aslr_off, &experiment->launcher,
                          err);
}

static enum listener find_listener(const struct server *server)
{
    AUTO(port) struct port port = {0};

    if (port_observe(server->port, &port, NULL) < 0 || !port.listeners.count)
        return LISTENER_NONE;
    return tree_holds(launcher_pid(server->launcher), &port.listeners) ? LISTENER_OURS
                                                                       : LISTENER_FOREIGN;
}

/* How it had ended by itself, or else `otherwise`; with the end of its output on further lines. */
static char *stop(struct server *server, struct experiment *experiment, const char *when,
                  const char *otherwise)
{
    struct launched launched;
    struct error problem;

    server->running = false;
    if (launcher_finish(server->launcher, &launched, &problem) < 0)
        return xasprintf("its server was lost: %s", problem.message);
    if (server->on_watched_cpus)
        experiment->command_cpu_ns += process_cpu_ns(&launched.result);

    AUTO_FREE char *end = process_failure(&launched.result, launched.streams, NULL);
    AUTO_FREE char *tail = streams_error_tail(launched.streams);
    const char *separator = *tail ? "\n" : "";
    if (launched.result.aborted)
        return xasprintf("its server %s%s%s", otherwise, separator, tail);
    if (!end)
        return xasprintf("its server exited %s%s%s%s", when,
                         launched.result.strays ? "; it must stay in the foreground" : "",
                         separator, tail);
    return xasprintf("its server %.*s %s%s%s", (int)strcspn(end, "\n"), end, when, separator, tail);
}

/* A load generator fails when its server does, and the server's account is the one that helps. */
static void fail(struct server *server, struct experiment *experiment, struct command *command,
                 const char *when, const char *otherwise)
{
    AUTO_FREE char *failure = stop(server, experiment, when, otherwise);

    if (interrupt_signal())
        return;
    command->benchmark->failed = 0;
    command->benchmark->timed_out = false;
    execute_fail(experiment, command, failure);
}

static struct label foreign_words(const struct server *server)
{
    return label_printf("lost port %u to a process that it did not start", server->port);
}

/* Gives the last thing seen, once that is our server, or there is no hope of it. */
static enum listener await_listener(const struct server *server, int64_t timeout_ns)
{
    const int64_t start_ns = clock_monotonic_ns();

    for (int64_t free_at_ns = start_ns;;) {
        const enum listener listener = find_listener(server);
        const int64_t now_ns = clock_monotonic_ns();

        free_at_ns = listener == LISTENER_NONE ? now_ns : free_at_ns;
        if (listener == LISTENER_OURS || now_ns - start_ns >= timeout_ns ||
            now_ns - free_at_ns >= SETTLE_NS || interrupt_signal() ||
            launcher_has_ended(server->launcher, POLL_MS))
            return listener;
    }
}

/* Fails the variant unless its server still has the port. */
static bool check_alive(struct server *server, struct experiment *experiment,
                        struct command *command, const char *when)
{
    const enum listener listener = await_listener(server, SETTLE_NS);

    if (listener == LISTENER_OURS && !launcher_has_ended(server->launcher, 0))
        return true;
    fail(server, experiment, command, when,
         listener == LISTENER_FOREIGN ? foreign_words(server).text
                                      : label_printf("stopped listening %s", when).text);
    return false;
}

static int await_free_port(const struct server *server, struct port *out, struct error *err)
{
    const int64_t end_ns = clock_monotonic_ns() + SETTLE_NS;
    int rc;

    while ((rc = port_observe(server->port, out, err)) == 0 && out->listeners.count) {
        if (clock_monotonic_ns() >= end_ns)
            return error_set(err, EADDRINUSE,
                             "port %u is in use by another program; end that, or choose another "
                             "--port",
                             server->port);
        port_clear(out);
        clock_sleep_ns(POLL_MS * NS_PER_MS);
    }
    return rc;
}

static void warm(struct server *server, struct experiment *experiment, struct command *command)
{
    for (int64_t left = experiment->spec->sampling.warmups; left > 0; left--) {
        AUTO_FREE char *how = NULL;
        const enum step step =
            execute_untimed(experiment, command, NULL, &command->variables, &how);

        if (step == STEP_STOP || !check_alive(server, experiment, command, "during the warmup"))
            return;
        if (step == STEP_FAILED) {
            AUTO_FREE char *failure = xasprintf("its warmup %s", how);

            execute_fail(experiment, command, failure);
            return;
        }
    }
}

static int enter(void *state, struct experiment *experiment, struct command *command,
                 struct error *err)
{
    struct server *server = state;
    const int64_t given_ns = experiment->spec->sampling.timeout_ns;
    const int64_t timeout_ns = given_ns > 0 ? given_ns : START_TIMEOUT_NS;
    const struct launch launch = {.path = command->server->path,
                                  .directory = command->variant->directory,
                                  .arguments = &command->server->arguments,
                                  .environment = &command->server->environment,
                                  .streams = {.merged = true, .lasting = true},
                                  .watch = command->watch,
                                  .conditions = conditions_of_launch(&command->conditions)};
    AUTO(port) struct port port = {0};
    int rc = await_free_port(server, &port, err);

    if (rc < 0 || (rc = launcher_begin(server->launcher, &launch, err)) < 0)
        return rc;
    server->running = true;

    const enum listener listener = await_listener(server, timeout_ns);
    if (listener == LISTENER_OURS) {
        warm(server, experiment, command);
        return 0;
    }

    AUTO_FREE char *when = xasprintf(
        "before it listened on port %u%s", server->port,
        port.lingering ? " (closed connections still hold that port, so it needs SO_REUSEADDR)"
                       : "");
    AUTO_FREE char *late =
        xasprintf("did not listen on port %u within %s; --timeout sets that limit", server->port,
                  format_duration(timeout_ns).text);
    fail(server, experiment, command, when,
         listener == LISTENER_FOREIGN ? foreign_words(server).text : late);
    return 0;
}

static void leave(void *state, struct experiment *experiment)
{
    struct server *server = state;

    if (server->running)
        free(stop(server, experiment, "", ""));
}

static void prepare(void *state, struct experiment *experiment, struct command *command,
                    bool together)
{
    struct server *server = state;

    (void)experiment, (void)command, (void)together;
    server->cpu_before_ns = tree_cpu_ns(launcher_pid(server->launcher));
}

static bool took_part(const struct benchmark *benchmark, const struct ended *ended)
{
    return benchmark->variant == ended->command->variant && benchmark->execution_count &&
           benchmark->executions[benchmark->execution_count - 1].sequence ==
               ended->execution.sequence;
}

static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    struct server *server = state;
    const int top = launcher_pid(server->launcher);
    const int64_t cpu_ns = tree_cpu_ns(top);
    const int64_t peak_bytes = tree_peak_bytes(top);
    const bool alive = check_alive(server, experiment, ended->command, "under the load");

    (void)err;
    for (size_t i = 0; i < experiment->run->benchmark_count; i++) {
        struct benchmark *benchmark = experiment->run->benchmarks[i];
        const uint32_t process = (uint32_t)benchmark->execution_count - 1;
        const uint32_t round = ended->execution.round;

        if (!took_part(benchmark, ended))
            continue;
        if (!alive) {
            benchmark_flag_rounds(benchmark, round, round + 1, SAMPLE_FAILED);
            continue;
        }
        declare(state, benchmark);
        metric_add(benchmark_find_metric(benchmark, METRIC_SERVER_MAX_RSS), (double)peak_bytes,
                   process, ended->flags & SAMPLE_FAILED);

        struct metric *cpu = benchmark_find_metric(benchmark, METRIC_SERVER_CPU);
        if (cpu_ns < 0 || server->cpu_before_ns < 0)
            text_set(
                &cpu->note,
                "not measurable: the server ignores SIGCHLD, so the time of its workers is lost");
        else /* the time of a worker that ended meanwhile is rounded down to a tick */
            metric_add(cpu, fmax((double)(cpu_ns - server->cpu_before_ns), 0), process,
                       ended->flags & SAMPLE_FAILED);
    }
    return 0;
}

const struct collector collector_server = {.wanted = wanted,
                                           .state_size = sizeof(struct server),
                                           .open = open_server,
                                           .close = close_server,
                                           .declare = declare,
                                           .begin = begin,
                                           .enter = enter,
                                           .leave = leave,
                                           .prepare = prepare,
                                           .collect = collect};
