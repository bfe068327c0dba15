"""--order together. Its guards are tested on made-up samples, in test_together.c."""
import os

import pytest
from conftest import wait_until

# A harness in the format of Google Benchmark: COST FILTER.
HARNESS = """echo 'Run on (2 X 3000 MHz CPU s)'
echo ------------------------------------------------------
echo 'Benchmark           Time             CPU   Iterations'
echo ------------------------------------------------------
echo "$(grep Cpus_allowed_list /proc/$$/status | cut -f2) $2" >>seen
show() { echo $1 | grep -qE "$4" && echo "$1   $2 ns   $3 ns   1000"; }
show BM_busy $1 $1 "$2"
show BM_idle $((10 * $1)) 10000 "$2"
true"""


def test_a_harness_shares_the_cpu_one_benchmark_at_a_time(benchvet):
    harness = benchvet.script("bench", HARNESS)
    run = benchvet.json("wrap", "--order", "together", "-r", 10, harness + " 10000 {filter}",
                        harness + " 10200 {filter}")
    busy, idle = (c for c in run["comparisons"] if c["primary"])
    assert (busy["metric"], busy["ratio"]) == ("cpu_together", pytest.approx(1.02))
    assert "8 rounds together" in busy["reason"]
    assert idle["metric"] == "time" and "waits for 90% of its time" in idle["reason"]
    assert "10 interleaved rounds" in idle["reason"]
    shared = [line.split()[0] for line in benchvet.read("seen").splitlines() if "busy" in line]
    assert shared == [str(max(os.sched_getaffinity(0)))] * 16
    assert benchvet.json("compare", "last")["comparisons"] == run["comparisons"]


def test_without_a_filter_a_suite_takes_turns(benchvet):
    harness = benchvet.script("bench", HARNESS)
    result = benchvet("wrap", "--order", "together", "-r", 10, harness + " 10000 .",
                      harness + " 10200 .")
    assert "only --drive or {filter} can start one benchmark at a time" in result.stderr
    assert "cpu_together" not in str(benchvet.json("show", "last"))


def test_both_run_at_once_and_an_interrupt_ends_both(benchvet):
    harness = benchvet.script("bench", HARNESS.replace("show BM_idle", "#") +
                              "\n[ $HYPERFINE_ITERATION = 0 ] && exit"
                              "\necho $$ >>pids; exec sleep 600")
    process = benchvet.start("wrap", "--order", "together", "-r", 5, harness + " 10000 .",
                             harness + " 10200 .")
    wait_until(lambda: len(benchvet.read("pids").split()) == 2, "both to have started")
    process.terminate()
    process.communicate(timeout=60)
    assert process.returncode == 143
    assert not any(os.path.exists(f"/proc/{pid}") for pid in benchvet.read("pids").split())


def test_waiting_is_judged_by_the_ordinary_rounds(benchvet):
    pair = benchvet.json("run", "--order", "together", "-r", 4, "sleep 0.05", "sleep 0.1",
                         )["comparisons"][0]
    assert pair["metric"] == "wall" and "the ordinary rounds decide" in pair["reason"]


@pytest.mark.parametrize("options, cause", [
    (["--metric", "n=([0-9])"], "leave out --metric"), (["--by", "max_rss"], "leave out --by"),
    (["-s", "true", "-s", ":"], "one --setup")])
def test_what_it_cannot_serve_is_refused(benchvet, options, cause):
    assert cause in benchvet("run", "--order", "together", *options, "a", "b", status=2).stderr


def test_a_harness_never_shares_the_cpu_with_itself(benchvet):
    harness = benchvet.script("bench", HARNESS.replace("BM_busy", "BM_a/old").replace(
        "BM_idle $((10 * $1)) 10000", "BM_a/new $1 $1"))
    benchvet("wrap", "--order", "together", "--across", "benchmark", "-r", 6,
             harness + " 10000 {filter}", harness + " 10200 {filter}")
    assert len(benchvet.read("seen").splitlines()) == 2 * 6


def test_one_output_file_holds_the_whole_output_of_one_side(benchvet):
    job = benchvet.script("job", 'seq -f "$1 %g" $2')
    benchvet("run", "--order", "together", "-r", 10, "--output", "out", "--conclude",
             "cut -c1 out | uniq -c >>seen", f"{job} a 20000", f"{job} b 30000")
    assert {line.strip() for line in benchvet.read("seen").splitlines()} == {"20000 a", "30000 b"}
    assert not list(benchvet.folder.glob("benchvet-output-*"))
