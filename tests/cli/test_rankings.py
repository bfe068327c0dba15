"""Rankings, scaling and pictures."""
import csv
import io
import json
from xml.etree import ElementTree

import pytest

SIZES = (10, 100, 1000, 10000)
TOOK = ("-w", 0, "-r", 6, "--metric", "time:us=took ([0-9]+)")


def scan(benchvet, *options, status=0):
    """n squared against 300 n, which cross at 300."""
    cost = benchvet.script("cost", 'case $1 in square) echo took $(($2 * $2));; '
                                   '*) echo took $((300 * $2));; esac')
    return benchvet.json("run", *TOOK, *options, "-L", "n", ",".join(map(str, SIZES)),
                         f"{cost} square {{n}}", f"{cost} line {{n}}", status=status)


def harness(benchvet, times, name="bench"):
    lines = "".join(f'echo "Benchmark{key} 1000 {ns} ns/op"\n' for key, ns in times.items())
    return benchvet.script(name, f"echo goos: linux\n{lines}echo PASS")


def imported(benchvet, times):
    """Each benchmark has five samples within 0.4% of its time."""
    rows = "".join(f'"{name}",{ns * (1 + i / 1000)},ns\n'
                   for name, ns in times.items() for i in range(5))
    return benchvet.json("import", benchvet.write("times.csv", "name,value,unit\n" + rows))


def places(ranking):
    return [(row["value"], row["place"]) for row in ranking["order"]]


def texts(benchvet, *options):
    benchvet("report", "-o", "plot.svg", *options)
    root = ElementTree.parse(benchvet.folder / "plot.svg").getroot()
    return ["".join(text.itertext()) for text in root.iter("{http://www.w3.org/2000/svg}text")]


def test_a_scan_is_ranked_at_each_size_and_its_lines_cross(benchvet):
    run = scan(benchvet)
    assert [(r["across"], r["at"], r["order"][0]["benchmark"]) for r in run["rankings"]] == [
        ("command", {"n": str(n)}, f"./cost {'square' if n < 300 else 'line'} {n}") for n in SIZES]
    assert [(row["ratio"], row["verdict"]) for row in run["rankings"][0]["order"]] == [
        (1, None), (pytest.approx(30), "worse")]
    assert [(s["series"], s["exponent"]) for s in run["scaling"]] == [
        ("./cost square {n}", pytest.approx(2)), ("./cost line {n}", pytest.approx(1))]
    assert run["crossings"] == [{
        "better_below": "./cost square {n}", "better_above": "./cost line {n}", "parameter": "n",
        "value": pytest.approx(300), "between": [100, 1000]}]
    assert {c["base"] for c in run["comparisons"]} == {"./cost square 10"}

    brief = benchvet("show", "--brief").stdout
    assert brief.startswith(
        "command  ./cost … {n}\n\n"
        "the winner changes with n: square wins for 10 and 100; line for 1000 and 10000\n"
        "time scales as n^2.00 for square, and n^1.00 for line\n"
        "line overtakes square near n = 300 (between 100 and 1000)\n")
    for text in (brief, benchvet("report").stdout, benchvet("report", "--format", "html").stdout):
        assert "the winner changes" in text and "compared with" not in text
    assert {"square n^2.00", "line n^1.00", "≈ 300", "1 ms"} <= set(texts(benchvet))
    for options in ((), ("--samples",)):
        table = benchvet("report", "--format", "csv", *options).stdout
        rows = list(csv.DictReader(io.StringIO(table)))
        assert all(row["benchmark"] == row["parameter_command"].format(n=row["parameter_n"])
                   for row in rows)
        assert {row["parameter_n"] for row in rows} == set(map(str, SIZES))


def test_a_gate_shows_the_comparisons_that_it_rests_on(benchvet):
    scan(benchvet, "--gate", status=1)
    brief = benchvet("show", "--brief").stdout
    assert "compared with square (n = 10)" in brief and "`--across command`" in brief


def test_a_group_is_ranked_with_its_ties(benchvet):
    bench = harness(benchvet, {"D/boxed-2": 9000, "D/static-2": 1000, "D/enum-2": 1000,
                               "D/slow-2": 9000, "Other-2": 5})
    ranking, = benchvet.json("wrap", "-r", 3, bench)["rankings"]
    assert places(ranking) == [("static", 1), ("enum", 1), ("boxed", 3), ("slow", 3)]
    assert ranking["order"][1]["evidence"] == "rounds"
    brief = benchvet("show", "--brief").stdout
    assert brief.startswith("BenchmarkD: no clear winner: static and enum tie, ahead of boxed")
    assert "BenchmarkOther-2" in brief


def test_one_process_has_the_floor_and_the_hint_to_repeat(benchvet):
    bench = harness(benchvet, {"D/a": 1000, "D/b": 1100})
    ranking, = benchvet.json("wrap", bench)["rankings"]
    assert places(ranking) == [("a", 1), ("b", 1)]
    assert ranking["order"][1]["evidence"] == "floor"
    assert "`wrap -r 5`" in benchvet("show", "--brief").stdout


def test_across_benchmark_gates_each_against_the_first_of_its_group(benchvet):
    bench = harness(benchvet, {"A/old": 2000, "A/new": 1000, "B/old": 50, "B/new": 100})
    run = benchvet.json("wrap", "-r", 3, "--across", "benchmark", "--gate", bench, status=1)
    assert [(c["base"], c["candidate"], c["verdict"]) for c in run["comparisons"]] == [
        ("BenchmarkA/old", "BenchmarkA/new", "better"),
        ("BenchmarkB/old", "BenchmarkB/new", "worse")]


@pytest.mark.parametrize("names, groups", [
    (["a.org/x:BenchmarkGet", "a.org/y:BenchmarkPut"], 0),
    (["tests/test_a.py::test_get", "tests/test_a.py::test_put"], 0),
    (["bench/a.bench.ts > get", "bench/b.bench.ts > put"], 0),
    (["a.org/x:BenchmarkSort/quick", "a.org/x:BenchmarkSort/merge"], 1)])
def test_a_package_or_a_folder_is_no_group(benchvet, names, groups):
    benchvet.write("a.csv", "name,value\n" + "".join(f"{name},{10 + i}\n" * 3
                                                     for i, name in enumerate(names)))
    benchvet("import", "a.csv")
    assert len(benchvet.json("show")["rankings"]) == groups


def test_names_without_groups_are_ranked_only_on_request(benchvet):
    bench = harness(benchvet, {"Quick/10": 10, "Quick/100": 100, "Merge/10": 30, "Merge/100": 50})
    assert benchvet.json("wrap", "-r", 3, bench)["rankings"] == []
    for run in (benchvet.json("show", "--across", "benchmark"),
                benchvet.json("wrap", "-r", 3, "--across", "benchmark", bench)):
        assert [(r["at"], r["order"][0]["value"]) for r in run["rankings"]] == [
            ({"n": "10"}, "BenchmarkQuick"), ({"n": "100"}, "BenchmarkMerge")]
    assert "they differ in benchmark, n" in benchvet("report", "--across", "x", status=2).stderr


def test_a_gate_across_benchmarks_that_finds_none_is_undecided(benchvet):
    bench = harness(benchvet, {"Only": 10})
    result = benchvet("wrap", "--across", "benchmark", "--gate", bench, status=3)
    assert "no two benchmarks differ" in result.stderr


@pytest.mark.parametrize("pattern, parameter, sizes", [
    ("sort/stable/{}", "n", "10 100 1000"), ("BM_Sort/{}/real_time", "n", "1k 10k 100k"),
    ("Sort/size={}", "size", "1e3 1e4 1e5"), ("BM/8/threads:{}", "threads", "1 10 100"),
    ("Sort/N={}&Kind=a", "N", "1_000 10_000 100_000"), ("copy/{}", "n", "1KiB 10KiB 100KiB")])
def test_a_parameter_is_found_in_a_name(benchvet, pattern, parameter, sizes):
    run = imported(benchvet, {pattern.format(size): 100 ** (i + 1)
                              for i, size in enumerate(sizes.split())})
    assert [(s["parameter"], s["exponent"]) for s in run["scaling"]] == [
        (parameter, pytest.approx(2))]
    assert run["rankings"] == []


def test_lines_that_only_noise_makes_cross_have_no_crossing(benchvet):
    run = imported(benchvet, {f"s/{name}/{n}": n * (1.01 if (n == 100) == (name == "a") else 1)
                              for name in "ab" for n in SIZES})
    assert len(run["scaling"]) == 2 and run["crossings"] == []
    assert benchvet("show", "--brief").stdout.startswith(
        "s: no clear winner by benchmark, for any value of n")


def test_the_axis_that_changes_the_winner_is_named(benchvet):
    imported(benchvet, {f"g/{name}/{n}/threads:{threads}": 100 if (name == "a") == (threads == 1)
                        else 900 for name in "ab" for n in (1, 2) for threads in (1, 4)})
    assert benchvet("show", "--brief").stdout.startswith(
        "g: the winner changes with threads: a wins for 1; b for 4\n")


def test_a_failure_never_wins(benchvet):
    cost = benchvet.script("cost", 'echo took $1; [ $1 != 1 ]')
    run = benchvet.json("run", *TOOK, f"{cost} 900", f"{cost} 1", f"{cost} 300", status=4)
    assert places(run["rankings"][0]) == [("./cost 300", 1), ("./cost 900", 2), ("./cost 1", None)]
    assert "./cost 300 is fastest" in benchvet("show").stdout


def test_commands_are_recovered_from_hyperfine_s_filled_in_ones(benchvet):
    results = [{"command": f"./sort -j1 {name} {n}", "parameters": {"n": str(n)},
                "times": [n ** power * (1 + i / 1000) for i in range(5)]}
               for n in (1, 10, 100) for name, power in (("a", 1), ("b", 2))]
    run = benchvet.json("import", benchvet.write("h.json", json.dumps({"results": results})))
    assert [(s["series"], round(s["exponent"])) for s in run["scaling"]] == [
        ("./sort -j1 a {n}", 1), ("./sort -j1 b {n}", 2)]
    assert len(run["rankings"]) == 3


def test_a_picture_has_bars_and_keeps_names_as_text(benchvet):
    imported(benchvet, {"g/<b>&": 1000, "g/\x07bell": 3000})
    found = texts(benchvet, "--title", "</svg>")
    assert {"</svg>", "<b>&", "\\x07bell", "1.002 µs best", "3.006 µs 3.00×",
            "the machine was not recorded"} <= set(found)


def test_a_picture_is_of_one_run_with_a_figure(benchvet):
    benchvet("run", "-r", 1, "false", status=4)
    assert "no figure to plot" in benchvet("report", "-o", "a.svg", status=2).stderr
    imported(benchvet, {"a": 1})
    for words in (("last", "last~1"), ("--compare", "last", "last"), ("--history", "a")):
        assert "one run" in benchvet("report", "-o", "a.svg", *words, status=2).stderr
    assert not (benchvet.folder / "a.svg").exists()


def styled(benchvet, *names):
    """A harness for one style, given as $1 and as $2 with a capital: `map` takes twice as long."""
    lines = "".join(f'echo "Benchmark{name} 1000 $ns ns/op"\n' for name in names)
    script = benchvet.script("bench", 'case $1 in map) ns=2000; set map Map;; '
                             '*) ns=1000; set list List;; esac\n'
                             f'echo goos: linux\n{lines}echo PASS')
    return ("-L", "style", "list,map", f"{script} {{style}}")


@pytest.mark.parametrize("names", [
    ["Find"], ["Find/$1"], ["Find$2-8"], ["Map/style=$1"], ["Of$ns"], ["Find/$1/8", "$2Add/8"]])
@pytest.mark.parametrize("rounds", [1, 4])
def test_a_harness_that_is_started_for_each_style_is_ranked(benchvet, names, rounds):
    run = benchvet.json("wrap", "-r", rounds, "--across", "style", *styled(benchvet, *names))
    if "noise spoilt" not in run["comparisons"][0]["reason"]:
        assert [places(one) for one in run["rankings"]] == [[("list", 1), ("map", 2)]] * len(names)
    assert len(run["rankings"]) == len(names)
    assert [c["ratio"] for c in run["comparisons"]] == [pytest.approx(2)] * len(names)
    assert "run.unmatched" not in [finding["id"] for finding in run["findings"]]
    if rounds > 1:
        benchvet("compare", "--gate", run["id"], status=1)


def test_names_that_every_style_reports_stay_apart(benchvet):
    run = benchvet.json("wrap", "-r", 4, "--across", "style",
                        *styled(benchvet, "Find/list", "Find/map"))
    assert [c["benchmark"] for c in run["comparisons"]] == [
        "BenchmarkFind/list", "BenchmarkFind/map"]


def test_a_lone_series_has_its_whole_name_in_the_sentence(benchvet):
    bench = benchvet.script("bench", 'echo "BenchmarkA-2 1000 $1 ns/op"')
    text = benchvet("wrap", "-r", 2, "-L", "n", "100,200,400", bench + " {n}").stderr
    assert "scales as n^1.00 for BenchmarkA-2\n" in text
