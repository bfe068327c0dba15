"""Black-box tests: each runs the built program in a folder, history and lock of its own."""
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("BENCHVET", ROOT / "build/benchvet"))
SANITIZED = bool(os.environ.get("BENCHVET_SANITIZED"))
SANITIZER_STATUS = 99
ONCE = ("-w", 0, "-r", 1)

# After a script's `&` it is ignored, and every program that a test interrupts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def wait_until(condition, what, seconds=60):
    """Polls until `condition()` is true, and gives its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


def alive(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


class Benchvet:
    def __init__(self, folder):
        self.folder = folder
        self.db = folder / "history.db"
        self.started = []
        (folder / "runtime").mkdir(mode=0o700)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "XDG_RUNTIME_DIR": str(folder / "runtime"),
            "BENCHVET_DB": str(self.db),
            "BENCHVET_LOCK": str(folder / "lock"),
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:verify_asan_link_order=0",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }

    def start(self, *args, env=None, **options):
        """A running process; it is killed when the test ends."""
        defaults = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                        cwd=self.folder, encoding="utf-8", errors="surrogateescape")
        words = [arg if isinstance(arg, bytes) else str(arg) for arg in args]
        process = subprocess.Popen([PROGRAM, *words], env={**self.env, **(env or {})},
                                   **{**defaults, **options})
        self.started.append(process)
        return process

    def __call__(self, *args, status=0, input=None, **options):
        """Runs to the end. `status` is the exit status expected, or a tuple of them."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*args, **options)
        out, err = process.communicate(input, timeout=300)
        expected = status if isinstance(status, tuple) else (status,)
        assert process.returncode in expected, f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def json(self, verb, *args, **options):
        document = json.loads(self(verb, "--json", *args, **options).stdout,
                              parse_constant=refuse_constant)
        assert document["schema"] == 1
        return document

    def write(self, name, content, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    def read(self, name):
        """Empty if there is no such file."""
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def script(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n", 0o755)
        return f"./{name}"

    def verbs(self):
        """Those of the overview, which leaves the hidden ones out."""
        return re.findall(r"^  ([a-z]+)  ", self("--help").stdout.split("Start with:")[0], re.M)

    def compile(self, name, source, *flags):
        """Builds a C program in the test's folder."""
        path = self.folder / name
        subprocess.run(["cc", "-O1", "-o", path, self.write(f"{name}.c", source), *flags],
                       check=True)
        return path


@pytest.fixture
def benchvet(tmp_path):
    program = Benchvet(tmp_path)
    yield program
    for process in program.started:
        process.kill()
        process.wait()


class Project:
    """A git repository, and benchvet started in it."""

    def __init__(self, benchvet, name="project"):
        self.benchvet = benchvet
        self.folder = benchvet.folder / name
        self.folder.mkdir(exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        return subprocess.check_output(
            ["git", "-c", "user.name=test", "-c", "user.email=test", "-c",
             "protocol.file.allow=always", *map(str, words)],
            cwd=self.folder, env=self.benchvet.env, text=True).strip()

    def write(self, files):
        for name, content in files.items():
            self.benchvet.write(self.folder / name, str(content), 0o755)

    def commit(self, files, subject="A change"):
        """Gives its id."""
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def snapshot(self):
        """Every file, git's own included."""
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def __call__(self, *args, **options):
        return self.benchvet(*args, **{"cwd": self.folder, **options})

    def json(self, *args, **options):
        return self.benchvet.json(*args, **{"cwd": self.folder, **options})


@pytest.fixture
def project(benchvet):
    return Project(benchvet)
