#!/usr/bin/env python3
"""How often an edit that adds no work is called a change, and one that adds 3% is found.

The program is Debian's source package of Lua. Each edit adds a function that nothing calls; every
second one also has the script do 3% more. Exits with 1 if a target is missed.
"""
import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from scipy.stats import ttest_ind

PACKAGE = "lua5.4"
BUILD = f"make -s -j{os.cpu_count()} -C src -f ../bench.mk"
MAKEFILE = """CFLAGS = -O2 -DLUA_USE_POSIX
LDLIBS = -lm
lua: $(patsubst %.c,%.o,$(filter-out luac.c,$(wildcard *.c)))
"""
COMMAND = "src/lua work.lua"
SCRIPT = """local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
for _ = 1, %d do
    local words = {}
    for i = 1, 500 do words[i] = ("%%d"):format(i * 7919 %% 1000):rep(3):upper() end
    table.sort(words)
    assert(fib(17) + #table.concat(words) > 0)
end
"""
FILES = ("lapi.c", "ldo.c", "lgc.c", "lstring.c", "lstrlib.c", "ltable.c", "lvm.c")
METHODS = ("benchvet", "--layouts 1", "hyperfine")


def call(*words: object, **options: Path) -> str:
    return subprocess.check_output(list(map(str, words)), text=True, stderr=subprocess.DEVNULL,
                                   cwd=options.get("cwd"))


def fetch_source(folder: Path) -> Path:
    """With lists of its own, so that the system needs no deb-src entry and no root."""
    site, release = call("apt-get", "indextargets", "--no-release-info", "--format",
                         "$(REPO_URI) $(RELEASE)", "Component: main").split()[:2]
    (folder / "lists").mkdir()
    (folder / "sources.list").write_text(f"deb-src {site} {release} main\n")
    apt = ("apt-get", "-qq", f"-oDir::Etc::SourceList={folder}/sources.list",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={folder}/lists",
           f"-oDir::Cache={folder}", "-oDebug::NoLocking=1")
    call(*apt, "update")
    call(*apt, "source", "--download-only", PACKAGE, cwd=folder)
    call("tar", "--no-same-owner", "-xf", next(folder.glob("*.orig.tar.*z")), cwd=folder)
    return next(path for path in folder.glob("lua-*") if path.is_dir())


def commit(work: int) -> str:
    Path("work.lua").write_text(SCRIPT % work)
    call("git", "add", "--all")
    call("git", "-c", "user.name=bench", "-c", "user.email=bench", "commit", "-qm", "An edit")
    return call("git", "rev-parse", "HEAD").strip()


def add_dead_code(rng: random.Random) -> None:
    path = Path("src", rng.choice(FILES))
    dead = f'void never_called(void) {{ __asm__(".skip {rng.randrange(1, 200)}"); }}\n'
    path.write_text(re.sub(r'(#include "lprefix.h"\n)', lambda found: found[1] + dead,
                           path.read_text()))


def by_hyperfine(folders: list[str], executions: int) -> str:
    call("hyperfine", "-N", "-w", 2, "-r", executions, "--export-json", "../rival.json",
         *(f"{folder}/src/lua {folder}/work.lua" for folder in folders))
    old, new = json.loads(Path("../rival.json").read_text())["results"]
    if ttest_ind(old["times"], new["times"], equal_var=False).pvalue >= 0.05:
        return "inconclusive"
    return "worse" if new["mean"] > old["mean"] else "better"


def race(benchvet: Path, revisions: str, seconds: int) -> dict[str, str]:
    """Each method gets the same time to measure."""
    words = (benchvet, "run", "--json", "--no-store", "--order", "together", "--max-time",
             f"{seconds}s", "--revisions", revisions, "--build", BUILD, COMMAND)
    start = time.monotonic()
    plain = json.loads(call(*words, "--layouts", 1))
    plain_s = time.monotonic() - start
    moved = json.loads(call(*words))
    row = moved["comparisons"][0]
    print(f"{plain['comparisons'][0]['ratio'] - 1:+7.1%} as built after {plain_s:4.1f} s, "
          f"{row['ratio'] - 1:+7.1%} over {moved['variants'][1]['layouts']:3} layouts, which take "
          f"{(moved['duration'] - plain['duration']) / 1e9:+.1f} s: {row['verdict']}", flush=True)
    rival = by_hyperfine([variant["directory"] for variant in plain["variants"]],
                         max(2, round(seconds * 1e9 / row["base_value"] / 2)))
    return dict(zip(METHODS, (row["verdict"], plain["comparisons"][0]["verdict"], rival)))


def measure(benchvet: Path, edits: int, seconds: int) -> bool:
    rng = random.Random(1)
    call("git", "init", "-q")
    Path("bench.mk").write_text(MAKEFILE)
    base = commit(100)
    different: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for work in (100, 103) * edits:
        call("git", "checkout", "-q", base)
        add_dead_code(rng)
        for method, verdict in race(benchvet, f"{base},{commit(work)}", seconds).items():
            different[method] += work == 100 and verdict in ("better", "worse")
            found[method] += work == 103 and verdict == "worse"
    for method in METHODS:
        print(f"{method:<12} no work called different: {different[method]:2} of {edits}; "
              f"3% found: {found[method]:2} of {edits}")
    return different[METHODS[0]] <= edits / 20 and found[METHODS[0]] >= edits * 0.9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchvet", type=Path)
    parser.add_argument("--edits", type=int, default=20, help="of each kind")
    parser.add_argument("--seconds", type=int, default=5, help="for each method and edit")
    options = parser.parse_args()
    benchvet = options.benchvet.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        os.chdir(fetch_source(Path(folder)))
        return int(not measure(benchvet, options.edits, options.seconds))


if __name__ == "__main__":
    sys.exit(main())
