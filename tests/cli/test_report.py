"""`show` and `report`, on imported series whose answers are known."""
import csv
import io
import random
import re

import pytest

HOSTILE = "<img src=x>|`a` \x1b[2J"


def store(benchvet, levels, **columns):
    """Imports five processes of 20 samples for each name, within 1% of its level."""
    noise = random.Random(repr((levels, columns)))
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["name", "value", "process", *columns])
    for name, level in levels.items():
        for i in range(100):
            rows.writerow([name, level * noise.uniform(0.99, 1.01), i // 20, *columns.values()])
    return benchvet.json("import", benchvet.write("series.csv", text.getvalue()))


def store_history(benchvet):
    """Thirty runs of `parse`, which is 20% slower from the 21st on."""
    noise = random.Random(1)
    rows = [f"parse,{(1200 if day > 20 else 1000) * noise.uniform(0.99, 1.01)},"
            f"2026-01-{day:02}T12:00:00Z,c0ffee{day:02}\n"
            for day in range(1, 31) for _ in range(5)]
    benchvet("import", benchvet.write("old.csv", "name,value,time,commit\n" + "".join(rows)))


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_show_gives_the_stored_run_or_one_benchmark_of_it(benchvet):
    run = store(benchvet, {"parse": 1000, "render": 5e6})
    assert benchvet.json("show") == {**run, "events": []}
    text = benchvet("show", "last:render").stdout
    assert run["id"] in text and "100 samples from 5 processes" in text and "parse" not in text
    assert "measured on" not in benchvet("show", "--brief").stdout


def test_show_lists_facts_on_request(benchvet):
    benchvet("run", "-w", 0, "-r", 2, "true")
    assert "cpu.online_count" not in benchvet("show").stdout
    assert "cpu.online_count" in benchvet("show", "--facts").stdout


def test_output_follows_the_locale_the_width_and_the_colour_choice(benchvet):
    store(benchvet, {f"{'long/' * 20}{i}": 1500 for i in range(5)})
    plain = benchvet("show", "--brief", env={"LANG": "C", "COLUMNS": "60"}).stdout
    assert plain.isascii() and " us" in plain and "\x1b" not in plain
    assert max(map(len, plain.splitlines())) <= 60
    assert "long/" * 20 in benchvet("show").stdout
    assert "\x1b[1m" in benchvet("show", "--color=always").stdout


def test_markdown_has_the_verdict_first_and_what_it_was_measured_on(benchvet):
    benchvet("run", "-w", 0, "-r", 3, "-n", "job", "true")
    text = benchvet("report").stdout
    assert text.index("> `job`") < text.index("| benchmark |") < text.index("### measured on")
    for key in ("CPU", "kernel", "governor", "turbo", "isolation", "mitigations", "allocator",
                "warmup", "runs"):
        assert f"- **{key}**: " in text
    assert "```\nbenchvet run -w 0 -r 3 -n job true\n```" in text
    assert str(benchvet.folder) not in text + benchvet("report", "--format", "html").stdout


def test_a_comparison_in_each_format(benchvet):
    sides = [store(benchvet, {"parse": level})["id"] for level in (1000, 2000)]
    assert "> `parse` is **2.00× slower**" in benchvet("report", "--compare", *sides).stdout
    row, = table(benchvet("report", "--compare", "--format", "csv", *sides).stdout)
    assert row["verdict"] == "worse"
    assert float(row["ci_low"]) < 2.01 and float(row["ci_high"]) > 1.99
    assert benchvet.json("report", "--compare", *sides) == benchvet.json("compare", *sides)
    page = benchvet("report", "--compare", "--format", "html", *sides).stdout
    assert page.count("<figure>") == 4 and page.index("slower") < page.index("<table>")
    assert page.index("whether the conditions agree") < page.index("<figure>")


def test_a_history_has_its_change(benchvet):
    store_history(benchvet)
    text = benchvet("report", "--history", "parse").stdout
    assert "1 change in 30 runs" in text and "since 2026-01-21" in text
    assert text.count("the commit changed") == 1
    rows = table(benchvet("report", "--history", "parse", "--format", "csv").stdout)
    assert [row["commit"] for row in rows if row["change_ratio"]] == ["c0ffee21"]
    assert benchvet.json("report", "--history", "parse")["changes"][0]["index"] == 20
    assert "no lasting change" in benchvet("report", "--history", "pars", "--limit", 5).stdout
    assert "median time of 29 runs" in benchvet("report", "--format", "html", "last~1").stdout


def test_a_run_that_is_named_twice_is_reported_once(benchvet):
    store(benchvet, {"parse": 1000, "lex": 500})
    for words in (["last", "last~0", "last:lex"], ["last:parse", "last:lex", "last:parse"]):
        rows = table(benchvet("report", "--format", "csv", *words).stdout)
        assert [row["benchmark"] for row in rows] == ["parse", "lex"]


def test_json_is_printed_beside_the_file(benchvet):
    run = store(benchvet, {"parse": 1000})
    assert benchvet.json("report", "-o", "page.html")["runs"] == [run]
    assert "<svg" in (benchvet.folder / "page.html").read_text()
    assert "-o FILE" in benchvet("report", "--json", "--format", "csv", status=2).stderr


def test_a_failed_base_is_said_once_and_counts_in_no_figure(benchvet):
    text = benchvet("run", "-w", 0, "-r", 3, "false", "true", status=4).stdout
    assert "true against false: no verdict; the base failed" in text
    for repeat in ("inconclusive", "n/a", "the run failed", "unknown for"):
        assert repeat not in text
    assert "- **runs**: 3 runs" in benchvet("report").stdout


def test_a_failed_candidate_is_said_once_also_under_a_gate(benchvet):
    text = benchvet("run", "-w", 0, "-r", 3, "true", "false", "true 2", status=4).stdout
    assert "false against true: no verdict; the candidate failed" in text
    assert text.count("never") == 1 and not re.search(r"^ *false +n/a", text, re.M)
    gated = benchvet("compare", "--gate", "last:true", "last:false", status=3).stdout
    assert gated.count("the candidate failed") == 1


def test_a_benchmark_without_a_metric_has_its_row_in_csv(benchvet):
    log = "BenchmarkA-2 100 12.0 ns/op\n--- FAIL: BenchmarkB-2\nFAIL\n"
    run = benchvet.json("import", benchvet.write("go.txt", log))
    assert run["benchmarks"][1]["metrics"] == []
    rows = table(benchvet("report", "--format", "csv").stdout)
    assert [(row["failed"], row["median"]) for row in rows] == [("0", "12"), ("1", "")]
    assert [row["higher_is_better"] for row in rows] == ["0", ""]


def test_csv_is_exact_and_has_no_formulas(benchvet):
    metric = store(benchvet, {"=1+1": 1000})["benchmarks"][0]["metrics"][0]
    benchvet("report", "-o", "summary.CSV")
    summary, = table((benchvet.folder / "summary.CSV").read_text())
    assert summary["benchmark"] == "'=1+1" and float(summary["median"]) == metric["median"]
    samples = table(benchvet("report", "--samples").stdout)
    assert [float(row["value"]) for row in samples] == metric["samples"]
    assert samples[-1]["process"] == "4" and samples[-1]["benchmark"] == "'=1+1"


def test_exported_samples_keep_their_directions(benchvet):
    (benchvet.folder / "in.csv").write_text(
        "name,value,unit,better\na,9,pt,higher\nb,2,drops/s,lower\n")
    benchvet("import", "in.csv")
    benchvet("report", "--samples", "-o", "out.csv")
    benchvet("import", "out.csv")
    again = benchvet.json("show", "last")["benchmarks"]
    assert [one["metrics"][0]["higher_is_better"] for one in again] == [True, False]


def test_names_stay_text(benchvet):
    benchvet("run", "-w", 0, "-r", 3, "-n", HOSTILE, "-n", b"\xff", "--note", HOSTILE,
             "true", "true")
    page = benchvet("report", "--format", "html", "--title", HOSTILE).stdout
    assert "<img" not in page and "&lt;img src=x&gt;" in page
    for words in (["show"], ["show", "--json"], ["report"], ["report", "--format", "csv"]):
        text = benchvet(*words).stdout
        assert "\x1b" not in text and "\udcff" not in text


@pytest.mark.parametrize("words, cause", [
    (["-o", "old.pdf"], "names no format"),
    (["-o", "old.md", "nothing"], "nothing"),
    (["-o", "old.md", "--compare", "last"], "two runs"),
    (["-o", "old.md", "--history", "prase"], "no benchmark 'prase'"),
    (["-o", "old.md", "--samples"], "gives CSV"),
    (["-o", "old.md", "--by", "mean"], "--compare"),
    (["-o", "missing/new.md"], "missing"),
    (["-o", "history.db", "--format", "csv"], "the history itself"),
])
def test_a_refusal_names_its_cause_and_spares_the_file(benchvet, words, cause):
    store(benchvet, {"parse": 1000})
    old = benchvet.write("old.md", "precious")
    assert cause in benchvet("report", *words, status=2).stderr
    assert old.read_text() == "precious" and benchvet.json("show")["benchmarks"]
