"""A history that several people keep: the order of commits, renames, and pruning."""
import subprocess
from datetime import date, timedelta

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
