#include <sys/ioctl.h>

#include "auditor/analysis/history/select.h"
#include "auditor/experiment/setup/preflight.h"
#include "auditor/rules/audit.h"
#include "auditor/rules/policy.h"
#include "auditor/rules/rule.h"
#include "cli/output.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "probes/program/program.h"
#include "reports/documents/machine/audit_view.h"
#include "reports/export/prometheus.h"

enum {
    NO_WAIT = -1
};

struct check_options {
    struct audit_options audit;
    const char *sysroot;
    bool measure;
    int64_t wait_ns;
    const char *against;
    bool all;
    const char *prometheus;
};

#define FIELD(name) .offset = offsetof(struct check_options, name)

static const struct option_row what_rows[] = {
    {.name = "sysroot",
     .value = "DIR",
     .help = "audit a snapshot, or a copy of /sys and /proc, instead of this machine",
     .parse = option_text,
     FIELD(sysroot)},
    {.name = "measure",
     .help = "also measure the noise and the cost of calls, for about a second",
     .parse = option_switch,
     FIELD(measure)},
    {.name = "wait",
     .value = "TIME",
     .help = "first wait, up to TIME, until the machine is quiet",
     .parse = option_duration,
     FIELD(wait_ns)},
    {.name = "against",
     .value = "RUN",
     .help = "list what differs from the conditions of a stored run",
     .parse = option_text,
     FIELD(against)},
    {0},
};

static const struct option_row output_rows[] = {
    {.name = "all",
     .letter = 'a',
     .help = "also list the rules that pass, and every fact",
     .parse = option_switch,
     FIELD(all)},
    {.name = "prometheus",
     .value = "FILE",
     .help = "also write the findings for node_exporter's textfile collector",
     .parse = option_text,
     FIELD(prometheus)},
    {0},
};

struct check {
    struct policy policy;
    struct facts *facts;
    struct findings findings;
    struct run *against; /* NULL without --against */
    struct fact_diff environment, workload;
};

static void check_clear(struct check *check)
{
    policy_clear(&check->policy);
    facts_free(check->facts);
    findings_clear(&check->findings);
    run_free(check->against);
    fact_diff_clear(&check->environment);
    fact_diff_clear(&check->workload);
}

static int load_run(const struct invocation *call, const char *selector, struct run **out,
                    struct error *err)
{
    SCOPED(history) history = NULL;
    int rc = select_open(call->db, HISTORY_READ, &history, err);

    return rc < 0 ? rc : select_run(history, call->project, selector, out, err);
}

/* Whatever can be refused is refused before any waiting or measuring. */
static int prepare(const struct invocation *call, const struct check_options *options,
                   struct check *check, struct error *err)
{
    const struct strlist *program = &call->operands.program;
    AUTO_FREE char *path = NULL;

    if (options->sysroot && (options->measure || options->wait_ns != NO_WAIT))
        return error_set(err, EINVAL, "--%s needs the live machine; leave out --sysroot",
                         options->measure ? "measure" : "wait");

    int rc = audit_options_policy(&options->audit, &check->policy, err);
    if (check->policy.fail_on == FAIL_ON_UNSET)
        check->policy.fail_on = FAIL_ON_FAIL;
    if (rc == 0 && program->count)
        rc = program_find(program->items[0], NULL, &path, err);
    if (rc == 0 && options->against)
        rc = load_run(call, options->against, &check->against, err);
    if (rc == 0 && options->prometheus)
        rc = file_check_writable(options->prometheus, err);
    return rc;
}

static void tell_waiting(const char *reason)
{
    message("waiting for the machine to be quiet: %s", reason);
}

static int observe_machine(const struct check_options *options, struct check *check,
                           struct error *err)
{
    const struct machine_request request = {.cpus = check->policy.cpus};
    int rc = audit_machine(options->sysroot, &request, check->facts, &check->findings, err);

    if (rc == -EINVAL && !cpuset_count(&options->audit.cpus) && check->policy.path)
        error_prefix(err, "cpus in %s", check->policy.path);
    if (rc == 0 && options->wait_ns != NO_WAIT) {
        findings_clear(&check->findings);
        preflight_wait(&check->policy, options->wait_ns, tell_waiting, check->facts,
                       &check->findings);
        rc = audit_machine(options->sysroot, &request, check->facts, &check->findings, err);
    }
    if (rc == 0 && options->measure)
        preflight_measure(&request.cpus, check->facts, &check->findings);
    return rc;
}

static void observe_program(const struct strlist *program, struct check *check)
{
    SCOPED(facts) workload = facts_new();

    program_observe(program, NULL, NULL, workload);
    rules_apply(rules_program, workload, NULL, &check->findings);
    facts_extend(check->facts, workload);
    /* Of several benchmarks, none is known to be this program; RUN:BENCHMARK picks one. */
    if (check->against && check->against->benchmark_count == 1)
        fact_diff_add(&check->workload, check->against->benchmarks[0]->workload, workload, NULL);
}

static void print_json(const struct check *check)
{
    json_t *result = json_document();

    json_put_machine(result, check->facts);
    json_put(result, "findings", json_from_findings(&check->findings));
    if (check->against) {
        json_put_text(result, "against", check->against->id);
        json_put(result, "comparable",
                 check->environment.shared ? json_boolean(!check->environment.count) : json_null());
        json_put(result, "environment_diff", json_from_fact_diff(&check->environment));
        json_put(result, "workload_diff", json_from_fact_diff(&check->workload));
    }
    output_json(result);
}

static struct document *view(const struct check *check, enum audit_detail detail)
{
    struct document *document = document_new();

    audit_view(document, check->facts, &check->findings, &check->policy, detail);
    if (check->against)
        audit_view_changes(document, check->against->id, &check->environment, &check->workload);
    audit_view_verdict(document, &check->findings);
    audit_view_measured(document, check->facts);
    return document;
}

/* With a row to spare for the prompt. Anything fits a pipe or a file. */
static bool fits_screen(const struct invocation *call, const struct document *document)
{
    const struct text_style style = output_style(call, stdout);
    AUTO(strbuf) struct strbuf text = {0};
    struct winsize screen;
    size_t lines = 0;

    if (ioctl(fileno(stdout), TIOCGWINSZ, &screen) < 0 || !screen.ws_row)
        return true;
    render_text(document, &style, &text);
    for (size_t i = 0; i < text.length; i++)
        lines += text.data[i] == '\n';
    return lines < screen.ws_row;
}

/* The worst comes first, and so must not scroll out of sight. */
static void print_text(const struct invocation *call, const struct check *check, bool all)
{
    for (enum audit_detail detail = all ? AUDIT_FULL : AUDIT_NORMAL;; detail++) {
        SCOPED(document) document = view(check, detail);

        if (all || detail == AUDIT_FOLDED || fits_screen(call, document)) {
            output_document(call, stdout, document);
            return;
        }
    }
}

static int check_main(const struct invocation *call, const void *data, struct error *err)
{
    const struct check_options *options = data;
    AUTO(check) struct check check = {.facts = facts_new()};
    int rc = prepare(call, options, &check, err);

    if (rc == 0)
        rc = observe_machine(options, &check, err);
    if (rc < 0)
        return rc;
    if (check.against)
        fact_diff_add(&check.environment, check.against->facts, check.facts, NULL);
    if (call->operands.program.count)
        observe_program(&call->operands.program, &check);
    policy_apply(&check.policy, &check.findings);
    findings_sort(&check.findings);
    if (call->json)
        print_json(&check);
    else
        print_text(call, &check, options->all);
    if (options->prometheus)
        rc = prometheus_write(options->prometheus, check.facts, &check.findings, clock_wall_ns(),
                              err);
    return rc < 0 ? rc : policy_fails(&check.policy, &check.findings) ? EXIT_NEGATIVE : EXIT_DONE;
}

const struct verb verb_check = {
    .name = "check",
    .summary = "audit this machine before a benchmark",
    .usages = {"[OPTION]...", "[OPTION]... -- PROGRAM [ARG]..."},
    .description =
        "Reads what makes benchmarks noisy (governor, turbo, isolation, mitigations, heat, memory, "
        "other work) and lists the findings from the worst down, each with its fix. It needs no "
        "root, changes nothing and, without --measure or --wait, never sleeps.\n\n"
        "fail: results are certainly spoilt. warn: they probably suffer. info: a choice, neither "
        "right nor wrong. unknown: it could not be read. The exit status is 1 if a finding reaches "
        "--fail-on, by default fail.\n\n"
        "With a PROGRAM, it also names that program's allocator and looks for a debug build, "
        "without running it.",
    .examples = {{"benchvet check", "audit this machine"},
                 {"benchvet check --cpus 3 --measure", "audit CPU 3, and measure how quiet it is"},
                 {"benchvet check --fail-on warn --ignore cpu.turbo", "refuse a noisy CI host"},
                 {"benchvet check --against last", "see what has changed since the last run"},
                 {"benchvet check -- ./server", "name a program's allocator"}},
    .groups = {{"What to audit", what_rows, 0},
               {"Policy", audit_option_rows, offsetof(struct check_options, audit)},
               {"Output", output_rows, 0}},
    .options_size = sizeof(struct check_options),
    .defaults = &(const struct check_options){.wait_ns = NO_WAIT},
    .prints_json = true,
    .uses_history = true,
    .takes_program = true,
    .main = check_main,
};
