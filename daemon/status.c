#include "daemon/status.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/machine/fields.h"

const char *const request_lines[] = {[REQUEST_STATUS] = "status\n", [REQUEST_SYNC] = "sync\n"};

enum request request_parse(const char *bytes, size_t length)
{
    bool partial = false;

    for (enum request request = 0; request < ARRAY_LEN(request_lines); request++) {
        const size_t whole = strlen(request_lines[request]);

        if (memcmp(bytes, request_lines[request], length < whole ? length : whole) != 0)
            continue;
        if (length >= whole)
            return request;
        partial = true;
    }
    return partial ? REQUEST_PARTIAL : REQUEST_GARBLED;
}

json_t *reply_parse(const char *bytes, size_t length)
{
    json_t *reply = json_loadb(bytes, length, 0, NULL);

    if (json_integer_value(json_object_get(reply, "schema")) == JSON_SCHEMA &&
        json_is_true(json_object_get(reply, "running")))
        return reply;
    json_decref(reply);
    return NULL;
}

static void put_process(json_t *status, const struct monitor *monitor)
{
    AUTO_FREE char *own = sysroot_text(&sysroot_live, "proc/self/status");
    const int64_t resident_bytes = field_bytes(own, "VmRSS", -1);
    struct cpuset cpus = {0};

    cpuset_get_affinity(&cpus);

    AUTO_FREE char *list = cpuset_format(&cpus);
    json_put_number(status, "pid", getpid());
    json_put(status, "started", json_from_time(monitor->backlog.started_ns));
    json_put_number(status, "uptime", (double)(clock_wall_ns() - monitor->backlog.started_ns));
    json_put_number(status, "cpu_time", (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
    json_put_number(status, "rss", resident_bytes < 0 ? NAN : (double)resident_bytes);
    json_put_text(status, "cpus", list);
}

json_t *status_json(const struct monitor *monitor, const char *socket_path)
{
    const struct monitor_config *config = monitor->config;
    json_t *status = json_document(), *problems = json_array();

    json_put(status, "running", json_true());
    put_process(status, monitor);
    json_put_text(status, "history", config->history);
    json_put_text(status, "socket", socket_path);
    json_put_text(status, "sysroot", config->sysroot);
    json_put_text(status, "prometheus", config->prometheus);
    json_put_number(status, "interval", (double)config->interval_ns);
    json_put(status, "holding_back", json_boolean(monitor->holding_back));
    json_put_number(status, "pending_events", (double)monitor->backlog.events.count);
    json_put_number(status, "pending_samples", (double)monitor->backlog.samples.count);
    json_put_number(status, "dropped", (double)monitor->backlog.dropped);
    for (int task = 0; task < MONITOR_TASK_COUNT; task++)
        if (monitor->failures[task])
            json_array_append_new(problems, json_from_text(monitor->failures[task]));
    json_put(status, "problems", problems);
    json_put(status, "audited", json_from_time(monitor->audited_ns));
    json_put_machine(status, monitor->facts);
    json_put(status, "findings", json_from_findings(&monitor->findings));
    return status;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

/* NaN if it is unknown. */
static double number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);

    return json_is_number(number) ? json_number_value(number) : NAN;
}

static struct label local_time_at(const json_t *object, const char *key)
{
    int64_t time_ns;

    return parse_time(text_at(object, key), &time_ns) ? format_time_local(time_ns)
                                                      : (struct label){"n/a"};
}

static void view_process(struct document *document, const json_t *status)
{
    static const char *const paths[] = {"history", "sysroot", "prometheus"};

    document_field(document, "daemon", TONE_GOOD, "running");
    document_append(document, TONE_PLAIN, " since %s, pid %.0f",
                    local_time_at(status, "started").text, number_at(status, "pid"));
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        if (*text_at(status, paths[i]))
            document_field(document, paths[i], TONE_PLAIN, "%s", text_at(status, paths[i]));
    document_field(document, "cost", TONE_PLAIN, "%s of CPU time so far, and %s of memory",
                   format_value(number_at(status, "cpu_time"), UNIT_NS).text,
                   format_value(number_at(status, "rss"), UNIT_BYTE).text);
}

static void view_backlog(struct document *document, const json_t *status)
{
    const double waiting = number_at(status, "pending_events");
    const json_t *problem;
    size_t index;

    if (json_is_true(json_object_get(status, "holding_back")))
        document_field(document, "state", TONE_PLAIN, "holding back while a benchmark runs");
    if (waiting > 0)
        document_field(document, "not stored", TONE_PLAIN, "%.0f event%s", waiting,
                       text_plural(waiting == 1));
    if (number_at(status, "dropped") > 0)
        document_field(document, "lost", TONE_WARN, "%.0f entries that waited too long",
                       number_at(status, "dropped"));
    json_array_foreach (json_object_get(status, "problems"), index, problem)
        if (json_is_string(problem))
            document_field(document, "problem", TONE_BAD, "%s", json_string_value(problem));
}

static void view_audit(struct document *document, const json_t *status)
{
    AUTO(findings) struct findings findings = {0};
    const json_t *finding;
    size_t index;

    json_array_foreach (json_object_get(status, "findings"), index, finding) {
        const int level =
            text_index(text_at(finding, "status"), finding_status_names, FINDING_STATUS_COUNT);

        if (level >= 0)
            findings_add(&findings, text_at(finding, "id"), (enum finding_status)level,
                         text_at(finding, "summary"), NULL, NULL);
    }

    AUTO_FREE char *totals = findings_tally(&findings);
    document_field(document, "audited", TONE_PLAIN, "%s: %s", local_time_at(status, "audited").text,
                   totals);
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].status >= FINDING_WARN)
            document_finding(document, &findings.items[i], DETAIL_SUMMARY);
}

void status_view(struct document *document, const json_t *status)
{
    if (!json_is_true(json_object_get(status, "running"))) {
        document_line(document, TONE_PLAIN,
                      "no daemon is running for %s; `benchvet daemon start` starts one",
                      text_at(status, "history"));
        return;
    }
    view_process(document, status);
    view_backlog(document, status);
    view_audit(document, status);
}
