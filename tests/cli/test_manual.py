"""The man pages and the completions agree with the program, and the manual's commands run."""
import os
import pty
import re
import shlex
import shutil
import subprocess

import pytest

from conftest import ONCE, PROGRAM, ROOT, needs

BUILD = PROGRAM.parent


def page_text(name):
    shown = subprocess.run(["mandoc", "-T", "ascii", "-O", "width=1000", BUILD / "man" / name],
                           capture_output=True, text=True, check=True).stdout
    return re.sub(".\b", "", shown)


def test_the_main_page_names_every_verb(benchvet):
    named = re.findall(r"^\.BR benchvet-(\w+) \(1\)", (ROOT / "man/benchvet.1").read_text(), re.M)
    assert set(benchvet.verbs()) <= set(named)


def test_help_fits_80_columns(benchvet):
    for verb in [[]] + [[verb] for verb in benchvet.verbs()]:
        for line in benchvet(*verb, "--help").stdout.split("\nExamples:")[0].splitlines():
            assert len(line) <= 80, line


@needs("mandoc")
def test_a_verbs_page_has_the_options_and_examples_of_its_help(benchvet):
    for verb in benchvet.verbs():
        page = page_text(f"benchvet-{verb}.1")
        options, _, examples = benchvet(verb, "--help").stdout.partition("\nExamples:\n")
        for text in re.findall(r"--[a-z-]+", options) + re.findall(r"^  (\S.*)", examples, re.M):
            assert text in page, verb
    assert not (BUILD / "man/benchvet-hold.1").exists()


@needs("mandoc")
def test_every_rule_and_view_is_in_its_page(benchvet):
    rules = page_text("benchvet-rules.7")
    for rule in benchvet.json("explain")["rules"]:
        assert f"{rule['id']}: {rule['title']}" in rules
    benchvet("run", *ONCE, "true")
    views = benchvet("query", "--csv", "SELECT name FROM sqlite_master WHERE type = 'view'")
    page = page_text("benchvet-views.5")
    assert set(re.findall(r"^   (\w+)$", page, re.M)) == set(views.stdout.split()[1:])
    for view in benchvet.json("query", "--views")["views"]:
        section = re.search(rf"^   {view['name']}\n((?:    .*\n|\n)*)", page, re.M)[1]
        for column in view["columns"]:
            assert re.search(rf"^ +{column['name']}\s+\S", section, re.M), (view["name"], column)


# What is typed before Tab, and the line after it.
COMPLETED = {
    "ru": "run",
    "help com": "help compare",
    "hol": "hol",
    "run --count-a": "run --count-allocations",
    "check --count-a": "check --count-a",
    "run --order seq": "run --order sequential",
    "run --color=ne": "run --color=never",
    "run -u micro": "run -u microsecond",
    "run --runs sam": "run --runs sam",
    "run --input sam": "run --input samples.txt",
    "check --sysroot sa": "check --sysroot saved",
    "explain cpu.tur": "explain cpu.turbo",
    "daemon stat": "daemon status",
    "import --json sam": "import --json samples.txt",
    "compare last rele": "compare last release",
    "lock -- only-o": "lock -- only-one-program",
    "lock -- only-one-program sam": "lock -- only-one-program samples.txt",
}
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source {}/benchvet.bash"),
    "zsh": (["zsh", "-f", "-i"], "bindkey -e; mkdir z; cp {}/benchvet.zsh z/_benchvet; "
            "fpath=($PWD/z $fpath); autoload compinit; compinit -D -u"),
    "fish": (["fish", "--no-config", "-i"], "source {}/benchvet.fish"),
}


def type_into(shell, keys, benchvet, path):
    """Runs an interactive shell on a terminal until `keys` end it."""
    ours, theirs = pty.openpty()
    subprocess.run(["stty", "raw", "-echo"], stdin=theirs, check=True)
    with subprocess.Popen(["timeout", "-s", "KILL", "60", "setsid", "-wc", *shell], stdin=theirs,
                          stdout=theirs, stderr=theirs, cwd=benchvet.folder,
                          env={**benchvet.env, "PATH": path, "TERM": "dumb"}):
        os.close(theirs)
        os.write(ours, keys.encode())
        with pytest.raises(OSError):
            while os.read(ours, 65536):
                pass
    os.close(ours)


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name)) for name in SHELLS])
def test_tab_completes_in_the_real_shell(benchvet, name):
    shell, setup = SHELLS[name]
    benchvet.write("samples.txt", "")
    benchvet.write("saved/only-one-program", "#!/bin/sh\n", 0o755)
    run = benchvet.json("run", *ONCE, "true")["id"]
    benchvet("baseline", "release", "last")
    expected = {**COMPLETED, f"show {run[:6]}": f"show {run[:10]}"}

    # Ctrl-A and Ctrl-E wrap each completed line in an echo.
    keys = [setup.format(shlex.quote(str(BUILD / "completion"))),
            *(f"benchvet {typed}\t\x01echo \x05 >>lines" for typed in expected), "exit"]
    type_into(shell, "\n".join(keys) + "\n", benchvet,
              f"{BUILD}:{benchvet.folder}/saved:{os.environ['PATH']}")
    lines = (benchvet.folder / "lines").read_text().splitlines()
    assert [line.rstrip("/") for line in lines] == [f"benchvet {x}" for x in expected.values()]


def commands_of(page):
    """The lines of the ```sh blocks that start with `benchvet`."""
    blocks = re.findall(r"^```sh\n(benchvet .*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [line for line in "".join(blocks).replace("\\\n", "").splitlines() if line.strip()]


def statuses_of(words):
    """A verdict depends on the machine, so any is accepted; trouble never is."""
    if words[0] in ("verify", "bisect") or "--gate" in words:
        return (0, 1, 3)
    return {"check": (0, 1), "tui": (2,)}.get(words[0], (0,))


def make_the_tutorials_clone(project):
    """The examples, and the commits that the tutorial's own loop makes."""
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    suite = "[run routing]\nbuild = make build/routing\ncommand = build/routing vtable\n"
    project.commit({".gitignore": "build\n", "benchmarks.ini": suite, "Makefile":
                    "build/routing:\n\tmkdir -p build && cc -O2 -o $@ examples/routing.c\n"})
    for example in ("routing", "sorts"):
        project.benchvet.write(project.folder / "build" / example, (BUILD / example).read_bytes(),
                               0o755)
    project.git("config", "user.name", "test")
    project.git("config", "user.email", "test")
    loop, = re.findall(r"^```sh\n(for .*?)^```", (ROOT / "docs/tutorial.md").read_text(),
                       re.M | re.S)
    subprocess.run(["sh", "-ec", loop], cwd=project.folder, env=project.benchvet.env, check=True)
    assert "volatile int" in project.git("diff", "HEAD~12", "HEAD~11")


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_of_a_page_run_in_order(project, page):
    make_the_tutorials_clone(project)
    commands = commands_of(page)
    assert len(commands) >= 3
    for command in commands:
        program, *words = shlex.split(command, comments=True)
        assert program == "benchvet", f"not a plain benchvet command: {command}"
        tunes = "--tune" in words or (words[0] == "tune" and "--dry-run" not in words)
        assert not tunes, f"this would tune the machine: {command}"
        assert words[:2] != ["daemon", "start"], f"this would outlive the test: {command}"
        if "--profile" in words and not shutil.which("valgrind"):
            words.remove("--profile")
        if "--flame" in words and not shutil.which("valgrind"):
            continue
        if words[0] in ("run", "suite", "bisect"):
            words[1:1] = ["--max-time", "0.1s"]
        project(*words, status=statuses_of(words))
