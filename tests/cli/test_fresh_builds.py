"""Each run starts from what a fresh build would give, and builds no more than that needs."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import ONCE, needs
from test_own_code import (BY_COST, RACE, app, is_identical, ratio, slow_down,
                           without_seccomp)


def multiplying(factor):
    """A build that counts itself, and the command."""
    return "--build", f"echo >>~/builds; echo $(($(cat work) * {factor})) >built", "cat built"


@pytest.mark.parametrize("watched", [True, pytest.param(False, marks=needs("cc"))])
@pytest.mark.parametrize("factor", ["$(cc)", "$(cat {here}/factor)", "OPT_LEVEL",
                                    "HISTOGRAM", "$CI_FACTOR"])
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
    benchvet.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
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


def test_an_exported_cargo_target_is_not_shared(project, benchvet, cargo):
    slow_down(project, "src/main.rs", main, **{"Cargo.toml": package(".", "app", "")["./Cargo.toml"]})
    shared = {"CARGO_TARGET_DIR": str(benchvet.folder / "shared")}
    assert ratio(project, *CARGO_BUILD, "cargo run -q --offline", env=shared) == 3
    assert ratio(project, *CARGO_BUILD, "target/debug/app", env=shared) == 3
    assert cargo() == ["app", "app"] and not (benchvet.folder / "shared").exists()
    project.commit({"README.md": "words"})
    assert is_identical(project, *CARGO_BUILD, "target/debug/app", env=shared)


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
    assert after({"common.rs": "2"}) == (6, ["app", "near"])
    assert after({"near/data": "12"}) == (12, ["app", "near"])
