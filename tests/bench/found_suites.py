#!/usr/bin/env python3
"""Times `benchvet suite` from an edit to its verdict, on ten benchmarks of each harness it finds.

It needs Go, Cargo, pytest-benchmark, and CMake with Google Benchmark. Criterion comes from the
folder of crates $CRATES, by default that of Debian's librust-criterion-dev. Each project gets a
harmless edit and one that adds 5% to one benchmark, first on an idle machine, and then beside a
process that keeps a CPU busy half of the time.
"""
import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

BENCHMARKS = range(10)
LENGTH = 1000  # of the checksum that each benchmark computes
TARGET_S = 60
CRATES = os.path.abspath(os.environ.get("CRATES", "/usr/share/cargo/registry"))


def go(lengths: list[int]) -> dict[str, str]:
    return {
        "go.mod": "module example.org/sums\n\ngo 1.19\n",
        "sums.go": f"package sums\nvar Lengths = []int{{{', '.join(map(str, lengths))}}}\n"
                   "var Sum uint32\nfunc Add(which int) {\n"
                   "sum := Sum\nfor n := Lengths[which]; n > 0; n-- { sum = sum*sum + 12345 }\n"
                   "Sum = sum\n}\n",
        "sums_test.go": 'package sums\nimport "testing"\n' + "".join(
            f"func BenchmarkSum{i}(b *testing.B) {{ for n := b.N; n > 0; n-- {{ Add({i}) }} }}\n"
            for i in BENCHMARKS)}


def criterion(lengths: list[int]) -> dict[str, str]:
    return {
        ".cargo/config.toml": 'source.crates-io.replace-with = "installed"\n'
                              f'source.installed.directory = "{CRATES}"\n',
        "Cargo.toml": 'package = { name = "sums", version = "1.0.0", edition = "2018" }\n'
                      'dev-dependencies = { criterion = "*" }\n'
                      'bench = [{ name = "sums", harness = false }]\n',
        "src/lib.rs": "pub fn add(which: usize, mut sum: u32) -> u32 {\n"
                      f"for _ in 0..{lengths}[which] {{\n"
                      "sum = sum.wrapping_mul(sum).wrapping_add(12345) }\nsum }\n",
        "benches/sums.rs": "use criterion::{black_box as hide, Criterion};\n"
                           "fn sums(c: &mut Criterion) { for i in 0..10 {\n"
                           'c.bench_function(&format!("Sum{}", i),\n'
                           "|b| b.iter(|| sums::add(hide(i), hide(7)))); } }\n"
                           "criterion::criterion_group!(all, sums);\n"
                           "criterion::criterion_main!(all);\n"}


def pytest(lengths: list[int]) -> dict[str, str]:
    return {
        "sums.py": f"def add(which):\n    total = 7\n    for _ in range({lengths}[which]):\n"
                   "        total = (total * total + 5) & 127\n    return total\n",
        "test_sums.py": "from sums import add\n" + "".join(
            f"def test_Sum{i}(benchmark): benchmark(add, {i})\n" for i in BENCHMARKS)}


def gbench(lengths: list[int]) -> dict[str, str]:
    return {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(sums CXX)\n"
                          "find_package(benchmark)\nadd_executable(sums sums.cpp)\n"
                          "target_link_libraries(sums benchmark::benchmark_main)\n",
        "sums.cpp": "#include <benchmark/benchmark.h>\n"
                    "static void add(benchmark::State &state, int length) { unsigned sum = 7;\n"
                    "while (state.KeepRunning())\n"
                    "for (int n = length; n > 0; n--) sum = sum * sum + 12345;\n"
                    "benchmark::DoNotOptimize(sum); }\n" + "".join(
                        f"BENCHMARK_CAPTURE(add, Sum{i}, {lengths[i]});\n" for i in BENCHMARKS)}


Project = Callable[[list[int]], dict[str, str]]
PROJECTS: dict[str, Project] = {one.__name__: one for one in (go, gbench, pytest, criterion)}


def disturb() -> None:
    while True:
        end = time.monotonic() + 0.25
        while time.monotonic() < end:
            pass
        time.sleep(0.25)


def write(project: Project, added: int) -> None:
    """Makes the benchmark Sum4 that much longer."""
    for name, text in project([LENGTH + added * (i == 4) for i in BENCHMARKS]).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def gate(program: Path, *options: str) -> dict[str, str]:
    words = "suite --revisions HEAD,. --gate --threshold 3 --json --no-store".split()
    done = subprocess.run([str(program), *words, *options], capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    return json.loads(done.stdout)["gate"]


def measure(program: Path, name: str) -> bool:
    """Prints a line for each edit, and gives whether all verdicts were right and in time."""
    project, good = PROJECTS[name], True
    write(project, 0)
    subprocess.run("git init -q && git add . && git -c user.name=bench -c user.email=bench "
                   "commit -qm Start", shell=True, check=True)
    gate(program, "-r", "1")
    for busy in False, True:
        neighbour = multiprocessing.Process(target=disturb, daemon=True)
        if busy:
            neighbour.start()
        for added, right in (1 + busy, "pass"), (LENGTH // 20 + busy, "fail"):
            write(project, added)
            start = time.monotonic()
            answer = gate(program)
            seconds = time.monotonic() - start
            named = right == "pass" or "Sum4" in answer["reason"]
            is_right = answer["outcome"] == right and named
            print(f"{name:10} {'busy' if busy else 'idle'}  +{100 * added / LENGTH:.1f}%  "
                  f"{answer['outcome']:9} {'right' if is_right else 'WRONG'}  {seconds:3.0f} s"
                  f"{'  MISSED' * (seconds > TARGET_S)}", flush=True)
            good &= is_right and seconds <= TARGET_S
        if busy:
            neighbour.terminate()
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--only", action="append", choices=PROJECTS, help="repeatable")
    options = parser.parse_args()
    program, good = options.program.resolve(), True
    for name in options.only or PROJECTS:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
            os.chdir(folder)
            os.environ["XDG_CACHE_HOME"] = cache
            good &= measure(program, name)
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
