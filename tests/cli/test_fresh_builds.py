"""Each run starts from what a fresh build would give, and builds no more than that needs."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import ONCE, ROOT, needs
from test_own_code import (BY_COST, RACE, app, findings, is_identical, ratio, slow_down,
                           without_seccomp)

# The tests have a home folder of their own.
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))


def multiplying(factor):
    """A build that counts itself, and the command."""
    return "--build", f"echo >>~/builds; echo $(($(cat work) * {factor})) >built", "cat built"


@pytest.mark.parametrize("factor, watched", [
    *((factor, True) for factor in ("$(cc)", "$(cat {here}/factor)", "HISTOGRAM", "$CI_FACTOR")),
    *(pytest.param(factor, False, marks=needs("cc"))
      for factor in ("$(cc)", "$(cat {here}/factor)"))])
def test_a_cached_build_is_never_stale(project, benchvet, factor, watched):
    options = {} if watched else without_seccomp(benchvet)
    slow_down(project, "work", str)
    benchvet.env["PATH"] = f"{benchvet.folder}/bin:{benchvet.env['PATH']}"

    def race(revisions, value, **more):
        variable = factor.lstrip("$")
        if variable.isupper():
            benchvet.env[variable] = str(value)
        else:
            benchvet.write("project/factor" if "cat" in factor else f"bin/{factor[2:-1]}",
                           str(value) if "cat" in factor else app(value), 0o755)
        return project.json("run", "--revisions", revisions, *BY_COST, *multiplying(factor),
                            **options, **more)

    race("HEAD~1", 4)
    assert race("HEAD~1,HEAD", 1)["comparisons"][0]["ratio"] == pytest.approx(3)
    project("run", *RACE, *multiplying(factor), status=1, **options,
            env={"TERM": "vt100", "SHLVL": "7", "GITHUB_RUN_ID": "42", "CI_JOB_ID": "42",
                 "DEPLOY_TOKEN": "of this job"})
    assert benchvet.read("builds") == "\n" * 3


def test_a_program_that_comes_first_in_path_is_noticed(project, benchvet):
    slow_down(project, "work", str)
    benchvet.env["PATH"] = f"{benchvet.folder}/new:{benchvet.folder}/old:{benchvet.env['PATH']}"
    benchvet.write("old/compiler", app(4), 0o755)
    project("run", "--revisions", "HEAD~1", *ONCE, *multiplying("$(compiler)"))
    benchvet.write("new/compiler", app(1), 0o755)
    assert ratio(project, *multiplying("$(compiler)")) == 3


def test_an_input_is_known_by_its_content_and_not_its_date(project, benchvet):
    slow_down(project, "work", str)
    words = multiplying("$(head -c1 ~/tool)")

    def install(factor, date):
        os.utime(benchvet.write("tool", factor * 2**21), (date, date))

    install("4", 1000)
    project("run", "--revisions", "HEAD~1", *ONCE, *words)
    install("1", 1000)
    assert ratio(project, *words) == 3
    install("1", 2000)
    assert ratio(project, *words) == 3 and benchvet.read("builds") == "\n" * 3


def test_a_cache_that_was_archived_between_jobs_is_used(project, benchvet):
    slow_down(project, "work", str)
    assert ratio(project, *multiplying(1)) == 3
    subprocess.run("tar --format=ustar -cf archive .cache && rm -r .cache && tar -xf archive",
                   shell=True, cwd=benchvet.folder, check=True)
    assert ratio(project, *multiplying(1)) == 3 and benchvet.read("builds") == "\n" * 2


def test_a_program_that_the_build_made_elsewhere_is_made_again(project, benchvet):
    project.commit({"app.sh": app(100)})
    for _ in range(2):
        project("run", "--revisions", "HEAD", *ONCE, "--build", "install app.sh ~/tool", "~/tool")
        (benchvet.folder / "tool").unlink()


@pytest.mark.parametrize("file", ["tracked", "built", "new", "folder/new"])
def test_what_a_run_writes_does_not_outlast_it(project, benchvet, file):
    project.commit({"tracked": ""})
    for _ in range(4):
        project("run", "--revisions", "HEAD", "-w", 1, "-r", 1, "--build",
                "echo >>~/builds; touch built",
                f"mkdir -p folder; echo >>{file}; wc -l <{file} >~/lines")
        assert benchvet.read("lines") == "2\n"
    assert len(benchvet.read("builds")) <= 2


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_edits_that_git_was_told_to_overlook_are_measured(project, mark):
    project.commit({"app.sh": app(100)})
    project.git("update-index", mark, "app.sh")
    project.write({"app.sh": app(300)})
    before = project.snapshot()
    assert ratio(project, "./app.sh", revisions="HEAD,.") == 3
    assert project.snapshot() == before


def test_a_large_untracked_file_is_copied_once_and_never_changed(project, benchvet):
    project.commit({"cost": 100})
    large = benchvet.write("project/large", b"1" * 2**22)

    def measure(then="true"):
        benchvet.write("bytes", "")
        project("run", "--revisions", ".", *ONCE, f"head -c1 large >>~/bytes; {then}")
        return benchvet.read("bytes")[0]

    for cost in (200, 300):
        project.write({"cost": cost})
        assert measure() == "1"
    files = {path.stat().st_ino: path.stat().st_size
             for path in (benchvet.folder / ".cache").rglob("*")}
    assert 2**22 <= sum(files.values()) < 2 * 2**22
    assert [measure("echo 2 1<>large"), measure(), large.read_text()[0]] == ["1", "1", "1"]
    large.write_bytes(b"3" * 2**22)
    assert measure() == "3"


def test_a_long_build_shows_its_time_and_last_line(project, benchvet):
    project.commit({})
    process = benchvet.start("run", "--style", "full", "--revisions", "HEAD", *ONCE, "--build",
                             "echo Compiling one; until [ -e ~/go ]; do sleep 0.05; done", "true",
                             cwd=project.folder)
    while "Compiling one" not in (line := process.stderr.readline()):
        assert line
    benchvet.write("go", "")
    assert "building HEAD" in line and " s " in line and process.wait() == 0


def package(folder, name, source, dependencies=""):
    return {f"{folder}/Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.1.0"\n'
                                    f'edition = "2021"\n[dependencies]\n{dependencies}',
            f"{folder}/src/{'lib' if folder != '.' else 'main'}.rs": source}


@pytest.fixture
def cargo(benchvet):
    """Gives a function that names the crates that were compiled since it was last called."""
    benchvet.env["RUSTUP_HOME"] = RUSTUP_HOME
    benchvet.env["RUSTC_WRAPPER"] = str(benchvet.write(
        "wrapper", '#!/bin/sh\necho "$CARGO_CRATE_NAME" >>~/compiled\nexec "$@"', 0o755))
    if not shutil.which("cargo"):
        pytest.skip("cargo is not installed")

    def compiled():
        names = benchvet.read("compiled").split()
        benchvet.write("compiled", "")
        return sorted(names)

    return compiled


CARGO_BUILD = ("--build", "cargo build -q --offline")


def main(cost):
    return f'fn main() {{ println!("{{}}", {cost}); }}'


def test_a_shared_cargo_target_is_replaced_by_one_for_each_checkout(project, benchvet, cargo):
    project.commit(package(".", "app", main(100)))
    project.commit({"src/main.rs": main(300)})
    shared = benchvet.folder / "shared"
    words = (*CARGO_BUILD, "cargo run -q --offline")
    for _ in ("built", "cached"):
        assert ratio(project, *words, env={"CARGO_TARGET_DIR": str(shared)}) == 3
    assert cargo() == ["app", "app"]
    project.commit({"README.md": "words"})
    assert is_identical(project, *words, env={"CARGO_TARGET_DIR": str(shared)})
    benchvet.write(".cargo/config.toml", f'[build]\ntarget-dir = "{shared}"')
    assert ratio(project, words[-1], revisions="HEAD~2,HEAD") == 3 and not shared.exists()


def test_a_program_that_an_edit_leaves_alone_still_gets_layouts(project, cargo):
    for files in ({**package(".", "app", main(100)), "b/Cargo.toml": ""}, {"b/notes.md": "words"}):
        project.commit(files)
    run = project.json("run", "--revisions", "HEAD~1,HEAD", "-w", 1, "-r", 5, *CARGO_BUILD,
                       "target/debug/app")
    assert [variant["layouts"] for variant in run["variants"]] == [4, 4]


def test_cargos_variables_get_another_build(project, cargo):
    project.commit(package(".", "app", main("if cfg!(debug_assertions) { 300 } else { 100 }")))
    for checked, cost in (("true", "300"), ("false", "100")):
        result = project("run", "--revisions", "HEAD", *ONCE, "--show-output", *CARGO_BUILD,
                         "target/debug/app", env={"CARGO_PROFILE_DEV_DEBUG_ASSERTIONS": checked})
        assert cost in result.stdout.splitlines()


def test_an_edit_compiles_only_the_crates_that_it_bears_on(project, benchvet, cargo):
    for name, content in package("far", "far", "pub const COST: u32 = 1;").items():
        benchvet.write(name, content)
    near = ('pub fn cost() -> u32 { include!("../../common.rs") * std::fs::read('
            'concat!(env!("CARGO_MANIFEST_DIR"), "/data")).unwrap().len() as u32 }')
    project.commit({**package(".", "app", main("100 * near::cost() * far::COST"),
                              f'near.path = "near"\nfar.path = "{benchvet.folder}/far"'),
                    **package("near", "near", near), "near/data": "1", "common.rs": "1"})

    def after(edits):
        project.write(edits)
        return ratio(project, *CARGO_BUILD, "target/debug/app", revisions="HEAD,."), cargo()

    assert after({"src/main.rs": main("200 * near::cost() * far::COST")}) == (
        2, ["app", "app", "far", "near"])
    assert after({"src/main.rs": main("300 * near::cost() * far::COST")}) == (3, ["app"])
    assert all((target / "CACHEDIR.TAG").exists()
               for target in benchvet.folder.glob(".cache/benchvet/builds/*/tree/target"))
    assert after({"common.rs": "2"}) == (6, ["app", "near"])
    assert after({"near/data": "12"}) == (12, ["app", "near"])


# Writes the wheel itself, so that pip needs no network.
BACKEND = """
import zipfile

def build_wheel(folder, *more, **options):
    with zipfile.ZipFile(f"{folder}/lib-1-py3-none-any.whl", "w") as wheel:
        wheel.write("src/lib.py", "lib.py")
        wheel.writestr("lib-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: lib\\nVersion: 1")
        wheel.writestr("lib-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("lib-1.dist-info/RECORD", "")
    return "lib-1-py3-none-any.whl"
"""

# For each recipe: what shows that its tools work, the file with the cost, its text, other files,
# and what its maintainer has done in the working tree.
PROJECTS = {
    "C": ("make --version", "app.c", 'int puts(const char *); int main(void) { puts("COST"); }',
          {"Makefile": "build/app: app.c\n\tmkdir -p build && $(CC) -o $@ $<"}, "true"),
    "Rust": ("cargo --version", "src/main.rs", main("COST"), package(".", "app", ""),
             "cargo generate-lockfile"),
    "Python": ("python3 -c 'import ensurepip'", "src/lib.py", "print(COST)",
               {"bench.py": "import lib", "backend.py": BACKEND, "pyproject.toml":
                '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'},
               "true"),
    "Node": ("npm --version", "lib/index.js", "console.log(COST)",
             {"bench.js": "require('lib')", "package.json": '{"workspaces": ["lib"]}',
              "lib/package.json": '{"name": "lib"}', ".gitignore": "node_modules"}, "npm install"),
}


@pytest.mark.parametrize("language", PROJECTS)
def test_the_recipes_of_the_ci_page_catch_a_loss(project, benchvet, language):
    build, command = re.search(rf"^\| {language} \| `(.*)` \| `(.*)` \|$",
                               (ROOT / "docs/ci.md").read_text(), re.M).groups()
    probe, name, text, others, preparation = PROJECTS[language]
    benchvet.env.update(RUSTUP_HOME=RUSTUP_HOME, CARGO_NET_OFFLINE="true", PIP_NO_INDEX="1",
                        npm_config_offline="true", npm_config_audit="false",
                        npm_config_update_notifier="false")

    def shell(line):
        return subprocess.run(line, shell=True, cwd=project.folder, env=benchvet.env).returncode

    if shell(probe):
        pytest.skip(f"`{probe}` fails here")
    project.write({**others, name: text.replace("COST", "100"), "benchmarks.ini":
                   f"[suite]\nbuild = {build}\n[run app]\ncommand = {command}\n"
                   f"metric = {BY_COST[1]}\nruns = 6\nwarmup = 0\n"})
    assert shell(preparation) == 0
    project.commit({})
    project.commit({name: text.replace("COST", "300")})
    suite = project.json("suite", *RACE[:3], status=1)
    assert suite["comparisons"][0]["ratio"] == pytest.approx(3)
    assert not findings(suite["runs"][0], "run.foreign_code", "warn", "fail")
