"""`run`: commands that fail, hang or leave things behind, and signals to benchvet itself."""
import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from conftest import ONCE, alive, wait_until
from documents import finding, metric


def test_a_failure_shows_its_stderr_and_spares_the_others(benchvet):
    broken = benchvet.script("broken", "seq 100000 >&2; echo the last words >&2; exit 3")
    result = benchvet("run", "-w", 0, "-r", 3, broken, "true", status=4)
    assert "status 3" in result.stderr and "the last words" in result.stdout
    first, second = benchvet.json("show", "last")["benchmarks"]
    assert first["failed"] and metric(second, "wall")["n"] == 3


def test_a_failure_shows_no_earlier_executions_stderr(benchvet):
    job = benchvet.script("job", "case $HYPERFINE_ITERATION in 1) echo old >&2;; 3) exit 1;; esac")
    run = benchvet.json("run", "-w", 0, "-r", 4, job, status=4)
    assert run["benchmarks"][0]["failure"] == "exited with status 1"


@pytest.mark.parametrize("command, cause", [
    ("./crash", "SIGSEGV"), ("./crash; exit $?", "SIGSEGV"), ("./absent", "absent"),
    ("true && ./absent", "not found"), ("./plain", "built for this CPU"),
])
def test_ignore_failure_accepts_no_crash_and_no_missing_program(benchvet, command, cause):
    benchvet.script("crash", "kill -SEGV $$")
    benchvet.write("plain", "\0true\n", 0o755)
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


def test_a_command_that_stops_itself_fails_unless_it_is_continued(benchvet):
    stuck = benchvet.script("stuck", "echo $$ >pid; kill -STOP $$")
    woken = benchvet.script("woken", "while kill -CONT $$; do sleep 0.01; done & kill -STOP $$")
    run = benchvet.json("run", *ONCE, stuck, woken, status=4)
    assert [one["failed"] for one in run["benchmarks"]] == [1, 0]
    assert "was stopped" in run["benchmarks"][0]["failure"] and not alive(benchvet.read("pid"))


STUCK_CHILD = "sh -c 'echo $$ >>pids; kill -STOP $$'; :"


@pytest.mark.parametrize("arguments, status", [
    ([STUCK_CHILD], 4), ([f"({STUCK_CHILD} &) | cat"], 4), (["--prepare", STUCK_CHILD, "true"], 4),
    (["--build", STUCK_CHILD, "true"], 2),
    ([f"({STUCK_CHILD}) & while kill -0 $!; do sleep 1; done"], 4),
])
def test_a_stopped_descendant_hangs_nothing(benchvet, arguments, status):
    result = benchvet("run", *ONCE, *arguments, status=status)
    assert "was stopped" in result.stdout + result.stderr and not alive(benchvet.read("pids"))


WOKEN_BY_A_THREAD = """import os, signal, subprocess, threading
child = subprocess.Popen(["sleep", "600"])
child.send_signal(signal.SIGSTOP)
threading.Timer(5, os.kill, [child.pid, signal.SIGKILL]).start()
child.wait()"""


@pytest.mark.parametrize("words", [
    ["sh", "-c", "sleep 600 & kill -STOP $!; sleep 5; kill -KILL $!"],
    [sys.executable, "-c", WOKEN_BY_A_THREAD],
], ids=["sleep", "thread"])
def test_a_descendant_may_stay_stopped_while_the_command_goes_on(benchvet, words):
    benchvet("run", *ONCE, "--", *words)


@pytest.mark.parametrize("option", ["--build", "--setup", "--prepare", "--cleanup"])
def test_what_ignores_term_is_gone_before_benchvet_is(benchvet, option):
    process = benchvet.start("run", *ONCE, option, "trap '' TERM; echo $$ >pid; sleep 600", "true")
    pid = wait_until(lambda: benchvet.read("pid"), option)
    process.terminate()
    assert process.wait(timeout=60) == 143 and not alive(pid)


def test_a_timeout_ends_a_child_in_another_session(benchvet):
    job = benchvet.script("job", "setsid sleep 600 & echo $! >pid; wait")
    run = benchvet.json("run", *ONCE, "--timeout", "0.5s", job, status=4)
    assert "timed out" in run["benchmarks"][0]["failure"]
    assert not alive(int(benchvet.read("pid")))


def test_strays_are_ended_but_not_a_server_from_setup(benchvet):
    job = benchvet.script("job", "kill -0 $(cat server) || exit; sleep 600 & echo $! >>strays")
    run = benchvet.json("run", "-w", 0, "-r", 2, "-s", "sleep 600 & echo $! >server",
                        "-c", "kill $(cat server)", job)
    assert finding(run, "run.stray_process")["summary"].startswith("2 of 2")
    assert not any(map(alive, benchvet.read("strays").split())) and not finding(run, "run.cleanup")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_loses_nothing(benchvet, number):
    job = benchvet.script("job", '[ $HYPERFINE_ITERATION -lt 3 ] || '
                                 '{ echo $$ >pid; exec sleep 600; }')
    process = benchvet.start("run", "-w", 0, "-r", 9, "-c", "touch cleaned", job,
                             preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    pid = wait_until(lambda: benchvet.read("pid"), "the fourth execution")
    process.send_signal(number)
    process.communicate(timeout=60)
    run = benchvet.json("show", "last")
    assert process.returncode == 128 + number and run["status"] == "interrupted"
    assert metric(run["benchmarks"][0], "wall")["n"] == 3 and not run["benchmarks"][0]["failed"]
    assert (benchvet.folder / "cleaned").exists() and not alive(pid)


def test_after_sigkill_the_checkpoint_stays_and_the_command_goes(benchvet):
    job = benchvet.script("job", '[ $HYPERFINE_ITERATION = 0 ] && exec sleep 1.05; '
                                 'echo $$ >pid; exec sleep 600')
    process = benchvet.start("run", "-w", 0, "-r", 9, job)
    pid = wait_until(lambda: benchvet.read("pid"), "the second execution")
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
    assert benchvet.read("seen") == subprocess.check_output(show, text=True)


def test_a_suspended_execution_is_reported(benchvet):
    job = benchvet.script("job", "[ $HYPERFINE_ITERATION != 1 ] || { touch waiting; cat gate; }")
    os.mkfifo(benchvet.folder / "gate")
    process = benchvet.start("run", "-w", 0, "-r", 3, job, start_new_session=True)
    wait_until((benchvet.folder / "waiting").exists, "the second execution")
    os.killpg(process.pid, signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    os.killpg(process.pid, signal.SIGCONT)
    benchvet.write("gate", "")
    process.communicate(timeout=60)
    assert finding(benchvet.json("show", "last"), "run.suspended")["summary"].startswith("1 of 3")


def test_the_signal_that_ended_the_command_spares_conclude(benchvet):
    # benchvet is held until the command has ended, so that it finds both at once.
    job = benchvet.script("job", "echo $$ $PPID >pids; exec sleep 600")
    process = benchvet.start("run", *ONCE, "-C", "sleep 0.1; touch concluded", job)
    command, launcher = wait_until(lambda: benchvet.read("pids"), "the command").split()
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    os.kill(int(command), signal.SIGTERM)
    wait_until(lambda: os.readlink(f"/proc/{launcher}/fd/2") == os.devnull, "the launcher's answer")
    process.terminate()
    process.send_signal(signal.SIGCONT)
    assert process.wait(timeout=60) == 143 and (benchvet.folder / "concluded").exists()


def test_cleanup_runs_after_a_hook_has_killed_its_launcher(benchvet):
    benchvet("run", "-s", "kill -KILL $PPID", "-c", "touch cleaned", "true", status=2)
    assert (benchvet.folder / "cleaned").exists()


def test_a_result_that_cannot_be_stored_is_printed_and_exported(benchvet):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40000, 40000))

    benchvet("run", *ONCE, "true")
    result = benchvet("run", *ONCE, "--note", "n" * 100000, "--export-csv", "out.csv", "true",
                      preexec_fn=limit, status=2)
    assert "not stored" in result.stderr and "usage" in result.stdout
    assert "true" in benchvet.read("out.csv") and len(benchvet.json("history")["runs"]) == 1


START = "(sleep 600 & echo $! >server)"
STOP = ("kill $(cat server); timeout 30 sh -c 'while kill -0 $(cat server); do sleep 0.01; done' "
        "&& touch stopped")


@pytest.mark.parametrize("arguments", [
    ["-s", START, "-c", STOP, "true"], ["-s", START, "-p", STOP, "true"], [f"{START}; {STOP}"],
    ["--keep-strays", "-C", STOP, START],
])
def test_whoever_stops_a_server_can_wait_for_it_to_be_gone(benchvet, arguments):
    benchvet("run", *ONCE, *arguments)
    assert (benchvet.folder / "stopped").exists()


def test_an_interrupted_prepare_leaves_the_server_to_cleanup(benchvet):
    process = benchvet.start("run", "-s", START, "-p", "touch waiting; sleep 600", "-c",
                             "kill $(cat server) && touch stopped", "true")
    wait_until((benchvet.folder / "waiting").exists, "--prepare")
    process.terminate()
    assert process.wait(timeout=60) == 143 and (benchvet.folder / "stopped").exists()


def test_a_signal_to_the_job_at_any_moment_ends_it_in_order(benchvet):
    for delay_ms in range(0, 40, 2):
        process = benchvet.start("run", "--no-store", "-r", 10**6, "-p", "true", "true", "-s",
                                 f"touch up{delay_ms}", "-c", f"touch down{delay_ms}",
                                 start_new_session=True)
        time.sleep(delay_ms / 1000)
        os.killpg(process.pid, signal.SIGTERM)
        _, errors = process.communicate(timeout=60)
        assert process.returncode in (143, -signal.SIGTERM) and "failed" not in errors, errors
    assert all(up.with_name("down" + up.name[2:]).exists() for up in benchvet.folder.glob("up*"))
