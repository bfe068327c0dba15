"""Command lines that come from hyperfine."""
import json
import re

import pytest
from conftest import ONCE


def test_env_reaches_commands_and_hooks_with_parameters_filled_in(benchvet):
    job = benchvet.script("job", 'echo "$A/$B" >>seen')
    benchvet("run", *ONCE, "-L", "n", "1,x y", "--env", "A={n} B='b  $c'", "-s", "echo $A >>set",
             job)
    assert sorted(benchvet.read("seen").splitlines()) == ["1/b  $c", "x y/b  $c"]
    assert sorted(benchvet.read("set").splitlines()) == ["1", "x y"]


@pytest.mark.parametrize("words, seen", [
    (["--env", "A=1", "--env", "B=2", "./job"], ["1/2"]),
    (["--env", "A=1", "./job", "--env", "", "./job"], ["/", "1/"]),
    (["--env", "A=1", "--env", "A=2", "-L", "n", "x,y", "./job"], ["1/", "2/"]),
])
def test_env_is_given_once_or_once_a_command(benchvet, words, seen):
    benchvet.script("job", 'echo "$A/$B" >>seen')
    benchvet("run", *ONCE, *words)
    assert sorted(benchvet.read("seen").split()) == seen


def test_env_takes_only_assignments(benchvet):
    assert "not 'two'" in benchvet("run", "--env", "A=one two", "true", status=2).stderr


def test_several_programs_after_the_dashes_are_warned_of(benchvet):
    assert "leave out the --" in benchvet("run", *ONCE, "--", "true", "false").stderr
    assert "leave out the --" not in benchvet("run", *ONCE, "--", "true", "-x").stderr


def test_a_shared_setup_is_warned_of_and_the_remedy_works(benchvet):
    words = ["run", *ONCE, "-s", "echo >>setups", "true", "echo"]
    assert "one --setup serves" in benchvet(*words).stderr
    assert "one --setup serves" not in benchvet(*words, "--order", "sequential").stderr
    assert benchvet.read("setups") == "\n" * 3


def test_a_script_without_its_first_line_goes_to_the_shell(benchvet):
    benchvet.write("job", 'echo "$1" >>seen\n', 0o755)
    benchvet("run", *ONCE, "./job 'a b'")
    benchvet("wrap", "--", "./job", "{filter}")
    assert benchvet.read("seen") == "a b\n.\n"
    benchvet.write("binary", b"\x7fELF\0\0touch ran\n", 0o755)
    assert "Exec format error" in benchvet("run", *ONCE, "./binary", status=4).stderr


def test_a_failed_cleanup_is_told_whatever_the_style(benchvet):
    result = benchvet("run", *ONCE, "--style", "none", "-c", "exit 3", "true")
    assert "--cleanup exited with status 3" in result.stderr


def test_metrics_are_shown_in_their_units_and_the_first_decides(benchvet):
    out = benchvet("run", "-w", 0, "-r", 3, "--metrics", "memory_peak_resident:kB,time_cpu:ns",
                   "true", "echo").stdout
    assert re.search(r"metrics of echo.* kB .* ns ", out, re.S)
    deciding = [one for one in benchvet.json("show", "last")["comparisons"] if one["primary"]]
    assert [one["metric"] for one in deciding] == ["max_rss"]
    run = benchvet.json("run", *ONCE, "--metrics", "all", "true")
    assert "cache-misses" in [metric["name"] for metric in run["benchmarks"][0]["metrics"]]


@pytest.mark.parametrize("text, cause", [
    ("time_cpu:MiB", "no unit"), ("wall", "time_wall_clock"), ("time_cpu,time_cpu", "twice")])
def test_wrong_metrics_are_refused(benchvet, text, cause):
    assert cause in benchvet("run", "--metrics", text, "true", status=2).stderr


def test_schema_2_holds_each_measured_run_and_is_read_back(benchvet):
    run = benchvet.json("run", "-w", 2, "-r", 3, "-L", "n", "7", "-n", "a\x7f\x9b", "-i",
                        "--export-json-v2", "2.json", "--export-json", "1.json", "true {n}")
    document = json.loads(benchvet.read("2.json"))
    result, = document["results"]
    wall = run["benchmarks"][0]["metrics"][0]
    assert (document["schema_version"], document["primary_metric"]) == (2, "time_wall_clock")
    assert (result["command"], result["name"]) == ("true 7", "a\x7f\x9b")
    assert result["parameters"] == {"n": {"value": "7"}}
    assert [one["time_wall_clock"] for one in result["measurements"]] == [
        {"value": pytest.approx(ns / 1e9), "unit": "second"} for ns in wall["samples"]]
    assert result["summary"]["memory_peak_resident"]["count"] == 3
    again = benchvet.json("import", "2.json")["benchmarks"][0]["metrics"][0]
    assert again["median"] == pytest.approx(wall["median"])
    assert (benchvet.read("1.json") + benchvet.read("2.json")).replace("\n", "").isprintable()
