#include <unistd.h>

#include "auditor/experiment/lock.h"
#include "auditor/rules/policy.h"
#include "cli/output.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "daemon/client.h"
#include "daemon/daemon.h"
#include "daemon/status.h"

#define DAY_NS (NS_PER_S * 3600 * 24)
#define INTERVAL_MIN_NS (10 * NS_PER_MS)
#define INTERVAL_MAX_NS (3600 * NS_PER_S)

struct daemon_options {
    int64_t interval_ns, keep_ns;
    const char *prometheus, *sysroot;
    struct audit_options audit;
};

#define FIELD(name) offsetof(struct daemon_options, name)

static const struct option_row rows[] = {
    {.name = "interval",
     .value = "TIME",
     .parse = option_duration,
     .offset = FIELD(interval_ns),
     .help = "look at the main settings this often (default 2s); a sample is taken every 15 "
             "intervals, and a whole audit every 30"},
    {.name = "keep",
     .value = "TIME",
     .parse = option_duration,
     .offset = FIELD(keep_ns),
     .help = "keep samples this long (default 14d)"},
    {.name = "prometheus",
     .value = "FILE",
     .parse = option_text,
     .offset = FIELD(prometheus),
     .help = "write each audit to FILE, for node_exporter's textfile collector"},
    {.name = "cpus",
     .value = "LIST",
     .parse = option_cpus,
     .offset = FIELD(audit.cpus),
     .help = "the CPUs that benchmarks use: audit for them, and keep off them"},
    {.name = "ignore",
     .value = "RULE",
     .parse = option_words,
     .offset = FIELD(audit.ignored),
     .help = "leave out this rule's findings; repeatable"},
    {.name = "config",
     .value = "FILE",
     .parse = option_text,
     .offset = FIELD(audit.config),
     .help = "take rule levels and CPUs from FILE instead of the nearest " POLICY_FILE_NAME},
    {.name = "sysroot",
     .value = "DIR",
     .parse = option_text,
     .offset = FIELD(sysroot),
     .help = "watch the sys/ and proc/ under DIR instead of this machine's"},
    {0},
};

/* The daemon leaves the working directory. NULL stays NULL. */
static char *absolute(const char *path)
{
    AUTO_FREE char *here = getcwd(NULL, 0);

    return path_from(here, path);
}

static void log_line(const char *line)
{
    message("%s", line);
}

static int check_options(const struct daemon_options *options, struct error *err)
{
    if (options->interval_ns < INTERVAL_MIN_NS || options->interval_ns > INTERVAL_MAX_NS)
        return error_set(err, EINVAL, "--interval takes 10ms to 1h");
    if (options->keep_ns <= 0)
        return error_set(err, EINVAL, "--keep takes a time above 0, such as 7d");
    if (text_equal(options->prometheus, "-"))
        return error_set(err, EINVAL, "the daemon's --prometheus takes a file, not '-'");
    return 0;
}

static int launch(const char *history, const struct daemon_options *options, bool background,
                  struct error *err)
{
    AUTO(policy) struct policy policy = {0};
    AUTO_FREE char *sysroot = absolute(options->sysroot);
    AUTO_FREE char *prometheus = absolute(options->prometheus);
    const struct monitor_config config = {.history = history,
                                          .sysroot = sysroot,
                                          .prometheus = prometheus,
                                          .policy = &policy,
                                          .interval_ns = options->interval_ns,
                                          .keep_ns = options->keep_ns,
                                          .log = log_line};
    pid_t pid;
    int rc = check_options(options, err);

    if (rc < 0 || (rc = audit_options_policy(&options->audit, &policy, err)) < 0)
        return rc;
    if (!background)
        return daemon_run(&config, err);
    if ((rc = daemon_start(&config, &pid, err)) == 0)
        message("the daemon started (pid %d); `benchvet events` lists what it sees", pid);
    return rc;
}

static int start(const char *history, const struct daemon_options *options, struct error *err)
{
    const int rc = daemon_is_running(history) ? -EEXIST : launch(history, options, true, err);

    if (rc != -EEXIST || !daemon_is_running(history))
        return rc;
    message("the daemon is already running; to change its options, `benchvet daemon stop` first");
    return 0;
}

static int stop(const char *history, struct error *err)
{
    struct lock_holder holder;
    pid_t pid;
    /* What waits for any other reason than a benchmark is held up by the history itself. */
    const size_t stuck = lock_peek(&holder) && !holder.shared ? 0 : daemon_sync(history);
    const int rc = daemon_stop(history, &pid, err);

    if (rc == 0 && stuck)
        message("%zu event%s may be lost: the daemon could not write to %s", stuck,
                text_plural(stuck), history);
    if (rc == 0 && pid)
        message("the daemon stopped (pid %d)", pid);
    else if (rc == 0)
        message("no daemon is running for %s", history);
    return rc;
}

static int report(const struct invocation *call, const char *history, struct error *err)
{
    json_auto_t *status = NULL;
    const int rc = daemon_status(history, &status, err);

    if (rc < 0)
        return rc;
    json_object_update(call->reply, status);
    status_view(call->document, status);
    return json_is_true(json_object_get(status, "running")) ? EXIT_DONE : EXIT_NO_VERDICT;
}

static int daemon_main(const struct invocation *call, const void *options, struct error *err)
{
    enum {
        START,
        STOP,
        RUN,
        STATUS
    };
    static const char *const actions[] = {"start", "stop", "run", "status"};
    const char *word = call->operands.words.count ? call->operands.words.items[0] : "status";
    const int action = text_index(word, actions, ARRAY_LEN(actions));
    AUTO_FREE char *history = absolute(call->db);

    if (action < 0)
        return error_set(err, EINVAL, "daemon takes start, stop, status or run, not '%s'", word);
    if (action == STATUS)
        return report(call, history, err);

    const int rc = action == START  ? start(history, options, err)
                   : action == STOP ? stop(history, err)
                                    : launch(history, options, false, err);
    const int reported = rc == 0 && call->json ? report(call, history, err) : rc;
    return reported < 0 ? reported : EXIT_DONE;
}

const struct verb verb_daemon = {
    .name = "daemon",
    .summary = "watch this machine, and keep a timeline",
    .usages = {"start [OPTION]...", "run [OPTION]...", "status", "stop"},
    .description =
        "The daemon audits the machine continuously. It stores each change of a setting, and "
        "samples of load, clock, temperature and pressure, in the history, where `events`, `show` "
        "and `compare` find them. It needs no root, and everything else works without it.\n\n"
        "While a benchmark holds the lock, it reads only a few small files and writes nothing. A "
        "setting that changes and is put back before the run ends is still recorded.\n\n"
        "`start` goes to the background; `run` stays in the foreground and logs to stderr, for "
        "systemd. There is one daemon a history. `status` exits with 3 if none is running.",
    .examples = {{"benchvet daemon start", "watch in the background"},
                 {"benchvet daemon status", "is it running, and what is wrong with the machine"},
                 {"benchvet daemon run --prometheus /var/lib/node_exporter/benchvet.prom",
                  "publish each audit through node_exporter"}},
    .groups = {{.title = "Options of start and run", .rows = rows}},
    .options_size = sizeof(struct daemon_options),
    .defaults = &(const struct daemon_options){.interval_ns = 2 * NS_PER_S, .keep_ns = 14 * DAY_NS},
    .prints_json = true,
    .uses_history = true,
    .operands_max = 1,
    .main = daemon_main,
};
