"""`suite --each`, and trends from races, on commands that print their cost."""
import html
import shlex
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from conftest import PROGRAM, wait_until

DEFAULTS = "[suite]\nmetric = cost=([0-9]+)\nwarmup = 0\nruns = 6\n"
# The machine's speed is a file outside the repository.
JOB = "echo $(($(cat cost) * $(cat $HOME/speed) + HYPERFINE_ITERATION * $(cat noise) % 7))"
INI = DEFAULTS + "[run job]\ncommand = sh job\n"


def commit_costs(project, costs, ini=INI):
    project.benchvet.write("speed", "10")
    project.write({"benchmarks.ini": ini, "job": JOB})
    return [project.commit({"cost": cost, "noise": number + 1}, f"Change <{number}>")
            for number, cost in enumerate(costs)]


def race(project, base, candidate, speed=10):
    project.benchvet.write("speed", str(speed))
    project("suite", "--revisions", f"{base},{candidate}")


def trend(project, *words):
    return project.json("history", "job", "--changes", *words)


def steps(document):
    return [(change["commit"], round(change["ratio"], 2)) for change in document["changes"]]


def stored(project):
    return len(project.json("query", "SELECT run FROM runs")["rows"])


def test_each_commit_is_one_point_and_a_step_has_its_own_size(project):
    commits = commit_costs(project, [1000, 1005, 1010, 1111, 1116, 1121])
    project.git("tag", "-a", "-m", "Release", "v2", commits[3])
    answer = project.json("suite", "--each", f"{commits[0]}..main")
    assert len(answer["races"]) == 5 and steps(answer) == [(commits[3], 1.1)]
    for order in ([], ["--along", "main"]):
        found = trend(project, *order)
        assert [run["commit"] for run in found["runs"]] == commits
        assert [run["raced_against"] for run in found["runs"]] == [None, 0, 1, 2, 3, 4]
        [change] = found["changes"]
        assert change["ci"][0] < 1.1 < change["ci"][1] < 1.11 and change["index"] == 3
        assert (change["tag"], change["subject"]) == ("v2", "Change <3>")
        widths = [run["band"][1] / run["band"][0] for run in found["runs"][1:]]
        assert widths[-1] > widths[0] > 1
        assert [run["commit"] for run in trend(project, "-n", 4, *order)["runs"]] == commits[2:]
    assert f"after commit {commits[2][:8]}, up to: Change <3>" in project(
        "history", "--changes").stdout
    project("report", "--site", "../site", "--along", "main")
    for page in (project.benchvet.folder / "site").rglob("*.html"):
        assert all(word in page.read_text() for word in ("v2", html.escape("Change <3>"), "10.0%"))
    project("report", "-o", "../last.html")
    assert "6 points, from races" in project.benchvet.read("last.html")


def test_a_revision_that_fails_is_stepped_over_for_that_section_only(project):
    ini = INI + "build = test $(cat cost) != 7\n[run other]\ncommand = cat noise\n"
    commits = commit_costs(project, ["(", 1000, 7, "(", 1200, 1200], ini)
    answer = project.json("suite", "--each", ",".join(commits))
    assert [(one["section"], one["commit"]) for one in answer["stepped_over"]] == [
        ("job", commits[index]) for index in (0, 2, 3)]
    assert steps(trend(project, "--along", "main")) == [(commits[4], 1.2)]
    assert [run["commit"] for run in trend(project, "--along", "main")["runs"]
            if run["value"]] == [commits[1], *commits[4:]]
    assert len(project.json("history", "other", "--along", "main")["runs"]) == 6

    before = stored(project)
    again = project.json("suite", "--each", ",".join(commits))
    assert again["races"] == answer["races"] and again["resumed"] == 7
    assert stored(project) == before


@pytest.mark.parametrize("build", ["", "build = true\n"])
def test_no_revision_is_blamed_for_a_missing_launcher(project, benchvet, build):
    commit_costs(project, [1000] * 3, INI + build)
    alone = benchvet.folder / "bin"
    alone.mkdir()
    ended = subprocess.run([shutil.copy(PROGRAM, alone), "suite", "--each", "main~2..main"],
                           cwd=project.folder, env=benchvet.env, capture_output=True, text=True)
    assert ended.returncode == 2 and ended.stderr.count("make install") == 1
    assert "stepping over" not in ended.stderr


def test_it_resumes_after_an_interruption_and_races_anew_for_other_options(project, benchvet):
    commits = commit_costs(project, [1000, 1000])
    project.commit({"job": "test ! -e $HOME/stop || { touch $HOME/held; sleep 60; }; " + JOB})
    benchvet.write("stop", "")
    words = ("suite", "--each", f"{commits[0]}..main")
    running = benchvet.start(*words, cwd=project.folder)
    wait_until((benchvet.folder / "held").exists, "the second race has begun")
    running.send_signal(signal.SIGINT)
    assert "goes on from here" in running.communicate()[0]
    (benchvet.folder / "stop").unlink()
    answer = project.json(*words)
    assert (len(answer["races"]), answer["resumed"]) == (2, 1)
    assert len(trend(project, "--along", "main")["runs"]) == 3
    assert project.json(*words, "--runs", 7)["resumed"] == 0


def test_races_on_each_merge_are_free_of_the_machine(project, benchvet):
    commits = commit_costs(project, [1000] * 3 + [1050] * 7)
    for index in range(9):
        race(project, *commits[index:index + 2], speed=10 if index < 5 else 15)
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_run SET host = 'runner' || (key % 3)")
    for order in ([], ["--along", "main"]):
        found = trend(project, *order)
        assert steps(found) == [(commits[3], 1.05)] and found["changes"][0]["under_load"] is False
        assert found["runs"][-1]["value"] / found["runs"][0]["value"] == pytest.approx(1.05, 0.01)
        assert project.json("report", "--site", "../site", *order)["change_count"] == 1
    [page] = (benchvet.folder / "site/benchmarks").iterdir()
    assert page.read_text().count('class="curve"') == 1


def test_a_harness_has_a_chain_for_each_benchmark_also_across_a_renaming(project):
    def commit(name, cost):
        lines = "".join(f'echo "Benchmark{one}-2 100 $(({ns} + HYPERFINE_ITERATION % 3)) ns/op"\n'
                        for one, ns in (("Flat", 1000), (name, cost)))
        return project.commit({"bench": lines})

    project.write({"benchmarks.ini": "[wrap all]\ncommand = sh bench\nruns = 6\n"})
    commits = [commit("Old", 1000), commit("Old", 1200), commit("New", 1200), commit("New", 1500)]
    changes = project.json("suite", "--each", f"{commits[0]}..main")["changes"]
    assert [change["commit"] for change in changes] == [commits[3], commits[1]]
    project("rename", *(change["benchmark"] for change in changes[::-1]))
    found = project.json("history", "New", "--changes", "--along", "main")
    assert steps(found) == [(commits[1], 1.2), (commits[3], 1.25)]


@pytest.mark.parametrize("broken", ["", "echo no benchmarks here", "exec ./absent"])
def test_a_revision_whose_harness_reports_nothing_is_stepped_over(project, broken):
    def bench(cost):
        return f'echo "BenchmarkA-2 100 $(({cost} + HYPERFINE_ITERATION % 3)) ns/op"'

    project.write({"benchmarks.ini": "[wrap all]\ncommand = sh bench\nruns = 6\n"})
    commits = [project.commit({"bench": text})
               for text in (broken, bench(1000), broken, bench(1200))]
    for _ in range(2):
        answer = project.json("suite", "--each", f"{commits[0]}..main")
        assert steps(answer) == [(commits[3], 1.2)]


def test_load_is_no_cause_of_a_count(benchvet):
    job = benchvet.script("job", "echo $1")
    for count in [100] * 4 + [200] * 4:
        benchvet("run", "-w", 0, "-r", 1, "-n", "job", "--metric", "calls=([0-9]+)",
                 f"{job} {count}")
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_finding SET status = 'fail' WHERE rule = 'system.load'")
    [change] = benchvet.json("history", "job", "--changes")["changes"]
    assert not change["under_load"] and change["cause"].startswith("the workload changed")


def test_a_branch_that_was_not_merged_is_no_step(project):
    commits = commit_costs(project, [1000] * 4)
    project.git("checkout", "-q", "-b", "slow", commits[2])
    project.commit({"cost": 2000})
    for pair in (commits[:2], commits[1:3], (commits[2], "slow"), commits[2:]):
        race(project, *pair)
    assert steps(trend(project)) == steps(trend(project, "--along", "main")) == []


@pytest.mark.parametrize("by_each", [True, False])
def test_a_later_race_over_the_whole_range_keeps_the_step_at_its_commit(project, by_each):
    commits = commit_costs(project, [1000, 1000, 1300, 1300, 1300])
    if by_each:
        project("suite", "--each", f"{commits[0]}..{commits[3]}")
    else:
        for pair in zip(commits, commits[1:]):
            race(project, *pair)
    race(project, commits[0], commits[4])
    assert steps(trend(project)) == [(commits[2], 1.3)]


def test_the_narrowest_race_tells_a_step_once(project):
    commits = commit_costs(project, [1000, 1000, 1300, 1300])
    project("suite", "--each", f"{commits[0]},{commits[3]}")
    assert steps(trend(project, "--along", "main")) == [(commits[3], 1.3)]
    project("suite", "--each", f"{commits[0]}..main")
    assert steps(trend(project, "--along", "main")) == [(commits[2], 1.3)]


def test_the_bisection_that_a_step_offers_leaves_one_step(project):
    commits = commit_costs(project, [1000] * 4 + [1300] * 4)
    [change] = project.json("suite", "--each", ",".join(commits[:2] + commits[6:]))["changes"]
    assert commits[4][:10] in project(*shlex.split(change["bisect"])[1:], "-n", "job").stdout
    assert steps(trend(project, "--along", "main")) == [(commits[4], 1.3)]
    assert steps(trend(project)) == [(commits[6], 1.3)]


def test_the_bisection_that_a_step_offers_follows_the_metric_of_the_step(project):
    commits = commit_costs(project, [1000] * 2 + [1300] * 2, INI.replace(
        "metric = cost=([0-9]+)", "metric = flat=(7)\nmetric = cost=([0-9]+)\nby = cost"
    ).replace("sh job", "sh job; echo 7"))
    text = project("suite", "--each", f"{commits[0]},{commits[3]}").stdout
    assert "to find or confirm the commit:" in text
    [change] = trend(project)["changes"]
    assert f"{commits[2][:10]} made cost" in project(*shlex.split(change["bisect"])[1:]).stdout


def test_two_revisions_are_a_history_and_a_lone_race_is_not(project):
    commits = commit_costs(project, [1000, 1300])
    race(project, *commits)
    assert steps(trend(project)) == []
    project("suite", "--each", ",".join(commits))
    assert steps(trend(project)) == [(commits[1], 1.3)]
    assert "each=" not in project("history").stdout


def test_steps_below_the_threshold_that_add_up_are_a_change(project):
    commits = commit_costs(project, [1000, 1006, 1012, 1018, 1024])
    assert project.json("suite", "--each", f"{commits[0]}..main")["changes"] == []
    text = project("history", "--changes").stdout
    assert "in all +2.4%" in text and "1 of 1 benchmark changed" in text
    assert "0 of 1 benchmark changed" in project("history", "--changes", "--threshold=3%").stdout


def test_several_revisions_against_one_base_are_a_chain(project):
    commits = commit_costs(project, [1000, 1300, 1300, 1300])
    project("suite", "--revisions", ",".join(commits))
    assert steps(trend(project, "--along", "main")) == [(commits[1], 1.3)]


def test_a_step_between_two_chains_is_found_in_the_medians(project):
    commits = commit_costs(project, [1000] * 4 + [1500] * 4)
    project("suite", "--each", f"{commits[0]}..{commits[3]}")
    project("suite", "--each", f"{commits[4]}..main")
    found = trend(project, "--along", "main")
    assert steps(found) == [(commits[4], 1.5)] and found["changes"][0]["ci"] is None


@pytest.mark.parametrize("words, status, cause", [
    (["main"], 2, "two commits"), (["main~1,."], 2, "commit the edits"),
    (["main..main~1"], 2, "older revision first"), (["nothing..main"], 2, "nothing"),
    (["main~1..main", "--gate"], 2, "no --gate"),
    (["main~1..main", "--revisions", "main,."], 2, "no --revisions"),
    (["main~1..main", "--build", "false"], 4, "no two of these revisions"),
])
def test_a_refusal_names_its_cause(project, words, status, cause):
    commit_costs(project, [1000, 1000])
    project.write({"cost": 5})
    assert cause in project("suite", "--each", *words, status=status).stderr
