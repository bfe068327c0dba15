"""--revisions and --build, on a program that prints its cost, so that speed plays no part."""
import os
import shutil
import signal
from pathlib import Path

import pytest

from conftest import ONCE, PROGRAM, Project, alive, needs, wait_until

BUILD = ("--build", 'echo >>"$HOME/builds" && cp cost built')
BY_COST = ("--metric", "cost=([0-9]+)", "-w", 0, "-r", 6)


def ratios(run):
    return [pytest.approx(one["ratio"]) for one in run["comparisons"] if one["primary"]]


def seen(project, revisions, script, *more, **options):
    """What the script prints in each revision, in their order."""
    run = project.json("run", "--revisions", revisions, *ONCE, *more,
                       f"({script}) >{{tree}}/../seen",
                       **options)
    return [next(path.read_text().strip() for folder in Path(variant["directory"]).parents
                 if (path := folder / "seen").exists()) for variant in run["variants"]]


def test_revisions_race_are_built_once_and_can_be_verified(project, benchvet):
    commits = [project.commit({"cost": cost}) for cost in (100, 150)]
    words = ("run", "--revisions", "HEAD^,main", *BUILD, *BY_COST, "--gate", "-n", "parse",
             "cat built")
    run = project.json(*words, status=1)
    assert [variant["commit"] for variant in run["variants"]] == commits
    assert len({len(variant["directory"]) for variant in run["variants"]}) == 1
    assert (run["comparisons"][0]["benchmark"], ratios(run)) == ("parse", [1.5])

    project.commit({"cost": 900})
    project("verify", run["id"])
    assert [variant["commit"] for variant in project.json("show", "last")["variants"]] == commits
    assert benchvet.read("builds") == "\n\n"
    report = project("report", run["id"]).stdout
    assert f"main={commits[1]}" in report and "git checkout" not in report


def test_the_working_tree_is_copied_with_its_edits_and_nothing_is_changed(project):
    project.commit({"kept": "k", "edited": "old", "deleted": "d", ".gitignore": "ignored\n"})
    project.write({"staged": "s"})
    project.git("add", "staged")
    project.write({"edited": "new", "fresh/untracked": "u", "ignored": "i"})
    (project.folder / "deleted").unlink()
    before = project.snapshot()
    hook = {"GIT_DIR": str(project.folder / ".git"),
            "GIT_INDEX_FILE": str(project.folder / ".git/index")}
    assert seen(project, "HEAD,.", "echo * $(cat edited)", "--build", "git rm -qf --cached kept",
                env=hook) == ["deleted edited kept old", "edited fresh kept staged new"]
    assert project.snapshot() == before


def test_edits_are_verified_as_they_were_while_the_cache_has_them(project):
    head = project.commit({"cost": 100})
    project.write({"cost": 80})
    run = project.json("run", "--revisions", "HEAD,.", *BUILD, *BY_COST, "cat built")
    assert [(one["commit"], one["dirty"]) for one in run["variants"]] == [(head, False),
                                                                          (head, True)]
    project.write({"cost": 300})
    project("verify", run["id"])
    project("cache", "--clear")
    assert "not in the build cache" in project("verify", run["id"], status=2).stderr


def test_each_command_is_held_against_itself(project):
    project.commit({"a": 100, "b": 1000})
    project.commit({"a": 200})
    assert ratios(project.json("run", "--revisions", "HEAD^..", *BY_COST, "cat a", "cat b")) == [2,
                                                                                                 1]


def test_three_dots_compare_with_the_merge_base(project):
    fork = project.commit({"cost": 100})
    project.commit({"cost": 999})
    project.git("switch", "-qc", "a=b", fork)
    project.commit({"cost": 200})
    project.write({"cost": 300})
    assert seen(project, "main...a=b", "cat cost") == ["100", "200"]
    assert seen(project, "main....", "cat cost") == ["100", "300"]
    assert seen(project, "old=main,a=b", "cat cost") == ["999", "200"]


def test_the_build_runs_at_the_top_and_the_command_in_the_matching_folder(benchvet):
    project = Project(benchvet, "it's a \"project\": here")
    project.commit({"src/file": "f"})
    project.git("tag", "-am", "First", "v1")
    project.write({"src/file": "edited"})
    options = dict(cwd=project.folder / "src",
                   env={"XDG_CACHE_HOME": str(project.folder / "a cache")})
    script = 'echo $(cat file "{tree}/version" \'{here}/file\')'
    for _ in range(2):
        assert seen(project, "v1,.", script, "--build", "git describe --dirty >version",
                    **options) == [
            "fv1 edited", "editedv1-dirty edited"]
    assert len(project.json("cache", **options)["entries"]) == 3


def test_a_folder_that_a_revision_lacks_is_named(project):
    project.commit({"file": "f"})
    project.commit({"new/file": "f"})
    result = project("run", "--revisions", "HEAD^,HEAD", "true", cwd=project.folder / "new",
                     status=2)
    assert "--directory" in result.stderr


def test_setup_runs_in_each_checkout(project):
    project.commit({"cost": 100})
    project.commit({"cost": 150})
    assert ratios(project.json("run", "--revisions", "HEAD^,HEAD", "--setup", "cp cost made",
                               *BY_COST,
                               "cat made")) == [1.5]


def test_submodules_come_with_their_own_commits_and_edits(project, benchvet):
    library = Project(benchvet, "library")
    first = library.commit({"cost": 1})
    library.commit({"cost": 2})
    project.git("submodule", "-q", "add", library.folder, "lib")
    project.git("-C", "lib", "checkout", "-q", first)
    project.commit({})
    project.git("-C", "lib", "checkout", "-q", "main")
    project.commit({})
    project.write({"lib/cost": 3})
    before = project.snapshot()
    assert seen(project, "HEAD^,HEAD,.", "cat lib/cost") == ["1", "2", "3"]
    assert project.snapshot() == before

    project.git("submodule", "-q", "deinit", "-f", "lib")
    project.git("config", "--global", "protocol.file.allow", "always")
    assert seen(project, "HEAD^,.", "cat lib/cost", "--build", "true") == ["1", "2"]


def test_a_submodule_that_cannot_be_had_is_left_out_until_the_user_has_it(project, benchvet):
    library = Project(benchvet, "library")
    library.commit({"cost": 1})
    project.git("submodule", "-q", "add", library.folder, "lib")
    project.git("config", "-f", ".gitmodules", "submodule.lib.url", "/nonexistent/lib.git")
    project.commit({})
    project.git("submodule", "-q", "deinit", "-f", "lib")
    shutil.rmtree(project.folder / ".git/modules")
    project.write({"edited": 1})
    assert seen(project, "HEAD,.", "ls -A lib") == ["", ""]
    assert "/lib is not initialised" in project("run", "--revisions", "HEAD", "--build",
                                                "cat lib/cost", "true", status=2).stderr
    project.git("clone", "-q", library.folder, "lib")
    assert seen(project, "HEAD,.", "cat lib/cost") == ["1", "1"]


@pytest.mark.parametrize("variable", ["GIT_DEFAULT_HASH=sha256", "GIT_DEFAULT_REF_FORMAT=reftable",
                                      "GIT_GLOB_PATHSPECS=1", "GIT_ATTR_SOURCE=main"])
def test_the_users_variables_for_git_change_no_checkout(project, variable):
    project.commit({"cost": 1})
    project.git("tag", "v1")
    project.write({"cost": 2, "large": "x" * 2**21})
    assert seen(project, "HEAD,.", "echo $(cat cost) $(git describe --tags --abbrev=0)",
                env=dict([variable.split("=")])) == ["1 v1", "2 v1"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_the_working_tree_has_what_lies_outside_a_sparse_cone(project, index):
    project.commit({"in/a": "a", "out/b": "b"})
    project.git("sparse-checkout", "set", "--cone", index, "in")
    project.write({"out/c": "c", "new/d": "d"})
    assert seen(project, ".", "cat in/* out/* new/*") == ["abcd"]


def test_a_nested_repository_without_a_commit_is_an_ordinary_folder(project):
    project.commit({".gitignore": "*.o"})
    project.write({"new/a": 1, "new/a.o": 2, "new/inner/b": 3})
    for folder in "new", "new/inner", "empty":
        project.git("init", "-q", folder)
    before = project.snapshot()
    assert seen(project, ".", "find new -type f | sort") == ["new/a\nnew/inner/b"]
    assert project.snapshot() == before


def test_a_checkout_has_each_setting_of_the_users_folder_once_and_in_order(project, benchvet):
    project.commit({"data": "abc", ".gitattributes": "data filter=upper"})
    benchvet.write("work", '[filter "upper"]\nsmudge = tr a-z A-Z\n[test]\nfrom = work\n')
    benchvet.write("more", "[test]\nfrom = more\n")
    project.git("config", "--global", f"includeIf.gitdir:{project.folder}/.path", "~/work")
    project.git("config", "test.from", "own")
    project.git("config", "include.path", "../../more")
    assert seen(project, "HEAD", "echo $(cat data) $(git config --get-all test.from)") == [
        "ABC work own more"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_a_checkout_has_the_tags_of_another_owners_repository(project):
    project.commit({"cost": 1})
    project.git("tag", "-am", "A release", "v1")
    project.git("config", "--global", "safe.directory", project.folder)
    for path in project.folder, *project.folder.rglob("*"):
        os.chown(path, 65534, 65534)
    assert seen(project, "HEAD", "git describe") == ["v1"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_edits_in_another_owners_submodule_are_not_passed_over(project, benchvet):
    library = Project(benchvet, "library")
    library.commit({"cost": 1})
    project.git("submodule", "-q", "add", library.folder, "lib")
    project.commit({})
    project.write({"lib/cost": 2})
    os.chown(project.folder / "lib", 65534, 65534)
    assert "safe.directory" in project("run", "--revisions", ".", "true", status=2).stderr
    project.git("config", "--global", "safe.directory", project.folder / "lib")
    assert seen(project, "HEAD,.", "cat lib/cost") == ["1", "2"]


def test_a_checkout_has_the_repositorys_private_attributes(project):
    project.commit({"data": "abc"})
    project.git("config", "filter.upper.smudge", "tr a-z A-Z")
    project.git("config", "filter.upper.clean", "tr A-Z a-z")
    project.write({".git/info/attributes": "data filter=upper", "data": "EDITED"})
    assert seen(project, "HEAD,.", "cat data") == ["ABC", "EDITED"]


@pytest.mark.parametrize("command", [".venv/bin/python job", ".venv/bin/python job && true"])
def test_an_ignored_virtual_environment_gets_its_remedy(project, command):
    project.commit({".gitignore": ".venv", "job": "true"})
    project.write({".venv/pyvenv.cfg": "", ".venv/bin/python": '#!/bin/sh\nexec sh "$@"'})
    run = project.json("run", *ONCE, "--revisions", "HEAD", command, status=4)
    failure = run["benchmarks"][0]["failure"]
    assert "write {here}/.venv/bin/python for" in failure and "without --build" not in failure
    project("run", *ONCE, "--revisions", "HEAD", "{here}/" + command)


@pytest.mark.parametrize("how", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_something(project, benchvet, how):
    project.commit({"cost": 100})
    project.commit({"cost": 150})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", how, f"file://{project.folder}", "../clone")
    project.folder = benchvet.folder / "clone"
    if how == "--depth=1":
        assert "--unshallow" in project("run", "--revisions", "HEAD^,HEAD", "true", status=2).stderr
        assert seen(project, "HEAD", "git rev-list --count HEAD") == ["1"]
    else:
        assert seen(project, "HEAD^,HEAD", "cat cost") == ["100", "150"]


@pytest.mark.parametrize("verb, status", [("run", 2), ("wrap", 125)])
def test_a_failed_build_shows_its_end_and_is_not_kept(project, verb, status):
    project.commit({})
    words = (verb, "--revisions", "HEAD", "--build", 'seq 100000; cat "$HOME/needed"', *ONCE,
             "true")
    error = project(*words, status=status).stderr
    assert "100000\n" in error and "No such file" in error and len(error) < 1000
    assert project.json("cache")["entries"] == []
    project.benchvet.write("needed", "")
    project(*words)


def test_a_program_that_nothing_built_points_to_the_build_option(project):
    project.commit({})
    for words, hinted in ((("--revisions", "HEAD"), True), ((), False),
                          (("--revisions", "HEAD", "--build", "true"), False)):
        error = project("run", *words, *ONCE, "build/app", status=4).stderr
        assert "does not exist" in error and ("without --build" in error) == hinted


@pytest.mark.parametrize("revisions, cause", [
    ("HEAD,nowhere", "no revision 'nowhere'"), ("HEAD,--all", "no revision '--all'"),
    ("HEAD^{tree}", "no revision"), ("topic", "did you mean 'origin/topic'")])
def test_a_mistaken_revision_builds_nothing(project, benchvet, revisions, cause):
    project.git("update-ref", "refs/remotes/origin/topic", project.commit({"cost": 1}))
    assert cause in project("run", f"--revisions={revisions}", *BUILD, "true", status=2).stderr
    assert not benchvet.read("builds")


def test_other_compiler_flags_get_another_build(project):
    project.commit({})
    for flags in ("-O1", "-O2"):
        assert seen(project, "HEAD", "cat made", "--build", "echo $CFLAGS >made",
                    env={"CFLAGS": flags}) == [flags]


def test_a_killed_benchvet_ends_its_build_and_leaves_none_half_made(project, benchvet):
    project.commit({"cost": 100})
    before = project.snapshot()
    build = 'test ! -e half && touch half && { [ -e ~/pid ] || { echo $$ >~/pid; sleep 600; }; }'
    words = ("run", "--revisions", "HEAD", "--build", build, *ONCE, "true")
    process = benchvet.start(*words, cwd=project.folder)
    pid = wait_until(lambda: benchvet.read("pid"), "the build")
    assert "lock" in benchvet("lock", "--lock-timeout", 0, "--", "true", status=125).stderr
    benchvet("lock", "--shared", "--lock-timeout", 0, "--", "true")
    process.send_signal(signal.SIGKILL)
    wait_until(lambda: not alive(pid), "the end of the build")
    project(*words)
    assert project.snapshot() == before


def test_a_killed_benchvet_ends_its_git(project, benchvet):
    project.commit({"cost": 100})
    benchvet.script("tools/git", f'case "$*" in *read-tree*) echo $$ >~/pid; exec sleep 600; esac\n'
                                 f'exec {shutil.which("git")} "$@"')
    process = benchvet.start("run", "--revisions", "HEAD", "true", cwd=project.folder,
                             env={"PATH": f"{benchvet.folder}/tools:{os.environ['PATH']}"})
    pid = wait_until(lambda: benchvet.read("pid"), "the checkout")
    process.kill()
    wait_until(lambda: not alive(pid), "the end of git")


def test_two_at_once_share_one_build(project, benchvet):
    project.commit({"cost": 100})
    build = "echo >>~/builds; until [ -e ~/go ]; do sleep 0.01; done"
    both = [benchvet.start("run", "--revisions", "HEAD", "--build", build, *ONCE, "true",
                           cwd=project.folder) for _ in range(2)]
    assert all("building" in process.stderr.readline() for process in both)
    benchvet.write("go", "")
    assert [process.wait() for process in both] == [0, 0]
    assert benchvet.read("builds") == "\n"


def test_the_cache_is_bounded_but_keeps_what_is_measured(project):
    commits = [project.commit({"cost": cost}) for cost in (1, 2, 3)]
    tiny = {"BENCHVET_CACHE_GIB": "0"}
    clear = f"{PROGRAM} cache --clear"
    assert seen(project, "HEAD~2,HEAD~1", "cat cost", "--prepare", clear, env=tiny) == ["1", "2"]
    assert seen(project, "HEAD", "cat cost", env=tiny) == ["3"]
    assert [entry["commit"] for entry in project.json("cache")["entries"]] == commits[2:]
    assert commits[2][:10] in project("cache").stdout
    assert project.json("cache", "--clear")["entries"] == []
    assert "GiB" in project("cache", env={"BENCHVET_CACHE_GIB": "lots"}, status=2).stderr


@needs("cc")
def test_identical_programs_are_said_to_be_so(project):
    for source in ("return 0;", "return 0; /* a comment */", "return !getpid();"):
        project.commit({"app.c": f"#include <unistd.h>\nint main(void) {{ {source} }}\n"})

    def said(revisions, command="./app"):
        return "identical" in project("run", "--revisions", revisions, "--build",
                                      "cc -g -o app app.c",
                                      "-w", 0, "-r", 2, command).stdout

    assert said("HEAD~2,HEAD~1") and said("HEAD,.")
    assert not said("HEAD~1,HEAD") and not said("HEAD~1,HEAD", "cat app.c")


def test_a_build_without_revisions_is_made_in_place(project):
    project.commit({"cost": 100, "src/file": "f"})
    run = project.json("run", *BUILD, *BY_COST, "cat {tree}/built", cwd=project.folder / "src")
    assert run["benchmarks"][0]["name"] == "cat {tree}/built"
    assert (project.folder / "built").read_text() == "100"
    assert "the build failed" in project("run", "--build", "false", "true", status=2).stderr
