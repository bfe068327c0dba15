"""`run`: commands that fail, hang or leave things behind, and signals to benchvet itself."""
import os
import signal
import subprocess

import pytest
from conftest import wait_until
from helpers import ONCE, alive, finding, metric, read, script


def test_a_failure_shows_its_stderr_and_spares_the_others(benchvet):
    broken = script(benchvet, "broken", "seq 100000 >&2; echo the last words >&2; exit 3")
    result = benchvet("run", "-w", 0, "-r", 3, broken, "true", status=4)
    assert "status 3" in result.stderr and "the last words" in result.stdout
    first, second = benchvet.json("show", "last")["benchmarks"]
    assert first["failed"] and metric(second, "wall")["n"] == 3


@pytest.mark.parametrize("command, cause", [
    ("./crash", "SIGSEGV"), ("./crash; exit $?", "SIGSEGV"), ("./absent", "absent"),
    ("true && ./absent", "not found"), ("./plain", "#!"),
])
def test_ignore_failure_accepts_no_crash_and_no_missing_program(benchvet, command, cause):
    script(benchvet, "crash", "kill -SEGV $$")
    benchvet.write("plain", "true\n", 0o755)
    run = benchvet.json("run", "-i", "-w", 0, "-r", 3, "true", command, status=4)
    assert cause in run["benchmarks"][1]["failure"]
    assert run["comparisons"][0]["ratio"] is None


def test_ignore_failure_takes_a_list(benchvet):
    assert finding(benchvet.json("run", *ONCE, "-i=1,2", "exit 2"), "run.exit_status")
    benchvet("run", *ONCE, "--ignore-failure=1,2", "exit 3", status=4)


def test_a_failed_setup_fails_the_variant_and_is_cleaned_up(benchvet):
    run = benchvet.json("run", "-s", "echo no >&2; false", "-c", "touch cleaned", "touch ran",
                        status=4)
    assert run["benchmarks"][0]["failure"] == "its --setup exited with status 1\nno"
    assert (benchvet.folder / "cleaned").exists() and not (benchvet.folder / "ran").exists()


def test_a_failed_cleanup_spoils_no_sample(benchvet):
    assert finding(benchvet.json("run", *ONCE, "-c", "false", "true"), "run.cleanup")


def test_a_timeout_ends_a_child_in_another_session(benchvet):
    job = script(benchvet, "job", "setsid sleep 600 & echo $! >pid; wait")
    run = benchvet.json("run", *ONCE, "--timeout", "0.5s", job, status=4)
    assert "timed out" in run["benchmarks"][0]["failure"]
    assert not alive(read(benchvet, "pid") or 0)


def test_strays_are_ended_but_not_a_server_from_setup(benchvet):
    job = script(benchvet, "job", "kill -0 $(cat server) || exit; sleep 600 & echo $! >>strays")
    run = benchvet.json("run", "-w", 0, "-r", 2, "-s", "sleep 600 & echo $! >server",
                        "-c", "kill $(cat server)", job)
    assert finding(run, "run.stray_process")["summary"].startswith("2 of 2")
    assert not any(map(alive, read(benchvet, "strays").split())) and not finding(run, "run.cleanup")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_loses_nothing(benchvet, number):
    job = script(benchvet, "job", '[ $HYPERFINE_ITERATION -lt 3 ] || '
                                  '{ echo $$ >pid; exec sleep 600; }')
    process = benchvet.start("run", "-w", 0, "-r", 9, "-c", "touch cleaned", job,
                             preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    pid = wait_until(lambda: read(benchvet, "pid"), "the fourth execution")
    process.send_signal(number)
    process.communicate(timeout=60)
    run = benchvet.json("show", "last")
    assert process.returncode == 128 + number and run["status"] == "interrupted"
    assert metric(run["benchmarks"][0], "wall")["n"] == 3 and not run["benchmarks"][0]["failed"]
    assert (benchvet.folder / "cleaned").exists() and not alive(pid)


def test_after_sigkill_the_checkpoint_stays_and_the_command_goes(benchvet):
    job = script(benchvet, "job", '[ $HYPERFINE_ITERATION = 0 ] && exec sleep 1.05; '
                                  'echo $$ >pid; exec sleep 600')
    process = benchvet.start("run", "-w", 0, "-r", 9, job)
    pid = wait_until(lambda: read(benchvet, "pid"), "the second execution")
    process.kill()
    process.wait()
    wait_until(lambda: not alive(pid), "the command to end")
    run = benchvet.json("show", "last")
    assert run["status"] == "interrupted" and metric(run["benchmarks"][0], "wall")["n"] == 1


def test_it_copes_with_an_ignored_sigchld_and_closed_streams(benchvet):
    def spoil():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for fd in (0, 1, 2):
            os.close(fd)

    benchvet("run", *ONCE, "-p", "true", "true", preexec_fn=spoil)
    assert benchvet.json("show", "last")["status"] == "complete"


def test_commands_start_with_the_callers_signal_settings(benchvet):
    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    benchvet("run", *ONCE, "--output", "seen", "--", *show)
    assert read(benchvet, "seen") == subprocess.check_output(show, text=True)
