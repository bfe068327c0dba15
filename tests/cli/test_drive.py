"""`wrap --drive`, on a stand-in for Google Benchmark whose figures do not depend on speed."""
import json
import re
import subprocess

import pytest

from conftest import needs
from documents import metric

# Benchmarks are NAME=COST words in the file `costs`. Some names make it behave as they say.
HARNESS = r"""
#include <pthread.h>
#include <regex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *spin(void *unused) {
    for (struct timespec t = {0}; t.tv_nsec < 10000000;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return unused;
}

int main(int count, char **words) {
    const char *filter = ".", *path = "/dev/stdout", *comma = "";
    char name[80];
    double cost, seconds = 0;
    regex_t wanted;
    pthread_t thread;
    cpu_set_t cpus;
    for (int i = 1; i < count; i++) {
        if (strstr(words[i], "--benchmark_filter=")) filter = strchr(words[i], '=') + 1;
        if (strstr(words[i], "--benchmark_out=")) path = strchr(words[i], '=') + 1;
        sscanf(words[i], "--benchmark_min_time=%lf", &seconds);
    }
    FILE *costs = fopen("costs", "r"), *out = fopen(path, "w");
    FILE *log = getenv("LOG") ? fopen(getenv("LOG"), "a") : stderr;
    regcomp(&wanted, filter, REG_EXTENDED);
    sched_getaffinity(0, sizeof cpus, &cpus);
    fprintf(out, "{\"benchmarks\": [");
    while (fscanf(costs, " %79[^=]=%lf", name, &cost) == 2) {
        if (regexec(&wanted, name, 0, NULL, 0)) continue;
        fprintf(log, "%s ", name);
        if (strstr(name, "loads")) fclose(fopen("data", "r"));
        if (strstr(name, "sleeps")) usleep(30000);
        if (strstr(name, "spawns") && !pthread_create(&thread, NULL, spin, NULL))
            pthread_join(thread, NULL);
        if (strstr(name, "clashes") && CPU_COUNT(&cpus) == 1) return 1;
        if (strstr(name, "flushes") && seconds < 0.3) cost = 100;
        spin(NULL);
        cost *= 1 + getpid() % 5 / 2000.0;
        fprintf(out, "%s{\"name\": \"%s\", \"real_time\": %f, \"cpu_time\": %f}", comma, name,
                cost, cost);
        comma = ",";
    }
    fprintf(out, "]}\n");
    fprintf(log, "\n");
    return 0;
}
"""
DRIVE = ("--drive", "gbench")
RACE = ("--revisions", "HEAD~1,HEAD", "--gate", "--threshold", 3, *DRIVE)
two_cpus = pytest.mark.skipif(int(subprocess.check_output(["nproc"])) < 2,
                              reason="only one CPU may be used")


@pytest.fixture
def harness(benchvet):
    benchvet.compile("bench", HARNESS, "-D_GNU_SOURCE", "-pthread")
    return "{here}/../bench"


def race(project, harness, before, after, *words, status=0):
    """A stall of the machine widens an interval from rounds together, so losses there are large."""
    project.commit({"costs": before})
    project.commit({"costs": after})
    document = project.json("wrap", *RACE, *words, harness, status=status)
    return document, {one["benchmark"]: one for one in document["comparisons"] if one["primary"]}


def test_each_benchmark_gets_a_process_of_its_own_in_a_shuffled_order(benchvet, harness):
    benchvet.write("costs", "sort/quick=100 sort/quicker=90 sort/merge=200")
    run = benchvet.json("wrap", *DRIVE, "-r", 8, "--seed", 1, "--env", "LOG=log", "./bench")
    listing, *rest = [line.split() for line in benchvet.read("log").splitlines()]
    assert listing == [one["name"] for one in run["benchmarks"]] and len(listing) == 3
    rounds = [sum(rest[at:at + 3], []) for at in range(0, len(rest), 3)]
    assert len(rounds) == 8 and all(sorted(one) == sorted(listing) for one in rounds)
    assert len(set(map(tuple, rounds))) > 2
    assert [one["value"] for one in run["rankings"][0]["order"]] == ["quicker", "quick", "merge"]
    assert "own order" not in json.dumps(run["rankings"])
    assert "own order" in benchvet("wrap", "-r", 3, "./bench").stderr


def test_revisions_run_together_and_the_slower_benchmark_is_named(project, harness):
    document, rows = race(project, harness, "a=100 ab=100", "a=100 ab=10000 new=5", "-r", 12,
                          status=1)
    assert {name: one["verdict"] for name, one in rows.items()}["ab"] == "worse"
    assert rows["a"]["verdict"] != "worse" and document["gate"]["reason"].startswith("ab ")
    assert document["order"] == "together"


@pytest.mark.parametrize("words", [(), ("--order", "interleaved"), ("--setup", "true")])
def test_a_cost_that_only_a_long_run_meets_fails_the_gate(project, harness, words):
    _, rows = race(project, harness, "flushes=100", "flushes=10000", "-r", 14, *words, status=1)
    assert rows["flushes"]["ratio"] == pytest.approx(100, rel=0.01)


def test_one_brief_run_decides_nothing(project, harness):
    _, rows = race(project, harness, "a=100", "a=200", "-r", 1, status=3)
    assert rows["a"]["verdict"] == "inconclusive" and "outlier" in rows["a"]["reason"]


def test_rounds_too_few_for_together_are_taken_in_turns(project, harness):
    document, _ = race(project, harness, "a=100", "a=200", "-r", 3, status=1)
    assert document["order"] == "interleaved"


def test_a_benchmark_that_is_gone_leaves_the_gate_undecided(project, harness):
    document, _ = race(project, harness, "a=100 gone=100", "a=100", "-r", 4, status=3)
    assert "gone" in document["gate"]["reason"]


@pytest.mark.parametrize("name, why", [
    ("sleeps", "waits for"), ("spawns", "other threads"), ("x/threads:2", "other threads"),
    ("x/manual_time", "no CPU time"), pytest.param("clashes", "failed beside", marks=two_cpus)])
def test_what_cpu_time_would_misjudge_takes_turns(project, harness, name, why):
    _, rows = race(project, harness, f"{name}=100", f"{name}=120", "-r", 7, status=1)
    assert rows[name]["metric"] == "time" and why in rows[name]["reason"]


def test_a_shell_is_named_and_exec_gets_past_it(project, harness):
    for before, why in ("", "under a shell"), ("exec", ""):
        _, rows = race(project, f"cd . && {before} {harness} 2>&1", "a=100", "a=10000", "-r", 7,
                       status=1)
        assert re.search("under a shell|$", rows["a"]["reason"])[0] == why


def test_revisions_that_write_one_file_take_turns(project, harness, benchvet):
    document, _ = race(project, harness, "a=100", "a=101", "-r", 5, "--env",
                       f"LOG={benchvet.folder}/log")
    assert document["order"] == "interleaved"


def test_the_code_of_every_benchmark_is_watched(project, harness):
    for data in (1, 2):
        project.commit({"costs": "a=100 b=100 loads=100", "data": data})
    document = project.json("wrap", *RACE, "-r", 4, harness, status=(0, 3))
    assert "run.same_program" not in json.dumps(document["findings"])


def test_what_cannot_be_driven_or_filtered_is_said(benchvet, harness):
    assert "one of criterion," in benchvet("wrap", "--drive", "jmh", "true", status=125).stderr
    assert "or --metric" in benchvet("wrap", *DRIVE, "--metric", "n=.", "true", status=125).stderr
    assert "no benchmark of Go" in benchvet("wrap", "--drive", "go", "true", status=125).stderr
    assert "{filter} selected nothing" in benchvet("wrap", "echo {filter}").stderr


GO = """package demo

import (
    "testing"
    "time"
)

var sink []byte

func BenchmarkAllocates(b *testing.B) {
    for i := 0; i < b.N; i++ {
        sink = make([]byte, %d)
    }
}

func BenchmarkSleeps(b *testing.B) {
    for i := 0; i < b.N; i++ {
        time.Sleep(10 * time.Millisecond)
    }
}

func BenchmarkSpawns(b *testing.B) {
    done := make(chan bool)
    for i := 0; i < b.N; i++ {
        go func() { done <- true }()
        <-done
    }
}

func BenchmarkParallel(b *testing.B) {
    b.RunParallel(func(pb *testing.PB) {
        for pb.Next() {
        }
    })
}
"""
PYTEST = """import subprocess, time
def test_computes(benchmark): benchmark(sum, range(%d))
def test_sleeps(benchmark): benchmark(time.sleep, 0.01)
def test_spawns(benchmark): benchmark(subprocess.run, "true")
"""


def kept_apart(project, files, name, text):
    project.commit({**files, name: text % 1000})
    project.commit({name: text % 1001})
    document = project.json("suite", "--revisions", "HEAD~1,HEAD", "-r", 4, "--layouts", 1)
    return [re.search("waits for|other threads|no CPU time|$", one["reason"])[0]
            for one in document["comparisons"] if one["primary"]]


@needs("go")
def test_go_reports_its_waits_and_threads_but_not_its_collector(project):
    reasons = kept_apart(project, {"go.mod": "module demo\n"}, "a_test.go", GO)
    assert reasons[0] in ("", "waits for")
    assert reasons[1:] == ["waits for", "other threads", "other threads"]


@needs("go")
def test_every_round_gives_go_s_allocations(project):
    project.commit({"go.mod": "module demo\n", "a_test.go": GO.split("func BenchmarkSleeps")[0]
                    .replace('"time"', "") % 1000})
    run = project.json("suite", "--revisions", "HEAD,HEAD", "-r", 4, "--layouts", 1)["runs"][0]
    assert [metric(one, "allocations")["n"] for one in run["benchmarks"]] == [4, 4]


@pytest.mark.skipif(subprocess.call(["/usr/bin/python3", "-c", "import pytest_benchmark"]) != 0,
                    reason="pytest-benchmark is not installed")
def test_pytest_reports_its_waits_and_children(project, benchvet):
    benchvet.env["PATH"] = "/usr/bin:" + benchvet.env["PATH"]
    reasons = kept_apart(project, {}, "test_a.py", PYTEST)
    assert reasons[0] in ("", "waits for") and reasons[1:] == ["waits for", "other threads"]
