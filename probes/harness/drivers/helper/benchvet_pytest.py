"""The pytest plugin of --drive: it selects one benchmark exactly, and skips what is slow to start.

It runs in the project's own Python, so it needs nothing but pytest and pytest-benchmark.
"""
from __future__ import annotations

import atexit
import contextlib
import gc
import os
import platform
import re
import resource
import socket
import sys
import time
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import pytest

# A test's own marker would make it long again, or put the wall clock back.
OVERRIDDEN = ("timer", "max_time", "min_rounds")
# With this in -m, a project keeps its benchmarks out of its ordinary tests.
LEFT_OUT = re.compile(r"\bnot (bench|benchmarks?|perf|performance)\b")
MEETING_S = 5  # the other side may have failed
BUILT = re.compile(r"/build-benchvet/(.*/)?site(/|$)")  # where pytest.c has pip install the project


class BuiltFirst:
    """Else the unbuilt sources come first, through pytest's own paths or an editable install."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        built = [folder for folder in path or sys.path if BUILT.search(str(folder))]
        spec = PathFinder.find_spec(name, built, target)
        return spec if spec and spec.origin else None


if BUILT.search(os.environ.get("PYTHONPATH", "").partition(":")[0]):
    sys.meta_path.insert(0, BuiltFirst)
    os.environ["PY_IGNORE_IMPORTMISMATCH"] = "1"  # a package's own tests are installed with it

# At every start, pytest-benchmark has git name the project and look for edits in all of its files.
with contextlib.suppress(ImportError):
    from pytest_benchmark import utils

    vars(utils).update(get_commit_info=lambda name=None: {"id": "unknown", "dirty": False},
                       get_project_name=lambda: "unknown")


def pytest_addoption(parser: Any, pluginmanager: Any) -> None:
    if pluginmanager.is_blocked("benchmark"):  # by `-p no:benchmark`, for the ordinary tests
        pluginmanager.consider_pluginarg("benchmark")
    parser.addoption("--benchvet-only", help="run just the test with this id")
    parser.addoption("--benchvet-meet", help="start the test with the other pytest of this name")
    parser.addoption("--benchvet-list", help="write the files that have benchmarks to this one")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    """Coverage slows benchmarks, and workers turn them off."""
    early_config.known_args_namespace.no_cov = True
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Any:
    vars(config.option).update(numprocesses=0, no_cov=True, benchmark_autosave=None)
    config.option.markexpr = LEFT_OUT.sub(r"(\1 or not \1)", config.option.markexpr)
    yield


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    only, listing = config.getoption("benchvet_only"), config.getoption("benchvet_list")
    items[:] = [item for item in items
                if "benchmark" in getattr(item, "fixturenames", ()) and only in (None, item.nodeid)]
    for marker in (marker for item in items for marker in item.iter_markers("benchmark")):
        for name in OVERRIDDEN:
            marker.kwargs.pop(name, None)
    if listing:
        with open(listing, "w", encoding="utf-8") as out:
            out.writelines(sorted({os.path.relpath(item.fspath) + "\n" for item in items}))


def pytest_collection_finish() -> None:
    """Finding out how fine its clock is takes pytest-benchmark a second; both of ours are fine."""
    fixture = sys.modules.get("pytest_benchmark.fixture")
    if fixture:
        vars(fixture).update(compute_timer_precision=lambda timer: 1e-6)


def meet(name: str) -> None:
    """The machine's speed cancels only while both sides are timed, and their starts vary."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as door, contextlib.suppress(OSError):
        door.settimeout(MEETING_S)
        try:
            door.bind("\0" + name)
        except OSError:
            door.sendto(b"!", "\0" + name)
        else:
            door.recv(1)


def queued_s() -> float:
    """How long this thread has waited for a CPU. Where that is not known, it counts as a wait."""
    try:
        with open("/proc/thread-self/schedstat", encoding="ascii") as file:
            return int(file.read().split()[1]) / 1e9
    except OSError:
        return 0


def all_cpu_s() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call(item: Any) -> Any:
    """Reports the test's conduct as driver.h describes, apart from that of pytest's long start."""
    if item.config.getoption("benchvet_meet"):
        meet(item.config.getoption("benchvet_meet"))
    queued, own, everyone, start = queued_s(), time.thread_time(), all_cpu_s(), time.monotonic()
    yield
    wall = time.monotonic() - start
    everyone, own = all_cpu_s() - everyone, time.thread_time() - own
    waited = max(0.0, wall - own - (queued_s() - queued))
    with open(os.environ["BENCHVET_USAGE"], "a", encoding="ascii") as out:
        print("test", 0, 1e6 * waited / own, everyone > 1.1 * own, file=out)


def pytest_exception_interact(node: Any, call: Any) -> None:
    """The last line of stderr is shown as the cause of a failure."""
    cause = call.excinfo.exconly().partition("\n")[0]
    atexit.register(print, f"{node.nodeid}: {cause}", file=sys.__stderr__)


def pytest_sessionfinish(session: Any) -> None:
    if session.exitstatus == 5:  # no test was collected
        session.exitstatus = 0
    gc.freeze()  # else Python's exit collects all of pytest, for half as long as a test is timed


@pytest.hookimpl(tryfirst=True, optionalhook=True)
def pytest_benchmark_generate_machine_info() -> dict[str, str]:
    """The usual one takes a second to describe the CPU."""
    return {"python_implementation": platform.python_implementation(),
            "python_version": platform.python_version()}
