"""Noise measured on the live machine. The tests make the noise; they never count on quiet."""
import os
import shutil
import subprocess

import pytest

from documents import finding

CPU = min(os.sched_getaffinity(0))


@pytest.fixture
def hogs(tmp_path):
    """Three processes named "hog" that keep one CPU busy."""
    program = shutil.copy(shutil.which("sh"), tmp_path / "hog")
    processes = [subprocess.Popen([program, "-c", "while :; do :; done"]) for _ in range(3)]
    for process in processes:
        os.sched_setaffinity(process.pid, {CPU})
    yield
    for process in processes:
        process.kill()
        process.wait()


def test_a_run_names_the_processes_that_shared_its_cpu(benchvet, hogs):
    run = benchvet.json("run", "--cpus", CPU, "-w", 0, "-r", 2, "sleep 0.2")
    assert finding(run, "noise.processes")["status"] == "fail"
    assert "hog" in finding(run, "noise.processes")["summary"]


def test_waiting_for_a_busy_cpu_fails_with_the_cause(benchvet, hogs):
    audit = benchvet.json("check", "--cpus", CPU, "--wait", "0.4s", status=1)
    waited = finding(audit, "noise.wait")
    assert waited["status"] == "fail" and "hog" in waited["summary"]


def test_waiting_ends_at_once_when_only_ignored_rules_are_flagged(benchvet, hogs):
    rules = [rule["id"] for rule in benchvet.json("explain")["rules"]]
    ignored = [rule for rule in rules if rule.startswith("noise.") and rule != "noise.wait"]
    audit = benchvet.json("check", "--cpus", CPU, "--wait", "20s", "--ignore", ",".join(ignored),
                          status=(0, 1))
    assert finding(audit, "noise.wait")["status"] == "pass"
    assert "hog" in audit["facts"]["noise.busiest"]
    pressure = finding(audit, "system.pressure")
    assert pressure["status"] == "unknown" or "last second" in pressure["summary"]


def test_measuring_gives_its_figures_only_when_asked(benchvet):
    assert "measure.jitter" not in benchvet.json("check", status=(0, 1))["facts"]
    audit = benchvet.json("check", "--measure", "--cpus", CPU, status=(0, 1))
    facts = audit["facts"]
    assert facts["measure.cpus"] == facts["noise.cpus"] == str(CPU)
    assert facts["measure.direct_call"] > 0 and facts["measure.system_call"] > 0
    assert 0 <= facts["measure.jitter"] < 1
    assert finding(audit, "measure.jitter")["status"] in ("pass", "warn")


def test_measuring_ends_with_what_can_be_resolved(benchvet):
    assert "resolv" in benchvet("check", "--measure", status=(0, 1)).stdout.splitlines()[-1]
