/*
 * guest LOOP: runs as root in the aarch64 guest, and counts the program LOOP through the product's
 * own counter code. The guest has no cmocka.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/counters/counters.h"
#include "probes/counters/offer.h"

enum {
    ORDINARY_USER = 1000,
    SAMPLES = 5,
};

#define SHORT_LOOP "1000000"
#define LONG_LOOP "11000000"
#define EXTRA_INSTRUCTIONS 20e6 /* of the long loop over the short one */

static const char *loop_path;
static int failures;

static void expect(bool condition, const char *what)
{
    printf("%s %s\n", condition ? "ok    " : "FAILED", what);
    failures += !condition;
}

static void expect_near(double actual, double expected, double tolerance, const char *what)
{
    AUTO_FREE char *text = xasprintf("%s: %.10g, expected %.10g", what, actual, expected);

    expect(fabs(actual - expected) <= tolerance, text);
}

static struct counters counters_for(const char *list)
{
    AUTO(strlist) struct strlist names = {0};
    struct counters counters = {0};
    struct error err;

    strlist_split(&names, list, ",");
    if (counters_init(&counters, &names, &perf_kernel_live, &err) < 0) {
        expect(false, err.message);
        exit(1);
    }
    return counters;
}

/* Like the launcher, a process that waits while its counters are opened, then starts the loop. */
static void sample(struct counters *counters, struct benchmark *benchmark, uint32_t process,
                   const char *rounds, const char *mode)
{
    int go[2];
    int status;
    char byte;

    if (pipe(go) < 0)
        abort();
    const pid_t parent = fork();
    if (parent == 0) {
        close(go[1]);
        if (read(go[0], &byte, 1) == 0 && fork() == 0) {
            execl(loop_path, loop_path, rounds, mode, (char *)NULL);
            _exit(127);
        }
        _exit(wait(&status) < 0 || status != 0);
    }
    counters_open(counters, parent);
    close(go[0]);
    close(go[1]);
    if (waitpid(parent, &status, 0) < 0 || status != 0)
        abort();
    counters_read(counters, benchmark, process, 0);
}

static struct benchmark *measure(const char *list, const char *rounds, const char *mode)
{
    AUTO(counters) struct counters counters = counters_for(list);
    struct benchmark *benchmark = benchmark_new(list);

    for (uint32_t process = 0; process < SAMPLES; process++)
        sample(&counters, benchmark, process, rounds, mode);
    counters_describe(&counters, benchmark->workload);
    return benchmark;
}

/* The mean; NaN unless every sample was counted. */
static double value_of(const struct benchmark *benchmark, const char *name)
{
    const struct metric *metric = benchmark_find_metric(benchmark, name);
    double sum = 0;

    if (!metric || metric->count != SAMPLES)
        return NAN;
    for (size_t i = 0; i < SAMPLES; i++)
        sum += metric->samples[i].value;
    return sum / SAMPLES;
}

static void expect_loop_length(const char *event, const char *mode, const char *what)
{
    SCOPED(benchmark) shorter = measure(event, SHORT_LOOP, mode);
    SCOPED(benchmark) longer = measure(event, LONG_LOOP, mode);

    expect_near(value_of(longer, event) - value_of(shorter, event), EXTRA_INSTRUCTIONS,
                EXTRA_INSTRUCTIONS / 1000, what);
}

static void counts_a_loop_of_known_length(void)
{
    expect_loop_length("instructions:u", NULL, "a generic event");
    expect_loop_length("INST_RETIRED:u", NULL, "a native event");
    expect_loop_length("r8:u", NULL, "a raw code");
    expect_loop_length("instructions:u", "child", "the loop in a child");
}

static void the_default_gives_what_the_cpu_has(void)
{
    AUTO(counters) struct counters counters = counters_for("default");
    SCOPED(benchmark) benchmark = measure("default", SHORT_LOOP, NULL);
    const char *notice = counters.notice;

    expect_near(value_of(benchmark, METRIC_IPC), 1, 0.01, "QEMU takes a cycle an instruction");
    expect(notice && strstr(notice, "cache-misses") && strstr(notice, "no such event"),
           "an event that the CPU lacks is named");
    expect(isnan(value_of(benchmark, "cache-misses")) &&
               !benchmark_find_metric(benchmark, METRIC_CACHE_MISS_RATIO),
           "and has no samples and no ratio");
    expect(text_equal(facts_text(benchmark->workload, FACT_COUNTERS_SCOPE), "user+kernel"),
           "root counts in the kernel too");
}

static void multiplexed_counts_are_scaled_and_marked(void)
{
    /* Twelve spellings of one event, for six counters. */
    SCOPED(benchmark)
    benchmark = measure("instructions:u,r8:u,r08:u,r008:u,r0008:u,r00008:u,r000008:u,r0000008:u,"
                        "r00000008:u,INST_RETIRED:u,inst_retired:u,INSTRUCTIONS:u",
                        "40000000", NULL);
    const struct metric *metric = benchmark_find_metric(benchmark, "r8:u");

    expect_near(value_of(benchmark, "r8:u"), 80e6, 4e6, "a multiplexed event");
    expect(metric->count > 0 && metric->samples[0].flags & SAMPLE_SCALED && metric->note,
           "it is marked as scaled");
}

static void native_events_are_listed(void)
{
    AUTO(offer) struct offer offer = {0};

    expect(offer_list("inst_retired", false, &offer, NULL) == 0 && offer.count == 1 &&
               text_equal(offer.items[0].pmu, "arm_ac57") && !offer.items[0].obstacle,
           "the search finds a native event");
}

static void a_user_falls_back_to_user_space(void)
{
    SCOPED(benchmark) benchmark = measure("instructions", SHORT_LOOP, NULL);

    expect_loop_length("instructions", NULL, "as a user");
    expect(text_equal(facts_text(benchmark->workload, FACT_COUNTERS_SCOPE), "user"),
           "the fallback is recorded");
}

static void a_refusal_has_reason_and_remedy(void)
{
    AUTO(counters) struct counters counters = counters_for("instructions");
    SCOPED(benchmark) benchmark = measure("instructions", SHORT_LOOP, NULL);
    const char *notice = counters.notice;

    expect(notice && strstr(notice, "paranoid is 3") && strstr(notice, "paranoid=2`"),
           "a refusal has its reason and remedy");
    expect(benchmark_primary(benchmark)->count == 0, "and no made-up count");
}

static void as_user(const char *paranoia, void (*test)(void))
{
    FILE *knob = fopen("/proc/sys/kernel/perf_event_paranoid", "w");
    int status;

    if (!knob || fputs(paranoia, knob) < 0 || fclose(knob) != 0)
        abort();
    if (fork() == 0) {
        /* Changing the user makes a process undumpable, which would bar counting it. */
        if (setgid(ORDINARY_USER) < 0 || setuid(ORDINARY_USER) < 0 || prctl(PR_SET_DUMPABLE, 1) < 0)
            abort();
        test();
        _exit(failures > 0);
    }
    failures += wait(&status) < 0 || status != 0;
}

/* It changes a kernel setting, so it must never run anywhere else. */
static bool is_in_the_lab(void)
{
    AUTO(strbuf) struct strbuf boot = {0};

    return file_read("/proc/cmdline", BUFSIZ, &boot, NULL) == 0 &&
           strstr(strbuf_text(&boot), "benchvet.lab=counters");
}

int main(int argc, char **argv)
{
    if (argc != 2 || !is_in_the_lab()) {
        fputs("this runs only in the lab's guest: use `make test-lab`\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    loop_path = argv[1];
    counts_a_loop_of_known_length();
    the_default_gives_what_the_cpu_has();
    multiplexed_counts_are_scaled_and_marked();
    native_events_are_listed();
    as_user("2", a_user_falls_back_to_user_space);
    as_user("3", a_refusal_has_reason_and_remedy);
    return failures > 0;
}
