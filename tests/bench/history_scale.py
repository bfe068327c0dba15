#!/usr/bin/env python3
"""Measures the history at scale: reading among 1,000 and among 100,000 runs, a long series,
and a site.

The large history is one real run of two commands, copied with SQL. Each command is timed on both
histories in turn. Exits with 1 if a target is missed.
"""
import argparse
import fcntl
import os
import pty
import random
import select
import sqlite3
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import closing
from pathlib import Path

READING_TARGET = 2.0
SERIES_TIME_TARGET = 15.0
SERIES_MEMORY_TARGET = 10.0
SITE_TARGET = 15.0
SITE_BENCHMARKS = 200
READINGS = (["show", "last"], ["history"], ["history", "first"], ["compare", "last~1", "last"])

# What a copy gets in place of the original's value; `copy` counts the copies from 2.
OWN_FACTS = "1000 + copy"
REPLACED = {"run": "copy", "started_ns": "started_ns + copy * 1000000000"}
REPLACED_IN_RUN = {"key": "copy", "id": "lower(hex(randomblob(12)))", "volatile_facts": OWN_FACTS}


class Program:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder = path.resolve(), folder

    def environment(self, db: Path) -> dict[str, str]:
        return {**os.environ, "BENCHVET_DB": str(db), "BENCHVET_LOCK": str(self.folder / "lock")}

    def dashboard(self, db: Path) -> float:
        """Seconds until the dashboard has drawn its list of runs and the trend under it."""
        ours, theirs = pty.openpty()
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        os.write(ours, b"3")
        start, shown = time.perf_counter(), b""
        with subprocess.Popen([self.path, "tui"], env={**self.environment(db), "TERM": "xterm"},
                              cwd=self.folder, stdin=theirs, stdout=theirs) as process:
            while b"this run" not in shown and select.select([ours], [], [], 60)[0]:
                shown += os.read(ours, 65536)
            seconds = time.perf_counter() - start
            process.terminate()
        os.close(ours)
        os.close(theirs)
        if b"this run" not in shown:
            sys.exit("the dashboard did not show the history")
        return seconds

    def cost(self, db: Path, *args: object) -> tuple[float, int]:
        """Seconds, and the peak memory in bytes."""
        env = self.environment(db)
        start = time.perf_counter()
        process = subprocess.Popen([self.path, *map(str, args)], env=env, cwd=self.folder,
                                   stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{args} exited with {process.returncode}")
        return time.perf_counter() - start, usage.ru_maxrss * 1024


def multiply(path: Path, runs: int) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        def copy(table: str, where: str, replaced: dict[str, str]) -> None:
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(replaced.get(column, column) for column in columns)
            db.execute(f"INSERT INTO {table} SELECT {values}"
                       f" FROM copies CROSS JOIN (SELECT * FROM {table} WHERE {where} LIMIT -1)")

        db.execute("PRAGMA journal_mode = OFF")
        db.execute("CREATE TEMP TABLE copies (copy INTEGER PRIMARY KEY)")
        db.executemany("INSERT INTO copies VALUES (?)", ((n,) for n in range(2, runs + 1)))
        facts = db.execute("SELECT volatile_facts FROM stored_run").fetchone()[0]
        copy("stored_fact_set", f"key = {facts}", {"key": OWN_FACTS, "name": "hex(randomblob(12))"})
        copy("stored_fact", f"fact_set = {facts}", {"fact_set": OWN_FACTS})
        copy("stored_run", "key = 1", {**REPLACED, **REPLACED_IN_RUN})
        for table, in db.execute("SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c"
                                 " WHERE t.type = 'table' AND c.name = 'run'").fetchall():
            copy(table, "run = 1", REPLACED)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")


def judge(what: str, small: float, large: float, unit: str, target: float) -> bool:
    met = large <= small * target
    print(f"{what:<32} {small:8.1f} {unit} {large:8.1f} {unit} {large / small:6.2f} times"
          f" (target {target:g}){'' if met else '  MISSED'}")
    return met


def many_runs(program: Program, runs: int, rounds: int) -> list[bool]:
    histories = {count: program.folder / f"{count}.db" for count in (1000, runs)}
    for count, db in histories.items():
        program.cost(db, "run", "-w", 2, "-r", 20, "-n", "first", "-n", "second", "true", "true")
        multiply(db, count)
    print(f"1,000 against {runs:,} runs of two commands and 22 executions each,"
          f" at {histories[runs].stat().st_size / runs / 1000:.1f} kB a run:")
    met = []
    for args in READINGS:
        times = [[program.cost(db, *args)[0] for db in histories.values()] for _ in range(rounds)]
        small, large = (statistics.median(side) * 1000 for side in zip(*times))
        met.append(judge(" ".join(args), small, large, "ms", READING_TARGET))
    times = [[program.dashboard(db) for db in histories.values()] for _ in range(rounds)]
    small, large = (statistics.median(side) * 1000 for side in zip(*times))
    return [*met, judge("tui, up to its history", small, large, "ms", READING_TARGET)]


def long_series(program: Program) -> list[bool]:
    rng = random.Random(1)
    costs = []
    for count in (100_000, 1_000_000):
        series, db = program.folder / f"{count}.txt", program.folder / f"series-{count}.db"
        with series.open("w") as file:
            file.writelines(f"{rng.lognormvariate(14, 0.05):.0f}\n" for _ in range(count))
        steps = [program.cost(db, "import", series),
                 program.cost(db, "report", "-o", "report.html", "last")]
        costs.append((sum(step[0] for step in steps) * 1000, max(step[1] for step in steps) / 1e6))
    print("import and report of 100,000 against 1,000,000 samples,"
          f" at {db.stat().st_size / count:.1f} bytes a sample:")
    return [judge("time", costs[0][0], costs[1][0], "ms", SERIES_TIME_TARGET),
            judge("peak memory", costs[0][1], costs[1][1], "MB", SERIES_MEMORY_TARGET)]


def site(program: Program) -> list[bool]:
    rng = random.Random(1)
    seconds = []
    for count in (1000, 10_000):
        table, db = program.folder / "site.csv", program.folder / f"site-{count}.db"
        steps = [rng.randrange(2 * count) for _ in range(SITE_BENCHMARKS)]
        for first in range(0, count, 1000):
            with table.open("w") as file:
                file.write("name,value,time,commit\n")
                for run in range(first, first + 1000):
                    when = time.strftime("%FT%TZ", time.gmtime(1.6e9 + run * 3600))
                    file.writelines(
                        f"b{name},{rng.lognormvariate(14 + 0.1 * (run > step), 0.02):.0f},"
                        f"{when},{run:040x}\n" for name, step in enumerate(steps))
            program.cost(db, "import", table)
        seconds.append(program.cost(db, "report", "--site", f"site-{count}")[0])
        db.unlink()
    print(f"a site of {SITE_BENCHMARKS} benchmarks, of 1,000 against 10,000 runs:")
    return [judge("report --site", seconds[0], seconds[1], "s", SITE_TARGET)]


def long_run(program: Program, executions: int) -> None:
    sizes = []
    for count in (2, executions):
        db = program.folder / f"run-{count}.db"
        program.cost(db, "run", "-w", 0, "-r", count, "true")
        with closing(sqlite3.connect(db)) as connection:
            pages, free, page_size = (connection.execute(f"PRAGMA {name}").fetchone()[0]
                                      for name in ("page_count", "freelist_count", "page_size"))
            metrics = connection.execute("SELECT count(*) FROM metrics WHERE n > 0").fetchone()[0]
        sizes.append((pages - free) * page_size)
    each = (sizes[1] - sizes[0]) / executions
    print(f"a run of {executions:,} executions stores {each:.0f} bytes each, for {metrics} metrics")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=31)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Program(options.program, Path(folder))
        # First, while this process is small: a child's peak memory starts from its parent's.
        met = long_series(program)
        long_run(program, 10_000)
        met += many_runs(program, options.runs, options.rounds)
        met += site(program)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
