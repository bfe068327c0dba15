"""Small things that the tests share."""
import re
import shutil
from pathlib import Path

import pytest

ONCE = ("-w", 0, "-r", 1)


def script(benchvet, name, body):
    benchvet.write(name, f"#!/bin/sh\n{body}\n", 0o755)
    return f"./{name}"


def read(benchvet, name):
    path = benchvet.folder / name
    return path.read_text() if path.exists() else ""


def metric(benchmark, name):
    return next(metric for metric in benchmark["metrics"] if metric["name"] == name)


def finding(document, rule):
    return next((finding for finding in document["findings"] if finding["id"] == rule), None)


def alive(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def verbs(benchvet):
    """Those of the overview, which leaves the hidden ones out."""
    return re.findall(r"^  ([a-z]+)  ", benchvet("--help").stdout.split("Start with:")[0], re.M)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")
