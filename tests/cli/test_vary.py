"""`--vary` by process. The conditions that need root, and the shield, are tested in tests/lab."""
import os
import shlex
from pathlib import Path

import pytest

from documents import metric

CPUS = sorted(os.sched_getaffinity(0))
STATUS = Path("/proc/self/status").read_text()
THP = Path("/sys/kernel/mm/transparent_hugepage/enabled")
two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")


def reporter(field):
    """A command whose metric is the last number of that line in its own status."""
    return "--metric", rf"seen=^{field}:\s+(\d+)$", "cat /proc/self/status"


def seen(run):
    return [set(metric(benchmark, "seen")["samples"]) for benchmark in run["benchmarks"]]


@two_cpus
@pytest.mark.parametrize("verb", ["run", "wrap"])
def test_each_variant_runs_on_its_cpus_and_records_them(benchvet, verb):
    run = benchvet.json(verb, "-r", 3, "--cpus", CPUS[0], "--vary", f"cpus={CPUS[0]},{CPUS[1]}",
                        *reporter("Cpus_allowed_list"))
    assert seen(run) == [{CPUS[0]}, {CPUS[1]}]
    stored = benchvet.json("show", "last")
    assert [(variant["parameters"]["cpus"], variant["facts"]["process.affinity"])
            for variant in stored["variants"]] == [(str(cpu), str(cpu)) for cpu in CPUS[:2]]


@pytest.mark.skipif("THP_enabled:\t1" not in STATUS or "[never]" in THP.read_text(),
                    reason="this machine has no huge pages")
def test_huge_pages_are_switched_for_each_execution(benchvet):
    run = benchvet.json("run", "-r", 4, "--vary", "THP = On, off", *reporter("THP_enabled"))
    assert seen(run) == [{1}, {0}]
    assert [variant["facts"]["process.thp"] for variant in run["variants"]] == ["on", "off"]


def test_aslr_is_switched_for_each_execution(benchvet):
    trial = benchvet("run", "-r", 1, "--vary", "aslr=on,off", "true", status=(0, 2))
    if "cannot take effect" in trial.stderr:
        pytest.skip(trial.stderr)
    run = benchvet.json("run", "-r", 4, "--vary", "aslr=on,off", "--metric", r"seen=^000(\d)",
                        "cat /proc/self/personality")
    assert seen(run) == [{0}, {4}]


@two_cpus
def test_compare_prints_a_line_that_tests_the_difference(benchvet):
    for cpu in CPUS[:2]:
        benchvet("run", "-r", 2, "--cpus", cpu, "echo 'a b'")
    line = next(line for line in benchvet("compare", "last~1", "last").stdout.splitlines()
                if "--vary" in line)
    verb, *words = shlex.split(line)[1:]
    assert [variant["name"] for variant in benchvet.json(verb, *words)["variants"]] == [
        f"echo 'a b' [cpus={cpu}]" for cpu in CPUS[:2]]


@pytest.mark.parametrize("options, complaint", [
    (("--vary", "colour=red"), "choose from cpus, aslr"),
    (("--vary", "aslr=on,sideways"), "not 'sideways'"),
    (("--vary", "aslr"), "takes on,off"),
    (("--vary", "aslr=on,on"), "twice"),
    (("--vary", "aslr=on", "--vary", "aslr=off"), "twice"),
    (("--vary", "cpus=0,1", "-L", "cpus", "1,2"), "rename the parameter"),
    (("--vary", f"cpus={CPUS[0]},8000"), "cpus=8000 cannot take effect"),
    (("--vary", "turbo=on,off"), "add --tune"),
    (("--vary", "cpus=0,1", "--order", "together"), "share one CPU"),
    (("--shield", "--cpus", CPUS[0]), "add --tune"),
])
def test_what_cannot_be_varied_is_refused_before_anything_runs(benchvet, options, complaint):
    assert complaint in benchvet("run", *options, "touch ran", status=2).stderr
    assert not (benchvet.folder / "ran").exists()


@two_cpus
def test_the_winner_may_depend_on_a_condition(benchvet):
    commands = [f"grep -q Cpus_allowed_list:.{cpu}$ /proc/self/status && echo 1 || echo 2"
                for cpu in CPUS[:2]]
    result = benchvet("run", "-r", 10, "--vary", f"cpus={CPUS[0]},{CPUS[1]}",
                      "--metric", r"cost=(\d)", *commands)
    assert "the winner changes with cpus" in result.stdout
