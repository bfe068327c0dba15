"""`wrap`: passing a harness through, and keeping its numbers."""
import fcntl
import json
import os
import pty
import select
import signal
import struct
import termios

import pytest
from conftest import alive, wait_until
from documents import finding

GO = """
echo goos: linux
n=$((${1:-100} + HYPERFINE_ITERATION))
printf 'BenchmarkParse-8 \\t 1000 \\t %d ns/op\\n' $n $((n + 1))
printf 'BenchmarkPrint-8 \\t 1000 \\t %d ns/op\\n' $((5000 + HYPERFINE_ITERATION))
echo PASS
"""


def names(run):
    return [benchmark["name"] for benchmark in run["benchmarks"]]


def test_streams_pass_through_and_the_report_goes_to_stderr(benchvet):
    job = benchvet.script("job", "cat; echo to-stderr >&2")
    result = benchvet("wrap", "--", job, input="from stdin\n")
    assert result.stdout == "from stdin\n" and result.stderr.startswith("to-stderr\n")
    assert "--metric" in result.stderr
    assert finding(benchvet.json("show", "last"), "run.unrecognised")


def test_the_harnesss_numbers_are_stored_by_process(benchvet):
    result = benchvet("wrap", "--json", "-r", 2, benchvet.script("harness", GO))
    run = json.loads(result.stdout)
    assert "BenchmarkParse" in result.stderr and len(run["benchmarks"]) == 2
    primary = run["benchmarks"][0]["metrics"][0]
    assert primary["samples"] == [100, 101, 101, 102]
    rows = benchvet("query", "--csv", "SELECT DISTINCT process FROM samples ORDER BY 1").stdout
    assert rows.split() == ["process", "0", "1"]
    assert run["fingerprint"]["hardware"]


def test_variants_are_compared_name_by_name_with_the_first(benchvet):
    harness = benchvet.script("harness", GO)
    for seed in (1, 2, 3):
        run = benchvet.json("wrap", "--seed", seed, "-r", 6, "-n", "old", "-n", "new",
                            f"{harness} 100", f"{harness} 200")
        assert [name.split()[-1] for name in names(run)] == ["[old]", "[new]"] * 2
        assert [c["verdict"] for c in run["comparisons"]] == ["worse", "same"]


def test_it_compares_with_the_previous_run_or_a_baseline(benchvet):
    harness = benchvet.script("harness", "set -- $(cat cost)" + GO)
    benchvet.write("cost", "1000")
    assert "against" not in benchvet.json("wrap", "-r", 4, "--gate", harness, status=3)
    benchvet("baseline", "main", "last")
    benchvet.write("cost", "2000")
    slower = benchvet.json("wrap", "-r", 4, "--gate", harness, status=1)
    assert slower["against"]["comparisons"][0]["verdict"] == "worse"
    # The tolerance is beyond the floor of a virtual machine.
    benchvet("wrap", "-r", 4, "--gate", "--tolerance", 40, harness)
    benchvet("wrap", "-r", 4, "--gate", "--baseline", "main", harness, status=1)


def test_a_harness_that_fails_later_gets_no_verdict(benchvet):
    harness = benchvet.script("harness", '[ "$1$HYPERFINE_ITERATION" = 505 ] && exit 9' + GO)
    run = benchvet.json("wrap", "-r", 6, f"{harness} 100", f"{harness} 50", status=9)
    assert {c["verdict"] for c in run["comparisons"]} == {"inconclusive"}


def test_a_harness_that_falls_silent_has_failed(benchvet):
    harness = benchvet.script("harness", "[ $HYPERFINE_ITERATION = 1 ] && exit" + GO)
    assert "no benchmarks this time" in benchvet("wrap", "-r", 3, harness, status=125).stderr


@pytest.mark.parametrize("args, status", [
    (["exit 7"], 7), (["./absent"], 127), (["./plain"], 126), (["kill -ABRT $$"], 134),
    (["--timeout", "50ms", "sleep 600"], 124), (["--runs", "x", "true"], 125),
    (["-s", "false", "true"], 125), (["--format", "wrk", "echo nothing"], 125),
])
def test_exit_statuses_are_those_of_timeout(benchvet, args, status):
    benchvet.write("plain", "")
    benchvet("wrap", *args, status=status)


def test_a_results_file_must_be_this_executions(benchvet):
    harness = benchvet.script("harness", GO)
    assert len(benchvet.json("wrap", "--results", "out", f"{harness} >out")["benchmarks"]) == 2
    os.utime(benchvet.folder / "out", (0, 0))
    assert "out" in benchvet("wrap", "--results", "out", "true", status=125).stderr
    assert len(benchvet.json("history")["runs"]) == 1


def test_a_terminal_is_passed_on_and_bytes_are_unchanged(benchvet):
    job = benchvet.script("job", "test -t 1 && printf 'a terminal\\n'")
    master, terminal = pty.openpty()
    benchvet("wrap", job, stdout=terminal)
    assert os.read(master, 100) == b"a terminal\r\n"
    benchvet("wrap", job, status=1)


def test_a_server_that_it_leaves_is_reported_and_kept(benchvet):
    run = benchvet.json("wrap", "sleep 600 & echo $! >pid")
    assert alive(benchvet.read("pid")) and finding(run, "run.stray_process")
    os.kill(int(benchvet.read("pid")), signal.SIGKILL)


def test_a_reader_that_leaves_loses_no_result(benchvet):
    process = benchvet.start("wrap", benchvet.script("harness", "seq 200000" + GO))
    process.stdout.close()
    assert process.wait(timeout=60) == 0
    assert len(benchvet.json("show", "last")["benchmarks"]) == 2


def test_an_interrupt_keeps_the_finished_benchmarks(benchvet):
    harness = benchvet.script("harness", GO.replace("echo PASS", "touch waiting; exec sleep 600"))
    process = benchvet.start("wrap", harness)
    wait_until((benchvet.folder / "waiting").exists, "the harness")
    process.terminate()
    process.communicate(timeout=60)
    run = benchvet.json("show", "last")
    assert (process.returncode, run["status"], len(run["benchmarks"])) == (143, "interrupted", 2)


def test_an_interrupted_warmup_is_no_measurement(benchvet):
    harness = benchvet.script("harness", "HYPERFINE_ITERATION=0" + GO + "touch waiting; sleep 600")
    process = benchvet.start("wrap", "-w", 1, harness)
    wait_until((benchvet.folder / "waiting").exists, "the harness")
    process.terminate()
    process.communicate(timeout=60)
    assert [b["metrics"][0]["n"] for b in benchvet.json("show", "last")["benchmarks"]] == [0, 0]


def test_a_non_blocking_pipe_gets_all_the_output(benchvet):
    source, sink = os.pipe()
    os.set_blocking(sink, False)
    benchvet.start("wrap", "head -c 1000000 /dev/zero", stdout=sink)
    wait_until(lambda: not select.select([], [sink], [], 0)[1], "the pipe to fill")
    os.close(sink)
    with open(source, "rb") as output:
        assert len(output.read()) == 1000000


def test_a_stalled_reader_does_not_hold_up_a_signal(benchvet):
    source, sink = os.pipe()
    process = benchvet.start("wrap", "yes", stdout=sink)
    wait_until(lambda: not select.select([], [sink], [], 0)[1], "the pipe to fill")
    process.terminate()
    assert process.wait(timeout=60) == 143
    os.close(sink)
    os.close(source)


def test_output_that_cannot_be_passed_on_is_reported_and_read(benchvet):
    with open("/dev/full", "w") as full:
        result = benchvet("wrap", benchvet.script("harness", GO), stdout=full)
    assert "No space left" in result.stderr and "BenchmarkParse" in result.stderr


def test_the_commands_terminal_follows_a_resize(benchvet):
    job = benchvet.script("job", 'touch waiting; until [ "$(stty size <&3)" = "30 99" ]; do '
                                 'sleep 0.01; done 3>&1')
    master, terminal = pty.openpty()
    process = benchvet.start("wrap", job, stdout=terminal)
    wait_until((benchvet.folder / "waiting").exists, "the command")
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 30, 99, 0, 0))
    process.send_signal(signal.SIGWINCH)
    assert process.wait(timeout=60) == 0
