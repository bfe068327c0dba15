"""The text and JSON of results with fixed figures. `REPIN=1` writes them anew: read the diff."""
import json
import os
import re

import pytest
from conftest import ROOT

PINNED = ROOT / "tests/fixtures/pinned"
HARNESS = ROOT / "tests/fixtures/harness"
JUDGEMENT = ("comparisons", "geomean", "rankings", "scaling", "crossings", "gate", "only_base",
             "only_candidate", "missing")
TOOK = ("--metric", "took:us=took ([0-9.]+)")
JITTER = "$((HYPERFINE_ITERATION * $1 % 7))"

# What differs from one occasion to the next.
OCCASIONAL = ((r"\b[0-9a-f]{10,40}\b", "ID"), (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "DATE"),
              (r"(?m)^.*the audit failed.*\n+", ""), (r"(?s)<details>.*", ""), (r"\n\n+", "\n\n"))


def assert_pinned(name, *parts):
    text = "\n".join(parts)
    for pattern, stand_in in OCCASIONAL:
        text = re.sub(pattern, stand_in, text)
    if os.environ.get("REPIN"):
        (PINNED / name).write_text(text)
    assert text == (PINNED / name).read_text()


def judgement(result):
    """A line for each element of a list, with figures that no C library rounds otherwise."""
    document = json.loads(result.stdout, parse_float=lambda text: float(f"{float(text):.6g}"))
    parts = {key: document[key] for key in JUDGEMENT if key in document}
    return "\n".join(f"{key}: {json.dumps(item)}" for key, part in parts.items()
                     for item in (part if isinstance(part, list) else [part]))


def assert_gate_pinned(benchvet, name, status, *sides):
    text, document, comment = (benchvet("compare", "--gate", *form, *sides, status=status)
                               for form in ([], ["--json"], ["--markdown"]))
    assert_pinned(name, text.stdout, judgement(document), comment.stdout)


def go_harness(benchvet):
    """Takes a seed for its noise, and NAME=NS for each benchmark."""
    result = "Benchmark${one%=*}-2 1000 $((${one#*=} + noise)) ns/op 16 B/op 2 allocs/op"
    return benchvet.script("bench", f"noise={JITTER}; shift; echo goos: linux\n"
                           f'for one; do echo "{result}"; done; echo PASS')


@pytest.mark.parametrize("name", ["go.txt", "gbench.json", "hyperfine.json", "jmh.json", "wrk.txt"])
def test_an_import(benchvet, name):
    benchvet("import", HARNESS / name)
    assert_pinned(f"import-{name.split('.')[0]}.txt", benchvet("show", "--brief").stdout,
                  judgement(benchvet("show", "--json")), benchvet("report").stdout)


@pytest.mark.parametrize("name, candidate, status", [
    ("worse", "A=1200 B=2000", 1), ("same", "A=1000 B=2001", 0), ("slight", "A=1009 B=2000", 0),
    ("lacking", "A=900", 3)])
def test_a_race_of_harnesses(benchvet, name, candidate, status):
    bench = go_harness(benchvet)
    benchvet("wrap", "-r", 12, f"{bench} 3 A=1000 B=2000", f"{bench} 5 {candidate}")
    assert_gate_pinned(benchvet, f"race-{name}.txt", status, "last")


def test_separate_runs(benchvet):
    for level in (100, 150):
        rows = "".join(f"parse,{level + i % 3},{i}\nemit,{80 + i % 4},{i}\n" * 2 for i in range(6))
        benchvet("import", "--unit", "ms", benchvet.write("in.csv", "name,value,process\n" + rows))
    assert_gate_pinned(benchvet, "runs.txt", 1, "last~1", "last")


def test_rankings_that_cross(benchvet):
    rows = "".join(f"sort/{way}/{n},{cost(n) * (1 + i / 500)},{i}\n" * 2
                   for way, cost in (("quick", lambda n: 90 * n), ("insertion", lambda n: n * n))
                   for n in (10, 100, 1000) for i in range(6))
    benchvet("import", "--unit", "ns", benchvet.write("in.csv", "name,value,process\n" + rows))
    assert_pinned("rankings.txt", benchvet("show", "--brief").stdout,
                  judgement(benchvet("show", "--json")), benchvet("report").stdout)


def test_a_suite(benchvet, project):
    project.commit({"job": f'echo "took $((1000 + {JITTER})).00"', "benchmarks.ini": f"""
[run job]
command = sh job 3
metric = {TOOK[1]}
runs = 10
warmup = 0
by = took
[wrap micro]
command = {{here}}/../{go_harness(benchvet)} $(cat work)
runs = 10
""", "work": "3 A=1000 B=2000"})
    project.commit({"work": "5 A=1000 B=2300"})
    comment = project("suite", "--revisions", "HEAD~1,HEAD", "--gate", "--markdown",
                      status=1).stdout
    assert project("report").stdout == comment
    assert_pinned("suite.txt", judgement(project("report", "--json")), comment)
