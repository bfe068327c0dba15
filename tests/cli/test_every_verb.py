"""Every verb, as an ordinary user, in surroundings that programs tend to forget."""
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from conftest import PROGRAM, Benchvet, needs, refuse_constant

NOBODY = 65534
QUICK = ("-w", "0", "-r", "2")
LATIN_1 = os.fsdecode(b"caf\xe9\xff")
WITHOUT_JSON = ("lock", "report", "tui")


def tour(name):
    """Command lines in an order in which each has something to work on, with their statuses."""
    return [
        (("check", "--all", "--fail-on", "never", "--", f"./{name}"), 0),
        (("explain", "cpu.turbo"), 0),
        (("snapshot", f"{name}.snapshot"), 0),
        (("counters",), 0),
        (("tune", "--dry-run"), 0),
        (("lock", "--", f"./{name}"), 0),
        (("daemon", "start", "--interval", "1.5s"), 0),
        (("daemon", "status"), 0),
        (("import", f"{name}.csv"), 0),
        (("wrap", *QUICK, "--", f"./{name}"), 0),
        (("run", *QUICK, "--tag", f"key={name}", "--note", name, "--threshold", "2.5",
          "--export-json", f"{name}.json", "-n", name, "-n", "other", f"./{name}", "true"), 0),
        (("verify", "last"), (0, 1, 3)),
        (("baseline", "main", "last~1"), 0),
        (("show", "--facts", "main"), 0),
        (("rename", "parse", name), 0),
        (("history",), 0),
        (("history", name, "--changes"), 0),
        (("compare", "main", "last"), 0),
        (("report", "main", "-o", f"{name}.html"), 0),
        (("report", "--compare", "main", "last", "-o", f"{name}.md"), 0),
        (("query", "SELECT benchmark, median / 7, command, project FROM results"), 0),
        (("export", "--all", "-o", f"{name}.export"), 0),
        (("prune", "last"), 0),
        (("merge", "--revive", f"{name}.export"), 0),
        (("bisect", "HEAD^", "HEAD", "true"), 2),
        (("cache",), 0),
        (("suite", "--file", f"{name}.ini", "--no-store", *QUICK), 0),
        (("daemon", "stop"), 0),
        (("events",), 0),
        (("tui",), 2),
    ]


class Visitor:
    """An ordinary user, with a copy of the program, since root's folders may be closed to them."""

    def __init__(self, top, name):
        home = top / name
        home.mkdir()
        self.name = name
        self.benchvet = Benchvet(home)
        self.program = top / PROGRAM.name
        for path in (PROGRAM, *PROGRAM.parent.glob("*benchvet-*")):
            shutil.copy(path, top)
        self.benchvet.write(name, "#!/bin/sh\n", 0o755)
        self.benchvet.write(f"{name}.csv", "name,value\nparse,1.25\nparse,1.75\n")
        self.benchvet.write(f"{name}.ini", os.fsencode(f"[run {name}]\ncommand = ./{name}\n"))
        self.user = dict(user=NOBODY, group=NOBODY, extra_groups=[]) if os.getuid() == 0 else {}
        if self.user:
            for path in (top, *top.rglob("*")):
                os.chown(path, NOBODY, NOBODY)

    def __call__(self, *words, **options):
        return self.benchvet(*words, executable=self.program, **self.user, **options)

    def text_tour(self, env):
        """All that the verbs print, which must be UTF-8 and free of control characters."""
        results = [self(*words, status=status, env=env, errors="strict")
                   for words, status in tour(self.name)]
        text = "".join(result.stdout + result.stderr for result in results)
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", text)
        return text

    def json_tour(self, env):
        for (verb, *words), status in tour(self.name):
            if verb not in WITHOUT_JSON and status != 2:
                out = self(verb, "--json", *words, status=status, env=env, errors="strict").stdout
                assert json.loads(out, parse_constant=refuse_constant)["schema"] == 1
        assert json.loads(self("report", "--json", env=env, errors="strict").stdout)["schema"] == 1
        assert json.loads((self.benchvet.folder / f"{self.name}.json").read_bytes())["results"]


@pytest.fixture
def visitor(request):
    with tempfile.TemporaryDirectory() as top:
        user = Visitor(Path(top), getattr(request, "param", "plain"))
        yield user
        user("daemon", "stop", status=(0, 3))


def test_the_tour_leaves_no_verb_out(benchvet):
    assert set(benchvet.verbs()) <= {words[0] for words, _ in tour("")}


def test_the_c_locale_gets_ascii(visitor):
    assert [line for line in visitor.text_tour({"LC_ALL": "C"}).splitlines()
            if not line.isascii()] == []


@needs("localedef")
def test_decimal_commas_change_no_number(visitor):
    folder = visitor.benchvet.folder
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de"]).returncode:
        pytest.skip("the source of the locale de_DE is not installed")
    env = {"LOCPATH": str(folder), "LC_ALL": "de"}
    assert subprocess.check_output(["locale", "decimal_point"], env=env) == b",\n"

    visitor.json_tour(env)
    assert "1.500 ns" in visitor("history", "parse", env=env).stdout
    sql = "SELECT median FROM results WHERE benchmark = 'parse'"
    assert visitor("query", "--csv", sql, env=env).stdout.split() == ["median", "1.5"]


@pytest.mark.parametrize("visitor", [LATIN_1], indirect=True, ids=["latin-1"])
def test_names_that_are_not_utf8_are_spelt_out(visitor):
    assert r"caf\xe9\xff" in visitor.text_tour({})
    for ending in ("html", "md"):
        assert "caf" in (visitor.benchvet.folder / f"{LATIN_1}.{ending}").read_text("utf-8")


@pytest.mark.parametrize("visitor", [LATIN_1], indirect=True, ids=["latin-1"])
def test_names_that_are_not_utf8_give_valid_json(visitor):
    visitor.json_tour({})


def test_a_closed_pipe_is_no_error_and_loses_nothing(visitor):
    reader, writer = os.pipe()
    os.close(reader)
    for words, status in tour(visitor.name):
        usual = status if isinstance(status, tuple) else (status,)
        result = visitor(*words, status=(*usual, -signal.SIGPIPE), stdout=writer)
        assert "pipe" not in result.stderr.lower(), words
    os.close(writer)
    kinds = visitor("query", "--csv", "SELECT kind FROM runs WHERE status = 'complete' ORDER BY 1")
    assert kinds.stdout.split() == ["kind", "import", "run", "run", "wrap"]
    assert (visitor.benchvet.folder / "plain.json").exists()


def test_output_that_cannot_be_written_is_an_error(benchvet):
    with open("/dev/full", "w") as full:
        for words in (("explain",), ("explain", "--all", "--json"), ("run", *QUICK, "true")):
            assert "cannot write" in benchvet(*words, status=2, stdout=full).stderr
