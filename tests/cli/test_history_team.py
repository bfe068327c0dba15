"""A history that several people keep: the order of commits, renames, and pruning."""
import subprocess
from datetime import date, timedelta

import pytest

from conftest import needs


def git(benchvet, *words):
    return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words],
                          cwd=benchvet.folder, env=benchvet.env, check=True, text=True,
                          capture_output=True).stdout.strip()


def make_commits(benchvet, count):
    git(benchvet, "init", "-q")
    for number in range(count):
        git(benchvet, "commit", "-q", "--allow-empty", "-m", str(number))
    return git(benchvet, "rev-list", "--reverse", "HEAD").split()


def import_days(benchvet, rows, *options, start=0):
    """A run a day from (name, value, commit)."""
    text = "".join(f"{name},{value + day % 3},{date(2020, 1, 1) + timedelta(day)},{commit}\n"
                   for day, (name, value, commit) in enumerate(rows, start))
    benchvet("import", *options, benchvet.write("in.csv", "name,value,time,commit\n" + text))


def steps(benchvet, *words):
    return [(change["index"], change["verdict"])
            for change in benchvet.json("history", "--changes", *words)["changes"]]


@needs("git")
def test_a_backfill_is_ordered_by_its_commits(benchvet):
    commits = make_commits(benchvet, 20)
    import_days(benchvet, [("job", 1500, commit) for commit in commits[10:]]
                + [("job", 1000, commit[:9].upper()) for commit in commits[:10]]
                + [("job", 9000, "f" * 40), ("job", 9000, commits[0][:3])])
    assert steps(benchvet, "job")[0] == (10, "better")
    assert steps(benchvet, "job", "--along", "HEAD") == [(10, "worse")]
    assert steps(benchvet, "--along", "HEAD") == [(10, "worse")]
    newest = benchvet.json("history", "--along", "HEAD~1", "-n", 2)
    assert [run["commit"] for run in newest["runs"]] == commits[17:19]
    assert newest["more"] and newest["astray"] == 3
    assert "left out 2 runs" in benchvet("history", "job", "--along", "HEAD").stdout


@needs("git")
def test_a_line_without_runs_or_commits_is_explained(benchvet):
    make_commits(benchvet, 1)
    import_days(benchvet, [("job", 1000, "f" * 40)])
    assert "shallow" in benchvet("history", "job", "--along", "HEAD").stderr
    for revision in ("nowhere", "--all"):
        assert "no commits" in benchvet("history", f"--along={revision}", status=2).stderr


def values(benchvet, *words):
    return [run["value"] // 100 for run in benchvet.json("history", *words)["runs"]]


def test_a_renamed_benchmark_continues_its_trend(benchvet):
    import_days(benchvet, [("a", 1000, "")] * 5 + [("b", 1000, "")] * 5 + [("c", 1500, "")] * 10)
    assert steps(benchvet) == []
    benchvet("rename", "a", "b")
    assert benchvet.json("rename", "b", "c")["renames"] == {"a": "c", "b": "c"}
    assert steps(benchvet) == steps(benchvet, "c") == [(10, "worse")]
    assert values(benchvet, "c", "-n", 11) == [10] + [15] * 10
    assert benchvet.json("report", "--site", "site")["benchmark_count"] == 1
    assert benchvet.json("rename", "c", "a")["renames"] == {"b": "a", "c": "a"}
    assert benchvet.json("rename", "--delete", "c")["renames"] == {"b": "a"}
    assert values(benchvet, "a") == [10] * 10


def test_a_rename_needs_two_names_that_never_met(benchvet):
    benchvet("import", benchvet.write("in.csv", "name,value\na,1\nb,2\n"))
    for words, cause in ((["a", "b"], "has both"), (["a", "c"], "benchmark 'c'"), (["a"], "give"),
                         (["a", "a"], "the same"), (["-d", "a"], "no former name")):
        assert cause in benchvet("rename", *words, status=2).stderr
    assert benchvet.json("rename")["renames"] == {}


def test_two_benchmarks_of_one_run_never_share_a_trend(benchvet):
    def store(day, *options, **costs):
        rows = "".join(f"{name},{cost},2020-01-{day:02}\n" for name, cost in costs.items())
        benchvet("import", *options, benchvet.write("in.csv", "name,value,time\n" + rows))

    store(1, a=1000, b=2000)
    store(2, c=1000)
    store(3, d=1000)
    benchvet("rename", "a", "c")
    assert "has both" in benchvet("rename", "b", "c", status=2).stderr
    assert "has both" in benchvet("rename", "c", "b", status=2).stderr
    benchvet("rename", "a", "c")

    there = ("--db", "there.db")
    store(4, *there, b=2000)
    store(5, *there, c=1000)
    benchvet("rename", *there, "b", "c")
    benchvet("merge", "there.db")
    assert benchvet.json("rename")["renames"] == {"a": "c"}

    store(6, a=5000, c=1000)
    assert values(benchvet, "c") == [10] * 4


def test_renames_travel_and_those_here_win(benchvet):
    import_days(benchvet, [("a", 1000, ""), ("b", 1000, "")])
    benchvet("rename", "a", "b")
    benchvet("export", "--all", "-o", "out.db")
    there = ("--db", "there.db", "--project", "other")
    benchvet("merge", *there, "out.db")
    assert len(values(benchvet, "b", *there)) == 2
    benchvet("rename", "b", "a")
    benchvet("merge", "out.db")
    assert benchvet.json("rename")["renames"] == {"b": "a"}


def merged(benchvet, *words):
    [file] = benchvet.json("merge", *words)["files"]
    return file["added"], file["pruned"]


def test_a_pruned_run_does_not_return(benchvet):
    for _ in range(3):
        benchvet("run", "-w", 0, "-r", 1, "true")
    benchvet("export", "--all-projects", "-o", "old.db")
    benchvet("prune", "--dry-run", "last~1")
    benchvet("prune", "last")
    assert "left out 1 pruned run" in benchvet("merge", "old.db").stdout

    benchvet("export", "--all", "-o", "whole.db")
    benchvet("export", "last", "-o", "part.db")
    assert merged(benchvet, "--db", "new.db", "whole.db") == (2, 0)
    assert merged(benchvet, "--db", "new.db", "old.db") == (0, 1)
    assert merged(benchvet, "--db", "part.db", "old.db") == (2, 0)
    assert merged(benchvet, "--db", "old.db", "whole.db") == (0, 0)
    assert len(benchvet.json("history", "--db", "old.db")["runs"]) == 3

    assert merged(benchvet, "--revive", "old.db") == (1, 0)
    benchvet("export", "--all", "--force", "-o", "whole.db")
    assert merged(benchvet, "--db", "fresh.db", "whole.db") == (3, 0)


def test_a_pruned_import_does_not_return_under_another_id(benchvet):
    data = benchvet.write("in.txt", "1\n2\n")
    benchvet("import", data)
    benchvet("import", "--db", "theirs.db", data)
    benchvet("prune", "last")
    assert merged(benchvet, "theirs.db") == (0, 1)


@needs("git")
@pytest.mark.parametrize("words, name", [
    (["run", "-w", 0, "-r", 2, "-n", "job", "true"], "job"),
    (["wrap", "-r", 2, "echo BenchmarkJob 10 5 ns/op"], "BenchmarkJob"),
])
def test_each_revision_is_a_point_at_its_own_commit(benchvet, words, name):
    commits = make_commits(benchvet, 3)
    benchvet(words[0], "--revisions", "HEAD~1,HEAD~2,HEAD", *words[1:])

    def followed(*options):
        return [run["commit"] for run in benchvet.json("history", name, *options)["runs"]]

    assert followed("--along", "HEAD") == commits
    assert followed("--along", "HEAD", "--commit", commits[0]) == commits[:1]
    assert followed() == commits[2:]
    assert "left out 2 revisions measured only for" in benchvet("history", name).stdout
    benchvet(*words)
    assert followed() == commits[2:] * 2
    site = benchvet.json("report", "--site", "site", "--along", "HEAD",
                         "--commit-url", "https://example.org/{commit}")
    [page] = (benchvet.folder / "site/benchmarks").iterdir()
    assert site["benchmark_count"] == 1
    assert all(f"example.org/{commit}" in page.read_text() for commit in commits)
