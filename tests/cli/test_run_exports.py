"""The export files that `run` takes over from hyperfine."""
import csv
import json
import re
import statistics

import pytest
from conftest import ONCE


def test_json_and_csv_hold_the_measured_runs_in_seconds(benchvet):
    run = benchvet.json("run", "-w", 2, "-r", 3, "-P", "n", 1, 2, "--export-json", "out.json",
                        "--export-csv", "out.csv", "echo {n},")
    result = json.loads(benchvet.read("out.json"))["results"][1]
    samples = run["benchmarks"][1]["metrics"][0]["samples"]
    assert result["times"] == pytest.approx([ns / 1e9 for ns in samples])
    assert result["stddev"] == pytest.approx(statistics.stdev(result["times"]))
    assert (result["command"], result["parameters"]) == ("echo 2,", {"n": "2"})
    assert result["exit_codes"] == [0] * 3 and len(result["memory_usage_byte"]) == 3
    row = list(csv.DictReader(benchvet.read("out.csv").splitlines()))[1]
    assert (row["command"], row["parameter_n"]) == ("echo 2,", "2")
    assert float(row["mean"]) == pytest.approx(result["mean"])


def test_one_run_has_no_spread_and_stdout_holds_only_the_export(benchvet):
    result = json.loads(benchvet("run", *ONCE, "--export-json", "-", "true").stdout)["results"][0]
    assert result["stddev"] is None and "parameters" not in result


def test_tables_are_relative_to_the_reference(benchvet):
    benchvet("run", "-w", 0, "-r", 2, "-u", "millisecond", "--reference", "sleep 0.01",
             "--export-markdown", "t.md", "--export-asciidoc", "t.adoc",
             "--export-orgmode", "t.org", "-n", "a|`b", "true")
    lines = benchvet.read("t.md").splitlines()
    assert lines[0] == "| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |"
    assert re.fullmatch(r"\| `sleep 0.01` \| [\d.]+ ± [\d.]+ \| [\d.]+ \| [\d.]+ \| 1.00 \|",
                        lines[2])
    assert lines[3].startswith("| `` a\\|`b `` |")
    assert benchvet.read("t.adoc").count("|===") == 2
    assert "| =sleep 0.01= |" in benchvet.read("t.org")


def test_a_small_ratio_keeps_two_digits(benchvet):
    table = benchvet("run", *ONCE, "--export-markdown", "-", "sleep 0.2", "true").stdout
    assert len(table.split("|")[-2].strip().replace(".", "").lstrip("0")) >= 2


def test_a_typo_leaves_an_old_export_alone(benchvet):
    benchvet.write("old.json", "precious")
    benchvet("run", *ONCE, "--export-json", "old.json", "true", "./typo", status=4)
    assert benchvet.read("old.json") == "precious"


def test_an_unwritable_export_is_noticed_first(benchvet):
    result = benchvet("run", "--export-csv", "absent/out.csv", "touch ran", status=2)
    assert "absent" in result.stderr and not (benchvet.folder / "ran").exists()


def test_an_export_never_replaces_the_history(benchvet):
    benchvet("run", *ONCE, "true")
    assert "history" in benchvet("run", "--export-json", benchvet.db.name, "true", status=2).stderr
    assert len(benchvet.json("history")["runs"]) == 1
