"""The metric `size`."""
import sys

import pytest

MAIN = "int main(void) { return 0; }"
CALLER = "int work(void); int main(void) { return work(); }"
HARNESS = """#include <stdio.h>
#include <stdlib.h>
int main(void) {
    void *volatile block = malloc(8);
    free(block);
    puts("goos: linux\\nBenchmarkA 1000 1000 ns/op\\nBenchmarkB 1000 2000 ns/op\\nPASS");
}"""
LIBRARY = "int work(void) { return 0; }"
BY_SIZE = ("--by", "size", "--gate")


def ballast(size):
    return f"char ballast[{size}] = {{1}};\n"


def pair_of(benchvet, source=MAIN):
    return [benchvet.compile(name, ballast(size) + source)
            for name, size in (("small", 1), ("large", 50000))]


def sizes(run):
    return [metric["median"] for benchmark in run["benchmarks"] for metric in benchmark["metrics"]
            if metric["name"] == "size"]


def values(document):
    first = document["comparisons"][0]
    return [first["base_value"], first["candidate_value"]]


def test_size_is_exact_ranked_and_gated(benchvet):
    small, large = pair_of(benchvet)
    run = benchvet.json("run", *BY_SIZE, small, f"env A=1 {large} >/dev/null", status=1)
    assert values(run) == [small.stat().st_size, large.stat().st_size]
    assert [row["place"] for row in run["rankings"][0]["order"]] == [1, 2]
    benchvet("run", *BY_SIZE, "-r", 1, large, small)
    benchvet("run", *BY_SIZE, "-n", "a", "-n", "b", small, small)


def test_own_libraries_count_and_others_do_not(benchvet):
    (benchvet.folder / "lib").mkdir()
    own = benchvet.compile("lib/libown.so", LIBRARY, "-shared", "-fPIC")
    app = benchvet.compile("app", CALLER, own, "-Wl,--no-as-needed", "-lm")
    assert sizes(benchvet.json("run", "-r", 1, app)) == [app.stat().st_size + own.stat().st_size]
    own.unlink()
    assert sizes(benchvet.json("run", "-r", 1, "-i", app, status=(0, 4))) == [None]


def test_each_variant_s_setup_makes_its_own_program(benchvet):
    programs = pair_of(benchvet)
    run = benchvet.json("run", "-r", 2, "-L", "v", "small,large", "--setup", "cp {v} app",
                        "--cleanup", "rm app", "./app")
    assert sizes(run) == [program.stat().st_size for program in programs]


@pytest.mark.parametrize("command, reason", [
    ("./{v}.sh", "hides which program"),
    (f"{sys.executable} -c {{v}}=1", "is an interpreter"),
    ("./small && ./{v}", "starts 2 programs"),
    ("$(echo ./{v})", "only running the shell"),
    ("xargs ./{v}", "xargs hides"),
    ("flock {v}.sh ./{v}", "is an installed tool"),
])
def test_a_program_that_cannot_be_told_has_no_size(benchvet, command, reason):
    for program in pair_of(benchvet):
        benchvet.script(f"{program.name}.sh", f"for i in 1; do {program}; done")
    run = benchvet.json("run", *BY_SIZE, "-L", "v", "small,large", command, status=3)
    assert sizes(run) == [None, None] and reason in run["comparisons"][0]["reason"]


def test_separate_runs_are_compared_by_size(benchvet):
    runs = [benchvet.json("run", "-r", 1, "-n", "app", one)["id"] for one in pair_of(benchvet)]
    benchvet("compare", *BY_SIZE, *runs, status=1)
    benchvet("compare", *BY_SIZE, *reversed(runs))
    runs = [benchvet.json("run", "-r", 1, f"flock mutex ./{v}")["id"] for v in ("small", "large")]
    benchvet("compare", *BY_SIZE, *runs, status=3)


def test_each_program_of_several_runs_has_its_size_told(benchvet):
    small, large = pair_of(benchvet)
    sides = [",".join(benchvet.json("run", "-r", 1, "-n", name, one)["id"] for name in "ab")
             for one in (small, large)]
    rows = benchvet.json("compare", *sides)["comparisons"]
    assert [row["benchmark"] for row in rows if row["metric"] == "size"] == ["a", "b"]


def test_size_stands_beside_the_time_only_where_the_programs_differ(benchvet):
    small, large = pair_of(benchvet)
    assert "size" not in benchvet("run", "-r", 3, "./small", "./small 1").stdout
    assert ", size " in benchvet("run", "-r", 3, "--count-allocations", small, large).stdout
    heading = next(line for line in benchvet("report").stdout.splitlines() if "median" in line)
    assert all(title in heading for title in ("peak memory", "allocations", "size"))


def test_a_printed_size_replaces_it(benchvet):
    run = benchvet.json("run", "-r", 3, "--metric", "size:B=([0-9]+)", "--by", "size",
                        "echo 10", "echo 20")
    assert values(run) == [10, 20]


def test_a_harness_has_a_size_but_no_allocations_to_compare(benchvet):
    small, large = pair_of(benchvet, HARNESS)
    run = benchvet.json("wrap", *BY_SIZE, small, large, status=1)
    assert values(run) == [small.stat().st_size, large.stat().st_size]
    run = benchvet.json("wrap", "-r", 3, "--count-allocations", small, large)
    assert [c["metric"] for c in run["comparisons"]].count("size") == 1
    for text in (benchvet("show").stdout, benchvet("report").stdout):
        assert "not shown for a harness's whole process" in text and "peak live" not in text


OPENER = """#include <dlfcn.h>
int main(void) { return !dlopen("./plugin.so", RTLD_NOW); }"""
BUILD = "cc -o app app.c -ldl && cc -shared -fPIC -o plugin.so plugin.c"


def grow_plugin(project):
    project.commit({"app.c": OPENER, "plugin.c": ballast(1), "benchmarks.ini":
                    f"[suite]\nbuild = {BUILD}\n\n[run app]\ncommand = ./app\n"})
    project.commit({"README": "one"})
    culprit = project.commit({"plugin.c": ballast(50000)})
    project.commit({"README": "two"})
    return culprit


def test_revisions_have_the_size_as_built_with_what_they_open(project):
    grow_plugin(project)
    options = ("--revisions", "HEAD~2,HEAD", "--build", BUILD, "./app")
    built = values(project.json("run", *BY_SIZE, *options, status=1))
    assert built[1] - built[0] == pytest.approx(50000, abs=4096)
    assert sizes(project.json("run", "-r", 12, "--layouts", 4, *options)) == built


def test_a_suite_and_a_bisection_go_by_size(project):
    culprit = grow_plugin(project)
    project("suite", *BY_SIZE, "--revisions", "HEAD~2,HEAD", status=1)
    project("suite", *BY_SIZE, "--revisions", "HEAD~1,HEAD")
    found = project("bisect", "--by", "size", "--build", BUILD, "HEAD~3", "HEAD", "./app")
    assert culprit[:7] in found.stdout
