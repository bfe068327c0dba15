"""`bisect`, on a program that prints its cost, so that speed plays no part."""
import json
import re
import shlex
import signal

import pytest

from conftest import wait_until

BUILD = ("--build", "git rev-parse HEAD >>~/builds && ! grep -q unbuildable cost && cp cost built")
BY_COST = ("--metric", "cost=([0-9.]+)", "-w", 0, "-m", 3)


def history(project, costs):
    return [project.commit({"cost": f"{cost}.00\n"}, f"Change {i}") for i, cost in enumerate(costs)]


def bisect(project, commits, *words, command="cat built", **options):
    return project.json("bisect", *BUILD, *BY_COST, *words, commits[0], commits[-1], command,
                        **options)


def culprits(result):
    return [(one["subject"], one["ratio"] and round(one["ratio"], 2)) for one in result["culprits"]]


def test_each_change_is_named_and_each_step_is_stored(project, benchvet):
    commits = history(project, [100] * 3 + [150] * 6 + [120] * 3)
    before = project.snapshot()
    result = bisect(project, commits)
    assert culprits(result) == [("Change 3", 1.5), ("Change 9", 0.8)]
    assert [one["verdict"] for one in result["culprits"]] == ["worse", "better"]
    assert (result["culprits"][0]["commit"], result["candidates"]) == (commits[3], [])
    stored = {run["id"] for run in project.json("history")["runs"]}
    assert {step["run"] for step in result["steps"]} == stored
    assert project.json("history", "cat built")["runs"] == []
    _, row, *_ = project("history").stdout.splitlines()
    assert re.search(rf"{commits[3][:8]} worse +bisect: cat built.* \+50.0%.* Change 3", row)
    built = benchvet.read("builds").split()
    assert len(built) == len(set(built)) < len(commits)
    assert project.snapshot() == before


def test_the_answer_has_a_picture_and_the_subject(project):
    commits = history(project, [100] * 5 + [150] * 3)
    result = project("bisect", *BUILD, *BY_COST, commits[0], "main", "cat built",
                     env={"LC_ALL": "C"})
    assert f"{commits[0][:10]} _..__#.# {commits[-1][:10]}" in result.stdout
    assert f"{commits[5][:10]} made cost 1.50x" in result.stdout and "Change 5" in result.stdout
    assert "_......#  +50.0%" in result.stderr


def test_equal_ends_blame_nobody(project):
    result = bisect(project, history(project, [100, 200, 100]), status=1)
    assert (result["outcome"], result["culprits"], result["candidates"]) == ("same", [], [])


def test_a_higher_rate_is_better(project):
    commits = history(project, [100, 100, 125])
    result = project.json("bisect", *BUILD, "--metric", "rate:req/s:higher=([0-9.]+)", commits[0],
                          commits[-1], "--", "cat", "built")
    assert (culprits(result), result["culprits"][0]["verdict"]) == ([("Change 2", 1.25)], "better")


def test_commits_that_do_not_build_or_run_leave_a_range(project):
    commits = history(project, [100, 100, "unbuildable", "crash", "silent", 120, 120])
    command = "! grep -q crash built && sed /silent/d built"
    result = bisect(project, commits, command=command, status=3)
    assert (result["culprits"], result["candidates"]) == ([], commits[2:6])
    text = project("bisect", *BUILD, *BY_COST, commits[0], commits[-1], command, status=3).stdout
    assert text.count("(broken)") == 3 and "--build" in text


@pytest.mark.parametrize("end, status, cause",
                         [("unbuildable", 2, "the build of"), ("crash", 4, "status 1")])
def test_a_broken_end_is_no_answer(project, end, status, cause):
    commits = history(project, [100, 100, end])
    error = project("bisect", *BUILD, *BY_COST, commits[0], commits[-1], "grep -v crash built",
                    status=status).stderr
    assert cause in error and commits[-1][:10] in error


def test_a_timeout_is_slow(project):
    commits = history(project, [100, 100, "hang"])
    command = "grep -v hang built || sleep 600"
    result = bisect(project, commits, "--timeout", "1.5s", command=command)
    assert [(one["commit"], one["timed_out"]) for one in result["culprits"]] == [(commits[2], True)]


def test_one_benchmark_of_a_harness_is_followed(project, benchvet):
    lines = "BenchmarkParse 1000 {}.00 ns/op\nBenchmarkEmit 1000 {}.00 ns/op\n"
    commits = [project.commit({"out": lines.format(*costs)}, f"Change {i}") for i, costs in
               enumerate([(100, 100), (200, 100), (200, 100), (200, 130), (200, 130)])]
    words = (commits[0], commits[-1], "echo {filter} >~/filter; cat out")
    assert "Parse, " in project("bisect", "--wrap", *words, status=2).stderr
    assert culprits(project.json("bisect", "--benchmark", "Emit", *words)) == [("Change 3", 1.3)]
    assert "Emit" in benchvet.read("filter")


def test_a_merge_is_named_or_searched(project):
    good = project.commit({"cost": "100.00"})
    project.git("switch", "-qc", "topic")
    branch = history(project, [100, 140, 140])
    project.git("switch", "-q", "main")
    project.commit({"other": 1})
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    merge = project.git("rev-parse", "HEAD")
    ends = (good, project.commit({"other": 2}))
    assert culprits(bisect(project, ends)) == [("Merge", 1.4)]
    inner = bisect(project, ends, "--into-merges")["culprits"]
    assert [(one["commit"], one["merge"]) for one in inner] == [(branch[1], merge)]
    assert culprits(bisect(project, (branch[0], ends[1]))) == [("Change 1", 1.4)]


@pytest.mark.parametrize("words, reused", [((), 3), (("--afresh",), 0)])
def test_an_interrupted_search_resumes(project, benchvet, words, reused):
    commits = history(project, [100] * 11 + [150] * 5)
    command = (f"cat built; [ -e ~/paused ] || ! grep -q {commits[10]} ~/builds || "
               "{ touch ~/paused; sleep 600; }")
    process = benchvet.start("bisect", *BUILD, *BY_COST, commits[0], commits[-1], command,
                             cwd=project.folder)
    wait_until((benchvet.folder / "paused").exists, "the last middle")
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130 and "resumes" in process.stderr.read()
    assert "one or more of 2 commits made cost 1.50" in process.stdout.read()
    built = benchvet.read("builds")

    result = bisect(project, commits, *words, command=command)
    assert culprits(result) == [("Change 11", 1.5)] and benchvet.read("builds") == built
    assert sum(step["resumed"] for step in result["steps"]) == reused
    assert not any(step["resumed"] for step in bisect(project, commits, command=command)["steps"])


def test_a_culprit_is_told_at_once_and_survives_an_interruption(project, benchvet):
    commits = history(project, [100] * 2 + [110] * 10 + [165] * 4)
    command = (f"cat built; [ -e ~/paused ] || ! grep -q {commits[3]} ~/builds || "
               "{ touch ~/paused; sleep 600; }")
    process = benchvet.start("bisect", "--json", *BUILD, *BY_COST, commits[0], commits[-1], command,
                             cwd=project.folder)
    assert any(f"{commits[12][:10]} made cost 1.50" in line for line in process.stderr)
    wait_until((benchvet.folder / "paused").exists, "the smaller change")
    process.send_signal(signal.SIGTERM)
    result = json.load(process.stdout)
    assert (process.wait(), result["stopped"], result["unseen"]) == (143, "interruption", None)
    assert culprits(result) == [("Change 12", 1.5)] and result["candidates"] == commits[1:8]
    assert [(one["obstacle"], round(one["ratio"], 2)) for one in result["ranges"]] == [
        ("unfinished", 1.1)]


@pytest.mark.parametrize("slow", [("--build", "sleep 600", "true"), ("sleep 600",)])
def test_the_budget_ends_a_build_or_an_execution(project, slow):
    history(project, [100, 150])
    words = ("bisect", "--budget", "1s", "main~1", "main", *slow)
    result = project.json(*words, status=3)
    assert (result["outcome"], result["stopped"], result["culprits"]) == ("unsure", "budget", [])
    text = project(*words, status=3)
    assert "not known yet" in text.stdout and "--budget is spent" in text.stderr


def test_the_budget_lets_a_cleanup_finish(project, benchvet):
    history(project, [100, 150])
    project("bisect", "--budget", "2s", *BY_COST, "--cleanup", "echo >>~/begun; sleep 3; "
            "echo >>~/ended", "main~1", "main", "cat cost", status=3)
    assert benchvet.read("begun") == benchvet.read("ended")


def test_taking_turns_is_told_once(project):
    commits = [project.commit({"job": f"sleep 0.0{i}"}) for i in (1, 1, 1, 9)]
    error = project("bisect", "--order", "together", "-w", 0, "-r", 12, commits[0], commits[-1],
                    "sh job", status=(0, 3)).stderr
    assert error.count("takes turns for now") == 1


@pytest.mark.parametrize("words, cause", [
    (("main", "main~1", "true"), "older revision first"),
    (("main", "main", "true"), "the same commit"),
    (("topic", "main", "true"), "merge base"),
    (("nowhere", "main", "true"), "no revision"),
    (("main~1", "main"), "no command"),
    (("main~1", "main", "true", "false"), "one command"),
    (("--profile", "main~1", "main", "true"), "leave out --profile"),
    (("-r", 1, "main~1", "main", "true"), "at least 2"),
    (("--budget", 0, "main~1", "main", "true"), "more than 0"),
])
def test_mistakes_are_refused_before_any_build(project, benchvet, words, cause):
    history(project, [100, 100])
    project.git("switch", "-qc", "topic", "main~1")
    project.commit({"cost": 1})
    assert cause in project("bisect", *BUILD, *words, status=2).stderr
    assert not benchvet.read("builds")


def test_a_step_in_the_history_comes_with_a_line_that_finds_its_commit(project):
    commits = history(project, [100, 100, 150, 150])
    for commit in [commits[0]] * 6 + [commits[-1]] * 6:
        project("run", "--revisions", commit, *BUILD, *BY_COST[:4], "-r", 2, "-L", "file", "built",
                "-p", "true", "-p", "cp {file} 'a copy'", "-n", "other", "-n", "it", "echo 1",
                "cat a\\ copy")
    changes = project.json("history", "--changes")["changes"]
    assert len(changes) == 1 and changes[0]["bisect"] in project("history", "--changes").stdout
    assert culprits(project.json(*shlex.split(changes[0]["bisect"])[1:])) == [("Change 2", 1.5)]
