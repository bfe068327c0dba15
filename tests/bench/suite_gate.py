#!/usr/bin/env python3
"""Gates real suites of 20 benchmarks at 50 ms each, unchanged and with one of them 25% slower.

It needs Google Benchmark with a C++ compiler, and Go. A trial takes up to two minutes.
"""
import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Callable

COUNT, SLOWED = 20, 7
STEPS = [2000 * (1 + number % 5) for number in range(COUNT)]

CXX = """#include <benchmark/benchmark.h>
static void work(benchmark::State &state, int steps) {
    for (auto _ : state) {
        unsigned long x = 88172645463325252;
        for (int i = 0; i < steps; i++) { x ^= x << 13; x ^= x >> 7; benchmark::DoNotOptimize(x); }
    }
}
%s
BENCHMARK_MAIN();
"""
GO = """package suite
import "testing"
var sink uint64
//go:noinline
func work(b *testing.B, steps int) {
    for n := 0; n < b.N; n++ {
        x := sink | 1
        for i := 0; i < steps; i++ { x ^= x << 13; x ^= x >> 7 }
        sink = x
    }
}
%s
"""


def build_gbench(name: str, steps: list[int]) -> str:
    rows = "\n".join(f"BENCHMARK_CAPTURE(work, case{i:02}, {n});" for i, n in enumerate(steps))
    Path("suite.cc").write_text(CXX % rows)
    subprocess.run(["c++", "-O2", "suite.cc", "-o", name, "-lbenchmark", "-pthread"], check=True)
    return f"./{name} --benchmark_min_time=0.05 --benchmark_filter={{filter}}"


def build_go(name: str, steps: list[int]) -> str:
    rows = "\n".join(f"func BenchmarkCase{i:02}(b *testing.B) {{ work(b, {n}) }}"
                     for i, n in enumerate(steps))
    Path("suite_test.go").write_text(GO % rows)
    subprocess.run(["go", "test", "-c", "-o", name, "suite_test.go"], check=True)
    return f"./{name} -test.benchtime=50ms -test.bench={{filter}}"


BUILDERS: dict[str, Callable[[str, list[int]], str]] = {"gbench": build_gbench, "go": build_go}


def gate(benchvet: Path, order: str, base: str, candidate: str) -> tuple[str, float]:
    done = subprocess.run([benchvet, "wrap", "--json", "--no-store", "--gate", "--threshold", "10",
                           "--max-time", "2m", "--order", order, base, candidate],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    run = json.loads(done.stdout)
    return run["gate"]["outcome"], run["duration"] / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchvet", type=Path)
    parser.add_argument("--only", action="append", choices=BUILDERS, help="repeatable")
    parser.add_argument("--order", default="interleaved")
    parser.add_argument("--trials", type=int, default=10)
    options = parser.parse_args()
    benchvet = options.benchvet.resolve()
    slower = [n * 5 // 4 if i == SLOWED else n for i, n in enumerate(STEPS)]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["BENCHVET_DB"] = f"{folder}/history.db"
        for harness in options.only or BUILDERS:
            base = BUILDERS[harness]("old", STEPS)
            for what, steps in (("unchanged", STEPS), ("one 25% slower", slower)):
                candidate = BUILDERS[harness]("new", steps)
                trials = [gate(benchvet, options.order, base, candidate)
                          for _ in range(options.trials)]
                print(f"{harness}, {what}: {dict(Counter(outcome for outcome, _ in trials))}, "
                      f"median {statistics.median(took for _, took in trials):.0f} s", flush=True)


if __name__ == "__main__":
    main()
