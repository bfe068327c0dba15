"""A gate judges the figures that were meant, under the names that they had before."""
import json
import sqlite3

import pytest
from conftest import ONCE, ROOT

GATE = ("--gate", "--threshold", 10)
ANY = (0, 1, 3)


def replay(benchvet, old, new, *args, **options):
    sides = [f"cat {benchvet.write(name, text)}" for name, text in (("old", old), ("new", new))]
    return benchvet.json("wrap", *GATE, "-r", 6, *args, *sides, **options)


def imported(benchvet, text):
    return benchvet.json("import", benchvet.write("in", text))["id"]


def primary(judged):
    return next(row for row in judged["comparisons"] if row["primary"])


@pytest.mark.parametrize("by", [(), ("--by", "mean")])
def test_unread_figures_are_not_gated_by_the_wall_time(benchvet, by):
    gate = replay(benchvet, "900 widgets\n", "600 widgets\n", *by, status=3)["gate"]
    assert "`--metric`" in gate["reason"] and "`--by wall`" in gate["reason"]


def test_a_named_metric_or_a_command_without_figures_is_gated(benchvet):
    old, new = "900 widgets\n", "600 widgets\n"
    replay(benchvet, old, new, "--metric", "w::higher=([0-9]+)", status=1)
    for run in (replay(benchvet, old, new, "--by", "wall", status=ANY),
                replay(benchvet, "utf8 ok\n", "utf8 ok\n", status=ANY)):
        assert primary(run)["metric"] == "wall" and "not read" not in run["gate"]["reason"]


def test_nor_are_they_between_runs_in_a_suite_or_in_a_bisection(project):
    commits = [project.commit({"rate": f"{rate} widgets\n"}) for rate in (900, 600)]
    runs = [project.json("wrap", "-r", 3, "--", "cat", "rate")["id"] for _ in range(2)]
    assert "not read" in project.json("compare", "--gate", *runs, status=3)["gate"]["reason"]
    project.write({"benchmarks.ini": "[wrap rate]\ncommand = cat rate\nruns = 3\n"})
    suite = project("suite", "--gate", "--revisions", ",".join(commits), status=3)
    assert "not read" in " ".join((suite.stdout + suite.stderr).split())
    assert "--by wall" in project("bisect", "--wrap", *commits, "cat rate", status=2).stderr


def test_samples_of_a_few_ticks_are_judged_by_their_mean(benchvet):
    def ticks(*counts):
        return "name,value\n" + "".join(f"a,{n}00 us\n" * count for n, count in enumerate(counts))

    row = primary(replay(benchvet, ticks(40, 60), ticks(0, 60, 40), status=1))
    assert (row["metric"], row["ratio"]) == ("time:mean", pytest.approx(140 / 60))
    replay(benchvet, ticks(51, 49), ticks(49, 51), status=0)
    outlier = "name,value\n" + "a,100\n" * 30 + "a,9000\n"
    assert primary(replay(benchvet, outlier, outlier))["metric"] == "time"


@pytest.mark.parametrize("time, status", [("1 ms", 3), ("1.000 ms", 0)])
def test_equal_times_of_a_few_ticks_rule_out_no_loss_within_a_tick(benchvet, time, status):
    table = "name,value\n" + f"a,{time}\n" * 30
    replay(benchvet, table, table, status=status)


@pytest.mark.parametrize("text, status", [
    ("name,value\na,1 ms\n", 3), ("name,value\na,1.000 ms\n", 0),
    ('[{"name": "a", "unit": "ms", "value": 1}]', 3),
    ('[{"name": "a", "unit": "ms", "value": 1.5}]', 0)])
def test_nor_does_one_such_time_from_each_execution(benchvet, text, status):
    replay(benchvet, text, text, status=status)


def test_both_sides_use_the_mean_if_either_has_a_median_of_a_few_ticks(benchvet):
    def vitest(mean, median, least):
        return json.dumps({"files": [{"filepath": "f", "groups": [{"benchmarks": [
            {"name": "a", "mean": mean, "median": median, "min": least}]}]}]})

    fine = vitest(0.061, 0.04517, 0.04391)
    for old, new, ratio, status in ((vitest(0.061, 0.1, 0), vitest(0.139, 0.1, 0), 139 / 61, 1),
                                    (vitest(0.049, 0, 0), vitest(0.051, 0.1, 0), 51 / 49, 0),
                                    (fine, vitest(0.061, 0.1, 0), 1, 0),
                                    (vitest(0.061, 0.1, 0), fine, 1, 0)):
        row = primary(replay(benchvet, old, new, status=status))
        assert (row["metric"], row["ratio"]) == ("mean_time", pytest.approx(ratio))


def test_a_ranking_shows_the_means_that_it_compared(benchvet):
    report = {"files": [{"filepath": "f", "groups": [{"fullName": "g", "benchmarks": [
        {"name": "a", "mean": 0.061, "median": 0.1, "min": 0},
        {"name": "b", "mean": 0.777, "median": 0.51237, "min": 0.50119}]}]}]}
    path = benchvet.write("v.json", json.dumps(report))
    shown = benchvet("wrap", "--across", "benchmark", "--results", path, "--", "touch", path).stderr
    ranking = shown.split("ranked by")[1].split("evidence")[0]
    assert "777" in ranking and "512" not in ranking


def test_names_that_look_alike_match(benchvet):
    def values(*pairs):
        return json.dumps([{"name": name, "unit": "ms", "value": ms} for name, ms in pairs])

    row = primary(replay(benchvet, values(("a\u00a0b", 10)), values(("a b\u200b", 20)), status=1))
    assert row["benchmark"] == "a\u00a0b"
    both = values(("a\u00a0b", 10), ("a b", 30))
    assert [row["ratio"] for row in replay(benchvet, both, both)["comparisons"]] == [1, 1]


def test_stored_job_ids_match_new_runs(benchvet):
    def report(ns):
        return json.dumps({"HostEnvironmentInfo": {}, "Benchmarks": [
            {"FullName": "T.M", "DisplayInfo": f"T.M: Job-QWERTY(Jit={jit})",
             "Statistics": {"Median": ns}} for jit in "AB"]})

    old = imported(benchvet, report(100))
    with sqlite3.connect(benchvet.db) as history:
        history.execute("UPDATE stored_benchmark SET name = replace(name, 'Job', 'Job-QWERTY')")
    judged = benchvet.json("compare", old, imported(benchvet, report(300)))
    assert [row["ratio"] for row in judged["comparisons"]] == pytest.approx([3, 3])


def test_a_trend_under_a_job_id_goes_on_without_it(benchvet):
    with sqlite3.connect(benchvet.db) as history:
        history.executescript((ROOT / "tests/fixtures/history/version-2.sql").read_text())
        history.execute("UPDATE stored_benchmark SET name = 'T.M: Job-QWERTY(Jit=A)',"
                        " own_name = NULL, trend_name = NULL WHERE position = 0")
        project, count = history.execute("SELECT project, count(*) FROM stored_benchmark"
                                         " WHERE position = 0 GROUP BY 1").fetchone()
    benchvet("run", "--project", project, *ONCE, "-n", "T.M: Job(Jit=A)", "true")
    trend = benchvet.json("history", "--project", project, "T.M: Job(Jit=A)")
    assert len(trend["runs"]) + trend["astray"] == count + 1


def test_names_that_look_alike_share_a_trend(benchvet):
    def store(*names):
        benchvet("run", *ONCE, *(word for name in names for word in ("-n", name, "true")))
        return benchvet.json("rename")["renames"]

    assert store("a\u00a0b", "x  y") == store("a\u00a0b", "x  y") == {}
    assert store("a b\u200b") == {"a\u00a0b": "a b", "a b\u200b": "a b"}
    store("a b")
    assert len(benchvet.json("history", "a b")["runs"]) == 4
    benchvet("rename", "--delete", "a\u00a0b")
    assert store("a\u00a0b") == store("x y", "x  y") == {"a b\u200b": "a b"}
    benchvet("run", "--db", "theirs.db", *ONCE, "-n", "a  b", "true")
    benchvet("merge", "theirs.db")
    assert benchvet.json("rename")["renames"]["a  b"] == "a b"


@pytest.mark.parametrize("by", ["cycles", "cpu_cycles"])
def test_a_counter_stored_under_hyperfines_name_matches_new_runs(benchvet, by):
    old = imported(benchvet, "name,metric,value,unit\na,wall,1,s\na,cpu_cycles,50,count\n")
    new = imported(benchvet, json.dumps({"results": [{"command": "a", "measurements": [
        {"time_wall_clock": {"value": 1}, "cpu_cycles": {"value": 100}}]}]}))
    row = primary(benchvet.json("compare", "--by", by, old, new))
    assert row["ratio"] == pytest.approx(2)
