"""Histories as files: the first format, export and merge, foreign contents, and accidents."""
import json
import random
import resource
import sqlite3
from contextlib import closing

import pytest

from conftest import ROOT, wait_until

FIXTURES = ROOT / "tests/fixtures/history"
RICH, PLAIN, KILLED, EARLIER, JUDGED = (digit * 24 for digit in "12356")


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        return db.execute(statement, values).fetchall()


def restore(benchvet, name):
    path = benchvet.folder / f"{name}.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript((FIXTURES / f"{name}.sql").read_text())
    return path


@pytest.fixture
def version_1(benchvet):
    """A history as the first release wrote it. Never regenerate it: every release must read it."""
    return restore(benchvet, "version-1")


def assert_holds(actual, expected):
    """Equal, but for keys that later releases add."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value)
    elif isinstance(expected, list):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected):
            assert_holds(*pair)
    else:
        assert actual == (pytest.approx(expected) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("*.sql")))
def test_every_format_is_read_whole(benchvet, name):
    db = ("--db", restore(benchvet, name))
    expected = json.loads((FIXTURES / f"{name}.json").read_text())
    for run in expected["runs"]:
        for benchmark in run["benchmarks"]:
            for key in ("group", "variant"):  # removed: see CHANGELOG.md
                benchmark.pop(key, None)
        assert_holds(benchvet.json("show", *db, run["id"]), run)
    for view in expected["views"]:
        rows = benchvet.json("query", *db, view["query"])["rows"]
        assert len(rows) == view["count"], view["query"]
        assert_holds(rows[0], view["first"])
    killed = benchvet.json("show", *db, KILLED)
    assert killed["status"] == "interrupted" and killed["benchmarks"][0]["metrics"][0]["n"] == 5


def test_a_migrated_history_is_like_a_new_one(benchvet, version_1):
    for path in (version_1, benchvet.db):
        benchvet("import", "--db", path, benchvet.write("in.txt", "1\n2\n"))
    for layout in ("PRAGMA user_version", "SELECT name, sql FROM sqlite_master ORDER BY name"):
        assert sql(benchvet.db, layout) == sql(version_1, layout), \
            "append a step to db/schema.c; for a change to the views alone, an empty one"


def test_merge_is_whole_repeatable_and_leaves_its_source_alone(benchvet, version_1):
    before = version_1.read_bytes()
    first, second = benchvet.json("merge", version_1, version_1)["files"]
    assert (first["added"], first["baselines_added"], first["projects"]) == (3, 1, ["p"])
    assert (second["added"], second["duplicates"], second["baselines_kept"]) == (0, 3, [])
    assert version_1.read_bytes() == before
    for view in ("samples", "executions", "facts", "baselines", "events", "machine_samples"):
        rows = f"SELECT * FROM {view}"
        assert benchvet.json("query", rows) == benchvet.json("query", "--db", version_1, rows)
    for run in (RICH, PLAIN, KILLED):
        theirs = benchvet.json("show", "--db", version_1, run)
        assert benchvet.json("show", run) == {**theirs, "foreign": True}


def test_a_stored_judgement_needs_none_of_its_baseline_runs(benchvet):
    ours = ("--db", restore(benchvet, "version-3"), "--project", "p")

    def judged(*where):
        run = benchvet.json("show", *where, JUDGED)
        return run["against"], run["rankings"], benchvet("show", "--brief", *where, JUDGED).stdout

    against, rankings, text = before = judged(*ours)
    assert (against["base_runs"], against["gate"]["outcome"]) == ([EARLIER], "fail")
    assert rankings and "index/10" in text
    benchvet("export", *ours, JUDGED, "-o", "alone.db")
    benchvet("merge", "alone.db")
    assert judged("--db", "alone.db")[:2] == judged()[:2] == before[:2]
    assert benchvet.json("prune", *ours, EARLIER)["removed"] == [EARLIER]
    benchvet("rename", *ours, "index/10", "parse")
    assert judged(*ours) == before
    assert "index/10" in benchvet("report", *ours, JUDGED).stdout
    benchvet("prune", JUDGED)
    for table in ("judgement", "comparison", "difference", "crossing", "word"):
        assert sql(benchvet.db, f"SELECT count(*) FROM stored_{table}") == [(0,)]


def test_a_merged_judgement_names_our_copy_of_an_imported_baseline(benchvet):
    data = benchvet.write("in.txt", "BenchmarkJob 10 5 ns/op\n")
    benchvet("import", "--db", "theirs.db", data)
    run = benchvet.json("wrap", "--db", "theirs.db", "--baseline", "last", f"cat {data}")["id"]
    twin = benchvet.json("import", data)["id"]
    benchvet("merge", "theirs.db")
    assert benchvet.json("show", run)["against"]["base_runs"] == [twin]


def test_a_section_whose_baseline_is_gone_is_judged_by_no_other_criteria(benchvet):
    benchvet.write("benchmarks.ini",
                   "[wrap job]\ncommand = echo BenchmarkJob 10 5 ns/op\nruns = 2\n")
    for _ in range(2):
        benchvet("suite")
    before = benchvet.json("compare", "suite")
    benchvet("prune", "last~1")
    assert before["comparisons"] and benchvet.json("compare", "suite") == before
    assert "not in this history" in benchvet("compare", "--threshold", 5, "suite", status=2).stderr


def test_merge_keeps_our_baseline_and_knows_an_import_by_its_content(benchvet):
    data = benchvet.write("in.txt", "1\n2\n")
    benchvet("import", "--db", "theirs.db", data)
    for name in ("main", "new"):
        benchvet("baseline", "--db", "theirs.db", name, "last")
    twin = benchvet.json("import", data)["id"]
    ours = benchvet.json("import", benchvet.write("other.txt", "3\n4\n"))["id"]
    benchvet("baseline", "main", "last")
    [outcome] = benchvet.json("merge", "theirs.db")["files"]
    assert (outcome["added"], outcome["duplicates"], outcome["baselines_kept"]) == (0, 1, ["main"])
    assert sql(benchvet.db, "SELECT baseline, run FROM baselines ORDER BY 1") == [
        ("main", ours), ("new", twin)]


def test_merge_finishes_a_run_that_an_earlier_copy_had_cut_short(benchvet, version_1):
    early = benchvet.write("early.db", version_1.read_bytes())
    sql(early, "UPDATE stored_run SET status = 'running' WHERE id = ?", PLAIN)
    for source, added, status in ((early, 3, "interrupted"), (version_1, 1, "complete"),
                                  (early, 0, "complete")):
        assert benchvet.json("merge", source)["files"][0]["added"] == added
        assert benchvet.json("show", PLAIN)["status"] == status


def test_merge_goes_on_after_a_bad_file_and_can_choose_the_project(benchvet, version_1):
    files = ("missing.db", benchvet.write("empty.db", ""), benchvet.write("a.txt", "x"), version_1)
    outcome = benchvet.json("merge", "--project", "ours", *files, status=2)["files"]
    assert [bool(file["error"]) for file in outcome] == [True, True, True, False]
    assert len(benchvet.json("baseline", "--project", "ours", "main")["baselines"][0]["runs"]) == 2


@pytest.mark.parametrize("damage", [
    "UPDATE stored_run SET id = '../x' WHERE key = 2",
    "UPDATE stored_run SET kind = 'other' WHERE key = 2",
    "UPDATE stored_samples SET items = '[1,nan,3,4,5]' WHERE run = 2",
    "DELETE FROM stored_samples WHERE run = 2",
    "UPDATE stored_benchmark SET name = 'same'",
    "UPDATE stored_baseline SET name = 'last'",
    "UPDATE stored_event SET kind = 'other' WHERE rowid = 1",
    "DROP TABLE stored_tag",
])
def test_nothing_of_a_damaged_history_is_merged(benchvet, version_1, damage):
    sql(version_1, damage)
    assert "version-1.db is damaged" in benchvet("merge", version_1, status=2).stderr
    assert sql(benchvet.db, "SELECT count(*) FROM runs") == [(0,)]


def test_a_summary_that_its_samples_contradict_is_recomputed(benchvet, version_1):
    sql(version_1, "UPDATE stored_metric SET median = 1 WHERE run = 2")
    benchvet("merge", version_1)
    assert sql(benchvet.db, "SELECT median FROM results WHERE run = ?", PLAIN) == [(250,)]


def test_any_contents_are_merged_or_refused(benchvet, version_1):
    rng = random.Random(1)
    original = version_1.read_bytes()
    cells = sql(version_1, "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
                           " WHERE t.type = 'table' AND c.name <> 'key' ORDER BY 1, 2")
    values = [None, -1, 0, 2, 2**63 - 1, -2**63, 1e308, "", "\x1b[2J", "[1e308,-1e308]", b"\xff\0"]
    merged = 0
    for _ in range(16):
        version_1.write_bytes(original)
        benchvet.db.unlink(missing_ok=True)
        for table, column in rng.sample(cells, 2):
            sql(version_1, f"UPDATE OR IGNORE {table} SET {column} = ?", rng.choice(values))
        if benchvet("merge", "--project", "default", version_1, status=(0, 2)).returncode:
            continue
        merged += 1
        benchvet.json("history")
        assert "\x1b" not in benchvet("show", RICH).stdout
        benchvet("report", "-o", "report.html", RICH)
        benchvet("compare", RICH, PLAIN, status=(0, 2))
    assert 3 <= merged < 16


def test_export_holds_the_runs_with_their_baselines_and_timeline(benchvet, version_1):
    theirs = ("--db", version_1, "--project", "p")
    counts = "SELECT (SELECT count(*) FROM runs WHERE merged), (SELECT count(*) FROM baselines)," \
             " (SELECT count(*) FROM events)"
    benchvet("export", *theirs, RICH, "-o", "out.db")
    assert sql(benchvet.folder / "out.db", counts) == [(1, 0, 1)]
    assert "--force" in benchvet("export", *theirs, "main", "-o", "out.db", status=2).stderr
    benchvet("export", *theirs, "main", "-o", "out.db", "--force")
    assert sql(benchvet.folder / "out.db", counts) == [(2, 2, 1)]
    assert benchvet.json("export", *theirs, "--host", "alpha", "-o", "host.db")["added"] == 1
    assert [path.name for path in benchvet.folder.glob("out.db*")] == ["out.db"]


def test_the_last_run_of_an_export_is_the_one_that_was_stored_last(benchvet, version_1):
    benchvet("export", "--db", version_1, PLAIN, RICH, "-o", "out.db")
    assert benchvet.json("show", "--db", "out.db", "--project", "p")["id"] == PLAIN


def test_export_writes_nothing_where_it_would_do_harm(benchvet, version_1):
    (benchvet.folder / "link.db").symlink_to(version_1)
    for target, cause in (("link.db", "itself"), ("no/out.db", "no/out.db"), (".", "name a file")):
        result = benchvet("export", "--db", version_1, RICH, "--force", "-o", target, status=2)
        assert cause in result.stderr
    assert sql(version_1, "SELECT count(*) FROM runs") == [(3,)]


def test_a_killed_run_is_interrupted_with_what_it_had(benchvet):
    process = benchvet.start("run", "-w", 0, "-r", 100000, "sleep 0.01")
    [run] = wait_until(lambda: benchvet.json("history")["runs"], "a checkpoint")
    assert run["status"] == "running" and run["benchmarks"][0]["n"] is None
    assert benchvet.json("prune", "last")["spared_running"] == [run["id"]]
    assert benchvet.json("merge", "--db", "copy.db", benchvet.db)["files"][0]["running"] == 1
    process.kill()
    process.wait()
    shown = benchvet.json("show", "last")
    taken = shown["benchmarks"][0]["metrics"][0]["n"]
    assert shown["status"] == "interrupted" and taken > 0
    assert sql(benchvet.db, "SELECT status, n FROM results") == [("interrupted", taken)]


def test_sixteen_writers_create_and_share_one_history(benchvet):
    writers = [benchvet.start("run", "--json", "--no-lock", "-w", 0, "-r", 3, "true")
               for _ in range(16)]
    reported = [json.loads(writer.communicate()[0]) for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 16
    assert sql(benchvet.db, "PRAGMA integrity_check") == [("ok",)]
    for run in reported:
        assert benchvet.json("show", run["id"])["benchmarks"] == run["benchmarks"]


def room_for(size):
    """For a child that can write no file beyond that size."""
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return limit


def test_a_history_on_a_full_disk_can_be_read(benchvet):
    run = benchvet.json("import", benchvet.write("in.txt", "1\n2\n"))["id"]
    assert benchvet.json("show", "last", preexec_fn=room_for(0))["id"] == run


def test_a_result_that_finds_no_room_is_still_printed_and_exported(benchvet):
    earlier = benchvet.json("import", benchvet.write("in.txt", "1\n2\n"))["id"]
    result = benchvet("run", "--json", "-w", 0, "-r", 3, "--export-csv", "out.csv", "true",
                      preexec_fn=room_for(40000), status=2)
    assert json.loads(result.stdout)["status"] == "complete" and "history.db" in result.stderr
    assert (benchvet.folder / "out.csv").read_text().startswith("command,")
    assert sql(benchvet.db, "PRAGMA integrity_check") == [("ok",)]
    assert sql(benchvet.db, "SELECT run FROM runs WHERE status = 'complete'") == [(earlier,)]


@pytest.mark.parametrize("verb, name", [("export", "out.db"), ("report", "out.html")])
def test_a_file_that_finds_no_room_is_named_and_leaves_nothing(benchvet, verb, name):
    benchvet("import", benchvet.write("in.txt", "1\n2\n"))
    (benchvet.folder / "to").mkdir()
    result = benchvet(verb, "last", "-o", f"to/{name}", preexec_fn=room_for(1000), status=2)
    assert f"cannot write to/{name}: " in result.stderr
    assert not list((benchvet.folder / "to").iterdir())


def test_a_benchmarked_command_still_dies_at_the_file_size_limit(benchvet):
    run = benchvet.json("run", "-w", 0, "-r", 1, "truncate -s 20M big",
                        preexec_fn=room_for(10**7), status=4)
    assert "SIGXFSZ" in run["benchmarks"][0]["failure"]


def test_merging_a_missing_file_creates_no_history(benchvet):
    assert "absent.db" in benchvet("merge", "absent.db", status=2).stderr
    assert not benchvet.db.exists()
