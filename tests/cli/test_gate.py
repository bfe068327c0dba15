"""The gate on variants: what must not pass, when it stops, and what it says."""
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from documents import finding

TOOK = ("--metric", "took:us=took ([0-9.]+)")
GBENCH = ("Run on (2 X 3000 MHz CPU s)\n{0}\n"
          "Benchmark           Time             CPU   Iterations\n"
          "{0}\n").format("-" * 53)


def go(benchvet, name, *lines):
    """Each line is shell. `result NAME NS` prints a benchmark, if the filter $1 selects it."""
    return benchvet.script(name, 'filter=${1:-.}; i=$HYPERFINE_ITERATION\n'
                           'result() { echo Benchmark$1 | grep -qE "$filter" || return 0\n'
                           'echo $1 >>ran; echo "Benchmark$1-2 1000 $2 ns/op"; }\n'
                           "echo goos: linux\n" + "\n".join(lines) + "\necho PASS")


def took(benchvet, name, expression):
    return benchvet.script(name, f"i=$HYPERFINE_ITERATION; echo took $(({expression}))")


def primaries(document):
    return {c["benchmark"]: c for c in document["comparisons"] if c["primary"]}


@pytest.mark.parametrize("lines", [["result A 10000"], ["result A 10000", "result C 500000"]])
def test_a_lost_or_renamed_benchmark_is_undecided(benchvet, lines):
    old, new = go(benchvet, "old", "result A 10000", "result B 20000"), go(benchvet, "new", *lines)
    run = benchvet.json("wrap", "--gate", "-r", 4, old, new, status=3)
    assert "lacks BenchmarkB" in run["gate"]["reason"] and finding(run, "run.unmatched")
    benchvet("compare", "--gate", "last", status=3)
    benchvet("compare", "--gate", "--limit", "*B-2=ignore", "last")


def test_a_candidate_that_reports_nothing_is_undecided(benchvet):
    benchvet("wrap", "--gate", "-r", 4, go(benchvet, "old", "result A 10000"), "true", status=3)


def test_results_are_paired_by_round(benchvet):
    drifting = "result B $((10000 * (i + 1)))"
    full = go(benchvet, "full", "result A 10000", drifting)
    gap = go(benchvet, "gap", "result A 10000", f"[ $i = 0 ] || {drifting}")
    pair = primaries(benchvet.json("wrap", "-r", 12, full, gap))["BenchmarkB-2"]
    assert (pair["ratio"], pair["verdict"]) == (1, "same") and "11 interleaved" in pair["reason"]
    rows = benchvet.json("query", "SELECT min(round) AS first FROM executions"
                         " WHERE benchmark LIKE 'BenchmarkB%gap]'")["rows"]
    assert rows == [{"first": 1}]


def test_different_exit_statuses_get_no_verdict(benchvet):
    quits = benchvet.script("quits", "echo took 100; exit 1")
    works = took(benchvet, "works", "20000")
    run = benchvet.json("run", "-i", "--gate", "-r", 4, *TOOK, works, quits, status=3)
    assert [c["verdict"] for c in run["comparisons"]] == ["inconclusive"]
    assert finding(run, "run.unequal_exits")["status"] == "warn"
    benchvet("run", "-i", "-r", 4, *TOOK, "-n", "job", works)
    benchvet("run", "-i", "-r", 4, *TOOK, "-n", "job", quits)
    assert "exit statuses" in benchvet("compare", "--gate", "last~1", "last", status=3).stdout


@pytest.mark.parametrize("old, new, status", [("0.000", "0.000", 3), ("0.004", "0.004", 3),
                                              ("0.000", "0.001", 3), ("0.000", "0.250", 1),
                                              ("0.250", "0.000", 0), ("0.250", "0.250", 0)])
def test_a_printed_time_is_an_interval_of_its_last_digit(benchvet, old, new, status):
    for name, value in (("old", old), ("new", new)):
        benchvet.write(name, GBENCH + f"BM_hash         {value} ms        {value} ms      1000\n")
    run = benchvet.json("wrap", "--gate", "-r", 6, "cat old", "cat new", status=status)
    assert ("too few digits" in run["comparisons"][0]["reason"]) == (status == 3)


def test_a_metric_of_ones_own_keeps_the_harnesss_failures(benchvet):
    log = (Path(__file__).parents[1] / "fixtures/harness/wrk.txt").read_text()
    clean = "".join(line for line in log.splitlines(True) if not re.search("Non-2xx|errors", line))
    benchvet.write("good", clean)
    benchvet.write("bad", clean.replace("Requests/sec",
                                        "  Non-2xx or 3xx responses: 9\nRequests/sec"))
    rate = ("--metric", "rate:req/s:higher=Requests/sec: +([0-9.]+)")
    run = benchvet.json("wrap", "--gate", "-r", 4, *rate, "cat good", "cat bad", status=3)
    assert {c["verdict"] for c in run["comparisons"]} == {"inconclusive"}
    run = benchvet.json("wrap", "--gate", "-r", 4, *rate, "cat good", "cat ./good")
    assert run["gate"]["reason"].startswith("by rate,") and len(run["benchmarks"]) == 4


def test_one_count_of_a_harnesss_allocations_is_no_evidence(benchvet):
    harness = go(benchvet, "bench", "result A 10000")
    run = benchvet.json("wrap", "-r", 3, "--count-allocations", "--gate", harness, harness)
    assert "allocations" not in {c["metric"] for c in run["comparisons"]}
    again = benchvet.json("compare", "--gate", "--by", "allocations", "last", status=3)
    assert "counted only once" in again["gate"]["reason"]


def test_a_pass_says_what_it_judged_and_ruled_out(benchvet):
    old, new = (benchvet.script(name, f'echo "BenchmarkA-2 1000 {ns} ns/op {size} B/op"')
                for name, ns, size in (("old", 100000, 100), ("new", 100500, 200)))
    reason = benchvet.json("wrap", "--gate", "-r", 6, old, new)["gate"]["reason"]
    assert reason.startswith("by time, nothing is worse, and a loss beyond 0.6% is ruled out")
    assert "not judged, but worse" in reason and "+100%" in reason
    assert benchvet.json("show", "last")["gate"]["reason"] == reason


def test_values_and_headings_agree_with_the_interval(benchvet):
    old = go(benchvet, "old", *(f"result N{n} $((10000 + 7000 * (i % 5)))" for n in range(10)))
    new = go(benchvet, "new",
             *(f"result N{n} $((11000 + 7000 * (i % 5) + 9 * i))" for n in range(10)))
    run = benchvet.json("wrap", "-r", 12, old, new)
    for pair in run["comparisons"]:
        assert pair["candidate_value"] / pair["base_value"] == pytest.approx(pair["ratio"])
        assert pair["confidence"] == pytest.approx(0.995)
    assert "99.5% interval" in benchvet("compare", "last").stdout
    low, high = run["geomean"]["ci"]
    assert pair["ci"][0] < low < run["geomean"]["ratio"] < high < pair["ci"][1]


def test_stored_variants_are_judged_again(benchvet):
    benchvet("run", "-r", 5, "-w", 0, *TOOK, "-L", "n", "1,9", took(benchvet, "a", "10000 * $1")
             + " {n}", took(benchvet, "b", "10500 * $1") + " {n}")
    variants = benchvet.json("show", "last")["variants"]
    assert [(v["command"], v["base"]) for v in variants[:2]] == [("./a 1", True), ("./b 1", False)]
    along = benchvet.json("compare", "--gate", "--across", "command", "last", status=1)
    assert [(c["base"], c["candidate"]) for c in along["comparisons"] if c["primary"]] == [
        ("./a 1", "./b 1"), ("./a 9", "./b 9")]
    benchvet("compare", "--gate", "--across", "command", "--threshold", 8, "last")
    assert "command, n" in benchvet("compare", "--across", "m", "last", status=2).stderr


def test_verify_judges_the_ratio_unless_told_otherwise(benchvet):
    job = took(benchvet, "job", "$(cat $1)")

    def costs(first, second):
        benchvet.write("a", str(first))
        benchvet.write("b", str(second))

    costs(10000, 12000)
    run = benchvet.json("run", "-w", 0, "-r", 6, *TOOK, f"{job} a", f"{job} b")["id"]
    costs(20000, 24000)
    assert benchvet.json("verify", run)["ratios"][0]["ratio"] == pytest.approx(1)
    benchvet("verify", "--absolute", run, status=1)
    costs(10000, 10000)
    assert "its ratio in took" in benchvet("verify", run, status=1).stdout


def test_the_stored_spec_makes_the_same_spec_again(benchvet):
    first = benchvet.json("run", "-r2", "-w0", "-i=1,2", "-Lx", "a\\,b,c", "--threshold=2.5%", "-N",
                          "--timeout", "1.5m", "--fail-on", "never", "--note", "x", "--style=basic",
                          "--order", "sequential", "--", "echo", "-n", "{x} y")
    assert "--note" not in first["spec"] and "--style" not in first["spec"]
    again = benchvet.json("run", *first["spec"])
    assert again["spec"] == first["spec"] and again["threshold"] == 0.025
    assert [v["command"] for v in again["variants"]] == ["echo -n 'a,b y'", "echo -n 'c y'"]


def test_a_gate_stops_at_the_first_look_that_decides(benchvet):
    def rounds(candidate, status, *options):
        run = benchvet.json("run", "--gate", "-w", 0, "-M", 50, "--max-time", "1h", *options, *TOOK,
                            took(benchvet, "a", "10000"), took(benchvet, "b", candidate),
                            status=status)
        return run["benchmarks"][0]["metrics"][0]["n"]

    assert rounds("20000 + i", 1) == 10
    assert rounds("10000 + i % 3", 0) == 10
    # Within the tolerance from the start, but a loss beyond the threshold stays possible.
    assert rounds("10050 + 300 * (i % 5 - 2)", 0) == 50


def test_only_the_undecided_get_more_rounds(benchvet):
    old = go(benchvet, "old", "result Steady 10000", "result Noisy 10000")
    new = go(benchvet, "new", "result Steady 10000", "result Noisy $((10000 + 1500 * (i % 5 - 2)))")
    run = benchvet.json("wrap", "--gate", "--threshold", 10, "-M", 200, old + " {filter}",
                        new + " '{filter}'")
    ran = benchvet.read("ran").split()
    assert ran.count("Steady") == 20 and ran.count("Noisy") in (40, 80, 160)
    assert not finding(run, "run.unmatched") and len(primaries(run)) == 2


def test_a_benchmark_that_was_asked_for_and_is_absent_is_missing(benchvet):
    old = go(benchvet, "old", "result A 10000", "result B 10000")
    new = go(benchvet, "new", "result A $((10000 + 3000 * (i % 5 - 2)))",
             "[ $i -ge 10 ] || result B $((10000 + 3000 * (i % 5 - 2)))")
    run = benchvet.json("wrap", "--gate", "-M", 12, old + " {filter}", new + " {filter}", status=3)
    assert "is missing" in run["gate"]["reason"]


def test_wrap_repeats_only_as_far_as_it_is_asked(benchvet):
    harness = go(benchvet, "bench", "result A 10000")
    for options, executions in (([], 1), (["-M", 3], 4), (["-m", 2, "--max-time", "0s"], 6)):
        benchvet("wrap", *options, harness)
        assert len(benchvet.read("ran").split()) == executions


def test_one_run_is_one_execution_and_cpu_is_user_plus_system(benchvet):
    metrics = benchvet.json("run", "--runs", 1, "mkdir once")["benchmarks"][0]["metrics"]
    values = {metric["name"]: metric["samples"] for metric in metrics}
    assert values["cpu"] == [values["user"][0] + values["system"][0]]
    own = benchvet.json("run", "-r", 1, "--metric", "cpu=([0-9]+)", "echo 7")["benchmarks"][0]
    assert own["metrics"][0]["samples"] == [7]


def test_stopping_follows_by(benchvet):
    job = benchvet.script("job", "echo wild $((100 + 900 * (HYPERFINE_ITERATION % 7))) calm 100")
    options = ("run", "-w", 0, "-M", 40, "--max-time", "1h", "--metric", "wild=wild ([0-9]+)",
               "--metric", "calm=calm ([0-9]+)", "--gate", job, job + " again")
    run = benchvet.json(*options, "--by", "calm")
    assert run["benchmarks"][0]["metrics"][0]["n"] == 10
    assert [c["metric"] for c in run["comparisons"]] == ["calm"]


def test_a_harnesss_run_of_format_1_gets_its_variants_and_rounds(benchvet):
    old = Path(__file__).parents[1] / "fixtures/history/version-1.sql"
    with closing(sqlite3.connect(benchvet.db)) as db:
        db.executescript(old.read_text())
    run = benchvet.json("show", "1" * 24)
    assert [(v["name"], v["base"]) for v in run["variants"]] == [
        ("variant 0", True), ("variant 1", False), ("crash", False)]
    assert [b["own_name"] for b in run["benchmarks"][:2]] == ["group", "group"]
    benchvet("run", "-r", 1, "true")
    assert benchvet.json("show", "1" * 24) == run


def test_a_look_waits_for_the_samples_that_a_percentile_needs(benchvet):
    job = took(benchvet, "job", "10000")
    run = benchvet.json("run", "--gate", "--by", "p95", "-w", 0, "-M", 80, "--max-time", "1h",
                        *TOOK, job, job + " again")
    assert run["benchmarks"][0]["metrics"][0]["n"] > 10


def test_a_look_reopens_what_later_rounds_put_in_doubt(benchvet):
    old = go(benchvet, "old", "result A 10000", "result B 10000")
    new = go(benchvet, "new", "result A $((i >= 10 && i < 17 ? 14000 : 10000 + i % 3))",
             "result B $((i == 1 || i == 2 ? 14000 + i : 10000 - i % 7))")
    benchvet("wrap", "--gate", "--threshold", 10, "-M", 160, old, new)


def test_a_look_stops_when_a_harness_has_crashed(benchvet):
    noisy = "result A $((10000 + 3000 * (i % 5 - 2)))"
    old = go(benchvet, "old", "result A 10000")
    new = go(benchvet, "new", noisy, "[ $i -lt 4 ] || { echo PASS; kill -9 $$; }")
    benchvet("wrap", "--gate", "-M", 100, old, new, status=137)
    assert len(benchvet.read("ran").split()) == 10 + 5


def test_a_filter_keeps_the_base_of_an_undecided_benchmark(benchvet):
    harness = benchvet.script("bench", """show() {
        echo "$1" | grep -qE "$3" && echo "$1   $2 ns   $2 ns   1000"; }
        cat head; show BM_a/old 10000 "$1"
        show BM_a/new $((10000 + 1500 * (HYPERFINE_ITERATION % 5 - 2))) "$1"; true""")
    benchvet.write("head", GBENCH)
    benchvet("wrap", "--gate", "--threshold", 10, "--across", "benchmark", "-M", 200,
             harness + " {filter}", harness + " {filter} again")


@pytest.mark.parametrize("word", ["", " {filter}"])
def test_a_benchmark_that_most_rounds_lack_gets_no_verdict(benchvet, word):
    old = go(benchvet, "old", "result A 10000", "result B 10000")
    new = go(benchvet, "new", "result A 10000", "[ $i -ge 4 ] || result B 10000")
    run = benchvet.json("wrap", "--gate", "-r", 12, old + word, new + word, status=3)
    assert "the candidate was reported in only 4 of 12 rounds" in run["gate"]["reason"]


def test_rounds_in_different_units_are_not_pooled(benchvet):
    harness = benchvet.script("bench", """[ $HYPERFINE_ITERATION -lt $1 ] && unit=kg || unit=t
        echo '[{"name": "load", "unit": "'$unit'", "value": 5}]' >out.json""")
    run = benchvet.json("wrap", "--gate", "-r", 8, "--results", "out.json", harness + " 9",
                        harness + " 4", status=3)
    assert "the candidate changed its unit" in run["gate"]["reason"]


@pytest.mark.parametrize("words, by, tolerance", [
    (["--by", "user", "--tolerance=2.5%"], "user", 0.025),
    (["--by=cpu", "--by=p99", "--tolerance", "3"], "p99", 0.03),
    (["--bypass", "--", "tool", "--by", "name"], None, None)])
def test_a_run_of_format_1_keeps_what_it_was_judged_by(benchvet, words, by, tolerance):
    old = Path(__file__).parents[1] / "fixtures/history/version-1.sql"
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.executescript(old.read_text())
        db.executemany("INSERT INTO stored_argument VALUES (1, ?, ?)", enumerate(words, 100))
    benchvet("run", "-r", 1, "true")
    with closing(sqlite3.connect(benchvet.db)) as db:
        kept = db.execute("SELECT judged_by, tolerance FROM stored_run WHERE key = 1").fetchone()
    assert kept == (by, tolerance)


def test_a_new_threshold_keeps_a_runs_own_tolerance(benchvet):
    benchvet("run", "--gate", "-r", 6, "--tolerance", 0.2, *TOOK, took(benchvet, "a", "10000"),
             took(benchvet, "b", "10050"), status=3)
    benchvet("compare", "--gate", "--threshold", 0.9, "last", status=3)
    benchvet("compare", "--gate", "--tolerance", 1, "last")


def test_one_harnesss_benchmarks_are_judged_again(benchvet):
    harness = go(benchvet, "bench", "result A/old 10000", "result A/new 20000")
    benchvet("wrap", "--gate", "-r", 6, "--across", "benchmark", harness, status=1)
    benchvet("compare", "--gate", "last", status=1)
    benchvet("wrap", "-r", 6, harness)
    benchvet("compare", "--gate", "last", status=2)
    benchvet("compare", "--gate", "--across", "benchmark", "last", status=1)


def test_nothing_is_reproduced_if_nothing_is_judged(benchvet):
    benchvet("run", "-r", 3, "--limit", "*=ignore", *TOOK, took(benchvet, "job", "10000"))
    assert "nothing to compare" in benchvet("verify", "last", status=3).stdout


def test_two_times_of_0_are_no_evidence_where_their_digits_are_not_known(benchvet):
    benchvet.write("zero", GBENCH + "BM_hash         0.000 ms        0.000 ms      1000\n")
    benchvet("wrap", "-r", 6, "cat zero", "cat ./zero")
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_metric SET resolution = 0")  # as in format 1
    assert "too few digits" in benchvet("compare", "--gate", "last", status=3).stdout


def test_a_reference_is_never_left_unjudged_along_an_axis(benchvet):
    refused = benchvet("run", "--reference", "true", "--across", "command", "-L", "n", "1,2",
                       "echo {n}", status=2)
    assert "make it the first command" in refused.stderr


def test_a_limit_may_name_a_go_benchmark_as_its_source_does(benchvet):
    log = "echo pkg: a.org/b; echo BenchmarkGet-8 9 {} ns/op; echo BenchmarkPut-8 9 100 ns/op"
    old, new = (benchvet.script(f"go{ns}", log.format(ns) + "; echo PASS") for ns in (100, 200))
    for name, status in ("BenchmarkGet", 0), ("BenchmarkGet-8", 0), ("BenchmarkGe", 1):
        benchvet("wrap", "--gate", "-r", 6, "--limit", f"{name}=ignore", old, new, status=status)
