"""`run`: what is executed, and what is recorded of it."""
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ONCE
from documents import finding, metric

TOUCH_MEMORY = """
#include <stdlib.h>
int main(int argc, char **argv) {
    size_t size = (size_t)atoi(argv[1]) << 20;
    volatile char *block = malloc(size + 1);
    for (size_t at = 0; at < size; at += 4096) block[at] = 1;
}
"""

IS_CACHED = """
#include <fcntl.h>
#include <sys/mman.h>
int main(int argc, char **argv) {
    unsigned char cached = 1;
    mincore(mmap(0, 1, PROT_READ, MAP_SHARED, open(argv[0], O_RDONLY), 31 << 20), 1, &cached);
    return cached & 1;
}
"""


def test_the_stored_run_is_the_printed_one(benchvet):
    run = benchvet.json("run", "-w", 1, "-r", 3, "--tag", "k=v", "--note", "hello", "true", "true")
    assert [b["name"] for b in run["benchmarks"]] == ["true", "true #2"]
    assert (run["tags"], run["note"], run["status"]) == ({"k": "v"}, "hello", "complete")
    stored = benchvet.json("show", "last")
    assert all(stored[key] == run[key] for key in ("id", "benchmarks", "comparisons", "facts"))


def test_no_store_creates_no_history(benchvet):
    benchvet("run", *ONCE, "--no-store", "true")
    assert not benchvet.db.exists()


def test_hooks_surround_the_executions_and_see_the_iteration(benchvet):
    job = benchvet.script("job", "echo run$HYPERFINE_ITERATION >>log")
    benchvet("run", "-w", 1, "-r", 2, "-s", "echo setup >>log", "-c", "echo cleanup >>log",
             "-p", "echo p$HYPERFINE_ITERATION >>log", "-C", "echo c >>log", job)
    assert benchvet.read("log").split() == [
        "setup", "pwarmup-0", "runwarmup-0", "c", "p0", "run0", "c", "p1", "run1", "c", "cleanup"]


def test_short_commands_run_exactly_as_often_as_recorded_whatever_they_do(benchvet):
    job = benchvet.script("job", """echo $1$HYPERFINE_ITERATION >>log
        case $1$HYPERFINE_ITERATION in a7) echo noise >&2;; a19) exit 3;; b30) exit 4;; esac""")
    run = benchvet.json("run", "-w", 0, "-r", 50, "-i=3", f"{job} a", f"{job} b", status=4)
    log = benchvet.read("log").split()
    assert [line for line in log if line[0] == "a"] == [f"a{i}" for i in range(50)]
    assert [line for line in log if line[0] == "b"] == [f"b{i}" for i in range(31)]
    assert [metric(b, "wall")["n"] for b in run["benchmarks"]] == [50, 30]
    assert run["benchmarks"][1]["failure"] == "exited with status 4"


def test_a_seed_repeats_the_order(benchvet):
    mark = benchvet.script("mark", "printf $1 >>order")
    for _ in range(2):
        benchvet("run", "-w", 0, "-r", 12, "--seed", 5, f"{mark} a", f"{mark} b")
    order = benchvet.read("order")
    assert order[:24] == order[24:] and {order[i:i + 2] for i in range(0, 24, 2)} == {"ab", "ba"}


def test_setup_may_build_the_program_of_each_variant(benchvet):
    run = benchvet.json("run", "-w", 0, "-r", 6, "-L", "v", "a,b", "./job", "--setup",
                        "printf '#!/bin/sh\\necho {v} >>seen\\n' >job; chmod +x job")
    assert sorted(benchvet.read("seen").split()) == ["a"] * 6 + ["b"] * 6
    assert "repeated" in finding(run, "run.blocks")["summary"]


def test_peak_memory_is_each_samples_own(benchvet):
    program = benchvet.compile("touch", TOUCH_MEMORY)
    run = benchvet.json("run", "-w", 0, "-r", 2, f"{program} 64", f"{program} 0")
    large, small = (metric(b, "max_rss")["max"] / 2**20 for b in run["benchmarks"])
    assert large >= 64 and small < 4


def test_peaks_at_the_launchers_floor_get_no_verdict(benchvet):
    tiny = benchvet.compile("tiny", "int main(void) { return 0; }", "-static")
    for _ in range(2):
        run = benchvet.json("run", "-w", 0, "-r", 6, tiny)
        assert "upper bound" in metric(run["benchmarks"][0], "max_rss")["note"]
    assert "iB (at most)" in benchvet("run", "-w", 0, "-r", 2, "--no-store", tiny).stdout
    pair = benchvet.json("compare", "--by", "max_rss", "last~1", "last")["comparisons"][0]
    assert (pair["verdict"], pair["ratio"]) == ("inconclusive", None)


def test_the_environments_size_varies_and_leading_words_set_variables(benchvet):
    job = benchvet.script("job", 'echo "$GREETING ${#BENCHVET_PADDING}" >>log')
    run = benchvet.json("run", "-w", 0, "-r", 8, "--seed", 1, f"GREETING='a b' {job}")
    lines = benchvet.read("log").splitlines()
    assert len(set(lines)) > 4 and all(line.startswith("a b ") for line in lines)
    assert not finding(run, "run.shell")


def test_commands_are_pinned_and_hooks_are_not(benchvet):
    cpus = sorted(os.sched_getaffinity(0))
    show = "grep Cpus_allowed_list /proc/self/status"
    benchvet("run", *ONCE, "--cpus", cpus[-1], "-p", f"{show} >hook", f"{show} >command")
    assert benchvet.read("command").split()[1] == str(cpus[-1])
    assert benchvet.read("hook") == subprocess.check_output(show, shell=True, text=True)
    assert "8000" in benchvet("run", "--cpus", 8000, "true", status=2).stderr


def test_aslr_off_fixes_the_layout(benchvet):
    if subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode:
        pytest.skip("this container forbids turning ASLR off")
    benchvet("run", "-w", 0, "-r", 3, "--aslr", "off", "grep libc /proc/self/maps | head -1 >>log")
    assert len(set(benchvet.read("log").splitlines())) == 1


def test_shell_syntax_is_reported_either_way(benchvet):
    assert finding(benchvet.json("run", *ONCE, "true && touch a"), "run.shell")["status"] == "info"
    literal = benchvet.json("run", *ONCE, "-N", "true && touch b")
    assert finding(literal, "run.shell")["status"] == "warn"
    assert (benchvet.folder / "a").exists() and not (benchvet.folder / "b").exists()


def test_words_after_the_dashes_stay_text(benchvet):
    benchvet("run", *ONCE, "--output", "out", "--", "printf", "%s|", "a b", "$(touch x)", "*", "")
    assert benchvet.read("out") == "a b|$(touch x)|*||"


def test_quoted_commands_may_follow_the_dashes(benchvet):
    assert len(benchvet.json("run", *ONCE, "--", "echo a", "echo b")["benchmarks"]) == 2


def test_input_and_output(benchvet):
    benchvet.write("in", "text\n")
    benchvet("run", "-w", 0, "-r", 2, "--input", "in", "--output", "out", "cat")
    assert benchvet.read("out") == "text\n"
    benchvet("run", *ONCE, "--output", "pipe", "head -c 3000000 /dev/zero; test -p /dev/stdout")
    shown = benchvet("run", *ONCE, "--json", "--show-output", "-n", "x", "printf %s%s a-m arker")
    assert "a-marker" in shown.stderr and "a-marker" not in shown.stdout
    assert "absent" in benchvet("run", "--input", "absent", "cat", status=2).stderr


def test_a_printed_number_decides_the_verdict_and_the_gate(benchvet):
    job = benchvet.script("job", "echo rate $(($1 + HYPERFINE_ITERATION)) >&2")
    options = ("-w", 0, "-r", 10, "--gate", "--metric", "rate:req/s:higher=rate ([0-9]+)")
    run = benchvet.json("run", *options, f"{job} 1000", f"{job} 2000")
    assert run["comparisons"][0]["verdict"] == "better"
    benchvet("run", *options, f"{job} 1000", f"{job} 500", status=1)


def test_automatic_warmup_discards_a_slow_start(benchvet):
    job = benchvet.script("job", "echo cost $((HYPERFINE_ITERATION < 6 ? 900 : 100))")
    run = benchvet.json("run", "-r", 20, "--max-time", "1h", "--metric", "cost=cost (\\d+)", job)
    assert metric(run["benchmarks"][0], "cost")["samples"] == [100] * 20


def test_a_pattern_that_never_matches_is_an_error(benchvet):
    assert "rate" in benchvet("run", "--metric", "rate=([0-9]+)", "true", status=2).stderr
    assert benchvet.json("history")["runs"] == []


@pytest.mark.parametrize("options", [
    ["--by", "user:p95"], ["--by", "mean"], ["--by", "ipc", "--counters", "default"],
    ["--by", "peak_live_bytes", "--count-allocations"], ["--by", "n", "--metric", "n=([0-9])"],
])
def test_by_takes_whatever_will_be_measured(benchvet, options):
    assert benchvet.json("run", *ONCE, *options, "echo 1", "echo 2")["comparisons"]


def test_fail_on_starts_nothing(benchvet):
    audit = benchvet.json("check", status=(0, 1))
    if all(f["status"] in ("pass", "info") for f in audit["findings"]):
        pytest.skip("this machine has nothing to flag")
    benchvet("run", *ONCE, "--fail-on", "unknown", "touch ran", status=1)
    assert not (benchvet.folder / "ran").exists()


@pytest.mark.parametrize("options, cause", [
    (["-r", 0], "--runs"), (["-r", 3, "-m", 2], "--min-runs"), (["-m", 5, "-M", 2], "above"),
    (["--gate"], "second command"), (["--warmpu", 1], "did you mean --warmup"),
    (["--timeout", "soon"], "500ms"), (["-i=x"], "exit statuses"), (["--baseline", "no"], "no"),
    (["--by", "max_rs"], "max_rss"), (["--by", "allocations"], "--count-allocations"),
    (["--by", "usr:p95"], "user"), (["--metric", "user=([0-9]+)"], "choose another"),
    (["--allocator", "jemaloc", "--setup", "touch ran"], "did you mean jemalloc"),
])
def test_mistakes_are_refused_before_anything_runs(benchvet, options, cause):
    assert cause in benchvet("run", *options, "touch ran", status=2).stderr
    assert not (benchvet.folder / "ran").exists()


def test_progress_shows_before_the_first_execution_ends_and_never_wraps(benchvet):
    with open(benchvet.folder / "screen", "w") as screen:
        benchvet("run", *ONCE, "--style", "full", "cp screen seen", stderr=screen)
    assert re.search(r"\x1b\[\?7l.* 0%\x1b\[\?7h$", benchvet.read("seen"))


def test_counting_allocations_is_an_iteration_like_its_hooks(benchvet):
    job = benchvet.script("job", "echo run$HYPERFINE_ITERATION >>log")
    benchvet("run", *ONCE, "--count-allocations", "-p", "echo p$HYPERFINE_ITERATION >>log", job)
    assert benchvet.read("log").split() == ["p0", "run0", "p1", "run1"]


def test_a_cache_that_prepare_drops_is_still_cold_for_the_first_sample(benchvet):
    program = benchvet.compile("cached", IS_CACHED)
    os.truncate(program, 32 << 20)
    drop = "sync cached; dd if=cached iflag=nocache count=0 2>/dev/null"
    if subprocess.run(f"{drop}; ./cached", shell=True, cwd=benchvet.folder).returncode:
        pytest.skip("this file system keeps its files in memory")
    assert benchvet.json("run", *ONCE, "-p", drop, "./cached")["benchmarks"][0]["allocator"]


def test_each_variant_gets_the_hash_of_its_own_binary(benchvet):
    paths = [shutil.which(name) for name in ("true", "echo")] * 2
    run = benchvet.json("run", *ONCE, "-L", "path", ",".join(paths), "-s", "cp {path} app", "./app")
    direct = benchvet.json("run", *ONCE, *paths)
    for benchmark, path in zip(run["benchmarks"] + direct["benchmarks"], paths * 2):
        assert hashlib.sha256(Path(path).read_bytes()).hexdigest() in json.dumps(benchmark)
