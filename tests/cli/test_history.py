"""history, baseline, query and prune."""
import csv
import io
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import date, timedelta

import pytest

from conftest import ROOT


def nightly(benchvet, values, *options, name="parse"):
    """Imports a run a day from 2020-01-01, each of its own commit. Gives the ids, oldest first."""
    rows = "".join(f"{name},{value},{date(2020, 1, 1) + timedelta(day)}T12:00:00Z,{day:08x}\n"
                   for day, value in enumerate(values))
    benchvet("import", *options, benchvet.write("in.csv", "name,value,time,commit\n" + rows))
    return ids(benchvet, name, "--all-projects")


def ids(benchvet, *options, **call):
    return [run["id"] for run in benchvet.json("history", *options, **call)["runs"]]


def test_reading_an_empty_history_explains_and_creates_nothing(benchvet):
    assert "no runs yet" in benchvet("history").stderr
    assert benchvet.json("history", "parse", "--changes")["changes"] == []
    assert benchvet.json("baseline")["baselines"] == []
    assert benchvet.json("query", "SELECT count(*) AS n FROM samples")["rows"] == [{"n": 0}]
    assert benchvet.json("prune", "--dry-run", "--older-than", "1d")["removed"] == []
    assert benchvet.json("prune", "--older-than", "1d")["removed"] == []
    for words in (["prune", "last"], ["baseline", "main", "last"], ["baseline", "-d", "main"]):
        assert " has no " in benchvet(*words, status=2).stderr
    assert benchvet.json("history", "parse")["higher_is_better"] is None
    assert not benchvet.db.exists()


def test_the_history_is_found_by_option_then_variable_then_xdg(benchvet):
    data = benchvet.write("in.txt", "1\n2\n")
    benchvet("import", data, env={"BENCHVET_DB": ""})
    benchvet("import", data, env={"BENCHVET_DB": "", "XDG_DATA_HOME": f"{benchvet.folder}/xdg"})
    benchvet("import", data, "--db", ":memory:")
    for path in (".local/share/benchvet/history.db", "xdg/benchvet/history.db", ":memory:"):
        assert len(ids(benchvet, "--db", path)) == 1
    assert not benchvet.db.exists()


def test_a_list_is_the_newest_runs_oldest_first(benchvet):
    runs = nightly(benchvet, range(100, 125))
    text = benchvet("history").stdout
    assert re.findall(r"^[0-9a-f]{10}", text, re.M) == [run[:10] for run in runs[5:]]
    assert "124 ns" in text and "--limit 0" in text
    assert benchvet.json("history", "-n", 24)["more"] and not benchvet.json("history")["more"]


def test_dates_are_local_and_until_takes_in_the_whole_day(benchvet):
    runs = nightly(benchvet, range(100, 105))
    span = ("--since", "2020-01-02", "--until", "2020-01-03")
    assert ids(benchvet, *span) == runs[1:3]
    assert ids(benchvet, *span, env={"TZ": "EAST-13"}) == runs[0:2]
    assert ids(benchvet, "--since", "2020-01-04T12:00Z", env={"TZ": "WEST+5"}) == runs[3:]
    assert ids(benchvet, "--commit", "00000002") == runs[2:3]
    assert "30d" in benchvet("history", "--since", "30", status=2).stderr


def test_a_project_scopes_names_but_not_ids(benchvet):
    runs = nightly(benchvet, [100], "--project", "other")
    assert "'other'" in benchvet("history").stderr
    assert "--project" in benchvet("show", "last", status=2).stderr
    assert benchvet.json("show", runs[0][:6])["project"] == "other"


def test_changes_are_found_and_explained(benchvet):
    runs = nightly(benchvet, [(1000 if day < 25 else 1200) + day * 7 % 5 for day in range(40)])
    nightly(benchvet, [500 + day * 3 % 5 for day in range(40)], name="flat")
    [change] = benchvet.json("history", "pars", "--changes")["changes"]
    assert (change["index"], change["run"], change["verdict"]) == (25, runs[25], "worse")
    assert change["commit_changed"] is True and change["machine_changed"] is None
    assert change["ratio"] == pytest.approx(1.2, abs=0.01)
    text = benchvet("history", "parse", "--changes").stdout
    assert "▁" in text and "00000018 → 00000019" in text
    assert benchvet("history", "parse", "--changes", env={"LANG": "C"}).stdout.isascii()
    assert "1 of 2 benchmarks changed" in benchvet("history", "--changes").stdout
    assert benchvet.json("history", "parse", "--changes", "--threshold", 30)["changes"] == []


def test_an_imported_series_continues_into_new_runs(benchvet):
    nightly(benchvet, [100])
    benchvet("run", "-w", 0, "-r", 2, "-n", "parse", "true")
    old, new = benchvet.json("history", "parse")["runs"]
    assert old["value"] == 100 and new["value"] > 0


def test_a_trend_follows_any_metric_of_a_name_of_any_bytes(benchvet):
    name = b"caf\xe9\x1b[2J"
    benchvet("run", "-w", 0, "-r", 2, "-n", name, "--tag", "a=b", "true")
    trend = benchvet.json("history", name, "--by", "max_rss", "--tag", "a=b")
    assert trend["unit"] == "byte" and trend["runs"][0]["value"] > 4096
    assert "no metric 'nope'" in benchvet("history", name, "--by", "nope", status=2).stderr
    assert "'nope'" in benchvet("history", "--changes", "--by", "nope").stderr
    for words in (["history"], ["history", name], ["query", "SELECT * FROM results"]):
        assert "\\x1b[2J" in benchvet(*words).stdout


def test_a_baseline_is_named_extended_listed_and_deleted(benchvet):
    runs = nightly(benchvet, [100, 101, 102])
    benchvet("baseline", "main", runs[0])
    assert benchvet.json("baseline", "main", "main", "last")["baselines"][0]["runs"] == runs[::2]
    benchvet("baseline", "main", "last", "missing", status=2)
    assert f"{runs[0][:10]}, {runs[2][:10]}" in benchvet("baseline").stdout
    assert "[main]" in benchvet("history").stdout
    benchvet("baseline", "--delete", "main")
    benchvet("baseline", "main", status=2)
    assert ids(benchvet) == runs


def test_a_baseline_is_listed_by_date_whatever_order_it_was_named_in(benchvet):
    runs = nightly(benchvet, [100, 101])
    text = benchvet("baseline", "main", "last", "last~1").stdout
    assert re.findall(r"^[0-9a-f]{10}", text, re.M) == [run[:10] for run in runs]
    assert benchvet("baseline").stdout.split()[-1] == "00000001"
    assert runs[1][:10] in benchvet("show", "main", status=2).stderr


def test_a_run_without_warnings_is_not_called_a_pass(benchvet):
    nightly(benchvet, [100])
    assert benchvet.json("query", "SELECT seed FROM runs")["rows"] == [{"seed": None}]
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_run SET kind = 'run'")
    assert " complete " in benchvet("history").stdout


def test_a_failed_audit_does_not_look_like_a_failed_run(benchvet):
    nightly(benchvet, [100])
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_run SET fail_count = 1, warn_count = 2")
    text = benchvet("history", "--color", "always").stdout
    assert "1 problem" in text and "fail" not in text and "\x1b[31m" not in text


def test_a_step_in_another_metric_names_it_and_no_host(benchvet):
    rows = "".join(f"job,{(100 if day < 15 else 200) + day % 3},byte,2020-01-{day:02}T12:00:00Z\n"
                   for day in range(1, 31))
    benchvet("import", benchvet.write("in.csv", "name,value,unit,time\n" + rows))
    with closing(sqlite3.connect(benchvet.db)) as db, db:
        db.execute("UPDATE stored_run SET host = 'private-' || key")
    text = benchvet("report", "--history", "job").stdout
    assert re.search(r"`job`: \w+ is .*higher", text) and "the host changed" in text
    assert "private" not in text


def test_prune_spares_baselines_and_other_projects(benchvet):
    runs = nightly(benchvet, [100, 101, 102, 103])
    elsewhere = nightly(benchvet, [100], "--project", "other", name="lex")
    benchvet("baseline", "main", runs[1])
    age = ("--older-than", "2020-01-04")
    assert "would remove 2 runs" in benchvet("prune", "--dry-run", *age).stdout
    assert ids(benchvet) == runs
    outcome = benchvet.json("prune", *age)
    assert (outcome["removed"], outcome["spared_baselines"]) == (runs[0:3:2], [runs[1]])
    assert benchvet.json("prune", "last", "main")["removed"] == [runs[3]]
    assert ids(benchvet, "--all-projects") == elsewhere + [runs[1]]


@pytest.mark.parametrize("words", [[], ["--all-projects"], ["--older-than", "30"], ["--commit", ""],
                                   ["last", "--older-than", "1d"], ["last", "missing"], [""],
                                   ["last:parse"]])
def test_prune_removes_nothing_on_a_doubtful_request(benchvet, words):
    runs = nightly(benchvet, [100])
    benchvet("prune", *words, status=2)
    assert ids(benchvet) == runs


def test_pruning_everything_leaves_only_ids_and_shrinks_the_file(benchvet):
    benchvet("run", "-w", 0, "-r", 2, "-L", "n", "1,2", "--tag", "a=b", "true {n}")
    benchvet("import", benchvet.write("in.txt", "".join(f"{10**9 + i}\n" for i in range(20000))))
    size = benchvet.db.stat().st_size
    benchvet("prune", "last", "last~1")
    with closing(sqlite3.connect(benchvet.db)) as db:
        for name, in db.execute("SELECT name FROM sqlite_master WHERE type <> 'index'").fetchall():
            left = 2 if name == "stored_pruned" else 0
            assert db.execute(f"SELECT count(*) FROM {name}").fetchone() == (left,), name
    assert benchvet.db.stat().st_size < size / 2


def test_query_prints_a_table_csv_or_json(benchvet):
    nightly(benchvet, [100], name="=1+1")
    sql = "SELECT benchmark, n, n, median / 3 AS third, NULL AS none FROM results" \
          " WHERE project = :project; -- a comment"
    assert benchvet("query", sql).stdout.splitlines()[1].split()[:3] == ["=1+1", "1", "1"]
    assert list(csv.reader(io.StringIO(benchvet("query", "--csv", "-", input=sql).stdout))) == [
        ["benchmark", "n", "n:2", "third", "none"], ["'=1+1", "1", "1", repr(100 / 3), ""]]
    assert benchvet.json("query", sql)["rows"] == [
        {"benchmark": "=1+1", "n": 1, "n:2": 1, "third": 100 / 3, "none": None}]
    assert benchvet.json("query", "SELECT 1e999 AS x, x'ff00' AS y, CAST(x'ff' AS TEXT) AS z")[
        "rows"] == [{"x": None, "y": "ff00", "z": "\ufffd"}]


def test_query_only_reads(benchvet):
    nightly(benchvet, [100])
    before = benchvet.db.read_bytes()
    for sql in ("DELETE FROM stored_run", "DELETE FROM runs", "DROP VIEW results", "VACUUM",
                "VACUUM INTO 'copy.db'", "ATTACH 'copy.db' AS x", "PRAGMA query_only = 0", "BEGIN",
                "CREATE TEMP TABLE t (x)",
                "WITH x AS (SELECT 1) DELETE FROM stored_run RETURNING 1"):
        assert "only reads" in benchvet("query", sql, status=2).stderr, sql
    for sql in ("SELECT 1; DELETE FROM stored_run", "SELECT load_extension('x')", "", "SELECT ?"):
        assert benchvet("query", sql, status=2).stdout == ""
    assert benchvet.db.read_bytes() == before and not (benchvet.folder / "copy.db").exists()


def test_query_explains_mistakes_and_prints_no_half_document(benchvet):
    assert "'median'" in benchvet("query", "SELECT medain FROM results", status=2).stderr
    assert "'results'" in benchvet("query", "SELECT * FROM result", status=2).stderr
    columns = "SELECT * FROM pragma_table_info('results')"
    assert "--views" in benchvet("query", columns, status=2).stderr
    late = "SELECT json(column1) FROM (VALUES ('1'), ('{'))"
    assert benchvet("query", "--json", late, status=2).stdout == ""


def test_an_endless_query_ends_with_its_reader(benchvet):
    endless = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT x FROM c"
    assert "--csv" in benchvet("query", endless).stderr
    read, write = os.pipe()
    os.close(read)
    for default_sigpipe, status in ((True, -13), (False, 0)):
        benchvet("query", "--csv", endless, stdout=write, restore_signals=default_sigpipe,
                 status=status)
    os.close(write)


def test_the_views_and_the_manuals_recipes_work_in_the_stock_shell(benchvet):
    benchvet("run", "-w", 0, "-r", 3, "-n", "parse", "--tag", "branch=main", "true")
    manual = (ROOT / "docs/history.md").read_text()
    views = benchvet.json("query", "--views")["views"]
    recipes = re.findall(r"```sql\n(.*?)```", manual, re.S)
    assert recipes
    for sql in recipes + [f"SELECT * FROM {view['name']}" for view in views]:
        ours = benchvet.json("query", sql)["rows"]
        shell = subprocess.run(["sqlite3", "-csv", benchvet.db, sql], capture_output=True,
                               text=True, check=True)
        assert len(list(csv.reader(io.StringIO(shell.stdout)))) == len(ours)


def harness(benchvet):
    """Prints three Go benchmarks; its first argument is the cost of the last."""
    rows = "".join(f'echo "Benchmark{name}-2 1000 $(({cost} + $$ % 3)) ns/op"\n'
                   for name, cost in (("Alpha", "${2:-1000}"), ("Bravo", 1000), ("Decode", "$1")))
    script = benchvet.write("bench", f"#!/bin/sh\necho pkg: example.org/codec\n{rows}echo PASS\n")
    script.chmod(0o755)
    return script


def race(benchvet, candidate, *options, status=0):
    bench = harness(benchvet)
    return benchvet.json("wrap", "-r", 10, *options, f"{bench} 1000", f"{bench} {candidate}",
                         status=status)


def suite(benchvet, *options, costs=(1000, 1500, 1000), status=1):
    bench = harness(benchvet)
    benchvet.write("benchmarks.ini", "".join(
        f"[wrap part{i}]\ncommand = {bench} 1000\ncommand = {bench} {cost}\nruns = 10\n"
        for i, cost in enumerate(costs)))
    benchvet("suite", "--gate", *options, status=status)


def rows(benchvet, *options):
    text = benchvet("history", *options, env={"COLUMNS": "80"}).stdout
    return re.findall(r"^[0-9a-f]{10}  \S+ \S+  (.*)", text, re.M)


def test_a_race_is_listed_by_its_outcome_and_largest_change(benchvet):
    failed = race(benchvet, "1500 1200", "--gate", status=1)
    assert "BenchmarkDecode" in failed["gate"]["reason"]
    better = race(benchvet, 500)
    passed = race(benchvet, 1000, "--gate")
    listed = rows(benchvet)
    assert re.match(r"gate: fail +BenchmarkDecode-2 +\+(49|50)\.\d%", listed[0])
    assert re.match(r"better +BenchmarkDecode-2 +-(49|50)\.\d%", listed[1])
    assert listed[2].startswith("gate: pass")
    for word, run in (("fail", failed), ("worse", failed), ("better", better), ("pass", passed)):
        assert ids(benchvet, "--verdict", word) == [run["id"]]
    assert [(run["gate_outcome"], run["verdict"]) for run in benchvet.json("history")["runs"]] == \
        [("fail", "worse"), (None, "better"), ("pass", "same")]
    assert "no run matches" in benchvet("history", "--verdict", "undecided").stderr
    assert "worse, better" in benchvet("history", "--verdict", "slow", status=2).stderr


def test_a_run_against_a_baseline_is_listed_by_that_verdict(benchvet):
    bench = harness(benchvet)
    benchvet("wrap", "-r", 10, "-n", "job", f"{bench} 1000")
    benchvet("baseline", "main", "last")
    benchvet("wrap", "-r", 10, "-n", "job", "--baseline", "main", f"{bench} 3000")
    assert re.match(r"worse +BenchmarkDecode-2 ", rows(benchvet)[1])


def test_a_fall_to_zero_is_the_largest_change(benchvet):
    benchvet("run", "-w", 0, "-r", 6, "--metric", r"cost=(\d+)", "echo 10", "echo 9", "echo 0")
    assert re.match(r"better +echo 0 ", rows(benchvet)[0])


def test_a_scan_is_not_called_a_loss(benchvet):
    benchvet("run", "-w", 0, "-r", 6, "-L", "n", "1,10,100", "--metric", r"cost=(\d+)", "echo {n}")
    assert ids(benchvet, "--verdict", "worse") == []


def test_a_suite_is_one_row_with_the_gate_of_the_whole(benchvet):
    suite(benchvet)
    suite(benchvet, costs=(1000, 1000), status=0)
    failed, passed = rows(benchvet)
    assert re.match(r"gate: fail +suite: .*Decode.* \+(49|50)", failed)
    assert passed.startswith("gate: pass")
    assert rows(benchvet, "--verdict", "pass") == rows(benchvet, "-n", 1)
    assert len(rows(benchvet, "--unfold")) == len(ids(benchvet)) == 5


def test_a_part_of_a_suite_is_not_listed_as_a_pass(benchvet):
    suite(benchvet)
    benchvet("prune", *ids(benchvet, "--verdict", "fail"))
    [row] = rows(benchvet)
    assert row.startswith("undecided") and not rows(benchvet, "--verdict", "pass")
    assert rows(benchvet, "--verdict", "undecided") == [row]
