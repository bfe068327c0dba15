#!/usr/bin/env python3
"""Measures how often `benchvet bisect` names the right commit, beside `git bisect run`.

Each trial has 64 commits with one step at a random place. The program only prints a time: its
commit's cost, with 5% noise, on a machine that is 30% slower in about half of its quarter seconds.
Git's script is told the size of the step. It takes the median of 20 executions, and calls a commit
bad if that is more than half of the step above the good commit's, which it measured first.
"""
import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

COMMITS = 64
STEPS_PERCENT = (2, 5, 20)
GIT_EXECUTIONS = 20
GIT_MEDIAN = (f'echo >>../git-builds; for _ in $(seq {GIT_EXECUTIONS}); do "$0" cost; done | '
              f"sort -n | sed -n {GIT_EXECUTIONS // 2}p")


@dataclass
class Score:
    outcomes: Counter[str] = field(default_factory=Counter)
    builds: list[int] = field(default_factory=list)
    rounds: list[int] = field(default_factory=list)

    def add(self, named: list[str], culprit: str, builds: int, rounds: int) -> None:
        self.outcomes["right" if named == [culprit] else "wrong" if named else "unsure"] += 1
        self.builds.append(builds)
        self.rounds.append(rounds)

    def row(self, step: int, tool: str) -> str:
        counts = " | ".join(str(self.outcomes[name]) for name in ("right", "wrong", "unsure"))
        return (f"| {step}% | {tool} | {counts} | {statistics.mean(self.builds):.1f} | "
                f"{statistics.mean(self.rounds):.0f} |")


class Trial:
    def __init__(self, build: Path, folder: Path, step: int, place: int) -> None:
        self.build, self.folder, self.step = build, folder / "project", step
        self.timer = str(build / "tests/bench/printed_time")
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder),
                    "BENCHVET_LOCK": str(folder / "lock")}
        self.folder.mkdir()
        self.call("git", "init", "-q", "-b", "main")
        self.call("git", "fast-import", "--quiet", text="".join(
            f"commit refs/heads/main\ncommitter bench <> {i} +0000\ndata 0\n"
            f"M 644 inline cost\ndata 4\n{100 + step * (i >= place)}\n" for i in range(COMMITS)))
        self.commits = self.call("git", "rev-list", "--reverse", "main").split()
        self.culprit = self.commits[place]
        self.call("git", "checkout", "-qf", self.commits[0])

    def call(self, *words: str, text: str = "", statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(words, cwd=self.folder, env=self.env, input=text, text=True,
                              capture_output=True)
        if done.returncode not in statuses:
            sys.exit(f"{' '.join(words)} failed: {done.stderr}")
        return done.stdout

    def with_benchvet(self, score: Score) -> None:
        result = json.loads(self.call(
            str(self.build / "benchvet"), "bisect", "--json", "--metric", "time:us=([0-9.]+)",
            self.commits[0], "main", "--", self.timer, "cost", statuses=(0, 1, 3)))
        steps = result["steps"]
        score.add([culprit["commit"] for culprit in result["culprits"]], self.culprit,
                  len({commit for step in steps for commit in step["commits"]}),
                  sum(step["rounds"] for step in steps))

    def with_git(self, score: Score) -> None:
        limit = float(self.call("sh", "-c", GIT_MEDIAN, self.timer)) * (1 + self.step / 200)
        self.call("git", "bisect", "start", "main", self.commits[0])
        self.call("git", "bisect", "run", "sh", "-c",
                  f"{GIT_MEDIAN} | awk '{{ exit $1 > {limit} }}'", self.timer)
        builds = len((self.folder.parent / "git-builds").read_text())
        score.add(self.call("git", "rev-parse", "refs/bisect/bad").split(), self.culprit, builds,
                  builds * GIT_EXECUTIONS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, nargs="?", default=Path("build"))
    parser.add_argument("--seconds", type=float, default=75, help="start no trials after this long")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    places = random.Random(1)
    scores = {step: (Score(), Score()) for step in STEPS_PERCENT}

    while True:
        for step, (ours, gits) in scores.items():
            with tempfile.TemporaryDirectory() as folder:
                trial = Trial(options.build.resolve(), Path(folder), step,
                              places.randrange(1, COMMITS))
                trial.with_benchvet(ours)
                trial.with_git(gits)
        if time.monotonic() > deadline:
            break
    print("| Step | Tool | Right | Wrong | Unsure | Builds | Rounds |\n" + "|---" * 7 + "|")
    for step, (ours, gits) in scores.items():
        print(ours.row(step, "benchvet bisect"), gits.row(step, "git bisect run"), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
