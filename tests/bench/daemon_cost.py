#!/usr/bin/env python3
"""Measures what the daemon costs: CPU time and memory, on its own and while the lock is held.

Three daemons run side by side, each with a history and a lock of its own. The third runs 100 times
faster than the default, to show whether memory stays flat. Exits with 1 if a target is missed.
"""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

CPU_TARGET_PERCENT = 0.1
MEMORY_TARGET_MB = 10.0
GROWTH_TARGET_MB = 0.25


@dataclass
class Usage:
    time_ns: int
    cpu_ns: int
    resident_mb: float
    peak_mb: float


def usage(pid: int) -> Usage:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    resident, peak = (int(status[key].split()[0]) * 1024 / 1e6 for key in ("VmRSS", "VmHWM"))
    cpu_clock = (~pid << 3) | 2  # what clock_getcpuclockid gives for that process
    return Usage(time.monotonic_ns(), time.clock_gettime_ns(cpu_clock), resident, peak)


@contextmanager
def daemon(program: Path, locked: bool, *options: str) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        env = {**os.environ, "BENCHVET_DB": f"{folder}/history.db", "XDG_RUNTIME_DIR": folder,
               "BENCHVET_LOCK": f"{folder}/lock"}
        process = subprocess.Popen([program, "daemon", "run", *options], env=env,
                                   stderr=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.terminate)
        time.sleep(1)
        subprocess.run([program, "daemon", "status"], env=env, check=True,
                       stdout=subprocess.DEVNULL)
        if locked:  # until its input is closed
            stack.enter_context(subprocess.Popen([program, "lock", "--", "cat"], env=env,
                                                 stdin=subprocess.PIPE))
        yield process.pid


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, nargs="?", default=Path("build/benchvet"))
    parser.add_argument("--seconds", type=float, default=310,
                        help="how long to measure; the default covers one write of samples")
    parser.add_argument("--sysroot", help="watch this tree instead of the live machine")
    args = parser.parse_args()
    program = args.program.resolve()
    options = ["--sysroot", args.sysroot] if args.sysroot else []

    with daemon(program, False, *options) as free, daemon(program, True, *options) as locked, \
            daemon(program, False, "--interval", "20ms", *options) as hurried:
        before = [usage(free), usage(locked)]
        time.sleep(args.seconds / 5)
        settled = usage(hurried)
        time.sleep(args.seconds * 4 / 5)
        after = [usage(free), usage(locked)]
        growth_mb = usage(hurried).resident_mb - settled.resident_mb

    met = growth_mb < GROWTH_TARGET_MB
    for name, start, end in zip(("lock free", "lock held"), before, after):
        percent = 100 * (end.cpu_ns - start.cpu_ns) / (end.time_ns - start.time_ns)
        met &= percent < CPU_TARGET_PERCENT and end.peak_mb < MEMORY_TARGET_MB
        print(f"{name}: {percent:.3f}% of one CPU, at most {end.peak_mb:.1f} MB resident")
    print(f"at 100 times the pace: memory grew by {growth_mb:.2f} MB")
    print(f"targets ({CPU_TARGET_PERCENT}%, {MEMORY_TARGET_MB:.0f} MB, flat): "
          f"{'met' if met else 'missed'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
