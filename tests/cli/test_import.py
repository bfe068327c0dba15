import gzip
from pathlib import Path

import pytest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/harness"
NIGHTLY = "name,value,time\njob,2,2026-03-02\njob,1,2026-03-01\n"


def samples(run):
    return run["benchmarks"][0]["metrics"][0]["samples"]


def stored_runs(benchvet):
    return benchvet.json("history")["runs"]


def test_an_import_is_stored_with_its_labels_and_none_of_this_machines_facts(benchvet):
    benchvet.write("parse.txt", "3\n1\n2\n")
    run = benchvet.json("import", "--tag", "k=v", "--note", "old", "--commit", "abc",
                        "--time", "2020-01-02", "parse.txt")
    shown = benchvet.json("show", "last")
    assert shown["id"] == run["id"] and shown["facts"] == {}
    assert (shown["tags"], shown["note"]) == ({"k": "v"}, "old")
    assert shown["started"] == "2020-01-02T00:00:00Z"
    assert shown["benchmarks"][0]["name"] == "parse" and samples(shown) == [3, 1, 2]


def test_every_fixture_is_stored_and_shown(benchvet):
    files = sorted(FIXTURES.iterdir())
    assert f"imported {len(files)} runs" in benchvet("import", *files).stderr
    for run in stored_runs(benchvet):
        assert run["id"][:10] in benchvet("show", run["id"]).stdout


def test_the_same_content_is_stored_once_in_each_project(benchvet):
    first = benchvet.json("import", benchvet.write("a.txt", "1\n2\n"))
    packed = benchvet.write("b.txt.gz", gzip.compress(b"1\n2\n"))
    assert f"already imported as run {first['id'][:10]}" in benchvet("import", packed).stderr
    assert benchvet.json("import", "-", input="1\n2\n")["id"] == first["id"]
    assert len(stored_runs(benchvet)) == 1
    assert benchvet.json("import", "--project", "other", "a.txt")["id"] != first["id"]
    assert samples(benchvet.json("import", "--unit", "us", "a.txt")) == [1000, 2000]


def test_a_history_that_has_grown_adds_only_its_new_runs(benchvet):
    assert samples(benchvet.json("import", benchvet.write("n.csv", NIGHTLY))) == [2]
    benchvet.write("n.csv", NIGHTLY + "job,3,2026-03-03\n")
    assert "2 of these 3 runs were already imported" in benchvet("import", "n.csv").stderr
    assert len(stored_runs(benchvet)) == 3 and samples(benchvet.json("show", "last")) == [3]


@pytest.mark.parametrize("content, cause", [
    (NIGHTLY + "job,fast,2026-03-03\n", "line 4"),
    (gzip.compress(b"1\n" * 99)[:-9], "gzip file is cut off"),
    ('{"results": [{"command": "x", "times": [0.1,', "hyperfine JSON is cut off"),
], ids=["row", "gzip", "json"])
def test_one_bad_file_stores_none_of_them(benchvet, content, cause):
    paths = benchvet.write("good.txt", "1\n"), benchvet.write("bad", content)
    result = benchvet("import", "--json", *paths, status=2)
    assert "bad: " in result.stderr and cause in result.stderr and not result.stdout
    assert not benchvet.db.exists()


def test_a_file_beyond_the_limit_is_refused_unread(benchvet):
    with open(benchvet.folder / "huge", "wb") as file:
        file.truncate(2 << 30)
    assert "limit of 1.000 GiB" in benchvet("import", "huge", status=2).stderr


def test_a_log_that_ends_early_is_marked(benchvet):
    log = benchvet.write("go.log", "goos: linux\nBenchmarkA-2\t10\t5 ns/op\nBenchmarkB-2\t")
    assert "ends early" in benchvet("import", log).stderr
    run = benchvet.json("show", "last")
    assert run["status"] == "interrupted"
    assert [b["name"] for b in run["benchmarks"]] == ["BenchmarkA-2"]


def test_too_few_declared_warmup_iterations_are_flagged(benchvet):
    findings = benchvet.json("import", FIXTURES / "pytest.json")["findings"]
    assert [f["benchmark"] for f in findings if f["status"] == "warn"] == ["t.py::test_a"]


def test_no_store_leaves_no_history(benchvet):
    assert samples(benchvet.json("import", "--no-store", "-", input="7\n")) == [7]
    assert not benchvet.db.exists()


@pytest.mark.parametrize("options, cause", [
    (["--format", "wrk"], "no results in the format wrk"),
    (["--format", "gotext"], "did you mean 'go-text'"),
    (["--unit", "ms"], "its own names and units"),
    (["--time", "yesterday"], "ISO 8601"),
])
def test_options_that_do_not_fit_are_refused(benchvet, options, cause):
    assert cause in benchvet("import", *options, FIXTURES / "go.txt", status=2).stderr


def test_a_column_and_an_encoding_can_be_named(benchvet):
    table = benchvet.write("t.csv", "name;мин;макс\nвход;3;9\n".encode("cp1251"))
    options = "--encoding", "windows-1251", "--column", "макс"
    assert "--encoding" in benchvet("import", table, status=2).stderr
    assert "--column" in benchvet("import", *options[:2], table, status=2).stderr
    for run in (benchvet.json("import", *options, table),
                benchvet.json("wrap", *options, f"cat {table}")):
        assert run["benchmarks"][0]["name"] == "вход" and samples(run) == [9]


def test_under_wrap_the_doubts_of_any_round_are_reported_once(benchvet):
    benchvet.write("harness", """echo 'BenchmarkA 9 10 ns/op'
        test -e seen && echo 'BenchmarkA 9 640 ns/op' && echo 'BenchmarkB 9 1,5 ns/op'
        touch seen""")
    run = benchvet.json("wrap", "-w", "0", "-r", "3", "-n", "x", "sh harness",
                        "-n", "y", "echo BenchmarkA 9 10 ns/op")
    found = {(f["id"], f["benchmark"] or "") for f in run["findings"] if f["id"][:6] == "input."}
    assert found == {("input.unread", ""), ("input.namesakes", "BenchmarkA [x]")}
    assert sum(f["id"] == "input.unread" for f in run["findings"]) == 1
    assert run["comparisons"][0]["verdict"] == "inconclusive"


def test_under_wrap_an_unread_console_names_the_flag(benchvet):
    benchvet.write("console", "sort: Mean +- std dev: 1.2 ms +- 0.1 ms\n")
    run = benchvet.json("wrap", "cat console")
    assert any("-o FILE.json" in f["summary"] for f in run["findings"])


def test_too_many_samples_are_refused_before_any_is_read(benchvet):
    path = benchvet.write("many.txt", b"1\n" * 50_000_001)
    assert "more lines with numbers than the limit" in benchvet("import", path, status=2).stderr
    path.unlink()


def test_a_broken_row_of_a_harnesss_csv_is_reported(benchvet):
    table = benchvet.write("jmh.csv", '"Benchmark","Mode","Samples","Score","Unit"\n'
                                      '"a.b","avgt",3\n"a.c","avgt",3,1.5,"ms/op"\n')
    run = benchvet.json("import", table)
    assert [one["name"] for one in run["benchmarks"]] == ["a.c:avgt"]
    assert "input.unread" in [finding["id"] for finding in run["findings"]]
