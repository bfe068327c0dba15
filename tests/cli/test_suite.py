"""`benchvet suite`, on commands that print their cost, so that speed plays no part."""
import shlex
import signal
import subprocess

import pytest

from conftest import wait_until

RACE = ("--revisions", "HEAD~1,HEAD", "--gate")
DEFAULTS = "[suite]\nmetric = cost=([0-9]+)\nwarmup = 0\nruns = 6\nthreshold = 2%\n"
THREE = DEFAULTS + "".join(f"[run {name}]\ncommand = cat {name}\n"
                           for name in ("parse", "emit", "link"))


def change(project, ini=THREE, **costs):
    """Commits the suite with every cost at 100, and then the costs given."""
    project.commit({"benchmarks.ini": ini, "parse": 100, "emit": 100, "link": 100})
    return project.commit(costs)


def verdicts(document):
    return {one["benchmark"]: one["verdict"] for one in document["comparisons"] if one["primary"]}


def unfolded(comment):
    head = comment.partition("<details")[0]
    assert head.count("\n") <= 25, head
    return head


def specs(benchvet, ini, *words):
    benchvet.write("benchmarks.ini", ini)
    return [run["spec"] for run in benchvet.json("suite", *words)["runs"]]


def test_one_gate_covers_the_sections_and_each_stores_the_same_verdicts(project, benchvet):
    change(project, THREE.replace("[suite]", '[suite]\nbuild = echo >>"$HOME/builds"'), parse=150)
    suite = project.json("suite", *RACE, status=1)
    assert verdicts(suite) == {"parse": "worse", "emit": "same", "link": "same"}
    assert "parse" in suite["gate"]["reason"] and benchvet.read("builds") == "\n\n"
    assert [run["gate"]["outcome"] for run in suite["runs"]] == ["fail", "pass", "pass"]
    assert [one for run in suite["runs"] for one in run["comparisons"]] == suite["comparisons"]
    assert suite["comparisons"][0]["confidence"] == pytest.approx(1 - 0.05 / 3)
    assert project.json("compare", "--gate", "suite", status=1)["gate"] == suite["gate"]
    assert project.json("report")["gate"] == suite["gate"]
    project("suite", *RACE, "emit", "link")
    project("verify", "last")


def test_sections_keep_their_own_criteria_and_limits_apply_by_name(project):
    ini = THREE + "threshold = 20\n[limits]\npar* = 8%\nemit = ignore\nlnik = 1\n"
    change(project, ini, parse=105, emit=300, link=110)
    result = project("suite", *RACE)
    assert "worse (not gated)" in result.stdout and "`lnik=1` matches no" in result.stderr
    shown = project("suite", *RACE, "--sort", "mean-time", "--style", "color").stdout
    assert shown.index("link") < shown.index("emit") and "\x1b[" in shown
    project("compare", "--gate", "suite")
    assert "link" in project.json("suite", *RACE, "--threshold", 2, status=1)["gate"]["reason"]
    project("suite", *RACE, "--shard", "2/3")
    project("suite", *RACE, "emit", status=3)


def test_the_comment_is_short_and_its_command_works(project):
    sections = "".join(f"[run s{i}]\ncommand = cat parse\n" for i in range(9))
    change(project, THREE + sections + "[run broken]\ncommand = cat absent\n", parse=150)
    comment = project("suite", *RACE, "--markdown", status=4).stdout
    head = unfolded(comment)
    assert head.startswith("> **gate: fail**") and "broken" in head and "`emit" not in head
    assert "`emit" in comment and "No such file" in comment
    assert project("report").stdout == comment
    assert project("compare", "--gate", "--markdown", "suite", status=1).stdout == comment
    project("report", "-o", "../suite.html")
    assert "gate: fail" in project.benchvet.read("suite.html")

    project.commit({"parse": 150, "absent": 1})
    again = project.json(*shlex.split(head.split("```")[1])[1:], status=4)
    assert verdicts(again)["parse"] == "worse"


def test_a_gated_run_gets_the_same_comment(project):
    change(project, parse=150)
    project("run", *RACE, "-r", 6, "--metric", "cost=([0-9]+)", "--", "cat", "parse", status=1)
    comment = project("report").stdout
    assert comment == project("compare", "--gate", "--markdown", "last", status=1).stdout
    assert unfolded(comment).startswith("> **gate: fail**")
    lenient = project("compare", "--gate", "--markdown", "--threshold", 60, "last").stdout
    project(*shlex.split(comment.split("```")[1])[1:], status=1)
    project(*shlex.split(lenient.split("```")[1])[1:])


def test_merged_shards_are_judged_as_one_and_a_missing_one_is_undecided(project):
    change(project, link=101)
    shards = [project.json("suite", *RACE, "--shard", f"{i}/4", "--db", f"../{i}.db", "-r", 6 + i)
              for i in (1, 2, 3, 4)]
    assert [list(verdicts(shard)) for shard in shards] == [["parse"], ["emit"], ["link"], []]
    assert "1 of the 3 sections" in shards[0]["gate"]["reason"]
    project("merge", "../3.db", "../1.db", "../4.db")
    assert "emit" in project.json("compare", "--gate", "suite", status=3)["gate"]["reason"]
    assert "gate: undecided" in project("report").stdout
    project("merge", "../2.db")
    assert list(verdicts(project.json("compare", "--gate", "suite"))) == ["parse", "emit", "link"]
    project("compare", "--gate", "last,last~1,last~2")
    project("compare", "--gate", "last,last~1", status=3)
    assert "gate: undecided" in project("report", "last", "last~1").stdout


@pytest.mark.parametrize("other", ["revisions", "file", "threshold"])
def test_shards_of_different_suites_are_not_mixed(project, other):
    change(project)
    project("suite", *RACE, "--shard", "1/2")
    if other == "revisions":
        project.commit({})
    if other == "file":
        project.write({"benchmarks.ini": THREE.replace("runs = 6", "runs = 7")})
    project("suite", *RACE, "--shard", "2/2", *(("--threshold", 9) if other == "threshold" else ()))
    project("compare", "--gate", "suite", status=3)
    gate = project.json("compare", "--gate", "last,last~1,last~2", status=3)["gate"]
    assert "different suites" in gate["reason"]


def test_a_new_section_is_measured_alone_only_if_the_base_cannot_run_it(project):
    more = ("[run fresh]\ncommand = cat fresh\n[run again]\ncommand = cat emit\n"
            "[run target]\nbuild = cp fresh built\ncommand = cat built\n")
    change(project, **{"benchmarks.ini": THREE + more, "fresh": 7})
    suite = project.json("suite", *RACE)
    assert suite["only_candidate"] == ["fresh", "target"] and verdicts(suite)["again"] == "same"
    assert "fresh" in unfolded(project("compare", "--gate", "--markdown", "suite").stdout)
    project.commit({"fresh": 7})
    project("suite", "--revisions", "HEAD~2,HEAD", "--gate", "fresh", status=3)
    project.git("rm", "-q", "fresh")
    project.commit({})
    project("suite", "--revisions", "HEAD~3,HEAD", "--gate", "fresh", "emit", status=4)
    project("suite", "--revisions", "HEAD,HEAD~1", "--gate", "fresh", "emit", status=4)


def test_a_harness_is_gated_by_its_benchmarks(project):
    ini = "[wrap micro]\ncommand = cat out\nruns = 6\n[limits]\nBenchmarkFlaky* = ignore\n"
    line = "Benchmark{} 1000 {}.000 ns/op\n".format
    project.commit({"benchmarks.ini": ini, "out": line("A", 100) + line("Flaky", 100)})
    project.commit({"out": line("A", 100) + line("Flaky", 200) + line("New", 5)})
    result = project("suite", *RACE, "--markdown")
    assert "BenchmarkNew" in unfolded(result.stdout) and "ns/op" not in result.stderr
    project.commit({"out": line("A", 150)})
    project("suite", "--revisions", "HEAD~2,HEAD", "--gate", status=1)


def test_a_failed_build_is_tried_once_and_spares_the_other_sections(project, benchvet):
    ini = THREE.replace("[suite]", '[suite]\nbuild = echo >>"$HOME/builds"; echo no cc; false')
    change(project, ini + "build =\n")
    comment = project("suite", *RACE, "--markdown", status=2).stdout
    assert "gate: undecided" in unfolded(comment) and "no cc" in comment and "`link" in comment
    assert benchvet.read("builds") == "\n"
    project("compare", "--gate", "suite", status=3)


def test_without_revisions_it_tracks_the_checkout_and_gates_on_a_baseline(project, benchvet):
    change(project, THREE.replace("[suite]", '[suite]\nprofile\nbuild = echo >>"$HOME/builds"'))
    assert "emit" in project("suite").stdout and benchvet.read("builds") == "\n"
    assert [run["value"] for run in project.json("history", "emit")["runs"]] == [100]
    assert "--revisions" in project("suite", "--gate", status=2).stderr
    project("compare", "--gate", "suite", status=3)
    project("baseline", "main", "suite")
    project("suite", "--gate", "--baseline", "main")
    project.write({"emit": 200})
    suite = project.json("suite", "--gate", "--baseline", "main", status=1)
    assert verdicts(suite) == {"parse": "same", "emit": "worse", "link": "same"}
    assert project.json("report")["gate"] == suite["gate"]


def test_an_edit_during_the_suite_reaches_no_section(project):
    change(project, THREE.replace("cat parse", "cat parse; echo 900 >{here}/link"))
    assert verdicts(project.json("suite", "--revisions", "HEAD,.", "--gate"))["link"] == "same"


def test_an_interrupt_keeps_what_was_measured_and_starts_no_more(project, benchvet):
    change(project, THREE.replace("cat emit", 'touch "$HOME/began"; exec sleep 100'))
    process = benchvet.start("suite", *RACE, "--markdown", cwd=project.folder)
    wait_until((benchvet.folder / "began").exists, "the second section")
    process.send_signal(signal.SIGINT)
    comment = process.communicate(timeout=60)[0]
    assert process.returncode == 130 and "undecided" in comment and "**not run**: `link`" in comment
    project("compare", "--gate", "suite", status=3)


def test_an_interrupt_ends_the_wait_for_the_lock(project, benchvet):
    change(project)
    holder = benchvet.start("lock", "--", "sh", "-c", "echo held; cat", stdin=subprocess.PIPE)
    assert holder.stdout.readline() == "held\n"
    process = benchvet.start("suite", cwd=project.folder)
    assert any("waiting" in line for line in process.stderr)
    wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll(), "its end")
    assert process.returncode == 130
    holder.stdin.close()


CLEAN = """[suite]
runs = 1
threshold = 2.5%
keep-strays = yes
[run a b]
command = true x; true '#' y
parameter-list = n 1,2
order = sequential
"""


@pytest.mark.parametrize("typed", [
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r").rstrip(),
    CLEAN.replace("\n", " \n\n\t; a note \\\n  "),
    CLEAN.replace(" = ", "\u00a0=\u00a0"),
    CLEAN.replace(" = ", ": "),
    CLEAN.replace("[suite]", "[ Suite ] # all").replace("run a b", 'RUN "a b"'),
    CLEAN.replace("keep-strays = yes", "Keep_Strays = TRUE ; daemons"),
    CLEAN.replace(" = yes", ""),
    CLEAN.replace("2.5%", '"2,5 %"  # noisy').replace("sequential", "Sequential"),
    CLEAN.replace("true x; true '#' y", "\"true x; true '#' y\"").replace("1,2", "'1,2'"),
    CLEAN.replace("x; ", "x; \\\n    "),
])
def test_a_file_as_people_type_it_means_the_same(benchvet, typed):
    assert specs(benchvet, typed) == [[
        "--runs", "1", "--order", "sequential", "--keep-strays", "--command-name", "a b",
        "--parameter-list", "n", "1,2", "--threshold", "2.5", "true x; true '#' y"]]


def test_a_long_command_is_whole(benchvet):
    command = "true " + "x" * 20000 + " ; true # end"
    assert specs(benchvet, f"[run {'n' * 300}]\ncommand = {command}\nruns = 1")[0][-1] == command


def test_a_section_overrides_the_defaults_and_the_command_line_both(benchvet):
    ini = ("[suite]\nmin-runs = 3\nprepare = : all\naslr = off\nkeep-strays = on\n"
           "[run a]\ncommand = true\nruns = 2\nprepare = : own\nkeep-strays = no\n"
           "[wrap b]\ncommand = true\nprepare =\n")
    assert specs(benchvet, ini, "--aslr", "on", "-M1", "-m1", "-i=3") == [
        ["--min-runs", "1", "--max-runs", "1", "--ignore-failure=3", "--command-name", name, *more,
         "true"] for name, more in (("a", ["--prepare", ": own"]), ("b", []))]


@pytest.mark.parametrize("mistake, line, words", [
    ("treshold = 2", 6, "did you mean 'threshold'"),
    ("runs = many", 6, "whole number"),
    ("runs = 2\nruns = 3", 7, "line 6"),
    ("runs = 2\nmin-runs = 3", 4, "[run b]"),
    ("profile = maybe", 6, "yes or no"),
    ("metric =", 6, "no value"),
    ("   --runs=5", 6, "end the line above"),
    ("results = out.json", 6, "[wrap NAME]"),
    ("gate = no", 6, "[limits]"),
    ("parameter-list = n", 6, "VAR LIST"),
    ("[run a]", 6, "line 1"),
    ("[run c]", 6, "command = "),
    ("[parse]", 6, "[run parse]"),
    ("[limit]", 6, "[limits]?"),
    ("[run c", 6, "ends with ]"),
    ("[suite]\ncommand = true", 7, "belongs under"),
    ("[limits]\na = loose", 7, "ignore"),
    ("[limits]\na = 1\na = 2", 8, "already"),
])
def test_a_mistake_gives_its_line_and_nothing_runs(benchvet, mistake, line, words):
    benchvet.write("benchmarks.ini", f"[run a]\ncommand = touch ran\n\n[run b]\ncommand = true\n"
                                     f"{mistake}\n")
    error = benchvet("suite", "a", status=2).stderr
    assert f"benchmarks.ini:{line}: " in error and words in error
    assert not (benchvet.folder / "ran").exists()


def test_wrong_usage_is_refused(benchvet):
    assert "no benchmarks.ini" in benchvet("suite", status=2).stderr
    benchvet.write("benchmarks.ini", THREE.encode("utf-16"))
    assert "UTF-8" in benchvet("suite", status=2).stderr
    benchvet.write("benchmarks.ini", THREE)
    assert "did you mean 'parse'" in benchvet("suite", "prase", status=2).stderr
    for shard in ("0/2", "3/2", "1", "a/b"):
        assert "from 1 to N" in benchvet("suite", "--shard", shard, status=2).stderr
