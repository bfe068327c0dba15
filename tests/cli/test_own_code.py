"""Each side runs its own revision's code. Programs print their cost, so speed plays no part."""
import os
import shutil
import subprocess
import sys

import pytest

from conftest import ONCE, PROGRAM, needs

BY_COST = ("--metric", "cost=([0-9]+)", "-w", 0, "-r", 6)
RACE = ("--revisions", "HEAD~1,HEAD", "--gate", *BY_COST)

# Runs its arguments where seccomp filters cannot be installed, as in some sandboxes.
NO_SECCOMP = """
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words)
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_seccomp, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
    return execv(PROGRAM, words);
}
"""


def without_seccomp(benchvet):
    """Options for a call of benchvet."""
    return {"executable": benchvet.compile("sandbox", NO_SECCOMP, f'-DPROGRAM="{PROGRAM}"')}


def app(cost):
    return f"#!/bin/sh\necho {cost}\n"


def slow_down(project, name="app.sh", text=app, **others):
    project.commit({name: text(100), **others})
    project.commit({name: text(300)})


def findings(run, rule, *statuses):
    return [f"{one['summary']}; {one['fix']}" for one in run["findings"]
            if one["id"] == rule and one["status"] in statuses]


def refusal(project, *words, **options):
    """What a race without a verdict says of foreign code."""
    run = project.json("run", *RACE, *words, status=3, **options)
    assert not [one for one in run["comparisons"] if one["verdict"] in ("better", "same", "worse")]
    return " ".join(findings(run, "run.foreign_code", "fail"))


def ratio(project, *words, status=1, revisions=RACE[1], **options):
    """That of a race in which nothing is said of foreign code."""
    run = project.json("run", RACE[0], revisions, *RACE[2:], *words, status=status, **options)
    assert not findings(run, "run.foreign_code", "warn", "fail")
    return pytest.approx(run["comparisons"][0]["ratio"])


def is_identical(project, *words, **options):
    run = project.json("run", *RACE, *words, **options)
    assert not findings(run, "run.foreign_code", "fail")
    return "identical" in " ".join(findings(run, "run.same_program", "info"))


@pytest.fixture
def bin_folder(benchvet):
    """It is first in PATH."""
    folder = benchvet.folder / "bin"
    folder.mkdir()
    benchvet.env["PATH"] = f"{folder}:{benchvet.env['PATH']}"
    return folder


def test_a_build_that_installs_into_path_gets_no_verdict(project, bin_folder):
    slow_down(project)
    build = ("--build", f"install app.sh {bin_folder}/tool")
    for _ in ("built", "cached"):
        said = refusal(project, *build, "tool")
        assert f"{bin_folder}/tool" in said and "{tree}" in said
    assert "overwritten" in project("run", *RACE[:2], *BY_COST, *build, "tool").stdout
    assert f"{bin_folder}/tool" in project("bisect", *BY_COST[:2], *build, "HEAD~1", "HEAD", "tool",
                                           status=2).stderr
    project.write({"benchmarks.ini": "[run one]\ncommand = tool\nmetric = cost=([0-9]+)\n"})
    assert f"{bin_folder}/tool" in project("suite", *RACE[:3], "-r", 6, *build, status=3).stdout


def test_a_command_that_builds_into_a_shared_folder_gets_no_verdict(project):
    slow_down(project)
    assert "another revision's command" in refusal(
        project, "head -c1 app.sh; test -e ~/tool || cp app.sh ~/tool; ~/tool")
    assert ratio(project, "cp app.sh ~/tool; ~/tool") == 3


def test_one_revision_alone_is_watched_too(project, bin_folder):
    slow_down(project)
    for revision, foreign in (("HEAD~1", False), ("HEAD", False), ("HEAD~1", True)):
        run = project.json("run", "--revisions", revision, *ONCE, "--build",
                           f"install app.sh {bin_folder}/tool", "tool")
        assert bool(findings(run, "run.foreign_code", "fail")) == foreign


def test_a_command_by_its_absolute_path_gets_no_verdict(project, benchvet):
    slow_down(project, **{".gitignore": "built\n", "input": ""})
    project.write({"built": app(300)})
    assert "{tree}/app.sh" in refusal(project, f"{project.folder}/app.sh")
    assert "{tree}/built" in refusal(project, "--build", "cp app.sh built",
                                     f"cat input; {project.folder}/built")
    elsewhere = benchvet.write("elsewhere", app(200), 0o755)
    assert "no file of its checkout" in refusal(project, elsewhere)
    assert "no file of its checkout" in refusal(project, "--prepare", "true", elsewhere)


def test_a_hook_may_start_what_uses_the_checkout(project):
    slow_down(project)
    run = project.json("run", *RACE, "--prepare", "./app.sh >~/answer", "cat ~/answer", status=1)
    assert findings(run, "run.foreign_code", "warn")


def test_what_a_daemon_reads_for_the_command_is_not_identical(project, benchvet):
    slow_down(project, "cost", str, **{"client.sh": "pwd >~/question; cat ~/answer"})
    for name in ("question", "answer"):
        os.mkfifo(benchvet.folder / name)
    with subprocess.Popen('while read -r tree <question; do cat "$tree/cost" >answer; done',
                          shell=True, cwd=benchvet.folder) as daemon:
        try:
            assert not is_identical(project, "sh client.sh", status=1)
        finally:
            daemon.kill()


def test_what_is_named_by_here_is_shared(project):
    slow_down(project, "input", str, **{"app.sh": 'cat "$1"'})
    assert ratio(project, "sh app.sh {here}/input", status=0) == 1
    assert ratio(project, f"sh app.sh {project.folder}/input", status=0) == 1
    assert "no file of their checkouts" in project("run", *RACE, "cat {here}/input").stdout


def test_the_cache_may_lie_behind_a_link(project, benchvet):
    slow_down(project)
    (benchvet.folder / "real").mkdir()
    (benchvet.folder / ".cache").symlink_to("real")
    assert ratio(project, "--build", "cp app.sh built", "./built") == 3
    project.write({"app.sh": app(600)})
    assert ratio(project, "--build", "cp app.sh built", "./built", revisions="HEAD,.") == 2


def test_a_build_may_lie_beside_its_checkout(project):
    slow_down(project)
    assert ratio(project, "--build", "install -D app.sh ../build/app", "../build/app") == 3


@pytest.fixture
def packages(project, benchvet):
    """Where a virtual environment's packages are, for a project whose library gets slower."""
    slow_down(project, "src/lib/__init__.py", library,
              **{"bench.py": "import lib\nprint(lib.COST)", ".gitignore": "__pycache__\n.venv\n"})
    venv = project.folder / ".venv"
    if subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv]).returncode:
        pytest.skip("Python cannot make a virtual environment")
    benchvet.env["PATH"] = f"{venv}/bin:{benchvet.env['PATH']}"
    return next(venv.glob("lib/*/site-packages"))


def library(cost):
    return f'"""A library that has a cost."""\nNAME = "the library"\nCOST = {cost}\n'


def test_an_editable_install_gets_its_remedy(project, benchvet, packages):
    (packages / "lib.pth").write_text(f"{project.folder}/src\n")
    for _ in ("source", "only the bytecode is opened"):
        said = refusal(project, "python bench.py")
        assert "src/lib/__init__.py" in said and "--env PYTHONPATH={tree}/src`" in said
    assert ratio(project, "--env", "PYTHONPATH={tree}/src", "python bench.py") == 3


@pytest.mark.parametrize("cost", [100, 300, 7])
def test_an_installed_copy_of_any_version_gets_no_verdict(project, benchvet, packages, cost):
    benchvet.write(packages / "lib/__init__.py", library(cost))
    assert "a copy of src/lib/__init__.py" in refusal(project, "python bench.py")


@needs("cc")
def test_an_installed_copy_is_seen_without_seccomp(project, benchvet, packages):
    benchvet.write(packages / "lib/__init__.py", library(100))
    for _ in ("source", "only the bytecode is opened"):
        assert "a copy of src/lib/__init__.py" in refusal(project, "python bench.py",
                                                          **without_seccomp(benchvet))


def test_an_absolute_search_path_leads_into_each_checkout(project, packages):
    assert ratio(project, "python bench.py", env={"PYTHONPATH": f"{project.folder}/src"}) == 3


@needs("node")
@pytest.mark.parametrize("main", ["source.js", "built.js"])
def test_linked_node_modules_get_no_verdict(project, main):
    slow_down(project, "packages/lib/source.js", "module.exports = {}".format,
              **{"packages/lib/package.json": f'{{"main": "{main}"}}',
                 "bench.js": "console.log(require('lib') + require('other'))",
                 ".gitignore": "node_modules\nbuilt.js\n"})
    project.write({"packages/lib/built.js": "module.exports = 300",
                   "node_modules/other/index.js": "module.exports = 0"})
    (project.folder / "node_modules/lib").symlink_to("../packages/lib")
    said = refusal(project, "--build", "ln -s {here}/node_modules .", "node bench.js")
    assert f"packages/lib/{main}" in said and "npm ci" in said


@needs("cc")
def test_a_change_to_the_documentation_has_identical_code(project):
    project.commit({"main.c": '#include <stdio.h>\nint f(void);\n'
                              'int main(void) { printf("%d\\n", f()); }',
                    "f.c": "int f(void) { return 100; }"})
    project.commit({"README": "words"})
    words = ("--build", "cc -g -shared -fPIC -o libf.so f.c && "
                        "cc -g -o app main.c -L. -lf -Wl,-rpath,$PWD", "./app")
    assert is_identical(project, *words)
    project.commit({"f.c": "int f(void) { return 300; }"})
    assert not is_identical(project, *words, status=1)


@needs("cc")
def test_object_files_that_call_other_functions_are_not_identical(project):
    for name in "fg":
        project.commit({"a.c": f"void {name}(void); void a(void) {{ {name}(); }}"})
    assert not is_identical(project, "--build", "cc -c a.c", "cat a.o >/dev/null; echo 1")


@needs("go")
def test_the_commit_that_go_records_is_not_code(project):
    project.commit({"go.mod": "module app", "main.go": "package main\nfunc main() { println(1) }"})
    project.commit({"README": "words"})
    assert is_identical(project, "--build", "go build", "./app")


@needs("cc")
def test_without_seccomp_the_two_trees_and_path_are_watched(project, benchvet, bin_folder):
    sandbox = without_seccomp(benchvet)
    slow_down(project)
    run = project.json("run", *RACE, "./app.sh", status=1, **sandbox)
    assert "seccomp" in findings(run, "run.foreign_code", "warn")[0]
    assert "different at its revision" in refusal(project, "head -c1 app.sh; sh ~/project/app.sh",
                                                  **sandbox)
    assert refusal(project, "--build", f"install app.sh {bin_folder}/tool", "tool", **sandbox)
    assert "in place of" in refusal(project, "--build", "cp app.sh tool", "head -c1 app.sh; tool",
                                    **sandbox)
    project.commit({"README": "words"})
    assert is_identical(project, "./app.sh", **sandbox)


def test_a_32_bit_program_is_not_taken_for_watched(project):
    project.commit({"app.sh": r"printf '\177ELF\1' >~/old; chmod +x ~/old; ~/old; true"})
    project.commit({"app.sh": r"printf '\177ELF\1' >~/old; chmod +x ~/old; ~/old; :"})
    run = project.json("run", "--revisions", "HEAD~1,HEAD", "-r", 2, "sh app.sh")
    assert "word size" in findings(run, "run.foreign_code", "warn")[0]


@pytest.mark.parametrize("order", ["interleaved", "together", "sequential"])
def test_every_order_is_watched(project, order):
    slow_down(project)
    for command, foreign in (("./app.sh", False), (f"{project.folder}/app.sh", True)):
        run = project.json("run", *RACE[:2], "-r", 6, "--order", order, command)
        assert bool(findings(run, "run.foreign_code", "warn", "fail")) == foreign


def test_a_harness_is_watched(project):
    slow_down(project, text=lambda cost: app(f"'BenchmarkParse 1000 {cost} ns/op'"))
    words = ("wrap", *RACE[:3], "-r", 6, "--")
    project(*words, "./app.sh", status=1)
    assert "{tree}/app.sh" in project(*words, project.folder / "app.sh", status=3).stderr


def other_output(project, base, candidate, *more):
    for script in (base, candidate):
        project.commit({"app.sh": f"echo >>~/executions; {script}"})
    run = project.json("run", *RACE[:2], "-r", 2, *more, "sh app.sh")
    return " ".join(findings(run, "run.output_differs", "warn"))


@pytest.mark.parametrize("base, candidate, said", [
    ("seq 10", "seq 5", "nothing in line 6, where the base prints `6`"),
    ("echo 42", "echo cannot open >&2", "`42`"),
    ("true", "echo cannot open >&2", "`cannot open` to stderr"),
    ("echo 42", ": ; echo 42", ""),
    ("pwd", ": ; pwd", ""),
    ("echo $$", "echo other", "")])
def test_other_output_is_pointed_out(project, base, candidate, said):
    warning = other_output(project, base, candidate, "-w", 0)
    assert said in warning and bool(said) == bool(warning)
    assert len(project.benchvet.read("executions")) <= 2 * (2 + 2)


def test_warmup_serves_to_watch_and_to_compare_the_output(project):
    assert not other_output(project, "echo 42", ": ; echo 42", "-w", 1)
    assert len(project.benchvet.read("executions")) == 2 * (1 + 2)


def test_printed_figures_may_differ(project):
    assert not other_output(project, "echo 1", "echo 2", "--metric", "cost=([0-9]+)")


def test_a_hook_that_resets_its_checkout_keeps_the_edits(project):
    project.commit({"cost": 100})
    project.write({"cost": 300})
    assert ratio(project, "--prepare", "git reset -q --hard", "cat cost", revisions="HEAD,.") == 3


def test_nothing_in_a_checkout_gets_gits_local_variables(project, benchvet):
    project.commit({"cost": 100})
    hook = (f"#!/bin/sh\n{PROGRAM} run -w 0 -r 1 --revisions HEAD,. --build 'env >~/env'"
            " --prepare 'git reset -q --hard' 'env >>~/env; cat cost'")
    project.write({".git/hooks/pre-commit": hook, "cost": 200})
    project.git("commit", "-qam", "An edit")
    assert project.git("show", "HEAD:cost") == "200" and not project.git("status", "--porcelain")
    given = {line.partition("=")[0] for line in benchvet.read("env").splitlines()}
    assert "PATH" in given and not given & set(project.git("rev-parse", "--local-env-vars").split())

    config = benchvet.write("config", "")
    project("run", *ONCE, "--revisions", "HEAD", "cat cost", env={"GIT_CONFIG": str(config)})
    assert not config.read_text()


@pytest.mark.parametrize("line, status", [("{top}/tool cost", 1), ("{top}/tool {top}/fixed", 3),
                                          ('"$(dirname "$0")"/tool cost', 3)])
def test_a_shared_script_may_spell_out_a_tool_for_the_checkout(project, line, status):
    slow_down(project, "cost", str)
    project.write({"job": f"#!/bin/sh\n{line.format(top=project.folder)}\n", "fixed": 100})
    shutil.copy(shutil.which("cat"), project.folder / "tool")
    project("run", *RACE, "{here}/job", status=status)
