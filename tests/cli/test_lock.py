"""The machine-wide lock, through `benchvet lock`."""
import fcntl
import os
import re
import signal
import subprocess

import pytest

from conftest import PROGRAM, wait_until

AT_ONCE = ("--lock-timeout", "0")


def hold(benchvet, *options):
    """A holder that ends when its input does."""
    process = benchvet.start("lock", *options, "--", "sh", "-c", "echo held; exec cat",
                             stdin=subprocess.PIPE)
    assert process.stdout.readline() == "held\n"
    return process


def is_free(benchvet, *options):
    return benchvet("lock", *AT_ONCE, *options, "--", "true", status=(0, 125)).returncode == 0


def job(benchvet):
    return benchvet.write("job", "#!/bin/sh\nmkdir busy && sleep 0.03 && rmdir busy\n", 0o755)


def test_holders_take_turns(benchvet):
    script = job(benchvet)
    processes = [benchvet.start("lock", "--", script) for _ in range(5)]
    assert [process.wait() for process in processes] == [0] * 5


def test_a_waiter_is_told_who_holds_it_and_since_when(benchvet):
    holder = hold(benchvet)
    waiter = benchvet.start("lock", "--", "echo", "my turn")
    told = waiter.stderr.readline()
    assert re.search(rf"`benchvet lock -- sh .*` \(pid {holder.pid}, user \S+\) since 2\d+-", told)
    holder.stdin.close()
    assert waiter.stdout.read() == "my turn\n"


def test_a_wait_times_out_without_running_the_program(benchvet):
    holder = hold(benchvet)
    result = benchvet("lock", "--lock-timeout", "50ms", "--", "echo", "ran", status=125)
    assert result.stdout == ""
    assert "still held by" in result.stderr and f"pid {holder.pid}" in result.stderr


def test_shared_holders_admit_only_each_other(benchvet):
    holder = hold(benchvet, "--shared")
    assert is_free(benchvet, "--shared") and not is_free(benchvet)
    holder.communicate()
    hold(benchvet)
    assert not is_free(benchvet, "--shared")


def test_new_shared_work_waits_behind_a_waiting_benchmark(benchvet):
    holder = hold(benchvet, "--shared")
    waiters = []
    for options, name in [((), "alone"), (("--shared",), "shared")]:
        waiters.append(benchvet.start("lock", *options, "--", "sh", "-c", f"echo {name} >>order"))
        assert "waiting" in waiters[-1].stderr.readline()
    holder.stdin.close()
    assert [waiter.wait() for waiter in waiters] == [0, 0]
    assert (benchvet.folder / "order").read_text().split() == ["alone", "shared"]


def test_a_dead_holder_frees_it_though_its_child_lives(benchvet):
    holder = hold(benchvet)
    holder.kill()
    holder.wait()
    assert is_free(benchvet)
    holder.stdin.write("alive\n")
    holder.stdin.close()
    assert holder.stdout.read() == "alive\n"


@pytest.mark.parametrize("outer", [(), ("--shared",)])
@pytest.mark.parametrize("between", [(), ("env", "-u", "BENCHVET_LOCK_HOLDERS")])
def test_nested_calls_do_not_wait_for_their_holder(benchvet, outer, between):
    inner = (*between, PROGRAM, "lock", *AT_ONCE, "--")
    assert benchvet("lock", *outer, "--", *inner, *inner, "echo", "in").stdout == "in\n"


def test_a_nested_call_that_lost_its_parent_is_still_nested(benchvet):
    script = '( (sleep 0.05; "$0" lock --lock-timeout 0 -- echo in) & ) | cat'
    assert benchvet("lock", "--", "sh", "-c", script, PROGRAM).stdout == "in\n"


def test_nested_calls_take_turns_with_each_other(benchvet):
    benchvet("lock", "--", "sh", "-c", '"$0" lock -- "$1" & "$0" lock -- "$1" && wait $!', PROGRAM,
             job(benchvet))


def test_the_variable_of_a_finished_holder_opens_no_door(benchvet):
    stale = benchvet("lock", "--", "printenv", "BENCHVET_LOCK_HOLDERS").stdout.strip()
    hold(benchvet)
    benchvet("lock", *AT_ONCE, "--", "true", env={"BENCHVET_LOCK_HOLDERS": stale}, status=125)


@pytest.mark.parametrize("plant", [
    lambda victim, path: path.symlink_to(victim),
    lambda victim, path: path.symlink_to(victim.with_name("absent")),
    lambda victim, path: os.link(victim, path),
    lambda victim, path: os.mkfifo(path),
    lambda victim, path: path.mkdir(),
])
def test_what_is_planted_at_its_path_does_no_harm(benchvet, plant):
    victim = benchvet.write("victim", "precious", 0o600)
    plant(victim, benchvet.folder / "lock")
    hold(benchvet)
    assert not is_free(benchvet)
    assert (victim.read_text(), victim.stat().st_mode & 0o777) == ("precious", 0o600)
    assert not victim.with_name("absent").exists()


def test_every_user_can_open_it_whatever_the_umask(benchvet):
    benchvet("lock", "--", "true", umask=0o077)
    assert (benchvet.folder / "lock").stat().st_mode & 0o444 == 0o444


def test_it_is_the_lock_that_flock_takes(benchvet):
    with open(benchvet.folder / "lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "another process" in benchvet("lock", *AT_ONCE, "--", "true", status=125).stderr


def test_a_waiter_follows_a_replaced_file(benchvet):
    holder = hold(benchvet)
    waiter = benchvet.start("lock", "--", "sh", "-c", "echo held; exec cat", stdin=subprocess.PIPE)
    waiter.stderr.readline()
    (benchvet.folder / "lock").unlink()
    holder.stdin.close()
    assert waiter.stdout.readline() == "held\n"
    assert not is_free(benchvet)


def test_statuses_are_the_programs_own_or_those_of_timeout(benchvet):
    benchvet("lock", "--", "sh", "-c", "exit 7", status=7)
    assert "no-such" in benchvet("lock", "--", "./no-such", status=127).stderr
    benchvet("lock", "--", benchvet.write("text", ""), status=126)
    assert "after `--`" in benchvet("lock", "true", status=125).stderr
    missing = {"BENCHVET_LOCK": str(benchvet.folder / "no/lock")}
    assert "no/lock" in benchvet("lock", "--", "true", env=missing, status=125).stderr


def test_a_signal_reaches_the_program(benchvet):
    holder = hold(benchvet)
    holder.terminate()
    wait_until(lambda: holder.poll() is not None, "the holder to end")
    assert holder.returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize("verb, trouble", [("run", 2), ("wrap", 125)])
def test_benchmarks_wait_for_it_unless_told_not_to(benchvet, verb, trouble):
    once = ("--no-store", "-w", "0", "-r", "1", "touch ran")
    hold(benchvet, "--shared")
    assert "still held by" in benchvet(verb, *AT_ONCE, *once, status=trouble).stderr
    assert not (benchvet.folder / "ran").exists()
    benchvet(verb, "--no-lock", *once)
    assert (benchvet.folder / "ran").exists()


def test_a_benchmark_may_call_benchvet(benchvet):
    benchvet("run", "--no-store", "-w", "0", "-r", "1", f"{PROGRAM} lock --lock-timeout 0 -- true")
