"""examples/compare-revisions, on a program that prints its cost, so that speed plays no part."""
import json
import os
import subprocess

import pytest

from conftest import PROGRAM, ROOT

BUILD = "cp source app && chmod +x app"
BY_COST = ("--metric", "cost=([0-9]+) ns", "-w", "0", "-r", "6")


@pytest.fixture
def compare(project):
    """Runs the script in a repository whose commits cost 100, then 150."""
    for cost in (100, 150):
        project.commit({"source": f"#!/bin/sh\necho BenchmarkParse 1000 {cost} ns/op\n"})
    env = {**project.benchvet.env, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}

    def run(*words):
        before = project.snapshot()
        result = subprocess.run([ROOT / "examples/compare-revisions", *words], cwd=project.folder,
                                env=env, capture_output=True, text=True)
        assert project.snapshot() == before
        return result

    return run


def test_a_worse_revision_fails_the_gate(compare):
    result = compare("HEAD^", "HEAD", BUILD, "{tree}/app", *BY_COST, "--json")
    verdict = json.loads(result.stdout)["comparisons"][0]
    assert result.returncode == 1
    assert (verdict["base"], verdict["candidate"]) == ("{tree}/app [base]",
                                                       "{tree}/app [candidate]")
    assert verdict["ratio"] == pytest.approx(1.5)


def test_a_better_revision_passes(compare):
    assert compare("HEAD", "HEAD^", BUILD, "{tree}/app", *BY_COST).returncode == 0


def test_the_benchmark_runs_in_the_current_folder(compare, project):
    where = f"{{tree}}/app; pwd -P >{project.benchvet.folder}/where"
    assert compare("HEAD", "HEAD^", BUILD, where, *BY_COST).returncode == 0
    assert project.benchvet.read("where") == f"{project.folder}\n"


def test_a_harness_is_wrapped(compare):
    result = compare("--wrap", "HEAD^", "HEAD", BUILD, "cd {tree} && ./app", "-r", "6", "--json")
    assert result.returncode == 1
    assert "Parse" in json.loads(result.stdout)["comparisons"][0]["benchmark"]


@pytest.mark.parametrize("words, cause", [
    (("HEAD^", "HEAD", "false", "{tree}/app"), "the build of"),
    (("--wrap", "HEAD^", "HEAD", "false", "{tree}/app"), "the build of"),
    (("nowhere", "HEAD", BUILD, "{tree}/app"), "no revision 'nowhere'"),
    (("HEAD^", "HEAD", BUILD, "./app"), "no {tree}"),
    (("HEAD^", "HEAD"), "Usage:"),
])
def test_trouble_is_not_taken_for_a_verdict(compare, words, cause):
    result = compare(*words)
    assert result.returncode == 2
    assert cause in result.stderr
