#include <sys/socket.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "daemon/backlog.h"
#include "daemon/instance.h"
#include "daemon/status.h"
#include "reports/export/prometheus.h"
#include "tests/unit/support/unit.h"

TEST(a_request_is_partial_until_its_newline)
{
    for (enum request request = REQUEST_STATUS; request <= REQUEST_SYNC; request++) {
        const char *line = request_lines[request];

        for (size_t length = 0; length < strlen(line); length++)
            assert_int_equal(request_parse(line, length), REQUEST_PARTIAL);
        assert_int_equal(request_parse(line, strlen(line)), request);
    }
    assert_int_equal(request_parse("stop\n", 5), REQUEST_GARBLED);
}

TEST(more_bytes_never_change_a_decided_request)
{
    static const char *const pieces[] = {"s", "ta", "tus", "y", "nc", "\n", "\xff", "status"};
    struct random random = {1};

    for (int trial = 0; trial < 5000; trial++) {
        AUTO(strbuf) struct strbuf bytes = {0};
        enum request decided = REQUEST_PARTIAL;

        while (bytes.length < REQUEST_SIZE) {
            strbuf_add(&bytes, pieces[random_below(&random, ARRAY_LEN(pieces))]);

            const enum request now = request_parse(bytes.data, bytes.length);
            assert_true(decided == REQUEST_PARTIAL || now == decided);
            decided = now;
        }
        assert_int_not_equal(decided, REQUEST_PARTIAL);
    }
}

TEST(a_reply_of_the_wrong_shape_is_refused_or_shown_harmlessly)
{
    const char *const refused[] = {"", "[]", "{\"schema\":2,\"running\":true}", "{\"schema\":1"};
    const char odd[] = "{\"schema\":1,\"running\":true,\"pid\":\"x\",\"problems\":[1],"
                       "\"findings\":[7,{\"status\":\"fail\"},{\"status\":\"new\"}]}";
    SCOPED(document) document = document_new();
    json_t *reply = reply_parse(odd, strlen(odd));

    for (size_t i = 0; i < ARRAY_LEN(refused); i++)
        assert_null(reply_parse(refused[i], strlen(refused[i])));
    status_view(document, reply);
    json_decref(reply);
    assert_int_equal(document->blocks[document->count - 1].kind, BLOCK_FINDING);
    assert_contains(document->blocks[1].spans->text, "n/a of memory");
}

static bool trusts_a_pair_made_by(uid_t user)
{
    int ends[2];

    assert_int_equal(seteuid(user), 0);
    const int rc = socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    assert_int_equal(seteuid(getuid()), 0);
    assert_int_equal(rc, 0);

    const bool trusted = socket_trusts(ends[0]);
    close(ends[0]);
    close(ends[1]);
    return trusted;
}

TEST(another_users_end_of_a_socket_is_not_trusted)
{
    const uid_t nobody = 65534;

    assert_true(trusts_a_pair_made_by(getuid()));
    if (getuid() != 0) {
        print_message("only root can make a socket as another user\n");
        skip();
    }
    assert_false(trusts_a_pair_made_by(nobody));
}

TEST(only_settings_of_the_machine_make_events)
{
    SCOPED(facts) facts = facts_new();

    facts_set_text(facts, FACT_CPU_TURBO, "off");
    facts_set_text(facts, FACT_PROCESS_AFFINITY, "0-3");
    facts_set_real(facts, FACT_SYSTEM_LOAD, 1);

    AUTO(backlog) struct backlog backlog = backlog_begin("host", NULL, facts, 1);
    facts_mark(facts, FACT_CPU_TURBO, FACT_ABSENT, "the driver is being switched");
    facts_set_text(facts, FACT_PROCESS_AFFINITY, "0");
    facts_set_real(facts, FACT_SYSTEM_LOAD, 2);
    backlog_add_audit(&backlog, facts, 2);
    assert_int_equal(backlog.events.count, 1);

    facts_set_text(facts, FACT_CPU_TURBO, "on");
    backlog_add_audit(&backlog, facts, 3);
    assert_int_equal(backlog.events.count, 2);
    assert_string_equal(backlog.events.items[1].before, "off");
}

TEST(a_full_backlog_loses_its_oldest_entries_and_counts_them)
{
    SCOPED(facts) facts = facts_new();
    AUTO(backlog) struct backlog backlog = backlog_begin("host", NULL, facts, 0);

    for (int time = 1; time < BACKLOG_EVENTS_MAX + 3; time++)
        backlog_add_stop(&backlog, time);
    for (int time = 0; time < BACKLOG_SAMPLES_MAX + 4; time++)
        backlog_add_reading(&backlog, &(struct live_reading){.time_ns = time});
    assert_int_equal(backlog.events.count, BACKLOG_EVENTS_MAX);
    assert_int_equal(backlog.events.items[0].time_ns, 3);
    assert_int_equal(backlog.samples.items[0].time_ns, 4);
    assert_int_equal(backlog.dropped, 7);
}

TEST(prometheus_labels_are_escaped_and_no_series_repeats)
{
    SCOPED(facts) facts = facts_new();
    AUTO(findings) struct findings findings = {0};

    facts_set_text(facts, FACT_CPU_MODEL, "a\"b\\c\nd\xff\033\r");
    findings_add(&findings, "x.y", FINDING_WARN, "", NULL, NULL);
    findings_add(&findings, "x.y", FINDING_WARN, "", NULL, NULL);

    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = scratch_path(scratch, "audit.prom");
    AUTO(strbuf) struct strbuf written = {0};
    assert_int_equal(prometheus_write(path, facts, &findings, INT64_C(7500000000), NULL), 0);
    assert_int_equal(file_read(path, 1 << 20, &written, NULL), 0);

    const char *text = strbuf_text(&written);
    assert_contains(text, "cpu=\"a\\\"b\\\\c\\nd\xef\xbf\xbd\\\\x1b\\\\x0d\",kernel=\"unknown\"");
    assert_contains(text, "benchvet_findings{status=\"warn\"} 2\n");
    assert_contains(text, "gauge\nbenchvet_rule_status{rule=\"x.y\",status=\"warn\"} 1\n# HELP");
    assert_contains(text, "benchvet_audit_timestamp_seconds 7\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_is_partial_until_its_newline),
        cmocka_unit_test(more_bytes_never_change_a_decided_request),
        cmocka_unit_test(a_reply_of_the_wrong_shape_is_refused_or_shown_harmlessly),
        cmocka_unit_test(another_users_end_of_a_socket_is_not_trusted),
        cmocka_unit_test(only_settings_of_the_machine_make_events),
        cmocka_unit_test(a_full_backlog_loses_its_oldest_entries_and_counts_them),
        cmocka_unit_test(prometheus_labels_are_escaped_and_no_series_repeats),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
