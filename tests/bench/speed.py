#!/usr/bin/env python3
"""Measures the figures of docs/architecture.md that concern `run` and `check`.

Each figure is a ratio of two things measured in turn, so that drift hits both alike. Exits with 1
if a target is missed.
"""
import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

from scipy.stats import ttest_ind

HEADLINE_TRIALS = 10
LOOP_STEPS = 100000000


@dataclass
class Figure:
    what: str
    value: float
    unit: str = "x"
    at_most: Optional[float] = None
    at_least: Optional[float] = None

    def missed(self) -> bool:
        return (self.at_most is not None and self.value > self.at_most
                or self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        target = (f"at most {self.at_most:g}" if self.at_most is not None
                  else f"at least {self.at_least:g}" if self.at_least is not None else "")
        return (f"{self.what:<62}{self.value:9.2f} {self.unit:<6}{target}"
                f"{'  MISSED' if self.missed() else ''}")


@dataclass
class Bench:
    benchvet: Path
    floor: Path
    spin: Path
    hyperfine: str
    sysroot: Optional[Path]
    trials: int

    def run(self, *args: object) -> Any:
        return json.loads(output(self.benchvet, "run", "--json", "--no-store", *args))

    def rival(self, *args: object) -> Any:
        output(self.hyperfine, "-N", "--style", "none", "--export-json", "rival.json", *args)
        return json.loads(Path("rival.json").read_text())["results"]


def output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), stderr=subprocess.DEVNULL, text=True)


def seconds(*command: object) -> float:
    start = time.perf_counter()
    status = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL).returncode
    elapsed = time.perf_counter() - start
    if status not in (0, 1):  # 1 is an audit's verdict
        sys.exit(f"{command} exited with {status}")
    return elapsed


def ratio(trials: int, above: Callable[[], float], below: Callable[[], float]) -> float:
    return statistics.median(above() / below() for _ in range(trials))


def overhead(b: Bench) -> Iterator[Figure]:
    def floor_ns() -> float:
        return statistics.median(map(int, output(b.floor, 200, b.spin).split()))

    def ours_ns() -> float:
        return float(b.run("-w", 0, "-r", 200, b.spin)["benchmarks"][0]["metrics"][0]["median"])

    def rival_ns() -> float:
        return float(b.rival("-r", 200, b.spin)[0]["median"]) * 1e9

    yield Figure("an empty program, against the floor", ratio(101, ours_ns, floor_ns), at_most=1.05)
    yield Figure("  the same by hyperfine -N", ratio(101, rival_ns, floor_ns))
    yield Figure("samples a second, stored, against hyperfine -N",
                 ratio(11, lambda: seconds(b.hyperfine, "-N", "--style=none", "-r", 3000, b.spin),
                       lambda: seconds(b.benchvet, "run", "-w", 0, "-r", 3000, b.spin)), at_least=1)


def check(b: Bench) -> Iterator[Figure]:
    def here() -> float:
        return seconds(b.benchvet, "check")

    yield Figure("check, against lscpu", ratio(101, here, lambda: seconds("lscpu")), at_most=3)
    if b.sysroot:
        yield Figure(f"check of {b.sysroot.name}, against check here",
                     ratio(21, lambda: seconds(b.benchvet, "check", "--sysroot", b.sysroot), here),
                     at_most=20)


def false_alarms(b: Bench) -> Iterator[Figure]:
    command = f"{b.spin} 2000000"
    ours, theirs = [], []
    for _ in range(b.trials):
        pair = b.run("-w", 3, "-r", 100, command, command)["comparisons"][0]
        ours.append((pair["verdict"] in ("better", "worse"), pair["ratio"]))
        first, second = b.rival("-w", 3, "-r", 100, command, command)
        theirs.append((ttest_ind(first["times"], second["times"], equal_var=False).pvalue < 0.05,
                       second["mean"] / first["mean"]))
    for name, results, limit in (("benchvet", ours, 5), ("hyperfine, Welch test", theirs, None)):
        yield Figure(f"false alarms in {b.trials} trials: {name}",
                     100 * sum(alarm for alarm, _ in results) / b.trials, "%", at_most=limit)
        yield Figure("  standard deviation of the estimated ratio",
                     100 * statistics.stdev(math.log(estimate) for _, estimate in results), "%")


def long_run(b: Bench) -> Iterator[Figure]:
    def per_sample(count: int) -> float:
        return seconds(b.benchvet, "run", f"--db={count}.db", "-w0", "-r", count, b.spin) / count

    short = [per_sample(5000) for _ in range(3)]
    long = per_sample(100000)
    short += [per_sample(5000) for _ in range(3)]
    yield Figure("cost of a sample in a run of 100,000, against 5,000",
                 long / statistics.median(short), at_most=1.2)


def workloads(b: Bench) -> dict[str, str]:
    """Each takes roughly a tenth of a second."""
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghijklmnop", k=rng.randrange(2, 9))) for _ in range(5000)]
    Path("text").write_text(" ".join(rng.choices(words, k=400000)))
    return {"a loop": f"{b.spin} {LOOP_STEPS}", "gzip": "gzip -c text",
            "Python": f"{sys.executable} -c 'sum(i * i for i in range(3000000))'"}


def five_seconds(b: Bench) -> Iterator[Figure]:
    """Races each command against itself for 5 s, by each method in turn.

    A change is found if it would have lifted the interval above 1. hyperfine has no interval that
    holds, so it gets what an ideal test of its estimates would need: 2.8 times their spread.
    """
    def ours(command: str, order: str) -> tuple[float, float]:
        pair = b.run("--order", order, "--max-time", "5s", "--precision", 0, command,
                     command)["comparisons"][0]
        return math.log(pair["ratio"]), -math.log(pair["ci"][0])

    gains = []
    for name, command in workloads(b).items():
        runs = round(2.5 / b.rival("-w", 1, "-r", 5, command)[0]["mean"]) - 1
        results: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for _ in range(HEADLINE_TRIALS):
            for order in ("together", "interleaved"):
                results[order].append(ours(command, order))
            first, second = b.rival("-w", 1, "-r", runs, command, command)
            results["hyperfine"].append((math.log(second["mean"] / first["mean"]), math.nan))
        spreads = {method: math.sqrt(statistics.mean(error ** 2 for error, _ in trials))
                   for method, trials in results.items()}
        for method, trials in results.items():
            needed = sorted(lift for _, lift in trials)[HEADLINE_TRIALS * 8 // 10 - 1]
            yield Figure(f"{name}, {method}: spread of the estimate", 100 * spreads[method], "%")
            yield Figure("  smallest change found 8 times in 10",
                         100 * (2.8 * spreads[method] if math.isnan(needed) else needed), "%")
        gains.append(spreads["hyperfine"] / spreads["together"])
        yield Figure(f"{name}: hyperfine's spread, against together", gains[-1])
    yield Figure("the geometric mean of those", statistics.geometric_mean(gains), at_least=5)


PARTS = {part.__name__: part for part in (five_seconds, overhead, check, false_alarms,
                                          long_run)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", action="append", choices=PARTS, help="repeatable")
    parser.add_argument("--hyperfine", default="hyperfine")
    parser.add_argument("--sysroot", type=Path, help="a snapshot of a large machine")
    parser.add_argument("--trials", type=int, default=200, help="for the false alarms")
    options = parser.parse_args()
    build = options.build.resolve()
    bench = Bench(build / "benchvet", build / "tests/bench/floor", build / "tests/bench/spin",
                  options.hyperfine, options.sysroot and options.sysroot.resolve(), options.trials)
    missed = False
    print(output(bench.hyperfine, "--version").strip())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["BENCHVET_DB"] = f"{folder}/history.db"
        for name in options.only or PARTS:
            for figure in PARTS[name](bench):
                print(figure, flush=True)
                missed |= figure.missed()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
